"""The policy over every kind of move, which learns from people alone."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from machiyomi.agent.bundle import Models
from machiyomi.features.arrays import Array
from machiyomi.features.inputs.habits import only_discards
from machiyomi.features.inputs.moves import MoveInputs, input_names
from machiyomi.features.tables.shards import Shard
from machiyomi.models.decisions import REPEAT_WEIGHT, Decisions, decisions, expansions
from machiyomi.models.examples import drawn, pieces, players
from machiyomi.models.networks.moves import Policy
from machiyomi.models.recipe import Context, NetworkRecipe, Sample
from machiyomi.models.settings import SizedFit
from machiyomi.models.training.loader import Batch, Batches, Tensors

_CALL_WEIGHT = 2
"""Of a chance to call or declare, against a plain discard. They are rarer, and matter more."""


def dataset(context: Context[SizedFit], shard: Shard, random: np.random.Generator) -> Batches:
    every = decisions(shard)
    rows = drawn(np.flatnonzero(~every.forced), context.settings.share, random)
    groups = pieces(rows, context.settings.batch)
    return len(groups), _examples(context.models, shard, every, groups, random)


def loss(policy: Policy, batch: Tensors) -> tuple[Tensor, Tensor]:
    logits = policy.logits(*(batch[name] for name in (*MoveInputs._fields, "player")))
    first = (_surprise(logits.first, batch) * batch["weight"]).mean()
    imitation = (_surprise(logits.policy, batch) * batch["weight"]).mean()
    habit = (_surprise(logits.by_habit, batch) * batch["only_discards"]).mean()
    return imitation + habit / 2 + first / 5, imitation


def _surprise(logits: Tensor, batch: Tensors) -> Tensor:
    """For each decision: minus the log of the chance of what was chosen."""
    decision, zeros = batch["decision"], torch.zeros_like(batch["weight"])
    most = zeros.scatter_reduce(0, decision, logits.detach(), "amax", include_self=False)
    odds = (logits - most[decision]).clamp(min=-60).exp()
    every, chosen = (zeros.index_add(0, decision, x) for x in (odds, odds * batch["chosen"]))
    return every.log() - chosen.log()


def _examples(
    models: Models, shard: Shard, every: Decisions, groups: list[Array], random: np.random.Generator
) -> Iterator[Batch]:
    may_commit = (every.legal.offered >= 0) | (every.legal.riichi > 0)
    weights = np.where(may_commit, _CALL_WEIGHT, 1) * np.where(every.repeats, REPEAT_WEIGHT, 1)
    player, plain = players(shard, every.hand, every.positions.seat), only_discards(every.legal)
    for rows, expansion in expansions(models, shard, every, groups, random):
        yield {
            **expansion.inputs._asdict(),
            "player": player[rows],
            "chosen": every.chose(rows, expansion.candidates),
            "weight": weights[rows].astype(np.float32),
            "only_discards": plain[rows],
        }


def _samples(models: Models, shard: Shard) -> list[Sample]:
    every, random = decisions(shard), np.random.default_rng(0)
    rows = random.permutation(len(every.hand))
    batches = _examples(models, shard, every, [rows[:64], rows[-1:]], random)
    return [tuple(batch[name] for name in MoveInputs._fields) for batch in batches]


def _network(settings: SizedFit) -> Policy:
    return Policy(
        {name: len(each) for name, each in input_names().items()}, settings.width, settings.depth
    )


_BY_CANDIDATE, _BY_DECISION = ("candidates",), ("decisions",)
RECIPE: NetworkRecipe[SizedFit, Policy] = NetworkRecipe(
    name="moves",
    full=SizedFit(batch=1024, learning_rate=0.002, weight_decay=0.05, patience=12),
    quick=SizedFit(batch=256, learning_rate=0.003, width=64, depth=1),
    needs=("reader",),
    part="training",
    network=_network,
    dataset=dataset,
    loss=loss,
    inputs={
        name: _BY_DECISION if name in ("facts", "planes") else _BY_CANDIDATE
        for name in MoveInputs._fields
    },
    outputs=dict.fromkeys(("logits", "by_habit"), _BY_CANDIDATE),
    samples=_samples,
)
