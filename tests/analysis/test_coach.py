import json
import re
import shutil
import subprocess
import sys
from collections import Counter
from dataclasses import replace
from datetime import date
from statistics import fmean

import pytest
from golden.probes import BUNDLES
from typer.testing import CliRunner

from machiyomi.analysis.coach import games, reference
from machiyomi.analysis.coach.report import by_game, read_reference, report_of, select, summarise
from machiyomi.analysis.coach.schema import RATES
from machiyomi.analysis.schema import CostKind
from machiyomi.cli.main import app
from machiyomi.common.errors import MachiyomiError
from machiyomi.common.locks import owning
from machiyomi.common.translation import Language
from machiyomi.game.events import Riichi
from machiyomi.game.mjai import write_mjai
from machiyomi.viewer.coach import index_page, text_summary
from support.games import simulated_games
from support.values import CountingValuer

PLAYER = "<img src=x onerror=hit=1>"


@pytest.fixture(autouse=True)
def counting(monkeypatch):
    real = games.make_model
    monkeypatch.setattr(
        games, "make_model", lambda path, objective: real(path) if path else CountingValuer()
    )


@pytest.fixture
def logs(tmp_path):
    """Three games of one hand each. Only the player is in all of them, at seats 0, 1 and 2."""
    whole, folder = simulated_games(1)[0], tmp_path / "logs"
    folder.mkdir()
    for seat in range(3):
        names = tuple(PLAYER if each == seat else f"other {seat}{each}" for each in range(4))
        game = replace(whole, hands=(whole.hands[seat],), final_scores=None, names=names)
        (folder / f"202{seat}010100gm-00a9-0000-0000000{seat}.mjson").write_text(
            write_mjai(game), encoding="utf-8"
        )
    return folder


def run(command, *arguments):
    words = [command, *map(str, arguments), "--json", "--jobs", "1"]
    return json.loads(CliRunner().invoke(app, words, catch_exceptions=False).stdout)


def test_games_are_summed_up_and_analysed_only_once(logs, tmp_path):
    out, (*early, last) = tmp_path / "out", sorted(logs.iterdir())
    assert run("coach", *early, "--out", out)["newly_analysed"] == 2
    (logs / "cut.mjson").write_text('{"type":"start_game"}\n{"type":', encoding="utf-8")
    report = run("coach", logs, last, "--out", out)
    assert (report["player"], report["games"], report["hands"]) == (PLAYER, 3, 3)
    assert (report["newly_analysed"], report["skipped"]) == (1, 2)
    assert [game["seat"] for game in report["by_game"]] == [0, 1, 2]
    assert list(report["kinds"].values()) == sorted(report["kinds"].values(), reverse=True)
    assert 0 < report["cost_per_game"] == pytest.approx(sum(report["kinds"].values()), abs=1e-3)
    hands = simulated_games(1)[0].hands
    declared = fmean(Riichi(seat) in hands[seat] for seat in range(3))
    assert report["rates"]["riichi_rate"] == pytest.approx(declared, abs=1e-4)
    assert [period["from"] for period in report["trend"]["periods"]] == ["2020-01-01", "2021-01-01"]

    costs = [each["cost"] for each in report["worst"]]
    assert costs == sorted(costs, reverse=True) != []
    for each in report["worst"]:
        position = each["position"]
        assert each["played"]["discard"] in (*position["tiles"], position["drawn"], None)
    page = (out / "index.html").read_text(encoding="utf-8")
    assert "<img" not in page
    links = set(re.findall(r'href="(games/[^"#]+)', page))
    assert links == {f"games/{path.name}" for path in (out / "games").iterdir()}

    (out / min(links)).unlink()
    (out / ".analysed" / max(links)[6:].replace("html", "json")).write_text("[", encoding="utf-8")
    assert run("coach", logs, last, "--out", out) == report | {"newly_analysed": 2}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], r"(?s)4 names are in every game.*other 01: 1 of 1"),
        (["--player", "nobody"], r"(?s)nobody is in none.*other 03"),
        (["--seat", "0", "--bundle", BUNDLES[2]], "cannot say what a move costs"),
    ],
)
def test_without_one_player_the_candidates_are_listed(logs, tmp_path, options, message):
    with pytest.raises(MachiyomiError, match=message):
        run("coach", min(logs.iterdir()), "--out", tmp_path / "out", *options)
    assert not (tmp_path / "out").exists()


def test_pages_may_lie_among_the_logs(logs):
    for path in sorted(logs.iterdir())[1:]:
        path.unlink()
    for _ in range(2):
        assert run("coach", logs, "--seat", 0, "--out", logs / "coaching")["skipped"] == 0
    with pytest.raises(MachiyomiError, match="one of the inputs"):
        run("coach", logs, logs / "coaching/index.html", "--out", logs / "coaching")
    with owning(logs / "coaching"), pytest.raises(MachiyomiError, match="another command"):
        run("coach", logs, "--seat", 0, "--out", logs / "coaching")


