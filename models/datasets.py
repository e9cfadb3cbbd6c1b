"""PyTorch datasets that stream each task's inputs and labels from the tables.

Their examples are the rows that `evaluate` scores. docs/research.md lists what each one holds.
"""

from collections.abc import Iterator, Mapping, Sequence
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar, TypedDict, Unpack

import numpy as np
import torch
from torch.utils.data import IterableDataset, get_worker_info

from machiyomi.agent.bundle import load_bundle
from machiyomi.agent.opponents import decision_risks
from machiyomi.common.errors import MachiyomiError, require_type
from machiyomi.features.arrays import KIND, Array
from machiyomi.features.inputs.choices import as_matrix
from machiyomi.features.inputs.danger import danger_inputs
from machiyomi.features.inputs.discards import SLOTS, discard_inputs
from machiyomi.features.inputs.names import INPUT_NAMES
from machiyomi.features.tables.shards import ALL_BUCKETS, Shard
from machiyomi.models.choices import call_choices, riichi_choices
from machiyomi.models.evaluation.rows import (
    DANGER_TASKS,
    DECISION_KEYS,
    TENPAI_TASKS,
    TaskRows,
    task_rows,
)
from machiyomi.models.examples import CHUNK, chosen, last_discards, pieces, readings
from machiyomi.models.settings import PARTS, Split
from machiyomi.models.training.corpus import pieces_of

__all__ = [
    "CallDataset",
    "DangerDataset",
    "DiscardDataset",
    "RiichiDataset",
    "Split",
    "TenpaiDataset",
]

_Columns = dict[str, Array]
_PARTS = ("training", *PARTS, "all")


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
        `set_epoch`. `bundle` gives the risks among the inputs of discards, calls and riichi.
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
        for index in order[worker.id :: worker.num_workers] if worker else order:
            random = np.random.default_rng([*seed, index, 1]) if self._shuffle else None
            chunks = self._examples(self._pieces[index].read(), random)
            for batch in _in_batches(chunks, self._batch_size or CHUNK):
                tasks = batch.pop("task").tolist()
                tensors = {"task": tasks} | {k: torch.from_numpy(v) for k, v in batch.items()}
                if self._batch_size:
                    yield tensors
                else:
                    rows = zip(*tensors.values(), strict=True)
                    yield from (dict(zip(tensors, row, strict=True)) for row in rows)

    def _examples(self, shard: Shard, random: np.random.Generator | None) -> Iterator[_Columns]:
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

    def _examples(self, shard: Shard, random: np.random.Generator | None) -> Iterator[_Columns]:
        tasks = task_rows(shard)
        rows = [tasks[task] for task in self._tasks]
        mask, label = np.any([each.mask for each in rows], axis=0), rows[0].labels
        for pair, columns in _pairs(shard, rows, random):
            yield columns | {"mask": mask[pair], "label": label[pair].astype(np.float32)}


class TenpaiDataset(_TaskDataset):
    """An example is a discard and one opponent who is not in riichi. `label`: it is tenpai."""

    input_names = INPUT_NAMES["danger"]

    def _examples(self, shard: Shard, random: np.random.Generator | None) -> Iterator[_Columns]:
        tasks = task_rows(shard)
        rows = [tasks[task] for task in TENPAI_TASKS]
        for pair, columns in _pairs(shard, rows, random):
            yield columns | {"label": rows[0].labels[pair].astype(np.float32)}


class DiscardDataset(_TaskDataset):
    """An example is a discard, with a slot for each tile that could go. `label` is the slot."""

    input_names = {  # noqa: RUF012
        "candidates": (*INPUT_NAMES["policy"]["candidates"], "red"),
        "facts": INPUT_NAMES["policy"]["facts"],
    }

    def _examples(self, shard: Shard, random: np.random.Generator | None) -> Iterator[_Columns]:
        bundle, legal = load_bundle(self._bundle), task_rows(shard)["discard"].mask
        positions, read = shard.positions(shard.discards), readings(bundle, shard)
        latest = last_discards(shard, positions)
        for rows in pieces(_ordered(np.flatnonzero(legal.any(1)), random), CHUNK):
            some = positions[rows]
            inputs = discard_inputs(some, decision_risks(bundle, some, read[latest[rows]]))
            tile = np.argsort(~legal[rows], axis=1, kind="stable")[:, :SLOTS]
            mask = np.take_along_axis(legal[rows], tile, 1)
            slot = (KIND[tile][..., None] == inputs.kinds[:, None]).argmax(2)
            by_tile = np.take_along_axis(inputs.candidates, slot[..., None], 1)
            yield _keys(shard, "discards", rows) | {
                "task": np.full(len(rows), "discard"),
                "tile": np.where(mask, tile, -1),
                "candidates": np.dstack([by_tile, tile >= 34]) * mask[..., None],
                "facts": inputs.facts,
                "mask": mask,
                "label": (tile == shard.discards["tile"][rows, None]).argmax(1),
            }


class CallDataset(_TaskDataset):
    """An example is one way to chi, pon or kan. `label`: the player called in that way."""

    input_names = INPUT_NAMES["chi"]

    def _examples(self, shard: Shard, random: np.random.Generator | None) -> Iterator[_Columns]:
        bundle, rows = load_bundle(self._bundle), _ordered(chosen(shard.calls), random)
        for each in call_choices(bundle, shard, readings(bundle, shard), rows):
            yield _keys(shard, "calls", each.decision) | {
                "task": each.forest,
                "tile": shard.calls["tile"][each.decision].astype(np.int64),
                "option": each.columns["option"].astype(np.int64),
                "inputs": as_matrix(each.columns),
                "label": each.taken.astype(np.float32),
            }


class RiichiDataset(_TaskDataset):
    """An example is a chance to declare riichi. `label`: the player did."""

    input_names = INPUT_NAMES["riichi"]

    def _examples(self, shard: Shard, random: np.random.Generator | None) -> Iterator[_Columns]:
        bundle, rows = load_bundle(self._bundle), _ordered(chosen(shard.riichi), random)
        first = task_rows(shard)["riichi_first"].mask
        for each in riichi_choices(bundle, shard, readings(bundle, shard), rows):
            yield _keys(shard, "riichi", each.decision) | {
                "task": each.forest,
                "first_chance": first[each.decision],
                "inputs": as_matrix(each.columns),
                "label": each.taken.astype(np.float32),
            }


def _pairs(
    shard: Shard, tasks: list[TaskRows], random: np.random.Generator | None
) -> Iterator[tuple[tuple[Array, Array], _Columns]]:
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


def _keys(shard: Shard, table: str, rows: Array) -> _Columns:
    return {name: getattr(shard, table)[name][rows].astype(np.int64) for name in DECISION_KEYS}


def _ordered(rows: Array, random: np.random.Generator | None) -> Array:
    return random.permutation(rows) if random else rows


def _in_batches(chunks: Iterator[_Columns], size: int) -> Iterator[_Columns]:
    """Only the last may be smaller."""
    waiting: list[_Columns] = []
    for chunk in chunks:
        waiting.append(chunk)
        if (count := sum(len(each["task"]) for each in waiting)) >= size:
            joined, end = _joined(waiting), count - count % size
            for start in range(0, end, size):
                yield {name: values[start : start + size] for name, values in joined.items()}
            waiting = [{name: values[end:] for name, values in joined.items()}] * (end < count)
    if waiting:
        yield _joined(waiting)


def _joined(chunks: list[_Columns]) -> _Columns:
    return {name: np.concatenate([each[name] for each in chunks]) for name in chunks[0]}
