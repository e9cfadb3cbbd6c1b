"""Public actions, expanded into arrays by kind for a batch of moments."""

import math

import numpy as np

from machiyomi.features.arrays import KIND, WIDTH, Array, ranges
from machiyomi.features.facts import DISCARD, DORA
from machiyomi.game.events import CallType
from machiyomi.game.tiles import DORA_OF

_DORA_OF = np.array(DORA_OF)
_CHI, _PON, _DAIMINKAN, _KAKAN, _ANKAN = map(int, CallType)
_RUN_TILES = sum(np.eye(WIDTH, k=offset, dtype=np.float32) for offset in range(3))
_SET_TILES = np.array([0, 0, 3, 4, 4, 4], np.float32)


class Public:
    """What `seat` had seen after `step` actions of the hand that begins at `actions[start]`.

    Arrays are (moments, 4, 36), (moments, 4) or (moments, 36). The seat axis is relative: the seat
    itself, then right, across and left. Turns count from 1 here, so that 0 can mean never.
    """

    def __init__(self, actions: Array, start: Array, step: Array, seat: Array) -> None:
        size = len(step)
        index = ranges(start, step)
        row = np.arange(size).repeat(step)
        at = index - start[row]
        actor, type_, tile, turn, tsumogiri, riichi, low, red = actions[index].T.astype(np.intp)
        turn = turn + 1
        who = 4 * row + (actor - seat[row]) % 4
        cell = WIDTH * who + low
        by_kind, by_seat, shared = (size, 4, WIDTH), (size, 4), (size, WIDTH)

        discard = (type_ == DISCARD).nonzero()[0]
        cells, turns = cell[discard], turn[discard]
        self.discards = _count(by_kind, cells)
        self.turns = _last(by_seat, who[discard], turns)
        self.first_turn = _last(by_kind, cells[::-1], turns[::-1])
        self.last_step = _last(by_kind, cells, at[discard])
        red_discard = discard[tile[discard] >= 34]
        self.red_discarded = _last(by_kind, cell[red_discard], 1)

        tedashi = discard[tsumogiri[discard] == 0]
        self.tedashi = _count(by_seat, who[tedashi])
        self.tedashi_turn = _last(by_kind, cell[tedashi], turn[tedashi])
        """When the kind last left the hand, as opposed to being drawn and thrown."""
        self.changed_step = _last(by_seat, who[tedashi], at[tedashi])

        declared = riichi.nonzero()[0]
        self.riichi_turn = _last(by_seat, who[declared], turn[declared])
        self.riichi_step = _last(by_seat, who[declared], at[declared])
        self.riichi_kind = _last(by_seat, who[declared], low[declared], -1)

        meld = ((type_ != DISCARD) & (type_ != DORA)).nonzero()[0]
        chi, set_ = meld[type_[meld] == _CHI], meld[type_[meld] != _CHI]
        claim, red_meld = meld[type_[meld] <= _DAIMINKAN], meld[red[meld] != 0]
        self.runs = _count(by_kind, cell[chi])
        """Chis, by lowest kind."""
        self.sets = _last(by_kind, cell[set_], type_[set_])
        """The `CallType` of a pon or kan."""
        self.melds = _count(by_seat, who[meld[type_[meld] != _KAKAN]])
        self.open = _last(by_seat, who[claim], 1)
        self.melded = melded_tiles(self.runs, self.sets)
        five = low[red_meld] // 9 * 9 + 4
        self.red_melded = _last(by_kind, WIDTH * who[red_meld] + five, 1)
        self.call_turn = _last(by_seat, who[meld], turn[meld])
        """The turn of the discard that follows the latest call."""
        self.call_kind = _last(by_seat, who[meld], KIND[tile[meld]], -1)
        self.call_type = _last(by_seat, who[meld], type_[meld])

        dora = (type_ == DORA).nonzero()[0]
        self.dora = _count(shared, WIDTH * row[dora] + _DORA_OF[low[dora]])
        claimed = _count(shared, WIDTH * row[claim] + KIND[tile[claim]])
        indicators = _count(shared, WIDTH * row[dora] + low[dora])
        self.visible = (self.discards + self.melded).sum(1) + indicators - claimed
        red_shown = (tile >= 34).nonzero()[0]
        shown = _last(shared, WIDTH * row[red_shown] + KIND[tile[red_shown]], 1)
        self.red_visible = np.maximum(shown, self.red_melded.max(1))


def melded_tiles(runs: Array, sets: Array) -> Array:
    """Copies of each kind in these melds."""
    copies: Array = runs @ _RUN_TILES + _SET_TILES.take(sets)
    return copies


def _count(shape: tuple[int, ...], cells: Array) -> Array:
    if not len(cells):
        return np.zeros(shape, np.float32)
    return np.bincount(cells, minlength=math.prod(shape)).astype(np.float32).reshape(shape)


def _last(shape: tuple[int, ...], cells: Array, values: Array | int, empty: int = 0) -> Array:
    """Where a cell is named twice, the later value stays."""
    placed = np.zeros(shape, np.int16)
    if empty:
        placed.fill(empty)
    if len(cells):
        placed.put(cells, values)
    return placed
