"""Checksums of machiyomi's own source, for whatever is stored and must not outlive a change."""

import hashlib
import re
import sys
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from pathlib import Path

_IMPORT = re.compile(r"^(?:import ([\w.]+)|from ([\w.]+) import (\([^)]*\)|.*))", re.MULTILINE)
"""Only those that a module makes as it loads. Parsing the source would slow every start."""


@cache
def checksum_of_packages(*names: str) -> str:
    folders = (Path(str(files(f"machiyomi.{name}"))) for name in names)
    return _checksum(path for folder in folders for path in folder.rglob("*.py"))


@cache
def checksum_with_imports(name: str) -> str:
    """Of a loaded module, and of all in its top package that it imports, directly or not."""
    found, waiting = set(), [name]
    while waiting:
        if (module := waiting.pop()) not in found:
            found.add(module)
            waiting += _imports(module)
    return _checksum(map(_path, found))


@cache
def _imports(module: str) -> list[str]:
    names = []
    for plain, origin, members in _IMPORT.findall(_path(module).read_text(encoding="utf-8")):
        names += [plain or origin, *(f"{origin}.{each}" for each in re.findall(r"\w+", members))]
    package = module.partition(".")[0]
    return [name for name in names if name.partition(".")[0] == package and name in sys.modules]


def _path(module: str) -> Path:
    return Path(str(sys.modules[module].__file__))


def _checksum(paths: Iterable[Path]) -> str:
    """The same wherever the files lie, and with either kind of line end."""
    contents = sorted(path.read_bytes().replace(b"\r\n", b"\n") for path in paths)
    return hashlib.sha256(b"\0".join(contents)).hexdigest()
