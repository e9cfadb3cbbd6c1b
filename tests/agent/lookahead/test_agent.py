import json
import subprocess
import sys
from dataclasses import replace
from itertools import count

import pytest
from typer.testing import CliRunner

from machiyomi.agent.bundle import load_bundle
from machiyomi.agent.levels import Level, make_agent
from machiyomi.agent.lookahead import agent as lookahead
from machiyomi.agent.lookahead.agent import SearchAgent
from machiyomi.agent.lookahead.worlds import NoWorldError, Worlds
from machiyomi.agent.simple import GreedyAgent
from machiyomi.arena.entrants import parse_entrant, play_alike
from machiyomi.arena.play import play_game
from machiyomi.game.errors import MachiyomiError
from machiyomi.game.events import Discard, Riichi, Rules
from machiyomi.game.formats.mjai import write_mjai
from machiyomi.game.replay import verify
from machiyomi.pipeline.cli import app
from machiyomi.search import mcts
from support.games import simulated_games
from support.lookahead import FACING_RIICHI, threats_with
from support.scripts import scripted, tile


class Briefed(SearchAgent):
    """With the policy's preferences and the model's beliefs dictated."""

    def __init__(self, liked, threats=None, **options):
        super().__init__(load_bundle(), **(options or {"iterations": 600}))
        self._liked, self._threats = liked, threats

    def weigh(self, seat, moves):
        return dict.fromkeys(moves, 0.0) | self._liked

    def threats(self, seat):
        return self._threats or super().threats(seat)


def discard(text, tsumogiri=False):
    return Discard(0, tile(text), tsumogiri)


def decide(agent, hands, script, **deal):
    seat = scripted(hands, script, **deal).seen_by(0)
    return agent.verdict(seat, seat.legal_moves())


def test_it_folds_when_the_policy_would_push_for_nothing():
    liked = {discard("3s"): 0.7, discard("5m"): 0.29, discard("9s"): 0.01}
    threats = threats_with(1, {"36s": 0.5, "25m": 0.2, "58m": 0.3})
    verdict = decide(Briefed(liked, threats), *FACING_RIICHI)
    assert verdict.move == discard("9s")
    assert set(verdict.placements) == set(liked)
    assert 1 < verdict.placements[discard("9s")] < verdict.placements[discard("3s")] - 0.1 < 4


def test_it_takes_the_better_wait():
    liked = {discard("5s", True): 0.6, discard("2s"): 0.4}
    verdict = decide(Briefed(liked, threats_with()), ["123m 456p 789s 24s 55m"], "5s>")
    assert verdict.move == discard("2s")


@pytest.mark.parametrize("favourite", [Riichi(0), discard("3z", True)])
def test_it_declares_riichi_for_a_hand_with_no_other_yaku(favourite):
    liked = {Riichi(0): 0.4, discard("3z", True): 0.4, favourite: 0.6}
    verdict = decide(Briefed(liked, threats_with()), ["111m 456p 789s 23s 55m"], "3z>")
    assert verdict.move == Riichi(0)


def test_a_runaway_leader_is_expected_to_come_first():
    liked = {discard("3s"): 0.5, discard("9s"): 0.5}
    threats = threats_with(1, {"36s": 0.2, "25m": 0.4, "58m": 0.4})
    hands, script = FACING_RIICHI
    scores = 70000, 10000, 10000, 10000
    verdict = decide(Briefed(liked, threats), hands, script, round=4, scores=scores)
    assert max(verdict.placements.values()) < 1.1


def test_the_policy_stands_between_equal_moves_and_the_search_ends_early():
    hand = ["123m 456p 78s 23s 55m 3z"]
    for favourite, rival in (
        (discard("3z"), discard("4z", True)),
        (discard("4z", True), discard("3z")),
    ):
        agent = Briefed({favourite: 0.7, rival: 0.3}, threats_with(), iterations=20_000)
        verdict = decide(agent, hand, "4z>")
        assert verdict.move == favourite
        assert 64 <= verdict.iterations < 5000


def test_nothing_is_spent_on_a_clear_decision(monkeypatch):
    monkeypatch.setattr(lookahead, "Worlds", None)
    sure = Briefed({discard("3s"): 0.95, discard("9s"): 0.05})
    assert decide(sure, *FACING_RIICHI) == (discard("3s"), {}, 0)
    far = Briefed({discard("1z"): 0.6, discard("5z"): 0.4}, threats_with())
    assert decide(far, FACING_RIICHI[0], "3z>") == (discard("1z"), {}, 0)
    seat = scripted(["123m 456p 789s 23s 55m"], "1s>").seen_by(0)
    assert make_agent(Level.SEARCH).estimates(seat, seat.legal_moves()) == {}


