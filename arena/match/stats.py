"""A match's figures. The games of a deal share their walls, so intervals resample whole deals."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from machiyomi.arena.match.results import Outcome, Results
from machiyomi.arena.rooms import PAYOUTS, Room
from machiyomi.game.errors import MachiyomiError
from machiyomi.game.events import SEATS
from machiyomi.game.rules import TENHOU
from machiyomi.game.scoring.settlement import ranks

Array: TypeAlias = NDArray[np.float64]
Figures: TypeAlias = dict[str, "Estimate"]
RESAMPLES = 4000


class Estimate(NamedTuple):
    """A figure with its 95% interval. Any of the three can be infinite, or NaN if undefined."""

    value: float
    low: float
    high: float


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


def figures(totals: Array, room: Room) -> dict[str, Array]:
    """From summed `tallies`, which lie along the last axis."""
    first, second, third, fourth, luck, points, hands, *counts = np.moveaxis(totals, -1, 0)
    games = first + second + third + fourth
    places = first + 2 * second + 3 * third + 4 * fourth
    pays = PAYOUTS[room]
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
        "stable_dan": (pays[0] * first + pays[1] * second) / fourth - 2,
    }


def summarise(rows: Array, room: Room = Room.IPPAN, resamples: int = RESAMPLES) -> Figures:
    return _bootstrap(rows, lambda totals: figures(totals, room), resamples)


def variance_left(rows: Array) -> float:
    """That of the deals' adjusted rank, as a share of that of their plain rank."""
    with np.errstate(divide="ignore", invalid="ignore"):
        each = figures(rows, Room.IPPAN)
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
        ours, theirs = (figures(half, Room.IPPAN) for half in np.split(totals, 2, axis=-1))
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


def _bootstrap(rows: Array, of: Callable[[Array], dict[str, Array]], resamples: int) -> Figures:
    """Percentile intervals, from a fixed seed so that the same deals always print the same."""
    random, count = np.random.default_rng(0), len(rows)
    draws = (random.integers(count, size=count) for _ in range(resamples))
    totals = np.array([np.bincount(draw, minlength=count) @ rows for draw in draws])
    with np.errstate(divide="ignore", invalid="ignore"):
        values, resampled = of(rows.sum(axis=0)), of(totals)
    estimates = {}
    for name, value in values.items():
        defined = resampled[name][~np.isnan(resampled[name])]
        low = high = np.nan
        if count > 1 and len(defined):
            low, high = np.quantile(defined, (0.025, 0.975), method="inverted_cdf")
        estimates[name] = Estimate(float(value), float(low), float(high))
    return estimates
