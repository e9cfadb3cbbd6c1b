"""The training loop that every network shares: streamed by shard, validated, and resumable."""

import io
import logging
import math
import pickle
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from machiyomi.common.errors import MachiyomiError
from machiyomi.common.files import write_bytes
from machiyomi.features.tables.shards import Shard, shard_names
from machiyomi.models.settings import Fit
from machiyomi.models.training.corpus import Corpus
from machiyomi.models.training.loader import Batch, Batches, Cursor, Streams, Tensors, visits_done
from machiyomi.models.training.optimiser import Optimiser

log = logging.getLogger(__name__)


_VALIDATIONS = 12
_VALIDATION_BYTES = 600 << 20
_WARM_UP_STEPS = 30
_CHECKPOINT_SECONDS = 60
_DAMAGE = EOFError, LookupError, OSError, RuntimeError, TypeError, ValueError, pickle.PickleError


@dataclass(frozen=True)
class Task:
    """A network, with the dataset and the loss to train it by."""

    name: str
    network: nn.Module
    part: str
    """The part of the split to learn from."""
    batches: Callable[[Shard, np.random.Generator], Batches]
    loss: Callable[[Tensors], tuple[Tensor, Tensor]]
    """What to minimise, and the part of it that decides when to stop."""


def summed_log_loss(logits: Tensor, labels: Tensor, weight: Tensor | None = None) -> Tensor:
    weight = None if weight is None else weight.float()
    return binary_cross_entropy_with_logits(logits, labels.float(), weight, reduction="sum")


