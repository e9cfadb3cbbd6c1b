import os
import subprocess
import sys

import pytest

SOURCES = {
    "__init__.py": "",
    "factors.py": "FACTOR = 2",
    "between.py": "from package.factors import (\n    FACTOR,\n)",
    "page.py": "",
    "arithmetic.py": """
from machiyomi.common.compiling import compiled, popcount, subroutine
from package import between

@subroutine
def scaled(number):
    return between.FACTOR * number

@compiled
def scaled_bits(number: int) -> int:
    return scaled(popcount(number))
""",
}
SCRIPT = """
import logging
logging.basicConfig(level=logging.INFO)
from package import page, arithmetic
print(arithmetic.scaled_bits(7))
"""
COMPILED, CACHED = True, False


@pytest.fixture
def start(tmp_path):
    """Runs the script with every cache under `tmp_path`: its answer, and whether it compiled."""
    (tmp_path / "package").mkdir()
    for name, source in SOURCES.items():
        (tmp_path / "package" / name).write_text(source, encoding="utf-8")
    folders = dict.fromkeys(("NUMBA_CACHE_DIR", "XDG_CACHE_HOME", "HOME"), str(tmp_path / "cache"))

    def run(**variables):
        command, environment = [sys.executable, "-Bc", SCRIPT], os.environ | folders | variables
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True)
        assert done.returncode == 0, done.stderr
        return int(done.stdout), b"compiling for this processor" in done.stderr

    return run


def test_code_is_compiled_anew_only_after_damage_or_a_change_that_it_can_reach(start, tmp_path):
    assert start() == (6, COMPILED)
    (code,) = tmp_path.glob("cache/**/*.nbc")
    with code.open("r+b") as file:
        file.seek(200)
        file.write(bytes(4096))
    assert start() == (6, COMPILED)
    (tmp_path / "package/page.py").write_text("TITLE = 'edited'")
    assert start() == (6, CACHED)
    (tmp_path / "package/factors.py").write_text("FACTOR = 3")
    assert start() == (9, COMPILED)


@pytest.mark.posix
def test_it_runs_without_a_writable_folder_and_with_the_jit_disabled(start, tmp_path):
    for folder in ("cache", "package/__pycache__"):
        (tmp_path / folder).touch()
    assert start(NUMBA_DISABLE_JIT="1") == (6, COMPILED)
