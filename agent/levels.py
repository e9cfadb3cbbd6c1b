"""The built-in agents, by name."""

from enum import StrEnum
from pathlib import Path

from machiyomi.agent.interface import Agent
from machiyomi.agent.simple import GreedyAgent, RandomAgent


class Level(StrEnum):
    RANDOM = "random"
    GREEDY = "greedy"
    STANDARD = "standard"


def make_agent(
    level: Level = Level.STANDARD, bundle: Path | None = None, defence: bool = True, seed: int = 0
) -> Agent:
    """An agent for one seat. Without `bundle`, the packaged one is used."""
    if level == Level.RANDOM:
        return RandomAgent(seed)
    if level == Level.GREEDY:
        return GreedyAgent()
    from machiyomi.agent.bundle import load_bundle
    from machiyomi.agent.standard import StandardAgent

    return StandardAgent(load_bundle(bundle), defence)
