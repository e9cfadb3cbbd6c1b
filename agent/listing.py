"""Between a seat's legal moves and the rows of candidates that the networks score."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from machiyomi.agent.interface import Decision
from machiyomi.features.arrays import Array
from machiyomi.features.facts import option_of
from machiyomi.features.inputs.candidates import Action
from machiyomi.game.events import Call, Discard, Move, NoWin, Pass, Riichi, Win
from machiyomi.game.seat import Seat
from machiyomi.game.tiles import KIND_OF, RED_FIVES, RED_OF, Tile

WIN, ABORT = len(Action), len(Action) + 1
"""The actions of the two moves that end the hand."""
_TYPES = {Action.RIICHI: Riichi, Action.PASS: Pass, WIN: Win, ABORT: NoWin}
_RED_IN_MELD = 0.9
"""The share of a call's preference that goes to making it with the red five, where there is one."""


class Rows(Protocol):
    """The first four arrays of `Candidates`."""

    @property
    def decision(self) -> Array: ...
    @property
    def action(self) -> Array: ...
    @property
    def called(self) -> Array: ...
    @property
    def discard(self) -> Array: ...


class Entry(NamedTuple):
    row: int
    move: Move
    discard: Tile | None
    part: float = 1.0
    """Of the row's preference. A call with a red five and without it are one row."""


def every_move(seat: Seat, moves: Sequence[Move]) -> Sequence[Move]:
    """The networks compare moves, so they must be shown those that the caller left out."""
    me = seat.index
    if seat.table.declaring == me:
        # It weighs what it weighed to say riichi, and so keeps to the tile that it said it for.
        wins = [Win(me, me)] if seat.win_value() else []
        return [*wins, Riichi(me), *seat.kans(), *(Discard(me, tile, False) for tile in seat.tiles)]
    return moves if type(moves[-1]) in (Discard, Pass) else seat.legal_moves()


def listed(decisions: Sequence[Decision], rows: Rows, order: Array) -> Iterator[Iterator[Entry]]:
    """Each decision's moves, in the `order` of their rows. A call comes with its first discard."""
    columns = (each[order] for each in (rows.action, rows.called, rows.discard))
    table = np.column_stack([order, *columns]).tolist()
    ends = np.bincount(rows.decision).cumsum().tolist()
    for (seat, moves), start, end in zip(decisions, [0, *ends], ends, strict=False):
        yield _entries(seat, moves, table[start:end])


def _entries(seat: Seat, moves: Sequence[Move], rows: list[list[int]]) -> Iterator[Entry]:
    throws = Action.RIICHI if seat.table.declaring == seat.index else Action.DISCARD
    made = set()
    for row, action, called, tile in rows:
        discard = None if tile < 0 else tile
        if action == throws:
            same = [move for move in moves if type(move) is Discard and move.tile == tile]
            if same:
                yield Entry(row, max(same, key=lambda each: each.tsumogiri), discard)
        elif action in _TYPES:
            yield from (Entry(row, each, discard) for each in moves if type(each) is _TYPES[action])
        elif action != Action.DISCARD and (action, called) not in made:
            made.add((action, called))
            calls = [move for move in moves if type(move) is Call]
            calls = [c for c in calls if option_of(c) == action and KIND_OF[c.tile] == called]
            calls.sort(key=lambda call: max(call.consumed) not in RED_FIVES)
            parts = (_RED_IN_MELD, 1 - _RED_IN_MELD) if len(calls) > 1 else (1.0,)
            for call, part in zip(calls, parts, strict=False):
                # A call that takes the plain five leaves the red one to be discarded.
                is_used_up = 0 < call.consumed.count(tile) == seat.tiles.count(tile)
                yield Entry(row, call, RED_OF[tile] if is_used_up else discard, part)
