import os
import subprocess
import sys

import pytest

SCRIPT = """
import logging
from machiyomi.common.compiling import compiled
logging.basicConfig(level=logging.INFO)

@compiled
def double(number: int) -> int:
    return 2 * number

assert double(21) == 42
"""


@pytest.fixture
def compiles(tmp_path):
    """Runs the script with every cache folder under `tmp_path`: does it say that it compiles?"""
    (tmp_path / "script.py").write_text(SCRIPT, encoding="utf-8")
    folders = dict.fromkeys(("NUMBA_CACHE_DIR", "XDG_CACHE_HOME", "HOME"), str(tmp_path / "cache"))

    def run():
        command = [sys.executable, str(tmp_path / "script.py")]
        result = subprocess.run(command, env=os.environ | folders, capture_output=True, check=False)
        assert result.returncode == 0, result.stderr
        return b"compiling for this processor" in result.stderr

    return run


def test_only_the_first_start_compiles_unless_the_cache_is_damaged(compiles, tmp_path):
    assert compiles()
    (index,) = tmp_path.glob("cache/*/*.nbi")
    index.write_bytes(index.read_bytes()[:40])
    assert compiles()
    assert not compiles()


@pytest.mark.posix
def test_without_a_writable_folder_it_still_runs(compiles, tmp_path):
    for folder in ("cache", "__pycache__"):
        (tmp_path / folder).touch()
    assert compiles()
