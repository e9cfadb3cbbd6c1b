"""A lock that the operating system releases when its holder dies."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

import filelock

from machiyomi.common.errors import MachiyomiError

LOCK_FILE = ".lock"


def owning(folder: Path) -> AbstractContextManager[None]:
    """Be the only command that writes to `folder`, which is made if need be, or fail at once.

    It is not re-entrant: take it once, around the whole command.
    """
    if folder.exists() and not folder.is_dir():
        raise MachiyomiError(f"{folder} is a file, and must be a folder")
    return exclusive(folder / LOCK_FILE, f"another command is writing to {folder}")


@contextmanager
def exclusive(path: Path, refusal: str) -> Iterator[None]:
    """Hold the lock file `path`, or fail at once with the message `refusal`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        held = filelock.FileLock(path).acquire(timeout=0)
    except filelock.Timeout:
        raise MachiyomiError(refusal) from None
    with held:
        yield
