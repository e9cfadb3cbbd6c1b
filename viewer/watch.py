"""Serves the live view, until every open page has seen the end."""

import logging
import re
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from math import inf

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from machiyomi.protocols.client import Client
from machiyomi.viewer.live import Known, Watcher
from machiyomi.viewer.page import render_page
from machiyomi.viewer.server import listen, serving
from machiyomi.viewer.templating import STATIC

log = logging.getLogger(__name__)
_POLL_SECONDS = 0.3
_SILENT_SECONDS = 20
"""A page that neither asks nor says goodbye for so long is taken for closed."""
_LOADING_SECONDS = 5
_INTERRUPTED_SECONDS = 2
_KNOWN = re.compile(r"(\w+)\.(\d{1,9})\.(\d{1,9})")
_LOADING = ""
"""Stands for a page that has been sent and has yet to ask."""


class _LiveView:
    def __init__(self, watcher: Watcher) -> None:
        self._watcher = watcher
        self.ended = threading.Event()
        self._expected: dict[str, float] = {}
        """By page, the time until which its next request is awaited."""
        self.app = Starlette(
            routes=[
                Route("/", self._page),
                Route("/offline.js", self._worker),
                Route("/news", self._news),
                Route("/goodbye", self._goodbye, methods=["POST"]),
            ]
        )

    def _page(self, request: Request) -> Response:
        # The service worker fetches a copy too, which will ask nothing.
        if request.headers.get("sec-fetch-mode", "navigate") == "navigate":
            self._expected[_LOADING] = time.monotonic() + _LOADING_SECONDS
        return HTMLResponse(render_page(None), headers={"X-Live-View": "1"})

    def _worker(self, request: Request) -> Response:
        return Response((STATIC / "review/offline.js").read_bytes(), media_type="text/javascript")

    def _news(self, request: Request) -> Response:
        games = _KNOWN.findall(request.query_params.get("known", ""))
        known = {game: Known(int(seen), int(hands)) for game, seen, hands in games}
        with self._asking(request.query_params.get("page")):
            ended = self.ended.is_set()
            news = self._watcher.news(known)
        if ended and not news:
            self._goodbye(request)
        return JSONResponse(news or {"ended": ended})

    @contextmanager
    def _asking(self, page: str | None) -> Iterator[None]:
        if not page:
            yield
            return
        if page not in self._expected:
            self._expected.pop(_LOADING, None)
        self._expected[page] = inf
        try:
            # The pause is here since a browser slows the timers of a tab in the background.
            self.ended.wait(_POLL_SECONDS)
            yield
        finally:
            if self._expected[page]:
                self._expected[page] = time.monotonic() + _SILENT_SECONDS

    def _goodbye(self, request: Request) -> Response:
        self._expected[request.query_params.get("page", _LOADING)] = 0
        return Response()

    def end(self, patience: float) -> None:
        self.ended.set()
        deadline = time.monotonic() + patience
        while time.monotonic() < min(deadline, max([0, *self._expected.values()])):
            time.sleep(0.05)


@contextmanager
def watching(player: Client, watcher: Watcher, port: int = 0, stay: bool = False) -> Iterator[str]:
    """Show `player`'s games, and yield the address. Port 0 is any free one.

    When the block ends, this waits for the open pages, or with `stay` for Ctrl-C.
    """
    view, patience = _LiveView(watcher), inf
    with serving(view.app, listen(port)) as address:
        player.observer = watcher
        try:
            yield address
            if stay:
                view.ended.set()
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
            view.end(patience)
