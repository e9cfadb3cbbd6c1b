import json
import multiprocessing
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import pytest
from typer.testing import CliRunner

from machiyomi.agent.simple import GreedyAgent
from machiyomi.arena.luck import control as luck
from machiyomi.arena.match import resuming, sequential
from machiyomi.arena.match import run as match
from machiyomi.arena.players import entrants
from machiyomi.cli import arena as command
from machiyomi.cli.main import app
from machiyomi.common import workers
from machiyomi.common.locks import owning
from machiyomi.game.errors import MachiyomiError

MATCH = ("greedy", "random", "--east", "--no-luck")


def run(*arguments):
    return CliRunner().invoke(app, [*map(str, arguments)], catch_exceptions=False)


def arena(*arguments, jobs=1):
    return run("arena", *arguments, "--jobs", jobs)


def files(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("[!.]*.*")}


@pytest.fixture
def base_install(monkeypatch):
    for module in ("matplotlib", "mlflow", "pandas"):
        monkeypatch.setitem(sys.modules, module, None)
    monkeypatch.setattr(command, "find_spec", lambda name: None)


@pytest.fixture
def played(tmp_path, base_install):
    assert arena(*MATCH, "--games", 3, "--out", tmp_path / "match").exit_code == 0
    return tmp_path / "match"


def test_a_match_prints_its_figures_and_saves_games_that_check_accepts(played):
    text = arena("--summary", "--out", played, "--room", "tokujou").stdout
    assert text.startswith("greedy against three of random: 4 East games (1 deal ")
    for words in ("1st", "4th", "Mean rank", "Deal-in rate", "Call rate", "tokujou", "95%"):
        assert words in text
    scores = [
        game["scores"] for game in json.loads((played / "deals/000000.json").read_text())["games"]
    ]
    for form in ("mjlog", "mjai"):
        verdicts = map(json.loads, run("check", played / form, "--json").stdout.splitlines())
        assert [verdict["final_scores"] for verdict in verdicts] == scores
    assert run("check", played).exit_code == 0


def test_resuming_extending_and_more_jobs_end_in_the_same_files(played, tmp_path):
    arena(*MATCH, "--games", 12, "--out", tmp_path / "whole", jobs=2)
    first = played / "deals/000000.json"
    before = first.stat().st_ino
    arena(*MATCH, "--games", 12, "--out", played)
    (played / "deals/000001.json").unlink()
    arena(*MATCH, "--games", 12, "--out", played)
    assert first.stat().st_ino == before
    assert files(played) == files(tmp_path / "whole")


def test_spawned_workers_and_dask_play_the_same_match(played, tmp_path, monkeypatch):
    spawning = partial(ProcessPoolExecutor, mp_context=multiprocessing.get_context("spawn"))
    monkeypatch.setattr(workers, "ProcessPoolExecutor", spawning)
    arena(*MATCH, "--games", 8, "--out", played, jobs=2)
    monkeypatch.delitem(sys.modules, "pandas")
    from distributed import LocalCluster

    options = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=1, processes=False, **options) as cluster:
        address = cluster.scheduler_address
        arena(*MATCH, "--games", 8, "--out", tmp_path / "dask", "--scheduler", address)
    assert files(played) == files(tmp_path / "dask")


def test_a_match_stopped_in_the_middle_of_a_batch_resumes(played, tmp_path, monkeypatch):
    arena(*MATCH, "--games", 16, "--out", played)
    arguments = *MATCH, "--games", 16, "--batch", 3, "--out", tmp_path / "stopped"
    save = match.save_deal
    with monkeypatch.context() as patch:
        patch.setattr(match, "save_deal", lambda *deal: (save(*deal), sys.exit(9)))
        assert arena(*arguments).exit_code == 9
    assert len(list(tmp_path.glob("stopped/deals/*"))) == 1
    arena(*arguments)
    assert files(played) == files(tmp_path / "stopped")


