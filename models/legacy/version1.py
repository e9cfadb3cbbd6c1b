"""The opponent model of feature version 1, as networks that take the inputs of version 2."""

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from machiyomi.features.inputs.danger import FIRST_FACTS, FIRST_PLANES
from machiyomi.models.networks.blend import Blend
from machiyomi.models.networks.ensemble import MemberLinear
from machiyomi.models.networks.shapes import ShapeEnsemble


class FirstEnsemble(ShapeEnsemble):
    """A dense MLP on each suit. No weights of today's ensemble can stand for it."""

    def __init__(self, members: int) -> None:
        super().__init__(members)
        sizes = {
            "suit": (9 * FIRST_PLANES, 128),
            "honour": (FIRST_PLANES, 24),
            "facts": (FIRST_FACTS, 128 + 24),
            "context": (128 + 24 + FIRST_FACTS, 48),
            "from_context": (48, 96 + 24 + 1),
            "suit_hidden": (128, 96),
            "suit_shapes": (96, 4 * 9),
            "honour_shapes": (24, 4),
        }
        self.layers = nn.ModuleDict({k: MemberLinear(members, *size) for k, size in sizes.items()})

    def opinions(self, planes: Tensor, facts: Tensor) -> tuple[Tensor, Tensor]:
        layer, k, given = self.layers, self.members, planes.shape[0]
        planes, facts = planes[:, :, :FIRST_PLANES], facts[..., :FIRST_FACTS]
        suits = planes[..., :27].reshape(given, -1, FIRST_PLANES, 3, 9).transpose(2, 3)
        honours = planes[..., 27:].transpose(2, 3).reshape(given, -1, FIRST_PLANES)
        to_suit, to_honour = layer["facts"](facts)[:, :, None].split([128, 24], -1)
        suit = layer["suit"](suits.reshape(given, -1, 9 * FIRST_PLANES)).view(k, -1, 3, 128)
        suit = (suit + to_suit).relu()
        honour = (layer["honour"](honours).view(k, -1, 9, 24) + to_honour).relu()
        summary = torch.cat([suit.mean(2), honour.mean(2), facts.expand(k, -1, -1)], -1)
        context = layer["from_context"](layer["context"](summary).relu())[:, :, None]
        to_suit, to_honour, total = context.split([96, 24, 1], -1)
        suit = (layer["suit_hidden"](suit.view(k, -1, 128)).view(k, -1, 3, 96) + to_suit).relu()
        suit = layer["suit_shapes"](suit.view(k, -1, 96)).view(k, -1, 3, 4, 9).transpose(2, 3)
        honour = layer["honour_shapes"]((honour + to_honour).relu().view(k, -1, 24))
        honour = honour.view(k, -1, 9, 4).transpose(2, 3)
        factors = torch.cat([suit.reshape(k, -1, 4, 27), honour], -1)
        return torch.cat([factors, torch.zeros_like(factors[:, :, :3])], 2), total


class FirstBlend(Blend):
    INPUTS = 98
    """Of its context layer. Later facts come last among those, and are given no weight."""

    def load_state_dict(self, state_dict: Mapping[str, Any], *_: Any, **__: Any) -> Any:
        context = pad(state_dict["context.weight"], (0, self.context.in_features - self.INPUTS))
        return super().load_state_dict({**state_dict, "context.weight": context})
