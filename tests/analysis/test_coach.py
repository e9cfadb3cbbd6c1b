import json
import random
import re
from dataclasses import replace
from statistics import fmean

import pytest
from golden.probes import BUNDLES
from typer.testing import CliRunner

from machiyomi.analysis import coach
from machiyomi.analysis.coach import figures, games
from machiyomi.cli.main import app
from machiyomi.common.intervals import skewed_mean
from machiyomi.common.locks import owning
from machiyomi.game.errors import MachiyomiError
from machiyomi.game.events import Riichi
from machiyomi.game.mjai import write_mjai
from machiyomi.viewer.cards import KIND_NAMES
from machiyomi.viewer.coach import index_page, verdict, warnings
from support.games import simulated_games
from support.values import CountingValuer

PLAYER = "<img src=x onerror=hit=1>"


@pytest.fixture(autouse=True)
def counting(monkeypatch):
    real, measured = games.make_model, figures.phoenix()
    monkeypatch.setattr(coach, "phoenix", lambda: measured | {"smallest_cost": 0.02})
    monkeypatch.setattr(games, "make_model", lambda path: real(path) if path else CountingValuer())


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
    assert list(report["kinds"]) == list(KIND_NAMES)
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


@pytest.mark.parametrize("size", [1, 5, 40])
def test_intervals_cover_skewed_costs_that_are_mostly_zero(size):
    generator, covered = random.Random(size), 0
    for _ in range(600):
        values = [generator.expovariate(1) * (generator.random() < 0.25) for _ in range(size)]
        _, low, high = skewed_mean(values, 0.66)
        covered += low <= 0.25 <= high
    assert covered / 600 >= 0.93


def test_only_costly_mistakes_count_and_the_rest_is_shown_apart():
    mistakes = [[0.2, "riichi"], [0.06, "calls"], [0.05, "riichi"], [0.03, "calls"]]
    game = figures.costed({"mistakes": mistakes, "every_cost": 0.5}, 0.05)
    assert (game["cost"], game["small_cost"], game["mistakes"]) == (0.31, 0.19, 3)
    assert {k: v for k, v in game["kinds"].items() if v} == {"riichi": 0.25, "calls": 0.06}


def made_up(count, push_fold, winds=2, same_bundle=True):
    """A player, and Phoenix players who lose 0.1 a game in each kind."""
    spreads = dict.fromkeys((figures.TOTAL, figures.SMALL, *figures.KINDS), 0.1)

    def records(count, push_fold):
        kinds = dict.fromkeys(figures.KINDS, 0.1) | {"push_fold": push_fold}
        record = {"kinds": kinds, "cost": sum(kinds.values()), "hands": 10, "winds": winds}
        record |= {"counts": dict.fromkeys(games.RATES, 2), "date": None, "place": 1}
        return [
            record | {"source": "log", "page": "page", "mistakes": 0, "small_cost": 0.3}
        ] * count

    phoenix = figures.summarise(records(400, 0.1), spreads)
    return figures.summarise(played := records(count, push_fold), spreads) | {
        "player": "Aki",
        "by_game": played,
        "trend": None,
        "worst": [],
        "skipped": 0,
        "without_player": 0,
        "smallest_cost": 0.05,
        "first_skipped": [],
        "phoenix": phoenix | {"winds": 2, "same_bundle": same_bundle},
    }


def test_only_enough_games_of_the_same_kind_and_bundle_get_a_verdict():
    assert verdict(made_up(3, 0.15)).endswith("not enough to show a difference.")
    assert verdict(made_up(50, 0.15)).endswith("Most to gain: push or fold.")
    assert ">worse<" in index_page(made_up(50, 0.15))
    for unlike, word in (({"same_bundle": False}, "another bundle"), ({"winds": 1}, "length")):
        report = made_up(50, 0.15, **unlike)
        assert word in warnings(report)[0]
        assert ">worse<" not in index_page(report)


def test_two_agents_are_compared_costliest_first(logs, tmp_path):
    log, out = min(logs.iterdir()), tmp_path / "page.html"
    report = run("compare", "greedy", "random", log, "--out", out, "--top", "5")
    costs = [each["cost"] for each in report["positions"]]
    assert costs == sorted(costs, reverse=True)
    assert out.read_text(encoding="utf-8").count("<article") == len(costs) == 5
    assert report["gain"] > 0
    assert report["a_better"] > report["b_better"]
    for each in report["positions"]:
        assert each["a"]["move"] != each["b"]["move"]
        gap = abs(each["a"]["placement"] - each["b"]["placement"])
        assert each["cost"] == pytest.approx(gap, abs=1e-3)
    assert run("compare", "random", "greedy", log, "--out", out)["gain"] == -report["gain"]
    with pytest.raises(MachiyomiError, match="one of the inputs"):
        run("compare", "greedy", "random", logs, "--out", log)


def test_a_program_is_asked_at_the_same_decisions(logs, tmp_path):
    program = "machiyomi.agent.simple:GreedyAgent"
    report = run("compare", program, "greedy", min(logs.iterdir()), "--out", tmp_path / "a.html")
    assert (report["differences"], report["positions"]) == (0, [])
    assert report["decisions"] > 20
