"""The arguments of the commands that read logs, and the option that sets the rules."""

from typing import Annotated

import typer

from machiyomi.game.errors import MachiyomiError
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
LogArgument = Annotated[
    str, typer.Argument(help="A log, a Tenhou link or log id, or a folder, archive or database.")
]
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
