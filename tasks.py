"""Runs the demo, the tests or the linters in an environment of their own, on any system.

It needs only Python. The first run of a task installs what the task needs.
"""

import argparse
import hashlib
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import venv
import zipfile
from pathlib import Path

if sys.version_info < (3, 11):  # noqa: UP036 (nothing has checked it yet)
    sys.exit(f"machiyomi needs Python 3.11 or later, and this is {sys.version.split()[0]}")

import tomllib

ROOT = Path(__file__).resolve().parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
PINS = ROOT / "constraints.txt"


class Environment:
    """A virtual environment, which is made if need be."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._scripts = Path(sysconfig.get_path("scripts", "venv", {"base": str(folder)}))
        if not shutil.which("pip", path=self._scripts):
            venv.create(folder, symlinks=os.name != "nt", with_pip=True)

    def run(self, program: str, *arguments: str | Path, cwd: Path = ROOT) -> None:
        subprocess.run([self._scripts / program, *arguments], cwd=cwd, check=True)

    def pip(self, *arguments: str | Path) -> None:
        self.run("python", "-m", "pip", *arguments)

    def test(self, arguments: list[str]) -> None:
        os.environ["PYTHONUTF8"] = "1"  # The tests write their files without naming an encoding.
        self.run("pytest", "-n", "auto", "--dist", "loadfile", "--no-loadscope-reorder", *arguments)

    def link(self, extra: str, constraints: Path) -> None:
        """Install the checkout itself, unless nothing has changed since the last time."""
        stamp, state = self.folder / f"{extra}.installed", checkout_state()
        if not stamp.exists() or stamp.read_text(encoding="utf-8") != state:
            strict = ("--config-settings", "editable_mode=strict")  # Or mypy cannot follow it.
            self.pip("install", "--constraint", constraints, "--editable", f".[{extra}]", *strict)
            stamp.write_text(state, encoding="utf-8")


def source_files() -> dict[str, Path]:
    """By their paths once installed."""
    return {
        Path(*package.split("."), path.relative_to(ROOT / folder)).as_posix(): path
        for package, folder in PROJECT["tool"]["setuptools"]["package-dir"].items()
        for path in sorted((ROOT / folder).rglob("[!.]*"))
        if path.is_file() and "__pycache__" not in path.parts
    }


def checkout_state() -> str:
    """The install links each source file, so it is redone when one comes or goes.

    On Windows they are hard links, which also go stale when git or an editor replaces a file.
    """
    files = [(path, os.name == "nt" and path.stat().st_ino) for path in source_files().values()]
    return hashlib.sha256(repr((PROJECT, PINS.read_bytes(), files)).encode()).hexdigest()


def check_contents(wheel: Path) -> None:
    with zipfile.ZipFile(wheel) as archive:
        packed = {name for name in archive.namelist() if ".dist-info/" not in name}
    if differing := packed ^ source_files().keys():
        sys.exit(f"in the wheel or in the source, but not in both: {sorted(differing)}")


def lowest_versions() -> list[str]:
    """Each lower bound in pyproject.toml, as a pin."""
    project = PROJECT["project"]
    groups = [project["dependencies"], *project["optional-dependencies"].values()]
    form = re.compile(r"([\w.-]+)(?:\[.*\])?>=([\d.]+)[^;]*(;.*|)")
    bounds = (form.match(each) for group in groups for each in group)
    return [f"{bound[1]}=={bound[2]}{bound[3]}" for bound in bounds if bound]


def write_lowest(folder: Path) -> Path:
    (path := folder / "lowest.txt").write_text("\n".join(lowest_versions()), encoding="utf-8")
    return path


def pinned(extra: str) -> Environment:
    environment = Environment(ROOT / ".venv")
    environment.link(extra, PINS)
    return environment


def demo(arguments: list[str]) -> None:
    """Every stage of training, on simulated games or on LOGS. Takes `machiyomi run`'s options."""
    defaults = ("--work", "data/demo", "--preset", "quick")
    pinned("train").run("machiyomi", "run", *defaults, *arguments, cwd=Path.cwd())


def test(arguments: list[str]) -> None:
    """The tests, on the versions in constraints.txt. Takes pytest's options."""
    pinned("dev").test(arguments)


def lint(_: list[str]) -> None:
    """Style, types and the order of the folders."""
    environment = pinned("dev")
    environment.run("ruff", "check", ".")
    environment.run("ruff", "format", "--check", ".")
    environment.run("mypy", "-p", "machiyomi")
    environment.run("lint-imports")


def lowest(arguments: list[str]) -> None:
    """The tests, on the lowest versions that pyproject.toml allows. Needs Python 3.11."""
    environment = Environment(ROOT / ".venv-lowest")
    environment.link("dev", write_lowest(environment.folder))
    environment.test(arguments)


def wheel(_: list[str]) -> None:
    """A wheel is whole, and plays and reviews on the lowest versions. Needs Python 3.11."""
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        base = Environment(scratch / "base")
        shutil.rmtree(ROOT / "build" / "lib", ignore_errors=True)  # It keeps deleted files.
        base.pip("wheel", "--quiet", "--no-deps", "--wheel-dir", scratch, ROOT)
        (built,) = scratch.glob("*.whl")
        check_contents(built)
        base.pip("install", "--quiet", "--constraint", write_lowest(scratch), built)
        base.run("python", "-c", "import importlib.util as u; assert not u.find_spec('torch')")
        for command in (
            "--help",
            "arena standard greedy --games 4 --east --jobs 1 --out match",
            "check match",
            "review match/mjlog --seat 0 --out game.html",
        ):
            base.run("machiyomi", *command.split(), cwd=scratch)


def main() -> None:
    tasks = {task.__name__: task for task in (demo, test, lint, lowest, wheel)}
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="\n".join(f"{name:8}{task.__doc__}" for name, task in tasks.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("task", choices=tasks)
    parser.add_argument("arguments", nargs=argparse.REMAINDER, default=[])
    given = parser.parse_args()
    try:
        tasks[given.task](given.arguments)
    except subprocess.CalledProcessError as error:
        sys.exit(error.returncode)
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
