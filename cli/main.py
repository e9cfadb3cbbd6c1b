"""The `machiyomi` command: the list of subcommands, and how their errors are shown."""

import atexit
import gc
import os
import sys
from typing import Annotated

import typer

from machiyomi import __version__
from machiyomi.cli.advise import advise
from machiyomi.cli.app import open_app
from machiyomi.cli.arena import arena
from machiyomi.cli.boardgame import boardgame
from machiyomi.cli.bot import bot
from machiyomi.cli.check import check
from machiyomi.cli.coach import coach, coach_reference
from machiyomi.cli.compare import compare
from machiyomi.cli.connect import connect
from machiyomi.cli.convert import convert
from machiyomi.cli.crawl import crawl
from machiyomi.cli.experiment import experiment
from machiyomi.cli.extract import extract
from machiyomi.cli.improve import improve
from machiyomi.cli.predict import predict
from machiyomi.cli.review import review
from machiyomi.cli.serve import serve
from machiyomi.cli.stages import evaluate, export, run, simulate, train
from machiyomi.common.console import one_line, set_up_console
from machiyomi.common.errors import MachiyomiError

# Help is plain, since no escape code reaches the terminal.
app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"max_content_width": 100},
)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"machiyomi {__version__}")
        raise typer.Exit


@app.callback()
def machiyomi(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Print the version."),
    ] = False,
) -> None:
    """Riichi mahjong from Tenhou logs to an opponent model and a bot that plays with it."""


# In the order of --help. Each imports its libraries only when it runs, so that starting is quick.
app.command("app")(open_app)
for command in (
    review,
    coach,
    advise,
    bot,
    connect,
    serve,
    arena,
    compare,
    crawl,
    check,
    convert,
    extract,
    run,
    train,
    export,
    evaluate,
    simulate,
    predict,
    experiment,
    improve,
    coach_reference,
    boardgame,
):
    # Left to itself, the list of commands would cut each summary short.
    app.command(short_help=(command.__doc__ or "").partition("\n\n")[0])(command)


def main() -> None:
    # Before numpy loads: its BLAS would spin a thread a core, and our matrices are small.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # The libraries make 200,000 lasting objects, which the collector would visit again and again.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    set_up_console()
    if os.environ.get("NUMBA_DISABLE_JIT") == "1":
        print("machiyomi: NUMBA_DISABLE_JIT is ignored: the code must be compiled", file=sys.stderr)
    try:
        app()
    except (MachiyomiError, OSError) as error:
        lines = f"machiyomi: {error}", *getattr(error, "__notes__", ())
        sys.exit("\n".join(map(one_line, lines)))
