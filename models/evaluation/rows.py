"""Each task's rows and labels, which no model has a say in. docs/evaluation.md defines them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from machiyomi.features.arrays import KIND, Array, mask_bits
from machiyomi.features.inputs.choices import FOREST_OF
from machiyomi.features.tables.schema import OPPONENTS
from machiyomi.features.tables.shards import Shard
from machiyomi.models.decisions import final_places
from machiyomi.models.evaluation.baselines import CLOSED, OPEN, RIICHI, points_by_kind
from machiyomi.models.examples import chosen

DANGER_TASKS = {"danger_riichi": RIICHI, "deal_in_open": OPEN, "deal_in_closed": CLOSED}
TENPAI_TASKS = {"tenpai_open": OPEN, "tenpai_closed": CLOSED}
CALL_TASKS = ("chi", "pon", "kan")
RIICHI_TASKS = ("riichi", "riichi_first")
OUTCOME_TASKS = ("placement", "win", "deal_in")
_BY_OPPONENT = (*DANGER_TASKS, *TENPAI_TASKS, "value")
_BY_TILE = (*DANGER_TASKS, "value", "discard", *CALL_TASKS)
TASK_NAMES = (*_BY_OPPONENT, "discard", *CALL_TASKS, *RIICHI_TASKS, *OUTCOME_TASKS)
DECISION_KEYS = ("game", "hand", "step", "seat")
KEYS = (*DECISION_KEYS, "opponent", "tile")


def keys_of(task: str) -> tuple[str, ...]:
    """Those that tell its rows apart. The others are -1."""
    return DECISION_KEYS + ("opponent",) * (task in _BY_OPPONENT) + ("tile",) * (task in _BY_TILE)


@dataclass(frozen=True)
class TaskRows:
    task: str
    shard: Shard
    table: str
    mask: Array
    """By decision of that table, then by opponent and by tile if the task has rows for those."""
    labels: Array
    """In the shape of `mask`."""

    @cached_property
    def index(self) -> tuple[Array, ...]:
        return self.mask.nonzero()

    @cached_property
    def label(self) -> Array:
        label: Array = self.labels[self.mask]
        return label

    def column(self, name: str) -> Array:
        values: Array = getattr(self.shard, self.table)[name][self.index[0]]
        return values

    def keys(self) -> dict[str, Array]:
        keys = {name: self.column(name) for name in DECISION_KEYS}
        opponent = tile = np.full(len(self.label), -1)
        if self.task in _BY_OPPONENT:
            opponent = (keys["seat"] + self.index[1] + 1) % 4
        if self.task in _BY_TILE:
            tile = self.column("tile") if self.task in CALL_TASKS else self.index[-1]
        return keys | {"opponent": opponent.astype(np.int8), "tile": tile.astype(np.int8)}


def task_rows(shard: Shard) -> dict[str, TaskRows]:
    every = _opponent_rows(shard) + _choice_rows(shard) + _outcome_rows(shard)
    return {rows.task: rows for rows in every}


def _opponent_rows(shard: Shard) -> list[TaskRows]:
    discards = shard.discards
    threat = np.where(discards.sides("open"), OPEN, CLOSED)
    threat = np.where(discards.sides("riichi"), RIICHI, threat)
    threat[discards["forced"]] = -1
    safe = mask_bits(discards.sides("safe").ravel()).reshape(len(discards), 3, -1)
    unsafe = (shard.positions(discards).counts > 0)[:, None] & ~safe & (threat >= 0)[..., None]
    points = np.stack([points_by_kind(shard, side) for side in OPPONENTS], axis=1)
    ron, tenpai = points > 0, discards.sides("tenpai")
    tasks = [
        *((task, unsafe & (threat == of)[..., None], ron) for task, of in DANGER_TASKS.items()),
        *((task, threat == of, tenpai) for task, of in TENPAI_TASKS.items()),
        ("value", unsafe & ron, points),
    ]
    return [TaskRows(task, shard, "discards", mask, labels) for task, mask, labels in tasks]


def _choice_rows(shard: Shard) -> list[TaskRows]:
    discards, calls, riichi = shard.discards, shard.calls, shard.riichi
    held = shard.positions(discards).tiles > 0
    legal = held & ~mask_bits(discards["banned"])[:, KIND[:37]] & _is_free(shard)[:, None]
    rows = [TaskRows("discard", shard, "discards", legal, discards["tile"][:, None] == range(37))]
    for task in CALL_TASKS:
        options = np.flatnonzero(task == FOREST_OF)
        offered = _flags(chosen(calls), len(calls)) & mask_bits(calls["options"])[:, options].any(1)
        rows.append(TaskRows(task, shard, "calls", offered, np.isin(calls["choice"], options)))
    real = _flags(chosen(riichi), len(riichi))
    first = np.unique(4 * shard.hand_of(riichi) + riichi["seat"], return_index=True)[1]
    for task, mask in zip(RIICHI_TASKS, (real, real & _flags(first, len(riichi))), strict=True):
        rows.append(TaskRows(task, shard, "riichi", mask, riichi["declared"]))
    return rows


def _outcome_rows(shard: Shard) -> list[TaskRows]:
    """For each free discard, what became of the player."""
    discards, wins, free = shard.discards, shard.wins, _is_free(shard)
    hand, ron = shard.hand_of(wins), wins["source"] != wins["seat"]
    player = 4 * shard.hand_of(discards) + discards["seat"]
    place = final_places(shard)[shard.game_of(discards), discards["seat"]] + 1
    masks = free & (place > 0), free, free
    winners, payers = 4 * hand + wins["seat"], (4 * hand + wins["source"])[ron]
    labels = place, np.isin(player, winners), np.isin(player, payers)
    tasks = zip(OUTCOME_TASKS, masks, labels, strict=True)
    return [TaskRows(task, shard, "discards", mask, label) for task, mask, label in tasks]


def _is_free(shard: Shard) -> Array:
    free: Array = shard.discards["online"] & ~shard.discards["forced"]
    return free


def _flags(rows: Array, size: int) -> Array:
    return np.bincount(rows, minlength=size) > 0
