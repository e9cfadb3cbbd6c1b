"""The processes that train one network together under `torchrun`."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, TypeVar

import torch
from torch import Tensor, distributed

from machiyomi.common.errors import MachiyomiError

T = TypeVar("T")
_PATIENCE = timedelta(days=1)
"""The others wait while the first process grows the forests alone."""


@dataclass(frozen=True)
class Ranks:
    """Every process must make the same calls in the same order. Alone, they cost nothing."""

    rank: int = 0
    size: int = 1

    @property
    def is_first(self) -> bool:
        """It alone writes to the work folder."""
        return self.rank == 0

    def gathered(self, value: T) -> list[T]:
        """Each process's value, by rank. It returns once all have come this far."""
        values: list[Any] = [value] * self.size
        if self.size > 1:
            with _connected():
                distributed.all_gather_object(values, value)
        return values

    def first(self, value: T) -> T:
        """The first process's value."""
        return self.gathered(value)[0]

    def summed(self, *numbers: float) -> list[float]:
        """They travel between CPUs, so this does not wait for a device."""
        if self.size == 1:
            return list(numbers)
        totals = torch.tensor(numbers, dtype=torch.float64)
        with _connected():
            distributed.all_reduce(totals)
        return totals.tolist()

    def average_gradients(self, parameters: Sequence[Tensor], learners: int) -> None:
        """Over the `learners` that had a batch. A process that has run out of them adds zeros."""
        if self.size == 1:
            return
        own = [torch.zeros_like(each) if each.grad is None else each.grad for each in parameters]
        flat = torch.cat([each.flatten() for each in own])
        with _connected():
            distributed.all_reduce(flat)
        means = torch.split(flat / learners, [each.numel() for each in parameters])
        for parameter, mean in zip(parameters, means, strict=True):
            parameter.grad = mean.view_as(parameter)


ALONE = Ranks()


@contextmanager
def joined(device: str) -> Iterator[tuple[Ranks, str]]:
    """The processes that `torchrun` started, if it did, and the device of this one."""
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield ALONE, _checked(device)
        return
    device = _checked(f"cuda:{os.environ.get('LOCAL_RANK', 0)}" if device == "cuda" else device)
    if is_cuda := device.startswith("cuda"):
        torch.cuda.set_device(device)
    with _connected():
        distributed.init_process_group(
            "cpu:gloo,cuda:nccl" if is_cuda else "gloo", timeout=_PATIENCE
        )
    try:
        yield Ranks(distributed.get_rank(), distributed.get_world_size()), device
    finally:
        distributed.destroy_process_group()


def _checked(device: str) -> str:
    try:
        torch.zeros(1, device=device).item()
    except (AssertionError, ImportError, RuntimeError) as error:
        cause = str(error).splitlines()[0]
        raise MachiyomiError(f"cannot train on device {device!r}: {cause}") from error
    return device


@contextmanager
def _connected() -> Iterator[None]:
    try:
        yield
    except (RuntimeError, ValueError) as error:
        cause = str(error).splitlines()[0]
        raise MachiyomiError(f"cannot reach the other training processes: {cause}") from error
