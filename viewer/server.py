"""The web server of the app and the live view. Only this computer's own pages may use it."""

import os
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus

import uvicorn
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from machiyomi.common.errors import MachiyomiError
from machiyomi.common.translation import Language, preferred_language

_LOOPBACK = "127.0.0.1"
_CLOSING_SECONDS = 3
_HEADERS = {
    # Another site could frame a page and have the user click in it, or load a reply as its script.
    "X-Frame-Options": "DENY",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


def listen(port: int = 0) -> socket.socket:
    """Port 0 is any free one. A browser that comes before the server runs is kept waiting."""
    try:
        return socket.create_server((_LOOPBACK, port))
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        raise MachiyomiError(f"cannot serve on port {port}: {cause}") from error


@contextmanager
def serving(app: ASGIApp, listener: socket.socket) -> Iterator[str]:
    """Serves from a thread, and yields the address."""
    config = uvicorn.Config(
        _guarded(app),
        ws="none",
        log_config=None,
        log_level="warning",
        access_log=False,
        proxy_headers=False,
        timeout_graceful_shutdown=_CLOSING_SECONDS,
    )
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    with listener:
        address = f"http://{_LOOPBACK}:{listener.getsockname()[1]}/"
        thread.start()
        try:
            yield address
        finally:
            server.should_exit = True
            thread.join()


def _guarded(app: ASGIApp) -> ASGIApp:
    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        if scope["type"] == "http" and _is_foreign(scope["method"], Headers(scope=scope)):
            refusal = PlainTextResponse(
                "Only this server's own pages may use it.", HTTPStatus.FORBIDDEN
            )
            await refusal(scope, receive, send)
        else:
            await app(scope, receive, send_with_headers)

    return guard


def _is_foreign(method: str, headers: Headers) -> bool:
    # Another site could point its own name at this address, and would then be of the same origin.
    host = headers.get("host", "").lower()
    name, _, port = host.partition(":")
    if name not in (_LOOPBACK, "localhost") or not (port or "80").isdigit():
        return True
    if headers.get("origin", f"http://{host}") != f"http://{host}":
        return True
    is_link = method == "GET" and headers.get("sec-fetch-dest") == "document"
    return is_from_another_site(headers) and not is_link


def is_from_another_site(headers: Headers) -> bool:
    return headers.get("sec-fetch-site", "none") not in ("same-origin", "none")


def language_of(request: Request) -> Language:
    """The one that the switch chose, or else the browser's."""
    with suppress(ValueError):
        return Language(request.cookies.get("language", ""))
    return preferred_language(request.headers.get("accept-language", ""))


def static_files(path: str = "/viewer", package: str = "machiyomi.viewer") -> Mount:
    """A route for the package's `static` folder, whose files are links in an editable install."""
    return Mount(path, StaticFiles(packages=[(package, "static")], follow_symlink=True))
