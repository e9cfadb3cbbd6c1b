"""Trains the models in order, each once for a given corpus, settings and code."""

import hashlib
import json
import logging
import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, cast

import torch

from machiyomi.common.errors import MachiyomiError
from machiyomi.common.files import write_bytes
from machiyomi.common.workers import ordered_map
from machiyomi.features.inputs.names import INPUT_NAMES
from machiyomi.features.inputs.version import FEATURE_VERSION
from machiyomi.models.recipe import NetworkRecipe, Recipe, Run
from machiyomi.models.records import Data, Record, published
from machiyomi.models.registry import RECIPES, rounds
from machiyomi.models.settings import Settings, with_sizes
from machiyomi.models.tracking import check_tracking, tracked_run
from machiyomi.models.training.corpus import Corpus, describe, games_digest
from machiyomi.models.training.fine_tuning import Earlier, earlier_games, earlier_network
from machiyomi.models.training.loader import compute_alike
from machiyomi.models.training.ranks import ALONE, Ranks
from machiyomi.models.training.sources import code_digest
from machiyomi.models.training.store import ModelStore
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
    chosen = chosen or [r for r in RECIPES.values() if r.name not in job.keep]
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
    job: Job, group: list[Recipe[Any]], only: Sequence[str], data: Data, rules: str
) -> list[tuple[str, Record]]:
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


def _plan(job: Job, recipe: Recipe[Any], only: Sequence[str], data: Data, rules: str) -> Record:
    """The record of all that a model depends on, with a `fingerprint` of that."""
    store, earlier = job.store, _earlier(job, recipe)
    for need in recipe.needs:
        if store.recipe(need) is not RECIPES[need]:
            raise MachiyomiError(f"{store.folder / need}: of an earlier design; train it again")
    graphs = [each for each in recipe.graphs if each in only and recipe.name not in only]
    record = Record(
        settings=asdict(_settings(job, recipe, earlier)),
        seed=job.settings.seed,
        split=asdict(job.settings.split),
        data=data,
        needs={name: store.record(name)["fingerprint"] for name in recipe.needs},
        code=code_digest(recipe.name),
        graphs=graphs if graphs and store.base else list(recipe.graphs),
        feature_version=FEATURE_VERSION,
    )
    digest = hashlib.sha256((json.dumps(record) + rules).encode())
    if earlier:
        record["earlier"] = published(earlier.record)
        for weights in earlier.network.state_dict().values():
            digest.update(weights.numpy().tobytes())
    return {**record, "fingerprint": digest.hexdigest()[:16], "fine_tuned": earlier is not None}


def _earlier(job: Job, recipe: Recipe[Any]) -> Earlier | None:
    if job.earlier and isinstance(recipe, NetworkRecipe) and recipe.fine_tunes:
        return earlier_network(recipe, job.earlier)
    return None


def _settings(job: Job, recipe: Recipe[Any], earlier: Earlier | None) -> Any:
    """A network that is fine-tuned keeps its size."""
    settings = job.settings.models[recipe.section]
    return with_sizes(settings, earlier.record["settings"]) if earlier else settings


def _announce(job: Job, recipe: Recipe[Any], earlier: Earlier | None) -> None:
    name, used = recipe.name, asdict(_settings(job, recipe, earlier))
    if earlier:
        asked = asdict(job.settings.models[recipe.section])
        kept = "".join(
            f", keeping its {key} of {used[key]}" for key in used if used[key] != asked[key]
        )
        log.info("%s: fine-tuning from %s%s", name, job.earlier, kept)
    elif job.earlier and isinstance(recipe, NetworkRecipe) and recipe.fine_tunes:
        log.warning("%s: training afresh, as %s has none of today's design", name, job.earlier)
    else:
        log.info("%s: training", name)


def _train_model(job: Job, hardware: Hardware, task: tuple[str, Record]) -> str:
    name, record = task
    recipe, store = RECIPES[name], job.store
    is_first = hardware.ranks.is_first
    if not recipe.is_data_parallel:
        if not is_first:
            return name
        hardware = replace(hardware, ranks=ALONE)
    compute_alike()
    torch.manual_seed(job.settings.seed)
    _announce(job, recipe, earlier := _earlier(job, recipe))
    started = _cpu_seconds()
    run = Run(
        _settings(job, recipe, earlier),
        job.settings.seed,
        store,
        job.corpus,
        store.folder / name / f"checkpoint-{record['fingerprint']}.pt",
        hardware,
        tuple(record["graphs"]),
        earlier.network if earlier else None,
    )
    trained, results = recipe.train(run)
    if not is_first:
        return name
    if job.earlier and earlier:
        write_bytes(store.earlier_games(name), earlier_games(job.earlier, job.tables).dumps())
    results["inputs"] = {graph: INPUT_NAMES[graph] for graph in run.graphs if graph in INPUT_NAMES}
    results["cpu_seconds"] = _cpu_seconds() - started
    store.save(name, trained, cast(Record, results | record))
    return name


def _track(job: Job, name: str) -> None:
    store = job.store
    record = store.record(name)
    with tracked_run(f"train {name}", job.work) as mlflow:
        split = {f"split_{part}": size for part, size in record["split"].items()}
        data = {"games": record["data"]["games"], "data": record["data"]["digest"]}
        used = {"precision": record["precision"]} if "precision" in record else {}
        mlflow.log_params({**record["settings"], **used, **split, **data, "seed": record["seed"]})
        mlflow.log_metric("cpu_seconds", record["cpu_seconds"])
        for point in record.get("curve", ()):
            losses = {"training_loss": point["training"], "validation_loss": point["validation"]}
            mlflow.log_metrics(losses, step=point["step"])
        for graph, forest in record.get("forests", {}).items():
            mlflow.log_metric(f"{graph}_rows", forest["rows"])
        for path in (store.model_file(name), store.folder / name / "record.json"):
            mlflow.log_artifact(str(path))
    store.untracked(name).unlink()


def _cpu_seconds() -> float:
    """With those of the workers that have ended, except on Windows."""
    return sum(os.times()[:4])
