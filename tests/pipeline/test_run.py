"""One tiny run of the whole pipeline, and what can be done with its work folder."""

import json
import logging
import re
import shutil
import sqlite3
import subprocess
import sys
import zipfile
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
import torch
import yaml
from dvc.repo import Repo
from golden.probes import BUNDLES, FILES, run

from machiyomi.agent.bundle import in_batches, load_bundle
from machiyomi.agent.levels import standard_agent
from machiyomi.agent.simple import GreedyAgent
from machiyomi.arena.play import play_game
from machiyomi.common.errors import MachiyomiError
from machiyomi.common.locks import owning
from machiyomi.crawler.collections import read_logs
from machiyomi.features.inputs.moves import input_names
from machiyomi.features.tables.shards import Shard, shard_names
from machiyomi.game.events import Call, CallType
from machiyomi.game.replay import verify
from machiyomi.game.scoring.settlement import ranks
from machiyomi.game.view import View
from machiyomi.models import recipe
from machiyomi.models.evaluation.overlap import TrainingGames
from machiyomi.models.evaluation.rows import OUTCOME_TASKS, task_rows
from machiyomi.models.evaluation.summary import TASKS
from machiyomi.models.export.graphs import onnx_weights
from machiyomi.models.export.packing import check_parity
from machiyomi.models.legacy.version3 import Moves
from machiyomi.models.recipe import NetworkRecipe
from machiyomi.models.registry import RECIPES
from machiyomi.models.training.fine_tuning import earlier_games, earlier_network
from machiyomi.models.training.store import ModelStore
from support.tiny import FIRST_BUNDLE, TINY_PARAMS, machiyomi
from support.training import two_processes

ROOT = Path(__file__).parents[2]
GAMES = 30
NETWORKS = [r.name for r in RECIPES.values() if isinstance(r, NetworkRecipe) and r.fine_tunes]
GRAPHS = [*NETWORKS, "baselines"]
TINY = "--params", "params.yaml", "--jobs", 1


@pytest.fixture(autouse=True)
def _in_this_process(caplog):
    """Most commands run here, as a new process spends longer on imports than on its work."""
    caplog.set_level(logging.INFO, "machiyomi")
    yield
    torch.set_flush_denormal(False)


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("対局 run")
    (home / "params.yaml").write_text(TINY_PARAMS)
    run("simulate", "--out", "logs", "--games", GAMES, "--jobs", 1, cwd=home)
    options = "--work", "work", "--params", "params.yaml", "--jobs", 2
    result = machiyomi("run", "logs", *options, cwd=home)
    (home / "stdout.txt").write_text(result.stdout)
    return home


@pytest.fixture
def traced_once(home, monkeypatch):
    """A network that is exported again gets the graph that it got before: tracing is slow."""
    graphs = [load_bundle(home / "work/bundle.zip").files[f"{x}.onnx"] for x in GRAPHS]
    export = recipe.network_onnx

    def network_onnx(network, *arguments):
        ours = {k: v for k, v in network.state_dict().items() if k != "in_self_play"}
        for graph, theirs in zip(graphs, map(onnx_weights, graphs), strict=True):
            if all(key in theirs and torch.equal(ours[key], theirs[key]) for key in ours):
                return graph
        return export(network, *arguments)

    monkeypatch.setattr(recipe, "network_onnx", network_onnx)


def test_every_task_is_scored_beside_a_baseline(home):
    metrics = json.loads((home / "work/metrics.json").read_text())
    assert set(metrics["tasks"]) == set(TASKS)
    for name, task in metrics["tasks"].items():
        assert "bundle" in task["models"]
        assert task["differences"] or name in ("win", "deal_in")
    assert metrics == load_bundle(home / "work/bundle.zip").manifest["metrics"]
    assert "Danger against riichi" in (home / "stdout.txt").read_text()


def test_the_policy_learns(home):
    discard = json.loads((home / "work/metrics.json").read_text())["tasks"]["discard"]
    assert discard["differences"]["uniform"]["log_loss"]["value"] < -0.2


