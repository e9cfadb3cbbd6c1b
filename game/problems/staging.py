"""Plays the events that lead to a described position.

The models read the turn and each opponent's hand from the rivers, so every river is filled to its
length with tiles that are typical of real ones and that matter least to the hand. These count as
unseen, and make no tile safe.
"""

from dataclasses import replace

from machiyomi.common.translation import N_
from machiyomi.game.events import (
    SEATS,
    Call,
    CallType,
    Discard,
    Draw,
    Event,
    NewDora,
    Riichi,
    RiichiAccepted,
)
from machiyomi.game.problems.filler import Filler, is_tsumogiri
from machiyomi.game.problems.layout import Layout, Meld, Side, Turn, turns_of
from machiyomi.game.problems.notation import RiverTile
from machiyomi.game.problems.phrases import PositionError
from machiyomi.game.seat import Seat
from machiyomi.game.table import Table
from machiyomi.game.tiles import HIDDEN, KIND_OF, Counts, Tile, in_order, mask_of


class _StagedSeat(Seat):
    given: Counts

    def unseen(self) -> Counts:
        """Tiles that were made up count as unseen."""
        return bytearray(4 - copies for copies in self.given)


def stage(layout: Layout, drawn: Tile | None) -> Seat:
    """`drawn` is one of the hand's tiles, or None after a call or if a tile is on offer."""
    me, sides, turns = layout.index, layout.sides, turns_of(layout)
    if layout.just_called and not turns[-1].claim:
        raise PositionError(N_("the tile just called must end its river, marked with ^"))
    shown = [tile for side in sides for tile in side.shown]
    offer = layout.offered.tile if layout.offered else None
    filler = Filler(layout.tiles, offer, shown, layout.indicators)
    indicators = layout.indicators or [filler.indicator()]
    script = _Script(layout, turns, filler, drawn)
    played = [script.events(turn) for turn in turns]

    hands = tuple(in_order(script.dealt) if each == me else () for each in SEATS)
    table = Table(replace(layout.deal, indicator=indicators[0], hands=hands), layout.rules)
    seat = _StagedSeat(table, me, hands[me])
    seat.given = filler.given
    for tile in indicators[1:]:
        table.apply(NewDora(tile))
    for turn, events in zip(turns, played, strict=True):
        for event in events:
            table.apply(event)
            seat.apply(event)
        if turn.place < 0:
            table.offered = None  # So that nobody counts as having let a made-up tile pass.
    draws = sum(turn.claim is None for turn in turns) + sum(table.kans)
    table.tiles_left = max(0, 70 - draws)
    # A made-up tile makes nothing safe, and no assumed order of play makes furiten.
    typed = mask_of(KIND_OF[each.tile] for side in sides for each in side.river)
    table.passed = [0 if each == me else table.passed[each] & typed for each in SEATS]
    for side in (1, 2, 3):
        river = script.rivers[side].items()
        known = (KIND_OF[each.tile] for place, each in river if place >= 0)
        table.discarded[(me + side) % 4] = mask_of(known)
    return seat


class _Script:
    """The events of each turn. The tiles that the seat's own calls use join `dealt`."""

    def __init__(
        self, layout: Layout, turns: list[Turn], filler: Filler, drawn: Tile | None
    ) -> None:
        self._layout, self._filler, self._drawn = layout, filler, drawn
        self.dealt = list(layout.tiles)
        if drawn is not None:
            self.dealt.remove(drawn)
        unknown = [sum(turn.side == side and turn.place < 0 for turn in turns) for side in SEATS]
        self.rivers: list[dict[int, RiverTile]] = []
        """By side, and by `Turn.place`."""
        for side, tiles in enumerate(filler.rivers(unknown)):
            river = [RiverTile(tile, side > 0 and is_tsumogiri(n)) for n, tile in enumerate(tiles)]
            self.rivers.append(dict(enumerate(river + layout.sides[side].river, -len(tiles))))
        if layout.offered is not None:
            self.rivers[layout.source][turns[-1].place] = layout.offered
        self._untimed = [self._spread_melds(side, turns) for side in SEATS]

    def events(self, turn: Turn) -> list[Event]:
        side, seat = self._layout.sides[turn.side], self._seat(turn.side)
        thrown = self.rivers[turn.side].get(turn.place)
        tile = thrown.tile if thrown else self._drawn
        events, meld = self._call(turn)
        draws = meld is None or len(meld.tiles) == 4
        if draws and tile is not None:
            events.append(Draw(seat, HIDDEN if turn.side else tile))
        elif thrown and turn.side == 0:
            self.dealt.append(thrown.tile)
        if thrown is None:
            return events
        declared = None if side.riichi is None else len(side.river) + side.riichi
        if turn.place == declared:
            discard = Discard(seat, thrown.tile, thrown.tsumogiri and turn.place >= 0)
            # No stick is paid while the tile is on offer.
            return [*events, Riichi(seat), discard, *[RiichiAccepted(seat)] * (side.riichi != 0)]
        forced = declared is not None and turn.place > declared
        return [*events, Discard(seat, thrown.tile, forced or (draws and thrown.tsumogiri))]

    def _spread_melds(self, side: int, turns: list[Turn]) -> dict[int, Meld]:
        """By place, the melds whose time no river shows: evenly, and before any riichi."""
        known = self._layout.sides[side]
        timed = [turn.claim.meld for turn in turns if turn.claim and turn.side == side]
        melds = [meld for number, meld in enumerate(known.melds) if number not in timed]
        free = [turn.place for turn in turns[:-1] if turn.side == side and not turn.claim]
        span = max(len(melds), len(free) + (known.riichi or 0))
        return {free[span * (2 * n + 1) // (2 * len(melds))]: meld for n, meld in enumerate(melds)}

    def _call(self, turn: Turn) -> tuple[list[Event], Meld | None]:
        """The meld that a turn begins with, if any, and the events that make it."""
        sides, seat = self._layout.sides, self._seat(turn.side)
        events: list[Event] = []
        if claim := turn.claim:
            meld, source = sides[turn.side].melds[claim.meld], self._seat(claim.giver)
            taken = sides[claim.giver].river[claim.place].tile
        elif turn.place in self._untimed[turn.side]:
            meld = self._untimed[turn.side][turn.place]
            taken = min(meld.tiles, key=lambda tile: self._filler.harm[KIND_OF[tile]])
            # The giver is whoever matters least, even for a chi.
            others = [other for other in (3, 2, 1) if other != turn.side]
            giver = min(others, key=lambda n: (sides[n].riichi is not None, sides[n] != Side()))
            source = self._seat(giver)
            events = [Draw(source, HIDDEN), Discard(source, taken, False)]
        else:
            return [], None
        held = list(meld.tiles)
        held.remove(taken)
        if turn.side == 0:
            self.dealt += held
        if meld.is_ankan:
            kan = Call(seat, CallType.ANKAN, KIND_OF[taken], meld.tiles, seat)
            return [Draw(seat, HIDDEN if turn.side else taken), kan], meld
        same = CallType.PON if len(held) == 2 else CallType.DAIMINKAN
        call = Call(seat, CallType.CHI if meld.is_chi else same, taken, tuple(held), source)
        return [*events, call], meld

    def _seat(self, side: int) -> int:
        return (self._layout.index + side) % 4
