"""`improve`: self-play."""

import logging
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from machiyomi.cli.options import JobsOption, SchedulerOption
from machiyomi.common.extras import extra

log = logging.getLogger(__name__)


def improve(
    work: Annotated[Path, typer.Option(help="The work folder. Results go to WORK/improved.")],
    bundle: Annotated[
        Path | None,
        typer.Option(help="Where to start.", show_default="WORK/bundle.zip, or the packaged one"),
    ] = None,
    rounds: Annotated[int, typer.Option(min=0, help="In all, with those already played.")] = 8,
    games: Annotated[
        int, typer.Option(min=1, help="Games a round whose moves are played out.")
    ] = 1000,
    match_games: Annotated[
        int, typer.Option(min=2, help="Deals of the match that judges a round's candidate.")
    ] = 1000,
    proof_games: Annotated[
        int, typer.Option(min=0, help="Fresh games on which the costs are checked at the end.")
    ] = 400,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    from_scratch: Annotated[
        bool,
        typer.Option(
            "--from-scratch", help="Start from the networks' raw estimates, not fitted weights."
        ),
    ] = False,
    jobs: JobsOption = None,
    scheduler: SchedulerOption = None,
) -> None:
    """Fit what moves cost by self-play, and keep what a match shows to gain. A rerun resumes."""
    from machiyomi.agent.bundle import PACKAGED
    from machiyomi.common.workers import available_cores, ordered_map

    with extra("train"):
        from machiyomi.pipeline.improve import rounds as stage
        from machiyomi.pipeline.improve.report import summary

        bundle = bundle or (own if (own := work / "bundle.zip").exists() else PACKAGED)
        plan = stage.Plan(rounds, games, match_games, proof_games, seed, from_scratch)
        mapper = partial(ordered_map, jobs=jobs or available_cores(), scheduler=scheduler)
        print(summary(stage.improve(bundle, work, plan, mapper)))
    log.info("Wrote bundle.zip and report.html in %s", work / stage.FOLDER)
