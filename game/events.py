"""What happens in a hand. Every log format and protocol is translated into these events.

Seats are absolute, 0-3, and scores are whole points. A *move* is an event that a seat may choose,
or `Pass`. Fields that only report an outcome are None where a format leaves them out, and take no
part in comparisons, so a recorded win equals the move that claimed it.
"""

from dataclasses import dataclass, field
from enum import IntEnum, StrEnum
from typing import TypeAlias

from machiyomi.game.tiles import HIDDEN, TILES, Tile, in_order

SEATS = range(4)
Scores: TypeAlias = tuple[int, ...]


class CallType(IntEnum):
    CHI = 1
    PON = 2
    DAIMINKAN = 3
    KAKAN = 4
    ANKAN = 5


class Reason(StrEnum):
    """Why a hand ended without a win."""

    EXHAUSTED = "exhausted"
    NAGASHI_MANGAN = "nagashi_mangan"
    NINE_TERMINALS = "nine_terminals"
    FOUR_WINDS = "four_winds"
    FOUR_RIICHI = "four_riichi"
    FOUR_KANS = "four_kans"
    TRIPLE_RON = "triple_ron"
    CHOMBO = "chombo"
    """A seat broke the rules, and paid the others. The engine never ends a hand so."""


@dataclass(frozen=True, slots=True)
class Deal:
    round: int
    """0-3 East, 4-7 South, 8-11 West."""
    honba: int
    sticks: int
    dealer: int
    indicator: Tile
    scores: Scores
    hands: tuple[tuple[Tile, ...], ...]
    """Thirteen tiles a seat, `in_order`; empty for a hand that is hidden."""


@dataclass(frozen=True, slots=True)
class Draw:
    seat: int
    tile: Tile


@dataclass(frozen=True, slots=True)
class Discard:
    seat: int
    tile: Tile
    tsumogiri: bool


@dataclass(frozen=True, slots=True)
class Call:
    """A chi, pon or kan, and also the meld that it makes."""

    seat: int
    type: CallType
    tile: Tile
    """The claimed discard; for a kakan, the added tile; for an ankan, its kind."""
    consumed: tuple[Tile, ...]
    """`in_order`: the tiles taken from the hand; for a kakan, the three of its pon."""
    source: int
    """The discarder; for a kakan or an ankan, the seat itself."""

    @property
    def tiles(self) -> tuple[Tile, ...]:
        if self.type is CallType.ANKAN:
            return self.consumed
        return in_order((*self.consumed, self.tile))

    @property
    def from_hand(self) -> tuple[Tile, ...]:
        """The tiles that leave the caller's hand."""
        return (self.tile,) if self.type is CallType.KAKAN else self.consumed


@dataclass(frozen=True, slots=True)
class Riichi:
    """The declaration. The discard follows as an event, and a move, of its own."""

    seat: int


@dataclass(frozen=True, slots=True)
class RiichiAccepted:
    """Nobody won on the riichi tile, so the stick is paid."""

    seat: int


@dataclass(frozen=True, slots=True)
class NewDora:
    indicator: Tile


@dataclass(frozen=True, slots=True)
class Win:
    seat: int
    source: int
    """The seat that dealt in; for a tsumo, the winner."""
    tile: Tile | None = field(default=None, compare=False)
    deltas: Scores | None = field(default=None, compare=False)
    """With honba and the sticks collected, without this hand's riichi deposits."""
    points: int | None = field(default=None, compare=False)
    """Without honba and sticks."""
    ura_indicators: tuple[Tile, ...] | None = field(default=None, compare=False)
    hand: tuple[Tile, ...] | None = field(default=None, compare=False)
    """The concealed tiles that the winner shows, without the winning tile."""


@dataclass(frozen=True, slots=True)
class NoWin:
    """A drawn or aborted hand. As a move, it is the nine-terminals abort."""

    reason: Reason | None
    deltas: Scores | None = field(default=None, compare=False)
    tenpai: tuple[bool, ...] | None = field(default=None, compare=False)


@dataclass(frozen=True, slots=True)
class Connection:
    """A player left or came back. The server discards for an absent seat."""

    seat: int
    online: bool


@dataclass(frozen=True, slots=True)
class Pass:
    """The move that declines another seat's tile."""

    seat: int


Event: TypeAlias = (
    Deal | Draw | Discard | Call | Riichi | RiichiAccepted | NewDora | Win | NoWin | Connection
)
Move: TypeAlias = Discard | Call | Riichi | Win | NoWin | Pass

# Making an event costs far more than looking one up, and nearly all events are of these kinds.
DRAWS = tuple(tuple(Draw(seat, tile) for tile in (*TILES, HIDDEN)) for seat in SEATS)
"""By seat and tile."""
DISCARDS = tuple(
    tuple(tuple(Discard(seat, tile, tsumogiri) for tile in TILES) for tsumogiri in (False, True))
    for seat in SEATS
)
"""By seat, tsumogiri and tile."""
