import json
import logging
from pathlib import Path
from typing import Annotated

import typer

from machiyomi.cli.options.logs import LogsArgument, RulesOption
from machiyomi.common.files import refuse_overwrite, write_text
from machiyomi.game.errors import MachiyomiError

logger = logging.getLogger(__name__)


def compare(
    a: Annotated[
        str,
        typer.Argument(
            help="An agent, named as for arena: greedy, standard, standard:no-defence, BUNDLE.zip, "
            "FILE.py:CLASS, mjai:COMMAND and so on."
        ),
    ],
    b: Annotated[str, typer.Argument(help="The other agent.")],
    logs: LogsArgument,
    out: Annotated[Path, typer.Option(help="The page to write.")] = Path("compare.html"),
    as_json: Annotated[bool, typer.Option("--json", help="Print the comparison as JSON.")] = False,
    top: Annotated[int, typer.Option(min=1, help="How many positions to show.")] = 50,
    games: Annotated[
        int | None, typer.Option(min=1, help="Stop after so many games.", show_default="all")
    ] = None,
    seat: Annotated[
        int | None, typer.Option(min=0, max=3, help="Ask at this seat.", show_default="all four")
    ] = None,
    rules: RulesOption = None,
    bundle: Annotated[
        Path | None,
        typer.Option(help="The bundle that says what moves cost.", show_default="the packaged one"),
    ] = None,
    timeout: Annotated[
        float, typer.Option(min=0.01, max=86400, help="Seconds a program may take for a move.")
    ] = 10,
    jobs: Annotated[
        int | None, typer.Option(min=1, help="Processes to use.", show_default="every core")
    ] = None,
) -> None:
    """Write a page of the positions in which two agents differ, costliest first."""
    from machiyomi.agent.bundle import PACKAGED
    from machiyomi.analysis.compare import Comparison, compare, files_of
    from machiyomi.arena.players.entrants import parse_entrant
    from machiyomi.common.workers import available_cores
    from machiyomi.viewer.compare import comparison_page, is_comparison, summary

    entrants = parse_entrant(a), parse_entrant(b)
    if out.is_dir():
        raise MachiyomiError(f"{out}: --out must be a file, not a folder")
    files = [file for entrant in entrants for file in files_of(entrant)]
    refuse_overwrite(out, [*logs, bundle, PACKAGED, *files], is_comparison)
    comparison = Comparison(*entrants, bundle, seat, top, timeout)
    report = compare(comparison, logs, rules, games, jobs or available_cores(), out)
    # First, so that a page that cannot be written loses no figure.
    print(json.dumps(report) if as_json else f"A: {a}\nB: {b}\n{summary(report)}", flush=True)
    write_text(out, comparison_page(report))
    logger.info("wrote %s", out)
