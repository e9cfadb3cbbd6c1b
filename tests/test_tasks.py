import runpy
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
LOGS = "my games/it's&tw=2.mjlog"


def requirements(*extras):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    groups = [project["dependencies"], *map(project["optional-dependencies"].get, extras)]
    return [Requirement(text) for group in groups for text in group if "machiyomi" not in text]


@pytest.fixture
def tasks(tmp_path, monkeypatch):
    """Gives the commands that tasks.py would run in a small checkout."""
    for name in ("tasks.py", "pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, tmp_path)
    (tmp_path / "game").mkdir()
    monkeypatch.setattr("os.environ", {})
    monkeypatch.setattr("venv.create", lambda folder, **_: folder.mkdir(exist_ok=True))

    def run(*arguments):
        commands = []
        monkeypatch.setattr(subprocess, "run", lambda command, **_: commands.append(command))
        monkeypatch.setattr(sys, "argv", ["tasks.py", *arguments])
        runpy.run_path(str(tmp_path / "tasks.py"), run_name="__main__")
        return [[program.name, *map(str, rest)] for program, *rest in commands]

    return run


def test_the_demo_passes_on_its_arguments_as_they_are(tasks):
    install, run = tasks("demo", "--seed", "3", LOGS)
    assert ".[train]" in install
    assert run[:2] == ["machiyomi", "run"]
    assert run[-3:] == ["--seed", "3", LOGS]


def test_an_install_is_redone_only_when_a_file_comes_or_goes(tasks, tmp_path):
    assert [len(tasks("test")) for _ in range(2)] == [2, 1]
    (tmp_path / "game/new.py").touch()
    assert [len(tasks("test")) for _ in range(2)] == [2, 1]


def test_every_dependency_has_a_lower_bound_that_is_tested(tasks, tmp_path):
    tasks("lowest")
    lines = (tmp_path / ".venv-lowest/lowest.txt").read_text().splitlines()
    pins = [(pin.name, str(pin.specifier), pin.marker) for pin in map(Requirement, lines)]
    for wanted in requirements("train", "dvc", "dask"):
        bounds = {bound.operator: bound.version for bound in wanted.specifier}
        if "==" not in bounds:
            assert (wanted.name, f"=={bounds['>=']}", wanted.marker) in pins


def test_every_dependency_is_pinned():
    lines = (ROOT / "constraints.txt").read_text().splitlines()
    pins = {canonicalize_name(line.partition("==")[0]) for line in lines}
    wanted = requirements("train", "dvc", "dask", "dev")
    assert {canonicalize_name(each.name) for each in wanted} <= pins


@pytest.mark.posix
@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
@pytest.mark.parametrize("logs", [[], [LOGS]])
def test_make_demo_passes_on_a_path_as_it_is(logs):
    variables = "PYTHON=printf '%s\\n'", "WORK=a b", f"LOGS={''.join(logs)}"
    command = ["make", "-s", "--no-print-directory", "demo", *variables]
    printed = subprocess.check_output(command, cwd=ROOT, text=True)
    assert printed.splitlines() == ["tasks.py", "demo", *logs, "--work", "a b"]


def test_git_ignores_none_of_dvcs_own_files():
    """DVC would refuse every command in a clone."""
    assert "dvc" not in (ROOT / ".gitignore").read_text()
