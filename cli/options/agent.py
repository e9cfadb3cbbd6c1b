"""The options that choose an agent, shared by the commands that play."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from machiyomi.agent.levels import Level, make_agent
from machiyomi.common.errors import MachiyomiError

if TYPE_CHECKING:
    from machiyomi.agent.interface import Agent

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


def chosen_agent(
    spec: str | None,
    level: Level,
    bundle: Path | None,
    no_defence: bool,
    iterations: int | None = None,
    seconds: float | None = None,
    objective: str | None = None,
) -> "Agent":
    from machiyomi.agent.loading import load_agent

    if spec and objective is not None:
        raise MachiyomiError("--objective is for the built-in agents, not for --agent")
    if spec:
        return load_agent(spec)
    return make_agent(
        level, bundle, not no_defence, iterations=iterations, seconds=seconds, objective=objective
    )
