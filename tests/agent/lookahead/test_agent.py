import json
from dataclasses import replace
from itertools import count

import pytest
from typer.testing import CliRunner

from machiyomi.agent.bundle import load_bundle
from machiyomi.agent.levels import Level, make_agent
from machiyomi.agent.lockstep import Seating, play_together
from machiyomi.agent.lookahead import agent as lookahead
from machiyomi.agent.lookahead.agent import SearchAgent
from machiyomi.agent.lookahead.worlds import Worlds
from machiyomi.agent.simple import GreedyAgent
from machiyomi.agent.value_agent import ValueAgent
from machiyomi.arena.players.entrants import parse_entrant, play_alike
from machiyomi.cli.main import app
from machiyomi.game.engine import Engine
from machiyomi.game.errors import MachiyomiError
from machiyomi.game.events import Discard
from machiyomi.game.mjai import write_mjai
from support.games import simulated_games
from support.lookahead import FACING_RIICHI
from support.scripts import scripted, tile
from support.values import old_bundle

CLOSE = ["123m 456p 78s 23s 55m 3z"], "4z>"
"""Two guest winds, one as good as the other."""


def values(agent, hands, script):
    seat = scripted(hands, script).seen_by(0)
    return agent.values(seat, seat.legal_moves())


def search(**options):
    return SearchAgent(load_bundle(), **(options or {"iterations": 24}))


def test_roll_outs_overrule_an_estimate_that_is_wrong(monkeypatch):
    """The networks are made to think that breaking a run is as good as throwing a wind."""
    agent, seat = search(iterations=200), scripted(*CLOSE).seen_by(0)
    honest = ValueAgent.value

    def fooled(self, decisions, estimates):
        found = honest(self, decisions, estimates)
        found.measures[found.discard == tile("2m")] = found.measures.min(0) - 0.002
        return found

    monkeypatch.setattr(ValueAgent, "value", fooled)
    assert make_agent().choose(seat, seat.legal_moves()) == Discard(0, tile("2m"), False)
    assert agent.choose(seat, seat.legal_moves()).tile in (tile("3z"), tile("4z"))


@pytest.mark.parametrize("script", ["1s>", "7z>"])
def test_nothing_is_spent_on_a_clear_decision(monkeypatch, script):
    monkeypatch.setattr(lookahead, "Worlds", None)
    hands = ["111m 456p 789s 23s 55m"]
    assert values(search(), hands, script) == values(make_agent(), hands, script)


def test_the_standard_values_stand_if_there_is_no_world(monkeypatch):
    monkeypatch.setattr(Worlds, "draw", lambda self, random: None)
    assert values(search(), *CLOSE) == values(make_agent(), *CLOSE)


def test_searches_that_share_their_batches_answer_as_they_do_alone():
    seats = [scripted(CLOSE[0], script).seen_by(0) for script in ("4z>", "1s>", "2z>")]
    decisions = [(seat, seat.legal_moves()) for seat in seats]
    together = search().values_batch(decisions)
    assert together == [search().values(*decision) for decision in decisions]
    assert together != make_agent().values_batch(decisions)


def test_true_hidden_tiles_cannot_matter(monkeypatch):
    """Two replays, which know every tile, differ in whether 3s would really deal in."""
    monkeypatch.setattr(lookahead, "_CLOSE", 1)
    (own, _), script = FACING_RIICHI
    script, found = script.replace(". .", "4z 6z"), []
    for theirs in ("345m 678m 234p 45s 66p", "111s 888p 999m 2233z"):
        hand = scripted([own, theirs], script)
        found += [search().values(s, s.legal_moves()) for s in (hand.seats[0], hand.seen_by(0))]
    assert found == [found[0]] * 4
    assert values(search(iterations=24, seed=1), [own, theirs], script) != found[0]


@pytest.mark.parametrize(("options", "seconds"), [({"seconds": 0.3}, 0.3), ({"seed": 0}, 1)])
def test_the_clock_ends_a_search(monkeypatch, options, seconds):
    """Each world takes 20 ms of a clock that stands still otherwise."""
    drawn, draw = count(), Worlds.draw
    now = [0.0]

    def slowly(self, random):
        now[0] = (next(drawn) + 1) / 50
        return draw(self, random)

    monkeypatch.setattr(lookahead, "monotonic", lambda: now[0])
    monkeypatch.setattr(Worlds, "draw", slowly)
    agent, seat = search(**options), scripted(*CLOSE).seen_by(0)
    assert agent.values(seat, seat.legal_moves())[0].move == agent.choose(seat, seat.legal_moves())
    assert 0.9 * seconds < now[0] <= seconds


def test_a_bundle_without_values_cannot_search():
    with pytest.raises(MachiyomiError, match="values no moves"):
        make_agent(Level.SEARCH, old_bundle().path)


def test_it_plays_a_legal_hand():
    agents = [SearchAgent(load_bundle(), iterations=6), *[GreedyAgent()] * 3]
    (played,) = play_together([Seating(Engine(0).hand, agents)])
    assert played.engine.results


def test_review_shows_the_estimates(tmp_path):
    game = simulated_games(1)[0]
    log = tmp_path / "game.mjson"
    log.write_text(write_mjai(replace(game, hands=game.hands[:1], final_scores=None)))
    options = [
        "--json",
        "--seat",
        "0",
        "--jobs",
        "1",
        "--level",
        "search",
        "--search-iterations",
        "6",
    ]
    result = CliRunner().invoke(app, ["review", str(log), *options])
    shown = []
    json.loads(result.stdout, object_hook=lambda found: shown.append(found.get("placement")))
    shown = [placement for placement in shown if placement is not None]
    assert len(shown) >= 4
    assert all(1 <= placement <= 4 for placement in shown)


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
