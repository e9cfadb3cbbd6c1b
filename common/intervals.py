"""Every 95% interval that machiyomi reports. A sample is something independent, such as a game.

A few samples can be alike by chance, so their own spread cannot be trusted. Where the caller knows
the `usual_spread`, the standard deviation of one sample, it counts as two more samples. Where it
does not, there is no interval until there are `FEWEST` samples that are not all the same.
"""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

FEWEST = 5
_UPPER = 0.975
_Z = NormalDist().inv_cdf(_UPPER)
_BORROWED = 2


class Estimate(NamedTuple):
    """A figure and its interval. The ends are NaN where the samples give none."""

    value: float
    low: float = math.nan
    high: float = math.nan

    def rounded(self, digits: int) -> list[float | None]:
        """For JSON, which has neither NaN nor infinity: those become None."""
        return [round(each, digits) if math.isfinite(each) else None for each in self]

    def clipped(self, least: float, most: float) -> "Estimate":
        """With its ends within what the figure can be, but never short of its value."""
        ends = np.clip([self.low, self.high], min(least, self.value), max(most, self.value))
        return Estimate(self.value, *ends.tolist())


def student(freedom: float) -> float:
    """How many standard errors the interval reaches to each side.

    >>> [round(student(freedom), 2) for freedom in (1, 4, 30)]
    [12.71, 2.78, 2.04]
    """
    from scipy.special import stdtrit  # Slow to import, and most commands report no interval.

    return float(stdtrit(freedom, _UPPER))


def mean(values: ArrayLike, usual_spread: float = 0) -> Estimate:
    return ratio(values, np.ones(np.shape(values)), usual_spread)


def ratio(tops: ArrayLike, bottoms: ArrayLike, usual_spread: float = 0) -> Estimate:
    """The sum of `tops` over that of `bottoms`, which have an item for each sample."""
    tops, bottoms = np.asarray(tops, float), np.asarray(bottoms, float)
    if not bottoms.sum():
        return Estimate(math.nan)
    value = float(tops.sum() / bottoms.sum())
    error = math.sqrt(np.square(tops - value * bottoms).sum()) / abs(bottoms.sum())
    margin = _margin(error, int(np.count_nonzero(bottoms)), usual_spread)
    return Estimate(value, value - margin, value + margin)


def slope(x: ArrayLike, y: ArrayLike, samples: ArrayLike) -> Estimate:
    """Of `y` on `x`, through the origin. `samples` names the sample of each point."""
    sample = np.unique(samples, return_inverse=True)[1]
    return ratio(np.bincount(sample, np.multiply(x, y)), np.bincount(sample, np.square(x)))


def proportion(count: int, trials: int) -> Estimate:
    """Wilson's interval, for independent trials."""
    centre = (count + _Z**2 / 2) / (trials + _Z**2)
    margin = _Z * math.sqrt(count * (1 - count / trials) + _Z**2 / 4) / (trials + _Z**2)
    return Estimate(count / trials, centre - margin, centre + margin).clipped(0, 1)


def skewed_mean(values: ArrayLike, least_spread: float) -> Estimate:
    """For values from zero up, of which a few are large: Student's on the cube-root scale.

    A few samples may lack the large ones, so their spread is taken to be at least `least_spread`.
    Knowing that adds four degrees of freedom, and lets even one sample have an interval.
    """
    values = np.asarray(values, float)
    count, value = len(values), float(values.mean())
    spread = max(float(values.std(ddof=1)) if count > 1 else 0.0, least_spread)
    margin = student(count - 1 + 4) * spread / math.sqrt(count)
    # Where the mean is less than its own margin, the cube root would stretch without bound.
    skew = margin / (3 * max(value, margin, 1e-12))
    below, above = (margin * (1 + sign * skew + skew**2 / 3) for sign in (-1, 1))
    return Estimate(value, max(0.0, value - below), value + above)


def resampling_weights(count: int, resamples: int) -> np.ndarray:
    """(resamples, count): how often each resample draws each sample. The seed is fixed, so the
    same samples always give the same interval, and differences are paired."""
    return np.random.default_rng(0).multinomial(count, [1 / count] * count, resamples)


def bootstrap(value: float, resampled: ArrayLike, count: int, usual_spread: float = 0) -> Estimate:
    """From the figure in each resample of `count` samples; NaN where it is undefined.

    The percentile interval is too narrow for few samples, so each side is widened as a mean's is.
    """
    resampled = np.asarray(resampled, float)
    defined = resampled[~np.isnan(resampled)]
    if not math.isfinite(value) or not len(defined):
        return Estimate(float(value))
    low, high = np.quantile(defined, (1 - _UPPER, _UPPER), method="inverted_cdf")
    below, above = (_margin(gap / _Z, count, usual_spread) for gap in (value - low, high - value))
    if math.isnan(below + above):
        return Estimate(float(value))
    return Estimate(float(value), float(value - below), float(value + above))


def _margin(error: float, count: int, usual_spread: float) -> float:
    """`error` is the standard error that the samples suggest, with no correction for their few."""
    if count < 2 or (not usual_spread and (count < FEWEST or error < 1e-12)):
        return math.nan
    borrowed = _BORROWED if usual_spread else 0
    freedom = count - 1 + borrowed
    variance = ((count * error) ** 2 + borrowed * usual_spread**2) / freedom
    return student(freedom) * math.sqrt(variance / count)
