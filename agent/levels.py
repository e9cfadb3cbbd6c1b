"""The built-in agents, by name."""

from enum import StrEnum
from math import inf
from pathlib import Path
from typing import TYPE_CHECKING

from machiyomi.agent.objective import parse_objective
from machiyomi.game.errors import MachiyomiError

if TYPE_CHECKING:
    from machiyomi.agent.bundle import Bundle
    from machiyomi.agent.interface import Agent
    from machiyomi.agent.standard import StandardAgent


class Level(StrEnum):
    RANDOM = "random"
    GREEDY = "greedy"
    NOVICE = "novice"
    AMATEUR = "amateur"
    ADVANCED = "advanced"
    STANDARD = "standard"
    SEARCH = "search"


TEMPERATURES = {Level.NOVICE: 2.0, Level.AMATEUR: 1.6, Level.ADVANCED: 1.0}
"""Of the levels that sample the policy. The novice is also blind to threats."""


def make_agent(
    level: Level = Level.STANDARD,
    bundle: Path | None = None,
    defence: bool = True,
    seed: int = 0,
    *,
    iterations: int | None = None,
    seconds: float | None = None,
    objective: str | None = None,
) -> "Agent":
    """An agent for one seat. Without `bundle`, the packaged one is used.

    `iterations` and `seconds` bound each decision of level `search`.
    """
    from machiyomi.agent.simple import GreedyAgent, RandomAgent

    check_options(level, defence, iterations, seconds)
    if objective is not None and level in (Level.RANDOM, Level.GREEDY, *TEMPERATURES):
        raise MachiyomiError(f"level {level} values no moves, so it takes no objective")
    if level == Level.RANDOM:
        return RandomAgent(seed)
    if level == Level.GREEDY:
        return GreedyAgent()
    from machiyomi.agent.bundle import load_bundle

    models = load_bundle(bundle)
    if level in TEMPERATURES:
        from machiyomi.agent.sampling import SamplingAgent

        policy = standard_agent(models, defence and level != Level.NOVICE)
        return SamplingAgent(policy, TEMPERATURES[level], seed)
    if level == Level.SEARCH:
        from machiyomi.agent.lookahead.agent import SearchAgent

        models.require_values("level search")
        return SearchAgent(
            models, iterations, seconds, seed, parse_objective(objective or "placement")
        )
    return standard_agent(models, defence, objective)


def standard_agent(
    bundle: "Bundle", defence: bool = True, objective: str | None = None
) -> "StandardAgent":
    """Level `standard` with a bundle of any feature version: from 3 on, a `ValueAgent`."""
    if objective is not None:
        bundle.require_values("an objective")
    if bundle.has_values:
        from machiyomi.agent.value_agent import ValueAgent

        return ValueAgent(bundle, defence, parse_objective(objective or "placement"))
    from machiyomi.agent.legacy.imitation import ImitationAgent

    return ImitationAgent(bundle, defence)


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
