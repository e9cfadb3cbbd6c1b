"""Kalah. A move is one of the mover's pits, counted from 1 in sowing order."""

from collections.abc import Callable
from random import Random
from typing import NamedTuple

from machiyomi.search.minimax import alphabeta, greedy, minimax
from machiyomi.search.state import IllegalMoveError


class Kalah(NamedTuple):
    # In sowing order: the mover's pits, the mover's store, the other's pits, the other's store.
    board: tuple[int, ...] = (4, 4, 4, 4, 4, 4, 0) * 2
    player: int = 0
    capture: bool = True

    def moves(self) -> list[int]:
        """Moves that earn another turn come first, then those nearest the store."""
        board, store = self.board, len(self.board) // 2 - 1
        moves = [pit for pit in range(store, 0, -1) if board[pit - 1]]
        return sorted(moves, key=lambda pit: pit - 1 + board[pit - 1] != store)

    def play(self, pit: int) -> "Kalah":
        board, store = list(self.board), len(self.board) // 2 - 1
        if not 1 <= pit <= store:
            raise IllegalMoveError(f"there is no pit {pit}; choose 1 to {store}")
        last = pit - 1
        stones, board[last] = board[last], 0
        if not stones:
            raise IllegalMoveError(f"pit {pit} is empty")
        for _ in range(stones):
            last = last + 1 if last < 2 * store else 0  # skips the other's store
            board[last] += 1
        opposite = 2 * store - last
        if self.capture and last < store and board[last] == 1 and board[opposite]:
            board[store] += 1 + board[opposite]
            board[last] = board[opposite] = 0
        ours, theirs = board[: store + 1], board[store + 1 :]
        if not any(ours[:-1]) or not any(theirs[:-1]):
            ours, theirs = [0] * store + [sum(ours)], [0] * store + [sum(theirs)]
        if last == store:
            return Kalah(tuple(ours + theirs), self.player, self.capture)
        return Kalah(tuple(theirs + ours), 1 - self.player, self.capture)

    def rewards(self) -> tuple[int, int]:
        """The margin in stones."""
        first = -store_lead(self) if self.player else store_lead(self)
        return first, -first

    def __str__(self) -> str:
        """The first player sows along the bottom, to the right."""
        half = len(self.board) // 2
        sides = self.board[:half], self.board[half:]
        (*bottom, right), (*top, left) = sides[self.player], sides[1 - self.player]
        return "\n".join(
            [
                "    " + "".join(f"{pit:3} " for pit in range(half - 1, 0, -1)).rstrip(),
                "    " + "".join(f"({stones:2})" for stones in reversed(top)),
                f"[{left:2}]" + "    " * (half - 1) + f"[{right:2}]",
                "    " + "".join(f"({stones:2})" for stones in bottom),
                "    " + "".join(f"{pit:3} " for pit in range(1, half)).rstrip(),
            ]
        )


def store_lead(state: Kalah) -> int:
    """The stones in the mover's store minus those in the other's."""
    return state.board[len(state.board) // 2 - 1] - state.board[-1]


LEVELS: dict[str, Callable[[Kalah, Random], int]] = {
    "beginner": lambda state, rng: rng.choice(state.moves()),
    "moderate": lambda state, _: greedy(state, store_lead).move,
    "hard": lambda state, _: minimax(state, store_lead, depth=3).move,
    "expert": lambda state, _: alphabeta(state, store_lead, seconds=1.2).move,
}
