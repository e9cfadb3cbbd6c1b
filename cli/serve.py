import time
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from machiyomi.agent.levels import Level, make_agent
from machiyomi.arena.servers import Dialect
from machiyomi.cli.options import BundleOption, LevelOption, ObjectiveOption
from machiyomi.game.rules import Rules


def serve(
    protocol: Annotated[Dialect, typer.Option(help="What visitors speak.")] = Dialect.TENHOU,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 11600,
    level: LevelOption = Level.STANDARD,
    bundle: BundleOption = None,
    objective: ObjectiveOption = None,
    seed: Annotated[int, typer.Option(help="The first game's walls.")] = 0,
    east: Annotated[
        bool, typer.Option("--east", help="East-only mjai games. A Tenhou client picks its own.")
    ] = False,
    timeout: Annotated[
        float, typer.Option(min=0.1, max=86400, help="Seconds that a visitor has for a move.")
    ] = 30,
    records: Annotated[Path | None, typer.Option(help="A folder to save mjlogs in.")] = None,
    pace: Annotated[
        float,
        typer.Option(min=0, max=10, help="Seconds before each discard or call; 0.7 suits --watch."),
    ] = 0,
) -> None:
    """Host practice games against three built-in agents, until Ctrl-C.

    Prints its address, then a line of JSON for each finished game.
    """
    from machiyomi.arena.servers.listen import serving
    from machiyomi.arena.servers.practice import Club

    opponent = partial(make_agent, level, bundle, True, objective=objective)
    say = partial(print, flush=True)
    opponent(seed)  # A bad bundle or folder is reported now, not in the first game.
    if records:
        records.mkdir(parents=True, exist_ok=True)
    club = Club(opponent, seed, Rules(winds=1 if east else 2), timeout, records, say, pace)
    with serving(club, protocol, host, port) as url, suppress(KeyboardInterrupt):
        say(url)
        while True:  # On Windows, Ctrl-C interrupts a sleep but not a wait on a lock.
            time.sleep(3600)
