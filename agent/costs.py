"""The weights that turn the networks' estimates into one figure in units of placement.

The outcome network alone misjudges some kinds of move, and the policy alone has no units.
`machiyomi improve` regresses the gaps that paired roll-outs measure on both.
"""

import json
from collections.abc import Mapping
from enum import IntEnum
from typing import Any

import numpy as np

from machiyomi.features.arrays import Array

FILE = "costs.json"
"""Its name in a bundle."""


class Situation(IntEnum):
    """The kinds of decision, each with weights of its own."""

    DISCARD = 0
    PUSH_OR_FOLD = 1
    RIICHI = 2
    CALL = 3
    WIN_OR_ABORT = 4


PRIOR = {
    Situation.DISCARD: {"hand": 1.1, "danger": 1.19, "surprise": 0.0099},
    Situation.PUSH_OR_FOLD: {"hand": 0.96, "danger": 0.79, "surprise": 0.003},
    Situation.RIICHI: {"hand": 0.81, "danger": 0.8, "surprise": 0.0078, "declares": 0.028},
    # `call` is chosen: it tips near-ties, so that the bot calls about as often as people do.
    Situation.CALL: {"hand": 0.42, "danger": 0.54, "surprise": 0.011, "call": -0.004},
    # A win's or an abort's worth is known, so the estimates beside it must keep their scale.
    # Self-play seldom meets these decisions, so their weights are chosen and never fitted.
    Situation.WIN_OR_ABORT: {"hand": 1.0, "danger": 1.0, "surprise": 0.05},
}
"""A new bundle's weights: a fit to the packaged networks' roll-outs, rounded. Other terms are 0."""
UNFITTED = json.dumps(
    {each.name.lower(): {"hand": 1, "danger": 1} for each in Situation if each <= Situation.CALL}
).encode()
"""The file of a bot that takes the networks' estimates as they are."""
_NOISE = np.array([0.3, 0.02, 0.02, 0.02, 0.0])
"""By situation: the gap of which half is noise. A quiet discard's cost is nearly quadratic."""


def cost_of(gaps: Array, situation: Array) -> Array:
    """From gaps to the best move. Roll-outs show that most of a small one is noise."""
    costs: Array = gaps**2 / np.maximum(gaps + _NOISE[situation], 1e-12)
    return costs


def weights_of(stored: bytes | None, terms: list[str]) -> Array:
    """(situations, terms). `stored` is the bundle's file, if it has one."""
    named: Mapping[str, Any] = json.loads(stored) if stored else {}
    rows = (named.get(each.name.lower(), PRIOR[each]) for each in Situation)
    return np.array([[float(row.get(term, 0)) for term in terms] for row in rows])


def stored_weights(weights: Array, terms: list[str]) -> bytes:
    rows = (dict(zip(terms, row, strict=True)) for row in weights.round(7).tolist())
    named = {each.name.lower(): row for each, row in zip(Situation, rows, strict=True)}
    return json.dumps(named, indent=1).encode()
