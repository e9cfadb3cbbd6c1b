"""Queues the new files of the watched folder."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from machiyomi.app.library import Library
from machiyomi.app.library.imports import LARGEST_UPLOAD, Origin

_PAUSE_SECONDS = 1.5
_LARGEST_SHARE_OF_TIME = 0.05


class Watcher:
    def __init__(self, library: Library) -> None:
        self._library = library
        self._next_look = 0.0
        self._stamps: dict[str, str] = {}

    @property
    def is_due(self) -> bool:
        return time.monotonic() >= self._next_look

    def look(self) -> None:
        """A file is taken once it is the same at two looks, and again whenever it changes."""
        if not self.is_due:
            return
        began, folder = time.monotonic(), self._library.settings.watched
        stamps = dict(_files(Path(folder), self._library.database.path)) if folder else {}
        if settled := stamps.items() & self._stamps.items():
            taken = set(map(tuple, self._library.database.rows("SELECT path, stamp FROM watched")))
            for path, stamp in sorted(settled - taken):
                with self._library.database.transaction() as connection:
                    connection.execute("REPLACE INTO watched VALUES (?, ?)", (path, stamp))
                    self._library.imports.add(Origin.WATCHED, os.path.relpath(path, folder), path)
        self._stamps, now = stamps, time.monotonic()
        self._next_look = now + max(_PAUSE_SECONDS, (now - began) / _LARGEST_SHARE_OF_TIME)


def _files(top: Path, library: Path) -> Iterator[tuple[str, str]]:
    """Each file's path, with its size and time. Hidden and very large ones are passed over."""
    own = (".", library.name)  # The library changes whenever a file is queued.
    for folder, subfolders, names in os.walk(top):
        subfolders[:] = [name for name in subfolders if not name.startswith(".")]
        for path in (Path(folder, name) for name in names if not name.startswith(own)):
            # SQLite cannot keep a name that is not valid Unicode.
            with suppress(OSError, UnicodeEncodeError):
                str(path).encode()
                if path.is_file() and 0 < (status := path.stat()).st_size <= LARGEST_UPLOAD:
                    yield str(path), f"{status.st_size} {status.st_mtime_ns}"
