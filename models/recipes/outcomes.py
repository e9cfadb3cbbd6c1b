"""The outcome network, which learns from people and from self-play with exploration."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, starmap
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from torch import Tensor

from machiyomi.agent.bundle import Models
from machiyomi.features.arrays import Array, group_starts
from machiyomi.features.inputs.candidates import Action
from machiyomi.features.inputs.moves import Expansion
from machiyomi.features.inputs.outcomes import OutcomeInputs, input_names, outcome_inputs
from machiyomi.features.inputs.solo import solo
from machiyomi.features.tables.shards import Shard
from machiyomi.models.decisions import Results, decisions, expansions, results
from machiyomi.models.examples import pieces
from machiyomi.models.exploration import as_shard, exploring_games
from machiyomi.models.networks.outcomes import ABORTED, DRAW_NOTEN, Outcomes
from machiyomi.models.recipe import Context, NetworkRecipe, Sample, by_row, with_last_row
from machiyomi.models.settings import SizedFit
from machiyomi.models.temporal_difference import Events, in_sequence
from machiyomi.models.training.loader import Batch, Batches, Tensors

_COMMITMENTS = 4
"""Calls and chances to declare are drawn this many times as often as other moves."""
_RIICHI_WEIGHT = 3


@dataclass(frozen=True)
class OutcomeFit(SizedFit):
    td_lambda: float = 0.6
    """At 1 a move learns from the hand's result alone, and at 0 from the seat's next decision."""
    self_play: float = 0.025
    """Games of exploration for each game of people's."""
    self_play_visits: float = 1.0
    """The part of the shards with which they are all played. Many at once are much quicker."""


class Network(Outcomes):
    def __init__(self, settings: SizedFit) -> None:
        widths = {name: len(each) for name, each in input_names().items()}
        super().__init__(widths, settings.width, settings.depth)
        self.events = Events()


def dataset(context: Context[OutcomeFit], shard: Shard, random: np.random.Generator) -> Batches:
    models, settings = context.models, context.settings
    size, batches = _examples(models, shard, settings, random)
    count = round(settings.self_play / settings.self_play_visits * len(shard.games))
    if not count or random.random() >= settings.self_play_visits:
        return size, batches
    games = exploring_games(models, count, int(random.integers(1 << 60)))
    with TemporaryDirectory(prefix="machiyomi-") as folder:
        played = as_shard(games, Path(folder))
        own = list(_examples(models, played, replace(settings, share=1), random, True)[1])
    return size + len(own), chain(own, batches)


def loss(outcomes: Network, batch: Tensors) -> tuple[Tensor, Tensor]:
    """Against the targets, and against the real results."""
    heads = outcomes.logits(*(batch[name] for name in (*OutcomeInputs._fields, "self_play")))
    events = outcomes.events
    logs = events.log_chances(heads, batch["order"])
    result = events.happened(batch["ending"], batch["size"], batch["tenpai"], batch["stick"])
    weighted = logs * batch["weight"][:, None] / -batch["weight"].sum()
    targets = events.targets(logs, result, batch["carried"])
    return (weighted * targets).sum(), (weighted * result).sum()


def labels(ended: Results, seats: Array) -> Batch:
    """`seats` is (rows, 4): the decider, and then the opponents."""
    winner, source = ((seats == each[:, None]).argmax(1) for each in (ended.winner, ended.source))
    tenpai = np.take_along_axis(ended.tenpai, seats, 1)
    no_win = np.where(ended.exhausted, DRAW_NOTEN - tenpai[:, 0], ABORTED)
    return {
        "ending": np.where(ended.winner < 0, no_win, 4 * winner + source),
        "size": ended.size,
        "tenpai": tenpai[:, 1:].astype(np.float32),
        "stick": ended.riichi.astype(np.float32),
    }


def _examples(
    models: Models,
    shard: Shard,
    settings: OutcomeFit,
    random: np.random.Generator,
    self_play: bool = False,
) -> tuple[int, Iterator[Batch]]:
    """Of the moves that were played, if their tile passed. A batch splits no seat's hand."""
    every = decisions(shard)
    owner = 4 * every.hand + every.positions.seat
    commits = (every.action <= Action.ANKAN) | (every.legal.riichi > 0)
    is_drawn = random.random(len(owner)) < settings.share * np.where(commits, _COMMITMENTS, 1)
    rows = np.flatnonzero(is_drawn & ~every.deals_in)
    rows = in_sequence(owner, every.positions.step, rows, random)
    starts = group_starts(owner[rows])
    hands = pieces(starts, max(settings.batch * len(starts) // max(len(rows), 1), 1))
    groups = np.split(rows, [each[0] for each in hands])[1:]
    weight = np.where(every.action == Action.RIICHI, _RIICHI_WEIGHT, 1)

    def batch(rows: Array, expansion: Expansion) -> Batch:
        positions, legal, found = every.positions[rows], every.legal[rows], expansion.candidates
        played = every.chose(rows, found)
        played &= np.bincount(found.decision, played)[found.decision] == 1
        alone = solo(positions, legal, found, positions.unseen, played)
        inputs, row = outcome_inputs(positions, legal, expansion, alone), found.decision[played]
        kept, seats = rows[row], (positions.seat[row, None] + np.arange(4)) % 4
        goes_on = np.diff(owner[kept], append=-1) == 0
        return {
            **{name: values[played] for name, values in inputs._asdict().items()},
            **labels(results(shard, every.hand[kept], seats[:, 0]), seats),
            "order": expansion.order[row],
            "carried": np.where(goes_on, settings.td_lambda, -1).astype(np.float32),
            "weight": weight[kept].astype(np.float32),
            "self_play": np.full(len(row), self_play, np.float32),
        }

    return len(groups), starmap(batch, expansions(models, shard, every, groups, random))


def _samples(models: Models, shard: Shard) -> list[Sample]:
    batch = next(_examples(models, shard, OutcomeFit(), np.random.default_rng(0))[1])
    return with_last_row(*(batch[name] for name in OutcomeInputs._fields))


RECIPE: NetworkRecipe[OutcomeFit, Network] = NetworkRecipe(
    name="outcomes",
    full=OutcomeFit(
        share=0.55,
        batch=1024,
        learning_rate=0.002,
        weight_decay=0.05,
        patience=12,
        streams=8,
        depth=2,
        self_play=0.03,
        self_play_visits=0.2,
    ),
    quick=OutcomeFit(
        share=0.15, learning_rate=0.002, weight_decay=0.2, width=64, depth=1, self_play=0.1
    ),
    needs=("reader", "moves"),
    part="training",
    network=Network,
    dataset=dataset,
    loss=loss,
    inputs=by_row(*OutcomeInputs._fields),
    outputs=by_row("endings", "stick"),
    samples=_samples,
    optional=("in_self_play",),
)
