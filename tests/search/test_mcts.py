from dataclasses import dataclass, field
from itertools import product
from math import isnan
from statistics import mean
from typing import NamedTuple

import pytest

from machiyomi.search import mcts as module
from machiyomi.search.connect4 import ConnectFour
from machiyomi.search.kalah import Kalah
from machiyomi.search.mcts import ismcts, mcts
from machiyomi.search.minimax import alphabeta


class Guess(NamedTuple):
    """Pass for 0.3, or name a hidden card for 1, else -1. One may pay to look first."""

    card: int
    price: float
    history: tuple = ()
    player: int = 0

    def moves(self):
        if not self.history:
            return ["pass", "blind", "look"]
        return [0, 1, 2] if self.history in (("blind",), ("look",)) else []

    def play(self, move):
        return self._replace(history=(*self.history, move))

    def rewards(self):
        if self.history == ("pass",):
            return [0.3]
        return [(1 if self.history[1] == self.card else -1) - self.price * ("look" in self.history)]

    def view(self):
        return self.history, self.card if "look" in self.history else None


def best_first_move(price):
    """By enumerating every plan: a first move, then a guess for each thing that may be seen."""
    views = sorted({Guess(c, price, (m,)).view() for c in range(3) for m in ("blind", "look")})

    def value(plan):
        states = [Guess(card, price).play(plan[0]) for card in range(3)]
        ends = [s.play(plan[1 + views.index(s.view())]) if s.moves() else s for s in states]
        return mean(end.rewards()[0] for end in ends)

    return max(product(["pass", "blind", "look"], *[range(3)] * len(views)), key=value)[0]


def uniform(state):
    return [1 / len(state.moves())] * len(state.moves())


@pytest.mark.parametrize("priors", [None, uniform])
@pytest.mark.parametrize(("price", "answer"), [(0.2, "look"), (1.0, "pass")])
def test_ismcts_finds_the_enumerated_answer(price, answer, priors):
    # A search that solved each world as if it were known would always guess blind.
    assert best_first_move(price) == answer
    for seed in range(5):
        estimate = ismcts(
            lambda rng: Guess(rng.randrange(3), price),
            view=Guess.view,
            priors=priors,
            exploration=3,
            iterations=3000,
            seed=seed,
        )
        assert estimate.move == answer
        assert estimate.moves["pass"].value == pytest.approx(0.3)
        assert estimate.moves["blind"].value < 0


@dataclass
class Offer:
    """Three players; played in place. Player 1 holds "steal" in a share of the worlds."""

    can_steal: bool
    history: list = field(default_factory=list)

    @property
    def player(self):
        return len(self.history)

    def moves(self):
        if self.history == ["offer"]:
            return ["spite", "share"] + ["steal"] * self.can_steal
        return [] if self.history else ["keep", "offer"]

    def play(self, move):
        self.history.append(move)
        return self

    def rewards(self):
        return {
            "keep": (1.0, 0, 0),
            "spite": (-3.0, 0, 3.0),
            "share": (2.0, 1.0, -3.0),
            "steal": (-2.0, 2.0, 0),
        }[self.history[-1]]


@pytest.mark.parametrize(("chance", "answer"), [(0.05, "offer"), (0.5, "keep")])
def test_each_player_seeks_their_own_reward_among_the_moves_of_each_world(chance, answer):
    # Offering is worth 2 - 4 * chance.
    estimate = ismcts(
        lambda rng: Offer(rng.random() < chance), iterations=3000, exploration=4, seed=0
    )
    assert estimate.move == answer


def test_mcts_wins_and_blocks_in_connect_four():
    for moves, answer in ("171716", 1), ("14141", 1):
        state = ConnectFour()
        for move in moves:
            state = state.play(int(move))
        assert mcts(state, iterations=500, seed=0).move == answer


def test_mcts_agrees_with_the_solution_when_turns_repeat():
    state = Kalah((3, 2, 1, 0, 1, 2, 2, 0))
    estimate = mcts(state, iterations=3000, exploration=5, seed=0)
    solution = alphabeta(state)
    assert estimate.move == solution.move
    assert estimate.moves[estimate.move].value == pytest.approx(solution.value, abs=0.5)


def test_a_seed_repeats_the_search():
    first, again, other = (mcts(Kalah(), iterations=60, seed=seed) for seed in (1, 1, 2))
    assert first == again != other
    assert sum(stats.visits for stats in first.moves.values()) == first.iterations == 60


def test_priors_steer_and_a_rollout_replaces_play_below_the_depth():
    asked, reached = [], set()

    def priors(state):
        asked.append(state)
        return [0.7 if column == 2 else 0.05 for column in state.moves()]

    def rollout(state, rng):
        reached.add((state.ours | state.theirs).bit_count())
        return rng.gauss(-100, 0.1), 0

    estimate = mcts(ConnectFour(), iterations=400, seed=0, priors=priors, rollout=rollout, depth=1)
    assert (estimate.move, len(asked), reached) == (2, 1, {1})
    assert all(stats.visits for stats in estimate.moves.values())
    best = estimate.moves[2]
    assert best.value == pytest.approx(-100, abs=0.03)
    assert best.error == pytest.approx(0.1 / best.visits**0.5, rel=0.2)


@pytest.mark.parametrize(("seconds", "iterations"), [(0, 0), (1, 14), (1.06, 15)])
def test_time_is_not_overrun(monkeypatch, seconds, iterations):
    rollouts = []
    monkeypatch.setattr(module, "monotonic", lambda: 0.07 * len(rollouts))

    def rollout(state, rng):
        rollouts.append(state)
        return 0, 0

    def priors(state):
        return [0.7 if column == 6 else 0.05 for column in state.moves()]

    estimate = mcts(ConnectFour(), seconds=seconds, rollout=rollout, priors=priors)
    assert (estimate.iterations, estimate.move) == (iterations, 6)
    assert isnan(estimate.moves[6].value) == (iterations == 0)


def test_a_view_that_repeats_does_not_loop():
    class Endless(NamedTuple):
        player: int = 0

        def moves(self):
            return ["wait"]

        def play(self, move):
            return self

    assert mcts(Endless(), iterations=5, rollout=lambda *_: [1]).moves["wait"].visits == 5


def test_bad_requests_are_refused():
    with pytest.raises(ValueError, match="iterations or seconds"):
        mcts(Kalah())
    with pytest.raises(ValueError, match="at least 1"):
        mcts(Kalah(), iterations=1, depth=0)
    with pytest.raises(ValueError, match="game is over"):
        mcts(Kalah((0, 3, 0, 1)), iterations=1)


def test_until_ends_the_search():
    def enough(moves):
        return sum(move.visits for move in moves.values()) > 70

    assert mcts(Kalah(), iterations=1000, seed=0, until=enough).iterations == 96
