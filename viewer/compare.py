"""The page of `machiyomi compare`, and its summary in words."""

from pathlib import Path, PurePath

from machiyomi.analysis.advice import NEAR_TIE
from machiyomi.analysis.decisions import Json
from machiyomi.viewer.cards import KIND_NAMES, Markup, card, counted, grid, static_page, tag
from machiyomi.viewer.coach import left_out

_HEADING = "Where two agents differ"


def is_comparison(path: Path) -> bool:
    return path.suffix.lower() == ".html" and f"<title>{_HEADING}".encode() in path.read_bytes()


def summary(report: Json) -> str:
    decisions = f"{counted(report['decisions'], 'decision')} in {counted(report['games'], 'game')}"
    if not report["differences"]:
        return f"A and B choose the same move at all {decisions}."
    share = report["differences"] / report["decisions"]
    gain, ends = _gain(report)
    return (
        f"A and B differ at {report['differences']:,} of {decisions} ({share:.1%}). "
        f"Summed over a game, A's moves gain {gain} places over B's ({ends})."
    )


def comparison_page(report: Json) -> str:
    kinds = [(tag(f"span.kind.{k}", KIND_NAMES[k]), each) for k, each in report["kinds"].items()]
    rows = []
    for title, figures in [("In all", report), *kinds]:
        gain, ends = _gain(figures)
        counts = (f"{figures[name]:,}" for name in ("differences", "a_better", "b_better"))
        rows.append([title, *counts, [tag("b", gain), " ", tag("small", ends)]])
    shown = len(report["positions"])
    details = [
        tag(
            "section",
            grid(["", "Differ", "A better", "B better", "A's gain a game"], rows, "table.kinds"),
            tag(
                "p.muted",
                "Costs are expected placement by one bundle's values, so an agent that plays by "
                "that bundle is never found worse: only a match shows which is stronger. A move "
                f"counts as better from {NEAR_TIE} of a place, and ranges are 95% intervals. After "
                "a riichi, chi or pon the tile shown is the bundle's best; the agents' own choices "
                "of it are compared where the recorded player made that move.",
            ),
        ),
        tag(
            "section",
            tag("h2", f"The costliest {shown:,} of {counted(report['differences'], 'position')}"),
            map(_card, report["positions"]),
        ),
    ]
    return static_page(
        _HEADING,
        tag(
            "section",
            tag("h1", _HEADING),
            (tag("p", tag("b", f"{each.upper()}: "), tag("bdi", report[each])) for each in "ab"),
            tag("p.lead", summary(report)),
        ),
        details if shown else None,
        tag("section", left_out(report)),
    )


def _gain(figures: Json) -> tuple[str, str]:
    ends = figures["interval"]
    written = f"{ends[0]:+.3f} to {ends[1]:+.3f}" if ends else "these games give no interval"
    return f"{figures['gain']:+.3f}", written


def _card(found: Json) -> Markup:
    titles = {
        w: w.upper() + ", better" * (w == found["better"] and found["cost"] >= NEAR_TIE)
        for w in "ab"
    }
    source = f"{PurePath(found['source']).name}, seat {found['seat']}"
    return card(found, {titles[whose]: found[whose] for whose in "ab"}, source)
