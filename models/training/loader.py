"""Feeds a trainer from several shards at once, in an order that no number of workers changes."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice, zip_longest
from typing import NamedTuple, TypeAlias

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

from machiyomi.features.arrays import Array

Batch: TypeAlias = dict[str, Array]
Tensors: TypeAlias = dict[str, Tensor]
Batches: TypeAlias = tuple[int, Iterable[Batch]]
"""How many there are, and the batches."""


class Cursor(NamedTuple):
    """How far a stream has been read."""

    visit: int
    """Its present visit to a shard, among those of the whole run."""
    taken: int = 0
    count: int = 1
    """Of that visit's batches."""


class Step(NamedTuple):
    stream: int
    cursor: Cursor
    batch: Tensors


class Streams(IterableDataset[Step | None]):
    """Stream n makes visits n, n + streams and so on, and the streams give a batch each in turn."""

    def __init__(
        self, visit: Callable[[int], Batches], visits: int, cursors: Sequence[Cursor], turn: int
    ) -> None:
        """`turn` is the stream whose batch comes first."""
        self._visit, self._visits, self._cursors = visit, visits, list(cursors)
        self._order = np.roll(range(len(cursors)), -turn).tolist()

    def __iter__(self) -> Iterator[Step | None]:
        worker = get_worker_info()
        own = self._order[worker.id :: worker.num_workers] if worker else self._order
        # A stream that has ended gives None, so that the others keep their turns.
        for steps in zip_longest(*map(self._stream, own)):
            yield from steps

    def steps(self, workers: int, pin_memory: bool = False) -> Iterator[Step]:
        """With no workers, this process expands the batches."""
        while workers and len(self._order) % workers:
            workers -= 1
        loader = DataLoader(self, batch_size=None, num_workers=workers, pin_memory=pin_memory)
        return (step for step in loader if step is not None)

    def _stream(self, stream: int) -> Iterator[Step]:
        first, skipped, _ = self._cursors[stream]
        for visit in range(first, self._visits, len(self._cursors)):
            count, batches = self._visit(visit)
            for taken, batch in islice(enumerate(batches, 1), skipped, None):
                tensors = {name: torch.from_numpy(array) for name, array in batch.items()}
                yield Step(stream, Cursor(visit, taken, count), tensors)
            skipped = 0


def visits_done(cursors: Sequence[Cursor]) -> float:
    return sum(each.visit // len(cursors) + each.taken / each.count for each in cursors)
