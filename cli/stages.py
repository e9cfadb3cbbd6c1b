"""`run`, and its stages one at a time."""

import json
import logging
import os
from contextlib import nullcontext
from dataclasses import replace
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from machiyomi.cli.options import LOGS_HELP, RulesOption
from machiyomi.common.errors import MachiyomiError
from machiyomi.common.extras import extra
from machiyomi.common.files import refuse_overwrite
from machiyomi.common.locks import owning
from machiyomi.models.settings import FORESTS, MODELS, Preset
from machiyomi.pipeline.outputs import BUNDLE, REPORTS, results_folder

log = logging.getLogger(__name__)

SIMULATED_GAMES = 300
Stage = StrEnum("Stage", [*MODELS, *FORESTS])  # type: ignore[misc]
Logs = Annotated[list[str] | None, typer.Argument(help=LOGS_HELP)]
Work = Annotated[Path, typer.Option(help="The folder for tables, models, bundle and report.")]
PresetOption = Annotated[Preset | None, typer.Option(show_default="quick", help="The recipe.")]
Params = Annotated[Path | None, typer.Option(help="A YAML file of settings, such as params.yaml.")]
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
    list[str] | None,
    typer.Option(help="Logs to report on, instead of the held-out games. Repeatable."),
]
Base = Annotated[
    Path | None,
    typer.Option(exists=True, help="Take every model that WORK has not trained from this bundle."),
]
Origin = Annotated[str, typer.Option(help="What the games are, for the model card.")]
BundleOption = Annotated[
    Path | None, typer.Option(show_default="WORK/bundle.zip, or the packaged one")
]
HeldOut = Annotated[
    Path | None, typer.Option(help="Without LOGS, use this folder's held-out games.")
]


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
    rules: RulesOption = None,
) -> None:
    """Every stage, from logs to a bundle and its report. A rerun keeps finished work.

    Self-play and the coach's figures follow if the settings file has their sections.
    """
    with extra("train"):
        import machiyomi.models.export.packing  # noqa: F401 (a missing library is reported before any work)
        from machiyomi.crawler.collections import read_logs
        from machiyomi.models.evaluation.summary import summary_table
        from machiyomi.pipeline import run as pipeline
        from machiyomi.pipeline.settings import read_params
        from machiyomi.pipeline.stages import Games

    if _is_one_of_several():
        raise MachiyomiError("only `machiyomi train` runs under torchrun: run other stages alone")
    given, jobs = read_params(preset, params, seed), _processes(jobs)
    seed, origin = given.training.seed, origin or given.origin
    _refuse_own_output(work, earlier)
    refuse_results_over(work, [earlier, params, given.base, *(logs or ()), *(test or ())])
    if test:
        next(read_logs(test, rules), None)  # A wrong path should not wait for the training's end.
    with owning(work), extra("train"):  # MLflow is imported late.
        if not logs:
            log.warning(
                "No LOGS given: simulating games. The bundle will learn from bots, not people."
            )
            logs = [str(_simulated(work, seed, jobs))]
            origin = "Simulated games between simple bots" if origin == given.origin else origin
        given, games = replace(given, origin=origin), Games(test or (), work, rules)
        metrics = pipeline.make_bundle(logs, work, given, games, jobs, device, earlier)
    print(summary_table(metrics), flush=True)
    bundle = pipeline.self_play(work, given.improve, seed, jobs) if given.improve else work / BUNDLE
    if given.coach_reference:
        with owning(work):
            pipeline.coach_reference(logs, work, bundle, given.coach_reference, jobs)


