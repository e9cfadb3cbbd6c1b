"""Progress of long loops, as log lines that suit a terminal and a log file alike."""

import logging
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")
log = logging.getLogger(__name__)
_SECONDS_BETWEEN_LINES = 10


def progress(items: Iterable[T], label: str, total: int | None = None) -> Iterator[T]:
    """Yield `items`, logging the count every few seconds. A quick loop logs nothing."""
    start = shown = time.monotonic()
    for done, item in enumerate(items, 1):
        yield item
        now = time.monotonic()
        if now - shown >= _SECONDS_BETWEEN_LINES:
            shown = now
            of_total = f" of {total:,}" if total else ""
            log.info("%s: %s%s (%.0f s)", label, f"{done:,}", of_total, now - start)
