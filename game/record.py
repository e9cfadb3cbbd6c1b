"""A whole game, whatever format it came in."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from hashlib import blake2b
from typing import TypeAlias, cast

from machiyomi.game.errors import UnsupportedGameError
from machiyomi.game.events import Call, Deal, Discard, Draw, Event, NoWin, Scores, Win
from machiyomi.game.rules import TENHOU, Rules

Hand: TypeAlias = tuple[Event, ...]
"""A `Deal`, the play, then one `NoWin` or up to three `Win`s, nearest the discarder first."""


@dataclass(frozen=True, slots=True)
class Header:
    """What a log, or its name, tells besides the play. Each field is None where it is silent."""

    log_id: str | None = None
    """Tenhou's log id, unscrambled, or Mahjong Soul's uuid."""
    date: datetime | None = None
    """The start, in Japan's time and without a zone. Tenhou gives only the hour."""
    room: str | None = None
    """Tenhou's general, upper, expert or phoenix; Mahjong Soul's bronze, silver, gold, jade,
    throne, friendly or tournament."""
    dans: tuple[str, ...] | None = None
    """By seat, such as '3 kyu', '7 dan' or 'Master 2'."""
    ratings: tuple[float, ...] | None = None
    """By seat: Tenhou's rating, or Mahjong Soul's points within the rank."""
    seat: int | None = None
    """The seat from which the game is seen: `tw=`, or the only one whose tiles are shown."""


@dataclass(frozen=True)
class Game:
    hands: tuple[Hand, ...]
    """Never empty. Only in a `one_seat` game or a problem may a hand lack its result."""
    final_scores: Scores | None
    """None if the log stops before the game does."""
    rules: Rules = TENHOU
    names: tuple[str, ...] = ("", "", "", "")
    header: Header = field(default=Header(), compare=False)
    lines: Callable[[], Sequence[Sequence[int]]] | None = field(
        default=None, compare=False, repr=False
    )
    """Finds, for each hand, the line of each event in the log. The last one given stands for
    the rest of its hand."""
    unfinished: Hand = field(default=(), compare=False)
    """The hand in the middle of which a log of all four seats stops. Nothing verifies it."""

    @property
    def one_seat(self) -> bool:
        """Whether only `header.seat`'s tiles are shown, as a server sends a game to a player."""
        return not all(deal_of(self.hands[0]).hands)

    def require_all_hands(self) -> None:
        if self.one_seat:
            raise UnsupportedGameError("one seat's record: the other three hands are hidden")

    @property
    def is_problem(self) -> bool:
        """Whether no hand is played to its end, as in a problem made in Tenhou's editor."""
        return not any(map(is_finished, self.hands))

    def require_result(self) -> None:
        if self.is_problem:
            raise UnsupportedGameError("a problem: its hand has no result")

    @property
    def win_count(self) -> int:
        return sum(type(event) is Win for hand in self.hands for event in hand[-3:])

    @cached_property
    def id(self) -> int:
        """A hash of the play, and so the same from any format or collection."""
        play = bytearray()
        for hand, moves in zip(self.hands, self.moves, strict=True):
            play += _dealt(hand) + moves
        if len(self.hands) == 1 and self.is_problem:
            # The same tiles make another problem with other dora or scores.
            play += setting_of(self.hands[0])
        return _hash(play)

    @cached_property
    def moves(self) -> tuple[bytes, ...]:
        return tuple(map(moves_of, self.hands))

    @property
    def bucket(self) -> int:
        """0-99, for splitting. It hashes the first deal alone, so that a cut copy of a game, or
        a duplicate played on the same wall, falls on the same side."""
        return _hash(_dealt(self.hands[0])) % 100


def deal_of(hand: Hand) -> Deal:
    return cast(Deal, hand[0])


def is_finished(hand: Sequence[Event]) -> bool:
    return isinstance(hand[-1], Win | NoWin)


def moves_of(hand: Hand) -> bytes:
    """A byte for each draw, discard and call: 64 times the seat, plus the tile."""
    return bytes(
        [
            64 * event.seat + event.tile
            for event in hand
            if type(event) is Draw or type(event) is Discard or type(event) is Call
        ]
    )


def setting_of(hand: Hand) -> bytes:
    """What all four seats see of the deal."""
    deal = deal_of(hand)
    return repr((deal.round, deal.honba, deal.indicator, *deal.scores)).encode()


def hand_name(deal: Deal) -> str:
    return round_name(deal.round, deal.honba)


def round_name(round_: int, honba: int) -> str:
    """Such as 'South 2-1': the round, then the honba."""
    return f"{('East', 'South', 'West', 'North')[round_ // 4]} {round_ % 4 + 1}-{honba}"


def _dealt(hand: Hand) -> bytes:
    return b"".join(map(bytes, deal_of(hand).hands))


def _hash(content: bytes | bytearray) -> int:
    return int.from_bytes(blake2b(content, digest_size=8).digest()) >> 1
