"""The `machiyomi` command: the list of subcommands, and how their errors are shown."""

import logging
import os
import sys

import typer

from machiyomi.game.errors import MachiyomiError
from machiyomi.pipeline.commands.arena import arena
from machiyomi.pipeline.commands.boardgame import boardgame
from machiyomi.pipeline.commands.bot import bot
from machiyomi.pipeline.commands.check import check
from machiyomi.pipeline.commands.connect import connect
from machiyomi.pipeline.commands.crawl import crawl
from machiyomi.pipeline.commands.extract import extract
from machiyomi.pipeline.commands.review import review
from machiyomi.pipeline.commands.serve import serve
from machiyomi.pipeline.commands.stages import evaluate, export, run, simulate, train

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)


@app.callback()
def machiyomi() -> None:
    """Riichi mahjong from Tenhou logs to an opponent model and a bot that plays with it."""


for command in (
    run,
    crawl,
    check,
    extract,
    train,
    export,
    evaluate,
    simulate,
    bot,
    connect,
    serve,
    arena,
    review,
    boardgame,
):
    app.command()(command)


def main() -> None:
    # Before numpy loads: its BLAS would spin a thread a core, and our matrices are small.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    logging.basicConfig(format="%(message)s")
    logging.getLogger("machiyomi").setLevel(logging.INFO)
    try:
        app()
    except (MachiyomiError, OSError) as error:
        sys.exit(f"machiyomi: {error}")
