"""What a move is worth."""

from collections.abc import Sequence
from dataclasses import dataclass

from machiyomi.game.errors import MachiyomiError
from machiyomi.game.events import Discard, Move, Riichi
from machiyomi.game.tiles import Tile


@dataclass(frozen=True, slots=True)
class MoveValue:
    move: Move
    discard: Tile | None
    """The tile that leaves the hand: a discard's own, or the one after a riichi, chi or pon."""
    preference: float
    """The chance that a Phoenix player would choose the move."""
    placement: float
    """The expected final place, 1 to 4."""
    cost: float
    """Placement lost against the best move."""
    points: float
    """The expected gain over the rest of this hand."""
    win: float
    """The chance of winning this hand."""
    deal_in: float
    """The chance of dealing in during this hand, now or later."""
    risk: float
    """The chance that `discard` itself deals in."""
    win_points: float
    """The hand's expected value if it wins, without honba and sticks."""
    utility: float
    """The expectation of the agent's objective, which it maximises."""


def value_of(values: Sequence[MoveValue], move: Move, discard: Tile | None = None) -> MoveValue:
    """The entry of a legal move. A riichi's is that of `discard`, or without it the best."""
    for value in values:
        if isinstance(move, Discard):
            if isinstance(value.move, Discard) and value.move.tile == move.tile:
                return value
        elif value.move == move and (type(move) is not Riichi or discard in (None, value.discard)):
            return value
    raise MachiyomiError(f"{move} is not among the moves that were valued")
