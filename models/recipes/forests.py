"""Random forests for chi, pon, kan and riichi."""

import pickle
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestRegressor

from machiyomi.agent.bundle import Model, Models
from machiyomi.common.errors import MachiyomiError
from machiyomi.common.progress import progress
from machiyomi.features.arrays import Array, mask_bits
from machiyomi.features.inputs.choices import FOREST_OF, as_matrix
from machiyomi.features.tables.shards import Shard, shard_names
from machiyomi.models.choices import Choices, call_choices, riichi_choices
from machiyomi.models.decisions import REPEAT_WEIGHT, repeated_chances
from machiyomi.models.examples import chosen, readings
from machiyomi.models.export.graphs import forest_onnx
from machiyomi.models.recipe import Recipe, Run, Sample, with_last_row
from machiyomi.models.settings import FORESTS, Forests
from machiyomi.models.training.corpus import Corpus

_EARLIER_CHOICES = ("was_tenpai", "same_waits", "throws_drawn")
"""Inputs that only tell what the player chose a turn ago. Bundles before feature version 3 need
them, so they stay, but as zeros no tree splits on them."""


@dataclass
class _Examples:
    matrices: list[Array] = field(default_factory=list)
    labels: list[Array] = field(default_factory=list)
    names: list[str] = field(default_factory=list)
    rows: int = 0
    decisions: int = 0
    acted: int = 0

    def add(self, choices: Choices, rows: Array) -> None:
        shown = [name not in _EARLIER_CHOICES for name in choices.columns]
        self.matrices.append(as_matrix(choices.columns)[rows] * shown)
        self.labels.append(choices.taken[rows])
        self.names = list(choices.columns)
        self.rows += int(rows.sum())
        self.acted += int(choices.taken[rows].sum())
        self.decisions += len(np.unique(choices.decision[rows]))


def fit_forests(
    corpus: Corpus, settings: Forests, seed: int, models: Models, names: Sequence[str] = FORESTS
) -> tuple[dict[str, RandomForestRegressor], dict[str, Any]]:
    """The forests, and for each its rows, the rate of acting and the feature importances.

    They regress on the 0 or 1 choice, which splits as Gini does and leaves one number a leaf.
    """
    gathered, forests, notes = _gather(corpus, settings.max_rows, models, names), {}, {}
    for name in progress(names, "forests grown", len(names)):
        examples = gathered.pop(name)
        if not examples.rows:
            raise MachiyomiError(f"too few games to train: no {name} decision to learn from")
        labels = np.concatenate(examples.labels)
        forest = forests[name] = RandomForestRegressor(
            settings.trees,
            max_leaf_nodes=settings.leaves,
            min_samples_leaf=5,
            max_features=settings.max_features,
            random_state=seed,
        ).fit(np.concatenate(examples.matrices), labels)
        notes[name] = {
            "rows": examples.rows,
            "rate": (examples.acted + 0.5) / (examples.decisions + 1),
            "importances": dict(
                zip(examples.names, forest.feature_importances_.round(5), strict=True)
            ),
        }
    return forests, notes


def _gather(
    corpus: Corpus, max_rows: int, models: Models, names: Sequence[str]
) -> dict[str, _Examples]:
    gathered = {name: _Examples() for name in names}
    # Shards come in a fixed shuffle, so that a full forest has not seen only the first collection.
    order = np.random.default_rng(0).permutation(shard_names(corpus.folder))
    for shard_name in progress(order, "forests: shards", len(order)):
        shard = corpus.shard(str(shard_name), "decisions")
        wanted = [name for name in names if gathered[name].rows < max_rows]
        if not wanted or not len(shard.games):
            continue
        read, calls = readings(models, shard), chosen(shard.calls)
        options = mask_bits(shard.calls["options"][calls])[:, : len(FOREST_OF)]
        calls = calls[(options & np.isin(FOREST_OF, wanted)).any(1)]
        riichi = chosen(shard.riichi)[: None if "riichi" in wanted else 0]
        kept = ~repeated_chances(shard)[riichi] | (riichi % round(1 / REPEAT_WEIGHT) == 0)
        if not kept.all():
            # The rate, which is the report's baseline, is of every chance.
            gathered["riichi"].decisions += int((~kept).sum())
            gathered["riichi"].acted += int(shard.riichi["declared"][riichi[~kept]].sum())
        riichi = riichi[kept]
        for choices in chain(
            call_choices(models, shard, read, calls), riichi_choices(models, shard, read, riichi)
        ):
            for name in wanted:
                if name in choices.forest:
                    gathered[name].add(choices, choices.forest == name)
    return gathered


class _Forests(Recipe[Forests]):
    file = "forests.pickle"

    @property
    def graphs(self) -> tuple[str, ...]:
        return FORESTS

    def train(self, run: Run[Forests]) -> tuple[Any, dict[str, Any]]:
        forests, notes = fit_forests(run.corpus, run.settings, run.seed, run.models, run.graphs)
        return forests, {"forests": notes}

    def dumps(self, trained: Any) -> bytes:
        return pickle.dumps(trained)

    def load(self, path: Path) -> Any:
        return pickle.loads(path.read_bytes())

    def function(self, trained: Any, graph: str, device: str) -> Model:
        forest = trained[graph]
        return lambda matrix: [forest.predict(matrix)[:, None].astype(np.float32)]

    def sample_inputs(self, models: Models, shard: Shard, graph: str) -> list[Sample]:
        read = readings(models, shard)
        if graph == "riichi":
            choices = riichi_choices(models, shard, read, np.arange(len(shard.riichi)))
        else:
            choices = call_choices(models, shard, read, np.arange(len(shard.calls)))
        return with_last_row(as_matrix(next(choices).columns))

    def onnx(self, trained: Any, graph: str, sample: Sample) -> bytes:
        return forest_onnx(trained[graph])


RECIPE = _Forests(
    name="forests",
    full=Forests(),
    quick=Forests(trees=20, leaves=500, max_rows=40_000),
    needs=("blend",),
)
