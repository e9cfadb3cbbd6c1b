"""The training loop that every network shares: validated, resumable and data-parallel."""

import io
import logging
import math
import time
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from machiyomi.common.errors import MachiyomiError
from machiyomi.common.files import write_bytes
from machiyomi.features.tables.shards import Shard, shard_names
from machiyomi.models.records import Point
from machiyomi.models.settings import Fit, Precision
from machiyomi.models.training.corpus import Corpus, spread
from machiyomi.models.training.loader import (
    Batches,
    Cursor,
    Delivery,
    Streams,
    Tensors,
    loading,
    visits_done,
)
from machiyomi.models.training.optimiser import Optimiser
from machiyomi.models.training.ranks import ALONE, Ranks
from machiyomi.models.training.saving import reading, saved
from machiyomi.models.training.validation import Validation

log = logging.getLogger(__name__)

_VALIDATIONS = 12
_WARM_UP_STEPS = 30
_COOLING = 0.7
"""The last part of a run, over which the learning rate falls to zero."""
_CHECKPOINT_SECONDS = 60


@dataclass(frozen=True)
class Task:
    """A network, with the dataset and the loss to train it by."""

    name: str
    network: nn.Module
    part: str
    """The part of the split to learn from."""
    batches: Callable[[Shard, np.random.Generator], Batches]
    """It is pickled for the workers."""
    loss: Callable[[Tensors], tuple[Tensor, Tensor]]
    """What to minimise, and the part of it that decides when to stop."""
    shards: list[str] | None = None
    """Those to learn from, if not all."""
    is_trained: bool = False
    """If so, the weights that it came with are among those to choose from."""


@dataclass(frozen=True)
class Hardware:
    device: str = "cpu"
    workers: int = 0
    """Processes that expand this one's batches."""
    ranks: Ranks = ALONE

    def precision(self, setting: Precision) -> Precision:
        """What `auto` means here. A device that only emulates bfloat16 is slower in it."""
        if setting != Precision.AUTO:
            return setting
        if torch.device(self.device).type == "cuda":
            is_fast = torch.cuda.is_bf16_supported(including_emulation=False)
        else:
            is_fast = self.device == "cpu" and torch.cpu.get_capabilities().get(
                "avx512_bf16", False
            )
        return Precision.BFLOAT16 if is_fast else Precision.FLOAT32


class _Visit(NamedTuple):
    shard: str
    buckets: range
    seed: tuple[int, ...]


@dataclass
class _Progress:
    """With the weights and the optimiser's state, all that a checkpoint holds of a process."""

    cursors: list[Cursor]
    turn: int = 0
    steps: int = 0
    losses: list[Tensor] = field(default_factory=list)
    """Since the last validation. They stay on the device, as reading one would wait for it."""
    curve: list[Point] = field(default_factory=list)
    least: float = math.inf
    best: Tensors = field(default_factory=dict)
    """The weights that had the `least` loss on validation."""

    def take(self, delivery: Delivery) -> None:
        self.cursors[delivery.stream] = delivery.cursor
        self.turn = (delivery.stream + 1) % len(self.cursors)

    @property
    def stale(self) -> int:
        """Validations since the best. Starting weights do not count: first steps often lose."""
        losses = [point["validation"] for point in self.curve]
        return len(losses) - 1 - losses.index(min(losses)) if losses else 0


def summed_log_loss(logits: Tensor, labels: Tensor, weight: Tensor | None = None) -> Tensor:
    weight = None if weight is None else weight.float()
    return binary_cross_entropy_with_logits(logits.float(), labels.float(), weight, reduction="sum")


