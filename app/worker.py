"""The process that reads and analyses games, as the web server sees it.

They share only the library, so whichever is killed, the work goes on where it stopped.
"""

import logging
import multiprocessing
import threading
import time
from contextlib import suppress
from ctypes import c_longlong
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NoReturn

from machiyomi.common import progress
from machiyomi.common.errors import MachiyomiError
from machiyomi.common.workers import start_worker

log = logging.getLogger(__name__)
_RESTART_SECONDS = 2
# A fork would copy the server's socket, and the locks that its threads hold.
_SPAWN = multiprocessing.get_context("spawn")


class Worker:
    def __init__(self, library: Path, bundle: Path | None) -> None:
        self.ready = threading.Event()
        """Set once the compiled code is in its cache."""
        self.fault: str | None = None
        """What holds the work up, such as a full disk."""
        self.wanted = _SPAWN.RawValue(c_longlong, 0)
        """The game that the player is waiting for."""
        self._arguments = library, bundle, self.wanted

    def run(self) -> NoReturn:
        """Until Ctrl-C, or until it turns out that the bundle cannot be used."""
        self._run_once(leaves_after_compiling=True)
        while True:
            self._run_once(leaves_after_compiling=False)

    def _run_once(self, leaves_after_compiling: bool) -> None:
        news, sender = _SPAWN.Pipe(duplex=False)
        arguments = sender, *self._arguments, leaves_after_compiling
        process = _SPAWN.Process(target=_work, args=arguments, daemon=True)
        with sender:
            process.start()
        try:
            with news, suppress(EOFError):
                while not isinstance(message := news.recv(), MachiyomiError):
                    self.fault = message
                    self.ready.set()
                raise message
            process.join()
        finally:
            process.kill()
        if process.exitcode:
            time.sleep(_RESTART_SECONDS)
            log.warning("the process that analyses games died, and is started again")


def _work(
    news: Connection,
    library: Path,
    bundle: Path | None,
    wanted: c_longlong,
    leaves_after_compiling: bool,
) -> None:
    start_worker(logging.INFO)
    logging.getLogger(progress.__name__).disabled = True  # The page shows the progress.
    from machiyomi.app.background import work
    from machiyomi.common.compiling import has_compiled

    if leaves_after_compiling and has_compiled():
        return  # The next process loads the result, and does without the compiler's memory.
    try:
        work(library, bundle, lambda: wanted.value, news.send)
    except MachiyomiError as error:
        news.send(MachiyomiError(str(error)))
