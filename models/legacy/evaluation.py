"""What a bundle of feature version 1 or 2 expects the players to choose."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from machiyomi.agent.bundle import Bundle, Models
from machiyomi.agent.legacy.discards import discard_inputs
from machiyomi.agent.legacy.judgement import has_route
from machiyomi.agent.opponents import decision_risks, is_calm
from machiyomi.features.arrays import Array, mask_bits
from machiyomi.features.inputs.choices import FOREST_OF, as_matrix, call_inputs, riichi_inputs
from machiyomi.features.tables.shards import Shard
from machiyomi.models.evaluation.opponents import Beliefs
from machiyomi.models.evaluation.preferences import Preferences, first_to_go
from machiyomi.models.examples import CHUNK, chosen, last_discards, pieces


@dataclass(frozen=True)
class Choices:
    """Some rows of a forest's inputs."""

    forest: Array
    """The forest of each row."""
    columns: dict[str, Array]
    taken: Array
    decision: Array
    """The row's decision in `shard.calls` or `shard.riichi`."""


def call_choices(models: Models, shard: Shard, read: Array, rows: Array) -> Iterator[Choices]:
    calls, positions = shard.calls, shard.positions(shard.calls)
    latest = last_discards(shard, positions)
    for piece in pieces(rows, CHUNK):
        some = positions[piece]
        row, option = mask_bits(calls["options"][piece]).nonzero()
        risks = decision_risks(models, some, read[latest[piece]])
        columns = call_inputs(some, risks, row, calls["tile"][piece][row], option)
        yield Choices(FOREST_OF[option], columns, calls["choice"][piece][row] == option, piece[row])


def riichi_choices(models: Models, shard: Shard, read: Array, rows: Array) -> Iterator[Choices]:
    positions = shard.positions(shard.riichi)
    latest = last_discards(shard, positions)
    for piece in pieces(rows, CHUNK):
        some = positions[piece]
        columns = riichi_inputs(some, decision_risks(models, some, read[latest[piece]]))
        yield Choices(
            np.full(len(piece), "riichi"), columns, shard.riichi["declared"][piece], piece
        )


def preferences(bundle: Bundle, shard: Shard, beliefs: Beliefs) -> Preferences:
    found, discards = Preferences.empty(shard), shard.discards
    positions = shard.positions(discards)
    for rows in pieces(np.flatnonzero(discards["online"] & ~discards["forced"]), CHUNK):
        some = positions[rows]
        tense = np.flatnonzero(~is_calm(some))
        inputs = discard_inputs(some, beliefs.risks[rows[tense]].placed(tense, len(rows)))
        scores = bundle["policy"](*inputs)[0]
        odds = np.exp(scores - scores.max(1, keepdims=True))
        row, slot = (inputs.kinds >= 0).nonzero()
        tile = first_to_go(some)[row, inputs.kinds[row, slot]]
        found.discards[rows[row], tile] = (odds / odds.sum(1, keepdims=True))[row, slot]
    for choices in call_choices(bundle, shard, beliefs.readings, chosen(shard.calls)):
        matrix, option = as_matrix(choices.columns), choices.columns["option"]
        found.allowed[choices.decision, option] = has_route(choices.columns)
        for name in map(str, np.unique(choices.forest)):
            of = choices.forest == name
            found.calls[choices.decision[of], option[of]] = bundle[name](matrix[of])[0][:, 0]
    for choices in riichi_choices(bundle, shard, beliefs.readings, chosen(shard.riichi)):
        found.riichi[choices.decision] = bundle["riichi"](as_matrix(choices.columns))[0][:, 0]
    return found
