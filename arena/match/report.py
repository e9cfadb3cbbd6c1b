"""A match's summary, as data and as text."""

import math
from dataclasses import asdict
from typing import Any, TypeAlias

from machiyomi.arena.match import stats
from machiyomi.arena.match.results import VERSION, Results, rank_gain
from machiyomi.arena.match.sequential import MARGIN, SequentialTest, Verdict
from machiyomi.arena.match.stats import Figures

Summary: TypeAlias = dict[str, Any]
LABELS = {
    "first": ("1st", ".2%"),
    "second": ("2nd", ".2%"),
    "third": ("3rd", ".2%"),
    "fourth": ("4th", ".2%"),
    "mean_rank": ("Mean rank", ".3f"),
    "adjusted_rank": ("  without luck", ".3f"),
    "mean_score": ("Mean score", ",.0f"),
    "score_with_uma": ("Score with uma", ".2f"),
    "win_rate": ("Win rate", ".2%"),
    "deal_in_rate": ("Deal-in rate", ".2%"),
    "riichi_rate": ("Riichi rate", ".2%"),
    "call_rate": ("Call rate", ".2%"),
    "stable_dan": ("Stable dan", ".2f"),
    "deal_in_cut": ("Deal-ins cut by", ".1%"),
}
"""Each figure's name for a reader, and its format."""


def summary(
    results: Results, room_name: str, baseline: Results | None = None, margin: float = MARGIN
) -> Summary:
    """Ready for JSON: a number that is infinite or undefined is None."""
    room = stats.tenhou_room(room_name)
    rows, luck = stats.tallies(results), _deals_with_luck(results)
    content = {
        "version": VERSION,
        "settings": asdict(results.settings),
        "deals": len(results.deals),
        "games": 4 * len(results.deals),
        "distinct_games": sum(map(len, results.deals.values())),
        "room": room_name,
        "challenger": _plain(stats.summarise(rows, room), luck),
        "field": _plain(stats.summarise(stats.tallies(results, field=True), room), luck),
        "test": _tested(results, margin),
        "faults": results.faults,
    }
    if luck:
        left = stats.variance_left(rows)
        content["luck"] = {"deals": luck, "variance_left": left if math.isfinite(left) else None}
    if baseline:
        deals, differences = stats.compare(results, baseline)
        content["against"] = {
            "settings": asdict(baseline.settings),
            "deals": deals,
            "differences": _plain(differences, luck and _deals_with_luck(baseline)),
        }
    return content


def as_text(content: Summary) -> str:
    settings = content["settings"]
    lines = [
        f"{_pairing(settings)}: {content['games']:,} {('East', 'South')[settings['winds'] - 1]} "
        f"games ({_deals(content['deals'])} from all four seats, seed {settings['seed']})",
        "",
        f"{'':16}{'Challenger':>10}  {'95% interval':22}{'Field':>10}  95% interval",
        *(_row(name, content["challenger"], content["field"]) for name in content["challenger"]),
        "",
        f"Rates are per hand. Stable dan is on the scale of Tenhou's {content['room']} room.",
    ]
    if (luck := content.get("luck")) and luck["variance_left"] is not None:
        some = f" of {_deals(luck['deals'])}" * (luck["deals"] < content["deals"])
        lines.append(
            f"Taking out the luck{some} leaves {luck['variance_left']:.0%} of the variance of "
            "mean rank, and adds no bias."
        )
    if content["distinct_games"] < content["games"]:
        lines.append(
            f"All four agents play alike, so these are {content['distinct_games']:,} distinct "
            "games, each counted from four seats."
        )
    lines += ["", _verdict(content["test"])]
    if against := content.get("against"):
        other = _pairing(against["settings"])
        lines += [
            "",
            f"Difference from {other}, on the {_deals(against['deals'])} in both",
            *(_row(name, against["differences"], sign="+") for name in against["differences"]),
        ]
    faults = content["faults"]
    lines += ["", f"Faults (crashes, stalls and illegal moves): {len(faults) or 'none'}", *faults]
    return "\n".join(lines)


def _deals_with_luck(results: Results) -> int:
    return sum(games[0].luck is not None for games in results.deals.values())


def _tested(results: Results, margin: float) -> Summary:
    test = SequentialTest(margin, map(rank_gain, results.deals.values()))
    more, if_even = test.deals_needed(), test.deals_needed(if_even=True)
    return {
        "verdict": test.verdict and str(test.verdict),
        "margin": margin,
        "games": 4 * len(test.gains),
        "more_games": more and 4 * more,
        "more_games_if_even": if_even and 4 * if_even,
    }


def _verdict(test: Summary) -> str:
    even = f"within {test['margin']:g} of an even 2.5"
    if verdict := test["verdict"]:
        finding = even if verdict == Verdict.EVEN else f"{verdict} than the field's"
        return f"Decided after {test['games']:,} games: the challenger's mean rank is {finding}."
    more, if_even = (
        f"about {float(f'{games:.2g}'):,.0f}" if games else "over ten million"
        for games in (test["more_games"], test["more_games_if_even"])
    )
    return (
        f"Undecided whether the challenger's mean rank is better, worse or {even}.\n"
        f"It needs {more} more games if it goes on as it has, and {if_even} if the two are even."
    )


def _deals(count: int) -> str:
    return f"{count:,} deal{'s' * (count != 1)}"


def _pairing(settings: Summary) -> str:
    objective = f" (playing for {settings['objective']})" if settings["objective"] else ""
    return f"{settings['challenger']}{objective} against three of {settings['field']}"


def _row(name: str, *columns: Summary, sign: str = "") -> str:
    label, style = LABELS[name]
    row = f"{label:16}"
    for column in columns:
        value, low, high = (
            "-" if x is None else f"{x:{sign}{style}}" for x in column[name].values()
        )
        interval = "" if low == high == "-" else f"{low} to {high}"
        row += f"{value:>10}  {interval:22}"
    return row.rstrip()


def _plain(figures: Figures, luck: int) -> Summary:
    return {
        name: {key: x if math.isfinite(x) else None for key, x in estimate._asdict().items()}
        for name, estimate in figures.items()
        if luck or name != "adjusted_rank"
    }