def test_games_without_the_player_are_left_out(logs, tmp_path):
    report = run("coach", logs, "--out", tmp_path / "out", "--player", "OTHER 13")
    assert (report["player"], report["games"], report["without_player"]) == ("other 13", 1, 2)
    assert report["trend"] is None
    low, high = report["intervals"]["cost_per_game"]
    assert low <= report["cost_per_game"] < high


def test_a_fuller_copy_or_another_objective_is_analysed_anew(tmp_path):
    whole = replace(simulated_games(1)[0], final_scores=None)

    def coached(hands, *options):
        log = write_mjai(replace(whole, hands=whole.hands[:hands]))
        (tmp_path / f"{hands}.mjson").write_text(log, encoding="utf-8")
        report = run("coach", tmp_path, "--seat", 0, "--out", tmp_path / "out", *options)
        return report["games"], report["hands"], report["newly_analysed"]

    assert [coached(1), coached(2), coached(1)] == [(1, 1, 1), (1, 2, 1), (1, 2, 0)]
    assert coached(1, "--objective", "phoenix:7") == (1, 2, 1)


def test_only_the_coachs_own_pages_are_replaced(logs, tmp_path):
    out = tmp_path / "out"
    arguments = "coach", min(logs.iterdir()), "--seat", 0, "--out", out
    run(*arguments)
    # As the first release left it: no checksums, and records of another shape.
    (out / ".checksums").unlink()
    (record,) = (out / ".analysed").iterdir()
    record.write_text('{"key": [1, "0.1.0"], "record": {"mistakes": []}}', encoding="utf-8")
    assert run(*arguments)["newly_analysed"] == 1

    shutil.rmtree(out)
    out.mkdir()
    (out / "index.html").write_text("<!doctype html>my own", encoding="utf-8")
    with pytest.raises(MachiyomiError, match="not written by this command"):
        run(*arguments)


def record(winds=2, place=1, day=None, site="tenhou", **kinds):
    """Each kind costs 0.05 a round, unless it is given."""
    kinds = dict.fromkeys(CostKind, 0.05 * winds) | kinds
    about = {"source": "log", "page": "page", "date": day and f"{day} 21:00", "site": site}
    costs = {"kinds": kinds, "cost": sum(kinds.values()), "small_cost": 0.1, "rating": 80}
    extent = {"winds": winds, "place": place, "hands": 5 * winds, "mistakes": 1}
    return about | costs | extent | {"counts": dict.fromkeys(RATES, winds)}


def reported(records, bundle="ours", objective=None):
    spreads = dict.fromkeys(by_game([]), 0.1)
    east, south = (summarise([record(n)] * 400, spreads) | {"spreads": spreads} for n in (1, 2))
    measured = {"bundle": "ours", "east": east, "south": south, "bots": {"greedy": south}}
    return report_of("Aki", records, bundle, objective, reference=measured)


@pytest.mark.parametrize(
    ("records", "phoenix"),
    [
        ([record(1)], 0.3),
        ([record(1), record(2)], 0.45),
        ([record(2, place=None) | {"hands": 5}], 0.3),
    ],
)
def test_phoenix_figures_are_for_games_of_the_same_lengths(records, phoenix):
    assert reported(records)["phoenix"]["cost_per_game"] == pytest.approx(phoenix)


def test_east_games_get_a_verdict():
    report = reported([record(1, calls=0.2)] * 50)
    assert (report["verdicts"]["calls"], report["verdicts"]["riichi"]) == ("worse", "unclear")
    assert "clearly more than the 0.30 of Phoenix players" in text_summary(report)


@pytest.mark.parametrize(("count", "words"), [(2, "but not clearly"), (50, "clearly")])
@pytest.mark.parametrize("judge", [{}, {"bundle": "theirs"}, {"objective": "phoenix:7"}])
def test_the_costliest_kind_is_always_named(count, words, judge):
    report = reported([record(calls=0.25, riichi=0.15)] * count, **judge)
    assert list(report["kinds"])[:2] == ["calls", "riichi"]
    assert f"The costliest kind is calls, {words} ahead of riichi." in index_page(report)
    assert ("calls" in report["verdicts"]) == (not judge)


def test_records_are_selected_by_date_site_and_length():
    old, new, undated = (
        record(day="2020-01-31"),
        record(1, day="2021-06-01"),
        record(site="majsoul"),
    )
    records = [old, new, undated]
    assert select(records) == records
    assert select(records, until=date(2020, 1, 31)) == [old]
    assert select(records, since=date(2020, 2, 1)) == select(records, winds=1) == [new]
    assert select(records, site="majsoul") == [undated]


def test_the_report_needs_no_compiled_code():
    program = "import sys, machiyomi.viewer.coach; sys.exit('numba' in sys.modules)"
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize(("language", "words"), [("ja", "押し引き"), ("zh", "攻守判断")])
def test_the_report_is_translated(language, words):
    page = index_page(reported([record(push_fold=0.5)]), Language(language))
    assert words in page
    assert "Phoenix" not in page


def test_the_packaged_reference_is_of_the_packaged_bundle():
    assert read_reference()["bundle"] == games.fingerprint(None), "run coach-reference"


