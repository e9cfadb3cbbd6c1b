"""Trains again the models that a change touches, and compares them with a work folder's own."""

import logging
import shutil
from collections.abc import Sequence
from pathlib import Path

from machiyomi.agent.bundle import Bundle, load_bundle
from machiyomi.common.errors import MachiyomiError
from machiyomi.features.inputs.version import FEATURE_VERSION
from machiyomi.models.evaluation.results import Metrics, TaskFigures
from machiyomi.models.evaluation.scoring import OTHER
from machiyomi.models.registry import RECIPES
from machiyomi.models.settings import Settings
from machiyomi.models.training.changes import changes, settings_of
from machiyomi.models.training.corpus import games_digest
from machiyomi.pipeline import stages
from machiyomi.pipeline.report import Subjects
from machiyomi.pipeline.settings import Params, read_params

log = logging.getLogger(__name__)


def run_experiment(
    work: Path,
    out: Path,
    games: stages.Games,
    only: Sequence[str],
    settings_file: Path | None,
    seed: int | None,
    jobs: int,
    device: str,
) -> Metrics:
    """Leaves a bundle and a report in `out`, and returns the figures of the tasks that differ."""
    unchanged = load_bundle(work / "bundle.zip")
    settings = read_params(None, settings_file, seed, settings_of(unchanged)).training
    _check_fair(unchanged, games.tables, settings)
    if not only and unchanged.manifest["feature_version"] != FEATURE_VERSION:
        raise MachiyomiError(
            f"{unchanged.path} is of an earlier feature version, so every model has changed: "
            "undo your change and `machiyomi run` first, or name a model with --only"
        )
    chosen = dict.fromkeys(only, "asked for") or changes(unchanged, settings)
    if not chosen:
        raise MachiyomiError(
            f"no model's inputs, code or settings differ from those of {unchanged.path}: "
            "make the change after training that, or name a model with --only"
        )
    for name, cause in chosen.items():
        log.info("experiment: training %s (%s)", name, cause)
    for recipe in RECIPES.values():
        left_over = out / "models" / recipe.name
        if left_over.exists() and not {recipe.name, *recipe.graphs} & set(chosen):
            shutil.rmtree(left_over)
    params = Params(settings, base=unchanged.path)
    stages.train_models(out, params, jobs, list(chosen), device, tables=games.tables)
    origin = unchanged.manifest["data"]["origin"]
    bundle = stages.export_bundle(out, jobs, games, origin, unchanged.path)
    metrics: Metrics = load_bundle(bundle).manifest["metrics"]
    stages.write_report(Subjects(str(games), bundle, unchanged.path), metrics, out)
    tasks = {task: figures for task, figures in metrics["tasks"].items() if _differs(figures)}
    return {**metrics, "tasks": tasks}


def _check_fair(unchanged: Bundle, tables: Path, settings: Settings) -> None:
    """Both sides must have learnt from the same games, or the difference is not the change's."""
    manifest = unchanged.manifest
    if settings.split != settings_of(unchanged).split:
        raise MachiyomiError(f"an experiment must keep the split of {unchanged.path}")
    if manifest["data"]["digest"] != games_digest(tables):
        raise MachiyomiError(
            f"{unchanged.path} was trained on other games than those in {tables}: "
            "undo the change, and `machiyomi run` first"
        )
    if any(record["fine_tuned"] for record in manifest["training"].values()):
        log.warning("warning: %s was fine-tuned, so it has learnt from more games", unchanged.path)


def _differs(figures: TaskFigures) -> bool:
    differences = figures["differences"].get(OTHER, {}).values()
    return any(any(estimate.values()) for estimate in differences)
