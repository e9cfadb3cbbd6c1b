import io
import sys

import pytest

from machiyomi.cli.main import main


@pytest.fixture
def run(monkeypatch, capsys):
    def run(*arguments, typed=""):
        monkeypatch.setattr(sys, "argv", ["machiyomi", "boardgame", *arguments])
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, capsys.readouterr().out

    return run


@pytest.mark.parametrize(
    ("arguments", "answer"),
    [
        (["connect4", "--hint", "171716"], "1"),
        (["connect4", "--level", "moderate", "--hint", "1, 4, 1 4 1\r\n"], "1"),
        (["connect4", "--level", "hard", "--hint", "16263"], "4"),
        (["kalah", "--level", "moderate", "--hint", ""], "3"),
    ],
)
def test_hint_prints_only_the_move(run, arguments, answer):
    assert run(*arguments) == (0, f"{answer}\n")


def test_captures_can_be_switched_off(run):
    arguments = "kalah", "--level", "moderate", "--hint", "51"
    assert run(*arguments) == (0, "1\n")
    assert run(*arguments, "--no-capture") == (0, "3\n")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("connect4 --hint 48", "move 2 is illegal: there is no column 8; choose 1 to 7"),
        ("connect4 --hint 4444444", "move 7 is illegal: column 4 is full"),
        ("connect4 --hint 4x", "move 2 is illegal: 'x' is not a column number"),
        ("connect4 --hint 1212121", "the game is over after these moves"),
        ("connect4 --hint 12121213", "move 8 is illegal: the game is over"),
        ("connect4 --no-capture", "--no-capture is a rule of kalah, not of connect4"),
        ("kalah --hint 33", "move 2 is illegal: pit 3 is empty"),
        ("kalah --hint 0", "move 1 is illegal: there is no pit 0; choose 1 to 6"),
    ],
)
def test_bad_input_gets_one_line(run, arguments, message):
    assert run(*arguments.split()) == (f"machiyomi: {message}", "")


@pytest.mark.parametrize("game", ["connect4", "kalah"])
@pytest.mark.parametrize("side", [[], ["--second"]])
def test_a_game_runs_to_its_end_past_illegal_moves(run, game, side):
    typed = "9\nfour\n\n" + "1\n2\n3\n4\n5\n6\n7\n" * 60
    code, shown = run(game, "--level", "hard", *side, typed=typed)
    assert code == 0
    assert "Illegal move: there is no" in shown
    assert "Illegal move: 'four' is not a" in shown
    assert (shown.index("The computer plays") < shown.index("Illegal")) == bool(side)
    assert shown.endswith("The computer wins.\n")


def test_the_user_can_win(run):
    _, shown = run("connect4", "--level", "beginner", "--seed", "0", typed="3\n" * 4)
    assert shown.endswith("You win.\n")


@pytest.mark.parametrize("typed", ["", "q\n4\n"])
def test_the_user_can_leave(run, typed):
    code, shown = run("connect4", typed=typed)
    assert code == 0
    assert "The computer" not in shown
