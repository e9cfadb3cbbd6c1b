"""How the challenger's figures settle as a match goes on. Needs the `train` extra."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from machiyomi.arena.match import stats
from machiyomi.arena.match.folder import PLOT
from machiyomi.arena.match.report import LABELS
from machiyomi.arena.match.results import Results
from machiyomi.common.folders import OutputFolder
from machiyomi.game.ladders import Room

_PANELS = {
    "Placements": ("first", "second", "third", "fourth"),
    "Mean rank": ("mean_rank",),
    "Rates per hand": ("win_rate", "deal_in_rate", "riichi_rate", "call_rate"),
    "Stable dan ({room} scale)": ("stable_dan",),
}
_POINTS, _RESAMPLES = 25, 500


def plot_convergence(results: Results, room: Room, out: OutputFolder) -> None:
    rows = stats.tallies(results)
    counts = np.unique(np.ceil(np.linspace(0, len(rows), _POINTS + 1)[1:]).astype(int))
    steps = [stats.summarise(rows[:count], room, _RESAMPLES) for count in counts]
    figure = Figure(figsize=(11, 7), layout="constrained")
    title = f"{results.settings.challenger} against three of {results.settings.field}"
    figure.suptitle(f"{title}, with 95% intervals", parse_math=False)
    for axes, (panel, names) in zip(figure.subplots(2, 2).flat, _PANELS.items(), strict=True):
        if results.deals_with_luck and "mean_rank" in names:
            names += ("adjusted_rank",)
        for name in names:
            curves = np.array([step[name] for step in steps]).T
            value, low, high = np.where(np.isfinite(curves), curves, np.nan)
            axes.plot(4 * counts, value, marker=".", label=LABELS[name][0].strip())
            axes.fill_between(4 * counts, low, high, alpha=0.15)
        axes.set(title=panel.format(room=room.name), xlabel="Games")
        axes.grid(alpha=0.3)
        if LABELS[names[0]][1].endswith("%"):
            axes.yaxis.set_major_formatter(PercentFormatter(1))
        if len(names) > 1:
            axes.legend(ncols=4, fontsize="small")
    with out.replacing(PLOT) as scratch:
        figure.savefig(scratch, format="png", dpi=110)
