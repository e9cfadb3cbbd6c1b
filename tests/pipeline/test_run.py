"""One tiny run of the whole pipeline, and what can be done with its work folder."""

import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
import torch
import yaml

from machiyomi.agent.bundle import load_bundle
from machiyomi.agent.simple import GreedyAgent
from machiyomi.agent.standard import StandardAgent
from machiyomi.arena.play import play_game
from machiyomi.common.errors import MachiyomiError
from machiyomi.features.tables.shards import Shard, shard_names
from machiyomi.game.replay import verify
from machiyomi.models.evaluation.summary import TASKS
from machiyomi.models.export.packing import check_parity, sample_inputs
from machiyomi.models.networks.upgrades import FirstEnsemble
from machiyomi.models.training.store import ModelStore, earlier_network
from support.tiny import FIRST_BUNDLE, TINY_PARAMS, machiyomi

ROOT = Path(__file__).parents[2]
NETWORKS = "danger", "reader", "blend", "policy"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("対局 run")
    (home / "params.yaml").write_text(TINY_PARAMS)
    machiyomi("simulate", "--out", "logs", "--games", 40, cwd=home)
    result = machiyomi("run", "logs", "--work", "work", "--params", "params.yaml", cwd=home)
    (home / "stdout.txt").write_text(result.stdout)
    return home


def test_every_task_is_scored_beside_a_baseline(home):
    metrics = json.loads((home / "work/metrics.json").read_text())
    assert set(metrics["tasks"]) == set(TASKS)
    for task in metrics["tasks"].values():
        assert "bundle" in task["models"]
        assert task["differences"]
    assert metrics == load_bundle(home / "work/bundle.zip").manifest["metrics"]
    assert "Danger against riichi" in (home / "stdout.txt").read_text()


def test_the_policy_learns(home):
    discard = json.loads((home / "work/metrics.json").read_text())["tasks"]["discard"]
    assert discard["differences"]["uniform"]["log_loss"]["high"] < 0


def test_the_bundle_holds_no_pickle_and_has_a_card(home):
    names = zipfile.ZipFile(home / "work/bundle.zip").namelist()
    assert {Path(name).suffix for name in names} == {".onnx", ".json", ".md"}
    assert "Tenhou's terms" in load_bundle(home / "work/bundle.zip").card


def test_the_report_stands_alone(home):
    page = (home / "work/report.html").read_text()
    assert page.count('src="data:image/svg+xml') == 4
    assert not re.search(r'(src|href)="(?!data:)', page)


def test_the_bundle_plays_a_legal_game(home):
    agent = StandardAgent(load_bundle(home / "work/bundle.zip"))
    game = play_game([agent, GreedyAgent(), GreedyAgent(), GreedyAgent()], 1)
    verify(game)
    assert game.final_scores is not None


def test_each_training_is_in_mlflow(home):
    with sqlite3.connect(home / "work/mlflow.db") as store:
        query = "select count(distinct run_uuid) from {} where key = ?"
        assert store.execute(query.format("params"), ["seed"]).fetchone() == (7,)
        assert store.execute(query.format("metrics"), ["validation_loss"]).fetchone() == (5,)
    assert list((home / "work/mlartifacts").rglob("bundle.zip"))


def test_the_export_check_notices_a_model_that_differs(home):
    store, bundle = ModelStore(home / "work/models"), load_bundle(home / "work/bundle.zip")
    tables = home / "work/tables"
    inputs = sample_inputs(store, Shard(tables, shard_names(tables)[0]), ["forests"])
    assert check_parity(store, bundle, inputs) < 1e-4
    swapped = {name: bundle["pon" if name == "chi" else name] for name in inputs}
    with pytest.raises(MachiyomiError, match="exported chi model differs"):
        check_parity(store, swapped, inputs)


def with_tables(home, work):
    """The MLflow database comes too, as making one is slow."""
    shutil.copytree(home / "work/tables", work / "tables")
    shutil.copy(home / "work/mlflow.db", work)


def fine_tune(home, work, earlier, **changes):
    """Trains the four networks, by steps too small to change them."""
    params = yaml.safe_load(TINY_PARAMS)
    for name in NETWORKS:
        params[name] |= {"epochs": 1, "learning_rate": 1e-12, **changes.get(name, {})}
    (work / "params.yaml").write_text(yaml.safe_dump(params))
    with_tables(home, work)
    options = "--params", work / "params.yaml", "--from", earlier, "--jobs", 1
    stages = (f"--only={name}" for name in NETWORKS)
    return machiyomi("train", "--work", work, *options, *stages, check=False)


@pytest.mark.parametrize("name", NETWORKS)
def test_a_bundle_and_its_work_folder_hold_the_same_weights(home, name):
    bundled, trained = (earlier_network(name, home / each) for each in ("work/bundle.zip", "work"))
    assert all(map(torch.equal, bundled.parameters(), trained.parameters()))


