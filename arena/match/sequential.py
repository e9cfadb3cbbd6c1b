"""A test of which side is better that may be looked at after every deal.

It tests by betting (Waudby-Smith and Ramdas). Against each hypothesis, a bettor stakes a fixed
share of its capital on every deal, at odds that are fair or worse if the hypothesis holds. By
Ville's inequality the capital then ever grows 1/a times with a chance of at most a, whatever the
distribution of the deals. Like Wald's SPRT, it stops as soon as the evidence is enough.
"""

from collections.abc import Iterable
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

MARGIN = 0.05
"""At most 0.5."""
_LARGEST_GAIN = 2
"""A deal's plain gain lies within 1.5. One with its luck taken out is clipped to this."""
_STAKES = 0.39 / 2.0 ** np.arange(6)
"""The capital is split evenly over these shares. The largest cannot lose all at any margin."""
_NEEDED = np.log([40, 40, 20, 20])
"""To reject: no better, no worse, better by the margin, worse by the margin."""
_SIGNS, _SHIFTED = np.array([1, -1, -1, 1]), np.array([0, 0, 1, 1])


class Verdict(StrEnum):
    BETTER = "better"
    WORSE = "worse"
    EVEN = "even"
    """The challenger's true mean rank is within the margin of 2.5."""


class SequentialTest:
    """A deal's *gain* is 2.5 less the challenger's mean rank in its four games."""

    def __init__(self, margin: float = MARGIN, gains: Iterable[float] = ()) -> None:
        self.margin = margin
        self.verdict: Verdict | None = None
        self.gains: list[float] = []
        """Those counted. Any after the verdict are not."""
        self._logs = np.zeros((4, len(_STAKES)))
        self._rejected = np.zeros(4, bool)
        for gain in gains:
            self.add(gain)

    def add(self, gain: float) -> Verdict | None:
        if self.verdict is None:
            self.gains.append(gain)
            self._logs += self._growth(np.array(gain))
            self._rejected |= _rejects(self._logs)
            self.verdict = _verdict(self._rejected)
        return self.verdict

    def deals_needed(self, if_even: bool = False) -> int | None:
        """How many more, if they go as those so far have, or else if their mean gain is zero."""
        if self.verdict:
            return 0
        gains = np.array(self.gains)
        growth = self._growth(gains - if_even * gains.mean()).mean(0)
        for more in np.geomspace(1, 1e7, 400):
            if _verdict(self._rejected | _rejects(self._logs + more * growth)):
                return int(np.ceil(more))
        return None

    def _growth(self, gains: NDArray[np.float64]) -> NDArray[np.float64]:
        """Of the log of the capital: (..., hypotheses, stakes)."""
        edges = gains.clip(-_LARGEST_GAIN, _LARGEST_GAIN)[..., None] * _SIGNS
        growth: NDArray[np.float64] = np.log1p(
            (edges + self.margin * _SHIFTED)[..., None] * _STAKES
        )
        return growth


def _rejects(logs: NDArray[np.float64]) -> NDArray[np.bool_]:
    rejects: NDArray[np.bool_] = np.logaddexp.reduce(logs, -1) - np.log(len(_STAKES)) >= _NEEDED
    return rejects


def _verdict(rejected: NDArray[np.bool_]) -> Verdict | None:
    if rejected[0] or rejected[1]:
        return Verdict.BETTER if rejected[0] else Verdict.WORSE
    return Verdict.EVEN if rejected[2] and rejected[3] else None
