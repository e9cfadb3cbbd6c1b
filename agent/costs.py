"""The weights that turn the networks' estimates into one figure in units of placement.

The outcome network alone is too noisy to tell two sensible moves apart, and the policy alone has no
units. `machiyomi improve` regresses the gaps that paired roll-outs measure on both.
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


PRIOR = {"hand": 0.5, "danger": 0.7, "surprise": 0.012}
"""For a bundle that has not been through `improve`; the other terms then weigh nothing."""
_EXACT = {"hand": 1.0, "danger": 1.0, "surprise": 0.05}
"""A win's or an abort's worth is known, so the estimates beside it must keep their scale. Self-play
seldom meets these decisions, so their weights are chosen and not fitted."""


def weights_of(stored: bytes | None, terms: list[str]) -> Array:
    """(situations, terms). `stored` is the bundle's file, if it has one."""
    named: Mapping[str, Any] = json.loads(stored) if stored else {}
    priors = dict.fromkeys(Situation, PRIOR) | {Situation.WIN_OR_ABORT: _EXACT}
    rows = (named.get(each.name.lower(), priors[each]) for each in Situation)
    return np.array([[float(row.get(term, 0)) for term in terms] for row in rows])


def stored_weights(weights: Array, terms: list[str]) -> bytes:
    rows = (dict(zip(terms, row, strict=True)) for row in weights.round(7).tolist())
    named = {each.name.lower(): row for each, row in zip(Situation, rows, strict=True)}
    return json.dumps(named, indent=1).encode()
