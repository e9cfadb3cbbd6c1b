"""Every setting of a training run, and the two presets."""

from dataclasses import dataclass, field, replace
from enum import StrEnum

USES = ("test", "validation", "blend", "decisions", "opponents")


class Stage(StrEnum):
    """What `train` can be asked for."""

    DANGER = "danger"
    READER = "reader"
    BASELINES = "baselines"
    SCALING = "scaling"
    BLEND = "blend"
    POLICY = "policy"
    FORESTS = "forests"


@dataclass(frozen=True)
class Split:
    """Buckets, out of 100, for each use. The bag, the LSTM and the baselines get the rest."""

    test: int = 2
    """Held out for the report."""
    validation: int = 2
    """Decides when to stop."""
    blend: int = 10
    """Games that the bag and the LSTM never saw, on which to learn how far to trust each."""
    decisions: int = 16
    """Games that no opponent model saw, for the discard policy and the forests."""

    def buckets(self, use: str) -> range:
        start = 0
        for name, size in vars(self).items():
            if name == use:
                return range(start, start + size)
            start += size
        return range(start, 100)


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


@dataclass(frozen=True)
class BagFit(Fit):
    members: int = 5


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
    """The defaults are the `full` preset."""

    seed: int = 0
    split: Split = field(default_factory=Split)
    danger: BagFit = field(
        default_factory=lambda: BagFit(epochs=6, share=0.15, batch=512, learning_rate=0.004)
    )
    reader: Fit = field(default_factory=lambda: Fit(epochs=2, batch=96))
    baselines: BagFit = field(
        default_factory=lambda: BagFit(epochs=4, share=0.2, learning_rate=0.001)
    )
    blend: Fit = field(default_factory=lambda: Fit(share=0.7, batch=512, patience=6))
    policy: Fit = field(default_factory=lambda: Fit(share=0.75, learning_rate=0.002))
    forests: Forests = field(default_factory=Forests)


class Preset(StrEnum):
    QUICK = "quick"
    FULL = "full"


def preset_settings(preset: Preset) -> Settings:
    full = Settings()
    if preset == Preset.FULL:
        return full
    return Settings(
        split=Split(test=10, validation=5, blend=10, decisions=20),
        danger=replace(full.danger, epochs=4, share=0.25, batch=256),
        reader=replace(full.reader, batch=48),
        baselines=replace(full.baselines, share=0.25),
        blend=replace(full.blend, epochs=2, share=0.5),
        policy=replace(full.policy, share=1),
        forests=replace(full.forests, trees=20, leaves=500, max_rows=40_000),
    )
