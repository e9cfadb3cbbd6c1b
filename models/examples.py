"""Ways of reading a shard that several trainers and the evaluation share."""

import math

import numpy as np

from machiyomi.agent.bundle import Models
from machiyomi.agent.opponents import READING, STATE
from machiyomi.features.arrays import Array
from machiyomi.features.inputs.positions import Positions
from machiyomi.features.inputs.turns import TurnInputs, discards_of, turn_inputs
from machiyomi.features.tables.shards import Rows, Shard

CHUNK = 256
"""Decisions to expand at once: few enough that their arrays stay in the processor's cache."""
_TYPICAL_YEAR, USUAL_RATING = 2020, 2175.0


def drawn(rows: Array, share: float, random: np.random.Generator) -> Array:
    """That share of `rows`, shuffled."""
    return random.permutation(rows)[: math.ceil(share * len(rows))]


def pieces(rows: Array, size: int) -> list[Array]:
    """Even pieces of at most `size`."""
    return np.array_split(rows, math.ceil(len(rows) / size)) if len(rows) else []


def last_discards(shard: Shard, positions: Positions) -> Array:
    """(decisions, 3): the row in `shard.discards` of each opponent's latest discard, or -1."""
    actions, index = shard.actions, discards_of(shard.actions)
    latest = np.full((len(actions), 4), -1)
    latest[index, actions[index, 0]] = np.arange(len(index))
    np.maximum.accumulate(latest, axis=0, out=latest)
    opponents = (positions.seat[:, None] + [1, 2, 3]) % 4
    rows = latest[(positions.start + positions.step - 1)[:, None], opponents]
    return np.where(index[rows] > positions.start[:, None], rows, -1)


def rivers(shard: Shard) -> Array:
    """For each seat of each hand, the rows of its discards in order, padded with -1."""
    discards = shard.discards
    owner = 4 * shard.hand_of(discards) + discards["seat"]
    rows = np.full((4 * len(shard.hands), discards["turn"].max(initial=0) + 1), -1)
    rows[owner, discards["turn"]] = np.arange(len(discards))
    return rows[rows[:, 0] >= 0]


class Turns:
    """The LSTM's inputs for a shard's rivers."""

    def __init__(self, shard: Shard) -> None:
        hand = shard.hand_of(shard.discards)
        self._actions = shard.actions
        self._facts = np.array(
            [
                discards_of(shard.actions),
                shard.hand_starts[hand],
                shard.hands["dealer"][hand],
                shard.hands["round"][hand],
            ]
        )

    def of(self, batch: Array) -> tuple[Array, TurnInputs]:
        """Some `rivers` cut to the longest of them, and their inputs as (rivers, turns, ...)."""
        batch = batch[:, : (batch >= 0).sum(1).max()]
        inputs = turn_inputs(self._actions, *self._facts[:, batch[batch >= 0]])
        place = np.maximum((batch >= 0).cumsum().reshape(batch.shape) - 1, 0)
        return batch, TurnInputs(*(each[place] for each in inputs))


def readings(models: Models, shard: Shard) -> Array:
    """The LSTM's output after each of the shard's discards; then zeros, for row -1."""
    every, turns = rivers(shard), Turns(shard)
    outputs = np.zeros((len(shard.discards) + 1, READING), np.float32)
    for piece in pieces(every[np.argsort((every >= 0).sum(1))], 64):
        rows, inputs = turns.of(piece)
        output = models["reader"](*inputs, np.zeros((len(rows), STATE), np.float32))[0]
        outputs[rows[rows >= 0]] = output[rows >= 0]
    return outputs


def mean_points(discards: Rows, column: str) -> Array:
    """Each row's mean over the waits that pay; 0 if none does."""
    row, points = discards.lists(column)
    paying = np.bincount(row, points > 0, len(discards))
    means: Array = np.bincount(row, points, len(discards)) / np.maximum(paying, 1)
    return means.astype(np.float32)


def players(shard: Shard, hand: Array, seat: Array) -> Array:
    """(rows, 2): the game's year and the seat's rating, or typical ones."""
    dates = shard.games["date"].astype("datetime64[Y]")
    years = np.where(np.isnat(dates), _TYPICAL_YEAR, 1970 + dates.astype(np.int64))
    game, listed = shard.games.lists("ratings")
    ratings = np.full((len(dates), 4), np.nan)
    ratings[game[::4]] = listed.reshape(-1, 4)
    game = shard.game_of(shard.hands)[hand]
    own = np.nan_to_num(ratings, nan=USUAL_RATING)[game, seat]
    return np.column_stack([years[game], own]).astype(np.float32)


def chosen(rows: Rows) -> Array:
    """The rows of `calls` or `riichi` that show a player's real choice."""
    return np.flatnonzero(rows["online"] & ~rows["preempted"])
