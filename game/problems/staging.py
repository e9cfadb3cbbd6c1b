"""Plays the events that lead to a described position.

The models read the turn and each opponent's hand from the rivers, so every river is filled to its
length with tiles that are typical of real ones and that matter least to the hand. These count as
unseen, and make no tile safe.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from machiyomi.game.events import (
    SEATS,
    Call,
    CallType,
    Deal,
    Discard,
    Draw,
    Event,
    NewDora,
    Riichi,
    RiichiAccepted,
    Rules,
)
from machiyomi.game.problems.filler import Filler, is_tsumogiri
from machiyomi.game.seat import Seat
from machiyomi.game.table import Table
from machiyomi.game.tiles import HIDDEN, KIND_OF, Counts, Tile, in_order, mask_of

Meld = tuple[tuple[Tile, ...], bool]
"""Its tiles, and whether it is an ankan."""


@dataclass
class Side:
    """What is known of one seat."""

    river: list[Tile] = field(default_factory=list)
    """Its latest discards, without those that were called away or the one on offer."""
    melds: list[Meld] = field(default_factory=list)
    riichi: int | None = None
    """Where the riichi tile lies in the river, from its end: -1 is the last."""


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
    indicators: list[Tile]
    offered: Tile | None
    source: int
    """The side that offers it, or 0."""


class _StagedSeat(Seat):
    given: Counts

    def unseen(self) -> Counts:
        """Tiles that were made up count as unseen."""
        return bytearray(4 - copies for copies in self.given)


def stage(layout: Layout, drawn: Tile | None) -> Seat:
    """`drawn` is one of the hand's tiles, or None if a tile is on offer."""
    me, sides = layout.index, layout.sides
    shown = [tile for side in sides for meld, _ in side.melds for tile in meld]
    shown += [tile for side in sides for tile in side.river]
    filler = Filler(layout.tiles, layout.offered, shown, layout.indicators)
    indicators = layout.indicators or [filler.indicator()]
    wind = (me - layout.deal.dealer) % 4
    # Turns are numbered round the table from the dealer's first.
    now = 4 * (layout.turn - 1) + wind - (4 - layout.source) % 4
    latest = [now - 1 - (now - 1 - wind - offset) % 4 for offset in SEATS]
    lengths = [
        max(last // 4 + 1, len(side.melds), side.riichi is not None)
        for last, side in zip(latest, sides, strict=True)
    ]
    lengths[0] = layout.turn - 1
    made_up = filler.rivers([n - len(side.river) for n, side in zip(lengths, sides, strict=True)])
    turns: dict[int, list[Event]] = {}
    made_up_turns = set()
    dealt = list(layout.tiles)
    for offset, side in enumerate(sides):
        river = made_up[offset] + side.river
        numbers = range(latest[offset] - 4 * (len(river) - 1), now, 4)
        turns.update(zip(numbers, _turns(layout, offset, river, filler, dealt), strict=True))
        made_up_turns.update(numbers[: len(made_up[offset])])
    if drawn is not None:
        dealt.remove(drawn)
        turns[now] = [Draw(me, drawn)]
    elif layout.offered is not None:
        giver = (me + layout.source) % 4
        forced = sides[layout.source].riichi is not None
        turns[now] = [Draw(giver, HIDDEN), Discard(giver, layout.offered, forced)]

    hands = tuple(in_order(dealt) if each == me else () for each in SEATS)
    table = Table(replace(layout.deal, indicator=indicators[0], hands=hands), layout.rules)
    seat = _StagedSeat(table, me, hands[me])
    seat.given = filler.given
    for tile in indicators[1:]:
        table.apply(NewDora(tile))
    for number in sorted(turns):
        for event in turns[number]:
            table.apply(event)
            seat.apply(event)
        if number in made_up_turns:
            table.offered = None  # So that nobody counts as having let it pass.
    table.tiles_left = max(0, 69 - now - sum(table.kans))
    # A made-up tile makes nothing safe, and no assumed order of play makes furiten.
    typed = mask_of(KIND_OF[tile] for side in sides for tile in side.river)
    table.passed = [0 if each == me else table.passed[each] & typed for each in SEATS]
    for offset in (1, 2, 3):
        offer = [layout.offered] if layout.offered is not None and offset == layout.source else []
        table.discarded[(me + offset) % 4] = mask_of(
            KIND_OF[tile] for tile in sides[offset].river + offer
        )
    return seat


def _turns(
    layout: Layout, offset: int, river: list[Tile], filler: Filler, dealt: list[Tile]
) -> Iterator[list[Event]]:
    """A seat's events, for each discard. The tiles that one's own calls use join `dealt`."""
    side, seat = layout.sides[offset], (layout.index + offset) % 4
    declared = len(river) + (side.riichi or 0)
    count = len(side.melds)
    span = max(count, declared)
    melds = {span * (2 * n + 1) // (2 * count): meld for n, meld in enumerate(side.melds)}
    for number, tile in enumerate(river):
        draw = Draw(seat, HIDDEN if offset else tile)
        events: list[Event] = [draw]
        if number in melds:
            events, held = _meld(layout, offset, melds[number], filler)
            if len(melds[number][0]) == 4:
                events.append(draw)
            else:
                held.append(tile)
            dealt += held if offset == 0 else []
        is_made_up = offset > 0 and number < len(river) - len(side.river)
        typical = is_made_up and is_tsumogiri(number) and number not in (declared, *melds)
        discard = Discard(seat, tile, number > declared or typical)
        yield events + (
            [Riichi(seat), discard, RiichiAccepted(seat)] if number == declared else [discard]
        )


def _meld(
    layout: Layout, offset: int, meld: Meld, filler: Filler
) -> tuple[list[Event], list[Tile]]:
    """The events that make it, and the tiles that must be in the hand before them."""
    (tiles, closed), seat = meld, (layout.index + offset) % 4
    taken = min(tiles, key=lambda tile: filler.harm[KIND_OF[tile]])
    held = list(tiles)
    held.remove(taken)
    if closed:
        call = Call(seat, CallType.ANKAN, KIND_OF[taken], tiles, seat)
        return [Draw(seat, HIDDEN if offset else taken), call], held
    # The tile is safe against whoever gave it, so that is whoever matters least, even for a chi.
    sides = layout.sides
    others = [other for other in (3, 2, 1) if other != offset]
    giver = min(others, key=lambda n: (sides[n].riichi is not None, sides[n] != Side()))
    source = (layout.index + giver) % 4
    is_run = KIND_OF[tiles[0]] != KIND_OF[tiles[1]]
    type_ = CallType.CHI if is_run else CallType.PON if len(tiles) == 3 else CallType.DAIMINKAN
    call = Call(seat, type_, taken, tuple(held), source)
    return [Draw(source, HIDDEN), Discard(source, taken, False), call], held
