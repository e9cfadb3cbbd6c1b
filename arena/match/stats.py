"""A match's figures. The games of a deal share their walls, so intervals resample whole deals."""

import math
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from machiyomi.arena.match.results import Outcome, Results
from machiyomi.common import intervals
from machiyomi.common.intervals import Estimate
from machiyomi.game.errors import MachiyomiError
from machiyomi.game.events import SEATS
from machiyomi.game.ladders import TENHOU_LADDER, Room
from machiyomi.game.rules import TENHOU
from machiyomi.game.scoring.settlement import ranks

Array: TypeAlias = NDArray[np.float64]
Figures: TypeAlias = dict[str, Estimate]
RESAMPLES = 4000
_GENERAL = TENHOU_LADDER.rooms[0]


class _Scale(NamedTuple):
    usual_spread: float
    """From deal to deal, for one agent, rounded up from matches between bots of like strength."""
    least: float = -math.inf
    most: float = math.inf


_SCALES = {
    **dict.fromkeys(("first", "second", "third", "fourth"), _Scale(0.22, 0, 1)),
    **dict.fromkeys(("win_rate", "deal_in_rate", "riichi_rate", "call_rate"), _Scale(0.1, 0, 1)),
    "mean_rank": _Scale(0.56, 1, 4),
    "adjusted_rank": _Scale(0.45, 1, 4),
    "mean_score": _Scale(7000),
    "score_with_uma": _Scale(20),
    "stable_dan": _Scale(0, -2),
    "deal_in_cut": _Scale(0.8),
}
_FOURTH_COSTS = TENHOU_LADDER.ranks["2kyu"].points.south[3]
"""Times dan + 2."""


def tenhou_room(name: str) -> Room:
    if room := TENHOU_LADDER.room(name):
        return room
    names = ", ".join(room.name for room in TENHOU_LADDER.rooms)
    raise MachiyomiError(f"{name!r} is not one of Tenhou's rooms: {names}")


def tallies(results: Results, field: bool = False) -> Array:
    """A row a deal, for the challenger or for the field's three seats together: games in each of
    the four places, luck, points, then hands played, won, dealt in, with riichi and with a call."""
    rows = [
        [
            _tally(games[challenger % len(games)], seat)
            for challenger in SEATS
            for seat in SEATS
            if (seat != challenger) == field
        ]
        for games in results.deals.values()
    ]
    totals: NDArray[np.float64] = np.array(rows, dtype=np.float64).sum(axis=1)
    return totals


def figures(totals: Array, room: Room = _GENERAL) -> dict[str, Array]:
    """From summed `tallies`, which lie along the last axis."""
    first, second, third, fourth, luck, points, hands, *counts = np.moveaxis(totals, -1, 0)
    games = first + second + third + fourth
    places = first + 2 * second + 3 * third + 4 * fourth
    return {
        "first": first / games,
        "second": second / games,
        "third": third / games,
        "fourth": fourth / games,
        "mean_rank": places / games,
        "adjusted_rank": (places + luck) / games,
        "mean_score": points / games,
        "score_with_uma": (points / 1000 + totals[..., :4] @ TENHOU.uma) / games - 25,
        **{
            f"{name}_rate": count / hands
            for name, count in zip(("win", "deal_in", "riichi", "call"), counts, strict=True)
        },
        # The dan at which the expected rank points are zero.
        "stable_dan": totals[..., :4] @ room.bonus.south / (-_FOURTH_COSTS * fourth) - 2,
    }


def summarise(rows: Array, room: Room = _GENERAL, resamples: int = RESAMPLES) -> Figures:
    seats = rows[0, :4].sum() / 4  # The field's figures are means over three, and vary less.
    found = _bootstrap(rows, lambda totals: figures(totals, room), resamples, seats)
    return {
        name: each.clipped(_SCALES[name].least, _SCALES[name].most) for name, each in found.items()
    }


def variance_left(rows: Array) -> float:
    """That of the deals' adjusted rank, as a share of that of their plain rank."""
    with np.errstate(divide="ignore", invalid="ignore"):
        each = figures(rows)
        return float(each["adjusted_rank"].var() / each["mean_rank"].var())


def check_same_deals(seed: int, winds: int, baseline: Results) -> None:
    for setting, ours in (("seed", seed), ("winds", winds)):
        if ours != (theirs := getattr(baseline.settings, setting)):
            raise MachiyomiError(f"the matches have different deals ({setting}: {ours}, {theirs})")


def compare(results: Results, baseline: Results) -> tuple[int, Figures]:
    """How many deals the two matches share, and how the challenger's figures differ on those.

    Each difference is ours less the baseline's. `deal_in_cut` is the share of the baseline's
    deal-in rate that is gone.
    """
    check_same_deals(results.settings.seed, results.settings.winds, baseline)
    shared = sorted(results.deals.keys() & baseline.deals.keys())
    if not shared:
        raise MachiyomiError("the matches have no deal in common")
    both = [
        tallies(Results(each.settings, {deal: each.deals[deal] for deal in shared}, []))
        for each in (results, baseline)
    ]

    def differences(totals: Array) -> dict[str, Array]:
        ours, theirs = (figures(half) for half in np.split(totals, 2, axis=-1))
        names = (
            "mean_rank",
            "adjusted_rank",
            "mean_score",
            "score_with_uma",
            "fourth",
            "win_rate",
            "deal_in_rate",
        )
        cut = 1 - ours["deal_in_rate"] / theirs["deal_in_rate"]
        return {name: ours[name] - theirs[name] for name in names} | {"deal_in_cut": cut}

    return len(shared), _bootstrap(np.hstack(both), differences, RESAMPLES)


def _tally(game: Outcome, seat: int) -> list[float]:
    place = ranks(game.scores)[seat]
    counts = (each[seat] for each in (game.wins, game.deal_ins, game.riichi, game.calls))
    places = (place == each for each in range(4))
    return [*places, game.luck_of(seat), game.scores[seat], game.hands, *counts]


def _bootstrap(
    rows: Array, of: Callable[[Array], dict[str, Array]], resamples: int, seats: float = 1
) -> Figures:
    totals = intervals.resampling_weights(len(rows), resamples) @ rows
    with np.errstate(divide="ignore", invalid="ignore"):
        values, resampled = of(rows.sum(axis=0)), of(totals)
    return {
        name: intervals.bootstrap(
            float(value), resampled[name], len(rows), _SCALES[name].usual_spread / math.sqrt(seats)
        )
        for name, value in values.items()
    }
