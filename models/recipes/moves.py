"""The move networks: a policy over every kind of move, and how the hand ends after each."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from machiyomi.agent.bundle import Models
from machiyomi.agent.move_model import expand
from machiyomi.agent.opponents import TENPAI
from machiyomi.features.arrays import Array
from machiyomi.features.inputs.habits import only_discards
from machiyomi.features.inputs.moves import MoveInputs, input_names
from machiyomi.features.tables.shards import Shard
from machiyomi.models.decisions import REPEAT_WEIGHT, Decisions, decisions, results
from machiyomi.models.examples import drawn, last_discards, pieces, readings
from machiyomi.models.networks.moves import ABORTED, DRAW_NOTEN, Moves
from machiyomi.models.recipe import Context, NetworkRecipe, Sample
from machiyomi.models.settings import Fit
from machiyomi.models.training.loader import Batch, Batches, Tensors

_CALL_WEIGHT = 2
"""Of a chance to call or declare, against a plain discard. They are rarer, and matter more."""
_FORCED_SHARE = 0.2
"""Of discards in riichi, which only the outcome network learns from."""
_BLIND_SHARE = 0.03
"""Of positions without a threat, to be shown as a bot without defence sees every position."""


def dataset(context: Context[Fit], shard: Shard, random: np.random.Generator) -> Batches:
    every = decisions(shard)
    rows = np.flatnonzero(~every.forced | (random.random(len(every.hand)) < _FORCED_SHARE))
    groups = pieces(drawn(rows, context.settings.share, random), context.settings.batch)
    return len(groups), _examples(context.models, shard, every, groups, random)


def loss(moves: Moves, batch: Tensors) -> tuple[Tensor, Tensor]:
    decision, weight = batch["decision"], batch["weight"]
    logits, hidden = moves.policy(*(batch[name] for name in MoveInputs._fields[:-1]))
    by_habit = moves.habits(logits, hidden, batch["habits"], decision, batch["facts"])
    imitation = (_surprise(logits, batch) * weight).mean()
    habit = (_surprise(by_habit, batch) * batch["only_discards"]).mean()

    played, ending, size = batch["played"], batch["ending"], batch["size"]
    heads = moves.outcomes(batch["after"][played], batch["facts"], decision[played])
    won, drew, lost = size >= 0, (ending >= 16) & (ending < ABORTED), ending >= 4
    size_of = torch.where(ending == 0, 4, ending // 4)[won]
    outcome = (
        cross_entropy(heads.ending, ending, reduction="sum")
        + cross_entropy(heads.size[won, size_of], size[won], reduction="sum")
        + binary_cross_entropy_with_logits(
            heads.tenpai[drew], batch["tenpai"][drew], reduction="sum"
        )
        + binary_cross_entropy_with_logits(heads.stick[lost], batch["stick"][lost], reduction="sum")
    ) / len(weight)
    total = imitation + habit / 2 + outcome / 4
    return total, total


def _surprise(logits: Tensor, batch: Tensors) -> Tensor:
    """For each decision: minus the log of the chance of what was chosen."""
    decision, zeros = batch["decision"], torch.zeros_like(batch["weight"])
    most = zeros.scatter_reduce(0, decision, logits.detach(), "amax")
    odds = (logits - most[decision]).double().exp()
    every, chosen = (
        zeros.double().index_add(0, decision, x) for x in (odds, odds * batch["chosen"])
    )
    return (every / chosen).log().float()


def _examples(
    models: Models, shard: Shard, every: Decisions, groups: list[Array], random: np.random.Generator
) -> Iterator[Batch]:
    positions, read = every.positions, readings(models, shard)
    latest, ended = last_discards(shard, positions), results(shard, every.hand, positions.seat)
    may_commit = (every.legal.offered >= 0) | (every.legal.riichi > 0)
    weights = np.where(may_commit, _CALL_WEIGHT, 1) * np.where(every.repeats, REPEAT_WEIGHT, 1)
    for rows in groups:
        some, reading = positions[rows], read[latest[rows]]
        is_quiet = (reading[..., TENPAI].max(1) < 0.01) & ~some.public.riichi_turn[:, 1:].any(1)
        sees = ~is_quiet | (random.random(len(rows)) > _BLIND_SHARE)
        inputs, found, order, _ = expand(some, every.legal[rows], reading, sees)
        of = rows[found.decision]
        same_action = (found.action == every.action[of]) & (found.called == every.called[of])
        exact = same_action & (found.discard == every.discard[of])
        # The discard after a call may be one that is not listed. Any that is then stands for it.
        is_listed = np.bincount(found.decision, exact, len(rows)) > 0
        played = np.flatnonzero(exact & ~every.deals_in[of])
        row, at = found.decision[played], of[played]
        seats = (some.seat[row, None] + np.column_stack([0 * row, order[row] + 1])) % 4
        winner, source = ((seats == each[at, None]).argmax(1) for each in ended[:2])
        tenpai = ended.tenpai[at[:, None], seats]
        no_win = np.where(ended.exhausted[at], DRAW_NOTEN - tenpai[:, 0], ABORTED)
        yield {
            **inputs._asdict(),
            "chosen": np.where(is_listed[found.decision], exact, same_action),
            "weight": weights[rows].astype(np.float32),
            "only_discards": only_discards(every.legal)[rows],
            "played": played,
            "ending": np.where(ended.winner[at] < 0, no_win, 4 * winner + source),
            "size": ended.size[at],
            "tenpai": tenpai[:, 1:].astype(np.float32),
            "stick": ended.riichi[at].astype(np.float32),
        }


def _samples(models: Models, shard: Shard) -> list[Sample]:
    every, random = decisions(shard), np.random.default_rng(0)
    rows = random.permutation(len(every.hand))
    batches = _examples(models, shard, every, [rows[:64], rows[-1:]], random)
    return [tuple(batch[name] for name in MoveInputs._fields) for batch in batches]


_BY_CANDIDATE, _BY_DECISION = ("candidates",), ("decisions",)
RECIPE: NetworkRecipe[Fit, Moves] = NetworkRecipe(
    name="moves",
    full=Fit(batch=1024, learning_rate=0.002),
    quick=Fit(batch=256, learning_rate=0.003),
    needs=("reader",),
    feature_versions=range(3, 4),
    part="training",
    network=lambda _: Moves({name: len(each) for name, each in input_names().items()}),
    dataset=dataset,
    loss=loss,
    inputs={
        name: _BY_DECISION if name in ("facts", "planes") else _BY_CANDIDATE
        for name in MoveInputs._fields
    },
    outputs=dict.fromkeys(("logits", "by_habit", "endings", "stick"), _BY_CANDIDATE),
    samples=_samples,
)
