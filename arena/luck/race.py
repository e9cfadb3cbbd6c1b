"""With all four hands open: who is likely to win, after each tile that might have been drawn.

It is a rough model, fitted by `benchmarks/fit_race.py`. `luck` needs it to be fast and to know
nothing of the future, and its errors cost only variance.
"""

from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from machiyomi.common.compiling import compiled
from machiyomi.features.arrays import KIND, Array, Ints
from machiyomi.game.events import SEATS, Call, Discard, Draw, NewDora, NoWin, Win
from machiyomi.game.record import Hand, deal_of
from machiyomi.game.rules import Rules
from machiyomi.game.scoring.value import hand_value
from machiyomi.game.seat import Seat
from machiyomi.game.shanten import acceptance_of, bitboard, copies, lowest, minus, plus, spare_of
from machiyomi.game.table import Table
from machiyomi.game.tiles import DORA_OF, KIND_OF, RED_FIVES, Tile, kinds_in

FACTS = ("bias", "live", "tiles_left", "open", "riichi", "threatened", "no_ron", "no_win")
WEIGHTS = np.array(
    [
        [2.12, 0.72, 1.75, -0.01, -0.32, -0.03, -0.75, -1.03],
        [0.03, 0.79, 2.53, 0.31, 0.0, -0.52, 0.0, 0.0],
        [-1.27, 0.5, 3.16, 0.35, 0.0, -1.03, 0.0, 0.0],
        [-2.3, 0.48, 3.58, 0.18, 0.0, -0.95, 0.0, 0.0],
        [-1.9, 0.19, 2.38, 0.12, 0.0, -1.44, 0.0, 0.0],
    ]
)
"""By shanten, from 0 to 4 or more: the log odds of a seat's win against nobody's."""
THROWN = np.array([[[0.15, 0.43], [0.05, 0.14]], [[0.48, 0.69], [0.52, 0.57]]])
"""How often the most efficient discard is made when it deals in: by whether the discarder is
tenpai, the winner is in riichi, and the tile is the one just drawn."""
_NO_HAN = bytes(34)
_COPIES = np.array([4 - KIND_OF[34:].count(kind) for kind in range(34)] + [1] * 3)


class Standings(NamedTuple):
    """Arrays of (..., 4 seats)."""

    shanten: Array
    live: Array
    """The share of the unseen tiles that would lower its shanten."""
    han: Array
    """What its win is worth, or a guess at that."""
    open: Array
    riichi: Array
    no_ron: Array
    """Tenpai, but in furiten or without a yaku."""
    no_win: Array
    """Tenpai and open, without a yaku."""
    tiles_left: Array

    def facts(self) -> Array:
        """(..., 4, FACTS)"""
        live, left = np.log(self.live + 0.004) + 2, np.log((self.tiles_left + 1) / 36)
        threatened = self.riichi.sum(-1, keepdims=True) > self.riichi
        flags = self.open, self.riichi, threatened, self.no_ron, self.no_win
        return np.stack(np.broadcast_arrays(1, live, left, *flags), -1)

    def chances(self) -> Array:
        """That each seat wins the hand. The rest is a draw."""
        odds = np.exp(np.einsum("...f,...f", self.facts(), WEIGHTS[self.shanten.clip(0, 4)]))
        chances: Array = odds / (1 + odds.sum(-1, keepdims=True))
        return chances


class Draws(NamedTuple):
    """A row for each draw of a hand, and a column for each tile that it might have been.

    All but `drawn` is known before the tile is.
    """

    seat: Array
    drawn: Array
    chance: Array
    tsumo: Array
    """The han of the win on that tile, or 0."""
    ron: Array
    """(draws, tiles, 4): the han of each seat's win on the most efficient discard, or 0."""
    is_thrown_back: Array
    """That discard is the tile just drawn."""
    after: Standings

    def dealt_in(self) -> Array:
        """(draws, tiles, 4): the chance that the discard goes into each seat's hand."""
        own = np.arange(len(self.seat)), slice(None), self.seat
        tenpai, thrown = self.after.shanten[own][..., None] == 0, self.is_thrown_back[..., None]
        chance = THROWN[tenpai * 1, self.after.riichi, thrown * 1]
        chance = np.maximum(chance, self.after.riichi[own][..., None]) * (self.ron > 0)
        shares: Array = chance / np.maximum(chance.sum(-1, keepdims=True), 1)
        return shares


def follow(hand: Hand, rules: Rules) -> tuple[Standings, Draws, list[Seat], Array]:
    """The dealt hands and the draws; then, just before the result, the seats and the copies of
    each tile that nobody has seen."""
    deal = deal_of(hand)
    table = Table(deal, rules)
    seats = [Seat(table, index, deal.hands[index]) for index in SEATS]
    unseen = (_COPIES - np.bincount([deal.indicator, *sum(deal.hands, ())], None, 37)).tolist()
    worth = [_worth(seat) for seat in seats]
    rows, by_seat, hans = [], [], bytearray()
    for event in takewhile(lambda event: not isinstance(event, Win | NoWin), hand[1:]):
        if type(event) is Draw:
            dora = sum(1 << kind for kind in {DORA_OF[tile] for tile in table.indicators})
            rows.append([*seats[event.seat].counts, *unseen, dora, table.tiles_left - 1])
            rows[-1] += event.seat, event.tile
            for seat, (han, ron, tsumo) in zip(seats, worth, strict=True):
                flags = not table.closed[seat.index], table.riichi[seat.index]
                by_seat.append((seat.shanten, seat.useful, han, *flags))
                hans += (_NO_HAN if seat.furiten else ron) + tsumo
            unseen[event.tile] -= 1
        elif type(event) is NewDora:
            unseen[event.indicator] -= 1
        table.apply(event)
        if type(event) is Draw or type(event) is Discard or type(event) is Call:
            seats[event.seat].apply(event)
        if type(event) is Discard:
            worth[event.seat] = _worth(seats[event.seat])
    by_kind = np.frombuffer(hans, np.uint8).reshape(-1, 4, 2, 34)
    before, draws = _draws(np.array(rows), np.array(by_seat).reshape(-1, 4, 5), by_kind)
    # Nothing that is said of a dealt hand may depend on which seat got it.
    guess, none = [2 + _dora(held, [deal.indicator]) for held in deal.hands], np.zeros(4, int)
    dealt = Standings(
        before.shanten[0], before.live[0], np.array(guess), none, none, none, none, none + 70
    )
    return dealt, draws, seats, np.array(unseen)


