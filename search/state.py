"""The interface that a game offers to the searches."""

from collections.abc import Hashable, Sequence
from typing import Protocol, Self, TypeVar

from machiyomi.common.errors import BadTypeError, MachiyomiError

Move = TypeVar("Move", bound=Hashable)


class IllegalMoveError(MachiyomiError, ValueError):
    """A move that the rules do not allow. The message is fit to show to a player."""


class State(Protocol[Move]):
    """A position. Only `ismcts` accepts one that is mutable or cannot be hashed."""

    @property
    def player(self) -> int:
        """Who is to move, from 0. A player may move several times running."""

    def moves(self) -> Sequence[Move]:
        """The legal moves, the most promising first. Empty exactly when the game is over."""

    def play(self, move: Move, /) -> Self:
        """The position after a move."""

    def rewards(self) -> Sequence[float]:
        """What a finished game is worth to each player. More is better."""


def require_state(state: object) -> None:
    if not all(hasattr(state, name) for name in ("player", "moves", "play")):
        raise BadTypeError(f"expected a position with player, moves and play, not {state!r:.60}")
