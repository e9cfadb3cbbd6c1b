"""Checksums of machiyomi's own source, for whatever is stored and must not outlive a change."""

import hashlib
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from pathlib import Path


@cache
def checksum_of_packages(*names: str) -> str:
    folders = (Path(str(files(f"machiyomi.{name}"))) for name in names)
    return _checksum(path for folder in folders for path in folder.rglob("*.py"))


def _checksum(paths: Iterable[Path]) -> str:
    """The same wherever the files lie, and with either kind of line end."""
    contents = sorted(path.read_bytes().replace(b"\r\n", b"\n") for path in paths)
    return hashlib.sha256(b"\0".join(contents)).hexdigest()
