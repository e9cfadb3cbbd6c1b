"""A typed position once it has been read, and the order in which its turns were played."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from machiyomi.game.events import Deal
from machiyomi.game.problems.notation import RiverTile
from machiyomi.game.rules import Rules
from machiyomi.game.tiles import KIND_OF, Tile


class Meld(NamedTuple):
    tiles: tuple[Tile, ...]
    is_ankan: bool

    @property
    def is_chi(self) -> bool:
        return KIND_OF[self.tiles[0]] != KIND_OF[self.tiles[1]]


@dataclass
class Side:
    """What is known of one seat."""

    river: list[RiverTile] = field(default_factory=list)
    """Its latest discards, without the one on offer."""
    melds: list[Meld] = field(default_factory=list)
    riichi: int | None = None
    """Where the riichi tile lies in the river, from its end: -1 is the last, and 0 is on offer."""

    @property
    def shown(self) -> list[Tile]:
        """Each tile once: one that was called away lies in a meld."""
        melded = [tile for meld in self.melds for tile in meld.tiles]
        return melded + [each.tile for each in self.river if not each.called]


class Claim(NamedTuple):
    """A discard that went into a meld. Seats are sides."""

    giver: int
    place: int
    """In the giver's river."""
    caller: int
    meld: int
    """Among the caller's."""


@dataclass(frozen=True)
class Layout:
    deal: Deal
    """Its indicator and hands are ignored."""
    rules: Rules
    index: int
    turn: int
    tiles: tuple[Tile, ...]
    sides: list[Side]
    """The seat's own, then right, across and left."""
    claims: list[Claim]
    indicators: list[Tile]
    offered: RiverTile | None
    source: int
    """The side that offers it, or 0."""
    just_called: bool
    """The seat is to discard after its chi or pon."""


@dataclass
class Turn:
    side: int
    place: int
    """Of its discard in the side's river. Below 0, the discard is unknown."""
    claim: Claim | None = None
    """The call that began it."""


def match_claims(sides: Sequence[Side]) -> list[Claim] | None:
    """A meld for each tile that is marked as called away, or None if that cannot be."""
    ways: list[list[Claim]] = [[]]
    for giver, side in enumerate(sides):
        for place, thrown in enumerate(side.river):
            if thrown.called:
                melds = _melds_that_take(sides, giver, thrown.tile)
                ways = [
                    [*way, Claim(giver, place, *meld)]
                    for way in ways
                    for meld in melds
                    if all((claim.caller, claim.meld) != meld for claim in way)
                ]
    return ways[0] if ways else None


def _melds_that_take(sides: Sequence[Side], giver: int, tile: Tile) -> list[tuple[int, int]]:
    return [
        (caller, number)
        for caller, side in enumerate(sides)
        for number, meld in enumerate(side.melds)
        if caller != giver and tile in meld.tiles and not meld.is_ankan
        if not meld.is_chi or caller == (giver + 1) % 4
    ]


def turns_of(layout: Layout) -> list[Turn]:
    """From the dealer's first to the present one, found by going backwards round the table."""
    sides, dealer = layout.sides, (layout.deal.dealer - layout.index) % 4
    places = [len(side.river) for side in sides]
    owed = [max(len(side.river), len(side.melds), bool(side.riichi)) for side in sides]
    owed[0] = layout.turn - 1
    turns = [Turn(layout.source, places[layout.source])]
    reached_start = False
    while True:
        turn = turns[-1]
        reached_start |= owed[0] <= 0 and turn.side == dealer
        if reached_start and max(owed) <= 0:
            return turns[::-1]
        turn.claim = _claim_before(layout, turn, places)
        if turn.claim:
            side = turn.claim.giver
            if len(turns) == 1 and turn.side and owed[turn.side] > places[turn.side]:
                owed[turn.side] -= 1  # That meld needs no earlier turn.
        else:
            earlier = ((turn.side - back) % 4 for back in (1, 2, 3, 4))
            side = next(each for each in earlier if owed[each] > 0 or (each and not reached_start))
        places[side] -= 1
        owed[side] -= 1
        turns.append(Turn(side, places[side]))


def _claim_before(layout: Layout, turn: Turn, places: Sequence[int]) -> Claim | None:
    """`places` has the number of each side's discards that came before the turn."""
    own = layout.sides[0]
    has_drawn = (turn.side, turn.place) == (0, len(own.river)) and not layout.just_called
    claims = [
        claim
        for claim in layout.claims
        if claim.caller == turn.side and claim.place == places[claim.giver] - 1
        if not has_drawn or len(own.melds[claim.meld].tiles) == 4
    ]
    return max(claims, key=lambda claim: claim.meld, default=None)
