"""Every stage in order, from logs to a bundle and what is made from it."""

import json
import logging
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path

from machiyomi.agent.bundle import load_bundle
from machiyomi.analysis.coach.reference import measure
from machiyomi.common.workers import ordered_map
from machiyomi.models.evaluation.overlap import TrainingGames
from machiyomi.models.evaluation.results import Metrics
from machiyomi.pipeline import stages
from machiyomi.pipeline.extract import extract
from machiyomi.pipeline.improve import rounds
from machiyomi.pipeline.outputs import BUNDLE, REFERENCE, REPORTS, results_folder
from machiyomi.pipeline.report import Subjects
from machiyomi.pipeline.settings import CoachReference, Params, SelfPlay

log = logging.getLogger(__name__)


def make_bundle(
    logs: Sequence[str],
    work: Path,
    params: Params,
    games: stages.Games,
    jobs: int,
    device: str,
    earlier: Path | None,
) -> Metrics:
    """Extracts, trains, exports, and reports on `games`."""
    results_folder(work).check(BUNDLE, *REPORTS, *([REFERENCE] if params.coach_reference else []))
    log.info("extract: %s", extract(logs, work / "tables", jobs, rules=games.rules))
    stages.train_models(work, params, jobs, (), device, earlier)
    bundle = stages.export_bundle(work, jobs, games, params.origin)
    metrics: Metrics = load_bundle(bundle).manifest["metrics"]
    stages.write_report(Subjects(str(games), bundle), metrics, work)
    log.info("Wrote %s, %s and %s in %s", BUNDLE, *REPORTS, work)
    return metrics


def self_play(work: Path, settings: SelfPlay, seed: int, jobs: int) -> Path:
    """The improved bundle."""
    plan = rounds.Plan(**asdict(settings), seed=seed)
    rounds.improve(work / BUNDLE, work, plan, partial(ordered_map, jobs=jobs))
    log.info("Wrote %s, with the costs from self-play, in %s", BUNDLE, work / rounds.FOLDER)
    return work / rounds.FOLDER / BUNDLE


def coach_reference(
    logs: Sequence[str], work: Path, bundle: Path, settings: CoachReference, jobs: int
) -> None:
    """The coach's figures for `bundle`, from games that it has not learnt from."""
    learnt = TrainingGames.of_bundle(load_bundle(bundle)).games
    reference = measure(logs, bundle, settings.games, settings.bot_games, jobs, skipped=learnt)
    results_folder(work).write_text(REFERENCE, json.dumps(reference, indent=1) + "\n")
    log.info("Wrote %s in %s", REFERENCE, work)
