"""The game in play, without a browser."""

import json
import random
from dataclasses import replace

import pytest

from machiyomi.agent.levels import make_agent
from machiyomi.agent.simple import GreedyAgent
from machiyomi.analysis.transcript import is_step
from machiyomi.app.play.play_on import play_on
from machiyomi.app.play.saved import SavedGame
from machiyomi.app.play.session import Session
from machiyomi.app.play.view import view_of
from machiyomi.app.position.logged import decision_near
from machiyomi.game.events import SEATS, Discard, Draw, Riichi, Win
from machiyomi.game.replay import verify
from machiyomi.game.rules import PRESETS
from machiyomi.game.view import masked
from support.app import whole_game
from support.play import rigged


class Tsumogiri:
    def choose(self, seat, moves):
        return moves[-1]


def reloaded(session):
    return Session(SavedGame.from_json(session.saved.to_json()), GreedyAgent())


def play_the_hand(session, choose):
    while session.moves:
        session.play(choose(session.options))


@pytest.mark.parametrize("preset", PRESETS)
def test_any_options_make_a_legal_game_that_its_saved_text_brings_back(preset):
    choose = random.Random(preset).choice
    session = Session(SavedGame(f"{preset},east", "novice", seat=2, seed=7), GreedyAgent())
    play_the_hand(session, choose)
    while not session.is_over:
        assert view_of(session)["steps"][-1]["event"]["type"] in ("hora", "ryukyoku")
        session.next_hand()
        assert view_of(reloaded(session)) == view_of(session)
        play_the_hand(session, choose)
    verify(session.engine.game())
    assert reloaded(session).engine.game() == session.engine.game()


def test_the_page_is_told_the_same_whatever_the_hidden_tiles_are():
    """In the second game an opponent could pon the first discard, and the wall differs."""
    views = []
    for hand, seed in (("147m 258p 369s 2345z", 1), ("147m 258p 369s 2344z", 2)):
        saved = rigged(["123m 456p 789s 1167z", hand], "4z 9m 9m 9m 1p", seed=seed)
        session = Session(saved, Tsumogiri())
        session.play(session.options[-1])
        views.append(view_of(session))
    assert views[0] == views[1]
    assert len(views[0]["steps"]) == 10


def test_a_result_opens_only_the_hands_that_a_table_would():
    opened = 0
    for seed in range(8):
        session = Session(SavedGame("tenhou", "novice", seat=0, seed=seed), GreedyAgent())
        play_the_hand(session, lambda options: options[0])
        results = session.hand.results
        steps = view_of(session)["steps"]
        assert not any("shown" in step for step in steps[: -len(results)])
        for result, step in zip(results, steps[-len(results) :], strict=True):
            shown = [bool(tiles) for tiles in step.get("shown", [None] * 4)]
            due = [s == result.seat if type(result) is Win else result.tenpai[s] for s in SEATS]
            assert shown[1:] == due[1:]
            assert step["truth"][1:] == [None] * 3
            opened += sum(shown)
    assert opened


def test_a_riichi_is_taken_back_with_its_discard():
    session = Session(rigged(["123m 456p 789s 11z 45s"], "7z"), Tsumogiri())
    before = view_of(session)
    assert not session.can_take_back
    (riichi,) = (option for option in session.options if option.move == Riichi(0))
    session.play(riichi)
    assert session.seat.table.riichi[0]
    session.take_back()
    assert view_of(session) == view_of(reloaded(session)) == before


@pytest.mark.parametrize("one_seat", [False, True])
def test_play_goes_on_from_just_the_position_of_the_log(one_seat):
    game, threats, seat = whole_game(), make_agent().threats, 1
    if one_seat:
        hands = tuple(tuple(masked(event, seat) for event in hand) for hand in game.hands)
        game = replace(game, hands=hands)
    for number, hand in enumerate(game.hands[:3]):
        for step in range(0, sum(map(is_step, hand)), 9):
            decision = decision_near(game, number, step, seat)
            session = Session(play_on(decision, "standard", False, threats), GreedyAgent())
            assert [masked(event, seat) for event in session.hand.events] == [
                masked(event, seat) for event in decision.past
            ]
            assert session.moves == decision.seat.legal_moves()
            assert not session.can_take_back


def test_the_draws_to_come_are_the_real_ones_unless_the_wall_is_new():
    game = whole_game()
    decision = decision_near(game, 0, 1, 0)
    real = [event.tile for event in game.hands[0] if type(event) is Draw]
    same, new = (play_on(decision, "standard", new_wall, None) for new_wall in (False, True))
    walls = [Session(saved, GreedyAgent()).hand.wall.tiles for saved in (same, new)]
    assert walls[0][52:62] == real[:10] != walls[1][52:62]
    assert walls[0][:53] == walls[1][:53]
    assert same == play_on(decision, "standard", False, None)


def test_a_step_leads_to_the_decision_behind_it_or_else_the_next():
    game = whole_game()
    steps = [None, *filter(is_step, game.hands[0])]
    step = next(n for n, event in enumerate(steps) if type(event) is Discard and event.seat == 1)
    assert decision_near(game, 0, step, 1).past[-1] == steps[step - 1]
    assert decision_near(game, 0, 0, 0).past[-1] == steps[1]


def test_a_request_that_does_not_fit_changes_nothing(app):
    game = app.post("/play/game", params={"level": "novice", "rules": "wrc,east"}).json()
    saved = app.library.saved("game")
    now = {"moment": game["moment"]}
    refused = [
        app.post("/play/game", params={"level": "novice"}),
        app.post("/play/game/move", params={"moment": "old", "option": 0}),
        app.post("/play/game/move", params={**now, "option": 99}),
        app.post("/play/game/next-hand", params=now),
        app.post("/play/game/take-back", params=now),
        app.post("/play/game/move", params={**now, "option": "x"}),
        app.post("/play/game", params={"level": "search"}),
        app.post("/play/play-on", params={"game": 5, "hand": 0, "step": 0, "seat": 0}),
        app.post("/play/settings"),
    ]
    assert [reply.status_code for reply in refused] == [409] * 5 + [400] * 3 + [404]
    assert app.library.saved("game") == saved
    assert str(json.loads(saved)["seed"]) not in app.get("/play/game").text
