"""Monte Carlo tree search for any number of players, with or without hidden information."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from math import inf, log, nan, sqrt
from numbers import Real
from random import Random
from time import monotonic
from typing import Any, Generic, TypeVar

from machiyomi.common.errors import BadValueError, require_type
from machiyomi.search.state import Move, State, require_state

S = TypeVar("S", bound=State[Any])


@dataclass(slots=True)
class MoveStats:
    """What the roll-outs through one move earned for the player who made it."""

    prior: float
    available: int = 0  # visits to its node in which the move was legal
    visits: int = 0
    total: float = 0.0
    squares: float = 0.0

    @property
    def value(self) -> float:
        """The mean reward; NaN for a move that was never tried."""
        return self.total / self.visits if self.visits else nan

    @property
    def error(self) -> float:
        """The standard error of `value`, were the roll-outs independent; infinite below two."""
        if self.visits < 2:
            return inf
        return sqrt(max(self.squares / self.visits - self.value**2, 0) / (self.visits - 1))


@dataclass(frozen=True)
class Estimate(Generic[Move]):
    move: Move  # the most visited; ties go to the higher value, then the higher prior
    moves: dict[Move, MoveStats]
    iterations: int


def random_rollout(state: State[Any], rng: Random) -> Sequence[float]:
    """The rewards after random moves to the end of the game."""
    while moves := state.moves():
        state = state.play(rng.choice(moves))
    return state.rewards()


def mcts(state: State[Move], **options: Any) -> Estimate[Move]:
    """Search a game with nothing hidden: `ismcts`, with its options, over a single world."""
    options = {"view": lambda position: position, **options}
    return ismcts(lambda _: state, **options)


def ismcts(
    sample: Callable[[Random], S],
    *,
    iterations: int | None = None,
    seconds: float | None = None,
    seed: int | None = None,
    view: Callable[[S], Hashable] | None = None,
    priors: Callable[[S], Sequence[float]] | None = None,
    rollout: Callable[[S, Random], Sequence[float]] = random_rollout,
    exploration: float = 1.4,
    depth: int | None = None,
    until: Callable[[Mapping[Any, MoveStats]], bool] | None = None,
) -> Estimate[Any]:
    """Information-set MCTS: one tree of decisions, shared by many possible worlds.

    sample: draws a world that agrees with all that the player to move knows. Each is used
        once, so its `play` may change it in place and return it.
    iterations, seconds: the search stops at the first of these. Without `seconds` it repeats
        exactly from `seed`, if the callbacks take their randomness from the generator given.
    view: all that the player to move knows; positions with the same view share a node. By
        default that is the moves made since the root.
    priors: a probability for each of `moves()`, in order. Selects by PUCT in place of UCB1.
    rollout: plays out or evaluates an unfinished position, giving a reward for each player.
    exploration: in units of reward; about the spread of one roll-out's result is a good start.
    depth: the most moves to make in the tree before rolling out.
    until: is shown the root's moves after every 32 iterations, and ends the search by being true.
    """
    for number in (iterations, seconds, depth, exploration):
        require_type(number, Real | None, "a number")
    for callback in (sample, view, priors, rollout, until):
        require_type(callback, Callable | None, "a function")  # type: ignore[arg-type]
    if iterations is None and seconds is None:
        raise BadValueError("give iterations or seconds")
    if depth is not None and depth < 1:
        raise BadValueError(f"depth must be at least 1, not {depth}")
    start, rng = monotonic(), Random(seed)
    select = _puct if priors else _ucb1
    root = _Node()
    tree: dict[Hashable, _Node] = {}

    def iterate(state: S) -> None:
        node = root
        line: tuple[Hashable, ...] = ()
        path: dict[_Node, tuple[int, MoveStats]] = {}
        moves = state.moves()
        while node not in path:  # a view that comes round again would loop for ever
            options = node.options(state, moves, priors)
            for option in options:
                option.available += 1
            index = select(options, exploration)
            path[node] = state.player, options[index]
            line += (moves[index],)
            state = state.play(moves[index])
            if not (moves := state.moves()) or len(line) == depth:
                break
            key = state.player, view(state) if view else line
            if key not in tree:
                tree[key] = _Node()
                break
            node = tree[key]
        rewards = rollout(state, rng) if moves else state.rewards()
        for player, stats in path.values():
            reward = float(rewards[player])
            stats.visits += 1
            stats.total += reward
            stats.squares += reward * reward

    require_state(world := sample(rng))
    if not (moves := world.moves()):
        raise BadValueError("the game is over")
    root.options(world, moves, priors)  # a move is ready before the first iteration
    done = 0
    while iterations is None or done < iterations:
        # Do not start an iteration that, at the pace so far, would end late.
        if seconds is not None and (monotonic() - start) * (1 + 1 / max(done, 1)) >= seconds:
            break
        iterate(sample(rng) if done else world)
        done += 1
        if until and done % 32 == 0 and until(root.moves):
            break
    best = max(root.moves.items(), key=lambda item: (item[1].visits, item[1].total, item[1].prior))
    return Estimate(best[0], root.moves, done)


class _Node:
    """One player's decision. Its legal moves may differ from world to world."""

    __slots__ = ("moves",)

    def __init__(self) -> None:
        self.moves: dict[Any, MoveStats] = {}

    def options(
        self, state: S, moves: Sequence[Any], priors: Callable[[S], Sequence[float]] | None
    ) -> list[MoveStats]:
        """The statistics of `moves`. Priors are asked for only when one of them is new."""
        try:
            return [self.moves[move] for move in moves]
        except KeyError:
            weights = priors(state) if priors else [1 / len(moves)] * len(moves)
        return [
            self.moves.setdefault(move, MoveStats(float(weight)))
            for move, weight in zip(moves, weights, strict=True)
        ]


def _ucb1(options: list[MoveStats], exploration: float) -> int:
    scores = [
        move.value + exploration * sqrt(log(move.available) / move.visits) if move.visits else inf
        for move in options
    ]
    return scores.index(max(scores))


def _puct(options: list[MoveStats], exploration: float) -> int:
    # An untried move counts as average, so that adding a constant to the rewards changes nothing.
    average = sum(move.total for move in options) / max(sum(move.visits for move in options), 1)
    scores = [
        (move.value if move.visits else average)
        + exploration * move.prior * sqrt(move.available) / (1 + move.visits)
        for move in options
    ]
    return scores.index(max(scores))
