"""Fits the weights of a move's cost to paired roll-outs, and checks them on others."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from machiyomi.agent.costs import Situation, cost_of, weights_of
from machiyomi.arena.selfplay import Trials
from machiyomi.features.arrays import Array, group_starts

_DOUBT = {"hand": 0.25, "danger": 0.25, "surprise": 0.008, "call": 0.01, "declares": 0.01}
_DOUBT_OF_OTHERS = 0.002
"""Standard deviations of each weight around the prior, before any roll-out."""
_OWN_DOUBT = 0.5
"""How far one situation's weights may stray from the others', as a multiple of that."""
_SCALE_DOUBT = 0.3
_LEAST_SURPRISE = 0.002
"""Between moves that roll-outs cannot tell apart, the bot should play the one that people do."""
GROUPS = (0.0, 0.015, 0.04, 0.08, 0.15)
"""The least predicted cost in each group of the proof."""
SITUATIONS = tuple(each for each in Situation if each != Situation.WIN_OR_ABORT)


def joined(parts: Sequence[Trials]) -> Trials:
    starts = np.cumsum([0, *(part.position.max() + 1 for part in parts[:-1])])
    moved = [p._replace(position=p.position + n) for p, n in zip(parts, starts, strict=True)]
    return Trials(*map(np.concatenate, zip(*moved, strict=True)))


def fitted_weights(trials: Trials, terms: list[str]) -> Array:
    """A Bayesian ridge regression of the gaps between a position's moves on those in its terms."""
    weights = weights_of(None, terms)
    doubt = np.diag([_DOUBT.get(term, _DOUBT_OF_OTHERS) ** 2 for term in terms])
    prior = np.kron(1 + _OWN_DOUBT**2 * np.eye(len(SITUATIONS)), doubt)
    precision, moments = np.linalg.inv(prior), []
    inputs, measured = _centred(trials, trials.terms), _centred(trials, trials.placement)
    for index, situation in enumerate(SITUATIONS):
        rows = trials.situation == situation
        own, block = inputs[rows], slice(index * len(terms), (index + 1) * len(terms))
        errors = measured[rows] - own @ weights[situation]
        noise = _variance(errors, trials.position[rows])
        precision[block, block] += own.T @ own / noise
        moments.append(own.T @ errors / noise)
    change = np.linalg.solve(precision, np.concatenate(moments))
    weights[list(SITUATIONS)] += change.reshape(len(SITUATIONS), -1)
    surprise = weights[:, terms.index("surprise")]
    surprise.clip(_LEAST_SURPRISE, out=surprise)
    return weights


def rescaled(trials: Trials, weights: Array) -> Array:
    """Each situation's weights times the one factor that fits best. No move changes by it."""
    weights, measured = weights.copy(), _centred(trials, trials.placement)
    # A cost is not linear in the weights, so the factor is found in steps.
    for _ in range(3):
        predicted = _centred(trials, _costs(trials, weights))
        for situation in SITUATIONS:
            rows = trials.situation == situation
            own, errors = predicted[rows], (measured - predicted)[rows]
            shrinkage = _variance(errors, trials.position[rows]) / _SCALE_DOUBT**2
            weights[situation] *= max(1 + own @ errors / (own @ own + shrinkage), 0.5)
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

    def ratio(top: Array, bottom: Array, rows: Array) -> list[float]:
        tops, bottoms = (np.bincount(game, each * rows) for each in (top, bottom))
        value = tops.sum() / bottoms.sum()
        error = 1.96 * np.sqrt(np.square(tops - value * bottoms).sum()) / bottoms.sum()
        return [round(float(each), 4) for each in (value, value - error, value + error)]

    def figures(rows: Array) -> dict[str, Any]:
        groups = [
            {
                "pairs": int(own.sum()),
                "predicted": round(float(predicted[own].mean()), 4),
                "measured": ratio(measured, np.ones(len(own)), own),
            }
            for own in (rows & (group == each) for each in range(len(GROUPS)))
            if own.any()
        ]
        slope = ratio(predicted * measured, predicted**2, rows)
        return {"pairs": int(rows.sum()), "slope": slope, "groups": groups}

    kinds = {"all": ~is_first}
    kinds |= {each.name.lower(): ~is_first & (trials.situation == each) for each in SITUATIONS}
    return {name: figures(rows) for name, rows in kinds.items() if predicted[rows].any()}


def _costs(trials: Trials, weights: Array) -> Array:
    """Against the best of each position's rows."""
    scores = np.einsum("rt,rt->r", trials.terms, weights[trials.situation])
    first = group_starts(trials.position)
    least = np.minimum.reduceat(scores, first).repeat(np.diff(first, append=len(scores)))
    return cost_of(scores - least)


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
