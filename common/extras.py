"""The message for a command whose optional dependencies are not installed."""

from collections.abc import Iterator
from contextlib import contextmanager

from machiyomi.common.errors import MachiyomiError


@contextmanager
def extra(name: str) -> Iterator[None]:
    """Wrap the imports that need the optional dependency group `name`."""
    try:
        yield
    except ModuleNotFoundError as error:
        if str(error.name).startswith("machiyomi."):
            raise
        raise MachiyomiError(
            f"{error.name} is missing: this needs the '{name}' extra "
            f'(pip install ".[{name}]" in a clone of machiyomi)'
        ) from error
