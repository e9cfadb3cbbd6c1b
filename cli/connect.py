from pathlib import Path
from typing import Annotated

import typer

from machiyomi.cli.player import Player, with_player
from machiyomi.common.errors import MachiyomiError
from machiyomi.common.signals import exiting_on_signals


@with_player
def connect(
    player: Player,
    url: Annotated[
        str,
        typer.Argument(
            help="mjsonp://HOST:PORT/ROOM; ws:// or wss:// for RiichiLab; "
            "tenhou://HOST:PORT, tenhou+ws:// or tenhou+wss:// for Tenhou's protocol."
        ),
    ],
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
) -> None:
    """Play on a server, and print each game's result as a line of JSON.

    Credentials come from MACHIYOMI_RIICHILAB_TOKEN and MACHIYOMI_TENHOU_ID.
    Tenhou admits bots only by its operator's permission.
    """
    from machiyomi.protocols.connect import Server, play_games
    from machiyomi.protocols.tenhou_wire import parse_game_type

    pairs = [each.partition(":") for each in header or ()]
    if not all(key.strip() and colon for key, colon, _ in pairs):
        raise MachiyomiError('write each --header as "Name: value"')
    headers = {key.strip(): value.strip() for key, _, value in pairs}
    server = Server(
        url, name, lobby, parse_game_type(game_type), headers, timeout, player.rule_words
    )
    with exiting_on_signals(), player.seated() as (client, say):
        play_games(client, server, games, records, say)
