import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

import typer

from machiyomi.agent.levels import Level
from machiyomi.cli.options.agent import (
    AgentOption,
    BundleOption,
    LevelOption,
    NoDefenceOption,
    ObjectiveOption,
    SearchIterationsOption,
    SearchSecondsOption,
    chosen_agent,
)
from machiyomi.cli.options.logs import RulesOption
from machiyomi.cli.options.rules import EastOption, rule_words
from machiyomi.cli.options.watch import (
    WatchOption,
    WatchPortOption,
    WatchStayOption,
    watched,
)
from machiyomi.common.signals import exiting_on_signals
from machiyomi.game.errors import MachiyomiError


def connect(
    url: Annotated[
        str,
        typer.Argument(
            help="mjsonp://HOST:PORT/ROOM; ws:// or wss:// for RiichiLab; "
            "tenhou://HOST:PORT, tenhou+ws:// or tenhou+wss:// for Tenhou's protocol."
        ),
    ],
    bundle: BundleOption = None,
    level: LevelOption = Level.STANDARD,
    no_defence: NoDefenceOption = False,
    objective: ObjectiveOption = None,
    search_iterations: SearchIterationsOption = None,
    search_seconds: SearchSecondsOption = None,
    agent: AgentOption = None,
    rules: RulesOption = None,
    east: EastOption = False,
    games: Annotated[int, typer.Option(min=1, help="Games to play, one after another.")] = 1,
    records: Annotated[Path, typer.Option(help="The folder to save games in.")] = Path("records"),
    name: Annotated[str, typer.Option(help="mjsonp: the name to join under.")] = "machiyomi",
    lobby: Annotated[int, typer.Option(min=0, help="Tenhou: the lobby's number.")] = 0,
    game_type: Annotated[
        str, typer.Option(help="Tenhou: words such as ippan-south-fast, or a bit mask.")
    ] = "test-east",
    header: Annotated[
        list[str] | None, typer.Option(help='WebSocket: a request header, as "Name: value".')
    ] = None,
    timeout: Annotated[
        float, typer.Option(min=0.1, max=86400, help="Seconds of silence that end a connection.")
    ] = 300,
    watch: WatchOption = False,
    watch_port: WatchPortOption = 0,
    watch_stay: WatchStayOption = False,
) -> None:
    """Play on a server, and print each game's result as a line of JSON.

    Credentials come from MACHIYOMI_RIICHILAB_TOKEN and MACHIYOMI_TENHOU_ID.
    Tenhou admits bots only by its operator's permission.
    """
    from machiyomi.protocols.client import Client
    from machiyomi.protocols.connect import Server, play_games
    from machiyomi.protocols.tenhou_wire import parse_game_type

    pairs = [each.partition(":") for each in header or ()]
    if not all(key.strip() and colon for key, colon, _ in pairs):
        raise MachiyomiError('write each --header as "Name: value"')
    headers = {key.strip(): value.strip() for key, _, value in pairs}
    server = Server(
        url, name, lobby, parse_game_type(game_type), headers, timeout, rule_words(rules, east)
    )
    stdout = sys.stdout
    # Whatever an agent prints must not pass for a result.
    with exiting_on_signals(), redirect_stdout(sys.stderr):
        client = Client(
            chosen_agent(
                agent, level, bundle, no_defence, search_iterations, search_seconds, objective
            )
        )
        with watched(
            client,
            watch,
            watch_port,
            watch_stay,
            agent or level.value,
            bundle,
            no_defence,
            objective,
        ):
            play_games(
                client, server, games, records, lambda it: print(it, file=stdout, flush=True)
            )
