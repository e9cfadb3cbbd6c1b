"""Lets a command tidy up when it is told to stop, as it does on Ctrl-C."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_STOPS = [
    getattr(signal, name) for name in ("SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)
]


@contextmanager
def exiting_on_signals() -> Iterator[None]:
    """Raise SystemExit for the first such signal. One that is ignored, as by nohup, stays so."""
    in_main_thread = threading.current_thread() is threading.main_thread()
    numbers = [
        each for each in _STOPS if in_main_thread and signal.getsignal(each) == signal.SIG_DFL
    ]

    def leave(number: int, _: object) -> None:
        for each in numbers:  # A closing terminal can send two.
            signal.signal(each, signal.SIG_IGN)
        raise SystemExit(128 + number)

    for each in numbers:
        signal.signal(each, leave)
    try:
        yield
    finally:
        for each in numbers:
            signal.signal(each, signal.SIG_DFL)
