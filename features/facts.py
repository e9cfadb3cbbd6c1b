"""The compact facts that inputs are expanded from, as read off the seat state.

Extraction stores them and the agent expands them at once, so the two cannot drift apart.
"""

from enum import IntEnum
from typing import TypeAlias

from machiyomi.game.events import Call, CallType, Discard
from machiyomi.game.seat import Seat
from machiyomi.game.table import OTHERS, Table
from machiyomi.game.tiles import KIND_OF, RED_FIVES, Mask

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


def action_bytes(table: Table) -> bytearray:
    """The public history, a byte for each of `ACTION_COLUMNS` an action."""
    values: list[int] = []
    turns, riichi_turn = [0] * 4, table.riichi_turn
    for action in table.history:
        if type(action) is Discard:
            seat, tile = action.seat, action.tile
            turn = turns[seat]
            turns[seat] = turn + 1
            is_riichi = riichi_turn[seat] == turn
            values += seat, DISCARD, tile, turn, action.tsumogiri, is_riichi, KIND_OF[tile], 0
        elif type(action) is Call:
            tiles = action.tiles
            red = any(tile in RED_FIVES for tile in tiles)
            values += action.seat, action.type, action.tile, turns[action.seat], 0, 0
            values += KIND_OF[tiles[0]], red
        elif not isinstance(action, Discard | Call):
            values += table.dealer, DORA, action.indicator, 0, 0, 0, KIND_OF[action.indicator], 0
    return bytearray(values)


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
