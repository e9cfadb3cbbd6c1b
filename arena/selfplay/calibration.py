"""Fits the weights of a move's cost to paired roll-outs, and checks them on others."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from machiyomi.agent.costs import Situation, cost_of
from machiyomi.arena.selfplay.games import Trials
from machiyomi.common import intervals
from machiyomi.features.arrays import Array, group_starts

_DOUBT = {"hand": 0.25, "danger": 0.25, "surprise": 0.008, "call": 0.01, "declares": 0.01}
_DOUBT_OF_OTHERS = 0.001
"""Standard deviations of each weight around the prior, before any roll-out."""
_OWN_DOUBT = 0.5
"""How far one situation's weights may stray from the others', as a multiple of that."""
_FACTORS, _SCALE_DOUBT = np.geomspace(0.25, 4, 71), 0.3
_CLOSE, _EARLY_SHARE, _LEAST_SLOPE = 0.04, 0.75, 0.3
_LEAST_SURPRISE = 0.002
"""Between moves that roll-outs cannot tell apart, the bot should play the one that people do."""
GROUPS = (0.0, 0.015, 0.04, 0.08, 0.15)
"""The least predicted cost in each group of the proof."""
SITUATIONS = tuple(each for each in Situation if each != Situation.WIN_OR_ABORT)


def joined(parts: Sequence[Trials]) -> Trials:
    starts = np.cumsum([0, *(part.position.max() + 1 for part in parts[:-1])])
    moved = [p._replace(position=p.position + n) for p, n in zip(parts, starts, strict=True)]
    return Trials(*map(np.concatenate, zip(*moved, strict=True)))


def fitted_weights(trials: Trials, start: Array, terms: list[str]) -> Array:
    """A Bayesian ridge regression of the gaps between a position's moves on those in its terms.

    Only moves that are close under `start` count: a step from it changes no other choice, and
    blunders would swamp them. The result ranks the moves, and its scale is left to `rescaled`.
    """
    is_close = _gaps(trials, start) < _CLOSE
    trials, size = Trials(*(each[is_close] for each in trials)), len(terms)
    doubt = np.diag([_DOUBT.get(term, _DOUBT_OF_OTHERS) ** 2 for term in terms])
    prior = np.kron(1 + _OWN_DOUBT**2 * np.eye(len(SITUATIONS)), doubt)
    precision, moments = np.linalg.inv(prior), []
    inputs = _centred(trials, trials.terms)
    measured = _centred(trials, _EARLY_SHARE * trials.early + (1 - _EARLY_SHARE) * trials.placement)
    slopes = np.ones((len(start), 1))
    for index, situation in enumerate(SITUATIONS):
        rows = trials.situation == situation
        own, block = inputs[rows], slice(index * size, (index + 1) * size)
        predicted, noise = own @ start[situation], _variance(measured[rows], trials.position[rows])
        # Close moves differ by less than predicted. Unless the prior is shrunk to match, the
        # well-measured weights would shrink alone.
        pull = noise / _SCALE_DOUBT**2
        slope = (predicted @ measured[rows] + pull) / (predicted @ predicted + pull)
        slopes[situation] = max(slope, _LEAST_SLOPE)
        precision[block, block] += own.T @ own / noise
        moments.append(own.T @ (measured[rows] - slopes[situation] * predicted) / noise)
    changes = np.zeros_like(start)
    changes[list(SITUATIONS)] = np.linalg.solve(precision, np.concatenate(moments)).reshape(
        -1, size
    )
    weights: Array = start + changes / slopes
    surprise = weights[:, terms.index("surprise")]
    surprise.clip(_LEAST_SURPRISE, out=surprise)
    return weights


def rescaled(trials: Trials, weights: Array) -> Array:
    """Each situation's weights times the one factor that fits best. No move changes by it."""
    weights, measured = weights.copy(), _centred(trials, trials.placement)
    # A cost is not linear in the weights, so every factor is tried.
    errors = np.array([measured - _centred(trials, _costs(trials, f * weights)) for f in _FACTORS])
    for situation in SITUATIONS:
        rows = trials.situation == situation
        noise = _variance(measured[rows], trials.position[rows])
        misfit = np.square(errors[:, rows]).sum(1) / noise + (np.log(_FACTORS) / _SCALE_DOUBT) ** 2
        weights[situation] *= _FACTORS[misfit.argmin()]
    return weights


def proof(trials: Trials, weights: Array) -> dict[str, Any]:
    """Measured against predicted cost, of each other move against the bot's, by situation.

    Figures are `[value, low, high]` with a 95% interval that treats a game as one sample.
    """
    is_first = np.diff(trials.position, prepend=-1) != 0
    best = np.flatnonzero(is_first)[is_first.cumsum() - 1]
    predicted, measured = _costs(trials, weights), trials.placement - trials.placement[best]
    game = np.unique(trials.game, return_inverse=True)[1]
    group = np.searchsorted(GROUPS[1:], predicted, "right")

    def mean_cost(rows: Array) -> list[float | None]:
        totals, pairs = np.bincount(game, measured * rows), np.bincount(game, rows)
        return intervals.ratio(totals, pairs).rounded(4)

    def figures(rows: Array) -> dict[str, Any]:
        groups = [
            {
                "pairs": int(own.sum()),
                "predicted": round(float(predicted[own].mean()), 4),
                "measured": mean_cost(own),
            }
            for own in (rows & (group == each) for each in range(len(GROUPS)))
            if own.any()
        ]
        slope = intervals.slope(predicted[rows], measured[rows], game[rows]).rounded(4)
        return {"pairs": int(rows.sum()), "slope": slope, "groups": groups}

    kinds = {"all": ~is_first}
    kinds |= {each.name.lower(): ~is_first & (trials.situation == each) for each in SITUATIONS}
    return {name: figures(rows) for name, rows in kinds.items() if predicted[rows].any()}


def _costs(trials: Trials, weights: Array) -> Array:
    return cost_of(_gaps(trials, weights), trials.situation)


def _gaps(trials: Trials, weights: Array) -> Array:
    """To the best of each position's rows."""
    scores = np.einsum("rt,rt->r", trials.terms, weights[trials.situation])
    first = group_starts(trials.position)
    least = np.minimum.reduceat(scores, first).repeat(np.diff(first, append=len(scores)))
    gaps: Array = scores - least
    return gaps


def _centred(trials: Trials, values: Array) -> Array:
    """Less the mean of each position's rows."""
    first = group_starts(trials.position)
    sizes = np.diff(first, append=len(values))
    means = (np.add.reduceat(values, first, dtype=float).T / sizes).T
    centred: Array = values - means.repeat(sizes, 0)
    return centred


def _variance(errors: Array, position: Array) -> float:
    """Of one roll-out, from errors that were centred. It is never taken to be 0."""
    return float((errors @ errors + 0.04) / (len(errors) - len(np.unique(position)) + 1))
