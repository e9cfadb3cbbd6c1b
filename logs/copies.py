"""Decides, for every command, which logs are copies of one game and which copy is used.

A log is a copy of another if all that it shows is in the other: the same game in another format,
some of its hands, its beginning, or one seat's view of it. Only sound logs are compared.
"""

import pickle
import re
from dataclasses import dataclass
from typing import NamedTuple, Self
from zlib import crc32

from machiyomi.common.sqlite import scratch_database
from machiyomi.game.record import Game, Hand, deal_of, is_finished, moves_of, setting_of
from machiyomi.game.tiles import HIDDEN

_RESULT, _END_OF_GAME = b"\xfe", b"\xff"
_ANONYMOUS = re.compile(
    r"|NoName|\?+|anonymous|unknown|[A-D](さん)?|(player|seat)? ?[0-4]|私|下家|対面|上家", re.I
)


class Fullness(NamedTuple):
    """The greater is the fuller. Each field outranks those after it."""

    moves: int
    """Of every seat whose tiles are shown, with the results and the final scores."""
    real_names: int
    names: int


@dataclass(frozen=True, slots=True)
class Outline:
    """What a log shows of its game, in about a kilobyte."""

    id: int
    moves: dict[int, bytes]
    """A hand's moves, under a key for each seat whose deal is shown. Copies share a key."""
    fullness: Fullness

    @classmethod
    def of(cls, game: Game) -> Self:
        hands, played = list(game.hands), list(game.moves)
        if game.unfinished:
            hands.append(game.unfinished)
            played.append(moves_of(game.unfinished))
        by_key: dict[int, bytes] = {}
        for hand, moves in zip(hands, played, strict=True):
            ending = _RESULT if is_finished(hand) else b""
            if game.final_scores is not None and hand is hands[-1]:
                ending += _END_OF_GAME
            by_key |= dict.fromkeys(_keys(hand, moves[:1]), moves[1:] + ending)
        fullness = Fullness(
            sum(map(len, by_key.values())),
            real_names(game.names),
            sum(map(bool, game.names)),
        )
        return cls(game.id, by_key, fullness)

    def brief(self) -> "Outline":
        """Of a game with all four hands shown, a tenth of the size. It has only the finished
        hands, and compares only with other brief outlines."""
        digests = {}
        for key, moves in list(self.moves.items())[::4]:
            play, result, end_of_game = moves.partition(_RESULT)
            if result:
                digests[key] = crc32(play).to_bytes(4) + end_of_game
        return Outline(self.id, digests, self.fullness)

    def holds(self, other: "Outline") -> bool:
        """Whether `other` is a copy of this game, or of a part of it."""
        return self.id == other.id or all(
            key in self.moves and _begins(self.moves[key], moves)
            for key, moves in other.moves.items()
        )

    def replaces(self, other: "Outline") -> bool:
        """Whether this is a better copy of `other`."""
        return self.fullness > other.fullness and self.holds(other)


def real_names(names: tuple[str, ...]) -> int:
    return sum(not _ANONYMOUS.fullmatch(name) for name in names)


def _keys(hand: Hand, first_move: bytes) -> list[int]:
    """Formats differ on which of the dealer's 14 tiles was drawn, so its key is of them all."""
    deal, setting = deal_of(hand), crc32(setting_of(hand))
    keys = []
    for seat, tiles in enumerate(deal.hands):
        if tiles:
            drawn = [first_move[0] % 64] if first_move and seat == deal.dealer else []
            keys.append(crc32(bytes([seat, *sorted([*tiles, *drawn])]), setting))
    return keys


def _begins(moves: bytes, start: bytes) -> bool:
    """A hidden draw in `start` stands for any tile of that seat."""
    return moves.startswith(start) or (
        len(start) <= len(moves)
        and all(
            theirs in (ours, ours - ours % 64 + HIDDEN)
            for ours, theirs in zip(moves, start, strict=False)
        )
    )


class Meeting(NamedTuple):
    """How a new log stands to those before it, which are given by their numbers."""

    holder: int | None
    """One that is at least as good a copy."""
    replaced: list[int]


class Copies:
    """The best copy so far of each game. It is kept in a scratch file, so memory stays flat."""

    def __init__(self) -> None:
        self._database = scratch_database(
            "CREATE TABLE best (number INTEGER PRIMARY KEY, outline)",
            "CREATE TABLE keys (key, number, PRIMARY KEY (key, number)) WITHOUT ROWID",
        )

    def close(self) -> None:
        self._database.close()

    def meet(self, number: int, outline: Outline) -> Meeting:
        """Keep a log, unless one that is kept is at least as good a copy of its game."""
        related = self._related(outline)
        for other, kept in related:
            if kept.holds(outline) and not outline.replaces(kept):
                return Meeting(holder=other, replaced=[])
        replaced = [other for other, kept in related if outline.replaces(kept)]
        for other in replaced:
            self._database.execute("DELETE FROM best WHERE number = ?", (other,))
        self.restore(number, outline)
        return Meeting(holder=None, replaced=replaced)

    def restore(self, number: int, outline: Outline) -> None:
        """Keep a log that is known to be no copy of another."""
        self._database.execute("REPLACE INTO best VALUES (?, ?)", (number, pickle.dumps(outline)))
        keys = ((key, number) for key in (outline.id, *outline.moves))
        self._database.executemany("INSERT OR IGNORE INTO keys VALUES (?, ?)", keys)

    def _related(self, outline: Outline) -> list[tuple[int, Outline]]:
        keys = outline.id, *outline.moves
        related = f"SELECT number FROM keys WHERE key IN ({','.join('?' * len(keys))})"
        rows = self._database.execute(f"SELECT * FROM best WHERE number IN ({related})", keys)
        return [(number, pickle.loads(stored)) for number, stored in rows]
