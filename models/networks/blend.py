"""The blend: a small network that combines the MLPs with the LSTM, and calibrates the result."""

import torch
from torch import Tensor, nn

from machiyomi.agent.opponents import READING, TENPAI, VALUE, WAITS
from machiyomi.features.arrays import WIDTH
from machiyomi.features.inputs.danger import FACTS, FIRST_FACTS, FIRST_PLANES
from machiyomi.models.networks.player import PlayerShift


class Blend(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.context = nn.Linear(FACTS + FIRST_PLANES + READING - WIDTH + 2, 64)
        self.player = PlayerShift(outputs=64)
        self.from_context = nn.Linear(64, 24)
        self.hand_out = nn.Linear(64, 2)
        self.tile = nn.Linear(FIRST_PLANES + 3, 24)
        self.tile_class = nn.Parameter(torch.randn(WIDTH, 24) / 100)
        self.tile_out = nn.Linear(24, 2)
        self.trust = nn.Parameter(torch.tensor([0.85, 0.15]))
        for layer in (self.hand_out, self.tile_out):
            nn.init.zeros_(layer.weight)
            nn.init.zeros_(layer.bias)

    def forward(
        self,
        planes: Tensor,
        facts: Tensor,
        members: Tensor,
        reading: Tensor,
        player: Tensor | None = None,
    ) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Logits of tenpai and, given tenpai, of ron and waits; then the log of the value."""
        # Version 1's planes, and its facts before the later ones, so that its weights still fit.
        planes = planes[:, :FIRST_PLANES]
        ensemble, lstm = members.mean(1), reading[:, WAITS]
        totals = torch.stack([ensemble.sigmoid().sum(1), lstm.sigmoid().sum(1) / 2], 1).clamp(max=3)
        verdicts = reading[:, : WAITS.start] / 3, reading[:, WAITS.stop :] / 3
        first, later = torch.split(facts, [FIRST_FACTS, FACTS - FIRST_FACTS], 1)
        known = torch.cat([first, planes.sum(2) / 10, totals, *verdicts, later], 1)
        context = (self.context(known) + self.player(player)).relu()
        tenpai, value = self.hand_out(context).unbind(1)

        bounded = ensemble.clamp(min=-8)
        opinions = torch.stack([bounded + 3, lstm + 3, members.amax(1) - ensemble], 1) / 2
        tiles = self.tile(torch.cat([planes, opinions], 1).transpose(1, 2))
        tiles = (tiles + self.tile_class + self.from_context(context)[:, None]).relu()
        ron, waits = self.tile_out(tiles).unbind(2)
        return (
            # A seat that has yet to discard has no reading, and is all but never tenpai.
            tenpai + torch.where(reading[:, TENPAI] == 0, -7, reading[:, TENPAI]),
            ron + self.trust[0] * ensemble + self.trust[1] * lstm,
            waits + (bounded + lstm) / 2,
            value + reading[:, VALUE],
        )
