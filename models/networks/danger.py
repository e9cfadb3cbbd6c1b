"""The ensemble of MLPs: if this opponent is tenpai, which tiles can it ron?

A member encodes each tile, reads it with the four ranks either side, then reads its whole suit.
Tiles and suits share all weights but a last bias. Suits are mirrored at random in training.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import pad, silu

from machiyomi.features.arrays import WIDTH
from machiyomi.features.inputs.danger import FACTS, PLANES
from machiyomi.models.networks.ensemble import MemberLinear, member_weights
from machiyomi.models.networks.player import PlayerShift
from machiyomi.models.networks.shapes import OPINIONS, ShapeEnsemble

_RAW, _CODE, _TILE, _SUIT, _HONOUR = 32, 16, 24, 64, 24


class DangerEnsemble(ShapeEnsemble):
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
        self.to_tiles = PlayerShift(members, outputs=_RAW + _TILE + _HONOUR)
        self.to_suits = PlayerShift(members, outputs=_SUIT + _HONOUR + 1)

    def opinions(
        self, planes: Tensor, facts: Tensor, player: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        k, layer = self.members, self.layers

        def each(name: str, tiles: Tensor, *shape: int) -> Tensor:
            weights: Tensor = self.weights[name]
            given, (inputs, outputs) = tiles.shape[0], weights.shape[1:]
            return (tiles.reshape(given, -1, inputs) @ weights).view(k, -1, *shape, outputs)

        numbers, honours = torch.split(planes.transpose(2, 3), [27, 9], 2)
        from_facts = (layer["facts"](facts) + self.to_tiles(player))[:, :, None]
        to_raw, to_tile, to_honour = from_facts.split([_RAW, _TILE, _HONOUR], -1)
        raw = silu(each("raw", numbers, 3, 9) + (to_raw + self.raw_rank)[:, :, None])
        near = self._near(each("code", raw, 9)).view(k, -1, 3, 9, _TILE)
        tile = silu(near + (to_tile + self.tile_rank)[:, :, None])
        suit = silu(layer["suit"](tile.view(k, -1, 9 * _TILE)))
        honour = silu(each("honour", honours, 9) + to_honour)

        whole = [suit.view(k, -1, 3, _SUIT).mean(2), honour.mean(2), facts.expand(k, -1, -1)]
        context = layer["from_context"](silu(layer["context"](torch.cat(whole, -1))))
        context = (context + self.to_suits(player))[:, :, None]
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
            windows = (torch.arange(9)[:, None] + torch.arange(9)).flatten()
            padded = pad(codes, (0, 0, 4, 4)).index_select(2, windows)
            return padded.view(self.members, -1, 9 * _CODE) @ weights
        padded = pad(weights, (0, 0, 4 * _CODE, 4 * _CODE))
        slid = [padded[:, (8 - rank) * _CODE : (17 - rank) * _CODE] for rank in range(9)]
        return codes.flatten(2) @ torch.cat(slid, 2)
