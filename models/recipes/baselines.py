"""The baselines that need training: the lookup tables, and MLPs on order-blind counts."""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from torch import Tensor

from machiyomi.agent.bundle import Models
from machiyomi.features.arrays import Array, mask_bits
from machiyomi.features.tables.schema import OPPONENTS
from machiyomi.features.tables.shards import Shard, shard_names
from machiyomi.models.evaluation.baselines import Pairs, Tables, order_blind_counts, points_by_kind
from machiyomi.models.examples import CHUNK, drawn, pieces
from machiyomi.models.networks.counts import CountMlps
from machiyomi.models.recipe import Context, NetworkRecipe, Run, Sample, by_row, with_last_row
from machiyomi.models.settings import EnsembleFit
from machiyomi.models.training.bootstrap import bootstrap_batches
from machiyomi.models.training.corpus import Corpus
from machiyomi.models.training.loader import Batch, Batches, Tensors
from machiyomi.models.training.trainer import summed_log_loss

MOST_SHARDS = 32
"""These baselines have stopped improving by then."""


def baseline_shards(corpus: Corpus) -> list[str]:
    names = shard_names(corpus.folder)
    return names[:: -(-len(names) // MOST_SHARDS)]


def dataset(context: Context[EnsembleFit], shard: Shard, random: np.random.Generator) -> Batches:
    discards = shard.discards
    against_riichi = discards.sides("riichi") & ~discards["forced"][:, None]
    row, side = np.divmod(drawn(np.flatnonzero(against_riichi), context.settings.share, random), 3)
    examples = _count_examples(shard, row, side)
    return bootstrap_batches(
        examples, discards["game"][row], context.settings, context.seed, random
    )


def loss(mlps: CountMlps, batch: Tensors) -> tuple[Tensor, Tensor]:
    weight = batch["unsafe"] * batch["weight"][..., None]
    logits = mlps.layers(batch["counts"]) - 2.5
    error = summed_log_loss(logits, batch["ron"], weight) / weight.sum()
    return error, error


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


def _samples(_: Models, shard: Shard) -> list[Sample]:
    positions = shard.positions(shard.discards)[:CHUNK]
    return with_last_row(order_blind_counts(Pairs.of(positions), np.arange(len(positions))))


class _WithTables(NetworkRecipe[EnsembleFit, CountMlps]):
    def train(self, run: Run[EnsembleFit]) -> tuple[Any, dict[str, Any]]:
        mlps, record = super().train(run)
        return mlps, record | {"tables": fit_tables(run.corpus, run.seed)}

    def other_files(self, record: dict[str, Any]) -> dict[str, bytes]:
        return {"baselines.json": json.dumps(record["tables"]).encode()}


_FULL = EnsembleFit(epochs=4, share=0.2, learning_rate=0.001)
RECIPE = _WithTables(
    name="baselines",
    full=_FULL,
    quick=replace(_FULL, share=0.25),
    fine_tunes=False,
    part="opponents",
    shards=baseline_shards,
    network=lambda settings: CountMlps(settings.members),
    dataset=dataset,
    loss=loss,
    inputs=by_row("counts"),
    outputs=by_row("members"),
    samples=_samples,
)