def test_the_bundle_holds_no_pickle_and_has_a_card(home):
    names = zipfile.ZipFile(home / "work/bundle.zip").namelist()
    assert {Path(name).suffix for name in names} == {".onnx", ".json", ".md"}
    assert "Tenhou's terms" in load_bundle(home / "work/bundle.zip").card
    for content in load_bundle(home / "work/bundle.zip").files.values():
        assert b"site-packages" not in content, "no path of this machine's"


def test_the_report_stands_alone(home):
    page = (home / "work/report.html").read_text()
    assert page.count('src="data:image/svg+xml') >= 10
    assert not re.search(r'(src|href)="(?!data:)', page)


def test_the_bundle_plays_a_legal_game(home):
    agent = standard_agent(load_bundle(home / "work/bundle.zip"))
    game = play_game([agent, GreedyAgent(), GreedyAgent(), GreedyAgent()], 1)
    verify(game)
    assert game.final_scores is not None


def test_predictions_are_what_the_bot_says_at_the_table(home, tmp_path):
    log, bundle = min((home / "logs").glob("*.xml")), home / "work/bundle.zip"
    run("predict", log, "--bundle", bundle, "--out", tmp_path, "--jobs", 1)
    agent, view, said = standard_agent(load_bundle(bundle)), View(0), defaultdict(list)
    for event in (event for hand in next(read_logs([log])).game().hands for event in hand):
        view.apply(event)
        if len(moves := view.seat.legal_moves()) > 1:
            values = agent.values(view.seat, moves)
            for task, kind in (("chi", CallType.CHI), ("pon", CallType.PON)):
                calls = (x for x in values if type(x.move) is Call and x.move.type == kind)
                said[task].append(np.clip(sum(x.preference for x in calls), 0.001, 0.999))
            for task in OUTCOME_TASKS:
                said[task] += (getattr(x, task) for x in values)
            said["discard"] += agent.discard_preferences(view.seat).values()
    for task, theirs in said.items():
        rows = pd.read_parquet(tmp_path / f"{task}.parquet").query("seat == 0")
        gaps = abs(rows.prediction.to_numpy()[:, None] - theirs).min(1)
        assert np.mean(gaps < 2e-6) > 0.9, task  # Not where it could also have won.


def test_outcomes_are_labelled_as_the_hands_and_games_ended(home):
    tables = home / "work/tables"
    shard = Shard(tables, shard_names(tables)[0])
    rows = {
        task: pd.DataFrame({**x.keys(), "label": x.label})
        for task, x in task_rows(shard).items()
        if task in OUTCOME_TASKS
    }
    wins = pd.read_parquet(tables / "wins")
    rons = wins.query("seat != source").assign(seat=wins.source)
    for task, ended in (("win", wins), ("deal_in", rons)):
        players = set(zip(ended.game, ended.hand, ended.seat, strict=True))
        assert all(
            x.label == ((x.game, x.hand, x.seat) in players) for x in rows[task].itertuples()
        )
    scores = pd.read_parquet(tables / "games").set_index("game").final_scores
    for row in rows["placement"].drop_duplicates(["game", "seat"]).itertuples():
        assert row.label == 1 + ranks(scores[row.game])[row.seat]


def test_each_training_is_in_mlflow(home):
    with sqlite3.connect(home / "work/mlflow.db") as store:
        query = "select count(distinct run_uuid) from {} where key = ?"
        assert store.execute(query.format("params"), ["seed"]).fetchone() == (len(RECIPES),)
        curves = store.execute(query.format("metrics"), ["validation_loss"]).fetchone()
    assert curves == (len(NETWORKS) + 1,)
    assert list((home / "work/mlartifacts").rglob("bundle.zip"))


def test_the_export_check_notices_a_model_that_differs(home):
    store, bundle = ModelStore(home / "work/models"), load_bundle(home / "work/bundle.zip")
    tables = home / "work/tables"
    inputs = RECIPES["forests"].sample_inputs(store, Shard(tables, shard_names(tables)[0]), "chi")
    assert check_parity(store, "chi", bundle.files["chi.onnx"], inputs) < 1e-4
    with pytest.raises(MachiyomiError, match="exported chi model differs"):
        check_parity(store, "chi", bundle.files["pon.onnx"], inputs)


