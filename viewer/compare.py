"""The page of `machiyomi compare`, and its summary in words."""

from pathlib import Path
from typing import NamedTuple

from machiyomi.analysis.compare import Compared, Gain
from machiyomi.analysis.schema import NEAR_TIE
from machiyomi.analysis.wording import log_title
from machiyomi.common.translation import Language
from machiyomi.viewer.cards import render_cards

_HEADING = "Where two agents differ"


class Lead(NamedTuple):
    """A gain, turned so that it is the better agent's and never negative."""

    leader: str
    other: str
    places: str
    interval: str


def is_comparison(path: Path) -> bool:
    return path.suffix.lower() == ".html" and f"<title>{_HEADING}".encode() in path.read_bytes()


def summary(report: Compared) -> str:
    a, b = _names(report).values()
    games = f"{report['games']:,} game{'s' * (report['games'] != 1)}"
    decisions = f"{report['decisions']:,} decisions in {games}"
    if not report["differences"]:
        return f"{a} and {b} choose the same move at all {decisions}."
    share, lead = report["differences"] / report["decisions"], _lead(report, report)
    return (
        f"{a} and {b} differ at {report['differences']:,} of {decisions} ({share:.1%}). "
        f"Summed over a game, the moves of {lead.leader} are {lead.places} places better than "
        f"those of {lead.other} ({lead.interval or 'these games give no interval'})."
    )


def comparison_page(report: Compared) -> str:
    return render_cards(
        "compare.html",
        Language.ENGLISH,
        heading=_HEADING,
        report=report,
        names=_names(report),
        summary=summary(report),
        near_tie=NEAR_TIE,
        lead=lambda gain: _lead(report, gain),
        log_title=log_title,
    )


def _names(report: Compared) -> dict[str, str]:
    a, b = report["a"], report["b"]
    return {"a": a, "b": b} if a != b else {"a": f"{a} (first)", "b": f"{b} (second)"}


def _lead(report: Compared, gain: Gain) -> Lead:
    sign = -1 if gain["gain"] < 0 else 1
    leader, other = list(_names(report).values())[::sign]
    ends = sorted(sign * end for end in gain["interval"] or ())
    return Lead(leader, other, f"{abs(gain['gain']):.3f}", " to ".join(f"{e:z.3f}" for e in ends))
