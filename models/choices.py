"""A shard's call and riichi decisions as the forests' inputs."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from machiyomi.agent.bundle import Models
from machiyomi.agent.opponents import decision_risks
from machiyomi.features.arrays import Array, mask_bits
from machiyomi.features.inputs.choices import FOREST_OF, call_inputs, riichi_inputs
from machiyomi.features.tables.shards import Shard
from machiyomi.models.examples import CHUNK, last_discards, pieces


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
        risks = decision_risks(models, some, read[latest[piece]])
        columns = call_inputs(some, risks, row, calls["tile"][piece][row], option)
        yield Choices(FOREST_OF[option], columns, calls["choice"][piece][row] == option, piece[row])


def riichi_choices(models: Models, shard: Shard, read: Array, rows: Array) -> Iterator[Choices]:
    positions = shard.positions(shard.riichi)
    latest = last_discards(shard, positions)
    for piece in pieces(rows, CHUNK):
        some = positions[piece]
        columns = riichi_inputs(some, decision_risks(models, some, read[latest[piece]]))
        yield Choices(
            np.full(len(piece), "riichi"), columns, shard.riichi["declared"][piece], piece
        )
