"""The few fitted numbers that join the policy's preferences with other evidence."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass

FILE = "mixture.json"
"""Its name in a bundle."""


@dataclass(frozen=True)
class Mixture:
    forest_shares: Mapping[str, float]
    """Of the log odds of a call or a riichi, by forest. The policy gives the rest."""
    temperature: float
    """The gain, as a share of the hand's stake, that makes players e times as likely to choose a
    move. It gives the preference for a win or an abort, which the tables hold no positions of."""
    win_log_odds: float
    """Of taking a win that loses nothing."""

    @classmethod
    def loads(cls, stored: bytes) -> "Mixture":
        return cls(**json.loads(stored))

    def dumps(self) -> bytes:
        return json.dumps(asdict(self), indent=1).encode()
