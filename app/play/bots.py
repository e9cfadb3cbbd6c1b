"""The agents of the app, each loaded once. Call these on the bot's thread."""

from functools import cache

from machiyomi.agent.levels import TEMPERATURES, Level, make_agent
from machiyomi.agent.standard import StandardAgent
from machiyomi.analysis.coach.games import valuing_model
from machiyomi.app.context import Context

LEVELS = (*TEMPERATURES, Level.STANDARD)
opponent = cache(make_agent)
_adviser = cache(valuing_model)


def adviser(context: Context) -> StandardAgent:
    """For the player's own objective, as their reviews are."""
    return _adviser(context.bundle, context.library.settings.objective)
