"""The year and a player's Tenhou rating as inputs, since play has changed over the years.

A bundle is never told them. It takes the year as `YEAR`, and each network fixes the rating.
"""

import torch
from torch import Tensor, nn

from machiyomi.models.examples import USUAL_RATING

YEAR, STRONG_RATING = 2021.0, 2250.0
"""The rating is of the Phoenix room."""
PLAYER_INPUTS = 4


def scaled(player: Tensor) -> Tensor:
    """(..., PLAYER_INPUTS) from (..., 2), the year and the rating."""
    year, rating = torch.split(player, 1, -1)
    year, rating = (year - 2018) / 5, ((rating - USUAL_RATING) / 75).clamp(-3, 3)
    return torch.cat([year, year.relu(), rating, rating.relu()], -1)


class PlayerShift(nn.Module):
    """What the player adds to a layer. It starts at nothing, so stored weights may lack it."""

    usual: Tensor

    def __init__(self, *members: int, outputs: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.zeros(*members, PLAYER_INPUTS, outputs))
        self.register_buffer("usual", torch.tensor([[YEAR, USUAL_RATING]]), persistent=False)

    def forward(self, player: Tensor | None) -> Tensor:
        return scaled(self.usual if player is None else player) @ self.weight
