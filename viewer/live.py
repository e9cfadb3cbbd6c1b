"""Serves the viewer on loopback while a bot plays.

The playing thread only appends to a list. Analysis waits until a browser asks for it, and runs in
that request's thread, on a model and a seat of its own.
"""

import logging
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from machiyomi.agent.bundle import Bundle
from machiyomi.agent.standard import StandardAgent
from machiyomi.game.errors import MachiyomiError
from machiyomi.game.events import Deal, Event, Rules
from machiyomi.game.record import hand_name
from machiyomi.protocols.client import Client, Decision
from machiyomi.viewer.analyst import Analyst, Json
from machiyomi.viewer.page import render_page, to_json
from machiyomi.viewer.review import document
from machiyomi.viewer.transcript import Transcript

log = logging.getLogger(__name__)
_FAREWELL_SECONDS = 1.5


@dataclass
class _Game:
    events: list[Event]
    """The player's own list. A new one marks a new game."""
    seat: int
    rules: Rules
    names: tuple[str, ...]
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    inbox: list[Event | Decision] = field(default_factory=list)
    taken: int = 0
    hands: list[Json] = field(default_factory=list)
    transcript: Transcript | None = None


class Watcher:
    """An observer for `Client`. It keeps the latest game only."""

    def __init__(self, model: StandardAgent, bot: str) -> None:
        self._analyst = Analyst(model)
        self._bot = bot
        self._game: _Game | None = None
        self._analysing = threading.Lock()
        self._last_asked = -_FAREWELL_SECONDS
        self._ended = False
        self.told_of_end = threading.Event()

    def __call__(self, player: Client, happening: Event | Decision) -> None:
        game, view = self._game, player.view
        if game is None or game.events is not player.events or game.seat != view.index:
            game = self._game = _Game(player.events, view.index, view.rules, player.names)
        game.inbox.append(happening)

    def news(self, game_id: str, seen: int, first_hand: int) -> Json:
        """What a page lacks that has `seen` so many happenings, and the hands up to the first."""
        self._last_asked = time.monotonic()
        with self._analysing:
            ended, game = self._ended, self._game
            if game is None or (game.id == game_id and len(game.inbox) == seen):
                return {"ended": ended}
            for happening in game.inbox[game.taken :]:
                game.taken += 1
                self._take(game, happening)
            first = first_hand if game.id == game_id else 0
            review = document(game.hands, game.names, [game.seat], "Live", self._bot)
            review["hands"] = review["hands"][first:]
            news = {"ended": ended, "game": game.id, "seen": game.taken, "first_hand": first}
            return news | {"review": to_json(review)}  # As text, since the steps go on changing.

    def end(self) -> None:
        """Give a page that is following a moment to fetch the last events."""
        self._ended = True
        if time.monotonic() - self._last_asked < _FAREWELL_SECONDS:
            self.told_of_end.wait(_FAREWELL_SECONDS)

    def _take(self, game: _Game, happening: Event | Decision) -> None:
        try:
            if type(happening) is Deal:
                game.transcript = Transcript(happening, game.rules, {game.seat: self._analyst})
                if game.hands and game.hands[-1]["name"] == hand_name(happening):
                    game.hands.pop()  # After a reconnection, the server tells the hand again.
                game.hands.append(game.transcript.hand)
            elif game.transcript and isinstance(happening, Decision):
                game.transcript.ask(game.seat, happening.moves, happening.choice)
            elif game.transcript and not isinstance(happening, Decision):
                game.transcript.apply(happening)
        except Exception as error:  # A server can send anything, and the next hand may be sound.
            game.transcript = None
            log.warning("the live view skips the rest of this hand (%s)", error)


class _Server(ThreadingHTTPServer):
    def __init__(self, port: int, watcher: Watcher) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.watcher = watcher
        self.page = render_page(None)


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    timeout = 10

    def handle(self) -> None:
        with suppress(ConnectionError):  # The browser has gone.
            super().handle()

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        query = dict(parse_qsl(url.query))
        numbers = [query.get(name, "0") for name in ("seen", "first_hand")]
        # Another site could point its own name at this address, and read the bot's hand.
        if self.headers.get("Host", "").partition(":")[0] not in ("127.0.0.1", "localhost"):
            self.send_error(HTTPStatus.FORBIDDEN)
        elif url.path == "/":
            self._send(self.server.page, "text/html")
        elif url.path == "/news" and all(map(str.isdecimal, numbers)):
            news = self.server.watcher.news(query.get("game", ""), *map(int, numbers))
            self._send(to_json(news), "application/json")
            if news["ended"]:
                self.server.watcher.told_of_end.set()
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
def watching(
    player: Client, bundle: Bundle, bot: str, defence: bool = True, port: int = 0
) -> Iterator[str]:
    """Show `player`'s games until the block ends, and yield the address. Port 0 is any free one."""
    watcher = Watcher(StandardAgent(bundle, defence), bot)
    try:
        server = _Server(port, watcher)
    except OSError as error:
        raise MachiyomiError(f"cannot serve the view on port {port}: {error.strerror}") from error
    with server:
        threading.Thread(target=server.serve_forever, args=(0.1,), daemon=True).start()
        player.observer = watcher
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            player.observer = None
            watcher.end()
            server.shutdown()
