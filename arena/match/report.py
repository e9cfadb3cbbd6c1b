"""A match's summary as text."""

import math

from machiyomi.arena.match.results import Settings
from machiyomi.arena.match.sequential import Verdict
from machiyomi.arena.match.stats import Figures
from machiyomi.arena.match.summary import Standing, Summary
from machiyomi.common.intervals import FEWEST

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


def as_text(summary: Summary) -> str:
    settings = summary.settings
    lines = [
        f"{_pairing(settings)}: {summary.games:,} {('East', 'South')[settings.winds - 1]} "
        f"games ({_deals(summary.deals)} from all four seats, seed {settings.seed})",
        "",
        f"{'':16}{'Challenger':>10}  {'95% interval':22}{'Field':>10}  95% interval",
        *(_row(name, summary.challenger, summary.field) for name in summary.challenger),
        "",
        f"Rates are per hand. Stable dan is on the scale of Tenhou's {summary.room} room.",
    ]
    if (luck := summary.luck) and luck.deals >= FEWEST and math.isfinite(luck.variance_left):
        some = f" of {_deals(luck.deals)}" if luck.deals < summary.deals else ""
        lines.append(
            f"Taking out the luck{some} leaves {luck.variance_left:.0%} of the variance of "
            "mean rank, and adds no bias."
        )
    if summary.distinct_games < summary.games:
        lines.append(
            f"All four agents play alike, so these are {summary.distinct_games:,} distinct "
            "games, each counted from four seats."
        )
    lines += ["", _verdict(summary.test)]
    if against := summary.against:
        lines += [
            "",
            f"Difference from {_pairing(against.settings)}, on the {_deals(against.deals)} in both",
            *(_row(name, against.differences, sign="+") for name in against.differences),
        ]
    faults = summary.faults
    lines += ["", f"Faults (crashes, stalls and illegal moves): {len(faults) or 'none'}", *faults]
    return "\n".join(lines)


def _verdict(test: Standing) -> str:
    even = f"within {test.margin:g} of an even 2.5"
    if test.verdict:
        finding = even if test.verdict is Verdict.EVEN else f"{test.verdict} than the field's"
        return f"Decided after {test.games:,} games: the challenger's mean rank is {finding}."
    more, if_even = (
        f"about {float(f'{games:.2g}'):,.0f}" if games else "over ten million"
        for games in (test.more_games, test.more_games_if_even)
    )
    return (
        f"Undecided whether the challenger's mean rank is better, worse or {even}.\n"
        f"It needs {more} more games if it goes on as it has, and {if_even} if the two are even."
    )


def _deals(count: int) -> str:
    return f"{count:,} deal{'s' * (count != 1)}"


def _pairing(settings: Settings) -> str:
    objective = f" (playing for {settings.objective})" if settings.objective else ""
    return f"{settings.challenger}{objective} against three of {settings.field}"


def _row(name: str, *columns: Figures, sign: str = "") -> str:
    label, style = LABELS[name]
    row = f"{label:16}"
    for column in columns:
        value, low, high = (f"{x:{sign}{style}}" if math.isfinite(x) else "-" for x in column[name])
        interval = "" if low == high == "-" else f"{low} to {high}"
        row += f"{value:>10}  {interval:22}"
    return row.rstrip()