def _worth(seat: Seat) -> tuple[int, bytes, bytes]:
    """The han to expect of it, and by kind those of a ron and of a tsumo."""
    table, me = seat.table, seat.index
    ron, tsumo = bytearray(34), bytearray(34)
    for is_tsumo, hans in enumerate((ron, tsumo) if seat.waits else ()):
        occasion = table.occasion(me, bool(is_tsumo))
        for kind in kinds_in(seat.waits):
            value = hand_value(seat.tiles, seat.melds, kind, occasion, table.indicators)
            hans[kind] = min(value.han, 13) if value else 0
    if any(ron):
        return round(sum(ron) / (34 - ron.count(0))), bytes(ron), bytes(tsumo)
    tiles = [*seat.tiles, *(tile for meld in seat.melds for tile in meld.tiles)]
    return 1 + table.closed[me] + _dora(tiles, table.indicators), _NO_HAN, bytes(tsumo)


def _dora(tiles: Sequence[Tile], indicators: Sequence[Tile]) -> int:
    kinds = [KIND_OF[tile] for tile in tiles]
    reds = sum(map(tiles.count, RED_FIVES))
    return reds + sum([kinds.count(DORA_OF[each]) for each in indicators])


def _draws(rows: Array, by_seat: Array, hans: Array) -> tuple[Standings, Draws]:
    counts, unseen, (dora, left, seat, drawn) = rows[:, :34], rows[:, 34:71], rows[:, 71:].T
    shanten, useful, han, is_open, riichi = by_seat.transpose(2, 0, 1)
    each, size = np.arange(len(rows)), unseen.sum(1, keepdims=True)
    is_useful = useful[:, None] >> KIND[:, None] & 1
    live = np.einsum("dts,dt->ds", is_useful, unseen)
    no_ron, no_win = (shanten == 0) & (hans.max(3) == 0).transpose(2, 0, 1)
    before = Standings(shanten, live / size, han, is_open, riichi, no_ron, no_win, left[:, None])

    wall = unseen[:, :34].copy()
    wall[:, KIND[34:]] += unseen[:, 34:]
    best = np.zeros((len(rows), 3 * 34), np.int64)
    _best_discards(counts.copy(), wall, np.column_stack([dora, riichi[each, seat]]), best)
    discard, own_shanten, own_live = best.reshape(-1, 3, 34)[..., KIND].transpose(1, 0, 2)
    is_thrown_back = discard == KIND
    gained = (dora[:, None] >> KIND & 1) - (dora[:, None] >> discard & 1)
    gained[:, 34:] += ~is_thrown_back[:, 34:] | (counts[:, KIND[34:]] > 0)

    after = Standings(*(array[:, None].repeat(37, 1) for array in before))
    after.live[:] -= is_useful / size[..., None]
    after.shanten[each, :, seat], after.live[each, :, seat] = own_shanten, own_live / size
    after.live.clip(0, out=after.live)
    after.han[each, :, seat] += gained
    ron = np.take_along_axis(hans[:, :, 0], discard[:, None], 2).transpose(0, 2, 1).astype(int)
    ron[each, :, seat] = 0
    tsumo = hans[each, seat, 1][:, KIND].astype(int)
    tsumo[:, 34:] += tsumo[:, 34:] > 0
    return before, Draws(seat, drawn, unseen / size, tsumo, ron, is_thrown_back, after)


@compiled
def _best_discards(counts: Ints, wall: Ints, dora_and_riichi: Ints, best: Ints) -> None:
    """For each draw and kind: the discard, the shanten that it leaves, and the live tiles."""
    for row in range(len(counts)):
        held, unseen = bitboard(counts[row]), bitboard(wall[row])
        dora, riichi = dora_and_riichi[row, 0], dora_and_riichi[row, 1]
        for kind in range(34):
            if not wall[row, kind]:
                continue
            hand, rest = plus(held, 1 << kind), minus(unseen, 1 << kind)
            spare, most = 1 << kind if riichi else spare_of(hand)[1] or 1 << kind, -99
            while spare:
                discard = lowest(spare)
                spare &= spare - 1
                shanten, useful = acceptance_of(minus(hand, 1 << discard))
                live = copies(rest, useful)
                merit = 2 * live - (dora >> discard & 1) * (3 + live // 2) + (discard == kind)
                if merit > most:
                    most = merit
                    best[row, kind], best[row, 34 + kind] = discard, shanten
                    best[row, 68 + kind] = live
