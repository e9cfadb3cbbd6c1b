"""The chances of each final place, from the scores and the hands left."""

from itertools import permutations

import torch
from torch import Tensor, nn

ORDERS = torch.eye(4)[torch.tensor(list(permutations(range(4))))].flatten(1)
"""(24, 4 seats * 4 places): every way in which a game can finish."""


class Placement(nn.Module):
    """It scores whole finishing orders, so that each seat's chances and each place's sum to 1."""

    orders: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("orders", ORDERS, persistent=False)
        self.seat = nn.Sequential(
            nn.Linear(width, 32), nn.ReLU(), nn.Linear(32, 32), nn.ReLU(), nn.Linear(32, 4)
        )

    def logits(self, standings: Tensor) -> Tensor:
        scores: Tensor = self.seat(standings).flatten(1)
        return 3 * scores @ self.orders.T

    def forward(self, standings: Tensor) -> Tensor:
        return (self.logits(standings).softmax(1) @ self.orders).reshape(-1, 4, 4)
