"""The standard agent's wiring. Nothing here depends on how well the bundle plays."""

from collections import Counter

import numpy as np
import pytest
from golden.probes import BUNDLES

from machiyomi.agent.bundle import load_bundle, playing_models
from machiyomi.agent.legacy.imitation import ImitationAgent
from machiyomi.agent.legacy.judgement import is_pointless
from machiyomi.agent.simple import RandomAgent
from machiyomi.arena.play import play_game
from machiyomi.features.inputs.choices import as_matrix
from machiyomi.game import engine
from machiyomi.game.events import Call, CallType, Discard, NoWin, Pass, Riichi, Win
from machiyomi.game.replay import verify
from machiyomi.game.rules import Rules
from machiyomi.game.tiles import parse_tiles
from machiyomi.models.examples import readings
from machiyomi.models.legacy.evaluation import call_choices
from support.games import clumped_wall
from support.inputs import shard_of
from support.scripts import scripted, tile

PINFU = "123456m99p23478s"


def models_with(**chances):
    """Real models, with forests that always give these chances; and what each was fed."""
    bundle, fed = load_bundle(BUNDLES[2]), {name: [] for name in playing_models(2)}

    def spy(name):
        def model(*arrays):
            fed[name].append(arrays)
            if name in chances:
                return [np.full((len(arrays[0]), 1), chances[name], np.float32)]
            return bundle[name](*arrays)

        return model

    return {name: spy(name) for name in playing_models(2)}, fed


def choice(hands, script, index, **chances):
    seat = scripted(hands, script).seen_by(index)
    return ImitationAgent(models_with(**chances)[0]).choose(seat, seat.legal_moves())


class Checked:
    """The standard agent, held to its promises at every decision."""

    def __init__(self, offered, defence):
        self._agent, self._offered = ImitationAgent(load_bundle(BUNDLES[2]), defence), offered

    def choose(self, seat, moves):
        before = bytes(seat.tiles), bytes(seat.counts), len(seat.table.history)
        weights = self._agent.weigh(seat, moves)
        assert list(weights) == moves
        assert min(weights.values()) >= 0
        assert sum(weights.values()) == pytest.approx(1)
        assert (bytes(seat.tiles), bytes(seat.counts), len(seat.table.history)) == before
        self._offered.update(move.type if type(move) is Call else type(move) for move in moves)
        return max(moves, key=weights.get)


def test_it_finishes_a_game_with_no_illegal_move():
    agents = [ImitationAgent(load_bundle(BUNDLES[2]), defence=seat % 2 == 0) for seat in range(4)]
    game = play_game(agents, 0, Rules(winds=1))
    verify(game)
    assert game.final_scores


def test_it_copes_with_hands_full_of_sets_and_terminals(monkeypatch):
    monkeypatch.setattr(engine, "wall", clumped_wall)
    offered = Counter()
    for seed in (0, 1, 2, 3, 5):  # The last deals the dealer four of a kind.
        agents = [Checked(offered, seed % 2 == 0), RandomAgent(seed)]
        verify(play_game([*agents, Checked(offered, True), RandomAgent(0)], seed, Rules(winds=1)))
    assert set(offered) >= {CallType.CHI, CallType.PON, CallType.DAIMINKAN, CallType.ANKAN, Win}


@pytest.mark.parametrize(
    ("hands", "script", "expected"),
    [
        ([PINFU], ". 6s", Win),
        ([PINFU], ".*4 6s>", Win),
        (["159m159p159s123z2m"], "3s>", NoWin),
        (["159m159p19s12345z"], "3s>", Discard),
    ],
)
def test_wins_and_aborts_go_by_rule(hands, script, expected):
    assert type(choice(hands, script, 0)) is expected


