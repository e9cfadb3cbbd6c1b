"""A player's figures over many games, each with its 95% interval, and the Phoenix players'."""

import json
from collections.abc import Mapping, Sequence
from importlib.resources import files
from itertools import pairwise
from statistics import fmean

from machiyomi.analysis.advice import CostKind
from machiyomi.analysis.coach.games import RATES
from machiyomi.analysis.decisions import Json
from machiyomi.common.intervals import proportion, skewed_mean

TOTAL, SMALL = "cost_per_game", "small_cost_per_game"
KINDS = tuple(kind.value for kind in CostKind)
PHOENIX = files("machiyomi.analysis.coach") / "phoenix.json"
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
    intervals = {name: skewed_mean(values, spreads[name]) for name, values in by_game.items()}
    intervals |= {f"{name}_rate": proportion(count, hands) for name, count in counts.items()}
    return {
        "games": len(records),
        "hands": hands,
        TOTAL: means.pop(TOTAL),
        SMALL: means.pop(SMALL),
        "kinds": means,
        "rates": {f"{name}_rate": round(count / hands, 4) for name, count in counts.items()},
        "intervals": {name: each.rounded(4)[1:] for name, each in intervals.items()},
    }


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
