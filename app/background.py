"""The worker's loop: look in the watched folder, read what was given, analyse what is new."""

import sqlite3
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NoReturn

from machiyomi.app.analysing import Analyser
from machiyomi.app.importing import import_waiting
from machiyomi.app.library import Library
from machiyomi.app.watching import Watcher

_POLL_SECONDS, _RETRY_SECONDS = 0.05, 3
_READING_SECONDS = 2
"""A long import gives way to an analysis after so long, so that its first games open soon."""


def work(
    path: Path,
    bundle: Path | None,
    wanted: Callable[[], int],
    report: Callable[[str | None], None],
) -> NoReturn:
    """`report` is told what holds the work up, or None when nothing does."""
    library = Library(path)
    analyser, watcher = Analyser(library, bundle), Watcher(library)
    report(None)
    while True:
        try:
            library.use_models(analyser.fingerprint)
            reading: Iterator[None] | None = None
            while True:
                version = library.database.changes
                watcher.look()
                reading = _read_for_a_while(reading or import_waiting(library))
                if entry := library.games.next_to_analyse(wanted()):
                    analyser.analyse(entry)
                report(None)
                is_idle = not (reading or entry)
                while is_idle and library.database.changes == version and not watcher.is_due:
                    time.sleep(_POLL_SECONDS)
        except (OSError, sqlite3.Error) as error:
            report(getattr(error, "strerror", None) or str(error))
            time.sleep(_RETRY_SECONDS)


def _read_for_a_while(reading: Iterator[None]) -> Iterator[None] | None:
    """None once all is read."""
    deadline = time.monotonic() + _READING_SECONDS
    return reading if any(time.monotonic() > deadline for _ in reading) else None
