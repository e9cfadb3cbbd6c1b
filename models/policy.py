"""The discard policy: a small network that scores each candidate, in imitation of the players."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from machiyomi.agent.bundle import Models
from machiyomi.agent.opponents import heeded
from machiyomi.features.arrays import KIND, Array
from machiyomi.features.inputs.discards import CANDIDATE_FACTS, FACTS, discard_inputs
from machiyomi.features.tables.shards import Shard
from machiyomi.models.examples import drawn, last_discards, pieces, readings
from machiyomi.models.fitting import Batch, Batches, Lesson, Tensors
from machiyomi.models.settings import Fit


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


def policy_lesson(settings: Fit, models: Models) -> Lesson:
    policy = Policy()

    def batches(shard: Shard, random: np.random.Generator) -> Batches:
        real = np.flatnonzero(shard.discards["online"] & ~shard.discards["forced"])
        groups = pieces(drawn(real, settings.share, random), settings.batch)
        return len(groups), _examples(models, shard, groups)

    def loss(batch: Tensors) -> tuple[Tensor, Tensor]:
        logits = policy(batch["candidates"], batch["facts"], batch["kinds"])
        error = cross_entropy(logits, batch["slot"])
        return error, error

    return Lesson("policy", policy, "decisions", batches, loss)


def _examples(models: Models, shard: Shard, groups: list[Array]) -> Iterator[Batch]:
    positions, read = shard.positions(shard.discards), readings(models, shard)
    latest, thrown = last_discards(shard, positions), KIND[shard.discards["tile"]]
    for rows in groups:
        some = positions[rows]
        inputs = discard_inputs(some, heeded(models, some, read[latest[rows]]))
        yield {**inputs._asdict(), "slot": (inputs.kinds == thrown[rows, None]).argmax(1)}
