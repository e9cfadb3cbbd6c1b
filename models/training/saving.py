"""Writes and reads the files of a training run."""

import io
import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import torch

from machiyomi.common.errors import MachiyomiError

_DAMAGE = EOFError, LookupError, OSError, RuntimeError, TypeError, ValueError, pickle.PickleError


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
