"""All that is reported of a match."""

import json
import math
from dataclasses import asdict, dataclass

from machiyomi.arena.match import stats
from machiyomi.arena.match.folder import VERSION
from machiyomi.arena.match.results import Results, Settings, rank_gain
from machiyomi.arena.match.sequential import MARGIN, SequentialTest, Verdict
from machiyomi.arena.match.stats import Figures
from machiyomi.common.intervals import Estimate


@dataclass(frozen=True)
class Standing:
    """Of the sequential test."""

    verdict: Verdict | None
    margin: float
    games: int
    """Those that it counted."""
    more_games: int | None
    """To a verdict, if they go as those so far. None if it is out of reach."""
    more_games_if_even: int | None


@dataclass(frozen=True)
class Luck:
    deals: int
    """Those in which it was measured."""
    variance_left: float


@dataclass(frozen=True)
class Comparison:
    settings: Settings
    """Of the other match."""
    deals: int
    differences: Figures


@dataclass(frozen=True)
class Summary:
    settings: Settings
    deals: int
    games: int
    distinct_games: int
    room: str
    challenger: Figures
    field: Figures
    test: Standing
    faults: list[str]
    luck: Luck | None
    against: Comparison | None

    def as_json(self, indent: int | None = None) -> str:
        parts = {name: _plain(part) for name, part in asdict(self).items() if part is not None}
        return json.dumps({"version": VERSION, **parts}, indent=indent)


def summarise_match(
    results: Results, room_name: str, baseline: Results | None = None, margin: float = MARGIN
) -> Summary:
    room, rows = stats.tenhou_room(room_name), stats.tallies(results)
    lucky = results.deals_with_luck
    against = None
    if baseline:
        shared, differences = stats.compare(results, baseline)
        differences = _shown(differences, min(lucky, baseline.deals_with_luck))
        against = Comparison(baseline.settings, shared, differences)
    return Summary(
        settings=results.settings,
        deals=len(results.deals),
        games=4 * len(results.deals),
        distinct_games=sum(map(len, results.deals.values())),
        room=room_name,
        challenger=_shown(stats.summarise(rows, room), lucky),
        field=_shown(stats.summarise(stats.tallies(results, field=True), room), lucky),
        test=_standing(results, margin),
        faults=results.faults,
        luck=Luck(lucky, stats.variance_left(rows)) if lucky else None,
        against=against,
    )


def _shown(figures: Figures, deals_with_luck: int) -> Figures:
    hidden = None if deals_with_luck else "adjusted_rank"
    return {name: estimate for name, estimate in figures.items() if name != hidden}


def _standing(results: Results, margin: float) -> Standing:
    test = SequentialTest(margin, map(rank_gain, results.deals.values()))
    more, if_even = test.deals_needed(), test.deals_needed(if_even=True)
    return Standing(
        test.verdict, margin, 4 * len(test.gains), more and 4 * more, if_even and 4 * if_even
    )


def _plain(value: object) -> object:
    """A number that is infinite or undefined becomes None."""
    if isinstance(value, Estimate):
        value = value._asdict()
    if isinstance(value, dict):
        return {name: _plain(each) for name, each in value.items()}
    return None if isinstance(value, float) and not math.isfinite(value) else value
