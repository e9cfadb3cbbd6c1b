"""Positions and beliefs for the tests of level `search`."""

import numpy as np

from machiyomi.agent.opponents import Threats
from machiyomi.game.tiles import parse_tiles

FACING_RIICHI = ["2222m 58m 147p 3s 9s 15z", "345m 678m 234p 45s 66p"], "7z 9s>*9s . . 3z>"
"""Seat 0 is far from tenpai and is to discard. Seat 1 has declared riichi with 9s."""


def threats_with(seat=None, waits=None, value=8000):
    """Only `seat` is tenpai, with these chances of waits such as "36s"."""
    tenpai, by_kind = np.zeros(4), np.zeros((4, 34))
    for kinds, chance in (waits or {}).items():
        tenpai[seat] = 1
        by_kind[seat, parse_tiles(kinds)] += chance
    return Threats(tenpai, by_kind, np.full(4, value), by_kind, 0 * by_kind, np.full((4, 5), 0.2))
