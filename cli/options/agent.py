"""The options that choose an agent, shared by the commands that play."""

from pathlib import Path
from typing import Annotated

import typer

from machiyomi.agent.levels import Level

BundleOption = Annotated[
    Path | None, typer.Option(help="A model bundle.", show_default="the packaged one")
]
LevelOption = Annotated[Level, typer.Option(help="Which built-in agent plays.")]
NoDefenceOption = Annotated[
    bool, typer.Option("--no-defence", help="Blind the standard agent to threats.")
]
ObjectiveOption = Annotated[
    str | None,
    typer.Option(
        help="What ranks the moves: placement, the rank points of a ROOM:RANK on Tenhou "
        "(phoenix:7, general:2kyu) or Mahjong Soul (jade:master1), "
        "or the worth of the four places, such as 90,45,0,-135.",
        show_default="placement",
    ),
]
AgentOption = Annotated[
    str | None,
    typer.Option(metavar="MODULE:CLASS", help="Play your own agent instead of a built-in one."),
]
SearchIterationsOption = Annotated[
    int | None, typer.Option(help="Level search: the most iterations a decision. Repeatable.")
]
SearchSecondsOption = Annotated[
    float | None,
    typer.Option(
        help="Level search: the most seconds a decision.", show_default="1, without iterations"
    ),
]
