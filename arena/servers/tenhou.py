"""The server's side of Tenhou's protocol: logging in, finding a game, and coming back to it."""

import threading
import time

from machiyomi.arena.servers.practice import Club
from machiyomi.arena.servers.tenhou_seat import Line, TenhouSeat
from machiyomi.game.formats.tenhou import rules_of
from machiyomi.protocols.links import Link
from machiyomi.protocols.tenhou_wire import GUEST, Codec

_SECONDS_A_GAME_IS_KEPT = 300
_SECONDS_TO_LOG_IN = 300


class TenhouHost:
    """A game whose visitor has dropped out is paused until the same name logs in again."""

    def __init__(self, club: Club, codec: Codec) -> None:
        self.club, self.codec = club, codec
        self._seats: dict[TenhouSeat, str] = {}
        """The account of each unfinished game. It is a credential, so it is never shown."""
        self._lock = threading.Lock()

    def __call__(self, link: Link) -> None:
        line = Line(link, self.codec)
        hello = line.wait_for({"HELO"}, _SECONDS_TO_LOG_IN)
        if hello is None:
            return
        account = hello.attributes.get("name", GUEST)
        seat = self._unfinished(account) or self._new_game(line)
        if seat is None:
            return
        with self._lock:
            self._seats[seat] = account
        seat.run(line)
        if seat.game.scores is not None or line.said_bye:
            with self._lock:
                self._seats.pop(seat, None)

    def _unfinished(self, account: str) -> TenhouSeat | None:
        """Guests share a name, so they get back only a game that nobody is connected to."""
        oldest = time.monotonic() - _SECONDS_A_GAME_IS_KEPT
        with self._lock:
            self._seats = {s: a for s, a in self._seats.items() if (s.left or oldest) >= oldest}
            for seat, owner in self._seats.items():
                if owner == account and seat.game.scores is None and (seat.left or owner != GUEST):
                    seat.left = None
                    return seat
        return None

    def _new_game(self, line: Line) -> TenhouSeat | None:
        line.send("HELO", uname="visitor")
        while join := line.wait_for({"JOIN"}, _SECONDS_TO_LOG_IN):
            if "t" not in join.attributes:
                continue
            try:
                lobby, game_type = map(int, join.attributes["t"].split(",")[:2])
                rules = rules_of(game_type)
                if not (rules.red_fives and rules.open_tanyao):
                    raise ValueError(game_type)
                game = self.club.open_game("visitor", rules)
            except ValueError:
                line.send("ERR", code="only four-player games with red fives and open tanyao")
            else:
                return TenhouSeat(game, lobby, game_type)
        return None
