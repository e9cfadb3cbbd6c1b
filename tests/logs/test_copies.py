import json
from dataclasses import replace

import pytest

from machiyomi.crawler.collections import read_logs
from machiyomi.game.formats.tenhou6_writer import write_tenhou6
from machiyomi.game.mjai import write_mjai
from machiyomi.game.mjlog_writer import write_mjlog
from machiyomi.game.record import Header
from machiyomi.game.view import masked
from machiyomi.logs.check import check
from machiyomi.logs.convert import convert
from machiyomi.logs.games import Skipped, distinct_games, fullest_copy
from support.games import simulated_games, wild_games
from support.majsoul import majsoul_text

ANONYMOUS = ("A", "B", "C", "D")


@pytest.fixture
def game():
    return simulated_games(1)[0]


def some_hands(game, start, end):
    return replace(game, hands=game.hands[start:end], final_scores=None)


def seen_by(game, seat):
    hands = tuple(tuple(masked(event, seat) for event in hand) for hand in game.hands)
    return replace(game, hands=hands, header=Header(seat=seat))


def damaged(game):
    document = json.loads(write_tenhou6(game))
    document["sc"][0] += 1000
    return json.dumps(document)


LESSER = {
    "anonymous": lambda game: write_mjlog(replace(game, names=ANONYMOUS)),
    "damaged": damaged,
    "no final scores": lambda game: write_tenhou6(replace(game, final_scores=None)),
    "one hand": lambda game: write_tenhou6(some_hands(game, 2, 3)),
    "some hands from another site": lambda game: majsoul_text(some_hands(game, 0, 3)),
    "one seat": lambda game: write_mjai(seen_by(game, 1)),
    "cut off": lambda game: write_mjlog(game)[:-3000],
}


def folder_of(folder, *texts):
    for number, text in enumerate(texts):
        (folder / f"{number}.txt").write_text(text, "utf-8")
    return folder


def games_in(folder, **options):
    return [game for _, game in distinct_games([folder], None, Skipped(), **options)]


@pytest.mark.parametrize("lesser_first", [True, False])
@pytest.mark.parametrize("lesser", LESSER.values(), ids=LESSER)
def test_the_fuller_sound_copy_is_used_whichever_comes_first(tmp_path, game, lesser, lesser_first):
    texts = [write_mjai(game), lesser(game)]
    folder = folder_of(tmp_path, *(texts[::-1] if lesser_first else texts))
    assert games_in(folder) == [game]
    assert [verdict.status == "ok" for verdict in check([folder])] == [
        not lesser_first,
        lesser_first,
    ]
    assert fullest_copy(next(read_logs(folder)), folder).game() == game


def test_the_fuller_copy_takes_the_names_and_the_seat_that_only_a_lesser_one_has(tmp_path, game):
    whole = write_mjlog(replace(game, names=ANONYMOUS))
    (used,) = games_in(folder_of(tmp_path, whole, write_mjai(seen_by(game, 2))))
    assert (used, used.header.seat) == (game, 2)


def test_logs_that_each_show_something_more_are_all_kept(tmp_path, game):
    parts = [some_hands(game, 0, 3), some_hands(game, 2, 5), seen_by(game, 0), seen_by(game, 1)]
    assert len(games_in(folder_of(tmp_path, *map(write_mjai, parts)))) == 4
    (tmp_path / "whole.txt").write_text(write_mjai(game), "utf-8")
    assert games_in(tmp_path) == [game]


def test_games_on_the_same_wall_are_different_games(tmp_path):
    east, south = wild_games(6, "m-league,east")[0], wild_games(1, "m-league")[0]
    assert south.hands[: len(east.hands)] == east.hands
    assert games_in(folder_of(tmp_path, write_mjai(east), write_mjai(south))) == [east, south]


def test_reading_stops_at_enough_games(tmp_path):
    games = simulated_games(2)
    folder = folder_of(tmp_path, *map(write_mjai, [games[0], *games]), '{"type": "start_game"')
    skipped = Skipped()
    assert [game for _, game in distinct_games([folder], None, skipped, most=2)] == games
    assert skipped.count == 1


def test_convert_replaces_its_own_lesser_copy_but_not_one_that_was_edited(tmp_path, game):
    log = tmp_path / "game.xml"
    for out, edit in ((tmp_path / "ours", ""), (tmp_path / "edited", "\n")):
        log.write_text(write_mjlog(some_hands(game, 0, 2)))
        list(convert([str(log)], "mjai", out))
        with (out / "game.mjson").open("a") as file:
            file.write(edit)
        log.write_text(write_mjlog(game))
        list(convert([str(log)], "mjai", out))
        hands = sorted(len(raw.game().hands) for raw in read_logs(out))
        assert hands == [2] * len(edit) + [len(game.hands)]
