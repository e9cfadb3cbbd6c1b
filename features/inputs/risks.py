"""The opponent model's verdicts: the only way in which a threat reaches a decision."""

from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from machiyomi.features.arrays import WIDTH, Array


@dataclass(frozen=True)
class Risks:
    """Arrays of (decisions, 3, ...): right, across and left. `Threats` explains each."""

    tenpai: Array
    ron: Array
    value: Array

    @classmethod
    def none(cls, size: int) -> "Risks":
        """What a seat that is blind to threats believes."""
        scalar, by_kind = np.zeros((size, 3), np.float32), np.zeros((size, 3, WIDTH), np.float32)
        return cls(scalar, by_kind, scalar)

    def __getitem__(self, rows: Array | slice) -> "Risks":
        return Risks(*(getattr(self, field.name)[rows] for field in fields(self)))

    def placed(self, rows: Array, size: int) -> "Risks":
        """These as the `rows` of a batch of `size`, whose other rows hold no risk."""
        wholes = []
        for values in (getattr(self, field.name) for field in fields(self)):
            wholes.append(np.zeros((size, *values.shape[1:]), values.dtype))
            wholes[-1][rows] = values
        return Risks(*wholes)

    @cached_property
    def loss(self) -> Array:
        """By kind: the points that discarding it is expected to cost."""
        loss: Array = (self.ron * self.value[..., None]).sum(1)
        return loss

    @cached_property
    def by_threat(self) -> tuple[Array, Array]:
        """An index that puts each decision's opponents in order, the most threatening first."""
        order = (-self.tenpai * self.value).argsort(axis=1, kind="stable")
        return np.arange(len(order))[:, None], order
