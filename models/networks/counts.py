"""The baseline network: MLPs on counts of tiles, blind to the order of discards."""

from torch import Tensor, nn

from machiyomi.models.networks.ensemble import MemberLinear


class CountMlps(nn.Module):
    def __init__(self, members: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            MemberLinear(members, 170, 300),
            nn.ReLU(),
            MemberLinear(members, 300, 150),
            nn.ReLU(),
            MemberLinear(members, 150, 34),
        )

    def forward(self, counts: Tensor) -> Tensor:
        """Logits as (rows, members, 34)."""
        logits: Tensor = self.layers(counts[None]) - 2.5
        return logits.transpose(0, 1)
