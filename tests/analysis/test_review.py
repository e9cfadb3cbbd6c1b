import json
import subprocess
import sys
import zipfile
from dataclasses import replace

import pytest
from golden.probes import BUNDLES
from typer.testing import CliRunner

from machiyomi.agent.legacy.imitation import ImitationAgent
from machiyomi.agent.objective import Objective
from machiyomi.agent.simple import GreedyAgent
from machiyomi.analysis.analyst import Analyst, make_analyst
from machiyomi.analysis.review import review_game
from machiyomi.analysis.summary import summarise
from machiyomi.analysis.transcript import Transcript, answer
from machiyomi.cli.main import app
from machiyomi.game.errors import MachiyomiError
from machiyomi.game.events import (
    Call,
    CallType,
    Connection,
    Deal,
    Discard,
    Draw,
    NoWin,
    Reason,
    Win,
)
from machiyomi.game.mjai import write_mjai
from machiyomi.game.record import deal_of
from machiyomi.game.replay import replayed
from machiyomi.game.rules import Rules
from machiyomi.game.scoring.settlement import final_scores, ranks
from machiyomi.game.tiles import NAMES, in_order, parse_tiles
from machiyomi.game.view import masked
from machiyomi.viewer.page import render_page
from support.games import simulated_games
from support.scripts import scripted
from support.values import CountingValuer, old_bundle

THREE_MAN = 2


@pytest.fixture(scope="module")
def game():
    whole = simulated_games(1)[0]
    names = "</script>", "Beni", "千早 $style", ""
    return replace(whole, hands=whole.hands[:4], final_scores=None, names=names)


@pytest.fixture(scope="module")
def reviewed(game, tmp_path_factory):
    """The page of `game`, and its JSON."""
    log = tmp_path_factory.mktemp("review") / "game.mjson"
    log.write_text(write_mjai(game), encoding="utf-8")
    page = log.with_suffix(".html")
    return page, json.loads(run(log, "--out", page, "--json", "--jobs", 2).stdout)


def analyst(agent=None):
    return Analyst(ImitationAgent(old_bundle()), agent and (lambda: agent))


def decisions(hands, seat):
    readings = (step["readings"][seat] for hand in hands for step in hand["steps"])
    return [reading["decision"] for reading in readings if reading and "decision" in reading]


def run(*arguments):
    return CliRunner().invoke(app, ["review", *map(str, arguments)], catch_exceptions=False)


def after_three_man(hands, *events):
    """Seat 0 draws and discards the 3m, and then `events` happen."""
    held = tuple(in_order(parse_tiles(hand)) for hand in ("147m 147p 147s 1234z", *hands))
    deal = Deal(0, 0, 0, 0, 26, (25000,) * 4, held)
    transcript = Transcript(deal, Rules(), range(4))
    answer(analyst(), [transcript])
    for event in (Draw(0, THREE_MAN), Discard(0, THREE_MAN, True)):
        transcript.apply(event)
        transcript.ask_everyone()
        answer(analyst(), [transcript])
    for event in events:
        transcript.apply(event)
    return transcript


def answers(transcript):
    """What each of seats 1 to 3 is taken to have done about the discard."""
    made = [reading and reading["decision"] for reading in transcript.steps[2]["readings"][1:]]
    return [
        d["candidates"][d["played"]]["move"]["type"] if d and d["played"] is not None else None
        for d in made
    ]


CALLERS = ("24m 258p 258s 12345z", "33m 369p 369s 12345z", "589m 123p 19s 55667z")
WINNERS = ("24m 234p 234567s 88p", "45m 345678p 345s 66s", "12m 777z 999p 111s 66z")


@pytest.mark.parametrize(
    ("hands", "events", "expected"),
    [
        (CALLERS, [Draw(1, 0)], ["none", "none", None]),
        (CALLERS, [Call(1, CallType.CHI, 2, (1, 3), 0)], ["chi", "none", None]),
        (CALLERS, [Call(2, CallType.PON, 2, (2, 2), 0)], [None, "pon", None]),
        (WINNERS, [Win(1, 0), Win(3, 0)], ["hora", "none", "hora"]),
        (WINNERS, [Win(2, 0, THREE_MAN)], ["none", "hora", "none"]),
        (WINNERS, [NoWin(Reason.TRIPLE_RON)], ["hora"] * 3),
        ((*CALLERS[:2], WINNERS[2]), [Win(3, 0)], [None, None, "hora"]),
    ],
)
def test_a_call_that_was_outranked_is_not_taken_for_a_pass(hands, events, expected):
    assert answers(after_three_man(hands, *events)) == expected


