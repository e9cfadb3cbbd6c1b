"""What a bundle expects the players to choose, and the baselines of those tasks."""

from dataclasses import dataclass, field
from typing import Annotated, TypeAlias

import numba
import numpy as np

from machiyomi.agent.bundle import Bundle
from machiyomi.common.compiling import compiled
from machiyomi.features.arrays import FIVES, KIND, Array
from machiyomi.features.inputs.choices import FOREST_OF
from machiyomi.features.inputs.positions import Positions
from machiyomi.features.tables.shards import Shard
from machiyomi.game.shanten import acceptance_of, bitboard, copies, minus
from machiyomi.models.evaluation.opponents import Predictions
from machiyomi.models.evaluation.rows import CALL_TASKS, RIICHI_TASKS, TaskRows
from machiyomi.models.examples import CHUNK, pieces

_Bytes: TypeAlias = Annotated[Array, numba.uint8[:, ::1]]
_Floats: TypeAlias = Annotated[Array, numba.float32[:, ::1]]
_SUREST = 1e-3
"""No call or riichi is given a chance nearer to 0 or 1, as a forest's can be exactly that."""


@dataclass(frozen=True)
class Preferences:
    """Each array has a row for each of its table's. Rows that no task holds may be left at zero."""

    discards: Array
    """(discards, 37): the chance of each tile."""
    calls: Array
    """(calls, 7): the chance of each `Option`."""
    allowed: Array
    """(calls, 7): False where a rule overrides `calls`."""
    riichi: Array
    outcomes: dict[str, Array] = field(default_factory=dict)
    """By task, what it expects of each discard that was made."""

    @classmethod
    def empty(cls, shard: Shard) -> "Preferences":
        shapes = (len(shard.discards), 37), (len(shard.calls), len(FOREST_OF)), len(shard.riichi)
        discards, calls, riichi = (np.zeros(shape, np.float32) for shape in shapes)
        return cls(discards, calls, np.ones(calls.shape, bool), riichi)

    def predictions(self, tasks: dict[str, TaskRows]) -> dict[str, Array]:
        acts = {task: self.calls[:, task == FOREST_OF].sum(1) for task in CALL_TASKS}
        acts |= dict.fromkeys(RIICHI_TASKS, self.riichi)
        acts = {task: chance.clip(_SUREST, 1 - _SUREST) for task, chance in acts.items()}
        every = {"discard": self.discards, **acts, **self.outcomes}
        return {task: values[tasks[task].mask] for task, values in every.items()}

    def options(self) -> Array:
        """The likeliest call if the chances of all sum to over a half, and else -1."""
        chances = self.calls * self.allowed
        return np.where(chances.sum(1, dtype=float) > 0.5, chances.argmax(1), -1)


def first_to_go(positions: Positions) -> Array:
    """(decisions, 34): the tile that goes when a kind is discarded: red only if none is plain."""
    tiles = np.tile(np.arange(34), (len(positions), 1))
    tiles[:, FIVES] = np.where(positions.tiles[:, FIVES] > 0, FIVES, np.arange(34, 37))
    return tiles


def choice_baselines(bundle: Bundle, shard: Shard, tasks: dict[str, TaskRows]) -> Predictions:
    """Those of discards choose a kind, not a tile. Two give scores that only rank."""
    positions, (row, tile) = shard.positions(shard.discards), tasks["discard"].index
    kind, is_first = KIND[tile], first_to_go(positions)[row, KIND[tile]] == tile
    drawn = np.where(positions.drawn < 0, -1, KIND[positions.drawn])[row]
    widths = np.zeros(positions.counts.shape, np.float32)
    for rows in pieces(np.arange(len(positions)), CHUNK):
        some = positions[rows]
        _widths(some.counts, some.unseen.astype(np.uint8), widths[rows[0] : rows[-1] + 1])
    found = {
        "discard": {
            "widest acceptance": np.where(is_first, widths[row, kind], -np.inf),
            "always the tile drawn": np.where(is_first, kind == drawn, -np.inf),
            "uniform": is_first * 1.0,
        }
    }
    found["placement"] = {"middle place": np.full(len(tasks["placement"].label), 2.5)}
    forests = bundle.manifest["training"]["forests"]["forests"]
    for task in (*CALL_TASKS, "riichi"):
        found[task] = {"majority": np.full(len(tasks[task].label), forests[task]["rate"])}
    found["riichi_first"] = {"always riichi": np.ones(len(tasks["riichi_first"].label))}
    return found


@compiled
def _widths(counts: _Bytes, unseen: _Bytes, widths: _Floats) -> None:
    """Higher for the discard that leaves less shanten, and then more useful tiles unseen."""
    for row in range(len(counts)):
        hand, live = bitboard(counts[row]), bitboard(unseen[row])
        for kind in range(34):
            if counts[row, kind]:
                shanten, useful = acceptance_of(minus(hand, 1 << kind))
                widths[row, kind] = copies(live, useful) - 1000 * shanten