def test_the_policy_plays_if_there_is_no_world(monkeypatch):
    def draw(self, rng):
        raise NoWorldError

    monkeypatch.setattr(Worlds, "draw", draw)
    agent = Briefed({discard("3s"): 0.6, discard("9s"): 0.4})
    assert decide(agent, *FACING_RIICHI) == (discard("3s"), {}, 0)


def test_true_hidden_tiles_cannot_matter():
    """Two replays, which know every tile, differ in whether 3s would really deal in."""
    (own, _), script = FACING_RIICHI
    script, verdicts = script.replace(". .", "4z 6z"), []
    liked = {discard("3s"): 0.6, discard("9s"): 0.4}
    for theirs in ("345m 678m 234p 45s 66p", "111s 888p 999m 2233z"):
        hand = scripted([own, theirs], script)
        for seat in (hand.seats[0], hand.seen_by(0)):
            verdicts.append(Briefed(liked, iterations=200).verdict(seat, seat.legal_moves()))
    assert len(verdicts[0].placements) == 2
    assert verdicts == [verdicts[0]] * 4
    reseeded = Briefed(liked, iterations=200, seed=1).verdict(seat, seat.legal_moves())
    assert reseeded.placements != verdicts[0].placements


@pytest.mark.parametrize(("options", "ticks"), [({"seconds": 0.04}, 40), ({"seed": 0}, 1000)])
def test_the_clock_ends_a_search(monkeypatch, options, ticks):
    clock = count()
    for module in (lookahead, mcts):
        monkeypatch.setattr(module, "monotonic", lambda: next(clock) / 1000)
    monkeypatch.setattr(lookahead._Trials, "settled", lambda self, moves: False)
    agent = Briefed({discard("3s"): 0.6, discard("9s"): 0.4}, **options)
    seat = scripted(*FACING_RIICHI).seen_by(0)
    assert agent.estimates(seat, seat.legal_moves())
    agent.choose(seat, seat.legal_moves())  # shares that search
    assert 0.9 * ticks < next(clock) < 1.1 * ticks


def test_it_plays_a_legal_game():
    agents = [make_agent(Level.SEARCH, iterations=40), *[GreedyAgent()] * 3]
    verify(play_game(agents, 0, Rules(winds=1)))


def test_review_shows_the_estimates(tmp_path):
    game = simulated_games(1)[0]
    log = tmp_path / "game.mjson"
    log.write_text(write_mjai(replace(game, hands=game.hands[:2], final_scores=None)))
    options = [
        "--json",
        "--seat",
        "0",
        "--jobs",
        "1",
        "--level",
        "search",
        "--search-iterations",
        "50",
    ]
    result = CliRunner().invoke(app, ["review", str(log), *options])
    shown = []
    json.loads(result.stdout, object_hook=lambda found: shown.append(found.get("placement")))
    shown = [placement for placement in shown if placement is not None]
    assert len(shown) >= 4
    assert all(1 <= placement <= 4 for placement in shown)


def test_the_standard_level_does_not_load_numba():
    code = (
        "import sys, machiyomi.pipeline.cli, machiyomi.arena.entrants as entrants;"
        "entrants.make_agent(); sys.exit('numba' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_arena_names_carry_the_bound(tmp_path):
    (bundle := tmp_path / "new.zip").write_text("")
    for name, expected in {
        "search": (None, None, None),
        "search:300": (None, 300, None),
        f"{bundle}:search:0.5s": (bundle, None, 0.5),
    }.items():
        entrant = parse_entrant(name)
        assert entrant.level is Level.SEARCH
        assert (entrant.bundle, entrant.iterations, entrant.seconds) == expected
        assert entrant.checksum()
        assert not play_alike(entrant, entrant)
    for name in ("search:0", "search:0s", "search:no-defence", "search:-1", "absent.zip:search"):
        with pytest.raises(MachiyomiError):
            parse_entrant(name)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--search-seconds 2", "level standard does not search"),
        ("--level search --search-iterations 0", "above 0"),
        ("--level search --search-seconds nan", "above 0"),
        ("--level search --no-defence", "without defence"),
    ],
)
def test_bad_options_are_explained(options, cause):
    with pytest.raises(MachiyomiError, match=cause):
        CliRunner().invoke(app, ["bot", *options.split()], catch_exceptions=False)
