"""AdamW, but Muon for the wide matrices, which gets more from the same examples.

Muon (Jordan and others, 2024) steps along the momentum with its singular values evened out. Torch's
own takes no stack of matrices, and works in bfloat16, which is slow on most processors.
"""

import math
from collections import defaultdict
from typing import Any, cast

import torch
from torch import Tensor, nn

_NARROWEST = 24
"""Matrices with a shorter side, mostly output layers, are left to AdamW with the biases."""
_MOMENTUM = 0.95


class Optimiser:
    def __init__(self, network: nn.Module, weight_decay: float) -> None:
        named = list(network.named_parameters())
        by_shape: dict[torch.Size, list[Tensor]] = defaultdict(list)
        for name, each in named:
            if _is_wide(name, each):
                by_shape[each.shape].append(each)
        # Matrices of one shape step together, which saves a GPU most of its calls.
        self._groups = list(by_shape.values())
        self._momenta = [torch.zeros_like(torch.stack(group)) for group in self._groups]
        self._weight_decay = weight_decay
        self._adam = torch.optim.AdamW(
            [each for name, each in named if not _is_wide(name, each)],
            weight_decay=weight_decay,
            betas=(0.9, 0.99),
            fused=True,
        )

    @torch.no_grad()
    def step(self, learning_rate: float) -> None:
        self._adam.param_groups[0]["lr"] = learning_rate
        self._adam.step()
        for group, momentum in zip(self._groups, self._momenta, strict=True):
            gradients = torch.stack([cast(Tensor, weights.grad) for weights in group])
            momentum.lerp_(gradients, 1 - _MOMENTUM)
            directions = orthogonalised(gradients.lerp(momentum, _MOMENTUM))
            # Scaled to the size of an AdamW step, so that one learning rate serves both.
            size = 0.2 * math.sqrt(max(momentum.shape[-2:])) * learning_rate
            for weights, direction in zip(group, directions, strict=True):
                weights.mul_(1 - learning_rate * self._weight_decay).sub_(direction, alpha=size)

    def state_dict(self) -> dict[str, Any]:
        return {"adam": self._adam.state_dict(), "momenta": self._momenta}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._adam.load_state_dict(state["adam"])
        for momentum, stored in zip(self._momenta, state["momenta"], strict=True):
            momentum.copy_(stored)


def orthogonalised(matrices: Tensor) -> Tensor:
    """Each matrix with its singular values brought near 1, by Newton-Schulz steps."""
    if matrices.shape[-2] > matrices.shape[-1]:
        return orthogonalised(matrices.mT).mT
    matrices = matrices / (matrices.square().sum((-2, -1), keepdim=True).sqrt() + 1e-9)
    for _ in range(4):
        gram = matrices @ matrices.mT
        matrices = 3.4445 * matrices + (2.0315 * gram @ gram - 4.775 * gram) @ matrices
    return matrices


def _is_wide(name: str, weights: Tensor) -> bool:
    return "weight" in name and min(weights.shape[-2:]) >= _NARROWEST
