"""What an agent plays for: points for each final place."""

import math
from typing import TypeAlias

from machiyomi.common.errors import MachiyomiError

Objective: TypeAlias = tuple[float, ...]
"""For first to fourth. More is better."""

PLACEMENT: Objective = (-1.0, -2.0, -3.0, -4.0)
ROOMS = {"general": (30, 15), "upper": (60, 15), "special": (75, 30), "phoenix": (90, 45)}
"""Tenhou's rank points for first and second in a South game. In an East game all four places pay
two thirds as much, which ranks moves alike."""
_JAPANESE = {"ippan": "general", "joukyuu": "upper", "tokujou": "special", "houou": "phoenix"}


def parse_objective(text: str) -> Objective:
    """
    >>> parse_objective("phoenix:7") == parse_objective("90, 45, 0, -135")
    True
    """
    words = text.lower().replace(",", " ").replace(":", " ").replace("/", " ").split()
    if words == ["placement"]:
        return PLACEMENT
    if len(words) == 2 and (room := ROOMS.get(_JAPANESE.get(words[0], words[0]))):
        dans = [str(dan) for dan in range(1, 11)]
        if (dan := words[1].removesuffix("dan").removesuffix("d")) not in dans:
            raise MachiyomiError(f"objective {text!r}: the dan must be from 1 to 10")
        return *map(float, room), 0.0, -15.0 * (int(dan) + 2)
    try:
        points = tuple(map(float, words))
    except ValueError:
        points = ()
    if len(points) != 4 or not all(map(math.isfinite, points)):
        raise MachiyomiError(
            f"objective {text!r}: give placement, ROOM:DAN with a room of {', '.join(ROOMS)}, "
            "or the points for first to fourth, such as 90,45,0,-135"
        )
    if len(set(points)) == 1:
        raise MachiyomiError(f"objective {text!r}: every place pays the same")
    return points
