"""Tenhou's rooms, each of which pays for a place on its own scale."""

from enum import StrEnum


class Room(StrEnum):
    IPPAN = "ippan"
    JOUKYUU = "joukyuu"
    TOKUJOU = "tokujou"
    PHOENIX = "phoenix"


PAYOUTS = {Room.IPPAN: (2, 1), Room.JOUKYUU: (4, 1), Room.TOKUJOU: (5, 2), Room.PHOENIX: (6, 3)}
"""Rank points for first and second, in units of which fourth place costs dan + 2."""
