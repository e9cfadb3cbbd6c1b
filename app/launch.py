"""Starts the app on a home folder, and stops it."""

import logging
import socket
import sqlite3
import threading
import webbrowser
import zipfile
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import platformdirs

from machiyomi.app.context import Context
from machiyomi.app.library import ADDRESS, FILE_NAME, Library
from machiyomi.app.shell import make_app
from machiyomi.app.worker import Worker
from machiyomi.common.errors import MachiyomiError
from machiyomi.common.locks import owning
from machiyomi.viewer.server import listen, serving

log = logging.getLogger(__name__)


def launch(home: Path | None, port: int | None, bundle: Path | None, browser: bool) -> None:
    """Runs until Ctrl-C."""
    path = (home or platformdirs.user_data_path("machiyomi", False)).absolute() / FILE_NAME
    # Only the worker reads the whole bundle, since that may have to wait for the compiler.
    if bundle and not zipfile.is_zipfile(bundle):
        raise MachiyomiError(f"{bundle}: {'not a bundle' if bundle.exists() else 'no such file'}")
    with ExitStack() as stack, suppress(KeyboardInterrupt):
        try:
            stack.enter_context(owning(path.parent))
        except MachiyomiError as error:
            raise (_running_already(path, browser) or error) from None
        library = stack.enter_context(closing(Library(path)))
        library.imports.clear_inbox()
        listener = stack.enter_context(_listen(port, library.saved(ADDRESS)))
        context = stack.enter_context(closing(Context(library, bundle, Worker(path, bundle))))
        address = stack.enter_context(serving(make_app(context), listener))
        with suppress(sqlite3.OperationalError):  # With a full disk, the games can still be read.
            library.save(ADDRESS, address)
        print(address, flush=True)
        log.info("your library is %s; Ctrl-C stops the app", path)
        if browser:
            # A browser that runs in the terminal would not return.
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        context.worker.run()


def _listen(port: int | None, last_address: str | None) -> socket.socket:
    """On the same port as last time, so that bookmarks and open pages still work."""
    if port is None and last_address:
        with suppress(MachiyomiError):
            return listen(int(last_address.rstrip("/").rpartition(":")[2]))
    return listen(port or 0)


def _running_already(path: Path, browser: bool) -> MachiyomiError | None:
    if not path.is_file():
        return None
    with closing(Library(path)) as library:
        address = library.saved(ADDRESS)
    if address and browser:
        webbrowser.open(address)
    where = f", at {address}" if address else ""
    return MachiyomiError(f"the app is already running on {path.parent}{where}")
