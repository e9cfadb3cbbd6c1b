"""The agents of the app, each loaded once. Call these on the bot's thread."""

from functools import cache
from pathlib import Path

from machiyomi.agent.bundle import load_bundle
from machiyomi.agent.interface import Agent
from machiyomi.agent.levels import TEMPERATURES, Level, make_agent, standard_agent
from machiyomi.agent.standard import StandardAgent
from machiyomi.app.context import Context

LEVELS = (*TEMPERATURES, Level.STANDARD)


@cache
def opponent(level: Level, bundle: Path | None) -> Agent:
    return make_agent(level, bundle)


def adviser(context: Context) -> StandardAgent:
    """For the player's own objective, as their reviews are."""
    return _adviser(context.bundle, context.library.settings.objective)


@cache
def _adviser(bundle: Path | None, objective: str | None) -> StandardAgent:
    models = load_bundle(bundle)
    return standard_agent(models, objective=objective if models.has_values else None)
