"""Plays the events that lead to a described position, making up as few tiles as it can.

The models tell the turn from a seat's own river, and read a riichi or a meld along with a river,
so those are filled with the tiles that matter least to the hand. An opponent of whom nothing is
known makes no discards at all, and so is never read as a threat.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from machiyomi.game.errors import MachiyomiError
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
from machiyomi.game.hand import acceptance, acceptance_without
from machiyomi.game.seat import Seat
from machiyomi.game.table import Table
from machiyomi.game.tiles import (
    DORA_OF,
    EAST,
    HIDDEN,
    KIND_OF,
    KINDS,
    Counts,
    Kind,
    Tile,
    count_kinds,
    in_order,
    mask_of,
)

_MADE_UP_RIVER = 6
"""The longest before a riichi: enough to be read as an ordinary hand."""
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
    me, filler = layout.index, _Filler(layout)
    indicators = layout.indicators or [filler.indicator()]
    wind = (me - layout.deal.dealer) % 4
    # Turns are numbered round the table from the dealer's first.
    now = 4 * (layout.turn - 1) + wind - (4 - layout.source) % 4
    turns: dict[int, list[Event]] = {}
    dealt = list(layout.tiles)
    for offset, side in enumerate(layout.sides):
        last = now - 1 - (now - 1 - wind - offset) % 4
        least = max(len(side.melds), side.riichi is not None)
        if offset == 0:
            least = layout.turn - 1
        elif least and not side.river:
            due = last // 4 + 1
            least = max(least, due if side.riichi is None else min(due, _MADE_UP_RIVER))
        river = [filler.take() for _ in range(least - len(side.river))] + side.river
        for number, turn in enumerate(_turns(layout, offset, river, filler, dealt)):
            turns[last - 4 * (len(river) - 1 - number)] = turn
    events: list[Event] = [NewDora(tile) for tile in indicators[1:]]
    events += [event for number in sorted(turns) for event in turns[number]]
    if drawn is not None:
        dealt.remove(drawn)
        events.append(Draw(me, drawn))
    elif layout.offered is not None:
        giver = (me + layout.source) % 4
        forced = layout.sides[layout.source].riichi is not None
        events += [Draw(giver, HIDDEN), Discard(giver, layout.offered, forced)]

    hands = tuple(in_order(dealt) if each == me else () for each in SEATS)
    table = Table(replace(layout.deal, indicator=indicators[0], hands=hands), layout.rules)
    seat = _StagedSeat(table, me, hands[me])
    seat.given = filler.given
    for event in events:
        table.apply(event)
        seat.apply(event)
    table.tiles_left = max(0, 69 - now - sum(table.kans))
    # A made-up tile is no safer for having passed, and no assumed order of play makes furiten.
    typed = mask_of(KIND_OF[tile] for side in layout.sides for tile in side.river)
    table.passed = [0 if each == me else table.passed[each] & typed for each in SEATS]
    return seat


def _turns(
    layout: Layout, offset: int, river: list[Tile], filler: "_Filler", dealt: list[Tile]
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
        discard = Discard(seat, tile, number > declared)
        yield events + (
            [Riichi(seat), discard, RiichiAccepted(seat)] if number == declared else [discard]
        )


def _meld(
    layout: Layout, offset: int, meld: Meld, filler: "_Filler"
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


class _Filler:
    """Hands out the unseen tiles that matter least to the hand."""

    def __init__(self, layout: Layout) -> None:
        held = [*layout.tiles, *([] if layout.offered is None else [layout.offered])]
        melded = [tile for side in layout.sides for meld, _ in side.melds for tile in meld]
        rivers = [tile for side in layout.sides for tile in side.river]
        self.given = count_kinds([*held, *melded, *rivers, *layout.indicators])
        self._used = self.given.copy()
        counts = count_kinds(held)
        hands = [acceptance_without(counts, kind) for kind in KINDS if counts[kind]]
        if layout.offered is not None:
            hands.append(acceptance(count_kinds(layout.tiles)))
        fastest = min(distance for distance, _ in hands)
        dora = [DORA_OF[tile] for tile in layout.indicators]

        def harm(kind: Kind) -> tuple[int, ...]:
            helps = [distance for distance, useful in hands if useful >> kind & 1]
            suit = range(kind // 9 * 9, kind // 9 * 9 + 9) if kind < EAST else [kind]
            # A tile five ranks away is the suji of a wait, and one three away that of a discard.
            nearness = max((6 - abs(kind - other) for other in suit if counts[other]), default=0)
            return fastest in helps, counts[kind] > 0, bool(helps), kind in dora, max(nearness, 0)

        self.harm = [harm(kind) for kind in KINDS]

    def take(self) -> Tile:
        def order(kind: Kind) -> tuple[object, ...]:
            from_middle = 5 if kind >= EAST else abs(kind % 9 - 4)
            return self.harm[kind], self._used[kind] - from_middle

        kind = min(self._left(), key=order)
        self._used[kind] += 1
        return kind

    def indicator(self) -> Tile:
        def order(kind: Kind) -> tuple[object, ...]:
            dora = DORA_OF[kind]
            harms = self.harm[kind], self.harm[dora]
            return self.given[dora] > 0, max(harms), min(harms), kind < EAST

        kind = min(self._left(), key=order)
        self._used[kind] += 1
        dora = DORA_OF[kind]
        self.harm[dora] = (*self.harm[dora][:3], True, self.harm[dora][4])
        return kind

    def _left(self) -> list[Kind]:
        if not (left := [kind for kind in KINDS if self._used[kind] < 4]):
            raise MachiyomiError("the position needs more tiles than a set has")
        return left
