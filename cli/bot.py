import sys
from typing import Annotated

import typer

from machiyomi.agent.levels import standard_agent
from machiyomi.cli.player import Player, with_player


@with_player
def bot(
    player: Player,
    seat: Annotated[
        int | None, typer.Argument(min=0, max=3, help="The seat, until start_game gives an id.")
    ] = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Add the threats and each move's value, as meta.")
    ] = False,
) -> None:
    """Play mjai on stdin and stdout: an event or an array of events a line, one answer each."""
    from machiyomi.agent.bundle import load_bundle
    from machiyomi.agent.standard import StandardAgent
    from machiyomi.protocols.mjai import MjaiSession
    from machiyomi.protocols.stdio import answers, lines_of

    with player.seated() as (client, say):
        explainer = None
        if explain and isinstance(client.agent, StandardAgent):
            explainer = client.agent
        elif explain:
            explainer = standard_agent(load_bundle(player.bundle), not player.no_defence)
        session = MjaiSession(client, seat, player.rule_words, names_riichi_tile=True)
        for answer in answers(session, lines_of(sys.stdin.buffer), explainer):
            say(answer)
