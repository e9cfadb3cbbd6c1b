"""Needs `npm install` in benchmarks/majiang."""

from collections import Counter
from contextlib import closing
from itertools import islice
from pathlib import Path

import pytest

from machiyomi.arena.players.process import ProcessPlayer
from machiyomi.crawler.collections import read_logs
from machiyomi.game.events import (
    SEATS,
    Call,
    CallType,
    Deal,
    Discard,
    Draw,
    NoWin,
    Pass,
    Reason,
    Riichi,
    Win,
)
from machiyomi.game.rules import Rules
from machiyomi.game.tiles import RED_FIVES, in_order, parse_tiles
from machiyomi.game.view import View, masked
from support.games import wild_games

FOLDER = Path(__file__).parents[2] / "benchmarks/majiang"
pytestmark = pytest.mark.skipif(
    not (FOLDER / "node_modules").is_dir(), reason="majiang-ai is not installed"
)


def new_bot():
    return ProcessPlayer(["node", str(FOLDER / "bot.js")], timeout=120)


def is_rare(move):
    if type(move) is Call:
        return move.type > CallType.PON or any(tile in RED_FIVES for tile in move.tiles)
    return isinstance(move, Win | NoWin | Riichi)


def answers_to_rare_choices(games):
    """The bot follows games that others played. An answer that is not legal raises."""
    answers = Counter()
    with closing(new_bot()) as bot:
        for number, game in enumerate(games):
            view = View(SEATS[number % 4], game.rules)
            bot.start(view.index, game.rules)
            for event in (event for hand in game.hands for event in hand):
                view.apply(masked(event, view.index))
                bot.see(masked(event, view.index))
                moves = view.legal_moves() if isinstance(event, Draw | Discard | Call) else []
                if any(map(is_rare, moves)):
                    move = bot.move()
                    assert type(move) is Win or type(moves[0]) is not Win
                    answers[move.type if type(move) is Call else type(move)] += 1
    return answers


def test_the_adapter_answers_rare_choices_legally():
    answers = answers_to_rare_choices(wild_games(12))
    assert set(answers) >= {Win, Riichi, Discard, Pass, CallType.ANKAN, CallType.KAKAN}


def first_moves(hand, drawn):
    """The dealer's answers to its first draw, up to one that is not riichi."""
    with closing(new_bot()) as bot:
        bot.start(0, Rules())
        bot.see(Deal(0, 0, 0, 0, 30, (25000,) * 4, (in_order(parse_tiles(hand)), (), (), ())))
        bot.see(Draw(0, *parse_tiles(drawn)))
        moves = [bot.move()]
        if moves == [Riichi(0)]:
            bot.see(Riichi(0))
            moves.append(bot.move())
        return moves


def test_it_aborts_on_nine_terminals():
    assert first_moves("1469m 149p 159s 123z", "5p") == [NoWin(Reason.NINE_TERMINALS)]


def test_it_declares_riichi_and_keeps_its_red_five():
    assert first_moves("234m 4056p 23499s 7s", "8s") == [Riichi(0), Discard(0, 13, False)]


def test_it_answers_the_rare_choices_of_real_games_legally(real_data):
    games = [log.game() for log in islice(read_logs([real_data / "logs/train"]), 40)]
    assert answers_to_rare_choices([game for game in games if game.rules.red_fives])[Win] > 20
