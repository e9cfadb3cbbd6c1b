"""The bag of MLPs: if this opponent is tenpai, which tiles can it ron?

A member encodes each tile, reads it with the four ranks either side, then reads its whole suit.
Tiles and suits share all weights but a last bias. Suits are mirrored at random in training.
"""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import pad, silu

from machiyomi.features.arrays import EYE, KIND, RANK, WIDTH, Array, mask_bits
from machiyomi.features.inputs.danger import FACTS, PLANES, RIICHI, UNSEEN, danger_inputs
from machiyomi.features.tables.shards import Shard
from machiyomi.models.bagging import MemberLinear, bootstrap_batches, member_weights
from machiyomi.models.examples import CHUNK, drawn, last_discards, pieces
from machiyomi.models.fitting import Batch, Batches, Lesson, Tensors, summed_log_loss
from machiyomi.models.settings import BagFit
from machiyomi.models.shapes import FACTORS, FLOOR, OPINIONS, ShapeBag

MIRROR = np.where(RANK < 0, np.arange(WIDTH), np.arange(WIDTH) + 8 - 2 * RANK)
_RAW, _CODE, _TILE, _SUIT, _HONOUR = 32, 16, 24, 64, 24


class DangerBag(ShapeBag):
    def __init__(self, members: int) -> None:
        super().__init__(members)
        by_hand = {
            "facts": (FACTS, _RAW + _TILE + _HONOUR),
            "context": (_SUIT + _HONOUR + FACTS, 48),
            "from_context": (48, _SUIT + _HONOUR + 1),
            "suit": (9 * _TILE, _SUIT),
            "suit_hidden": (_SUIT, _SUIT),
            "from_suit": (_SUIT, 9 * _TILE),
        }
        # These have no bias: each is added to something that has one, which saves a pass.
        by_tile = {
            "raw": (PLANES, _RAW),
            "code": (_RAW, _CODE),
            "window": (9 * _CODE, _TILE),
            "tile": (_TILE, _TILE),
            "number_out": (_TILE, OPINIONS),
            "honour": (PLANES, _HONOUR),
            "honour_out": (_HONOUR, OPINIONS),
        }
        self.layers = nn.ModuleDict({n: MemberLinear(members, *s) for n, s in by_hand.items()})
        self.weights = nn.ParameterDict(
            {n: member_weights(members, *s) for n, s in by_tile.items()}
        )
        self.raw_rank = nn.Parameter(torch.randn(members, 1, 9, _RAW) / 10)
        self.tile_rank = nn.Parameter(torch.zeros(members, 1, 9, _TILE))
        self.out_bias = nn.Parameter(torch.zeros(members, 1, WIDTH, OPINIONS))

    def opinions(self, planes: Tensor, facts: Tensor) -> tuple[Tensor, Tensor]:
        k, layer = self.members, self.layers

        def each(name: str, tiles: Tensor, *shape: int) -> Tensor:
            weights: Tensor = self.weights[name]
            given, (inputs, outputs) = tiles.shape[0], weights.shape[1:]
            return (tiles.reshape(given, -1, inputs) @ weights).view(k, -1, *shape, outputs)

        numbers, honours = torch.split(planes.transpose(2, 3), [27, 9], 2)
        from_facts = layer["facts"](facts)[:, :, None]
        to_raw, to_tile, to_honour = from_facts.split([_RAW, _TILE, _HONOUR], -1)
        raw = silu(each("raw", numbers, 3, 9) + (to_raw + self.raw_rank)[:, :, None])
        near = self._near(each("code", raw, 9)).view(k, -1, 3, 9, _TILE)
        tile = silu(near + (to_tile + self.tile_rank)[:, :, None])
        suit = silu(layer["suit"](tile.view(k, -1, 9 * _TILE)))
        honour = silu(each("honour", honours, 9) + to_honour)

        whole = [suit.view(k, -1, 3, _SUIT).mean(2), honour.mean(2), facts.expand(k, -1, -1)]
        context = layer["from_context"](silu(layer["context"](torch.cat(whole, -1))))[:, :, None]
        to_suit, to_honour, total = context.split([_SUIT, _HONOUR, 1], -1)
        suit = silu(layer["suit_hidden"](suit).view(k, -1, 3, _SUIT) + to_suit)
        from_suit = layer["from_suit"](suit.view(k, -1, _SUIT)).view(k, -1, 27, _TILE)
        tile, honour = silu(each("tile", tile, 27) + from_suit), silu(honour + to_honour)
        by_kind = torch.cat([each("number_out", tile, 27), each("honour_out", honour, 9)], 2)
        return (by_kind + self.out_bias).transpose(2, 3), total

    def _near(self, codes: Tensor) -> Tensor:
        """The window's layer at every rank, from (members, suits, 9, _CODE)."""
        weights: Tensor = self.weights["window"]
        if torch.onnx.is_in_onnx_export():
            # In play the rows are few, so it is cheaper to slide the codes than the weights.
            padded = pad(codes, (0, 0, 4, 4))[:, :, torch.arange(9)[:, None] + torch.arange(9)]
            return padded.view(self.members, -1, 9 * _CODE) @ weights
        padded = pad(weights, (0, 0, 4 * _CODE, 4 * _CODE))
        slid = [padded[:, (8 - rank) * _CODE : (17 - rank) * _CODE] for rank in range(9)]
        return codes.flatten(2) @ torch.cat(slid, 2)


def danger_lesson(settings: BagFit, seed: int, bag: ShapeBag | None = None) -> Lesson:
    network = bag or DangerBag(settings.members)

    def batches(shard: Shard, random: np.random.Generator) -> Batches:
        discards = shard.discards
        tenpai = discards.sides("tenpai") & ~discards["forced"][:, None]
        row, side = np.divmod(drawn(np.flatnonzero(tenpai), settings.share, random), 3)
        examples = _examples(shard, row, side, random)
        return bootstrap_batches(examples, discards["game"][row], settings, seed, random)

    def loss(batch: Tensors) -> tuple[Tensor, Tensor]:
        planes, sampled = batch["planes"], batch["weight"][..., None]
        by_kind, total = network.opinions(planes, batch["facts"])
        odds = network.odds(planes, by_kind, total)
        # A riichi is always tenpai, so its waits are asked for more often than others'.
        weight = batch["can_ron"] * sampled * (1 + batch["facts"][..., RIICHI, None])
        weight = weight / weight.sum()
        ron = (_log_loss(odds.sum(2), batch["ron"]) * weight).sum()
        shapes = (_log_loss(odds, batch["shapes"]).sum(2) * weight).sum()
        held = _held_loss(by_kind[:, :, FACTORS:], planes, batch["held"], sampled / sampled.sum())
        return ron + 0.4 * shapes + 0.02 * held, ron

    return Lesson("danger", network, "opponents", batches, loss)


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
        yield {**by_kind, "facts": inputs.facts}


def _log_loss(odds: Tensor, label: Tensor) -> Tensor:
    return odds.log1p() - label * (odds + FLOOR).log()


def _held_loss(logits: Tensor, planes: Tensor, held: Tensor, weight: Tensor) -> Tensor:
    """Of the opponent's holding over 0, 1 and 2 copies: a hand teaches more than its wait does."""
    copies = torch.arange(3, device=held.device)[:, None]
    spare = 4 * planes[:, :, UNSEEN, None] - copies
    logits = logits + spare.clamp(min=0.5).log() - (2 + copies)
    return summed_log_loss(logits, held[:, :, None] > copies, (spare > 0) * weight[..., None])
