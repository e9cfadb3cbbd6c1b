"""Reads several shards at once, in an order that no number of workers changes.

The trainers and the public datasets are both made of `Streams`.
"""

import logging
import signal
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import islice, zip_longest
from typing import NamedTuple, TypeAlias

import numpy as np
import torch
from threadpoolctl import threadpool_limits
from torch import Tensor
from torch.utils.data import DataLoader, IterableDataset, get_worker_info
from torch.utils.data.dataloader import _MultiProcessingDataLoaderIter

from machiyomi.common.errors import MachiyomiError
from machiyomi.common.workers import WORKER_DIED, start_worker
from machiyomi.features.arrays import Array

Batch: TypeAlias = dict[str, Array]
Tensors: TypeAlias = dict[str, Tensor]
Batches: TypeAlias = tuple[int, Iterable[Batch]]
"""How many there are, and the batches."""

_BATCHES_AHEAD = 24
"""Enough to keep the learner busy while a worker opens its next shard."""
_ALIGNMENT = 64


class Cursor(NamedTuple):
    """How far a stream has been read."""

    visit: int
    """Its present visit to a shard, among those of the whole run."""
    taken: int = 0
    total: int = 1
    """Of that visit's batches."""


class Step(NamedTuple):
    stream: int
    cursor: Cursor
    """The stream's, after this batch."""
    batch: Batch


class Streams(IterableDataset[Step | None]):
    """Stream n makes visits n, n + streams and so on, and the streams give a batch each in turn."""

    def __init__(
        self, visit: Callable[[int], Batches], visits: int, cursors: Sequence[Cursor], turn: int = 0
    ) -> None:
        """`turn` is the stream whose batch comes first."""
        self._visit, self._visits, self.cursors = visit, visits, list(cursors)
        self._order = np.roll(range(len(cursors)), -turn).tolist()

    def __iter__(self) -> Iterator[Step | None]:
        """In a loader's worker, its share of the streams."""
        worker = get_worker_info()
        own = self._order[worker.id :: worker.num_workers] if worker else self._order
        # A stream that has ended gives None, so that the others keep their turns.
        for steps in zip_longest(*map(self._stream, own)):
            yield from steps

    def _stream(self, stream: int) -> Iterator[Step]:
        first, skipped, _ = self.cursors[stream]
        for visit in range(first, self._visits, len(self.cursors)):
            count, batches = self._visit(visit)
            for taken, batch in islice(enumerate(batches, 1), skipped, None):
                yield Step(stream, Cursor(visit, taken, max(count, taken)), batch)
            skipped = 0


def visits_done(cursors: Sequence[Cursor]) -> float:
    return sum(each.visit // len(cursors) + each.taken / each.total for each in cursors)


class Parcel:
    """A batch in one block of memory, which passes to another process or a device in one go."""

    def __init__(self, batch: Batch) -> None:
        self._layout: dict[str, tuple[slice, torch.dtype, tuple[int, ...]]] = {}
        size = 0
        for name, array in batch.items():
            dtype = torch.from_numpy(np.empty(0, array.dtype)).dtype
            self._layout[name] = slice(size, size + array.nbytes), dtype, array.shape
            size += array.nbytes + -array.nbytes % _ALIGNMENT
        self.size = size
        self._block: Tensor | Array = torch.empty(size, dtype=torch.uint8)
        for name, tensor in self.opened(torch.device("cpu")).items():
            tensor.numpy()[...] = batch[name]

    def share(self) -> None:
        """Where shared memory is short, as in a container, an array goes through a pipe."""
        block = torch.as_tensor(self._block)
        try:
            block.share_memory_()  # type: ignore[no-untyped-call]
        except RuntimeError:
            self._block = block.numpy()

    def pin_memory(self) -> "Parcel":
        self._block = torch.as_tensor(self._block).pin_memory()
        return self

    def opened(self, device: torch.device) -> Tensors:
        block = torch.as_tensor(self._block).to(device, non_blocking=device.type == "cuda")
        return {
            name: block[place].view(dtype).view(shape)
            for name, (place, dtype, shape) in self._layout.items()
        }


class Delivery(NamedTuple):
    """A `Step` with its batch packed."""

    stream: int
    cursor: Cursor
    parcel: Parcel


class _Deliveries(IterableDataset[Delivery | Exception | None]):
    def __init__(self, streams: Streams) -> None:
        self._streams = streams

    def __iter__(self) -> Iterator[Delivery | Exception | None]:
        try:
            for step in self._streams:
                if step is None:
                    yield None
                    continue
                parcel = Parcel(step.batch)
                if get_worker_info():
                    parcel.share()
                yield Delivery(step.stream, step.cursor, parcel)
        except (MachiyomiError, OSError) as error:
            yield error  # Raised in a worker, it would arrive with a traceback for its message.


@contextmanager
def loading(streams: Streams, workers: int, device: torch.device) -> Iterator[Iterator[Delivery]]:
    """The streams' batches in order. With no workers, this process expands them."""
    while workers and len(streams.cursors) % workers:
        workers -= 1
    loader = DataLoader(
        _Deliveries(streams),
        batch_size=None,
        num_workers=workers,
        pin_memory=device.type == "cuda",
        worker_init_fn=partial(_start, logging.getLogger("machiyomi").getEffectiveLevel()),
        generator=torch.Generator(),
        prefetch_factor=max(2, _BATCHES_AHEAD // workers) if workers else None,
    )
    items = iter(loader)
    try:
        try:
            yield _unwrapped(items)
        finally:
            # Until then, torch would raise a dead worker's error again, at any later moment.
            if isinstance(items, _MultiProcessingDataLoaderIter):
                items._shutdown_workers()
    except RuntimeError as error:
        # Torch raises it from a signal handler, so it can come from anywhere in the block.
        if "DataLoader worker (pid" in str(error):
            raise MachiyomiError(WORKER_DIED) from error
        raise


def compute_alike() -> None:
    """On one thread, a seed gives the same weights whatever cores the machine has."""
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    threadpool_limits(1)


def _start(level: int, _worker: int) -> None:
    start_worker(level)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The learner stops its workers.
    compute_alike()


def _unwrapped(items: Iterator[Delivery | Exception | None]) -> Iterator[Delivery]:
    try:
        for item in items:
            if isinstance(item, Exception):
                raise item
            if item is not None:
                yield item
    except (ConnectionError, EOFError) as error:  # It died while it was handing over a batch.
        raise MachiyomiError(WORKER_DIED) from error
