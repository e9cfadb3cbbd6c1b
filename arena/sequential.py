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
        self.deals = 0
        """Those counted. Any after the verdict are not."""
        self._logs = np.zeros((4, len(_STAKES)))
        self._rejected = np.zeros(4, bool)
        for gain in gains:
            self.add(gain)

    def add(self, gain: float) -> Verdict | None:
        if self.verdict is None:
            gain = min(max(gain, -_LARGEST_GAIN), _LARGEST_GAIN)
            edges = gain, -gain, self.margin - gain, self.margin + gain
            self._logs += np.log1p(np.outer(edges, _STAKES))
            self.deals += 1
            self._rejected |= _rejects(self._logs)
            self.verdict = _verdict(self._rejected)
        return self.verdict

    def deals_needed(self) -> int | None:
        """How many more, if they go as those so far have. None if no number would do."""
        if self.verdict:
            return 0
        for more in np.geomspace(1, 1e7, 400) if self.deals else ():
            if _verdict(self._rejected | _rejects(self._logs * (1 + more / self.deals))):
                return int(np.ceil(more))
        return None


def _rejects(logs: NDArray[np.float64]) -> NDArray[np.bool_]:
    rejects: NDArray[np.bool_] = np.logaddexp.reduce(logs, -1) - np.log(len(_STAKES)) >= _NEEDED
    return rejects


def _verdict(rejected: NDArray[np.bool_]) -> Verdict | None:
    if rejected[0] or rejected[1]:
        return Verdict.BETTER if rejected[0] else Verdict.WORSE
    return Verdict.EVEN if rejected[2] and rejected[3] else None
