"""Compiles functions with numba as they are imported, so that no move waits for the compiler."""

import logging
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from pickle import UnpicklingError
from typing import Annotated, Any, TypeAlias, TypeVar, cast, get_type_hints
from zlib import crc32

import numba
from numba import extending
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.registry import CPUDispatcher
from numba.core.runtime.nrt import rtsys
from numba.core.types import unliteral

F = TypeVar("F", bound=Callable[..., Any])
log = logging.getLogger(__name__)

Bytes: TypeAlias = Annotated[bytearray, numba.typeof(bytearray())]
_PLAIN = {int: numba.int64, bool: numba.boolean, float: numba.float64}
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}


def compiled(function: F) -> F:
    """A function that Python calls. Its machine code is cached if any cache folder is writable.

    Each parameter is an int, a bool, a float, or `Annotated` with its numba type.
    """
    hints = get_type_hints(function, include_extras=True)
    del hints["return"]
    signature = tuple(_PLAIN.get(hint) or hint.__metadata__[0] for hint in hints.values())
    # numba's cache goes by name and watches only a function's own file, not those that it calls.
    function.__qualname__ += f"_{_checksum(function.__module__):x}"
    dispatcher = numba.njit(**_OPTIONS)(function)
    with suppress(RuntimeError):  # No folder can be written to.
        dispatcher._cache = _Cache(function)  # type: ignore[no-untyped-call]
    with event.install_listener("numba:compile", _Notice()):
        dispatcher.compile(signature)
    dispatcher.disable_compile()
    return cast(F, dispatcher)


class _Cache(FunctionCache):
    """A cache that is full or damaged only costs time, and reading it starts no compiler."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # numba would first import all that it can compile, which takes half a second.
        rtsys.initialize(target_context)
        try:
            return self._load_overload(sig, target_context)  # type: ignore[no-untyped-call]
        except (OSError, EOFError, UnpicklingError):
            with suppress(OSError):
                self.flush()  # type: ignore[no-untyped-call]
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError, EOFError, UnpicklingError):
            super().save_overload(sig, data)  # type: ignore[no-untyped-call]


def subroutine(function: F) -> F:
    """A function that only compiled code calls. It costs nothing at import."""
    options = {"nopython": True, "no_cpython_wrapper": True, **_OPTIONS}
    return cast(F, _Subroutine(function, targetoptions=options))


class _Subroutine(CPUDispatcher):
    """numba would compile a function anew for each constant that it is called with."""

    def get_call_template(self, args: Any, kws: Any) -> Any:
        return super().get_call_template(tuple(map(unliteral, args)), kws)


def constant(build: F) -> F:
    """For compiled code, `build()` is an array of under 1 MB that was made at compile time."""

    def frozen() -> Callable[[], Any]:
        array = build()
        return lambda: array

    extending.overload(build)(frozen)
    return build


@extending.intrinsic
def _popcount(context: Any, bits: Any) -> Any:
    return numba.int64(numba.int64), lambda _, builder, __, values: builder.ctpop(values[0])


popcount = cast(Callable[[int], int], _popcount)
"""`int.bit_count` for compiled code."""


class _Notice(event.Listener):
    def on_start(self, _: object) -> None:
        _say_once()

    def on_end(self, _: object) -> None:
        pass


def has_compiled() -> bool:
    """Whether this process ran the compiler, which never gives its memory back."""
    return bool(_say_once.cache_info().currsize)


@cache
def _say_once() -> None:
    log.info("compiling for this processor, which takes up to 30 s; later starts reuse the result")


@cache
def _checksum(name: str) -> int:
    """Of a module's source, and of those whose compiled functions it imports."""
    module = sys.modules[name]
    functions = (each for each in vars(module).values() if extending.is_jitted(each))
    others = sorted({each.__module__ for each in functions} - {name})
    source = Path(module.__file__ or "").read_bytes()
    return crc32(source + str([_checksum(other) for other in others]).encode())
