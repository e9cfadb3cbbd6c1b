"""The bag of MLPs: if this opponent is tenpai, which tiles can it ron?

Each member counts the ways to make every wait shape from the unseen tiles, and learns a factor on
each count. The three suits share their weights, and are mirrored at random in training.
"""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor, nn

from machiyomi.features.arrays import RANK, WIDTH, Array, mask_bits
from machiyomi.features.danger import FACTS, PLANES, SAFE, UNSEEN, danger_inputs
from machiyomi.features.shards import Shard
from machiyomi.models.bagging import MemberLinear, bootstrap_batches
from machiyomi.models.examples import CHUNK, drawn, last_discards, pieces
from machiyomi.models.fitting import Batch, Batches, Lesson, Tensors
from machiyomi.models.settings import BagFit

MIRROR = np.where(RANK < 0, np.arange(WIDTH), np.arange(WIDTH) + 8 - 2 * RANK)
_FLOOR = 1e-5


def _shift(offset: int) -> Tensor:
    """`x @ _shift(n)` holds at each kind the value n ranks above it, or 0 past the suit's end."""
    within_suit = (RANK >= 0) & (RANK + offset >= 0) & (RANK + offset < 9)
    return torch.tensor(np.eye(WIDTH, k=-offset) * within_suit, dtype=torch.float32)


class DangerBag(nn.Module):
    shifts: Tensor

    def __init__(self, members: int) -> None:
        super().__init__()
        self.register_buffer("shifts", torch.stack([_shift(n) for n in (-2, -1, 1, 2)]), False)
        sizes = {
            "suit": (9 * PLANES, 128),
            "honour": (PLANES, 24),
            "facts": (FACTS, 128 + 24),
            "context": (128 + 24 + FACTS, 48),
            "from_context": (48, 96 + 24 + 1),
            "suit_hidden": (128, 96),
            "suit_shapes": (96, 4 * 9),
            "honour_shapes": (24, 4),
        }
        self.layers = nn.ModuleDict({k: MemberLinear(members, *size) for k, size in sizes.items()})
        self.members = members

    def forward(self, planes: Tensor, facts: Tensor) -> Tensor:
        """Logits as (pairs, members, 36)."""
        return (self.odds(planes[None], facts[None]).sum(2) + _FLOOR).log().transpose(0, 1)

    def odds(self, planes: Tensor, facts: Tensor) -> Tensor:
        """(members, pairs, 4, 36): the odds of a ron on a side of a run, a gap, a pair, a single.

        The inputs' first axis is the member, or of length 1 if all see the same.
        """
        layer, k, given = self.layers, self.members, planes.shape[0]
        suits = planes[..., :27].reshape(given, -1, PLANES, 3, 9).transpose(2, 3)
        honours = planes[..., 27:].transpose(2, 3).reshape(given, -1, PLANES)
        to_suit, to_honour = layer["facts"](facts)[:, :, None].split([128, 24], -1)
        suit = layer["suit"](suits.reshape(given, -1, 9 * PLANES)).view(k, -1, 3, 128)
        suit = (suit + to_suit).relu()
        honour = (layer["honour"](honours).view(k, -1, 9, 24) + to_honour).relu()
        summary = torch.cat([suit.mean(2), honour.mean(2), facts.expand(k, -1, -1)], -1)
        context = layer["from_context"](layer["context"](summary).relu())[:, :, None]
        to_suit, to_honour, scale = context.split([96, 24, 1], -1)
        suit = (layer["suit_hidden"](suit.view(k, -1, 128)).view(k, -1, 3, 96) + to_suit).relu()
        suit = layer["suit_shapes"](suit.view(k, -1, 96)).view(k, -1, 3, 4, 9).transpose(2, 3)
        honour = layer["honour_shapes"]((honour + to_honour).relu().view(k, -1, 24))
        honour = honour.view(k, -1, 9, 4).transpose(2, 3)
        factors = torch.cat([suit.reshape(k, -1, 4, 27), honour], -1).clamp(-12, 12).exp()

        weights = self._ways(planes) * factors
        weights = weights * (scale.exp() / (weights.sum((2, 3), keepdim=True) + 1e-9))
        two_below, below, above, _ = self.shifts
        side, gap, pair, single = weights.unbind(2)
        return torch.stack([side @ (above + two_below), gap @ below, pair, single], 2)

    def _ways(self, planes: Tensor) -> Tensor:
        """By each shape's lowest kind. A shape that waits on a safe tile would be furiten."""
        _, below, above, two_above = self.shifts
        unseen, safe = 4 * planes[:, :, UNSEEN], planes[:, :, SAFE]
        side = unseen * (unseen @ above) * (1 - safe @ below) * (1 - safe @ two_above)
        gap = unseen * (unseen @ two_above) * (1 - safe @ above)
        single = unseen * (1 - safe)
        return torch.stack([side, gap / 4, single * (unseen - 1) / 2, single / 2], 2)


def danger_lesson(settings: BagFit, seed: int) -> Lesson:
    bag = DangerBag(settings.members)

    def batches(shard: Shard, random: np.random.Generator) -> Batches:
        discards = shard.discards
        tenpai = discards.sides("tenpai") & ~discards["forced"][:, None]
        row, side = np.divmod(drawn(np.flatnonzero(tenpai), settings.share, random), 3)
        if not len(row):
            return 0, ()
        parts = list(_examples(shard, row, side, random))
        examples = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        return bootstrap_batches(examples, discards["game"][row], settings, seed, random)

    def loss(batch: Tensors) -> tuple[Tensor, Tensor]:
        odds = bag.odds(batch["planes"], batch["facts"])
        weight = batch["can_ron"] * batch["weight"][..., None]
        weight = weight / weight.sum()
        ron = (_log_loss(odds.sum(2), batch["ron"]) * weight).sum()
        shapes = (_log_loss(odds, batch["shapes"]).sum(2) * weight).sum()
        return ron + shapes / 2, ron

    return Lesson("danger", bag, "opponents", batches, loss)


def _examples(
    shard: Shard, row: Array, side: Array, random: np.random.Generator
) -> Iterator[Batch]:
    discards = shard.discards
    positions = shard.positions(discards)[row]
    ron = discards.sides("ron")[row, side]
    latest = last_discards(shard, positions)[np.arange(len(row)), side]
    runs = discards["ryanmen"] | discards["penchan"]
    own = np.column_stack([runs, *(discards[name] for name in ("kanchan", "shanpon", "tanki"))])
    shapes = np.where(latest[:, None] < 0, 0, own[latest] & ron[:, None])
    for piece in pieces(np.arange(len(row)), CHUNK):
        inputs = danger_inputs(positions[piece], np.arange(len(piece)), side[piece])
        by_kind = {
            "planes": inputs.planes,
            "can_ron": inputs.can_ron,
            "ron": mask_bits(ron[piece]),
            "shapes": mask_bits(shapes[piece]),
        }
        mirrored = random.random(len(piece)) < 0.5
        for values in by_kind.values():
            values[mirrored] = values[mirrored][..., MIRROR]
        yield {**by_kind, "facts": inputs.facts}


def _log_loss(odds: Tensor, label: Tensor) -> Tensor:
    return odds.log1p() - label * (odds + _FLOOR).log()