def test_a_double_ron_is_one_deal_in_with_a_risk_for_each_winner():
    transcript = after_three_man(WINNERS, Win(1, 0), Win(3, 0))
    summary = summarise([transcript.hand])
    ron = transcript.steps[1]["readings"][0]["ron"]
    listed = [(d["step"], d["winner"], d["tile"], d["chance"]) for d in summary["deal_ins"]]
    assert listed == [(1, 1, "3m", ron[1][THREE_MAN]), (1, 3, "3m", ron[3][THREE_MAN])]
    assert [seat["deal_ins"] for seat in summary["seats"]] == [1, 0, 0, 0]
    assert [seat["wins"] for seat in summary["seats"]] == [0, 1, 0, 1]


def test_facts_beside_the_tiles():
    tiles = after_three_man(CALLERS).steps[2]["readings"][2]["tiles"]
    assert (tiles["3m"]["seen"], tiles["3m"]["safety"][0]) == (3, "safe")
    assert tiles["9s"]["seen"] == 2  # One is the dora indicator.
    transcript = after_three_man(WINNERS, Draw(1, 27))
    transcript.ask_everyone()
    answer(analyst(), [transcript])
    east = transcript.steps[-1]["readings"][1]["tiles"]["E"]
    assert (east["shanten"], east["useful"], east["acceptance"]) == (0, ["3m"], 3)


def test_a_player_agrees_with_the_bot_that_played_for_it(game):
    review = review_game(game, lambda: analyst(GreedyAgent()), [1], "", "greedy")
    made = [each for each in decisions(review["hands"], 1) if each["played"] is not None]
    assert len(made) > 30
    assert all(each["played"] == each["bot"] for each in made)
    assert review["summary"]["disagreements"] == []
    assert decisions(review["hands"], 0) == []


def test_steps_follow_the_game(game, reviewed):
    _, review = reviewed
    assert (review["format"], review["version"]) == ("machiyomi-review", 1)
    assert review["names"] == list(game.names)
    for hand, following in zip(review["hands"], game.hands[1:], strict=False):
        assert hand["steps"][-1]["scores"] == list(deal_of(following).scores)
    rons = [e for hand in game.hands for e in hand if type(e) is Win and e.seat != e.source]
    listed = [(each["seat"], each["tile"]) for each in review["summary"]["deal_ins"]]
    assert listed == [(win.source, NAMES[win.tile]) for win in rons] != []
    wins = [
        seat["agreement"].get("win", {}).get("agreed", 0) for seat in review["summary"]["seats"]
    ]
    assert wins == [seat["wins"] for seat in review["summary"]["seats"]]
    gaps = [(each["cost"] or 0, each["gap"]) for each in review["summary"]["disagreements"]]
    assert gaps == sorted(gaps, reverse=True)
    counts = [c for seat in review["summary"]["seats"] for c in seat["agreement"].values()]
    assert len(gaps) == sum(count["decisions"] - count["agreed"] for count in counts) > 0


def test_the_page_of_a_24_hand_game_would_be_under_3_mb(game, reviewed):
    empty = len(render_page(None).encode())
    assert empty + (reviewed[0].stat().st_size - empty) / len(game.hands) * 24 < 3e6


def test_one_process_and_one_seat_give_the_same_readings(game, reviewed):
    alone = review_game(replace(game, hands=game.hands[:2]), make_analyst, [3], "", "standard")
    assert decisions(alone["hands"], 3) == decisions(reviewed[1]["hands"][:2], 3)


def test_an_absent_player_makes_no_choices(game):
    first, second = game.hands[:2]
    away = replace(game, hands=((first[0], Connection(2, online=False), *first[1:]), second))
    review = review_game(away, analyst, [2], "", "standard")
    assert {each["played"] for each in decisions(review["hands"], 2)} == {None}


