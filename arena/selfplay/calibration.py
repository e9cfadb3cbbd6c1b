"""Fits the weights of a move's cost to paired roll-outs."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from machiyomi.agent.costs import TERMS, Situation, Weights
from machiyomi.arena.selfplay.trials import Trials
from machiyomi.features.arrays import Array, group_starts

_PRIOR = {"hand": 1, "danger": 1, "surprise": 0.01, "call": 0, "declares": 0}
_DOUBT = {"hand": 0.25, "danger": 0.1, "surprise": 0.006, "call": 0.01, "declares": 0.01}
"""The mean of each weight before any roll-out, and its standard deviation."""
_OWN_DOUBT = 0.25
"""How far one situation's weights may stray from the others', as a multiple of that."""
_FACTORS, _SCALE_DOUBT = np.geomspace(0.25, 4, 71), 0.3
_NOISES = (0.0, 0.005, 0.01, 0.02, 0.04, 0.08, 0.16, 0.32)
_CLOSE, _EARLY_SHARE, _LEAST_SLOPE = 0.15, 0.5, 0.3
_LEAST_SURPRISE = 0.004
"""Between moves that roll-outs cannot tell apart, the bot should play the one that people do."""


def fitted_weights(trials: Trials, weights: Weights) -> Weights:
    """A Bayesian ridge regression of the gaps between a position's moves on those in its terms.

    Only moves that are close count: a step from `weights` changes no other choice, and blunders
    would swamp them. The result ranks the moves, and its scale is left to `rescaled`.
    """
    start, size = weights.terms, len(TERMS)
    if not weights.is_fitted:
        start = np.tile([float(_PRIOR[term]) for term in TERMS], (len(Situation), 1))
    is_close = gaps(trials, Weights(start, weights.noise)) < _CLOSE
    trials = Trials(*(each[is_close] for each in trials))
    doubt = np.diag([_DOUBT[term] ** 2 for term in TERMS])
    precision = np.linalg.inv(np.kron(1 + _OWN_DOUBT**2 * np.eye(len(Situation)), doubt))
    inputs, slopes, moments = _centred(trials, trials.terms), np.ones((len(start), 1)), []
    measured = _centred(trials, _EARLY_SHARE * trials.early + (1 - _EARLY_SHARE) * trials.placement)
    for situation in Situation:
        rows = trials.situation == situation
        own, block = inputs[rows], slice(situation * size, (situation + 1) * size)
        predicted, noise = own @ start[situation], _variance(measured[rows], trials.position[rows])
        # Close moves differ by less than predicted. Unless the prior is shrunk to match, the
        # well-measured weights would shrink alone.
        pull = noise / _SCALE_DOUBT**2
        slope = (predicted @ measured[rows] + pull) / (predicted @ predicted + pull)
        slopes[situation] = max(slope, _LEAST_SLOPE)
        precision[block, block] += own.T @ own / noise
        moments.append(own.T @ (measured[rows] - slopes[situation] * predicted) / noise)
    terms = start + np.linalg.solve(precision, np.concatenate(moments)).reshape(-1, size) / slopes
    surprise = terms[:, TERMS.index("surprise")]
    surprise.clip(_LEAST_SURPRISE, out=surprise)
    return Weights(terms, weights.noise)


def rescaled(trials: Trials, weights: Weights, noises: Sequence[float] = _NOISES) -> Weights:
    """For each situation, the factor on its weights and the noise that fit best. Neither changes
    which move is the best. A cost is not linear in them, so every pair is tried."""
    factors, fitted = np.ones(len(Situation)), weights.noise.copy()
    measured = _centred(trials, trials.placement)
    predicted = [
        _centred(trials, costs(trials, Weights(weights.terms, np.full(len(Situation), noise))))
        for noise in noises
    ]
    for situation in np.unique(trials.situation):
        rows, misfits = trials.situation == situation, {}
        variance = _variance(measured[rows], trials.position[rows])
        for factor, (noise, own) in product(_FACTORS, zip(noises, predicted, strict=True)):
            errors = measured[rows] - factor * own[rows]
            doubt = (np.log(factor) / _SCALE_DOUBT) ** 2
            misfits[factor, factor * noise] = errors @ errors / variance + doubt
        factors[situation], fitted[situation] = min(misfits, key=misfits.__getitem__)
    return Weights(weights.terms * factors[:, None], fitted)


def gaps(trials: Trials, weights: Weights) -> Array:
    """To the best of each position's rows."""
    return weights.gaps(trials.terms, trials.situation, group_starts(trials.position))


def costs(trials: Trials, weights: Weights) -> Array:
    return weights.costs(trials.terms, trials.situation, group_starts(trials.position))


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