def test_a_folder_takes_one_match_at_a_time_even_before_its_first_deal(tmp_path):
    with owning(tmp_path), pytest.raises(MachiyomiError, match="another command is writing"):
        arena(*MATCH, "--out", tmp_path)
    assert not files(tmp_path)


def test_until_decided_stops_at_the_same_deal_however_it_is_played(played, tmp_path, monkeypatch):
    monkeypatch.setattr(sequential, "_NEEDED", sequential._NEEDED / 8)
    assert "more games if it goes on as it has" in arena("--summary", "--out", played).stdout
    text = arena(*MATCH, "--until-decided", "--out", played).stdout
    games = 4 * len(list(played.glob("deals/*")))
    assert f"Decided after {games} games: the challenger's mean rank is better" in text
    arena(*MATCH, "--until-decided", "--batch", 2, "--out", tmp_path / "wide", jobs=2)
    arena(*MATCH, "--until-decided", "--out", played)
    assert files(played) == files(tmp_path / "wide")


def test_luck_is_stored_with_each_game_and_shown_beside_the_plain_rank(played, monkeypatch):
    monkeypatch.setattr(luck, "luck_by", lambda _: lambda game: [0.6, 0.2, 0.2, 0.2])
    assert "without luck" not in arena("--summary", "--out", played).stdout
    content = json.loads(arena(*MATCH[:3], "--games", 8, "--out", played, "--json").stdout)
    plain, adjusted = (content["challenger"][name] for name in ("mean_rank", "adjusted_rank"))
    assert adjusted["value"] == pytest.approx(plain["value"] + 1.2 / 8)
    assert content["luck"]["deals"] == 1
    assert "without luck" in arena("--summary", "--out", played).stdout


def test_a_comparison_with_another_match(played, tmp_path):
    arguments = ("random", "random", "--east", "--games", 8, "--out", tmp_path / "other")
    content = json.loads(arena(*arguments, "--against", played, "--json").stdout)
    assert (content["games"], content["against"]["deals"]) == (8, 1)
    assert content["against"]["differences"]["win_rate"]["value"] < -0.2
    assert "Deal-ins cut by" in arena(*arguments, "--against", played, "--summary").stdout


def test_a_match_that_could_not_be_compared_is_not_played(played, tmp_path):
    with pytest.raises(MachiyomiError, match=r"different deals \(seed: 1, 0\)"):
        arena(*MATCH, "--seed", 1, "--out", tmp_path / "other", "--against", played)
    assert not (tmp_path / "other").exists()


def test_self_play_says_how_many_games_are_distinct(tmp_path, monkeypatch, base_install):
    monkeypatch.chdir(tmp_path)
    text = arena("greedy", "greedy", "--east", "--games", 8, "--no-save-games").stdout
    assert "2 distinct games" in text
    folder = tmp_path / "data/arena/greedy-vs-greedy-east-0"
    assert {path.name for path in folder.glob("[!.]*")} == {"match.json", "deals", "summary.json"}


def test_a_void_deal_fails_the_command_and_is_listed(tmp_path, monkeypatch, base_install):
    (tmp_path / "flaky.py").write_text(
        "import os\n"
        "class Flaky:\n"
        "    def choose(self, seat, moves):\n"
        "        if not os.path.exists('failed'):\n"
        "            os.mkdir('failed')\n"
        "            raise RuntimeError('bad luck')\n"
        "        return moves[-1]\n"
    )
    monkeypatch.chdir(tmp_path)
    result = arena("flaky:Flaky", "greedy", "--east", "--games", 8)
    assert result.exit_code == 1
    assert "4 East games" in result.stdout
    assert "challenger flaky:Flaky failed: RuntimeError: bad luck" in result.stdout


