"""AdamW, but Muon for the wide matrices, which gets more from the same examples.

Muon (Jordan and others, 2024) steps along the momentum with its singular values evened out. Torch's
own takes no stack of matrices, and works in bfloat16, which is slow on most processors.
"""

import math
from typing import Any

import torch
from torch import Tensor, nn

_NARROWEST = 24
"""Matrices with a shorter side, mostly output layers, are left to AdamW with the biases."""
_MOMENTUM = 0.95


class Optimiser:
    def __init__(self, network: nn.Module, weight_decay: float) -> None:
        named = list(network.named_parameters())
        self._matrices = [each for name, each in named if _is_wide(name, each)]
        self._momenta = [torch.zeros_like(each) for each in self._matrices]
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
        for weights, momentum in zip(self._matrices, self._momenta, strict=True):
            assert weights.grad is not None
            momentum.lerp_(weights.grad, 1 - _MOMENTUM)
            direction = orthogonalised(weights.grad.lerp(momentum, _MOMENTUM))
            # Scaled to the size of an AdamW step, so that one learning rate serves both.
            size = 0.2 * math.sqrt(max(weights.shape[-2:])) * learning_rate
            weights.mul_(1 - learning_rate * self._weight_decay).sub_(direction, alpha=size)

    def state_dict(self) -> dict[str, Any]:
        return {"adam": self._adam.state_dict(), "momenta": self._momenta}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._adam.load_state_dict(state["adam"])
        self._momenta = state["momenta"]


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
