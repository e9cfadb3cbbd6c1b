"""Trains the models in order, each once for a given corpus, settings and code."""

import hashlib
import json
import logging
import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import torch

from machiyomi.common.errors import MachiyomiError
from machiyomi.common.files import write_bytes
from machiyomi.common.workers import ordered_map
from machiyomi.features.inputs.names import INPUT_NAMES
from machiyomi.features.inputs.version import FEATURE_VERSION
from machiyomi.models.recipe import NetworkRecipe, Recipe, Run
from machiyomi.models.registry import RECIPES, recipes, rounds
from machiyomi.models.settings import Settings
from machiyomi.models.tracking import check_tracking, tracked_run
from machiyomi.models.training.corpus import Corpus, describe, games_digest
from machiyomi.models.training.loader import compute_alike
from machiyomi.models.training.ranks import ALONE, Ranks
from machiyomi.models.training.sources import code_digest
from machiyomi.models.training.store import ModelStore, earlier_games, earlier_network
from machiyomi.models.training.trainer import Hardware

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Job:
    tables: Path
    work: Path
    settings: Settings
    earlier: Path | None = None
    """A work folder or a bundle to fine-tune the networks from."""
    keep: tuple[str, ...] = ()
    """Models to leave to the base bundle."""

    @property
    def corpus(self) -> Corpus:
        return Corpus(self.tables, self.settings.split)

    @property
    def store(self) -> ModelStore:
        return ModelStore(self.work / "models")


def train(
    job: Job, only: Sequence[str] = (), jobs: int = 1, device: str = "cpu", ranks: Ranks = ALONE
) -> None:
    """Train the models, or forests, in `only`, or else all.

    One that is up to date is left, and one that was killed resumes.
    """
    data, store = describe(job.corpus), job.store
    # Extracted again by other rules, the same games have other rows.
    rules = games_digest(job.tables, ("winds", "red_fives", "open_tanyao"))
    for name in RECIPES:
        if ranks.is_first and store.is_own(name) and store.untracked(name).exists():
            _track(job, name)
    chosen = [r for r in RECIPES.values() if {r.name, *r.graphs} & set(only)]
    chosen = chosen or [r for r in recipes() if r.name not in job.keep]
    if not only and (trained := [name for name in job.keep if store.is_own(name)]):
        raise MachiyomiError(
            f"{store.folder / trained[0]}: the settings keep the base's model, and this one would "
            "take its place; delete it, or give another --work"
        )
    for round_ in rounds(chosen):
        due = ranks.first(_due(job, round_, only, data, rules) if ranks.is_first else [])
        # Processes can share neither a GPU nor their place in a `torchrun`.
        at_once = min(jobs, len(due)) if due and device == "cpu" and ranks.size == 1 else 1
        # Each keeps a worker, which takes over the core of a model that finishes sooner.
        workers = max(jobs // at_once - 1, 1) if jobs > 1 else 0
        hardware = Hardware(device, workers, ranks)
        for name in ordered_map(partial(_train_model, job, hardware), due, at_once):
            if ranks.is_first:
                _track(job, name)
    ranks.first(None)  # None leaves before the first has stored its work.


def _due(
    job: Job, group: list[Recipe[Any]], only: Sequence[str], data: dict[str, Any], rules: str
) -> list[tuple[str, dict[str, Any]]]:
    """Those of the models that are stale, each with its record."""
    due = []
    for recipe in group:
        record = _plan(job, recipe, only, data, rules)
        if job.store.has(recipe.name, record["fingerprint"]):
            log.info("%s: up to date", recipe.name)
        else:
            due.append((recipe.name, record))
    if due:
        check_tracking(job.work)
    return due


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


def _train_model(job: Job, hardware: Hardware, task: tuple[str, dict[str, Any]]) -> str:
    name, record = task
    recipe, store = RECIPES[name], job.store
    is_first = hardware.ranks.is_first
    if not recipe.is_data_parallel:
        if not is_first:
            return name
        hardware = replace(hardware, ranks=ALONE)
    compute_alike()
    torch.manual_seed(job.settings.seed)
    log.info("%s: training", name)
    started = _cpu_seconds()
    run = Run(
        job.settings.models[recipe.section],
        job.settings.seed,
        store,
        job.corpus,
        store.folder / name / f"checkpoint-{record['fingerprint']}.pt",
        hardware,
        tuple(record["graphs"]),
        (job.earlier, _earlier(job, recipe)) if job.earlier and record["fine_tuned"] else None,
    )
    trained, results = recipe.train(run)
    if not is_first:
        return name
    if run.earlier:
        write_bytes(store.earlier_games(name), earlier_games(run.earlier[0], job.tables).dumps())
    results["inputs"] = {graph: INPUT_NAMES[graph] for graph in run.graphs if graph in INPUT_NAMES}
    store.save(name, trained, results | record | {"cpu_seconds": _cpu_seconds() - started})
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


def _cpu_seconds() -> float:
    """With those of the workers that have ended, except on Windows."""
    return sum(os.times()[:4])
