"""Riichi mahjong from Tenhou logs to a playing bot. docs/api.md lists the public names."""

__version__ = "0.1.0"
