"""The kinds of setting of a training run. Each model's recipe holds its presets' values."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, TypeVar

T = TypeVar("T")
PARTS = ("test", "validation", "blend", "decisions", "opponents")
"""The parts of the split, in the order of their buckets."""
MODELS = (
    "danger",
    "reader",
    "baselines",
    "scaling",
    "blend",
    "forests",
    "moves",
    "outcomes",
    "placement",
    "mixture",
)
"""The modules of `models/recipes/`, each after those that it needs."""
FORESTS = ("chi", "pon", "kan", "riichi")


@dataclass(frozen=True)
class Split:
    """Buckets, out of 100, for each part. The rest, `opponents`, trains the opponent model."""

    test: int = 2
    """Held out for the report."""
    validation: int = 2
    """Decides when to stop."""
    blend: int = 10
    """Games that the ensemble and the LSTM never saw, on which to learn how far to trust each."""
    decisions: int = 16
    """Games that no opponent model saw, for the forests."""

    def buckets(self, part: str) -> range:
        """Those of one of `PARTS`, or for "training", all but the test and validation ones."""
        if part == "training":
            return range(self.test + self.validation, 100)
        start = 0
        for name, size in vars(self).items():
            if name == part:
                return range(start, start + size)
            start += size
        return range(start, 100)


class Precision(StrEnum):
    """Of the arithmetic of a training step. Weights are float32 in either case."""

    AUTO = "auto"
    """bfloat16 where the device has instructions for it."""
    FLOAT32 = "float32"
    BFLOAT16 = "bfloat16"


@dataclass(frozen=True)
class Fit:
    """How one network is trained."""

    epochs: int = 1
    share: float = 1.0
    """The part of the examples that each epoch draws."""
    batch: int = 256
    learning_rate: float = 0.003
    weight_decay: float = 0.02
    patience: int = 4
    """Validations without a new best, out of twelve a run, before stopping early."""
    streams: int = 4
    """Shards that are read at once, and give a batch each in turn. A worker reads one or more."""
    precision: Precision = Precision.FLOAT32


@dataclass(frozen=True)
class SizedFit(Fit):
    precision: Precision = Precision.AUTO
    width: int = 128
    depth: int = 3
    """Its residual blocks."""


@dataclass(frozen=True)
class EnsembleFit(Fit):
    members: int = 5


def with_sizes(settings: T, recorded: Mapping[str, Any]) -> T:
    """`settings`, but for a network of the size that a record gives."""
    sizes = {"members", "width", "depth"} & recorded.keys() & vars(settings).keys()
    return replace(settings, **{key: recorded[key] for key in sizes})  # type: ignore[type-var]


@dataclass(frozen=True)
class Forests:
    trees: int = 32
    leaves: int = 3500
    """At most, in a tree. It sets the bundle's size and the bot's start-up time."""
    max_features: float = 0.3
    max_rows: int = 350_000
    """A forest reads no further shard once it has this many. It bounds memory and time."""


@dataclass(frozen=True)
class Settings:
    seed: int
    split: Split
    models: Mapping[str, Any]
    """Each model's `Fit` or `Forests`, by its name."""


class Preset(StrEnum):
    QUICK = "quick"
    FULL = "full"


SPLITS = {Preset.QUICK: Split(test=10, validation=5, blend=10, decisions=20), Preset.FULL: Split()}