def test_a_reference_has_both_lengths_and_the_bots(monkeypatch, logs, tmp_path):
    whole, out = simulated_games(1)[0], tmp_path / "reference.json"
    with pytest.raises(MachiyomiError, match="0 whole East games and 0 South"):
        reference.measure([logs], None, 5, 5)
    short = [replace(whole, hands=(hand,), final_scores=None) for hand in whole.hands[:2]]
    monkeypatch.setattr(reference, "_whole_games", lambda *_: (short, short[::-1]))
    monkeypatch.setattr(reference, "_bots_games", lambda *_: enumerate(short))
    words = ["coach-reference", str(logs), "--out", str(out), "--jobs", "1"]
    assert "| Rating |" in CliRunner().invoke(app, words, catch_exceptions=False).stdout
    report = run("coach", logs, "--out", tmp_path / "out", "--reference", out)
    assert (report["phoenix"]["games"], len(report["bots"])) == (2, 4)
    with pytest.raises(MachiyomiError, match="not a file that coach-reference wrote"):
        read_reference(min(logs.iterdir()))


def test_two_agents_are_compared_costliest_first(logs, tmp_path):
    log, out = min(logs.iterdir()), tmp_path / "page.html"
    report = run("compare", "greedy", "random", log, "--out", out, "--top", "5")
    costs = [each["cost"] for each in report["positions"]]
    assert costs == sorted(costs, reverse=True)
    assert out.read_text(encoding="utf-8").count("<article") == len(costs) == 5
    assert report["gain"] > 0
    assert report["a_better"] > report["b_better"]
    for each in report["positions"]:
        assert [each["a"][key] == each["b"][key] for key in ("move", "discard")] != [True] * 2
        gap = abs(each["a"]["placement"] - each["b"]["placement"])
        assert each["cost"] == pytest.approx(gap, abs=1e-3)
    swapped = run("compare", "random", "greedy", log, "--out", out, "--top", 1)
    assert swapped["gain"] == -report["gain"]
    with pytest.raises(MachiyomiError, match="one of the inputs"):
        run("compare", "greedy", "random", logs, "--out", log)


def test_a_program_is_asked_at_the_same_decisions(logs, tmp_path):
    program = "machiyomi.agent.simple:GreedyAgent"
    report = run("compare", program, "greedy", min(logs.iterdir()), "--out", tmp_path / "a.html")
    assert (report["differences"], report["positions"]) == (0, [])
    assert report["decisions"] > 20


def on_a_phone(new_page, path):
    page = new_page(viewport={"width": 390, "height": 800})
    page.goto(path.as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    return page


def test_the_coachs_page_fits_a_phone_and_tells_its_games_apart(new_page, tmp_path):
    whole, name = simulated_games(1)[0], "W" * 60
    for number, hand in enumerate(whole.hands[:2]):
        game = replace(whole, hands=(hand,), final_scores=None, names=(name, "b", "c", "d"))
        log = tmp_path / f"2020010100gm-00a9-0000-0000000{number}.mjson"
        log.write_text(write_mjai(game), encoding="utf-8")
    run("coach", tmp_path, "--player", name, "--out", tmp_path / "out")
    page = on_a_phone(new_page, tmp_path / "out/index.html")
    assert page.locator(".games a").all_inner_texts() == [f"2020-01-01 00:00 #{n}" for n in (2, 1)]
    boxes = [cell.bounding_box() for cell in page.locator(".judged").all()]
    assert max(box["x"] + box["width"] for box in boxes) <= 390


def test_compare_names_the_agents_draws_each_tile_once_and_links_to_replays(new_page, tmp_path):
    log, out = tmp_path / "game.mjson", tmp_path / "my page #1.html"
    hand = max(simulated_games(1)[0].hands, key=lambda hand: repr(hand).count("Call("))
    game = replace(simulated_games(1)[0], hands=(hand,), final_scores=None)
    log.write_text(write_mjai(game), encoding="utf-8")
    report = run("compare", "random", "greedy", log, "--out", out, "--top", 100)
    page = on_a_phone(new_page, out)
    assert re.search(
        r"of greedy are \d\.\d+ places better than those of random", page.inner_text(".lead")
    )
    assert "greedy, better" in page.inner_text(".moves thead")

    script = "felt => [...felt.querySelectorAll('.river use, .hand use')].map(t => t.href.baseVal)"
    assert any(seat["called"] for each in report["positions"] for seat in each["position"]["seats"])
    for found, felt in zip(report["positions"], page.locator(".felt").all(), strict=True):
        drawn, seats = felt.evaluate(script), found["position"]["seats"]
        assert max(Counter(name[6:8] for name in drawn).values()) <= 4
        own = len(found["position"]["tiles"]) + bool(found["position"]["drawn"])
        lying = sum(len(s["river"]) - len(s["called"]) + sum(map(len, s["melds"])) for s in seats)
        assert len(drawn) == own + lying

    page.locator(".card a").first.click()
    page.wait_for_selector("#comparison")
    assert page.input_value("#scrubber") == str(report["positions"][0]["step"])