@pytest.fixture
def collection(game, tmp_path):
    with zipfile.ZipFile(tmp_path / "logs.zip", "w") as archive:
        for name, hand in zip(("2020010100gm-a", "2020010100gm-b"), game.hands, strict=False):
            archive.writestr(f"{name}.mjson", write_mjai(replace(game, hands=(hand,))))
    return tmp_path / "logs.zip"


@pytest.mark.parametrize(
    ("options", "picked"), [([], "a"), (["--game", "2"], "b"), (["--game", "gm-b"], "b")]
)
def test_game_picks_from_a_collection(collection, options, picked):
    review = json.loads(run(collection, "--json", "--jobs", 1, "--seat", 3, *options).stdout)
    assert (review["title"], review["analysed"]) == (f"2020010100gm-{picked}.mjson", [3])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "give --out"),
        (["--json", "--game", "3"], "none of its 2 games"),
        (["--json", "--game", "logs"], "none of its 2 games"),
        (["--json", "--game", "2020010100"], "several games"),
    ],
)
def test_bad_options(collection, options, message):
    with pytest.raises(MachiyomiError, match=message):
        run(collection, *options)


def test_a_bad_log_is_named_and_nothing_is_overwritten(tmp_path):
    log, page = tmp_path / "bad.xml", tmp_path / "old.html"
    log.write_text("<mjloggm>")
    page.write_text("old")
    with pytest.raises(MachiyomiError, match=r"bad\.xml: damaged"):
        run(log, "--out", page)
    with pytest.raises(MachiyomiError, match="one of the inputs"):
        run(log, "--out", log)
    assert (log.read_text(), page.read_text()) == ("<mjloggm>", "old")


def test_review_needs_only_the_base_install(collection, tmp_path):
    program = (
        "import sys; sys.modules.update(dict.fromkeys(['torch', 'pandas', 'pyarrow', 'sklearn']));"
        "from machiyomi.cli.main import main; main()"
    )
    page = tmp_path / "game.html"
    subprocess.run([sys.executable, "-c", program, "review", collection, "--out", page], check=True)
    assert page.read_text(encoding="utf-8").startswith("<!doctype html>")


@pytest.fixture
def log(game, tmp_path):
    """One hand, under a name that says whose game it is."""
    path = tmp_path / "2020010100gm-00a9-0000-0123abcd&tw=2.mjson"
    path.write_text(write_mjai(replace(game, hands=game.hands[:1])), encoding="utf-8")
    return path


@pytest.mark.parametrize(
    ("options", "analysed", "opens_on"),
    [
        ([], [2], 2),
        (["--all-seats"], [0, 1, 2, 3], 2),
        (["--player", "千早 $style"], [2], 2),
        (["--seat", 1], [1], 1),
    ],
)
def test_the_seat_comes_from_the_log_or_an_option(log, options, analysed, opens_on):
    review = json.loads(run(log, "--json", "--bundle", BUNDLES[2], *options).stdout)
    assert (review["analysed"], review["seat"]) == (analysed, opens_on)


def test_a_record_of_one_seat_shows_that_seat(game, log):
    own = tuple(masked(event, 3) for event in game.hands[0])
    log = log.with_name("own.jsonl")
    log.write_text(write_mjai(replace(game, hands=(own,))), encoding="utf-8")
    review = json.loads(run(log, "--json").stdout)
    assert (review["analysed"], len(decisions(review["hands"], 3)) > 3) == ([3], True)
    with pytest.raises(MachiyomiError, match="only the tiles of seat 3"):
        run(log, "--json", "--seat", 0)


def test_rules_reach_the_review(log):
    with pytest.raises(MachiyomiError, match="come out of the wall"):
        run(log, "--json", "--rules", "no-red-fives")


@pytest.mark.parametrize("suffix", [".mjson", ".html"])
def test_a_log_in_a_folder_is_not_overwritten(log, suffix):
    log = log.rename(log.with_suffix(suffix))
    before = log.read_bytes()
    with pytest.raises(MachiyomiError, match="one of the inputs"):
        run(log.parent, "--out", log)
    assert log.read_bytes() == before


