"""A player's figures over many games, each with its 95% interval, and the Phoenix players'."""

import json
from collections.abc import Mapping, Sequence
from importlib.resources import files
from itertools import pairwise
from math import sqrt
from statistics import fmean, stdev

from machiyomi.analysis.advice import CostKind
from machiyomi.analysis.coach.games import RATES
from machiyomi.analysis.decisions import Json

TOTAL, SMALL = "cost_per_game", "small_cost_per_game"
KINDS = tuple(kind.value for kind in CostKind)
PHOENIX = files("machiyomi.analysis.coach") / "phoenix.json"
_Z = 1.959964
_BORROWED = 4
"""The degrees of freedom that knowing the Phoenix players' spread adds."""
_MOST_PERIODS, _GAMES_A_PERIOD = 8, 5


def phoenix() -> Json:
    """As `benchmarks/coach.py phoenix` wrote it."""
    measured: Json = json.loads(PHOENIX.read_bytes())
    return measured


def costed(record: Json, smallest: float) -> Json:
    """A game's figures, in which only the mistakes that cost at least `smallest` count.

    Smaller costs mostly tell how like the bot's a player's style is: summed with them, a bot
    that shares that style and never defends comes out ahead of Phoenix players.
    """
    costly = [(cost, kind) for cost, kind in record["mistakes"] if cost >= smallest]
    kinds = {kind: round(sum((c for c, its in costly if its == kind), 0.0), 4) for kind in KINDS}
    cost = round(sum(kinds.values()), 4)
    small = round(max(0.0, record["every_cost"] - cost), 4)
    return record | {"cost": cost, "small_cost": small, "kinds": kinds, "mistakes": len(costly)}


def costs(records: Sequence[Json]) -> dict[str, list[float]]:
    """Game by game, from `costed` records: in all, of each kind, and what was too small."""
    by_kind = {kind: [record["kinds"][kind] for record in records] for kind in KINDS}
    small = [record["small_cost"] for record in records]
    return {TOTAL: [record["cost"] for record in records], **by_kind, SMALL: small}


def summarise(records: Sequence[Json], spreads: Mapping[str, float]) -> Json:
    """`spreads` has the Phoenix players' standard deviation of each cost from game to game."""
    hands = sum(record["hands"] for record in records)
    counts = {name: sum(record["counts"][name] for record in records) for name in RATES}
    by_game = costs(records)
    means = {name: round(fmean(values), 4) for name, values in by_game.items()}
    intervals = {name: cost_interval(values, spreads[name]) for name, values in by_game.items()}
    intervals |= {f"{name}_rate": _wilson(count, hands) for name, count in counts.items()}
    return {
        "games": len(records),
        "hands": hands,
        TOTAL: means.pop(TOTAL),
        SMALL: means.pop(SMALL),
        "kinds": means,
        "rates": {f"{name}_rate": round(count / hands, 4) for name, count in counts.items()},
        "intervals": {name: [round(end, 4) for end in ends] for name, ends in intervals.items()},
    }


def cost_interval(values: Sequence[float], usual_spread: float) -> tuple[float, float]:
    """Student's interval on the cube-root scale, since a few costly games skew the mean upwards.

    A few games may by chance be alike, or have no cost of a kind, so their spread is taken to be
    at least the usual one.
    """
    count, mean = len(values), fmean(values)
    spread = max(stdev(values) if count > 1 else 0.0, usual_spread)
    margin = student(count - 1 + _BORROWED) * spread / sqrt(count)
    # Where the mean is less than its own margin, the cube root would stretch without bound.
    skew = margin / (3 * max(mean, margin, 1e-12))
    return max(0.0, mean - margin * (1 - skew + skew**2 / 3)), mean + margin * (
        1 + skew + skew**2 / 3
    )


def student(freedom: int) -> float:
    """The 97.5th percentile of Student's t, within 0.2%.

    >>> [round(student(freedom), 2) for freedom in (1, 4, 30)]
    [12.71, 2.78, 2.04]
    """
    if freedom <= 3:
        return (12.706, 4.303, 3.182)[freedom - 1]
    return _Z + 2.3723 / freedom + 2.8225 / freedom**2 + 2.556 / freedom**3 + 1.59 / freedom**4


def _wilson(count: int, trials: int) -> tuple[float, float]:
    centre = (count + _Z**2 / 2) / (trials + _Z**2)
    margin = _Z * sqrt(count * (1 - count / trials) + _Z**2 / 4) / (trials + _Z**2)
    return max(0.0, centre - margin), min(1.0, centre + margin)


def difference(ours: Sequence[float], theirs: Sequence[float]) -> int:
    """1 if the first interval lies wholly above the second, -1 if below, and 0 if they overlap."""
    return (ours[0] > theirs[1]) - (ours[1] < theirs[0])


def trend(records: Sequence[Json], spreads: Mapping[str, float]) -> Json | None:
    """The games that have dates, in periods of as many games each, and in two halves."""
    dated = sorted((each for each in records if each["date"]), key=lambda each: each["date"])
    if len({each["date"] for each in dated}) < 2:
        return None

    def parts(count: int) -> list[Json]:
        ends = (len(dated) * number // count for number in range(count + 1))
        return [
            {"from": dated[start]["date"][:10], "to": dated[end - 1]["date"][:10]}
            | summarise(dated[start:end], spreads)
            for start, end in pairwise(ends)
        ]

    periods = min(_MOST_PERIODS, max(2, len(dated) // _GAMES_A_PERIOD))
    return {"games": len(dated), "periods": parts(periods), "halves": parts(2)}
