"""What `improve` says of its rounds and its proof: as text, as a page and in the model card."""

from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

import numpy as np

from machiyomi.arena.selfplay.proof import Figures
from machiyomi.common.files import write_text
from machiyomi.pipeline.charts import Chart, Panel, new_axes, panel
from machiyomi.pipeline.improve.record import Record, Round
from machiyomi.viewer.templating import render

_NAMES = {
    "all": "All moves",
    "discard": "Discards",
    "push_or_fold": "Push or fold",
    "riichi": "Riichi",
    "call": "Calls",
    "lost_shanten": "A lost shanten",
    "needless_risk": "Needless risk",
    "thin_riichi": "Riichi on two tiles or fewer",
    "furiten": "Furiten",
    "yakuless_call": "A call without a yaku",
}
_ROUNDS = (
    "Gains are in places a game against three of the other bot, so more is better. A candidate is "
    "kept if its whole interval is above 0, and a first fit unless all of it is below. Strength is "
    "measured on fresh deals, "
    "against the bot that the rounds started from: "
)
_STARTS = {"bundle": "the bundle's own.", "scratch": "the networks' raw estimates, with no fit."}
_PROOF = (
    "Each pair is the bot's move and another, played out by the policy on one wall, in games that "
    "fitted nothing. Costs are in places. A slope of 1 means that moves cost what the bot says."
)


def summary(record: Record) -> str:
    """Markdown."""
    parts = []
    for _, note, (head, *rows) in _tables(record):
        lines = (f"| {' | '.join(row)} |" for row in (head, ["---"] * len(head), *rows))
        parts += [note, "\n".join(lines)]
    return "\n\n".join(parts)


def card_section(record: Record) -> str:
    return f"\n## Self-play\n\nBrackets hold 95% intervals over games.\n\n{summary(record)}\n"


def write_report(path: Path, record: Record) -> None:
    sections = []
    for title, note, (head, *rows) in _tables(record):
        panels = _slopes(record["proof"] or {}) if note is _PROOF else _strength(record["rounds"])
        sections.append((Chart(title, note, list(panels)), head, rows))
    write_text(path, render("self_play.html", package="machiyomi.pipeline", sections=sections))


def _tables(record: Record) -> Iterator[tuple[str, str, list[list[str]]]]:
    if rounds := record["rounds"]:
        rows = [
            [
                *(str(number), f"{games:,}", f"{each['rollouts']:,}", _shown(each["gain"])),
                *("yes" if each["kept"] else "no", _shown(each["strength"])),
            ]
            for number, (games, each) in enumerate(zip(_games(rounds), rounds, strict=True), 1)
        ]
        head = ["Round", "Games so far", "Roll-outs so far", "Candidate's gain", "Kept", "Strength"]
        yield "Strength by games played", _ROUNDS + _STARTS[record["start"]], [head, *rows]
    if proof := record["proof"]:
        rows = []
        for kind in (kind for kind in _NAMES if kind in proof):
            own = proof[kind]
            rows.append([_NAMES[kind], f"{own['pairs']:,}", "", "", _shown(own["slope"], ".2f")])
            rows += [
                ["", f"{g['pairs']:,}", f"{g['predicted']:.3f}", _shown(g["measured"], ".3f"), ""]
                for g in own["groups"]
            ]
        head = ["Situation", "Pairs", "Predicted cost", "Measured cost", "Slope"]
        yield "Predicted and measured cost", _PROOF, [head, *rows]


def _games(rounds: list[Round]) -> list[int]:
    return list(accumulate(each["games"] for each in rounds))


def _shown(figure: list[float | None], spec: str = "+.3f") -> str:
    if figure[1] is None:
        return f"{figure[0]:{spec}} (too few games for an interval)"
    value, low, high = (format(each, spec) for each in figure)
    return f"{value} ({low} to {high})"


def _strength(rounds: list[Round]) -> Iterator[Panel]:
    labels, games = ("games of self-play", "places gained a game"), [0, *_games(rounds)]
    kept, candidates = new_axes(*labels), new_axes(*labels)
    value, low, high = np.array([[0, 0, 0], *(each["strength"] for each in rounds)], float).T
    kept.plot(games, value, "o-")
    kept.fill_between(games, low, high, alpha=0.15)
    yield panel("The bot that was kept, against the starting one", kept)
    value, low, _ = np.array([each["gain"] for each in rounds], float).T
    candidates.errorbar(games[1:], value, value - low, fmt="s")
    candidates.axhline(0, color="#9aa7ac")
    yield panel("Each candidate, against the bot before it", candidates)


def _slopes(proof: dict[str, Figures]) -> Iterator[Panel]:
    for kind, title in _NAMES.items():
        axes = new_axes("predicted", "measured")
        if kind in proof and (groups := proof[kind]["groups"]):
            predicted = np.array([each["predicted"] for each in groups])
            value, low, _ = np.array([each["measured"] for each in groups], float).T
            ends = np.array([0, predicted.max()])
            axes.fill_between(ends, 0.75 * ends, 1.25 * ends, color="#cfd8db")
            axes.errorbar(predicted, value, value - low, fmt="o", ms=4)
        yield panel(title, axes)
