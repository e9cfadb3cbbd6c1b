"""Trains the models in order, each once for a given corpus, settings and code."""

import hashlib
import json
import logging
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

import torch
from threadpoolctl import threadpool_limits

from machiyomi.common.errors import MachiyomiError
from machiyomi.common.files import write_bytes
from machiyomi.features.inputs.names import INPUT_NAMES
from machiyomi.features.inputs.version import FEATURE_VERSION
from machiyomi.models.examples import Mapper
from machiyomi.models.recipe import NetworkRecipe, Recipe, Run
from machiyomi.models.registry import RECIPES, recipes, rounds
from machiyomi.models.settings import Settings
from machiyomi.models.tracking import check_tracking, tracked_run
from machiyomi.models.training.corpus import Corpus, describe, games_digest
from machiyomi.models.training.sources import code_digest
from machiyomi.models.training.store import ModelStore, earlier_games, earlier_network

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Job:
    tables: Path
    work: Path
    settings: Settings
    device: str = "cpu"
    earlier: Path | None = None
    """A work folder or a bundle to fine-tune the networks from."""
    workers: int = 0
    """Processes that expand a network's batches."""

    @property
    def corpus(self) -> Corpus:
        return Corpus(self.tables, self.settings.split)

    @property
    def store(self) -> ModelStore:
        return ModelStore(self.work / "models", self.device)


def train(job: Job, only: Sequence[str] = (), mapper: Mapper = map) -> None:
    """Train the models, or forests, in `only`, or else all.

    One that is up to date is left, and one that was killed resumes.
    """
    _check_device(job.device)
    data, store = describe(job.corpus), job.store
    # Extracted again by other rules, the same games have other rows.
    rules = games_digest(job.tables, ("winds", "red_fives", "open_tanyao"))
    for name in RECIPES:
        if store.is_own(name) and store.untracked(name).exists():
            _track(job, name)
    chosen = [r for r in RECIPES.values() if {r.name, *r.graphs} & set(only)] or recipes()
    for round_ in rounds(chosen):
        due = {}
        for recipe in round_:
            record = _plan(job, recipe, only, data, rules)
            if store.has(recipe.name, record["fingerprint"]):
                log.info("%s: up to date", recipe.name)
            else:
                due[recipe.name] = record
        if due:
            check_tracking(job.work)
        for name in mapper(partial(_train_model, job), list(due.items())):
            _track(job, name)


def _plan(
    job: Job, recipe: Recipe[Any], only: Sequence[str], data: dict[str, Any], rules: str
) -> dict[str, Any]:
    """The record of all that a model depends on, with a `fingerprint` of that."""
    settings, store = job.settings, job.store
    graphs = [each for each in recipe.graphs if each in only and recipe.name not in only]
    record = {
        "settings": asdict(settings.models[recipe.section]),
        "seed": settings.seed,
        "split": asdict(settings.split),
        "data": data,
        "needs": {name: store.record(name)["fingerprint"] for name in recipe.needs},
        "code": code_digest(recipe.name),
        "graphs": graphs if graphs and store.base else list(recipe.graphs),
        "feature_version": min(FEATURE_VERSION, recipe.feature_versions[-1]),
    }
    digest = hashlib.sha256((json.dumps(record) + rules).encode())
    if network := _earlier(job, recipe):
        for weights in network.state_dict().values():
            digest.update(weights.numpy().tobytes())
    return record | {"fingerprint": digest.hexdigest()[:16], "fine_tuned": network is not None}


def _earlier(job: Job, recipe: Recipe[Any]) -> torch.nn.Module | None:
    if job.earlier and isinstance(recipe, NetworkRecipe) and recipe.fine_tunes:
        return earlier_network(recipe.name, job.earlier)
    return None


def _train_model(job: Job, task: tuple[str, dict[str, Any]]) -> str:
    name, record = task
    recipe, store = RECIPES[name], job.store
    # One thread makes the same seed give the same weights, whatever the machine has.
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(job.settings.seed)
    log.info("%s: training", name)
    started = time.process_time()
    run = Run(
        job.settings.models[recipe.section],
        job.settings.seed,
        store,
        job.corpus,
        store.folder / name / f"checkpoint-{record['fingerprint']}.pt",
        job.device,
        job.workers,
        tuple(record["graphs"]),
        (job.earlier, _earlier(job, recipe)) if job.earlier and record["fine_tuned"] else None,
    )
    with threadpool_limits(1):
        trained, results = recipe.train(run)
    if run.earlier:
        write_bytes(store.earlier_games(name), earlier_games(run.earlier[0], job.tables).dumps())
    results["inputs"] = {graph: INPUT_NAMES[graph] for graph in run.graphs if graph in INPUT_NAMES}
    store.save(name, trained, results | record | {"cpu_seconds": time.process_time() - started})
    return name


def _track(job: Job, name: str) -> None:
    store = job.store
    record = store.record(name)
    with tracked_run(f"train {name}", job.work) as mlflow:
        split = {f"split_{part}": size for part, size in record["split"].items()}
        data = {"games": record["data"]["games"], "data": record["data"]["digest"]}
        mlflow.log_params({**record["settings"], **split, **data, "seed": record["seed"]})
        mlflow.log_metric("cpu_seconds", record["cpu_seconds"])
        for point in record.get("curve", ()):
            losses = {f"{part}_loss": point[part] for part in ("training", "validation")}
            mlflow.log_metrics(losses, step=point["step"])
        for graph, forest in record.get("forests", {}).items():
            mlflow.log_metric(f"{graph}_rows", forest["rows"])
        for path in (store.model_file(name), store.folder / name / "record.json"):
            mlflow.log_artifact(str(path))
    store.untracked(name).unlink()


def _check_device(device: str) -> None:
    try:
        torch.zeros(1, device=device)
    except (AssertionError, RuntimeError) as error:
        cause = str(error).splitlines()[0]
        raise MachiyomiError(f"cannot train on device {device!r}: {cause}") from error