def simulate(
    out: Annotated[Path, typer.Option(help="The folder to write mjlog files to.")],
    games: Annotated[int, typer.Option(min=1)] = SIMULATED_GAMES,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    jobs: Jobs = None,
) -> None:
    """Write games between simple bots, for trying the pipeline without real logs."""
    from machiyomi.arena.simulate import simulate as write_games
    from machiyomi.common.workers import ordered_map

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
    """Train the models on WORK/tables. A killed run resumes. It also runs under torchrun."""
    with extra("train"):
        from machiyomi.pipeline import stages
        from machiyomi.pipeline.settings import read_params

        given = read_params(preset, params, seed)
        given = replace(given, base=base or given.base)
        _refuse_own_output(work, earlier)
        # Under torchrun, the first process alone writes, and those of a host share its cores.
        is_first = os.environ.get("RANK", "0") == "0" or not _is_one_of_several()
        jobs = jobs or max(_processes(None) // int(os.environ.get("LOCAL_WORLD_SIZE", 1)), 1)
        if not is_first:
            logging.getLogger("machiyomi").setLevel(logging.ERROR)
        with owning(_existing(work)) if is_first else nullcontext():
            stages.train_models(work, given, jobs, only or (), device, earlier)


def export(
    work: Work,
    test: Test = None,
    origin: Origin = "",
    jobs: Jobs = None,
    base: Base = None,
    rules: RulesOption = None,
) -> None:
    """Write WORK/bundle.zip, after checking it against the trainers and scoring it."""
    refuse_overwrite(work / BUNDLE, [base, *(test or ())], ours=lambda _: True)
    with extra("train"), owning(_existing(work)):
        from machiyomi.pipeline import stages

        if base:
            stages.set_base(work, base)
        games = stages.Games(test or (), work, rules)
        print(stages.export_bundle(work, _processes(jobs), games, origin))


def evaluate(
    logs: Logs = None,
    bundle: BundleOption = None,
    against: Annotated[Path | None, typer.Option(help="A second bundle to compare with.")] = None,
    predictions: Annotated[
        list[Path] | None,
        typer.Option(
            exists=True,
            dir_okay=False,
            help="A Parquet file like those of `predict`, to compare with. Repeatable.",
        ),
    ] = None,
    work: HeldOut = None,
    out: Annotated[
        Path | None, typer.Option(help="For metrics.json and report.html.", show_default="WORK")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print every figure as JSON.")] = False,
    rules: RulesOption = None,
    jobs: Jobs = None,
) -> None:
    """Score a bundle beside its baselines, another bundle, or anyone's predictions."""
    bundle, out, files = scored_bundle(logs, work, bundle), out or work, predictions or []
    if out:
        refuse_results_over(out, [bundle, against, *files, *(logs or ())], REPORTS)
        results_folder(out).check(*REPORTS)
    with extra("train"), owning(out) if out else nullcontext():
        from machiyomi.models.evaluation.summary import summary_table
        from machiyomi.pipeline import stages
        from machiyomi.pipeline.report import Subjects

        games = stages.Games(logs or (), work, rules)
        metrics = stages.score_bundle(bundle, games, _processes(jobs), against, files)
        if against and not as_json:
            print(f"The bundle is {bundle}, and the other bundle is {against}.")
        # First, so that a report that cannot be written loses no figure.
        print(json.dumps(metrics, indent=1) if as_json else summary_table(metrics), flush=True)
        if out:
            stages.write_report(Subjects(str(games), bundle, against, files), metrics, out)


def scored_bundle(logs: list[str] | None, work: Path | None, bundle: Path | None) -> Path:
    from machiyomi.agent.bundle import PACKAGED

    if not logs and not work:
        raise typer.BadParameter("give LOGS to score on, or --work")
    return bundle or (_existing(work) / BUNDLE if work else PACKAGED)


def _existing(work: Path) -> Path:
    if not work.is_dir():
        raise MachiyomiError(f"{work}: no such work folder; `machiyomi run` makes one")
    return work


def refuse_results_over(
    folder: Path, inputs: list[Path | str | None], names: tuple[str, ...] = (BUNDLE, *REPORTS)
) -> None:
    for name in names:
        refuse_overwrite(folder / name, inputs, ours=lambda _: True)


def _refuse_own_output(work: Path, earlier: Path | None) -> None:
    if earlier and work.exists() and work.samefile(earlier):
        raise MachiyomiError(f"{earlier} is an input, and would be written over: change --work")


def _simulated(work: Path, seed: int, jobs: int) -> Path:
    """Each seed has a folder, so that an earlier run's games do not join this one's."""
    folder = work / "simulated" / f"seed-{seed}"
    if len(list(folder.glob("*.xml"))) < SIMULATED_GAMES:
        simulate(folder, SIMULATED_GAMES, seed, jobs)
    return folder


def _is_one_of_several() -> bool:
    return os.environ.get("WORLD_SIZE", "1") != "1"


def _processes(jobs: int | None) -> int:
    from machiyomi.common.workers import available_cores

    return jobs or available_cores()
