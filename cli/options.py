"""The arguments and options that several subcommands share."""

from pathlib import Path
from typing import Annotated

import typer

from machiyomi.agent.levels import Level
from machiyomi.common.errors import MachiyomiError
from machiyomi.game.rules import PRESETS, TENHOU


def _known_rules(words: str | None) -> str | None:
    try:
        TENHOU.changed(words)
    except MachiyomiError as error:
        raise typer.BadParameter(str(error)) from error
    return words


LOGS_HELP = "Files, folders, archives, databases, Tenhou links and log ids."
# Text, since `Path` would fold a link's slashes.
LogsArgument = Annotated[list[str], typer.Argument(help=LOGS_HELP)]
RulesOption = Annotated[
    str | None,
    typer.Option(
        "--rules",
        metavar="RULES",
        callback=_known_rules,
        help=f"One of {', '.join(PRESETS)}, and any changes, as in wrc,no-ippatsu,start=25000.",
        show_default="as the log or the server says",
    ),
]
BundleOption = Annotated[
    Path | None, typer.Option(help="A model bundle.", show_default="the packaged one")
]
LevelOption = Annotated[Level, typer.Option(help="Which built-in agent plays.")]
ObjectiveOption = Annotated[
    str | None,
    typer.Option(
        help="What ranks the moves: placement, the rank points of a ROOM:RANK on Tenhou "
        "(phoenix:7, general:2kyu) or Mahjong Soul (jade:master1), "
        "or the worth of the four places, such as 90,45,0,-135.",
        show_default="placement",
    ),
]
SearchIterationsOption = Annotated[
    int | None, typer.Option(help="Level search: the most roll-outs a decision.")
]
SearchSecondsOption = Annotated[
    float | None,
    typer.Option(
        help="Level search: the most seconds a decision.", show_default="1, without iterations"
    ),
]
JobsOption = Annotated[
    int | None, typer.Option(min=1, help="Local processes.", show_default="one a core")
]
SchedulerOption = Annotated[
    str | None, typer.Option(help="Address of a Dask scheduler to use instead.")
]