@pytest.mark.parametrize("version", BUNDLES)
def test_an_old_bundle_reviews_without_costs(log, version):
    review = json.loads(run(log, "--json", "--bundle", BUNDLES[version]).stdout)
    assert {each["cost"] for each in decisions(review["hands"], 2)} == {None}
    assert (review["summary"]["mistakes"], review["summary"]["seats"][2]["placement"]) == ([], None)


def counted(hand, seat=0):
    return review_game(hand.game(), lambda: Analyst(CountingValuer()), [seat], "", "standard")


def test_a_riichi_and_its_discard_are_one_decision():
    review = counted(scripted(["234m67p123067s33z", "123456m99s23478p"], "3z>*6p 1ron"))
    (riichi,) = decisions(review["hands"], 0)
    played = riichi["candidates"][riichi["played"]]
    assert (played["move"], played["discard"]) == ({"type": "reach"}, "6p")
    assert riichi["cost"] == played["cost"] > 0
    assert review["hands"][0]["steps"][2]["readings"][0]["declared_at"] == 1
    summary = review["summary"]
    assert summary["seats"][0]["agreement"] == {"riichi": {"agreed": 0, "decisions": 1}}
    assert [each["played"] for each in summary["disagreements"]] == [{"type": "reach", "pai": "6p"}]
    (deal_in,) = summary["deal_ins"]
    assert (deal_in["step"], deal_in["tile"], deal_in["riichi"]) == (1, "6p", True)
    assert deal_in["bot"] is not None


def test_staying_dama_is_charged_once():
    review = counted(scripted(["123456m99p23478s"], "1z . . . 2z . . . 3z . . . 6s> tsumo"))
    first, *later, _ = (d for d in decisions(review["hands"], 0) if d["kind"] != "call")
    assert [(each["cost"], each["kept_up"]) for each in later] == [(0, 1)] * 2
    assert all(each["candidates"][each["played"]]["cost"] > 0.02 for each in later)
    assert [each["step"] for each in review["summary"]["mistakes"]] == [1]
    totals = review["summary"]["seats"][0]
    (hand,) = totals["hands"]
    assert (hand["mistakes"], hand["points"]) == (1, 2100)
    assert totals["placement"]["kinds"]["riichi"] == first["cost"]
    assert totals["rating"] == pytest.approx(100 * 0.5 ** (hand["cost"] / 0.05), abs=0.1)


def test_a_win_names_the_seat_that_is_liable():
    hands = ["1m 22p 34s 556677z 19p", ""]
    script = "1z 5z 0pon:55z >1m 6z 0pon:66z >1p . 7z 0pon:77z >9p . . . 2s> tsumo"
    assert counted(scripted(hands, script))["hands"][0]["steps"][-1]["pao"] == 2


def test_costs_and_luck_add_up_to_the_final_place(game):
    whole = replace(game, hands=game.hands[:1])
    whole = replace(
        whole, final_scores=final_scores(*replayed(whole.hands[0], game.rules).closing())
    )
    review = review_game(whole, lambda: Analyst(CountingValuer()), [0], "", "standard")
    account = review["summary"]["seats"][0]["placement"]
    costs = [each["cost"] or 0 for each in decisions(review["hands"], 0)]
    assert (
        account["cost"]
        == pytest.approx(sum(costs))
        == pytest.approx(sum(account["kinds"].values()))
    )
    place = ranks(whole.final_scores)[0] + 1
    assert account["start"] + account["cost"] + account["luck"] == pytest.approx(place)


def test_an_objective_sets_the_scale_of_costs(game):
    valuer = CountingValuer()
    # Its utility is in points, and a place 10,000 of them.
    valuer.objective = Objective((6000, 0, 0, -9000))
    short = replace(game, hands=game.hands[:1])
    review = review_game(short, lambda: Analyst(valuer), [0], "", "standard")
    best, *_, worst = decisions(review["hands"], 0)[0]["candidates"]
    assert worst["cost"] == pytest.approx(2 * (worst["placement"] - best["placement"]), abs=3e-4)
    assert worst["cost"] > 0.005
