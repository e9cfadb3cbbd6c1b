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
count in proportion to the hand's stake: minus the log of the preference, a call, and a riichi."""
_DANGER = TERMS.index("danger")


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
    """By situation: the gap of which half is noise."""

    @classmethod
    def unfitted(cls) -> "Weights":
        """Of a bot that takes the networks' estimates as they are."""
        raw = [float(term in ("hand", "danger")) for term in TERMS]
        return cls(np.tile(raw, (len(Situation), 1)), np.zeros(len(Situation)))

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

    def gaps(self, terms: Array, situation: Array, starts: Array) -> Array:
        """Of each row to the best of its decision. Each decision begins at one of `starts`."""
        scores = np.einsum("rt,rt->r", terms, self.terms[situation])
        least = np.minimum.reduceat(scores, starts)
        gaps: Array = scores - least.repeat(np.diff(starts, append=len(scores)))
        return gaps

    def costs(self, terms: Array, situation: Array, starts: Array) -> Array:
        """Small gaps shrink, as roll-outs show that much of one is noise. The part that is the
        tile's own risk does not, as the opponent model knows that well."""
        gaps, sizes = self.gaps(terms, situation, starts), np.diff(starts, append=len(terms))
        danger = terms[:, _DANGER] * self.terms[situation, _DANGER]
        of_best = np.minimum.reduceat(np.where(gaps > 0, np.inf, danger), starts).repeat(sizes)
        known = (danger - of_best).clip(0, gaps)
        rest = gaps - known
        costs: Array = known + rest**2 / np.maximum(rest + self.noise[situation], 1e-12)
        return costs
