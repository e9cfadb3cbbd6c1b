"""Layers that hold every member of an ensemble, so that the members train side by side."""

import math

import torch
from torch import Tensor, nn


def member_weights(members: int, inputs: int, outputs: int) -> nn.Parameter:
    bound = 1 / math.sqrt(inputs)
    return nn.Parameter(torch.empty(members, inputs, outputs).uniform_(-bound, bound))


class MemberLinear(nn.Module):
    """A linear layer for each member, on (members, rows, inputs)."""

    def __init__(self, members: int, inputs: int, outputs: int) -> None:
        super().__init__()
        self.weight = member_weights(members, inputs, outputs)
        self.bias = nn.Parameter(torch.zeros(members, 1, outputs))

    def forward(self, rows: Tensor) -> Tensor:
        return rows @ self.weight + self.bias