class Trainer:
    """A run that finds its `checkpoint` goes on from it, and ends exactly as an unbroken one."""

    def __init__(
        self,
        task: Task,
        corpus: Corpus,
        settings: Fit,
        seed: int,
        checkpoint: Path,
        hardware: Hardware,
    ) -> None:
        self._task, self._corpus, self._settings, self._seed = task, corpus, settings, seed
        self._checkpoint, self._workers, self._ranks = checkpoint, hardware.workers, hardware.ranks
        self._device = torch.device(hardware.device)
        self._is_bfloat16 = hardware.precision(settings.precision) == Precision.BFLOAT16
        self._network = task.network.to(self._device).train()
        self._optimiser = Optimiser(self._network, settings.weight_decay)
        self._progress = _Progress([Cursor(n) for n in range(settings.streams)])

    def fit(self) -> list[Point]:
        """Leaves the network with its best weights, and returns the learning curve."""
        self._resume()
        progress, name = self._progress, self._task.name
        visits = self._visits()
        own = visits[self._ranks.rank :: self._ranks.size]
        visit = partial(_visit, self._task.batches, self._corpus.folder, own)
        streams = Streams(visit, len(own), progress.cursors, progress.turn)
        with loading(streams, self._workers, self._device) as deliveries:
            validation = Validation(self._task.batches, self._corpus, self._seed, self._ranks)
            if not validation.size:
                raise MachiyomiError(f"too few games to train: none to validate the {name} model")
            if self._task.is_trained and not progress.best:
                loss = self._score(validation)
                log.info("%s: starting from a loss of %.4f on validation", name, loss)
            self._learn(deliveries, len(visits), validation)
        if progress.steps > (progress.curve[-1]["step"] if progress.curve else 0):
            self._validate(validation)
        if not progress.curve:
            raise MachiyomiError(f"too few games to train: no examples for the {name} model")
        self._network.load_state_dict(progress.best)
        self._network.eval()
        if all(progress.least < point["validation"] for point in progress.curve):
            log.warning("%s: fine-tuning did not help, so the earlier weights are kept", name)
        return progress.curve

    def step(self, batch: Tensors | None, pace: float, learners: int = 1) -> None:
        """It never waits for the device. Without a batch, it follows the other processes."""
        self._network.zero_grad()
        if batch is not None:
            device = self._device.type
            with torch.autocast(device, torch.bfloat16) if self._is_bfloat16 else nullcontext():
                objective, loss = self._task.loss(batch)
            objective.backward()  # type: ignore[no-untyped-call]
            self._progress.losses.append(loss.detach().float())
        parameters = list(self._network.parameters())
        self._ranks.average_gradients(parameters, learners)
        nn.utils.clip_grad_norm_(parameters, 1.0)
        self._optimiser.step(self._settings.learning_rate * pace)

    def _learn(self, deliveries: Iterator[Delivery], visits: int, validation: Validation) -> None:
        progress, saved_at = self._progress, time.monotonic()
        while progress.stale < self._settings.patience:
            delivery, batch = next(deliveries, None), None
            before = visits_done(progress.cursors)
            if delivery:
                progress.take(delivery)
                batch = delivery.parcel.opened(self._device)
            is_due = time.monotonic() - saved_at >= _CHECKPOINT_SECONDS
            # Summed, so that every process steps, validates, saves and stops alike.
            learners, before, after, due = self._ranks.summed(
                batch is not None, before, visits_done(progress.cursors), is_due
            )
            if not learners:
                break
            progress.steps += 1
            warmth = min(progress.steps / _WARM_UP_STEPS, 1)
            self.step(batch, warmth * min((1 - before / visits) / _COOLING, 1), int(learners))
            if int(_VALIDATIONS * after / visits) > int(_VALIDATIONS * before / visits):
                self._validate(validation)
            if due:
                self._save()
                saved_at = time.monotonic()

    def _visits(self) -> list[_Visit]:
        """Of all the processes. Where shards are too few to go round, each takes part of each."""
        names = self._task.shards or shard_names(self._corpus.folder)
        buckets = self._corpus.split.buckets(self._task.part)
        parts = self._ranks.size if len(names) < self._settings.streams * self._ranks.size else 1
        offsets = np.random.default_rng(self._seed).random(self._settings.epochs)
        order = [name for offset in offsets for name in spread(names, offset)]
        places = [(name, buckets[part::parts]) for name in order for part in range(parts)]
        return [_Visit(*place, (self._seed, number, 1)) for number, place in enumerate(places)]

    def _score(self, validation: Validation) -> float:
        """The weights are kept if their loss is the least so far."""
        self._network.eval()
        loss = validation.mean(self._task.loss, self._device)
        self._network.train()
        if loss < self._progress.least:
            self._progress.least, self._progress.best = loss, _copied(self._network.state_dict())
        return loss

    def _validate(self, validation: Validation) -> None:
        progress, name, loss = self._progress, self._task.name, self._score(validation)
        if not math.isfinite(loss):
            raise MachiyomiError(f"the {name} model diverged: lower its learning_rate")
        own = torch.stack(progress.losses).sum().item() if progress.losses else 0
        total, count = self._ranks.summed(own, len(progress.losses))
        progress.curve.append(Point(step=progress.steps, training=total / count, validation=loss))
        progress.losses = []
        log.info(
            "%s: step %d, loss %.4f, on validation %.4f", name, progress.steps, total / count, loss
        )

    def _save(self) -> None:
        plain = {
            "cursors": [tuple(each) for each in self._progress.cursors],
            "losses": [each.cpu() for each in self._progress.losses],
        }
        state = {
            "progress": self._ranks.gathered(vars(self._progress) | plain),
            "network": self._network.state_dict(),
            "optimiser": self._optimiser.state_dict(),
            "random": torch.get_rng_state(),
        }
        if self._ranks.is_first:
            write_bytes(self._checkpoint, saved(state))

    def _resume(self) -> None:
        """Every process starts from the first one's checkpoint, or else from its weights."""
        ranks, path = self._ranks, self._checkpoint
        content = ranks.first(path.read_bytes() if ranks.is_first and path.exists() else None)
        if content is None:
            self._network.load_state_dict(ranks.first(_copied(self._network.state_dict())))
            return
        with reading(path):
            state = torch.load(io.BytesIO(content), "cpu", weights_only=True)
            if (size := len(state["progress"])) != ranks.size:
                raise MachiyomiError(
                    f"{path}: the number of training processes was {size}, and is {ranks.size}; "
                    "start as many as before, or delete the file to begin again"
                )
            self._network.load_state_dict(state["network"])
            self._optimiser.load_state_dict(state["optimiser"])
            torch.set_rng_state(state["random"])
            progress = self._progress = _Progress(**state["progress"][ranks.rank])
        progress.cursors = [Cursor(*each) for each in progress.cursors]
        progress.losses = [each.to(self._device) for each in progress.losses]
        log.info("%s: resuming after %d steps", self._task.name, progress.steps)


def _visit(
    batches: Callable[[Shard, np.random.Generator], Batches],
    folder: Path,
    visits: list[_Visit],
    number: int,
) -> Batches:
    name, buckets, seed = visits[number]
    shard = Shard(folder, name, buckets)
    return batches(shard, np.random.default_rng(seed)) if len(shard.games) else (0, ())


def _copied(weights: Tensors) -> Tensors:
    return {name: each.to("cpu", copy=True) for name, each in weights.items()}