@pytest.mark.parametrize(
    ("damage", "arguments", "cause"),
    [
        (None, (*MATCH, "--seed", 1), r"holds another match \(seed: 0, not 1\)"),
        (None, ("random", "random", "--east"), r"\(challenger: greedy, not random\)"),
        (None, (*MATCH, "--objective", "phoenix:7"), r"\(objective: None, not phoenix:7\)"),
        ('{"version": 1, "gam', ("--summary",), "000000.json is damaged"),
        ('{"version": 1, "games": []}', ("--summary",), "000000.json is damaged"),
        ('{"version": 2}', ("--summary",), "is of format 2"),
    ],
)
def test_a_folder_that_does_not_fit_is_left_alone(played, damage, arguments, cause):
    if damage:
        (played / "deals/000000.json").write_text(damage)
    before = files(played)
    with pytest.raises(MachiyomiError, match=cause):
        arena(*arguments, "--out", played)
    assert files(played) == before


def test_a_summary_that_was_edited_is_kept(played):
    (played / "summary.json").write_text("mine")
    with pytest.raises(MachiyomiError, match=r"summary\.json has been changed"):
        arena(*MATCH, "--games", 8, "--out", played)
    assert len(list(played.glob("deals/*"))) == 1


@pytest.mark.parametrize("name", ["my_bot.py:Mine", f'mjai:"{sys.executable}" my_bot.py'])
def test_stored_games_of_a_users_bot_count_only_on_their_word(name, played, monkeypatch):
    """Greedy stands in for the bot, since starting it is slow."""
    monkeypatch.setattr(entrants.Program, "shared_agent", lambda _: GreedyAgent())
    monkeypatch.chdir(played.parent)
    Path("my_bot.py").write_text("import helper")

    def games(*more):
        return json.loads(arena(name, *MATCH[1:], "--json", *more).stdout)["games"]

    assert [games("--games", 8), games("--games", 4), games("--summary")] == [8, 4, 4]
    assert games("--games", 8, "--resume") == 8
    first, second = sorted(Path("data/arena").iterdir())
    assert second.name == f"{first.name}.2"
    with pytest.raises(MachiyomiError, match=r"may have changed .* give --resume"):
        games("--out", first)
    Path("my_bot.py").write_text("import another")
    with pytest.raises(MachiyomiError, match=r"holds another match \(challenger_checksum"):
        games("--out", first, "--resume")


def test_stored_games_of_a_built_in_agent_do_not_outlive_its_code(played, monkeypatch):
    monkeypatch.setattr(resuming, "checksum_of_packages", lambda *_: "edited")
    with pytest.raises(MachiyomiError, match="games of greedy, which may have changed"):
        arena(*MATCH, "--games", 4, "--out", played)
    assert arena(*MATCH, "--games", 4, "--out", played, "--resume").exit_code == 0


def test_a_folder_of_other_files_is_refused(tmp_path):
    (tmp_path / "summary.json").write_text("mine")
    with pytest.raises(MachiyomiError, match="holds other files"):
        arena(*MATCH, "--out", tmp_path)
    with pytest.raises(MachiyomiError, match="not a match's folder"):
        arena("--summary", "--out", tmp_path)


def test_the_train_extra_adds_a_plot_and_an_mlflow_run(tmp_path, monkeypatch):
    import mlflow

    uri = f"sqlite:///{tmp_path}/elsewhere.db"
    monkeypatch.setenv("MLFLOW_TRACKING_URI", uri)
    monkeypatch.chdir(tmp_path)
    content = json.loads(arena(*MATCH, "--games", 8, "--out", "match", "--json").stdout)
    assert (tmp_path / "match/convergence.png").read_bytes().startswith(b"\x89PNG")
    client = mlflow.MlflowClient(uri)
    (logged,) = client.search_runs([each.experiment_id for each in client.search_experiments()])
    assert logged.data.params["field"] == "random"
    assert logged.data.metrics["challenger.win_rate"] == content["challenger"]["win_rate"]["value"]
    assert len(client.list_artifacts(logged.info.run_id)) == 2