@pytest.mark.parametrize("name", ["danger", "reader", "blend", "outcomes", "placement"])
def test_an_exported_row_is_the_same_to_the_bit_in_any_batch(home, name):
    bundle, tables = load_bundle(home / "work/bundle.zip"), home / "work/tables"
    batch = RECIPES[name].sample_inputs(bundle, Shard(tables, shard_names(tables)[0]), name)[0]
    together = in_batches(bundle[name], *batch)
    for rows in (slice(0, 1), slice(5, 12)):
        apart = in_batches(bundle[name], *(array[rows] for array in batch))
        assert all(np.array_equal(x[rows], y) for x, y in zip(together, apart, strict=True))


def with_tables(home, work):
    """The MLflow database comes too, as making one is slow."""
    shutil.copytree(home / "work/tables", work / "tables")
    shutil.copy(home / "work/mlflow.db", work)


@pytest.mark.parametrize("name", NETWORKS)
def test_a_bundle_and_its_work_folder_hold_the_same_weights(home, name):
    sources = home / "work/bundle.zip", home / "work"
    bundled, trained = (earlier_network(RECIPES[name], each).network for each in sources)
    for key in bundled.state_dict().keys() - {"in_self_play"}:
        assert torch.equal(bundled.state_dict()[key], trained.state_dict()[key])


def test_a_later_stage_keeps_the_size_and_records_every_stage_before_it(home, tmp_path, caplog):
    """One command, from a settings file whose preset has a wider policy than the bundle."""
    first, kept = home / "work/bundle.zip", [name for name in RECIPES if name != "moves"]
    params = {
        "split": yaml.safe_load(TINY_PARAMS)["split"],
        "moves": {"share": 0.02, "learning_rate": 1e-12},
        "origin": "The | same logs",
        "base": str(first),
        "keep": kept,
        "improve": {"rounds": 0, "proof_games": 0},
        "coach_reference": {"games": 7},
    }
    (tmp_path / "later.yaml").write_text(yaml.safe_dump(params))
    with_tables(home, tmp_path)
    options = "--params", tmp_path / "later.yaml", "--from", first, "--jobs", 1
    options += "--test", min((home / "logs").glob("*.xml"))
    with patch("machiyomi.pipeline.run.measure", return_value={"south": {}}) as measure:
        run("run", home / "logs", "--work", tmp_path, *options)
    assert "keeping its width of 32" in caplog.text
    tuned, given = (ModelStore(work / "models").load("moves") for work in (tmp_path, home / "work"))
    for ours, theirs in zip(tuned.parameters(), given.parameters(), strict=True):
        assert torch.allclose(ours, theirs, atol=1e-7)

    last, before = load_bundle(tmp_path / "improved/bundle.zip"), load_bundle(first)
    training = last.manifest["training"]
    assert training["moves"]["earlier"] == before.manifest["training"]["moves"]
    assert all(training[name] == before.manifest["training"][name] for name in kept)
    assert (training["moves"]["settings"]["width"], training["moves"]["processes"]) == (32, 1)
    assert training["moves"]["precision"] in ("float32", "bfloat16")
    assert r"The \| same logs" in last.card
    assert "| moves, before that |" in last.card
    assert measure.call_args.args[1:3] == (last.path, 7)
    assert measure.call_args.kwargs["skipped"] == TrainingGames.of_bundle(last).games
    assert json.loads((tmp_path / "coach-reference.json").read_text()) == {"south": {}}


def test_a_network_of_another_design_is_trained_afresh_with_a_notice(home, tmp_path, caplog):
    with_tables(home, tmp_path)
    run("train", "--work", tmp_path, "--only=placement", *TINY, "--from", FIRST_BUNDLE, cwd=home)
    assert re.search(r"placement: training afresh, as \S+1\.zip has none of", caplog.text)
    fit = {name for name in NETWORKS if earlier_network(RECIPES[name], FIRST_BUNDLE)}
    assert fit == {"reader"}
    assert earlier_network(RECIPES["blend"], BUNDLES[2])


