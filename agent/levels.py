"""The built-in agents, by name."""

from enum import StrEnum
from math import inf
from pathlib import Path
from typing import TYPE_CHECKING

from machiyomi.game.errors import MachiyomiError

if TYPE_CHECKING:
    from machiyomi.agent.interface import Agent


class Level(StrEnum):
    RANDOM = "random"
    GREEDY = "greedy"
    STANDARD = "standard"
    SEARCH = "search"


def make_agent(
    level: Level = Level.STANDARD,
    bundle: Path | None = None,
    defence: bool = True,
    seed: int = 0,
    *,
    iterations: int | None = None,
    seconds: float | None = None,
) -> "Agent":
    """An agent for one seat. Without `bundle`, the packaged one is used.

    `iterations` and `seconds` bound each decision of level `search`.
    """
    from machiyomi.agent.simple import GreedyAgent, RandomAgent

    check_options(level, defence, iterations, seconds)
    if level == Level.RANDOM:
        return RandomAgent(seed)
    if level == Level.GREEDY:
        return GreedyAgent()
    from machiyomi.agent.bundle import load_bundle
    from machiyomi.agent.standard import StandardAgent

    models = load_bundle(bundle)
    if level == Level.SEARCH:
        from machiyomi.agent.lookahead.agent import SearchAgent

        return SearchAgent(models, iterations, seconds, seed)
    return StandardAgent(models, defence)


def check_options(
    level: Level, defence: bool, iterations: int | None, seconds: float | None
) -> None:
    bounds = [bound for bound in (iterations, seconds) if bound is not None]
    if bounds and level != Level.SEARCH:
        raise MachiyomiError(f"level {level} does not search, so it takes no iterations or seconds")
    if not all(0 < bound < inf for bound in bounds):
        raise MachiyomiError("a search's iterations and seconds must be finite and above 0")
    if level == Level.SEARCH and not defence:
        raise MachiyomiError("level search cannot play without defence: its worlds are the threats")
