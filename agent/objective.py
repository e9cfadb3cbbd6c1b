"""What an agent plays for: points for each final place, and for the final score."""

import math
import re
from dataclasses import dataclass, replace

from machiyomi.common.errors import MachiyomiError
from machiyomi.game.ladders import LADDERS, Ladder, Places, Rank, Room


@dataclass(frozen=True)
class Objective:
    """More is better."""

    points: Places
    """For first to fourth."""
    per_thousand: float = 0.0
    """For each 1,000 of final score above the starting score."""
    east_points: Places | None = None
    """In place of `points`, where an East game pays differently."""

    def for_length(self, winds: int) -> "Objective":
        """What a game of `Rules.winds` rounds pays."""
        points = self.east_points if winds == 1 and self.east_points else self.points
        return replace(self, points=points, east_points=None)


PLACEMENT = Objective((-1.0, -2.0, -3.0, -4.0))


def parse_objective(text: str) -> Objective:
    """`placement`, `ROOM:RANK` by the names in `LADDERS`, or four numbers.

    >>> parse_objective("phoenix:7").points == parse_objective("90, 45, 0, -135").points
    True
    >>> parse_objective("jade:master1").for_length(1)
    Objective(points=(70.0, 35.0, -5.0, -95.0), per_thousand=1, east_points=None)
    """
    first, *rest = re.split(r"[\s,:/]+", text.lower().strip(" ,"))
    if first == "placement" and not rest:
        return PLACEMENT
    for ladder in LADDERS.values():
        if room := ladder.room(first):
            return _ranked(ladder, room, _rank(ladder, room, "".join(rest), text))
    try:
        points = tuple(map(float, (first, *rest)))
    except ValueError:
        points = ()
    if len(points) != 4 or not all(map(math.isfinite, points)):
        rooms = ", ".join(room.name for ladder in LADDERS.values() for room in ladder.rooms)
        raise MachiyomiError(
            f"objective {text!r}: give placement, ROOM:RANK with a room of {rooms}, "
            "or the points for first to fourth, such as 90,45,0,-135"
        )
    if len(set(points)) == 1:
        raise MachiyomiError(f"objective {text!r}: every place pays the same")
    return Objective(points)


def _rank(ladder: Ladder, room: Room, word: str, text: str) -> Rank:
    name = re.sub(r"[-_]", "", word)
    name = re.sub(r"^(\d+)d?$", r"\1dan", name)
    name = re.sub(r"^(\d+)k$", r"\1kyu", name)
    name = re.sub(r"^celestial\d+$", "celestial", name)  # Its levels all pay alike.
    if name not in ladder.ranks:
        raise MachiyomiError(
            f"objective {text!r}: give a rank of {ladder.title} after the room, "
            f"from {room.name}:{room.open_to[0]} to {room.name}:{room.open_to[-1]}"
        )
    return ladder.ranks[name]


def _ranked(ladder: Ladder, room: Room, rank: Rank) -> Objective:
    def points(winds: int) -> Places:
        parts = [rank.points.of(winds)]
        if not rank.place_alone:
            parts += [room.bonus.of(winds), ladder.uma]
        return tuple(float(sum(place)) for place in zip(*parts, strict=True))

    per_thousand = 0 if rank.place_alone else ladder.per_thousand
    return Objective(points(2), per_thousand, east_points=points(1))
