"""The weights that turn the networks' estimates into costs. `machiyomi improve` fits them.

One hand's result is very noisy beside the gap between two sensible moves, so the outcome network
alone misjudges close moves. The policy judges them well, but has no units.
"""

import json
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from machiyomi.features.arrays import Array

FILE = "costs.json"
"""Its name in a bundle."""
TERMS = ("hand", "danger", "surprise", "call", "declares")
"""The expected place if the tile passes; what the tile's own risk adds to that; and three that
count in proportion to the hand's stake: minus the log of the preference, a call, and a riichi.
Each is less its mean under the policy, so the first two sum to the move's advantage."""
_IS_ESTIMATE = np.isin(TERMS, ("hand", "danger"))


class Situation(IntEnum):
    """The kinds of decision, each with weights of its own."""

    DISCARD = 0
    PUSH_OR_FOLD = 1
    RIICHI = 2
    CALL = 3


@dataclass(frozen=True)
class Weights:
    terms: Array
    """(situations, TERMS)"""
    noise: Array
    """By situation: the advantage of which half is noise, as a share of the stake."""

    @classmethod
    def unfitted(cls) -> "Weights":
        """Of a bot that takes the networks' estimates as they are."""
        return cls(np.tile(1.0 * _IS_ESTIMATE, (len(Situation), 1)), np.zeros(len(Situation)))

    @property
    def is_fitted(self) -> bool:
        return bool(self.terms[:, TERMS.index("surprise")].any())

    @classmethod
    def loads(cls, stored: bytes) -> "Weights":
        rows = [json.loads(stored)[each.name.lower()] for each in Situation]
        table = np.array([[row.get(name, 0) for name in (*TERMS, "noise")] for row in rows], float)
        return cls(table[:, :-1], table[:, -1])

    def dumps(self) -> bytes:
        table = np.column_stack([self.terms, self.noise]).round(6).tolist()
        rows = (dict(zip((*TERMS, "noise"), row, strict=True)) for row in table)
        named = {each.name.lower(): row for each, row in zip(Situation, rows, strict=True)}
        return json.dumps(named, indent=1).encode()

    def costs(self, terms: Array, stake: Array, situation: Array, starts: Array) -> Array:
        """Of each row against the best of its decision. Each decision begins at one of `starts`."""
        terms = shrunk(terms, self.noise[situation] * stake)
        scores = np.einsum("rt,rt->r", terms, self.terms[situation])
        least = np.minimum.reduceat(scores, starts)
        costs: Array = scores - least.repeat(np.diff(starts, append=len(scores)))
        return costs


def shrunk(terms: Array, noise: Array) -> Array:
    """Roll-outs show that most of a small advantage is noise, so the policy decides close moves.
    The noise is in the `hand` term: an advantage that is all the tile's own risk stays whole."""
    size = np.maximum(abs(terms @ _IS_ESTIMATE), 1e-12)
    kept = size / (size + noise * np.minimum(abs(terms[:, TERMS.index("hand")]) / size, 1))
    return np.where(_IS_ESTIMATE, terms * kept[:, None], terms)
