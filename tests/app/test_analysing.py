"""Whose seat is the player's, and when a game is analysed."""

from dataclasses import replace

import pytest

from machiyomi.app import analysing
from machiyomi.app.library.cards import Drill
from machiyomi.app.library.games import NOT_MINE
from machiyomi.game.mjai import write_mjai
from support.app import short_game
from support.library import ME, NOW, analyse, answers, give


@pytest.mark.parametrize(
    ("names", "facts", "seat"),
    [
        (["ｍｅ "], {}, 0),  # noqa: RUF001
        ([], {}, None),
        ([], {"seen_from": 2}, 2),
        (["Me"], {"seen_from": 2}, 0),
        (["Other"], {"seen_from": 2}, None),
        (["Other"], {"seen_from": 2, "names": [""] * 4}, 2),
        (["Me"], {"names": ["Me", "B", "Me", "D"]}, None),
        (["Me"], {"names": ["Me", "B", "Me", "D"], "seen_from": 2}, 2),
        (["Me"], {"seen_from": 1, "one_seat": True}, 1),
        (["Me"], {"chosen_seat": 3}, 3),
        (["Me"], {"chosen_seat": NOT_MINE}, None),
    ],
)
def test_which_seat_is_the_players(library, names, facts, seat):
    give(library, "game", write_mjai(short_game(hands=1)))

    assert replace(library.games.all()[0], **facts).own_seat(names) == seat


def test_a_new_name_claims_the_games_that_were_called_someone_elses(library):
    give(library, "game", write_mjai(short_game(hands=1)))
    library.games.disown_unknown()
    library.change_settings(ME)

    assert library.games.all()[0].seat == 0


def test_a_game_is_analysed_once_though_the_name_comes_later(library, reviews_made):
    game = give(library, "game", write_mjai(short_game(hands=1))).last_game
    analyse(library)
    assert library.games.get(game).cost is None

    library.change_settings(ME)
    analyse(library)

    mistakes = library.analyses.review(game)["summary"]["mistakes"]
    costs = [each["cost"] for each in mistakes if each["seat"] == 0]
    entry = library.games.get(game)
    assert (entry.cost, entry.mistakes) == (pytest.approx(sum(costs)), len(costs))
    assert {card.seat for card in library.cards.of_game(game)} == {0}
    assert reviews_made == [[0, 1, 2, 3]]


def test_new_models_or_a_ladder_analyse_again_and_the_history_stays(
    library, reviews_made, monkeypatch
):
    library.change_settings(ME)
    game = give(library, "game", write_mjai(short_game(hands=1))).last_game
    analyse(library)
    card = library.cards.next(Drill.MISTAKES, None, NOW)
    due = library.cards.answer(card, True, NOW)
    analyse(library)
    assert len(reviews_made) == 1

    monkeypatch.setattr(analysing, "fingerprint", lambda bundle: "another")
    analyse(library)
    library.change_settings(replace(ME, ladder="majsoul", room="jade", rank="master1"))
    assert library.analyses.records() == {}
    analyse(library)

    assert len(reviews_made) == 3
    assert library.analyses.review(game)["objective"] == "jade:master1"
    assert library.cards.get(card.id).due == due.timestamp()
    assert answers(library) == [(NOW.timestamp(), True)]


def test_an_analysis_that_a_change_overtook_is_not_kept(library):
    give(library, "game", write_mjai(short_game(hands=1)))
    (before,) = library.games.all()
    library.change_settings(ME)

    assert not library.analyses.finish(before, None)
    assert library.games.next_to_analyse(0).seat == 0
