"""The discard policy of feature versions 1 and 2: a small network that scores each candidate."""

import torch
from torch import Tensor, nn

from machiyomi.agent.legacy.discards import CANDIDATE_FACTS, FACTS


class Policy(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.candidate = nn.Linear(CANDIDATE_FACTS, 128)
        self.facts = nn.Sequential(nn.Linear(FACTS, 64), nn.ReLU(), nn.Linear(64, 128))
        self.rivals = nn.Sequential(nn.Linear(2 * 128, 96), nn.ReLU(), nn.Linear(96, 96))
        self.hidden = nn.Linear(128, 96)
        self.score = nn.Sequential(nn.ReLU(), nn.Linear(96, 48), nn.ReLU(), nn.Linear(48, 1))

    def forward(self, candidates: Tensor, facts: Tensor, kinds: Tensor) -> Tensor:
        """A logit for each slot; an empty slot's is far below the rest."""
        real = (kinds >= 0).to(facts.dtype)[..., None]
        game = self.facts(facts)
        each = (self.candidate(candidates) + game[:, None]).relu() * real
        rivals = self.rivals(torch.cat([each.sum(1) / 10, game], 1))
        scores: Tensor = self.score(self.hidden(each) + rivals[:, None]) + 1e4 * (real - 1)
        return scores[..., 0]
