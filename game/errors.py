"""The errors that bad input causes. Each message is one line, fit to show to a user."""

from machiyomi.common.errors import MachiyomiError as MachiyomiError


class MalformedLogError(MachiyomiError, ValueError):
    """A log or an event that cannot be read."""


class UnsupportedGameError(MachiyomiError, ValueError):
    """A sound log of a game that is not four-player riichi mahjong."""


class IllegalEventError(MachiyomiError, ValueError):
    """An event that the rules do not allow, or a result that the replay does not reach."""
