"""`run`, and its stages one at a time."""

import json
import logging
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from machiyomi.models.settings import FORESTS, MODELS, Preset
from machiyomi.pipeline.extras import extra

log = logging.getLogger(__name__)

SIMULATED_GAMES = 300
Stage = StrEnum("Stage", [*MODELS, *FORESTS])  # type: ignore[misc]
Logs = Annotated[list[Path] | None, typer.Argument(help="Files, folders, archives and databases.")]
Work = Annotated[Path, typer.Option(help="The folder for tables, models, bundle and report.")]
PresetOption = Annotated[Preset | None, typer.Option(show_default="quick", help="The recipe.")]
Params = Annotated[Path | None, typer.Option(help="A params.yaml of settings to change.")]
Seed = Annotated[int | None, typer.Option(min=0, max=2**32 - 1, show_default="0")]
Jobs = Annotated[int | None, typer.Option(min=1, help="Processes.", show_default="one a core")]
Device = Annotated[str, typer.Option(help="Where the networks train, such as cuda.")]
Earlier = Annotated[
    Path | None,
    typer.Option(
        "--from", exists=True, help="Fine-tune the networks of this bundle or work folder."
    ),
]
Test = Annotated[
    list[Path] | None,
    typer.Option(exists=True, help="Logs to report on, instead of the held-out games. Repeatable."),
]
Base = Annotated[
    Path | None,
    typer.Option(exists=True, help="Take every model that WORK has not trained from this bundle."),
]
Origin = Annotated[str, typer.Option(help="What the games are, for the model card.")]


def run(
    work: Work,
    logs: Logs = None,
    preset: PresetOption = None,
    params: Params = None,
    seed: Seed = None,
    jobs: Jobs = None,
    device: Device = "cpu",
    earlier: Earlier = None,
    test: Test = None,
    origin: Origin = "",
) -> None:
    """Every stage, from logs to a bundle and its report. A rerun keeps finished work."""
    with extra("train"):
        import machiyomi.models.export.packing  # noqa: F401 (a missing library is reported before any work)
        from machiyomi.agent.bundle import load_bundle
        from machiyomi.models.evaluation.summary import summary_table
        from machiyomi.pipeline import stages
        from machiyomi.pipeline.extract import extract
        from machiyomi.pipeline.settings import read_settings

    settings, jobs = read_settings(preset, params, seed), _processes(jobs)
    if not logs:
        log.warning("No LOGS given: simulating games. The bundle will learn from bots, not people.")
        logs = [_simulated(work, settings.seed, jobs)]
        origin = origin or "Simulated games between simple bots"
    log.info("extract: %s", extract(logs, work / "tables", jobs))
    with extra("train"):  # MLflow is imported late.
        stages.train_models(work, settings, jobs, (), device, earlier)
    bundle = stages.export_bundle(work, jobs, test or (), origin)
    metrics = load_bundle(bundle).manifest["metrics"]
    stages.write_report(bundle, metrics, work)
    print(summary_table(metrics))
    log.info("Wrote bundle.zip, metrics.json and report.html in %s", work)


def simulate(
    out: Annotated[Path, typer.Option(help="The folder to write mjlog files to.")],
    games: Annotated[int, typer.Option(min=1)] = SIMULATED_GAMES,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    jobs: Jobs = None,
) -> None:
    """Write games between simple bots, for trying the pipeline without real logs."""
    from machiyomi.arena.simulate import simulate as write_games
    from machiyomi.pipeline.workers import ordered_map

    write_games(games, out, seed, partial(ordered_map, jobs=_processes(jobs)))


def train(
    work: Work,
    only: Annotated[list[Stage] | None, typer.Option(help="Just this model. Repeatable.")] = None,
    preset: PresetOption = None,
    params: Params = None,
    seed: Seed = None,
    jobs: Jobs = None,
    device: Device = "cpu",
    earlier: Earlier = None,
    base: Base = None,
) -> None:
    """Train the models on WORK/tables. A killed run resumes."""
    with extra("train"):
        from machiyomi.pipeline import stages
        from machiyomi.pipeline.settings import read_settings

        settings = read_settings(preset, params, seed)
        if base:
            stages.set_base(work, base)
        stages.train_models(work, settings, _processes(jobs), only or (), device, earlier)


def export(
    work: Work, test: Test = None, origin: Origin = "", jobs: Jobs = None, base: Base = None
) -> None:
    """Write WORK/bundle.zip, after checking it against the trainers and scoring it."""
    with extra("train"):
        from machiyomi.pipeline import stages

        if base:
            stages.set_base(work, base)
        print(stages.export_bundle(work, _processes(jobs), test or (), origin))


def evaluate(
    logs: Logs = None,
    bundle: Annotated[
        Path | None, typer.Option(show_default="WORK/bundle.zip, or the packaged one")
    ] = None,
    against: Annotated[Path | None, typer.Option(help="A second bundle to compare with.")] = None,
    work: Annotated[
        Path | None, typer.Option(help="Without LOGS, score on this folder's held-out games.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="For metrics.json and report.html.", show_default="WORK")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print every figure as JSON.")] = False,
    jobs: Jobs = None,
) -> None:
    """Score a bundle beside its baselines."""
    if not logs and not work:
        raise typer.BadParameter("give LOGS to score on, or --work")
    with extra("train"):
        from machiyomi.agent.bundle import PACKAGED
        from machiyomi.models.evaluation.summary import summary_table
        from machiyomi.pipeline import stages

        bundle = bundle or (work / "bundle.zip" if work else PACKAGED)
        metrics = stages.score_bundle(bundle, logs or (), work, _processes(jobs), against)
        if out := out or work:
            stages.write_report(bundle, metrics, out)
    print(json.dumps(metrics, indent=1) if as_json else summary_table(metrics))


def _simulated(work: Path, seed: int, jobs: int) -> Path:
    """Each seed has a folder, so that an earlier run's games do not join this one's."""
    folder = work / "simulated" / f"seed-{seed}"
    if len(list(folder.glob("*.xml"))) < SIMULATED_GAMES:
        simulate(folder, SIMULATED_GAMES, seed, jobs)
    return folder


def _processes(jobs: int | None) -> int:
    from machiyomi.pipeline.workers import available_cores

    return jobs or available_cores()
