"""The rank points that Tenhou and Mahjong Soul pay for a four-player game."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

Places: TypeAlias = tuple[float, ...]
"""Points for first to fourth."""


class ByLength(NamedTuple):
    east: Places
    south: Places

    def of(self, winds: int) -> Places:
        return self.east if winds == 1 else self.south


@dataclass(frozen=True)
class Room:
    name: str
    bonus: ByLength
    open_to: tuple[str, ...]
    """The names of ranks."""
    other_names: tuple[str, ...] = ()


@dataclass(frozen=True)
class Rank:
    name: str
    title: str
    points: ByLength
    place_alone: bool = False
    """Neither the room, the uma nor the score adds to its points."""


@dataclass(frozen=True)
class Ladder:
    title: str
    rooms: tuple[Room, ...]
    ranks: Mapping[str, Rank] = field(repr=False)
    """By name, from the lowest."""
    uma: Places = (0, 0, 0, 0)
    per_thousand: float = 0
    """Points for each 1,000 of final score above the starting score."""

    def room(self, name: str) -> Room | None:
        return next((each for each in self.rooms if name in (each.name, *each.other_names)), None)


def _bonus(east: tuple[int, int], south: tuple[int, int]) -> ByLength:
    return ByLength((*east, 0, 0), (*south, 0, 0))


def _rank(title: str, east_penalty: int, south_penalty: int) -> Rank:
    points = ByLength((0, 0, 0, -east_penalty), (0, 0, 0, -south_penalty))
    return Rank(title.lower().replace(" ", ""), title, points)


def _tenhou() -> Ladder:
    # Fourth place costs nothing up to 3 kyu, and a step more at each rank from there.
    steps = {"Newcomer": 0}
    steps |= {f"{kyu} kyu": max(0, 3 - kyu) for kyu in range(9, 0, -1)}
    steps |= {f"{dan} dan": dan + 2 for dan in range(1, 11)}
    ranks = [_rank(title, 10 * step, 15 * step) for title, step in steps.items()]
    names = tuple(rank.name for rank in ranks)

    def from_rank(name: str) -> tuple[str, ...]:
        return names[names.index(name) :]

    rooms = (
        Room("general", _bonus((20, 10), (30, 15)), names, ("ippan",)),
        Room("upper", _bonus((40, 10), (60, 15)), from_rank("1kyu"), ("joukyuu",)),
        Room("expert", _bonus((50, 20), (75, 30)), from_rank("4dan"), ("tokujou", "special")),
        Room("phoenix", _bonus((60, 30), (90, 45)), from_rank("7dan"), ("houou",)),
    )
    return Ladder("Tenhou", rooms, {rank.name: rank for rank in ranks})


def _mahjong_soul() -> Ladder:
    penalties = {  # East and South, at one, two and three stars
        "Novice": ((0, 0), (0, 0), (0, 0)),
        "Adept": ((10, 20), (20, 40), (30, 60)),
        "Expert": ((40, 80), (50, 100), (60, 120)),
        "Master": ((80, 165), (90, 180), (100, 195)),
        "Saint": ((110, 210), (120, 225), (130, 240)),
    }
    ranks = [
        _rank(f"{title} {stars}", *penalty)
        for title, by_stars in penalties.items()
        for stars, penalty in enumerate(by_stars, 1)
    ]
    hundredths = ByLength((30, 10, -10, -30), (50, 20, -20, -50))
    ranks.append(Rank("celestial", "Celestial", hundredths, place_alone=True))

    def named(*titles: str) -> tuple[str, ...]:
        return tuple(rank.name for rank in ranks if rank.title.startswith(titles))

    rooms = (
        Room("bronze", _bonus((10, 5), (20, 10)), named("Novice", "Adept")),
        Room("silver", _bonus((20, 10), (40, 20)), named("Adept", "Expert")),
        Room("gold", _bonus((40, 20), (80, 40)), named("Expert", "Master")),
        Room("jade", _bonus((55, 30), (110, 55)), named("Master", "Saint")),
        Room("throne", _bonus((60, 30), (120, 60)), named("Saint", "Celestial")),
    )
    by_name = {rank.name: rank for rank in ranks}
    return Ladder("Mahjong Soul", rooms, by_name, uma=(15, 5, -5, -15), per_thousand=1)


TENHOU_LADDER, MAHJONG_SOUL_LADDER = _tenhou(), _mahjong_soul()
LADDERS = {"tenhou": TENHOU_LADDER, "majsoul": MAHJONG_SOUL_LADDER}
