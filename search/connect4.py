"""Connect Four. A move is a column, counted from 1."""

from collections.abc import Callable
from random import Random
from typing import NamedTuple

from machiyomi.search.minimax import WIN, alphabeta
from machiyomi.search.state import IllegalMoveError


class Grid:
    """A board's bit masks. Each column runs upwards and ends in a spare bit that no line spans."""

    def __init__(self, width: int, height: int) -> None:
        self.width, self.height = width, height
        centre_first = sorted(range(1, width + 1), key=lambda column: abs(2 * column - width - 1))
        self.columns = {c: ((1 << height) - 1) << (c - 1) * (height + 1) for c in centre_first}
        self.cells = sum(self.columns.values())
        self.steps = 1, height, height + 1, height + 2  # from a cell to the next along a line


class ConnectFour(NamedTuple):
    grid: Grid = Grid(7, 6)
    ours: int = 0  # the discs of the player to move
    theirs: int = 0
    player: int = 0
    lost: bool = False  # the last move made four in a row

    def moves(self) -> list[int]:
        empty = 0 if self.lost else ~(self.ours | self.theirs)
        return [column for column, cells in self.grid.columns.items() if cells & empty]

    def play(self, column: int) -> "ConnectFour":
        grid, ours, theirs, player, lost = self
        if lost:
            raise IllegalMoveError("the game is over")
        if column not in grid.columns:
            raise IllegalMoveError(f"there is no column {column}; choose 1 to {grid.width}")
        if not (empty := grid.columns[column] & ~(ours | theirs)):
            raise IllegalMoveError(f"column {column} is full")
        ours |= empty & -empty
        for step in grid.steps:
            pairs = ours & ours >> step
            if pairs & pairs >> 2 * step:
                return ConnectFour(grid, theirs, ours, 1 - player, True)
        return ConnectFour(grid, theirs, ours, 1 - player, False)

    def rewards(self) -> tuple[int, int]:
        first = (1 if self.player else -1) if self.lost else 0
        return first, -first

    def __str__(self) -> str:
        """The first player's discs are X."""
        width, height = self.grid.width, self.grid.height
        crosses, noughts = (self.theirs, self.ours) if self.player else (self.ours, self.theirs)
        rows = [
            [1 << column * (height + 1) + row for column in range(width)]
            for row in reversed(range(height))
        ]
        marks = [["X" if c & crosses else "O" if c & noughts else "." for c in row] for row in rows]
        return "\n".join(map(" ".join, [*marks, [str(column + 1) for column in range(width)]]))


def wins_only(state: ConnectFour) -> int:
    """Zero until the game is won. An earlier win counts for more."""
    return -WIN - (state.grid.cells ^ state.ours ^ state.theirs).bit_count() if state.lost else 0


def three_of_four(state: ConnectFour) -> int:
    """Unblocked lines that hold three discs, ours minus the opponent's."""
    return wins_only(state) or _balance(state, 1, 0, 0)


def scoreboard(state: ConnectFour) -> int:
    """100, 10 and 1 for an unblocked line of three, two and one, ours minus the opponent's."""
    return wins_only(state) or _balance(state, 100, 10, 1)


def _balance(state: ConnectFour, three: int, two: int, one: int) -> int:
    """Score all the lines of a direction at once, each at the bit of its first cell."""
    grid, ours, theirs, _, _ = state
    balance = 0
    for sign, a, room in (1, ours, grid.cells ^ theirs), (-1, theirs, grid.cells ^ ours):
        for step in grid.steps:
            pairs = room & room >> step
            unblocked = pairs & pairs >> 2 * step
            b, c, d = a >> step, a >> 2 * step, a >> 3 * step
            odd = unblocked & (a ^ b ^ c ^ d)
            several = unblocked & (a & b | c & d | (a | b) & (c | d))
            threes = (odd & several).bit_count()
            twos, ones = several.bit_count() - threes, odd.bit_count() - threes
            balance += sign * (three * threes + two * twos + one * ones)
    return balance


LEVELS: dict[str, Callable[[ConnectFour, Random], int]] = {
    "beginner": lambda state, rng: rng.choice(state.moves()),
    "moderate": lambda state, _: alphabeta(state, wins_only, depth=3).move,
    "hard": lambda state, _: alphabeta(state, three_of_four, depth=6).move,
    "expert": lambda state, _: alphabeta(state, scoreboard, seconds=1.2).move,
}