def test_fine_tuning_starts_from_the_earlier_weights(home, tmp_path):
    result = fine_tune(home, tmp_path, home / "work/bundle.zip")
    assert result.returncode == 0, result.stderr
    for name in NETWORKS:
        tuned, given = (
            ModelStore(work / "models").load(name) for work in (tmp_path, home / "work")
        )
        for ours, theirs in zip(tuned.parameters(), given.parameters(), strict=True):
            assert torch.allclose(ours, theirs, atol=1e-7)


def test_fine_tuning_a_bag_of_another_size_names_the_setting(home, tmp_path):
    result = fine_tune(home, tmp_path, FIRST_BUNDLE, danger={"members": 3})
    assert "features-1.zip: its ensemble has 2 members; set danger.members" in result.stderr


def test_a_bundle_of_feature_version_1_is_fine_tuned_exported_and_compared(home):
    with_tables(home, home / "tuned")
    log, options = min((home / "logs").iterdir()), ("--work", "tuned", "--jobs", 1)
    machiyomi("train", *options, "--params", "params.yaml", "--from", FIRST_BUNDLE, cwd=home)
    machiyomi("export", *options, "--test", log, cwd=home)
    tuned = home / "tuned/bundle.zip"
    assert isinstance(earlier_network("danger", tuned), FirstEnsemble)
    result = machiyomi("evaluate", log, "--bundle", FIRST_BUNDLE, "--against", tuned, "--json")
    tenpai = json.loads(result.stdout)["tasks"]["tenpai_closed"]
    assert tenpai["differences"]["other bundle"]["log_loss"]["value"] > 0


def test_a_bundle_compared_with_itself_differs_by_nothing(home):
    logs, bundle = sorted((home / "logs").iterdir())[:3], home / "work/bundle.zip"
    result = machiyomi("evaluate", *logs, "--bundle", bundle, "--against", bundle, "--json")
    metrics = json.loads(result.stdout)
    assert metrics["games"] == 3
    difference = metrics["tasks"]["danger_riichi"]["differences"]["other bundle"]["log_loss"]
    assert list(difference.values()) == [0, 0, 0]


def test_the_same_seed_gives_the_same_metrics_and_a_rerun_trains_nothing(home):
    arguments = "run", "logs", "--work", "again", "--params", "params.yaml", "--jobs", 1
    shutil.copy(home / "work/mlflow.db", home / "elsewhere.db")
    environment = {**os.environ, "MLFLOW_TRACKING_URI": f"sqlite:///{home / 'elsewhere.db'}"}
    machiyomi(*arguments, cwd=home, env=environment)
    assert (home / "again/metrics.json").read_text() == (home / "work/metrics.json").read_text()
    assert not (home / "again/mlflow.db").exists()
    rerun = machiyomi("train", *arguments[2:], cwd=home)
    assert rerun.stderr.count("up to date") == 7


def test_too_few_games_are_named_as_the_cause(home, tmp_path):
    result = machiyomi("run", min((home / "logs").iterdir()), "--work", tmp_path, check=False)
    assert result.returncode == 1
    assert result.stderr.splitlines()[-1].startswith("machiyomi: too few games to train: 1 in")


def test_dvc_reruns_only_what_a_change_touches(home, tmp_path):
    for name in ("arena", "features", "models", "pipeline"):
        shutil.copytree(ROOT / name, tmp_path / name)
    shutil.copytree(home / "work", tmp_path / "data/work")
    shutil.copytree(home / "logs", tmp_path / "data/simulated")
    shutil.copy(ROOT / "dvc.yaml", tmp_path)
    params = yaml.safe_load((ROOT / "params.yaml").read_text()) | yaml.safe_load(TINY_PARAMS)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = {**os.environ, "PATH": path, "DVC_NO_ANALYTICS": "1"}

    def dvc(*arguments):
        (tmp_path / "params.yaml").write_text(yaml.safe_dump(params))
        command = [sys.executable, "-m", "dvc", *arguments]
        options = {"cwd": tmp_path, "env": environment, "capture_output": True, "text": True}
        result = subprocess.run(command, check=False, **options)
        assert result.returncode == 0, result.stderr
        return re.findall(r"Running stage '(\w+)'", result.stdout)

    dvc("init", "--no-scm")
    shutil.copy(ROOT / ".dvcignore", tmp_path)
    with (tmp_path / ".dvc/config").open("a") as config:
        config.write("    check_update = false\n")
    dvc("commit", "--force")
    params["forests"]["trees"] = 3
    assert dvc("repro") == ["forests", "export", "evaluate"]
    manifest = load_bundle(tmp_path / "data/work/bundle.zip").manifest
    assert manifest["training"]["forests"]["settings"]["trees"] == 3
    assert np.isfinite(manifest["metrics"]["tasks"]["pon"]["models"]["bundle"]["log_loss"]["value"])
