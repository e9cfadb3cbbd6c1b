"""The examples that decide when a network stops, and which of its weights it keeps."""

from collections.abc import Callable, Iterator

import numpy as np
import torch
from torch import Tensor

from machiyomi.features.tables.shards import Shard, shard_names
from machiyomi.models.training.corpus import Corpus, spread
from machiyomi.models.training.loader import Batch, Batches, Parcel, Tensors
from machiyomi.models.training.ranks import Ranks

_MOST_BYTES = 256 << 20


class Validation:
    """A sample of bounded size, of which each process scores a share."""

    def __init__(
        self,
        batches: Callable[[Shard, np.random.Generator], Batches],
        corpus: Corpus,
        seed: int,
        ranks: Ranks,
    ) -> None:
        self.size = 0
        """In bytes, over all the processes."""
        self._ranks = ranks
        self._own: list[tuple[int, Parcel]] = []
        for number, batch in enumerate(_every_batch(batches, corpus, seed)):
            parcel = Parcel(batch)
            if number % ranks.size == ranks.rank:
                weight = max(array.size for array in batch.values())
                self._own.append((weight, parcel))
            self.size += parcel.size
            if self.size > _MOST_BYTES:
                break

    @torch.no_grad()
    def mean(self, loss: Callable[[Tensors], tuple[Tensor, Tensor]], device: torch.device) -> float:
        """In float32, as the bundle will run."""
        own = sum(weight * loss(parcel.opened(device))[1].item() for weight, parcel in self._own)
        total, weights = self._ranks.summed(own, sum(weight for weight, _ in self._own))
        return total / weights


def _every_batch(
    batches: Callable[[Shard, np.random.Generator], Batches], corpus: Corpus, seed: int
) -> Iterator[Batch]:
    for name in spread(shard_names(corpus.folder)):
        shard = corpus.shard(name, "validation")
        if len(shard.games):
            yield from batches(shard, np.random.default_rng(seed))[1]
