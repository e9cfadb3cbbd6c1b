from functools import cache
from random import Random

import pytest

from machiyomi.search.connect4 import ConnectFour, Grid, scoreboard, three_of_four, wins_only
from machiyomi.search.kalah import Kalah, store_lead
from machiyomi.search.minimax import WIN, alphabeta, greedy, minimax


def after(state, moves):
    for move in moves:
        state = state.play(int(move))
    return state


def positions(start, number, longest):
    rng = Random(0)
    while number:
        state = start
        for _ in range(rng.randrange(longest)):
            state = state.play(rng.choice(state.moves())) if state.moves() else state
        if state.moves():
            number -= 1
            yield state


@cache
def brute_force(state):
    """The first player's reward under perfect play."""
    if not state.moves():
        return state.rewards()[0]
    return (min if state.player else max)(brute_force(state.play(m)) for m in state.moves())


@pytest.mark.parametrize(
    ("start", "evaluate", "depth"),
    [
        (ConnectFour(), scoreboard, 4),
        (ConnectFour(), three_of_four, 3),
        (ConnectFour(Grid(4, 4)), scoreboard, 6),
        (Kalah(), store_lead, 4),
        (Kalah((3, 3, 3, 0) * 2, capture=False), store_lead, 7),
    ],
)
def test_alphabeta_gives_minimaxs_answer_from_fewer_nodes(start, evaluate, depth):
    plain_nodes = pruned_nodes = 0
    for state in positions(start, 15, 25):
        plain = minimax(state, evaluate, depth=depth)
        pruned = alphabeta(state, evaluate, depth=depth)
        assert (pruned.move, pruned.value) == (plain.move, plain.value)
        plain_nodes += plain.nodes
        pruned_nodes += pruned.nodes
    assert pruned_nodes < plain_nodes


@pytest.mark.parametrize(
    "start",
    [
        ConnectFour(Grid(4, 3)),
        after(ConnectFour(Grid(4, 4)), "2233"),
        after(ConnectFour(Grid(5, 4)), "33222344"),
        Kalah((2, 2, 0) * 2),
        Kalah((2, 2, 2, 0) * 2),
        Kalah((2, 2, 2, 0) * 2, capture=False),
        Kalah((1, 1, 1, 1, 0) * 2),
    ],
)
def test_small_boards_solve_to_their_brute_force_value(start):
    for state in start, *positions(start, 8, 10):
        choice = alphabeta(state)
        assert choice.value == brute_force(state) * (-1 if state.player else 1)
        assert brute_force(state.play(choice.move)) == brute_force(state)


def test_greedy_takes_the_capture_and_minimax_sees_the_whole_turn():
    state = Kalah((1, 0, 1, 0, 1, 0, 1, 1, 1, 3, 1, 0))
    assert (greedy(state, store_lead).move, greedy(state, store_lead).value) == (1, 4)
    whole_turn = minimax(state, store_lead, depth=1)  # into the store first, then the capture
    assert (whole_turn.move, whole_turn.value) == (5, 5)


def test_a_win_is_taken_at_once_and_a_loss_put_off():
    win = alphabeta(after(ConnectFour(), "171716"), scoreboard, depth=8)
    assert (win.move, win.depth) == (1, 1)
    assert win.value >= WIN
    # The first player wins whatever happens, but at once unless column 1 is blocked.
    loss = alphabeta(after(ConnectFour(), "445517171"), wins_only, depth=8)
    assert loss.value <= -WIN
    assert loss.move == 1


@pytest.mark.parametrize(("seconds", "depth"), [(0, 1), (0.1, 2), (1, 5)])
def test_out_of_time_gives_the_deepest_finished_search(pace, seconds, depth):
    pace(1000)
    state = after(ConnectFour(), "4453")
    timed = alphabeta(state, scoreboard, seconds=seconds)
    assert timed.depth >= depth
    fixed = alphabeta(state, scoreboard, depth=timed.depth)
    assert (timed.move, timed.value) == (fixed.move, fixed.value)
    assert timed.nodes <= 9 + 8 * 1000 * seconds


def test_bad_requests_are_refused():
    with pytest.raises(ValueError, match="game is over"):
        alphabeta(after(ConnectFour(), "1212121"))
    with pytest.raises(ValueError, match="at least 1"):
        minimax(Kalah(), depth=0)