def saved(state: object) -> bytes:
    """Given a path, `torch.save` would report a full disk as a RuntimeError that names nothing."""
    file = io.BytesIO()
    torch.save(state, file)
    return file.getvalue()


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Wrap the loading of a file that training wrote, and would write again."""
    try:
        yield
    except FileNotFoundError as error:
        raise MachiyomiError(f"{path}: missing; run `machiyomi train`") from error
    except PermissionError:
        raise
    except _DAMAGE as error:
        raise MachiyomiError(
            f"{path}: damaged, or from another version; delete it and run `machiyomi train`"
        ) from error


def spread(names: list[str], offset: float = 0) -> list[str]:
    """In an order in which any few in a row are a fair sample, by steps of the golden ratio.

    Neighbouring shards hold alike games, such as only East ones, and a network leans towards
    those that it saw last.
    """
    points = (offset + np.arange(len(names)) * (5**0.5 - 1) / 2) % 1
    return [names[rank] for rank in points.argsort().argsort()]


def fit(
    task: Task,
    corpus: Corpus,
    settings: Fit,
    seed: int,
    checkpoint: Path,
    device: str = "cpu",
    shards: list[str] | None = None,
    is_trained: bool = False,
    workers: int = 0,
) -> list[dict[str, float]]:
    """Leaves the network with its best weights, and returns the learning curve.

    If it `is_trained` already, the weights that it came with are among those to choose from.
    A run that finds `checkpoint` goes on from it, and ends exactly as an unbroken one would.
    """
    network, names = task.network.to(device), shards or shard_names(corpus.folder)
    optimiser = Optimiser(network, settings.weight_decay)
    offsets = np.random.default_rng(seed).random(settings.epochs)
    visits = [name for offset in offsets for name in spread(names, offset)]
    state: dict[str, Any] = {"steps": 0, "turn": 0, "curve": [], "losses": [], "stale": 0}
    state["cursors"] = [tuple(Cursor(stream)) for stream in range(settings.streams)]
    if checkpoint.exists():
        with reading(checkpoint):
            state = torch.load(checkpoint, device, weights_only=True)
            network.load_state_dict(state["network"])
            optimiser.load_state_dict(state["optimiser"])
        log.info("%s: resuming after %d steps", task.name, state["steps"])
    validation = _validation_batches(task, corpus, seed)
    if is_trained and "best" not in state:
        state["least"] = _validation_loss(task, validation, device)
        state["best"] = deepcopy(network.state_dict())
        log.info("%s: starting from a loss of %.4f on validation", task.name, state["least"])

    cursors = [Cursor(*each) for each in state["cursors"]]
    visit = partial(_visit, task.batches, corpus, task.part, visits, seed)
    saved_at = time.monotonic()
    for stream, cursor, batch in Streams(visit, len(visits), cursors, state["turn"]).steps(workers):
        if state["stale"] >= settings.patience:
            break
        done = visits_done(cursors) / len(visits)
        state["steps"] += 1
        pace = min(state["steps"] / _WARM_UP_STEPS, 1) * min((1 - done) / 0.7, 1)
        objective, loss = task.loss({name: each.to(device) for name, each in batch.items()})
        network.zero_grad()
        objective.backward()  # type: ignore[no-untyped-call]
        nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
        optimiser.step(settings.learning_rate * pace)
        state["losses"].append(loss.detach())
        cursors[stream] = cursor
        if int(_VALIDATIONS * visits_done(cursors) / len(visits)) > int(_VALIDATIONS * done):
            _validate(task, validation, state, device)
        if time.monotonic() - saved_at > _CHECKPOINT_SECONDS:
            state |= {"cursors": list(map(tuple, cursors)), "turn": (stream + 1) % len(cursors)}
            state |= {"network": network.state_dict(), "optimiser": optimiser.state_dict()}
            write_bytes(checkpoint, saved(state))
            saved_at = time.monotonic()
    if state["losses"]:
        _validate(task, validation, state, device)
    if not state["curve"]:
        raise MachiyomiError(f"too few games to train: no examples for the {task.name} model")
    network.load_state_dict(state["best"])
    curve: list[dict[str, float]] = state["curve"]
    if all(state["least"] < point["validation"] for point in curve):
        log.warning("%s: fine-tuning did not help, so the earlier weights are kept", task.name)
    return curve


def _visit(
    batches: Callable[[Shard, np.random.Generator], Batches],
    corpus: Corpus,
    part: str,
    visits: list[str],
    seed: int,
    visit: int,
) -> Batches:
    shard = corpus.shard(visits[visit], part)
    return batches(shard, np.random.default_rng([seed, visit, 1])) if len(shard.games) else (0, ())


def _validation_batches(task: Task, corpus: Corpus, seed: int) -> list[Batch]:
    kept, size = [], 0
    for name in spread(shard_names(corpus.folder)):
        shard = corpus.shard(name, "validation")
        for batch in (
            task.batches(shard, np.random.default_rng(seed))[1] if len(shard.games) else ()
        ):
            kept.append(batch)
            size += sum(array.nbytes for array in batch.values())
        if size > _VALIDATION_BYTES:
            break
    if not kept:
        raise MachiyomiError(f"too few games to train: none to validate the {task.name} model")
    return kept


def _validation_loss(task: Task, batches: list[Batch], device: str) -> float:
    with torch.no_grad():
        losses = [task.loss(_tensors(batch, device))[1].item() for batch in batches]
    return float(np.average(losses, weights=[max(x.size for x in b.values()) for b in batches]))


def _validate(task: Task, batches: list[Batch], state: dict[str, Any], device: str) -> None:
    loss = _validation_loss(task, batches, device)
    if not math.isfinite(loss):
        raise MachiyomiError(f"the {task.name} model diverged: lower its learning_rate")
    # Patience ignores the starting weights, as the first steps from trained ones often lose.
    is_better = all(loss < point["validation"] for point in state["curve"])
    state["stale"] = 0 if is_better else state["stale"] + 1
    if loss < state.get("least", math.inf):
        state |= {"best": deepcopy(task.network.state_dict()), "least": loss}
    training = torch.stack(state["losses"]).mean().item()
    state["curve"].append({"step": state["steps"], "training": training, "validation": loss})
    state["losses"] = []
    log.info(
        "%s: step %d, loss %.4f, on validation %.4f", task.name, state["steps"], training, loss
    )


def _tensors(batch: Batch, device: str) -> Tensors:
    return {name: torch.from_numpy(array).to(device) for name, array in batch.items()}
