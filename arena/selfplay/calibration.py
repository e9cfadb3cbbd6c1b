"""Fits the weights of a move's cost to paired roll-outs."""

from collections.abc import Sequence

import numpy as np

from machiyomi.agent.costs import TERMS, Situation, Weights, shrunk
from machiyomi.arena.selfplay.trials import Trials
from machiyomi.features.arrays import Array, group_starts

_PRIOR = {"hand": 1, "danger": 1, "surprise": 0.003, "call": 0, "declares": 0}
_DOUBT = {"hand": 0.25, "danger": 0.1, "surprise": 0.003, "call": 0.01, "declares": 0.01}
"""The mean of each weight before any roll-out, and its standard deviation."""
_OWN_DOUBT = 0.25
"""How far one situation's weights may stray from the others', as a multiple of that."""
_NOISE, _NOISE_FACTORS, _NOISE_DOUBT = 0.05, np.geomspace(1 / 8, 8, 13), 0.7
_SCALE_DOUBT, _EARLY_SHARE = 0.3, 0.5
_LEAST_SURPRISE = 0.001
"""Between moves that roll-outs cannot tell apart, the bot should play the one that people do."""


def fitted_weights(trials: Trials, weights: Weights, without: Sequence[str] = ()) -> Weights:
    """A Bayesian ridge regression of the gaps between a position's moves on those in its terms,
    at each of several noises. `without` names terms to leave out, or "noise"."""
    start, noise = weights.terms, weights.noise
    if not noise.all():
        start = np.tile([float(_PRIOR[term]) for term in TERMS], (len(Situation), 1))
        noise = np.full(len(Situation), _NOISE)
    used = ~np.isin(TERMS, without)
    trials, noise = trials._replace(terms=trials.terms * used), noise * ("noise" not in without)
    fits = [_ridge(trials, start, factor * noise) for factor in _NOISE_FACTORS]
    misfits = (
        np.array([misfit for misfit, _ in fits]) + (np.log(_NOISE_FACTORS) / _NOISE_DOUBT) ** 2
    )
    best = fits[misfits.argmin()][1]
    surprise = best.terms[:, TERMS.index("surprise")]
    surprise.clip(_LEAST_SURPRISE, out=surprise)
    return Weights(best.terms * used, best.noise)


def _ridge(trials: Trials, start: Array, noise: Array) -> tuple[float, Weights]:
    """The misfit, and the likeliest weights."""
    size, doubt = len(TERMS), np.diag([_DOUBT[term] ** 2 for term in TERMS])
    precision = np.linalg.inv(np.kron(1 + _OWN_DOUBT**2 * np.eye(len(Situation)), doubt))
    inputs = _centred(trials, shrunk(trials.terms, noise[trials.situation] * trials.stake))
    measured = _centred(trials, _EARLY_SHARE * trials.early + (1 - _EARLY_SHARE) * trials.placement)
    misfit, moments = 0.0, np.zeros(start.size)
    for situation in Situation:
        rows = trials.situation == situation
        own, block = inputs[rows], slice(situation * size, (situation + 1) * size)
        errors = measured[rows] - own @ start[situation]
        variance = _variance(measured[rows], trials.position[rows])
        precision[block, block] += own.T @ own / variance
        moments[block] = own.T @ errors / variance
        misfit += errors @ errors / variance
    step = np.linalg.solve(precision, moments)
    return float(misfit - step @ moments), Weights(start + step.reshape(-1, size), noise)


def rescaled(trials: Trials, weights: Weights) -> Weights:
    """With the factor for each situation that best fits the hands' results. It changes no move."""
    measured, predicted = (_centred(trials, x) for x in (trials.placement, costs(trials, weights)))
    factors = np.ones((len(Situation), 1))
    for situation in Situation:
        rows = trials.situation == situation
        own, pull = (
            predicted[rows],
            _variance(measured[rows], trials.position[rows]) / _SCALE_DOUBT**2,
        )
        factors[situation] = max((own @ measured[rows] + pull) / (own @ own + pull), 0.25)
    return Weights(weights.terms * factors, weights.noise)


def costs(trials: Trials, weights: Weights) -> Array:
    """Against the best of each position's rows."""
    return weights.costs(
        trials.terms, trials.stake, trials.situation, group_starts(trials.position)
    )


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
