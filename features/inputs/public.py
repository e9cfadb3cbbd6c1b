"""Public actions, expanded into arrays by kind for a batch of moments."""

from typing import Annotated, TypeAlias

import numba
import numpy as np

from machiyomi.common.compiling import compiled
from machiyomi.features.arrays import KIND, WIDTH, Array, Ints
from machiyomi.features.facts import DISCARD, DORA
from machiyomi.game.errors import MachiyomiError
from machiyomi.game.events import CallType
from machiyomi.game.tiles import DORA_OF

_DORA_OF = np.array(DORA_OF)
_CHI, _PON, _DAIMINKAN, _KAKAN, _ANKAN = map(int, CallType)

# The layers of the three arrays that `_expand` fills.
_DISCARDS, _RUNS, _MELDED, _FIRST, _LAST, _FROM_HAND, _RED_DISCARDED, _SETS, _RED_MELDED = range(9)
_TEDASHI, _MELDS, _TURNS, _CHANGED, _OPEN, _RIICHI_TURN, _RIICHI_STEP = range(7)
_CALL_TURN, _CALL_TYPE, _CALL_KIND, _RIICHI_KIND = range(7, 11)
_DORA, _VISIBLE, _RED_VISIBLE = range(3)

_Actions: TypeAlias = Annotated[Array, numba.int8[:, ::1]]
_Layers: TypeAlias = Annotated[Array, numba.int16[:, :, ::1]]
_KindLayers: TypeAlias = Annotated[Array, numba.int16[:, :, :, ::1]]


class Public:
    """What `seat` had seen after `step` actions of the hand that begins at `actions[start]`.

    Arrays are (moments, 4, 36), (moments, 4) or (moments, 36). The seat axis is relative: the seat
    itself, then right, across and left. Turns count from 1 here, so that 0 can mean never.
    """

    def __init__(self, actions: Array, start: Array, step: Array, seat: Array) -> None:
        by_kind = np.zeros((9, len(step), 4, WIDTH), np.int16)
        by_seat = np.zeros((11, len(step), 4), np.int16)
        shared = np.zeros((3, len(step), WIDTH), np.int16)
        by_seat[_CALL_KIND:] = -1
        moments = np.array([start, step, seat], np.int64)
        packed = np.require(actions, np.int8, ("C", "W"))
        if not _expand(packed, moments, by_kind, by_seat, shared):
            raise MachiyomiError("the tables' actions are damaged; run `machiyomi extract` again")

        self.discards: Array = by_kind[_DISCARDS].astype(np.float32)
        self.turns: Array = by_seat[_TURNS]
        self.first_turn: Array = by_kind[_FIRST]
        self.last_step: Array = by_kind[_LAST]
        self.red_discarded: Array = by_kind[_RED_DISCARDED]

        self.tedashi: Array = by_seat[_TEDASHI].astype(np.float32)
        self.tedashi_turn: Array = by_kind[_FROM_HAND]
        """When the kind last left the hand, as opposed to being drawn and thrown."""
        self.changed_step: Array = by_seat[_CHANGED]

        self.riichi_turn: Array = by_seat[_RIICHI_TURN]
        self.riichi_step: Array = by_seat[_RIICHI_STEP]
        self.riichi_kind: Array = by_seat[_RIICHI_KIND]

        self.runs: Array = by_kind[_RUNS].astype(np.float32)
        """Chis, by lowest kind."""
        self.sets: Array = by_kind[_SETS]
        """The `CallType` of a pon or kan."""
        self.melds: Array = by_seat[_MELDS].astype(np.float32)
        self.open: Array = by_seat[_OPEN]
        self.melded: Array = by_kind[_MELDED].astype(np.float32)
        self.red_melded: Array = by_kind[_RED_MELDED]
        self.call_turn: Array = by_seat[_CALL_TURN]
        """The turn of the discard that follows the latest call."""
        self.call_kind: Array = by_seat[_CALL_KIND]
        self.call_type: Array = by_seat[_CALL_TYPE]

        self.dora: Array = shared[_DORA].astype(np.float32)
        self.visible: Array = shared[_VISIBLE].astype(np.float32)
        self.red_visible: Array = shared[_RED_VISIBLE]


@compiled
def _expand(
    actions: _Actions, moments: Ints, by_kind: _KindLayers, by_seat: _Layers, shared: _Layers
) -> bool:
    """False if an index is out of range, which compiled code would not otherwise notice."""
    for row in range(moments.shape[1]):
        start, steps = moments[0, row], moments[1, row]
        if (start < 0) | (start + steps > actions.shape[0]):
            return False
        for step in range(steps):
            at = start + step
            who, type_ = actions[at, 0] - moments[2, row] & 3, actions[at, 1]
            tile, turn, low = actions[at, 2], actions[at, 3] + 1, actions[at, 6]
            if (tile < 0) | (tile > 36) | (low < 0) | (low > 33):
                return False
            kind = KIND[tile]
            shared[_RED_VISIBLE, row, kind] |= tile != kind
            if type_ == DORA:
                shared[_DORA, row, _DORA_OF[low]] += 1
                shared[_VISIBLE, row, low] += 1
            elif type_ == DISCARD:
                shared[_VISIBLE, row, low] += 1
                by_kind[_DISCARDS, row, who, low] += 1
                by_kind[_LAST, row, who, low], by_seat[_TURNS, row, who] = step, turn
                by_kind[_RED_DISCARDED, row, who, low] |= tile != kind
                if not by_kind[_FIRST, row, who, low]:
                    by_kind[_FIRST, row, who, low] = turn
                if not actions[at, 4]:
                    by_seat[_TEDASHI, row, who] += 1
                    by_kind[_FROM_HAND, row, who, low], by_seat[_CHANGED, row, who] = turn, step
                if actions[at, 5]:
                    by_seat[_RIICHI_TURN, row, who], by_seat[_RIICHI_STEP, row, who] = turn, step
                    by_seat[_RIICHI_KIND, row, who] = low
            else:
                is_run = type_ == _CHI
                for copy in range(1 if type_ == _KAKAN else 3 + (type_ > _PON)):
                    by_kind[_MELDED, row, who, low + is_run * copy] += 1
                    shared[_VISIBLE, row, low + is_run * copy] += 1
                if is_run:
                    by_kind[_RUNS, row, who, low] += 1
                else:
                    by_kind[_SETS, row, who, low] = type_
                if type_ <= _DAIMINKAN:  # The claimed tile was already counted in the river.
                    shared[_VISIBLE, row, kind] -= 1
                    by_seat[_OPEN, row, who] = 1
                if actions[at, 7]:
                    five = low // 9 * 9 + 4
                    by_kind[_RED_MELDED, row, who, five] = shared[_RED_VISIBLE, row, five] = 1
                by_seat[_MELDS, row, who] += type_ != _KAKAN
                by_seat[_CALL_TURN, row, who], by_seat[_CALL_TYPE, row, who] = turn, type_
                by_seat[_CALL_KIND, row, who] = kind
    return True
