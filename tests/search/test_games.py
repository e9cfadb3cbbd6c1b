from random import Random

import pyspiel
import pytest

from machiyomi.search.connect4 import ConnectFour, Grid, scoreboard, three_of_four, wins_only
from machiyomi.search.kalah import Kalah
from machiyomi.search.state import IllegalMoveError


def after(state, moves):
    for move in moves:
        state = state.play(int(move))
    return state


@pytest.mark.parametrize(("width", "height", "games"), [(7, 6, 200), (5, 4, 100)])
def test_connect_four_agrees_with_open_spiel(width, height, games):
    rules = pyspiel.load_game("connect_four", {"columns": width, "rows": height})
    rng, results = Random(0), set()
    for _ in range(games):
        state, oracle = ConnectFour(Grid(width, height)), rules.new_initial_state()
        while not oracle.is_terminal():
            assert state.player == oracle.current_player()
            assert sorted(state.moves()) == [action + 1 for action in oracle.legal_actions()]
            column = rng.choice(state.moves())
            state = state.play(column)
            oracle.apply_action(column - 1)
        assert not state.moves()
        assert str(state).replace(" ", "").lower().split()[:-1] == str(oracle).split()
        assert list(state.rewards()) == oracle.returns()
        results.add(state.rewards()[0])
    assert results >= ({1, -1} if width == 7 else {1, 0, -1})


def test_kalah_agrees_with_open_spiel():
    rules, rng, results = pyspiel.load_game("mancala"), Random(0), set()
    for _ in range(300):
        state, oracle = Kalah(), rules.new_initial_state()
        while True:
            # OpenSpiel's ring starts at the second player's store, and is not swept at the end.
            ring = [int(stones) for stones in oracle.observation_tensor(0)[:14]]
            first, second = ring[1:8], ring[8:] + ring[:1]
            if oracle.is_terminal():
                break
            assert state.player == oracle.current_player()
            assert list(state.board) == (second + first if state.player else first + second)
            assert [pit + 7 * state.player for pit in sorted(state.moves())] == sorted(
                oracle.legal_actions()
            )
            pit = rng.choice(state.moves())
            oracle.apply_action(pit + 7 * state.player)
            state = state.play(pit)
        margin = sum(first) - sum(second)
        assert not state.moves()
        assert state.rewards() == (margin, -margin)
        assert oracle.returns()[0] == (margin > 0) - (margin < 0)
        results.add(oracle.returns()[0])
    assert results == {1, 0, -1}


def test_kalah_capture_can_be_switched_off():
    board = (1, 0, 2, 0, 3, 5, 1, 0)
    assert Kalah(board).play(1).board == (3, 0, 1, 0, 0, 0, 2, 6)
    assert Kalah(board, capture=False).play(1).board == (3, 5, 1, 0, 0, 1, 2, 0)


def lines_by_discs(state, mark):
    """How many unblocked lines hold 0 to 4 of the marks, read from the drawn board."""
    rows = [row.split() for row in str(state).splitlines()[:-1]]
    cells = {(x, y): cell for y, row in enumerate(rows) for x, cell in enumerate(row)}
    found = [0] * 5
    for x, y in cells:
        for dx, dy in (1, 0), (0, 1), (1, 1), (1, -1):
            line = [cells.get((x + i * dx, y + i * dy)) for i in range(4)]
            if set(line) <= {mark, "."}:
                found[line.count(mark)] += 1
    return found


def test_connect_four_evaluations_count_unblocked_lines():
    assert lines_by_discs(ConnectFour(), "X")[0] == 69
    rng = Random(1)
    for _ in range(15):
        state = ConnectFour()
        while state.moves():
            ours, theirs = (lines_by_discs(state, "XO"[state.player - i]) for i in (0, 1))
            _, one, two, three, _ = (a - b for a, b in zip(ours, theirs, strict=True))
            assert wins_only(state) == 0
            assert three_of_four(state) == three
            assert scoreboard(state) == 100 * three + 10 * two + one
            state = state.play(rng.choice(state.moves()))


@pytest.mark.parametrize(
    ("start", "moves", "message"),
    [
        (ConnectFour(), "0", "no column 0"),
        (ConnectFour(), "8", "no column 8"),
        (ConnectFour(), "4444444", "column 4 is full"),
        (ConnectFour(), "12121213", "game is over"),
        (Kalah(), "0", "no pit 0"),
        (Kalah(), "7", "no pit 7"),
        (Kalah(), "33", "pit 3 is empty"),
    ],
)
def test_illegal_moves_are_refused(start, moves, message):
    state = after(start, moves[:-1])
    with pytest.raises(IllegalMoveError, match=message):
        state.play(int(moves[-1]))
