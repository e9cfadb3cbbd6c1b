"""The blend: a small network that combines the bag with the LSTM, and calibrates the result."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor, nn

from machiyomi.agent.bundle import Models
from machiyomi.agent.opponents import READING, TENPAI, TYPICAL_POINTS, VALUE, WAITS
from machiyomi.features.arrays import WIDTH, Array, mask_bits
from machiyomi.features.inputs.danger import FACTS, FIRST_FACTS, FIRST_PLANES, danger_inputs
from machiyomi.features.tables.schema import OPPONENTS
from machiyomi.features.tables.shards import Shard
from machiyomi.models.examples import drawn, last_discards, mean_points, pieces, readings
from machiyomi.models.fitting import Batch, Batches, Lesson, Tensors, summed_log_loss
from machiyomi.models.settings import Fit

_NOTEN_SHARE = 0.3
"""Hands that are not tenpai teach only the tenpai output, so fewer are drawn and weigh more."""


class Blend(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.context = nn.Linear(FACTS + FIRST_PLANES + READING - WIDTH + 2, 64)
        self.from_context = nn.Linear(64, 24)
        self.hand_out = nn.Linear(64, 2)
        self.tile = nn.Linear(FIRST_PLANES + 3, 24)
        self.tile_class = nn.Parameter(torch.randn(WIDTH, 24) / 100)
        self.tile_out = nn.Linear(24, 2)
        self.trust = nn.Parameter(torch.tensor([0.85, 0.15]))
        for layer in (self.hand_out, self.tile_out):
            nn.init.zeros_(layer.weight)
            nn.init.zeros_(layer.bias)

    def forward(
        self, planes: Tensor, facts: Tensor, members: Tensor, reading: Tensor
    ) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Logits of tenpai and, given tenpai, of ron and waits; then the log of the value."""
        # Version 1's planes, and its facts before the later ones, so that its weights still fit.
        planes = planes[:, :FIRST_PLANES]
        bag, lstm = members.mean(1), reading[:, WAITS]
        totals = torch.stack([bag.sigmoid().sum(1), lstm.sigmoid().sum(1) / 2], 1).clamp(max=3)
        verdicts = reading[:, : WAITS.start] / 3, reading[:, WAITS.stop :] / 3
        first, later = torch.split(facts, [FIRST_FACTS, FACTS - FIRST_FACTS], 1)
        known = torch.cat([first, planes.sum(2) / 10, totals, *verdicts, later], 1)
        context = self.context(known).relu()
        tenpai, value = self.hand_out(context).unbind(1)

        bounded = bag.clamp(min=-8)
        opinions = torch.stack([bounded + 3, lstm + 3, members.amax(1) - bag], 1) / 2
        tiles = self.tile(torch.cat([planes, opinions], 1).transpose(1, 2))
        tiles = (tiles + self.tile_class + self.from_context(context)[:, None]).relu()
        ron, waits = self.tile_out(tiles).unbind(2)
        return (
            # A seat that has yet to discard has no reading, and is all but never tenpai.
            tenpai + torch.where(reading[:, TENPAI] == 0, -7, reading[:, TENPAI]),
            ron + self.trust[0] * bag + self.trust[1] * lstm,
            waits + (bounded + lstm) / 2,
            value + reading[:, VALUE],
        )


def blend_lesson(settings: Fit, models: Models) -> Lesson:
    blend = Blend()

    def batches(shard: Shard, random: np.random.Generator) -> Batches:
        discards = shard.discards
        tenpai = discards.sides("tenpai")
        wanted = (tenpai | (random.random(tenpai.shape) < _NOTEN_SHARE)) & ~discards["forced"][
            :, None
        ]
        groups = pieces(drawn(np.flatnonzero(wanted), settings.share, random), settings.batch)
        return len(groups), _examples(models, shard, groups)

    def loss(batch: Tensors) -> tuple[Tensor, Tensor]:
        ready, points = batch["tenpai"], batch["points"]
        tenpai, ron, waits, value = blend(
            *(batch[k] for k in ("planes", "facts", "members", "reading"))
        )
        weight = torch.where(ready, 1, 1 / _NOTEN_SHARE) * ~batch["riichi"]
        weight = weight * _stress(batch["reading"][:, TENPAI])
        could = (batch["can_ron"] & ready[:, None]) * _stress(batch["members"].mean(1))
        # The gamma deviance, whose best answer is the mean of the points and not of their log.
        ratio = points[points > 0] / TYPICAL_POINTS / value[points > 0].exp()
        total = (
            summed_log_loss(tenpai, ready, weight)
            + summed_log_loss(ron, batch["ron"], could)
            + 0.3 * summed_log_loss(waits, batch["waits"], batch["can_wait"] & ready[:, None])
            + (ratio - ratio.log() - 1).sum()
        )
        return total / len(ready), total / len(ready)

    return Lesson("blend", blend, "blend", batches, loss)


def _examples(models: Models, shard: Shard, groups: list[Array]) -> Iterator[Batch]:
    discards = shard.discards
    positions, read = shard.positions(discards), readings(models, shard)
    latest = last_discards(shard, positions)
    tenpai, ron, waits = (discards.sides(name) for name in ("tenpai", "ron", "waits"))
    points = np.column_stack([mean_points(discards, f"{side}_points") for side in OPPONENTS])
    for group in groups:
        pair = row, side = np.divmod(group, 3)
        inputs = danger_inputs(positions[row], np.arange(len(row)), side)
        yield {
            **inputs._asdict(),
            "members": models["danger"](inputs.planes, inputs.facts)[0],
            "reading": read[latest[pair]],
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
