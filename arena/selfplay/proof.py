"""Checks costs against roll-outs that fitted nothing."""

from typing import TypedDict

import numpy as np

from machiyomi.agent.costs import Situation, Weights
from machiyomi.arena.selfplay.calibration import costs
from machiyomi.arena.selfplay.trials import Trials
from machiyomi.common import intervals
from machiyomi.features.arrays import Array, group_starts

BANDS = (0.0, 0.015, 0.04, 0.08, 0.15)
"""The least predicted cost in each group."""
_RISKIER, _FASTER = 0.03, 0.01


class Group(TypedDict):
    pairs: int
    predicted: float
    measured: list[float | None]


class Figures(TypedDict):
    """Lists hold a value and its 95% interval, which treats a game as one sample."""

    pairs: int
    slope: list[float | None]
    groups: list[Group]


def proof(trials: Trials, weights: Weights) -> dict[str, Figures]:
    """Measured against predicted cost, of each other move against the bot's.

    For all moves, for each situation, and for five kinds of move that people seldom make.
    """
    predicted, starts = costs(trials, weights), group_starts(trials.position)
    best = np.lexsort((predicted, trials.position))[starts].repeat(
        np.diff(starts, append=len(predicted))
    )
    measured, game = trials.placement - trials.placement[best], trials.game
    band = np.searchsorted(BANDS[1:], predicted, "right")

    def group(rows: Array) -> Group:
        sample = np.unique(game[rows], return_inverse=True)[1]
        mean = intervals.ratio(np.bincount(sample, measured[rows]), np.bincount(sample))
        expected = round(float(predicted[rows].mean()), 4)
        return Group(pairs=int(rows.sum()), predicted=expected, measured=mean.rounded(4))

    def figures(rows: Array) -> Figures:
        return Figures(
            pairs=int(rows.sum()),
            slope=intervals.slope(predicted[rows], measured[rows], game[rows]).rounded(4),
            groups=[group(rows & (band == each)) for each in np.unique(band[rows])],
        )

    is_riskier = trials.risk >= trials.risk[best] + _RISKIER
    kinds = {
        "all": np.ones(len(predicted), bool),
        **{each.name.lower(): trials.situation == each for each in Situation},
        "lost_shanten": trials.shanten > trials.shanten[best],
        "needless_risk": is_riskier & (trials.win < trials.win[best] + _FASTER),
        "thin_riichi": trials.thin_riichi | trials.thin_riichi[best],
        "furiten": trials.furiten | trials.furiten[best],
        "yakuless_call": trials.yakuless_call | trials.yakuless_call[best],
    }
    others = {name: rows & (best != np.arange(len(predicted))) for name, rows in kinds.items()}
    return {name: figures(rows) for name, rows in others.items() if predicted[rows].any()}
