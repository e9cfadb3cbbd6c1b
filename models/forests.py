"""Random forests for chi, pon, kan and riichi."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestRegressor

from machiyomi.agent.bundle import Models
from machiyomi.agent.opponents import assess
from machiyomi.features.arrays import Array, mask_bits
from machiyomi.features.choices import FOREST_OF, as_matrix, call_inputs, riichi_inputs
from machiyomi.features.shards import Shard, shard_names
from machiyomi.game.errors import MachiyomiError
from machiyomi.game.progress import progress
from machiyomi.models.examples import CHUNK, chosen, last_discards, readings
from machiyomi.models.fitting import Corpus, pieces
from machiyomi.models.settings import Forests

FORESTS = ("chi", "pon", "kan", "riichi")


@dataclass(frozen=True)
class Choices:
    """Some rows of a forest's inputs."""

    forest: Array
    """The forest of each row."""
    columns: dict[str, Array]
    taken: Array
    decision: Array
    """The row's decision in `shard.calls` or `shard.riichi`."""


def call_choices(models: Models, shard: Shard, read: Array, rows: Array) -> Iterator[Choices]:
    calls, positions = shard.calls, shard.positions(shard.calls)
    latest = last_discards(shard, positions)
    for piece in pieces(rows, CHUNK):
        some = positions[piece]
        row, option = mask_bits(calls["options"][piece]).nonzero()
        risks = assess(models, some, read[latest[piece]])
        columns = call_inputs(some, risks, row, calls["tile"][piece][row], option)
        yield Choices(FOREST_OF[option], columns, calls["choice"][piece][row] == option, piece[row])


def riichi_choices(models: Models, shard: Shard, read: Array, rows: Array) -> Iterator[Choices]:
    positions = shard.positions(shard.riichi)
    latest = last_discards(shard, positions)
    for piece in pieces(rows, CHUNK):
        some = positions[piece]
        columns = riichi_inputs(some, assess(models, some, read[latest[piece]]))
        yield Choices(
            np.full(len(piece), "riichi"), columns, shard.riichi["declared"][piece], piece
        )


def fit_forests(
    corpus: Corpus, settings: Forests, seed: int, models: Models
) -> tuple[dict[str, RandomForestRegressor], dict[str, Any]]:
    """The forests, and for each its row count and feature importances.

    They regress on the 0 or 1 choice, which splits as Gini does and leaves one number a leaf.
    """
    matrices, labels, names = _gather(corpus, settings.max_rows, models)
    forests, notes = {}, {}
    for name in progress(FORESTS, "forests grown", len(FORESTS)):
        if not labels[name]:
            raise MachiyomiError(f"too few games to train: no {name} decision to learn from")
        inputs = np.concatenate(matrices.pop(name))[: settings.max_rows]
        forests[name] = RandomForestRegressor(
            settings.trees,
            max_leaf_nodes=settings.leaves,
            min_samples_leaf=5,
            max_features=settings.max_features,
            random_state=seed,
        ).fit(inputs, np.concatenate(labels[name])[: settings.max_rows])
        importances = dict(
            zip(names[name], forests[name].feature_importances_.tolist(), strict=True)
        )
        notes[name] = {"rows": len(inputs), "importances": importances}
    return forests, notes


def _gather(
    corpus: Corpus, max_rows: int, models: Models
) -> tuple[dict[str, list[Array]], dict[str, list[Array]], dict[str, list[str]]]:
    matrices: dict[str, list[Array]] = defaultdict(list)
    labels: dict[str, list[Array]] = defaultdict(list)
    names = {}
    # Shards come in a fixed shuffle, so that a full forest has not seen only the first collection.
    order = np.random.default_rng(0).permutation(shard_names(corpus.folder))
    for shard_name in progress(order, "forests: shards", len(order)):
        shard = corpus.shard(str(shard_name), "decisions")
        wanted = [name for name in FORESTS if sum(map(len, labels[name])) < max_rows]
        if not wanted or not len(shard.games):
            continue
        read, calls = readings(models, shard), chosen(shard.calls)
        options = mask_bits(shard.calls["options"][calls])[:, : len(FOREST_OF)]
        calls = calls[(options & np.isin(FOREST_OF, wanted)).any(1)]
        riichi = chosen(shard.riichi)[: None if "riichi" in wanted else 0]
        for choices in (
            *call_choices(models, shard, read, calls),
            *riichi_choices(models, shard, read, riichi),
        ):
            matrix = as_matrix(choices.columns)
            for name in set(choices.forest) & set(wanted):
                matrices[name].append(matrix[choices.forest == name])
                labels[name].append(choices.taken[choices.forest == name])
                names[str(name)] = list(choices.columns)
    return matrices, labels, names
