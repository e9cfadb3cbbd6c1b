"""Trains the baselines that need training: the lookup tables, and MLPs on order-blind counts."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from torch import Tensor, nn

from machiyomi.features.arrays import Array, mask_bits
from machiyomi.features.tables.schema import OPPONENTS
from machiyomi.features.tables.shards import Shard, shard_names
from machiyomi.models.bagging import MemberLinear, bootstrap_batches
from machiyomi.models.baselines import Pairs, Tables, order_blind_counts, points_by_kind
from machiyomi.models.examples import CHUNK, drawn, pieces
from machiyomi.models.fitting import Batch, Batches, Corpus, Lesson, Tensors, summed_log_loss
from machiyomi.models.settings import BagFit

MOST_SHARDS = 32
"""These baselines have stopped improving by then."""


class CountMlps(nn.Module):
    def __init__(self, members: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            MemberLinear(members, 170, 300),
            nn.ReLU(),
            MemberLinear(members, 300, 150),
            nn.ReLU(),
            MemberLinear(members, 150, 34),
        )

    def forward(self, counts: Tensor) -> Tensor:
        """Logits as (rows, members, 34)."""
        logits: Tensor = self.layers(counts[None]) - 2.5
        return logits.transpose(0, 1)


def baseline_shards(corpus: Corpus) -> list[str]:
    names = shard_names(corpus.folder)
    return names[:: -(-len(names) // MOST_SHARDS)]


def count_lesson(settings: BagFit, seed: int) -> Lesson:
    mlps = CountMlps(settings.members)

    def batches(shard: Shard, random: np.random.Generator) -> Batches:
        discards = shard.discards
        against_riichi = discards.sides("riichi") & ~discards["forced"][:, None]
        row, side = np.divmod(drawn(np.flatnonzero(against_riichi), settings.share, random), 3)
        examples = _count_examples(shard, row, side)
        return bootstrap_batches(examples, discards["game"][row], settings, seed, random)

    def loss(batch: Tensors) -> tuple[Tensor, Tensor]:
        weight = batch["unsafe"] * batch["weight"][..., None]
        logits = mlps.layers(batch["counts"]) - 2.5
        error = summed_log_loss(logits, batch["ron"], weight) / weight.sum()
        return error, error

    return Lesson("baselines", mlps, "opponents", batches, loss)


def fit_tables(corpus: Corpus, seed: int) -> dict[str, Any]:
    tables, random = Tables(), np.random.default_rng(seed)
    names = baseline_shards(corpus)
    for shard in (corpus.shard(name, "opponents") for name in names):
        if not len(shard.games):
            continue
        positions, tenpai = shard.positions(shard.discards), shard.discards.sides("tenpai")
        points = np.stack([points_by_kind(shard, side) for side in OPPONENTS], axis=1)
        share = max(0.25, 1 / len(names))
        for rows in pieces(drawn(np.flatnonzero(~shard.discards["forced"]), share, random), CHUNK):
            tables.add(
                Pairs.of(positions[rows]), tenpai[rows].ravel(), np.concatenate(points[rows])
            )
    return tables.means()


def _count_examples(shard: Shard, row: Array, side: Array) -> Iterator[Batch]:
    positions, ron = shard.positions(shard.discards)[row], shard.discards.sides("ron")[row, side]
    for piece in pieces(np.arange(len(row)), CHUNK):
        pairs, wanted = Pairs.of(positions[piece]), 3 * np.arange(len(piece)) + side[piece]
        yield {
            "counts": order_blind_counts(pairs, wanted),
            "unsafe": ~pairs.safe[wanted, :34],
            "ron": mask_bits(ron[piece])[:, :34],
        }
