import json
import logging
from functools import partial
from pathlib import Path
from typing import Annotated
from urllib.parse import quote

import typer

from machiyomi.cli.options import JobsOption, LogsArgument, RulesOption
from machiyomi.common.files import refuse_overwrite, write_text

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
    out: Annotated[Path, typer.Option(dir_okay=False, help="The page to write.")] = Path(
        "compare.html"
    ),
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
    jobs: JobsOption = None,
) -> None:
    """Write a page of the positions in which two agents differ, costliest first."""
    from machiyomi.agent.bundle import PACKAGED
    from machiyomi.analysis.compare import Comparison, compare, files_of, replay
    from machiyomi.arena.players.entrants import parse_entrant
    from machiyomi.common.folders import OutputFolder
    from machiyomi.common.workers import available_cores, ordered_map
    from machiyomi.viewer.compare import comparison_page, is_comparison, summary
    from machiyomi.viewer.page import render_page

    entrants = parse_entrant(a), parse_entrant(b)
    files = [file for entrant in entrants for file in files_of(entrant)]
    refuse_overwrite(out, [*logs, bundle, PACKAGED, *files], is_comparison)
    comparison = Comparison(*entrants, bundle, seat, top, timeout)
    jobs, replays = jobs or available_cores(), out.with_name(f"{out.stem}-games")
    report, shown = compare(comparison, logs, rules, games, jobs, [out, replays])
    # A page that goes to a pipe or a device has no folder for its replays.
    if (out.exists() and not out.is_file()) or out.parent == Path("/dev"):
        shown = {}
    names, tasks = [], []
    for source, raw in shown.items():
        positions = [each for each in report["positions"] if each["source"] == source]
        names.append(f"{raw.game().id:016x}.html")
        tasks.append((raw, sorted({each["seat"] for each in positions})))
        for each in positions:
            each["page"] = quote(f"{replays.name}/{names[-1]}")
    # First, so that a page that cannot be written loses no figure.
    print(json.dumps(report) if as_json else summary(report), flush=True)
    write_text(out, comparison_page(report))
    folder = OutputFolder(replays)
    for name, review in zip(names, ordered_map(partial(replay, bundle), tasks, jobs), strict=True):
        folder.write_text(name, render_page(review, home=quote(f"../{out.name}")))
    logger.info("wrote %s", out)
