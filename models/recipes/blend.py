"""The blend, trained on games that the danger model and the reader never saw."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from machiyomi.agent.bundle import Models
from machiyomi.agent.opponents import TENPAI, TYPICAL_POINTS
from machiyomi.features.arrays import Array, mask_bits
from machiyomi.features.inputs.danger import danger_inputs
from machiyomi.features.tables.schema import OPPONENTS
from machiyomi.features.tables.shards import Shard
from machiyomi.models.examples import (
    CHUNK,
    drawn,
    last_discards,
    mean_points,
    pieces,
    players,
    readings,
)
from machiyomi.models.networks.blend import Blend
from machiyomi.models.recipe import Context, NetworkRecipe, Sample, by_row, with_last_row
from machiyomi.models.settings import Fit
from machiyomi.models.training.loader import Batch, Batches, Tensors
from machiyomi.models.training.trainer import summed_log_loss

_NOTEN_SHARE = 0.3
"""Hands that are not tenpai teach only the tenpai output, so fewer are drawn and weigh more."""


def dataset(context: Context[Fit], shard: Shard, random: np.random.Generator) -> Batches:
    discards = shard.discards
    tenpai = discards.sides("tenpai")
    wanted = (tenpai | (random.random(tenpai.shape) < _NOTEN_SHARE)) & ~discards["forced"][:, None]
    groups = pieces(
        drawn(np.flatnonzero(wanted), context.settings.share, random), context.settings.batch
    )
    return len(groups), _examples(context.models, shard, groups)


def loss(blend: Blend, batch: Tensors) -> tuple[Tensor, Tensor]:
    ready, points = batch["tenpai"], batch["points"]
    tenpai, ron, waits, value = blend(
        *(batch[k] for k in ("planes", "facts", "members", "reading", "player"))
    )
    weight = torch.where(ready, 1, 1 / _NOTEN_SHARE) * ~batch["riichi"]
    weight = weight * _stress(batch["reading"][:, TENPAI])
    could = (batch["can_ron"] & ready[:, None]) * _stress(batch["members"].mean(1))
    # The gamma deviance, whose best answer is the mean of the points and not of their log.
    ratio = torch.where(points > 0, points / TYPICAL_POINTS / value.exp(), 1)
    total = (
        summed_log_loss(tenpai, ready, weight)
        + summed_log_loss(ron, batch["ron"], could)
        + 0.3 * summed_log_loss(waits, batch["waits"], batch["can_wait"] & ready[:, None])
        + (ratio - ratio.log() - 1).sum()
    )
    return total / len(ready), total / len(ready)


def _examples(models: Models, shard: Shard, groups: list[Array]) -> Iterator[Batch]:
    discards = shard.discards
    positions, read = shard.positions(discards), readings(models, shard)
    latest = last_discards(shard, positions)
    tenpai, ron, waits = (discards.sides(name) for name in ("tenpai", "ron", "waits"))
    points = np.column_stack([mean_points(discards, f"{side}_points") for side in OPPONENTS])
    hand = shard.hand_of(discards)
    by_side = [players(shard, hand, (positions.seat + step) % 4) for step in (1, 2, 3)]
    player = np.stack(by_side, 1)
    for group in groups:
        pair = row, side = np.divmod(group, 3)
        inputs = danger_inputs(positions[row], np.arange(len(row)), side)
        yield {
            **inputs._asdict(),
            "members": models["danger"](inputs.planes, inputs.facts)[0],
            "reading": read[latest[pair]],
            "player": player[pair],
            "tenpai": tenpai[pair],
            "ron": mask_bits(ron[pair]),
            "waits": mask_bits(waits[pair]),
            "points": points[pair] * (ron[pair] != 0),
        }


def _stress(logits: Tensor) -> Tensor:
    """A weight that rises as an input's chance falls, or log loss would neglect the low risks.

    It does not depend on the label, so the best answer is still the true chance.
    """
    return (0.1 / logits.sigmoid()).sqrt().clamp(1, 5)


def _samples(models: Models, shard: Shard) -> list[Sample]:
    (batch,) = _examples(models, shard, [np.arange(3 * len(shard.discards))[:CHUNK]])
    return with_last_row(*(batch[name] for name in RECIPE.inputs))


_FULL = Fit(share=0.7, batch=512, patience=6)
RECIPE: NetworkRecipe[Fit, Blend] = NetworkRecipe(
    name="blend",
    full=_FULL,
    quick=replace(_FULL, epochs=2, share=0.5),
    needs=("danger", "reader"),
    part="blend",
    network=lambda _: Blend(),
    dataset=dataset,
    loss=loss,
    inputs=by_row("planes", "facts", "members", "reading"),
    outputs=by_row("tenpai", "ron", "waits", "value"),
    samples=_samples,
    optional=("player.weight",),
)
