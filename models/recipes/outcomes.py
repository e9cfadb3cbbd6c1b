"""The outcome network, which learns from people and from self-play with exploration."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from machiyomi.agent.bundle import Models
from machiyomi.features.arrays import Array
from machiyomi.features.inputs.candidates import Action
from machiyomi.features.inputs.outcomes import OutcomeInputs, input_names, outcome_inputs
from machiyomi.features.inputs.solo import solo
from machiyomi.features.tables.shards import Shard
from machiyomi.models.decisions import Decisions, Results, decisions, expansions, results
from machiyomi.models.examples import CHUNK, pieces
from machiyomi.models.exploration import as_shard, exploring_games
from machiyomi.models.networks.outcomes import ABORTED, DRAW_NOTEN, DRAW_TENPAI, OWN_WINS, Outcomes
from machiyomi.models.recipe import Context, NetworkRecipe, Sample, by_row, with_last_row
from machiyomi.models.settings import SizedFit
from machiyomi.models.training.loader import Batch, Batches, Tensors

_COMMITMENTS, _RIICHIS = 4, 20
"""Calls and chances to declare, and riichis, are drawn this many times as often as other moves."""


@dataclass(frozen=True)
class OutcomeFit(SizedFit):
    """A hand's decisions all have one result, so a small `share` of them teaches nearly as much."""

    self_play: float = 0.025
    """Games of exploration for each game of people's."""
    self_play_visits: float = 1.0
    """The part of the shards with which they are all played. Many at once are much quicker."""
    self_play_share: float = 0.3


def dataset(context: Context[OutcomeFit], shard: Shard, random: np.random.Generator) -> Batches:
    models, settings = context.models, context.settings
    parts = _examples(models, shard, settings.share, random, self_play=False)
    count = round(settings.self_play / settings.self_play_visits * len(shard.games))
    if count and random.random() < settings.self_play_visits:
        games = exploring_games(models, count, int(random.integers(1 << 60)))
        with TemporaryDirectory(prefix="machiyomi-") as folder:
            played = as_shard(games, Path(folder))
            parts += _examples(models, played, settings.self_play_share, random, self_play=True)
    if not parts:
        return 0, ()
    examples = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    groups = pieces(random.permutation(len(examples["ending"])), settings.batch)
    return len(groups), ({name: x[rows] for name, x in examples.items()} for rows in groups)


def loss(outcomes: Outcomes, batch: Tensors) -> tuple[Tensor, Tensor]:
    ending, size = batch["ending"], batch["size"]
    heads = outcomes.logits(*(batch[name] for name in (*OutcomeInputs._fields, "self_play")))
    winner = outcomes.size_of_ending[ending.clamp(max=DRAW_TENPAI - 1)]
    sizes = heads.size[torch.arange(len(size), device=size.device), winner]
    drew = ((ending >= DRAW_TENPAI) & (ending < ABORTED)).float()
    lost = (ending >= OWN_WINS).float()
    total = (
        cross_entropy(heads.ending, ending, reduction="sum")
        + cross_entropy(sizes, size, ignore_index=-1, reduction="sum")
        + _log_loss(heads.tenpai, batch["tenpai"], drew[:, None])
        + _log_loss(heads.stick, batch["stick"], lost)
    ) / len(ending)
    return total, total


def labels(ended: Results, seats: Array) -> Batch:
    """`seats` is (rows, 4): the decider, and then the opponents in the inputs' order."""
    winner, source = ((seats == each[:, None]).argmax(1) for each in (ended.winner, ended.source))
    tenpai = np.take_along_axis(ended.tenpai, seats, 1)
    no_win = np.where(ended.exhausted, DRAW_NOTEN - tenpai[:, 0], ABORTED)
    return {
        "ending": np.where(ended.winner < 0, no_win, 4 * winner + source),
        "size": ended.size,
        "tenpai": tenpai[:, 1:].astype(np.float32),
        "stick": ended.riichi.astype(np.float32),
    }


def _log_loss(logits: Tensor, label: Tensor, weight: Tensor) -> Tensor:
    return binary_cross_entropy_with_logits(logits, label, weight, reduction="sum")


def _examples(
    models: Models, shard: Shard, share: float, random: np.random.Generator, self_play: bool
) -> list[Batch]:
    """Of the moves that were played, if their tile passed."""
    every, parts = decisions(shard), []
    groups = pieces(_sample(every, share, random), 4 * CHUNK)
    for rows, expansion in expansions(models, shard, every, groups, random):
        positions, legal, found = every.positions[rows], every.legal[rows], expansion.candidates
        played = every.chose(rows, found)
        played &= np.bincount(found.decision, played)[found.decision] == 1
        alone = solo(positions, legal, found, positions.unseen, played)
        inputs, row = outcome_inputs(positions, legal, expansion, alone), found.decision[played]
        seats = (positions.seat[row, None] + np.insert(expansion.order[row] + 1, 0, 0, 1)) % 4
        parts.append(
            {name: values[played] for name, values in inputs._asdict().items()}
            | labels(results(shard, every.hand[rows[row]], seats[:, 0]), seats)
            | {"self_play": np.full(len(row), self_play, np.float32)}
        )
    return parts


def _sample(every: Decisions, share: float, random: np.random.Generator) -> Array:
    commits = (every.action <= Action.ANKAN) | (every.legal.riichi > 0)
    rate = np.select([every.action == Action.RIICHI, commits], [_RIICHIS, _COMMITMENTS], 1)
    drawn = random.random(len(rate)) < share * rate
    return np.flatnonzero(drawn & ~every.deals_in)


def _samples(models: Models, shard: Shard) -> list[Sample]:
    share = CHUNK / len(shard.discards)
    batch = _examples(models, shard, share, np.random.default_rng(0), self_play=False)[0]
    return with_last_row(*(batch[name] for name in OutcomeInputs._fields))


def _network(settings: SizedFit) -> Outcomes:
    return Outcomes(
        {name: len(each) for name, each in input_names().items()}, settings.width, settings.depth
    )


RECIPE: NetworkRecipe[OutcomeFit, Outcomes] = NetworkRecipe(
    name="outcomes",
    full=OutcomeFit(
        share=0.04,
        batch=512,
        learning_rate=0.001,
        weight_decay=0.2,
        patience=12,
        streams=8,
        depth=2,
        self_play_visits=0.12,
    ),
    quick=OutcomeFit(
        share=0.15, learning_rate=0.002, weight_decay=0.2, width=64, depth=1, self_play=0.1
    ),
    needs=("reader", "moves"),
    part="training",
    network=_network,
    dataset=dataset,
    loss=loss,
    inputs=by_row(*OutcomeInputs._fields),
    outputs=by_row("endings", "stick"),
    samples=_samples,
    optional=("in_self_play",),
)
