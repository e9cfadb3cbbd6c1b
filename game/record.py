"""A whole game, whatever format it came in."""

from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from typing import TypeAlias, cast

from machiyomi.game.events import Call, Deal, Discard, Draw, Event, Rules, Scores, Win

Hand: TypeAlias = tuple[Event, ...]
"""A `Deal`, the play, then one `NoWin` or one or two `Win`s, nearest the discarder first."""


@dataclass(frozen=True)
class Game:
    hands: tuple[Hand, ...]
    """Finished hands only; never empty."""
    final_scores: Scores | None
    """None if the log stops before the game does."""
    rules: Rules = Rules()  # noqa: RUF009 (immutable)
    names: tuple[str, ...] = ("", "", "", "")

    @property
    def win_count(self) -> int:
        return sum(type(event) is Win for hand in self.hands for event in hand[-3:])

    @cached_property
    def id(self) -> int:
        """A hash of the play, and so the same from any format or collection."""
        play = bytearray()
        for hand in self.hands:
            play += _dealt(hand)
            for event in hand:
                if type(event) is Draw or type(event) is Discard or type(event) is Call:
                    play.append(event.seat << 6 | event.tile)
        return _hash(play)

    @property
    def bucket(self) -> int:
        """0-99, for splitting. It hashes the first deal alone, so that a cut copy of a game, or
        a duplicate played on the same wall, falls on the same side."""
        return _hash(_dealt(self.hands[0])) % 100


def deal_of(hand: Hand) -> Deal:
    return cast(Deal, hand[0])


def hand_name(deal: Deal) -> str:
    """Such as 'South 2-1': the round, then the honba."""
    return (
        f"{('East', 'South', 'West', 'North')[deal.round // 4]} {deal.round % 4 + 1}-{deal.honba}"
    )


def _dealt(hand: Hand) -> bytes:
    return b"".join(map(bytes, deal_of(hand).hands))


def _hash(content: bytes | bytearray) -> int:
    return int.from_bytes(blake2b(content, digest_size=8).digest()) >> 1
