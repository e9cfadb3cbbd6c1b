"""Greedy, minimax and alpha-beta search, for two-player zero-sum games with nothing hidden.

Every value is from the side of the player to move, and `evaluate` scores each leaf, finished games
included. Depth counts turns: a move that earns another is free, so no line stops in mid-turn.
Of equally good moves, the first in `moves()` is chosen.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from math import inf
from numbers import Real
from time import monotonic
from typing import Any, Generic, TypeVar

from machiyomi.common.errors import BadValueError, require_type
from machiyomi.search.state import Move, State, require_state

S = TypeVar("S", bound=State[Any])

WIN = 1_000_000
"""An evaluation this far from zero marks a decided game, at which alpha-beta stops deepening."""


@dataclass(frozen=True)
class Choice(Generic[Move]):
    move: Move
    value: float
    depth: int  # of the deepest search that finished
    nodes: int  # positions visited, over all depths


def outcome(state: State[Any]) -> float:
    """The evaluation that knows only the rules: the reward of a finished game, otherwise 0."""
    return 0 if state.moves() else state.rewards()[state.player]


def greedy(state: S, evaluate: Callable[[S], float]) -> Choice[Any]:
    """The move that looks best at once."""
    _check(state, evaluate, 1)
    values = {}
    for move in state.moves():
        child = state.play(move)
        values[move] = evaluate(child) if child.player == state.player else -evaluate(child)
    move = max(values, key=values.__getitem__)
    return Choice(move, values[move], 1, 1 + len(values))


def minimax(state: S, evaluate: Callable[[S], float] = outcome, *, depth: int) -> Choice[Any]:
    """The best move, by visiting every position up to `depth` turns ahead."""
    require_type(depth, Real, "a depth")
    _check(state, evaluate, depth)
    nodes = 0

    def search(state: S, depth: int) -> tuple[float, Any]:
        nonlocal nodes
        nodes += 1
        if depth == 0 or not (moves := state.moves()):
            return evaluate(state), None
        best, best_move = -inf, moves[0]
        for move in moves:
            child = state.play(move)
            again = child.player == state.player
            value = search(child, depth)[0] if again else -search(child, depth - 1)[0]
            if value > best:
                best, best_move = value, move
        return best, best_move

    value, move = search(state, depth)
    return Choice(move, value, depth, nodes)


def alphabeta(
    state: S,
    evaluate: Callable[[S], float] = outcome,
    *,
    depth: int | None = None,
    seconds: float = inf,
) -> Choice[Any]:
    """The best move, by searching ever deeper until `depth`, `seconds` or the game is solved.

    Depth 1 is never interrupted, so there is a move however short the time.
    """
    require_type(seconds, Real, "a number of seconds")
    _check(state, evaluate, depth)
    search = _AlphaBeta(evaluate)
    deadline = monotonic() + seconds
    for level in count(1):
        try:
            value = search.deepen(state, level, deadline if level > 1 else inf)
        except _OutOfTimeError:
            break
        move, finished = search.best_moves[state], level
        if level == depth or abs(value) >= WIN or not search.cut_short:
            break
    return Choice(move, value, finished, search.nodes)


def _check(state: State[Any], evaluate: object, depth: int | None) -> None:
    require_state(state)
    require_type(evaluate, Callable, "a function that evaluates a position")  # type: ignore[arg-type]
    require_type(depth, Real | None, "a depth")
    if not state.moves():
        raise BadValueError("the game is over")
    if depth is not None and depth < 1:
        raise BadValueError(f"depth must be at least 1, not {depth}")


class _OutOfTimeError(Exception):
    pass


class _AlphaBeta(Generic[S]):
    def __init__(self, evaluate: Callable[[S], float]) -> None:
        self.evaluate = evaluate
        self.deadline = inf
        self.nodes = 0
        self.cut_short = False  # whether the depth limit stopped a line of play
        self.best_moves: dict[S, Any] = {}
        self.killers: dict[int, Any] = {}  # depth -> the last move that refuted a line there
        # The transposition table. Bounds serve only the depth at which they were found, so
        # that the result is exactly minimax's.
        self.bounds: dict[tuple[S, int], tuple[float, float]] = {}

    def deepen(self, state: S, depth: int, deadline: float) -> float:
        self.deadline, self.cut_short = deadline, False
        self.best_moves.pop(state, None)  # the root keeps the game's order, which settles ties
        self.bounds.clear()
        self.killers.clear()
        return self.search(state, depth, -inf, inf)

    def search(self, state: S, depth: int, alpha: float, beta: float) -> float:
        """The value if it lies between alpha and beta, otherwise a bound on that side."""
        self.nodes += 1
        if depth == 0:
            self.cut_short = self.cut_short or bool(state.moves())
            return self.evaluate(state)
        if monotonic() >= self.deadline:
            raise _OutOfTimeError
        lower, upper = self.bounds.get((state, depth), (-inf, inf))
        if lower >= beta or lower == upper:
            return lower
        if upper <= alpha:
            return upper
        if not (moves := list(state.moves())):
            return self.evaluate(state)

        for promising in self.killers.get(depth), self.best_moves.get(state):
            if promising in moves:
                moves.insert(0, moves.pop(moves.index(promising)))
        best, best_move = -inf, moves[0]
        for move in moves:
            child = state.play(move)
            if child.player == state.player:
                value = self.search(child, depth, max(alpha, best), beta)
            else:
                value = -self.search(child, depth - 1, -beta, -max(alpha, best))
            if value > best:
                best, best_move = value, move
                if best >= beta:
                    self.killers[depth] = move
                    break
        self.best_moves[state] = best_move
        self.bounds[state, depth] = best if best > alpha else lower, best if best < beta else upper
        return best