@pytest.mark.parametrize(
    ("hand", "script", "forest", "bold", "quiet"),
    [
        (PINFU, "1z>", "riichi", Riichi, Discard),
        ("12m789p24s99s1377z", ". 7z", "pon", Call, Pass),
        ("24m345p2267s4578p", ". . . 3m", "chi", Call, Pass),
        ("111m789p24s99s137z", "1m>", "kan", Call, Discard),
    ],
)
def test_each_forest_decides_its_own_move(hand, script, forest, bold, quiet):
    assert type(choice([hand], script, 0, **{forest: 0.99})) is bold
    assert type(choice([hand], script, 0, **{forest: 0.01})) is quiet


@pytest.mark.parametrize(
    ("hand", "script"), [("12m567p11345s89p3z", "3m"), ("2244m5577p22s368s", "2m")]
)
def test_no_call_without_a_route_to_a_yaku_or_away_from_tenpai(hand, script):
    assert choice(["", hand], script, 1, chi=1, pon=1) == Pass(1)


def test_a_red_five_goes_into_the_meld_and_is_the_last_five_to_be_thrown():
    call = choice(["", "550m345p2267s478p"], ". . 5m", 1, pon=1, kan=0)
    assert call.consumed == tuple(parse_tiles("50m"))
    seat = scripted(["50m147p147s12345z"], "7z>").seen_by(0)
    preferences = ImitationAgent(load_bundle(BUNDLES[2])).discard_preferences(seat)
    assert preferences[tile("0m")] == 0 < preferences[tile("5m")]


def test_discard_preferences_cover_the_legal_discards_only():
    agent, hand = ImitationAgent(load_bundle(BUNDLES[2])), scripted(["", "34560m1199p1177z"], "2m")
    assert agent.discard_preferences(hand.seen_by(1)) == {}
    hand.play("1chi:34m")
    preferences = agent.discard_preferences(hand.seen_by(1))
    assert sorted(preferences) == parse_tiles("6m19p17z")
    assert sum(preferences.values()) == pytest.approx(1)
    in_riichi = scripted([PINFU], "1z>* . . . 2z>").seen_by(0)
    assert agent.discard_preferences(in_riichi) == {tile("2z"): 1}


@pytest.mark.parametrize(
    ("hand", "then"),
    [("13579m246p288s15z", "7z>"), ("234567m234p2278s", "7z>"), ("12m789p24s99s1377z", "7z")],
    ids=["discard", "riichi", "call"],
)
def test_only_defence_heeds_a_riichi(hand, then):
    def weights(defence, riichi):
        script = f". . 1z>{'*' if riichi else '1z'} {'. ' * then.endswith('>')}{then}"
        seat = scripted([hand, "", PINFU], script).seen_by(0)
        assert seat.table.riichi[2] == riichi
        agent = ImitationAgent(load_bundle(BUNDLES[2]), defence)
        assert (agent.threats(seat).tenpai[2] == 1) == riichi
        models, fed = models_with()
        found = ImitationAgent(models, defence).weigh(seat, seat.legal_moves())
        return found, [array.tolist() for each in fed.values() for call in each for array in call]

    assert weights(False, True) == weights(False, False)
    assert weights(True, True)[1] != weights(True, False)[1]


def test_a_forest_is_asked_what_it_was_trained_on_even_if_another_option_is_ruled_out(tmp_path):
    hands = ["", "12346m345p228s17z", PINFU]
    seat = scripted(hands, "5m").seen_by(1)
    assert sorted(is_pointless(seat, call) for call in seat.claims()) == [False, True]
    models, fed = models_with()
    ImitationAgent(models).weigh(seat, seat.legal_moves())
    shard, bundle = (
        shard_of([scripted(hands, "5m 6s 2ron").game()], tmp_path),
        load_bundle(BUNDLES[2]),
    )
    (trained,) = call_choices(bundle, shard, readings(bundle, shard), np.array([0]))
    rows = as_matrix(trained.columns)
    asked = [row for (matrix,) in fed["chi"] for row in matrix]
    assert asked
    for row in asked:
        assert np.isclose(rows, row, rtol=1e-3, atol=1e-5).all(1).any()
