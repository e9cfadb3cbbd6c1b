import json
import logging
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from machiyomi.cli.options import (
    BundleOption,
    JobsOption,
    LogsArgument,
    ObjectiveOption,
    RulesOption,
)
from machiyomi.common.errors import MachiyomiError
from machiyomi.common.files import refuse_overwrite, write_text
from machiyomi.common.translation import Language

logger = logging.getLogger(__name__)


def coach(
    logs: LogsArgument,
    out: Annotated[
        Path, typer.Option(file_okay=False, help="The folder for index.html and a page a game.")
    ],
    player: Annotated[
        str | None, typer.Option(help="Whose games.", show_default="the one name in every game")
    ] = None,
    seat: Annotated[
        int | None, typer.Option(min=0, max=3, help="Instead of a name, this seat of every game.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")] = False,
    rules: RulesOption = None,
    bundle: BundleOption = None,
    objective: ObjectiveOption = None,
    reference: Annotated[
        Path | None,
        typer.Option(help="What coach-reference wrote.", show_default="the packaged bundle's"),
    ] = None,
    language: Annotated[Language, typer.Option(help="Of index.html.")] = Language.ENGLISH,
    jobs: JobsOption = None,
) -> None:
    """Sum up what a player's moves cost over many games, by kind, beside Phoenix players."""
    from machiyomi.analysis.coach.folder import INDEX, Coaching, coach
    from machiyomi.analysis.coach.report import read_reference
    from machiyomi.common.workers import available_cores
    from machiyomi.viewer.coach import index_page, text_summary
    from machiyomi.viewer.page import render_page

    if player is not None and seat is not None:
        raise MachiyomiError("give --player or --seat, not both")
    pages = partial(index_page, language=language), partial(render_page, home=f"../{INDEX}")
    coaching = Coaching(out, *pages, bundle, objective, read_reference(reference))
    report = coach(coaching, logs, player, seat, rules, jobs or available_cores())
    print(json.dumps(report) if as_json else text_summary(report))
    new, games = report["newly_analysed"], report["games"]
    logger.info("analysed %d, kept %d from before; wrote %s", new, games - new, out / INDEX)


def coach_reference(
    logs: LogsArgument,
    out: Annotated[Path, typer.Option(help="The JSON file to write.")],
    bundle: BundleOption = None,
    games: Annotated[int, typer.Option(min=5, help="The most logs of each length.")] = 100,
    bot_games: Annotated[int, typer.Option(min=5, help="Games for the bots to play.")] = 24,
    jobs: JobsOption = None,
) -> None:
    """Measure what Phoenix players and the weaker bots get from coach, with a bundle.

    The logs are East and South games of the Phoenix room.
    """
    from machiyomi.analysis.coach.reference import measure
    from machiyomi.common.workers import available_cores
    from machiyomi.viewer.coach import reference_table

    refuse_overwrite(out, [*logs, bundle])
    reference = measure(logs, bundle, games, bot_games, jobs or available_cores())
    print(reference_table(reference), flush=True)
    write_text(out, json.dumps(reference, indent=1) + "\n")
