import json
import logging
from pathlib import Path
from typing import Annotated

import typer

from machiyomi.cli.options.agent import BundleOption
from machiyomi.cli.options.logs import LogsArgument, RulesOption
from machiyomi.game.errors import MachiyomiError

logger = logging.getLogger(__name__)


def coach(
    logs: LogsArgument,
    out: Annotated[Path, typer.Option(help="The folder for index.html and a page a game.")],
    player: Annotated[
        str | None, typer.Option(help="Whose games.", show_default="the one name in every game")
    ] = None,
    seat: Annotated[
        int | None, typer.Option(min=0, max=3, help="Instead of a name, this seat of every game.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")] = False,
    rules: RulesOption = None,
    bundle: BundleOption = None,
    jobs: Annotated[
        int | None, typer.Option(min=1, help="Processes to use.", show_default="every core")
    ] = None,
) -> None:
    """Sum up what a player's moves cost over many games, by kind, beside Phoenix players."""
    from machiyomi.analysis.coach import coach
    from machiyomi.common.workers import available_cores
    from machiyomi.viewer.coach import text_summary

    if player is not None and seat is not None:
        raise MachiyomiError("give --player or --seat, not both")
    report = coach(logs, out, player, seat, rules, bundle, jobs or available_cores())
    print(json.dumps(report) if as_json else text_summary(report))
    new, games = report["newly_analysed"], report["games"]
    logger.info("analysed %d, kept %d from before; wrote %s", new, games - new, out / "index.html")
