"""The danger model: a bagged ensemble of MLPs, trained on the waits of tenpai opponents."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from machiyomi.agent.bundle import Models
from machiyomi.agent.opponents import every_pair
from machiyomi.features.arrays import EYE, KIND, RANK, WIDTH, Array, mask_bits
from machiyomi.features.inputs.danger import RIICHI, UNSEEN, danger_inputs
from machiyomi.features.tables.shards import Shard
from machiyomi.models.examples import CHUNK, drawn, last_discards, pieces, players
from machiyomi.models.networks.danger import DangerEnsemble
from machiyomi.models.networks.shapes import FACTORS, FLOOR
from machiyomi.models.recipe import Context, NetworkRecipe, Sample, by_row, with_last_row
from machiyomi.models.settings import EnsembleFit
from machiyomi.models.training.bootstrap import bootstrap_batches
from machiyomi.models.training.loader import Batch, Batches, Tensors
from machiyomi.models.training.trainer import summed_log_loss

MIRROR = np.where(RANK < 0, np.arange(WIDTH), np.arange(WIDTH) + 8 - 2 * RANK)


def dataset(context: Context[EnsembleFit], shard: Shard, random: np.random.Generator) -> Batches:
    discards = shard.discards
    tenpai = discards.sides("tenpai") & ~discards["forced"][:, None]
    row, side = np.divmod(drawn(np.flatnonzero(tenpai), context.settings.share, random), 3)
    examples = _examples(shard, row, side, random)
    return bootstrap_batches(
        examples, discards["game"][row], context.settings, context.seed, random
    )


def loss(network: DangerEnsemble, batch: Tensors) -> tuple[Tensor, Tensor]:
    planes, sampled = batch["planes"], batch["weight"][..., None]
    by_kind, total = network.opinions(planes, batch["facts"], batch["player"])
    odds = network.odds(planes, by_kind, total)
    # A riichi is always tenpai, so its waits are asked for more often than others'.
    weight = batch["can_ron"] * sampled * (1 + batch["facts"][..., RIICHI, None])
    weight = weight / weight.sum()
    ron = (_log_loss(odds.sum(2), batch["ron"]) * weight).sum()
    shapes = (_log_loss(odds, batch["shapes"]).sum(2) * weight).sum()
    held = _held_loss(by_kind[:, :, FACTORS:], planes, batch["held"], sampled / sampled.sum())
    return ron + 0.4 * shapes + 0.02 * held, ron


def _examples(
    shard: Shard, row: Array, side: Array, random: np.random.Generator
) -> Iterator[Batch]:
    discards = shard.discards
    every = shard.positions(discards)
    positions = every[row]
    ron = discards.sides("ron")[row, side]
    latest = last_discards(shard, positions)[np.arange(len(row)), side]
    runs = discards["ryanmen"] | discards["penchan"]
    own = np.column_stack([runs, *(discards[name] for name in ("kanchan", "shanpon", "tanki"))])
    shapes = np.where(latest[:, None] < 0, 0, own[latest] & ron[:, None])
    player = players(shard, shard.hand_of(discards)[row], (positions.seat + side + 1) % 4)
    held = every.counts[latest] - EYE[KIND[discards["tile"][latest]]].astype(np.uint8)
    for piece in pieces(np.arange(len(row)), CHUNK):
        inputs = danger_inputs(positions[piece], np.arange(len(piece)), side[piece])
        by_kind = {
            "planes": inputs.planes,
            "can_ron": inputs.can_ron,
            "ron": mask_bits(ron[piece]),
            "shapes": mask_bits(shapes[piece]),
            "held": held[piece] * (latest[piece, None] >= 0),
        }
        mirrored = random.random(len(piece)) < 0.5
        for values in by_kind.values():
            values[mirrored] = values[mirrored][..., MIRROR]
        yield {**by_kind, "facts": inputs.facts, "player": player[piece]}


def _log_loss(odds: Tensor, label: Tensor) -> Tensor:
    return odds.log1p() - label * (odds + FLOOR).log()


def _held_loss(logits: Tensor, planes: Tensor, held: Tensor, weight: Tensor) -> Tensor:
    """Of the opponent's holding over 0, 1 and 2 copies: a hand teaches more than its wait does."""
    copies = torch.arange(3, device=held.device)[:, None]
    spare = 4 * planes[:, :, UNSEEN, None] - copies
    logits = logits + spare.clamp(min=0.5).log() - (2 + copies)
    return summed_log_loss(logits, held[:, :, None] > copies, (spare > 0) * weight[..., None])


def _samples(_: Models, shard: Shard) -> list[Sample]:
    return with_last_row(*every_pair(shard.positions(shard.discards)[:CHUNK])[:2])


_FULL = EnsembleFit(epochs=6, share=0.15, batch=512, learning_rate=0.004)
RECIPE = NetworkRecipe(
    name="danger",
    full=_FULL,
    quick=replace(_FULL, epochs=4, share=0.25, batch=256),
    part="opponents",
    network=lambda settings: DangerEnsemble(settings.members),
    dataset=dataset,
    loss=loss,
    inputs=by_row("planes", "facts"),
    outputs=by_row("members"),
    samples=_samples,
    optional=("to_tiles.weight", "to_suits.weight"),
)
