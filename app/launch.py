"""Starts the app on a home folder, and stops it."""

import socket
import webbrowser
from pathlib import Path

import platformdirs
import uvicorn

from machiyomi.app.context import Context
from machiyomi.app.library import Library
from machiyomi.app.shell import make_app
from machiyomi.common.locks import owning


def launch(home: Path | None, port: int | None, bundle: Path | None, browser: bool) -> None:
    home = home or platformdirs.user_data_path("machiyomi", False)
    with owning(home), socket.create_server(("127.0.0.1", port or 0)) as listener:
        app = make_app(Context(Library(home), bundle))
        address = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        print(address, flush=True)
        if browser:
            webbrowser.open(address)
        uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])