def store_as_released(work, name, weights, record, version):
    (folder := work / "models" / name).mkdir(parents=True, exist_ok=True)
    torch.save(weights, folder / "model.pt")
    record = record | {"feature_version": version, "fingerprint": name, "needs": {}}
    (folder / "record.json").write_text(json.dumps(record))


def test_a_work_folder_of_feature_version_1_exports(home, tmp_path):
    """Its networks of earlier designs, that is. A base saves the time of tracing the others."""
    first, log = load_bundle(FIRST_BUNDLE), min((home / "logs").glob("*.xml"))
    with_tables(home, tmp_path)
    today = ModelStore(home / "work/models").record("danger")
    for name in ("danger", "blend", "policy"):
        record = first.manifest["training"][name] | {key: today[key] for key in ("data", "split")}
        store_as_released(tmp_path, name, onnx_weights(first.files[f"{name}.onnx"]), record, 1)
    run("export", "--work", tmp_path, "--base", BUNDLES[2], "--test", log, "--jobs", 1)
    exported, tables = load_bundle(tmp_path / "bundle.zip"), home / "work/tables"
    assert exported.manifest["feature_version"] == 2
    store, shard = ModelStore(tmp_path / "models"), Shard(tables, shard_names(tables)[0])
    for name in ("danger", "blend", "policy"):
        inputs = store.recipe(name).sample_inputs(first, shard, name)[0]
        assert exported[name](*inputs)[0] == pytest.approx(first[name](*inputs)[0], abs=1e-3)


def test_a_work_folder_of_feature_version_3_exports_and_is_not_fine_tuned(
    home, tmp_path, traced_once
):
    with_tables(home, tmp_path)
    later = shutil.ignore_patterns("outcomes", "mixture")
    shutil.copytree(home / "work/models", tmp_path / "models", ignore=later)
    joint = Moves({name: len(each) for name, each in input_names().items()})
    record = ModelStore(tmp_path / "models").record("moves")
    store_as_released(tmp_path, "moves", joint.state_dict(), record, 3)
    run("export", "--work", tmp_path, "--test", min((home / "logs").glob("*.xml")), "--jobs", 1)
    manifest = load_bundle(tmp_path / "bundle.zip").manifest
    assert (manifest["feature_version"], "win" in manifest["metrics"]["tasks"]) == (3, True)
    assert earlier_network(RECIPES["moves"], tmp_path / "bundle.zip") is None
    with pytest.raises(MachiyomiError, match="moves: of an earlier design; train it again"):
        run("train", "--work", tmp_path, "--only=outcomes", *TINY, cwd=home)


