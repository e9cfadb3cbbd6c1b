"""The compact facts that inputs are expanded from, as read off the seat state.

The agent expands them at once, and extraction stores the same ones for training.
"""

from enum import IntEnum
from typing import TypeAlias

from machiyomi.game.events import Call, CallType
from machiyomi.game.seat import Seat
from machiyomi.game.table import OTHERS
from machiyomi.game.tiles import KIND_OF, Mask

DISCARD, DORA = 0, 6
"""Action types besides the five of `CallType`."""
ACTION_COLUMNS = ("seat", "type", "tile", "turn", "tsumogiri", "riichi", "low", "red")
NO_TILE = -1

Situation: TypeAlias = tuple[int, int, int, int, bytes, int, Mask, Mask, Mask, Mask]
"""The values of `schema.SITUATION`, in its order, but with the tiles unsorted."""


class Option(IntEnum):
    """A way to call a tile. The three chis are named for where the claimed tile lies in the run."""

    CHI_LOW = 0
    CHI_MIDDLE = 1
    CHI_HIGH = 2
    PON = 3
    DAIMINKAN = 4
    KAKAN = 5
    ANKAN = 6


_OPTIONS, _CHI = tuple(Option), CallType.CHI


def option_of(call: Call) -> Option:
    if call.type is not _CHI:
        return _OPTIONS[call.type + 1]
    kind, (low, high) = KIND_OF[call.tile], call.consumed
    return _OPTIONS[(KIND_OF[low] < kind) + (KIND_OF[high] < kind)]


def situation(seat: Seat) -> Situation:
    table, me = seat.table, seat.index
    right, across, left = OTHERS[me]
    discarded, passed = table.discarded, table.passed
    return (
        len(table.history),
        me,
        len(table.rivers[me]),
        table.tiles_left,
        bytes(seat.tiles),
        NO_TILE if seat.drawn is None else seat.drawn,
        seat.banned,
        discarded[right] | passed[right],
        discarded[across] | passed[across],
        discarded[left] | passed[left],
    )
