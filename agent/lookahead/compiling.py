"""Compiles functions with numba as they are imported, so that no move waits for the compiler."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast, get_type_hints
from zlib import crc32

import numba

F = TypeVar("F", bound=Callable[..., Any])
_PLAIN = {int: numba.int64, bool: numba.boolean, float: numba.float64}
_SOURCES = crc32(b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py")))))


def compiled(function: F) -> F:
    """Each parameter is an int, a bool, a float, or `Annotated` with its numba type."""
    hints = get_type_hints(function, include_extras=True)
    del hints["return"]
    signature = tuple(_PLAIN.get(hint) or hint.__metadata__[0] for hint in hints.values())
    # numba's cache goes by name and watches only a function's own file, not those that it calls.
    function.__qualname__ += f"_{_SOURCES:x}"
    return cast(F, numba.njit(signature, cache=True, error_model="numpy")(function))
