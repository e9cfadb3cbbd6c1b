"""Sums games' records into the coach's report, without reading a review or any compiled code."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import date
from importlib.resources import files
from itertools import pairwise
from pathlib import Path
from statistics import fmean

from machiyomi.analysis.coach.schema import (
    RATES,
    RATING,
    SMALL,
    TOTAL,
    Card,
    CostliestKind,
    Figures,
    GameRecord,
    Measured,
    PeriodFigures,
    Phoenix,
    Reference,
    Report,
    Trend,
    Verdict,
)
from machiyomi.analysis.schema import NEAR_TIE, CostKind
from machiyomi.common import intervals
from machiyomi.common.errors import MachiyomiError

_PACKAGED = files(__package__) / "reference.json"
_MOST_PERIODS, _GAMES_A_PERIOD = 8, 5


def read_reference(path: Path | None = None) -> Reference:
    """Without `path`, that of the packaged bundle."""
    with suppress(ValueError):
        reference: Reference = json.loads((path or _PACKAGED).read_bytes())
        if isinstance(reference, dict) and reference.keys() >= Reference.__required_keys__:
            return reference
    raise MachiyomiError(f"{path}: not a file that coach-reference wrote")


def select(
    records: Iterable[GameRecord],
    since: date | None = None,
    until: date | None = None,
    site: str | None = None,
    winds: int | None = None,
) -> list[GameRecord]:
    """Both days are included. A game without a date lies in no span of days."""

    def in_span(record: GameRecord) -> bool:
        if not record["date"]:
            return since is None and until is None
        return (since or date.min) <= date.fromisoformat(record["date"][:10]) <= (until or date.max)

    return [
        record
        for record in records
        if site in (None, record["site"]) and winds in (None, record["winds"]) and in_span(record)
    ]


def report_of(
    player: str,
    records: Sequence[GameRecord],
    bundle: str,
    objective: str | None = None,
    worst: Sequence[Card] = (),
    reference: Reference | None = None,
) -> Report:
    """Of at least one record. `bundle` is the fingerprint of the one that reviewed the games."""
    reference = reference or read_reference()
    same_bundle = reference["bundle"] == bundle
    phoenix, spreads = _phoenix_like(records, reference, same_bundle)
    figures = summarise(records, spreads)
    return {
        "player": player,
        "objective": objective,
        "smallest_cost": NEAR_TIE,
        **figures,
        "costliest_kind": _costliest_kind(records, figures, spreads),
        "phoenix": phoenix,
        "bots": {name: bot["rating"] for name, bot in reference["bots"].items()},
        "verdicts": verdicts(figures, phoenix, same_bundle and objective in (None, "placement")),
        "trend": _trend(records, spreads),
        "worst": list(worst),
        "by_game": list(records),
        "newly_analysed": 0,
        "without_player": 0,
        "skipped": 0,
        "first_skipped": [],
    }


def by_game(records: Sequence[GameRecord]) -> dict[str, list[float]]:
    """Each cost and the rating, game by game."""
    return {
        TOTAL: [record["cost"] for record in records],
        SMALL: [record["small_cost"] for record in records],
        RATING: [record["rating"] for record in records if record["rating"] is not None],
        **{kind: [record["kinds"][kind] for record in records] for kind in CostKind},
    }


def summarise(records: Sequence[GameRecord], spreads: Mapping[str, float]) -> Figures:
    """`spreads` has the usual standard deviation of each figure of `by_game`."""
    hands, costs = sum(record["hands"] for record in records), by_game(records)
    ratings = costs.pop(RATING)
    estimates = {name: intervals.skewed_mean(each, spreads[name]) for name, each in costs.items()}
    estimates[RATING] = intervals.mean(ratings, spreads[RATING]).clipped(0, 100)
    for name in RATES:
        count = sum(record["counts"][name] for record in records)
        estimates[f"{name}_rate"] = intervals.proportion(count, hands)
    means = {name: round(estimate.value, 4) for name, estimate in estimates.items()}
    ends = {name: ends_of(estimate) for name, estimate in estimates.items()}
    return _figures(len(records), hands, fmean(ratings) if ratings else None, means, ends)


def _figures(
    games: int,
    hands: int,
    rating: float | None,
    means: Mapping[str, float],
    ends: dict[str, list[float] | None],
) -> Figures:
    return {
        "games": games,
        "hands": hands,
        "rating": None if rating is None else round(rating, 1),
        "cost_per_game": means[TOTAL],
        "small_cost_per_game": means[SMALL],
        "kinds": {kind: means[kind] for kind in sorted(CostKind, key=lambda kind: -means[kind])},
        "rates": {f"{name}_rate": means[f"{name}_rate"] for name in RATES},
        "intervals": ends,
    }


def value_of(figures: Figures, name: str) -> float | None:
    """By the name that its interval has."""
    totals = {TOTAL: figures["cost_per_game"], SMALL: figures["small_cost_per_game"]}
    named = {RATING: figures["rating"], **totals, **figures["rates"]}
    return named[name] if name in named else figures["kinds"][CostKind(name)]


def verdicts(ours: Figures, theirs: Figures, with_costs: bool = True) -> dict[str, Verdict]:
    """A difference is named only where the two intervals do not overlap."""
    found: dict[str, Verdict] = {}
    for name, our_ends in ours["intervals"].items():
        above: Verdict = "better" if name == RATING else "worse"
        below: Verdict = "worse" if name == RATING else "better"
        if name in ours["rates"]:
            above, below = "higher", "lower"
        elif not with_costs:
            continue
        found[name] = "unclear"
        if our_ends and (their_ends := theirs["intervals"][name]):
            if our_ends[0] > their_ends[1]:
                found[name] = above
            elif our_ends[1] < their_ends[0]:
                found[name] = below
    return found


def ends_of(estimate: intervals.Estimate) -> list[float] | None:
    _, low, high = estimate.rounded(4)
    return None if low is None or high is None else [low, high]


def _phoenix_like(
    records: Sequence[GameRecord], reference: Reference, same_bundle: bool
) -> tuple[Phoenix, dict[str, float]]:
    """What Phoenix players get in games of the same lengths, and the spreads to go with it.

    A game that is cut short counts as the share of a usual game that its hands make.
    """
    lengths = {1: reference["east"], 2: reference["south"]}
    games = dict.fromkeys(lengths, 0.0)
    for record in records:
        usual = lengths[record["winds"]]
        share = 1 if record["place"] else record["hands"] * usual["games"] / usual["hands"]
        games[record["winds"]] += min(share, 1)

    used = [(each, games[winds]) for winds, each in lengths.items() if games[winds]]

    def mixed(name: str, figure: Callable[[Measured, str], float | None]) -> float:
        is_cost = name != RATING and name not in reference["south"]["rates"]
        total = sum(count * (figure(each, name) or 0) for each, count in used)
        return round(total / (len(records) if is_cost else sum(games.values())), 4)

    means, spreads, ends = {}, {}, dict[str, list[float] | None]()
    for name in reference["south"]["intervals"]:
        means[name] = mixed(name, value_of)
        spreads[name] = mixed(name, lambda each, name: each["spreads"].get(name))
        low = mixed(name, lambda each, name: (each["intervals"][name] or [0])[0])
        ends[name] = [low, mixed(name, lambda each, name: (each["intervals"][name] or [0])[-1])]
    count, hands = sum(each["games"] for each, _ in used), sum(each["hands"] for each, _ in used)
    figures = _figures(count, hands, means[RATING], means, ends)
    return {**figures, "same_bundle": same_bundle}, spreads


def _costliest_kind(
    records: Sequence[GameRecord], figures: Figures, spreads: Mapping[str, float]
) -> CostliestKind | None:
    first, second, *_ = figures["kinds"]
    if not figures["kinds"][first]:
        return None
    gaps = [record["kinds"][first] - record["kinds"][second] for record in records]
    gap = intervals.mean(gaps, (spreads[first] ** 2 + spreads[second] ** 2) ** 0.5)
    return {"kind": first, "next": second, "clearly": gap.low > 0}


def _trend(records: Sequence[GameRecord], spreads: Mapping[str, float]) -> Trend | None:
    """The games that have dates, in periods of as many games each, and in two halves."""
    dated = sorted((each for each in records if each["date"]), key=lambda each: each["date"] or "")
    if len({each["date"] for each in dated}) < 2:
        return None
    days = [(each["date"] or "")[:10] for each in dated]

    def parts(count: int) -> list[PeriodFigures]:
        ends = (len(dated) * number // count for number in range(count + 1))
        return [
            {"from": days[start], "to": days[end - 1], **summarise(dated[start:end], spreads)}
            for start, end in pairwise(ends)
        ]

    periods = min(_MOST_PERIODS, max(2, len(dated) // _GAMES_A_PERIOD))
    return {"games": len(dated), "periods": parts(periods), "halves": parts(2)}
