from functools import partial
from random import Random

import pytest

from machiyomi.search import connect4, kalah
from machiyomi.search.minimax import alphabeta

GAMES = {"connect4": (connect4, connect4.ConnectFour(), 7), "kalah": (kalah, kalah.Kalah(), 5)}


@pytest.mark.parametrize("name", GAMES)
@pytest.mark.parametrize(
    ("stronger", "weaker"), [("moderate", "beginner"), ("hard", "moderate"), ("expert", "hard")]
)
def test_each_level_beats_the_one_below(monkeypatch, pace, name, stronger, weaker):
    game, start, expert_depth = GAMES[name]
    # The expert stops well short of its real depth, and never for time: quick and repeatable.
    monkeypatch.setattr(game, "alphabeta", partial(alphabeta, depth=expert_depth))
    pace(float("inf"))
    rng, rewards = Random(0), []
    for opening in start.moves():
        for side in 0, 1:
            state = start.play(opening)
            while state.moves():
                level = stronger if state.player == side else weaker
                state = state.play(game.LEVELS[level](state, rng))
            rewards.append(state.rewards()[side])
    wins, losses = sum(reward > 0 for reward in rewards), sum(reward < 0 for reward in rewards)
    print(f"{name}: {stronger} won {wins} and lost {losses} of {len(rewards)} against {weaker}")
    assert wins > losses


@pytest.mark.parametrize("readings_a_second", [4_000, 12_000, 30_000])
def test_kalah_expert_opens_with_the_third_pit(pace, readings_a_second):
    pace(readings_a_second)
    assert kalah.LEVELS["expert"](kalah.Kalah(), Random(0)) == 3
