"""PyTorch datasets that stream each task's inputs and labels from the tables.

They are read and expanded by the trainers' own code, but hold every row that `evaluate` scores,
where a trainer draws a sample. docs/research.md lists what each one holds.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar, TypedDict, Unpack

import numpy as np
import torch
from torch.utils.data import IterableDataset, get_worker_info

from machiyomi.agent.bundle import load_bundle
from machiyomi.common.errors import MachiyomiError, require_type
from machiyomi.features.arrays import Array, group_starts
from machiyomi.features.inputs.candidates import MOST_CANDIDATES, Action
from machiyomi.features.inputs.danger import danger_inputs
from machiyomi.features.inputs.names import INPUT_NAMES
from machiyomi.features.tables.shards import ALL_BUCKETS, Shard
from machiyomi.models.decisions import Decisions, decisions, expansions
from machiyomi.models.evaluation.rows import (
    DANGER_TASKS,
    DECISION_KEYS,
    TENPAI_TASKS,
    TaskRows,
    task_rows,
)
from machiyomi.models.examples import CHUNK, chosen, pieces
from machiyomi.models.recipes import forests
from machiyomi.models.settings import PARTS, Split
from machiyomi.models.training.corpus import pieces_of
from machiyomi.models.training.loader import Batch, Batches, Cursor, Streams

__all__ = [
    "CallDataset",
    "DangerDataset",
    "DiscardDataset",
    "MoveDataset",
    "RiichiDataset",
    "Split",
    "TenpaiDataset",
]

_PARTS = ("training", *PARTS, "all")
_MOVES = INPUT_NAMES["moves"]
_DISCARDS = 14


class _Options(TypedDict, total=False):
    split: Split | None
    batch_size: int | None
    shuffle: bool
    seed: int
    bundle: Path | str | None


class _TaskDataset(IterableDataset[dict[str, Any]]):
    input_names: ClassVar[Mapping[str, Sequence[str]]]
    """For each array of inputs, the names of its columns or planes."""

    def __init__(
        self,
        tables: Path | str,
        part: str = "training",
        *,
        split: Split | None = None,
        batch_size: int | None = None,
        shuffle: bool = False,
        seed: int = 0,
        bundle: Path | str | None = None,
    ) -> None:
        """Without `batch_size` it yields single examples, for the loader to put in batches.

        `shuffle` mixes the examples of about a hundred games at a time, in a new order after each
        `set_epoch`. `bundle` gives the risks among the inputs of moves, calls and riichi.
        """
        require_type(tables, str | PathLike, "the path of a folder of tables")
        require_type(split, Split | None, "a Split")
        require_type(batch_size, Integral | None, "a whole number as the batch size")
        require_type(seed, Integral, "a whole number as the seed")
        split = split or Split()
        if part not in _PARTS:
            raise MachiyomiError(f"unknown part {part!r}; choose from {', '.join(_PARTS)}")
        if min(vars(split).values()) < 0 or sum(vars(split).values()) > len(ALL_BUCKETS):
            raise MachiyomiError(f"{split} does not fit in {len(ALL_BUCKETS)} buckets")
        if (batch_size is not None and batch_size < 1) or seed < 0:
            raise MachiyomiError("batch_size must be at least 1, and seed at least 0")
        self._pieces = pieces_of(
            Path(tables), ALL_BUCKETS if part == "all" else split.buckets(part)
        )
        if not self._pieces:
            raise MachiyomiError(f"{tables}: no game is in the {part} part of the split")
        self._bundle = load_bundle(bundle).path if bundle else None
        self._batch_size, self._shuffle, self._seed = batch_size, shuffle, seed
        # Shared, so that persistent workers see it change.
        self._epoch = torch.zeros((), dtype=torch.int64).share_memory_()  # type: ignore[no-untyped-call]

    def set_epoch(self, epoch: int) -> None:
        require_type(epoch, Integral, "a whole number as the epoch")
        self._epoch.fill_(epoch)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        worker, seed = get_worker_info(), [self._seed, abs(int(self._epoch))]
        order = np.arange(len(self._pieces))
        if self._shuffle:
            order = np.random.default_rng(seed).permutation(order)
        cursors = [Cursor(stream) for stream in range(worker.num_workers if worker else 1)]
        for step in filter(None, Streams(partial(self._visit, order, seed), len(order), cursors)):
            tensors = {
                name: values.tolist() if name == "task" else torch.from_numpy(values)
                for name, values in step.batch.items()
            }
            if self._batch_size:
                yield tensors
            else:
                rows = zip(*tensors.values(), strict=True)
                yield from (dict(zip(tensors, row, strict=True)) for row in rows)

    def _visit(self, order: Array, seed: list[int], visit: int) -> Batches:
        """The number of batches is not known ahead, and nothing here needs it."""
        random = np.random.default_rng([*seed, order[visit], 1]) if self._shuffle else None
        chunks = self._examples(self._pieces[order[visit]].read(), random)
        return 0, _in_batches(chunks, self._batch_size or CHUNK)

    def _examples(self, shard: Shard, random: np.random.Generator | None) -> Iterator[Batch]:
        raise NotImplementedError


class DangerDataset(_TaskDataset):
    """An example is a discard and one opponent. `label` is by kind: the opponent could ron it."""

    input_names = INPUT_NAMES["danger"]

    def __init__(
        self,
        tables: Path | str,
        part: str = "training",
        *,
        against: str | None = None,
        **options: Unpack[_Options],
    ) -> None:
        """`against` keeps only the opponents that are in "riichi", "open" or "closed"."""
        self._tasks = [task for task in DANGER_TASKS if against in (None, task.split("_")[-1])]
        if not self._tasks:
            raise MachiyomiError(f"against must be riichi, open or closed, not {against!r}")
        super().__init__(tables, part, **options)

    def _examples(self, shard: Shard, random: np.random.Generator | None) -> Iterator[Batch]:
        tasks = task_rows(shard)
        rows = [tasks[task] for task in self._tasks]
        mask, label = np.any([each.mask for each in rows], axis=0), rows[0].labels
        for pair, columns in _pairs(shard, rows, random):
            yield columns | {"mask": mask[pair], "label": label[pair].astype(np.float32)}


class TenpaiDataset(_TaskDataset):
    """An example is a discard and one opponent who is not in riichi. `label`: it is tenpai."""

    input_names = INPUT_NAMES["danger"]

    def _examples(self, shard: Shard, random: np.random.Generator | None) -> Iterator[Batch]:
        tasks = task_rows(shard)
        rows = [tasks[task] for task in TENPAI_TASKS]
        for pair, columns in _pairs(shard, rows, random):
            yield columns | {"label": rows[0].labels[pair].astype(np.float32)}


class MoveDataset(_TaskDataset):
    """An example is a decision of any kind, with a slot for each move. `label` marks the one made.

    These are the inputs of the policy.
    """

    input_names = {array: names for array, names in _MOVES.items() if names}  # noqa: RUF012

    def _examples(self, shard: Shard, random: np.random.Generator | None) -> Iterator[Batch]:
        every = decisions(shard)
        groups = pieces(_ordered(np.flatnonzero(~every.forced), random), CHUNK)
        for rows, expansion in expansions(load_bundle(self._bundle), shard, every, groups):
            inputs, found = expansion.inputs, expansion.candidates
            slots = partial(_in_slots, found.decision, MOST_CANDIDATES)
            yield _decision_keys(shard, every, rows, "move") | {
                "after": slots(inputs.after),
                "move": slots(inputs.move),
                "habits": slots(inputs.habits),
                "facts": inputs.facts,
                "planes": inputs.planes,
                "action": slots(found.action, -1),
                "called": slots(found.called, -1),
                "tile": slots(found.discard, -1),
                "mask": slots(np.ones(len(found.decision), bool)),
                "label": slots(every.chose(rows, found).astype(np.float32)),
            }


class DiscardDataset(_TaskDataset):
    """An example is a discard, with a slot for each tile that could go. `label` is the slot."""

    input_names = {  # noqa: RUF012
        "candidates": (*(f"after_{name}" for name in _MOVES["after"]), *_MOVES["move"]),
        "facts": _MOVES["facts"],
    }

    def _examples(self, shard: Shard, random: np.random.Generator | None) -> Iterator[Batch]:
        every, discards = decisions(shard), shard.discards
        thrown = np.flatnonzero(np.isin(every.action, (Action.DISCARD, Action.RIICHI)))
        groups = pieces(_ordered(thrown[~discards["forced"][discards["online"]]], random), CHUNK)
        for rows, expansion in expansions(load_bundle(self._bundle), shard, every, groups):
            inputs, found = expansion.inputs, expansion.candidates
            plain = found.action == Action.DISCARD
            slots = partial(_in_slots, found.decision[plain], _DISCARDS)
            tile = slots(found.discard[plain], -1)
            yield _decision_keys(shard, every, rows, "discard") | {
                "tile": tile,
                "candidates": slots(np.hstack([inputs.after, inputs.move])[plain]),
                "facts": inputs.facts,
                "mask": tile >= 0,
                "label": (tile == every.discard[rows, None]).argmax(1),
            }


class CallDataset(_TaskDataset):
    """An example is one way to chi, pon or kan. `label`: the player called in that way."""

    input_names = INPUT_NAMES["chi"]

    def _examples(self, shard: Shard, random: np.random.Generator | None) -> Iterator[Batch]:
        every = decisions(shard)
        rows = _ordered(np.flatnonzero(every.legal.options | every.legal.kans), random)
        for each in forests.examples(load_bundle(self._bundle), shard, every, rows):
            if each.forest != "riichi":
                offered = every.legal.offered[each.decision]
                yield _decision_keys(shard, every, each.decision, each.forest) | {
                    "tile": np.where(offered < 0, each.called, offered),
                    "option": each.action,
                    "inputs": each.inputs,
                    "label": each.taken.astype(np.float32),
                }


class RiichiDataset(_TaskDataset):
    """An example is a chance to declare riichi. `label`: the player did."""

    input_names = INPUT_NAMES["riichi"]

    def _examples(self, shard: Shard, random: np.random.Generator | None) -> Iterator[Batch]:
        every, riichi = decisions(shard), shard.riichi
        chances = _turns(shard.hand_of(riichi), riichi["step"])
        first = chances[task_rows(shard)["riichi_first"].mask]
        turns = _turns(every.hand, every.positions.step)
        rows = np.flatnonzero((every.legal.riichi > 0) & np.isin(turns, chances[chosen(riichi)]))
        bundle = load_bundle(self._bundle)
        for each in forests.examples(bundle, shard, every, _ordered(rows, random)):
            if each.forest == "riichi":
                yield _decision_keys(shard, every, each.decision, each.forest) | {
                    "first_chance": np.isin(turns[each.decision], first),
                    "inputs": each.inputs,
                    "label": each.taken.astype(np.float32),
                }


def _pairs(
    shard: Shard, tasks: list[TaskRows], random: np.random.Generator | None
) -> Iterator[tuple[tuple[Array, Array], Batch]]:
    """Chunks of the pairs of a discard and an opponent that have a row in one of those tasks."""
    has_rows = np.array([each.mask.reshape(3 * len(each.mask), -1).any(1) for each in tasks])
    names, positions = np.array([each.task for each in tasks]), shard.positions(shard.discards)
    for pairs in pieces(_ordered(np.flatnonzero(has_rows.any(0)), random), CHUNK):
        row, side = np.divmod(pairs, 3)
        inputs = danger_inputs(positions[row], np.arange(len(row)), side)
        columns = _keys(shard, "discards", row) | {
            "task": names[has_rows[:, pairs].argmax(0)],
            "opponent": (positions.seat[row] + side + 1) % 4,
            "planes": inputs.planes,
            "facts": inputs.facts,
        }
        yield (row, side), columns


def _keys(shard: Shard, table: str, rows: Array) -> Batch:
    return {name: getattr(shard, table)[name][rows].astype(np.int64) for name in DECISION_KEYS}


def _decision_keys(shard: Shard, every: Decisions, rows: Array, task: str) -> Batch:
    return {
        "task": np.full(len(rows), task),
        **{name: shard.hands[name][every.hand[rows]].astype(np.int64) for name in ("game", "hand")},
        "step": every.positions.step[rows],
        "seat": every.positions.seat[rows],
    }


def _turns(hand: Array, step: Array) -> Array:
    """One number for both."""
    turns: Array = hand << 16 | step
    return turns


def _in_slots(decision: Array, slots: int, values: Array, empty: int = 0) -> Array:
    """From a row a candidate to (decisions, slots, ...)."""
    starts = group_starts(decision)
    padded = np.full((len(starts), slots, *values.shape[1:]), empty, values.dtype)
    padded[decision, np.arange(len(decision)) - starts[decision]] = values
    return padded


def _ordered(rows: Array, random: np.random.Generator | None) -> Array:
    return random.permutation(rows) if random else rows


def _in_batches(chunks: Iterator[Batch], size: int) -> Iterator[Batch]:
    """Only the last may be smaller."""
    waiting: list[Batch] = []
    for chunk in chunks:
        waiting.append(chunk)
        if (count := sum(len(each["task"]) for each in waiting)) >= size:
            joined, end = _joined(waiting), count - count % size
            for start in range(0, end, size):
                yield {name: values[start : start + size] for name, values in joined.items()}
            waiting = [{name: values[end:] for name, values in joined.items()}] * (end < count)
    if waiting:
        yield _joined(waiting)


def _joined(chunks: list[Batch]) -> Batch:
    return {name: np.concatenate([each[name] for each in chunks]) for name in chunks[0]}
