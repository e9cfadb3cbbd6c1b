"""Serves the live view on loopback, until every open page has seen the end."""

import logging
import re
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from math import inf
from urllib.parse import parse_qsl, urlsplit

from machiyomi.analysis.decisions import Json
from machiyomi.game.errors import MachiyomiError
from machiyomi.protocols.client import Client
from machiyomi.viewer.live import Known, Watcher
from machiyomi.viewer.page import render_page, to_json

log = logging.getLogger(__name__)
_POLL_SECONDS = 0.3
_SILENT_SECONDS = 20
"""A page that neither asks nor says goodbye for so long is taken for closed."""
_LOADING_SECONDS = 5
_INTERRUPTED_SECONDS = 2
_KNOWN = re.compile(r"(\w+)\.(\d{1,9})\.(\d{1,9})")
_LOADING = ""
"""Stands for a page that has been sent and has yet to ask."""


class _Server(ThreadingHTTPServer):
    def __init__(self, port: int, watcher: Watcher) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.watcher = watcher
        self.page = render_page(None)
        self.ended = threading.Event()
        self.expected: dict[str, float] = {}
        """By page, the time until which its next request is awaited."""

    def news(self, page: str | None, known: dict[str, Known]) -> Json:
        if page:
            if page not in self.expected:
                self.expected.pop(_LOADING, None)
            self.expected[page] = inf
        try:
            if page:
                # The pause is here since a browser slows the timers of a tab in the background.
                self.ended.wait(_POLL_SECONDS)
            ended = self.ended.is_set()
            return self.watcher.news(known) or {"ended": ended}
        finally:
            if page and self.expected[page]:
                self.expected[page] = time.monotonic() + _SILENT_SECONDS

    def end(self, patience: float = inf) -> None:
        self.ended.set()
        deadline = time.monotonic() + patience
        while time.monotonic() < min(deadline, max([0, *self.expected.values()])):
            time.sleep(0.05)


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    timeout = _SILENT_SECONDS

    def handle(self) -> None:
        with suppress(ConnectionError):  # The browser has gone.
            super().handle()

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        query = dict(parse_qsl(url.query))
        # Another site could point its own name at this address, and read the bot's hand.
        if self.headers.get("Host", "").partition(":")[0] not in ("127.0.0.1", "localhost"):
            self.send_error(HTTPStatus.FORBIDDEN)
        elif url.path == "/":
            self.server.expected[_LOADING] = time.monotonic() + _LOADING_SECONDS
            self._send(self.server.page, "text/html")
        elif url.path == "/news":
            games = _KNOWN.findall(query.get("known", ""))
            known = {game: Known(int(seen), int(hands)) for game, seen, hands in games}
            self._send(to_json(self.server.news(query.get("page"), known)), "application/json")
        elif url.path == "/goodbye":
            self._send("{}", "application/json")
            self.server.expected[query.get("page", _LOADING)] = 0
        else:
            self.send_error(HTTPStatus.NOT_FOUND)

    def log_message(self, format: str, *args: object) -> None:
        log.debug(format, *args)

    def _send(self, text: str, media_type: str) -> None:
        body = text.encode()
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", f"{media_type}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(body)


@contextmanager
def watching(player: Client, watcher: Watcher, port: int = 0, stay: bool = False) -> Iterator[str]:
    """Show `player`'s games, and yield the address. Port 0 is any free one.

    When the block ends, this waits for the open pages, or with `stay` for Ctrl-C.
    """
    try:
        server = _Server(port, watcher)
    except OSError as error:
        raise MachiyomiError(f"cannot serve the view on port {port}: {error.strerror}") from error
    address, patience = f"http://127.0.0.1:{server.server_port}/", inf
    with server:
        threading.Thread(target=server.serve_forever, args=(0.1,), daemon=True).start()
        player.observer = watcher
        try:
            yield address
            if stay:
                server.ended.set()
                patience = 0
                with suppress(KeyboardInterrupt):
                    log.info("play is over; the view stays at %s until Ctrl-C", address)
                    while True:
                        time.sleep(1)
        except (KeyboardInterrupt, SystemExit):
            patience = _INTERRUPTED_SECONDS
            raise
        finally:
            player.observer = None
            try:
                server.end(patience)
            finally:
                server.shutdown()