@pytest.mark.posix
def test_train_runs_as_two_processes_of_which_one_writes(home, tmp_path):
    with_tables(home, tmp_path)
    command = "machiyomi", "train", "--work", tmp_path, "--only=placement", "--only=scaling", *TINY
    (first, code), (second, other_code) = two_processes(*command, cwd=home)
    assert (code, other_code) == (0, 0), first + second
    assert ("placement: step" in first, "placement" in second) == (True, False)
    assert ModelStore(tmp_path / "models").record("placement")["processes"] == 2


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("evaluate logs --out", "metrics.json"),
        ("evaluate logs --out", "report.html"),
        ("run logs --work", "bundle.zip"),
        ("export --work", "bundle.zip"),
        ("experiment --work work --only pon --out", "report.html"),
    ],
)
def test_a_file_of_the_users_is_left_alone(home, tmp_path, command, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(MachiyomiError, match=f"{name} was not written by this command"):
        run(*command.split(), tmp_path, cwd=home)
    assert (tmp_path / name).read_text() == "mine"


def test_games_are_known_only_as_far_as_every_earlier_model_lists_its_own(home):
    tables = home / "work/tables"
    listed = TrainingGames.of_bundle(load_bundle(home / "work/bundle.zip"))
    assert listed == earlier_games(home / "work", tables)
    assert listed.complete
    assert not (listed | earlier_games(BUNDLES[2], FILES / "tables")).complete


def test_a_bundle_differs_from_itself_by_nothing_and_knows_its_training_games(home, caplog):
    games = pq.read_table(home / "work/tables/games").sort_by("bucket")["source"].to_pylist()
    bundles = "--bundle", "work/bundle.zip", "--against", "work/bundle.zip"
    printed = run("evaluate", games[0], *games[-2:], *bundles, "--json", "--jobs", 1, cwd=home)
    metrics = json.loads(printed)
    assert (metrics["games"], metrics["trained_on"]["bundle"]) == (3, 2)
    assert "2 of these 3 games were in the training data of" in caplog.text
    assert json.loads((home / "work/metrics.json").read_text())["trained_on"] == {"bundle": 0}
    difference = metrics["tasks"]["tenpai_closed"]["differences"]["other bundle"]["log_loss"]
    assert difference["value"] == 0


def test_a_seed_gives_the_same_models_with_any_jobs_and_a_rerun_trains_nothing(
    home, tmp_path, caplog, monkeypatch
):
    shutil.copy(home / "work/mlflow.db", home / "elsewhere.db")
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{home / 'elsewhere.db'}")
    shutil.copytree(home / "work/tables", tmp_path / "tables")
    again = shutil.ignore_patterns("moves", "placement")
    shutil.copytree(home / "work/models", tmp_path / "models", ignore=again)
    run("train", "--work", tmp_path, *TINY, cwd=home)
    assert caplog.text.count("up to date") == len(RECIPES) - 2
    for file in ("models/moves/model.pt", "models/placement/model.pt"):
        assert (tmp_path / file).read_bytes() == (home / "work" / file).read_bytes()
    assert not (tmp_path / "mlflow.db").exists()


def test_a_run_that_a_kill_kept_from_mlflow_is_logged_by_the_next_train(home, tmp_path):
    def runs():
        with closing(sqlite3.connect(tmp_path / "mlflow.db")) as store:
            return store.execute(
                "select count(*) from runs where name = 'train placement'"
            ).fetchone()

    with_tables(home, tmp_path)
    arguments = "train", "--work", tmp_path, "--only", "placement", *TINY
    with patch("machiyomi.models.training.run._track", side_effect=SystemExit(0)):
        run(*arguments, cwd=home)
    assert runs() == (1,)
    for _ in range(2):
        run(*arguments, cwd=home)
        assert runs() == (2,)


@pytest.mark.parametrize(
    "command",
    [
        "run logs --work work",
        "train --work work",
        "export --work work",
        "evaluate --work work",
        "evaluate logs --out work",
        "predict logs --out work",
    ],
)
def test_one_command_at_a_time_writes_to_a_folder(home, command):
    with owning(home / "work"), pytest.raises(MachiyomiError, match="another command is writing"):
        run(*command.split(), cwd=home)


@pytest.mark.parametrize(
    "command",
    [
        "run logs --work work --from work/bundle.zip",
        "train --work work --from work",
        "export --work work --base work/bundle.zip",
        "evaluate work/report.html --out work",
        "experiment --work work --out work",
    ],
)
def test_no_stage_writes_over_its_input(home, command):
    with pytest.raises(MachiyomiError, match=r"input|would be lost"):
        run(*command.split(), cwd=home)


def test_too_few_games_are_named_as_the_cause(home, tmp_path):
    with pytest.raises(MachiyomiError, match=r"^too few games to train: 1 in"):
        run("run", min((home / "logs").glob("*.xml")), "--work", tmp_path, "--jobs", 1)


def test_the_guide_to_adding_an_input(home, tmp_path):
    """Its one edit is made in a copy of the file, which a new process imports instead."""
    guide = (ROOT / "docs/research.md").read_text(encoding="utf-8")
    before, added = re.findall(r"```diff\n (.*\n)\+(.*\n)", guide)[0]
    source = (ROOT / "features/inputs/danger.py").read_text(encoding="utf-8")
    (tmp_path / "danger.py").write_text(source.replace(before, before + added), encoding="utf-8")
    shutil.copy(home / "work/mlflow.db", tmp_path)
    script = f"""
import machiyomi.features.inputs as inputs
inputs.__path__.insert(0, {str(tmp_path)!r})
from machiyomi.cli.main import app
app(["experiment", "--work=work", "--out", {str(tmp_path)!r}, "--jobs=1"], standalone_mode=False)
app(["evaluate", {str(min((home / "logs").glob("*.xml")))!r}, "--jobs=1"])
"""
    result = subprocess.run(
        [sys.executable, "-c", script], cwd=home, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    assert "On 1 game" in result.stdout, "the packaged bundle is scored"
    assert re.search(r"\| Danger against riichi \| AUC .* other bundle ", result.stdout)
    assert {path.parent.name for path in tmp_path.glob("models/*/record.json")} == {
        "danger",
        "blend",
    }
    with zipfile.ZipFile(tmp_path / "bundle.zip") as bundle:
        inputs = json.loads(bundle.read("manifest.json"))["inputs"]
    assert added.split('"')[1] == inputs["danger"]["facts"][-1]
    with pytest.raises(MachiyomiError, match="which this machiyomi does not compute"):
        load_bundle(tmp_path / "bundle.zip")


def test_an_experiment_trains_only_what_changed(home, tmp_path):
    with pytest.raises(MachiyomiError, match="no model's inputs, code or settings differ"):
        run("experiment", "--work", "work", "--out", tmp_path, cwd=home)
    shutil.copy(home / "work/mlflow.db", tmp_path)
    options = "--out", tmp_path, "--only", "pon", "--seed", 1, "--json", "--jobs", 1
    options += "--test", min((home / "logs").glob("*.xml"))
    tasks = json.loads(run("experiment", "--work", "work", *options, cwd=home))["tasks"]
    assert "danger_riichi" not in tasks
    old, new = (load_bundle(each / "bundle.zip").files for each in (home / "work", tmp_path))
    assert {name for name in new if new[name] != old[name]} == {"pon.onnx", "README.md"}
    forests = load_bundle(tmp_path / "bundle.zip").manifest["training"]["forests"]
    assert (forests["seed"], forests["earlier"]["seed"], len(forests["forests"])) == (1, 0, 4)


def test_dvc_reruns_only_what_a_change_touches(home, tmp_path, monkeypatch, traced_once, caplog):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DVC_NO_ANALYTICS", "1")
    monkeypatch.setenv("DVC_SITE_CACHE_DIR", str(tmp_path / ".dvc/site"))
    stages = yaml.safe_load(Path(shutil.copy(ROOT / "dvc.yaml", ".")).read_text())["stages"]
    for folder in {path.split("/")[0] for x in stages.values() for path in x.get("deps", ())}:
        if folder not in ("data", "${logs}"):
            shutil.copytree(ROOT / folder, folder, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copytree(home / "work", "data/work")
    shutil.copytree(home / "logs", "data/simulated")
    params = yaml.safe_load((ROOT / "params.yaml").read_text()) | yaml.safe_load(TINY_PARAMS)
    Path("params.yaml").write_text(yaml.safe_dump(params))
    Path("data/work/improved").mkdir()
    Repo.init(no_scm=True).close()
    shutil.copy(ROOT / ".dvcignore", ".")
    with Repo() as repo:
        repo.commit(force=True)
    params["forests"]["trees"] = 3
    params["improve"] |= {"rounds": 0, "proof_games": 0}
    Path("params.yaml").write_text(yaml.safe_dump(params))
    with Path("agent/opponents.py").open("a") as source:
        source.write("# DVC sees this change, and `train` finds that no model does.\n")
    ran = []

    def in_this_process(_, command, **__):
        ran.append(command.split()[-1] if "train" in command else command.split()[1])
        run(*command.split()[1:], "--jobs", 1, cwd=tmp_path)

    with patch("dvc.stage.run._run", in_this_process), Repo() as repo:
        repo.reproduce()
    assert {"danger", "evaluate", "export", "improve"} <= set(ran)
    assert "placement" not in ran
    assert re.findall(r"(\w+): training", caplog.text) == ["forests", "mixture"]
    manifest = load_bundle(tmp_path / "data/work/bundle.zip").manifest
    assert manifest["training"]["forests"]["settings"]["trees"] == 3
