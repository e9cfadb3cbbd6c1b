"""What differs on Windows and macOS, as far as it can be brought about anywhere."""

import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

from machiyomi import __version__
from machiyomi.cli.main import app
from machiyomi.common import workers


def python(*arguments, **variables):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, env=os.environ | variables, check=False)


def test_spawned_workers_log_at_their_parents_level():
    program = """
import logging, multiprocessing
from machiyomi.common.console import set_up_console
from machiyomi.common.workers import ordered_map
multiprocessing.set_start_method("spawn")
set_up_console()
log = logging.getLogger("machiyomi.models")
list(ordered_map(log.info, ["epoch 1"], jobs=2))
logging.getLogger("machiyomi").setLevel(logging.WARNING)
list(ordered_map(log.info, ["epoch 2"], jobs=2))
"""
    assert python("-c", program).stderr.splitlines() == [b"epoch 1"]


@pytest.mark.parametrize(("platform", "size"), [("win32", 61), ("linux", 96)])
def test_a_pool_is_no_larger_than_the_system_allows(platform, size, monkeypatch):
    sizes = []

    def pool(jobs, **_):
        sizes.append(jobs)
        return ThreadPoolExecutor(1)

    monkeypatch.setattr(workers, "sys", SimpleNamespace(platform=platform))
    monkeypatch.setattr(workers, "ProcessPoolExecutor", pool)
    assert list(workers.ordered_map(abs, [-1, -2], jobs=96)) == [1, 2]
    assert sizes == [size]


@pytest.mark.parametrize(("page", "shown"), [("cp1252", r"\u724c\u8b5cé"), ("cp932", r"牌譜\xe9")])
def test_a_name_that_the_code_page_lacks_is_escaped(page, shown, tmp_path):
    (path := tmp_path / "牌譜é.xml").write_bytes(b"<mjloggm")
    done = python("-m", "machiyomi", "check", path, PYTHONIOENCODING=page)
    assert f"{shown}.xml: error" in done.stdout.decode(page)
    assert b"Traceback" not in done.stderr


def test_help_needs_no_more_than_ascii():
    done = python("-m", "machiyomi", "--help", PYTHONIOENCODING="cp1252")
    assert done.returncode == 0
    assert done.stdout.isascii()
    assert b"\\u" not in done.stdout


def test_listing_the_commands_loads_no_heavy_library():
    loaded = python("-c", "import sys, machiyomi.cli.main; print(*sys.modules)").stdout.split()
    assert b"machiyomi.cli.bot" in loaded
    assert not {b"numpy", b"numba", b"onnxruntime", b"requests", b"torch"} & set(loaded)


@pytest.mark.posix
@pytest.mark.parametrize("command", [("check",), ("check", "--json"), ("boardgame", "kalah")])
def test_no_escape_code_in_a_name_reaches_the_terminal(command, tmp_path):
    (path := tmp_path / "a\x1b]0;b\x07\x9b2J\r\u202e.xml").write_bytes(b"<mjloggm")
    done = python("-m", "machiyomi", *command, path, PYTHONIOENCODING="utf-8", FORCE_COLOR="1")
    printed = (done.stdout + done.stderr).decode()
    assert "]0;b" in printed
    assert printed.replace("\n", "").isprintable()


@pytest.mark.posix
def test_a_line_break_in_a_name_forges_no_line(tmp_path):
    missing = python("-m", "machiyomi", "check", tmp_path / "a\nb.xml").stderr.decode()
    assert missing == f"machiyomi: {tmp_path}/a\\u000ab.xml: no such file or folder\n"
    program = """
import logging
from machiyomi.common.console import set_up_console
set_up_console()
logging.warning("skipped %s", "a\\nb")
logging.warning("two\\nlines")
"""
    assert python("-c", program).stderr == b"skipped a\\u000ab\ntwo\nlines\n"


def test_the_version_and_the_help_of_a_flag():
    assert CliRunner().invoke(app, ["--version"]).stdout == f"machiyomi {__version__}\n"
    text = CliRunner().invoke(app, ["arena", "--help"]).stdout
    assert re.search(r"--east +Play East games", text)
