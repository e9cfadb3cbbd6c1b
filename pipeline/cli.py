"""The `machiyomi` command: the list of subcommands, and how their errors are shown."""

import atexit
import gc
import os
import sys
from importlib import import_module
from importlib.util import find_spec

import typer

from machiyomi.common.console import set_up_console
from machiyomi.game.errors import MachiyomiError

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)


@app.callback()
def machiyomi() -> None:
    """Riichi mahjong from Tenhou logs to an opponent model and a bot that plays with it."""


COMMANDS = {
    "review": ["review"],
    "coach": ["coach"],
    "advise": ["advise"],
    "bot": ["bot"],
    "connect": ["connect"],
    "serve": ["serve"],
    "arena": ["arena"],
    "compare": ["compare"],
    "crawl": ["crawl"],
    "check": ["check"],
    "convert": ["convert"],
    "extract": ["extract"],
    "stages": ["run", "train", "export", "evaluate", "simulate"],
    "predict": ["predict"],
    "experiment": ["experiment"],
    "improve": ["improve"],
    "boardgame": ["boardgame"],
}
"""The commands of each module of `pipeline/commands/`."""

for module, names in COMMANDS.items():
    if find_spec(path := f"machiyomi.pipeline.commands.{module}"):
        for name in names:
            app.command()(getattr(import_module(path), name))


def main() -> None:
    # Before numpy loads: its BLAS would spin a thread a core, and our matrices are small.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # The libraries make 200,000 lasting objects, which the collector would visit again and again.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    set_up_console()
    try:
        app()
    except (MachiyomiError, OSError) as error:
        sys.exit(f"machiyomi: {error}")
