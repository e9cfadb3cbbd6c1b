"""The wait shapes that the unseen tiles allow, and the odds of a ron that weights on them give."""

import numpy as np
import torch
from torch import Tensor, nn

from machiyomi.features.arrays import RANK, WIDTH
from machiyomi.features.inputs.danger import SAFE, UNSEEN

FACTORS, OPINIONS = 4, 7
"""A member's outputs for a kind: a log factor for each shape, then three for a training aid."""
FLOOR = 1e-5
"""Added to odds before their logarithm is taken."""
_CACHED_PAIRS = 96
"""As many as stay in the processor's cache on their way through an ensemble."""


def _shift(offset: int) -> Tensor:
    """`x @ _shift(n)` holds at each kind the value n ranks above it, or 0 past the suit's end."""
    within_suit = (RANK >= 0) & (RANK + offset >= 0) & (RANK + offset < 9)
    return torch.tensor(np.eye(WIDTH, k=-offset) * within_suit, dtype=torch.float32)


class ShapeEnsemble(nn.Module):
    """Members that each count the ways to make every shape, and learn a factor on each count."""

    shifts: Tensor

    def __init__(self, members: int) -> None:
        super().__init__()
        self.register_buffer("shifts", torch.stack([_shift(n) for n in (-2, -1, 1, 2)]), False)
        self.members = members

    def opinions(self, planes: Tensor, facts: Tensor) -> tuple[Tensor, Tensor]:
        """(members, pairs, OPINIONS, 36) and (members, pairs, 1, 1).

        The second is the log of the odds that the shapes share out.
        The inputs' first axis is the member, or of length 1 if all see the same.
        """
        raise NotImplementedError

    def forward(self, planes: Tensor, facts: Tensor) -> Tensor:
        """Logits as (pairs, members, 36)."""
        if planes.is_cpu and not torch.onnx.is_in_onnx_export() and len(planes) > _CACHED_PAIRS:
            parts = zip(*(torch.split(x, _CACHED_PAIRS) for x in (planes, facts)), strict=True)
            return torch.cat([self(*part) for part in parts])
        odds = self.odds(planes[None], *self.opinions(planes[None], facts[None]))
        return (odds.sum(2) + FLOOR).log().transpose(0, 1)

    def odds(self, planes: Tensor, by_kind: Tensor, total: Tensor) -> Tensor:
        """(members, pairs, 4, 36): of a ron on a side of a run, a gap, a pair and a single."""
        weights = self._ways(planes) * by_kind[:, :, :FACTORS].clamp(-12, 12).exp()
        weights = weights * (total.exp() / weights.sum((2, 3), keepdim=True).clamp(min=1e-9))
        two_below, below, above, _ = self.shifts
        side, gap, pair, single = torch.split(weights, 1, 2)
        return torch.cat([side @ (above + two_below), gap @ below, pair, single], 2)

    def _ways(self, planes: Tensor) -> Tensor:
        """By each shape's lowest kind. A shape that waits on a safe tile would be furiten."""
        _, below, above, two_above = self.shifts
        unseen, safe = 4 * planes[:, :, UNSEEN], planes[:, :, SAFE]
        side = unseen * (unseen @ above) * (1 - safe @ below) * (1 - safe @ two_above)
        gap = unseen * (unseen @ two_above) * (1 - safe @ above)
        single = unseen * (1 - safe)
        return torch.stack([side, gap / 4, single * (unseen - 1) / 2, single / 2], 2)
