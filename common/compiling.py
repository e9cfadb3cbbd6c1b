"""Compiles functions with numba as they are imported, so that no move waits for the compiler."""

import hashlib
import logging
import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from inspect import getfile
from pathlib import Path
from typing import Annotated, Any, TypeAlias, TypeVar, cast, get_type_hints

import numba
import platformdirs
from filelock import FileLock
from numba import extending
from numba.core import event

from machiyomi.common.files import write_bytes
from machiyomi.common.sources import checksum_with_imports

F = TypeVar("F", bound=Callable[..., Any])
log = logging.getLogger(__name__)

Bytes: TypeAlias = Annotated[bytearray, numba.typeof(bytearray())]
_PLAIN = {int: numba.int64, bool: numba.boolean, float: numba.float64}
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}


def compiled(function: F) -> F:
    """A function that Python calls. Its machine code is cached if any cache folder is writable.

    Each parameter is an int, a bool, a float, or `Annotated` with its numba type.
    NUMBA_DISABLE_JIT does not apply: in Python, sums of 8-bit array items would wrap round.
    """
    hints = get_type_hints(function, include_extras=True)
    del hints["return"]
    signature = tuple(_PLAIN.get(hint) or hint.__metadata__[0] for hint in hints.values())
    with (
        event.install_listener("numba:compile", _Notice()),
        _configured("DISABLE_JIT", False),
        _without_blas(),
    ):
        for folder in _cache_folders(function):
            with suppress(OSError), _checked_cache(folder, function):
                return cast(F, numba.njit(signature, cache=True, **_OPTIONS)(function))
        return cast(F, numba.njit(signature, **_OPTIONS)(function))


def subroutine(function: F) -> F:
    """A function that only compiled code calls. It costs nothing at import."""
    return extending.register_jitable(**_OPTIONS)(function)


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


def _cache_folders(function: Callable[..., Any]) -> list[Path]:
    """The places where the function may have a folder to itself, best first."""
    source = Path(getfile(function)).absolute()
    roots = (
        os.environ.get("NUMBA_CACHE_DIR"),
        source.parent / "__pycache__",
        platformdirs.user_cache_dir("machiyomi", False),
    )
    install = hashlib.sha256(os.fsencode(source)).hexdigest()[:8]
    return [Path(root, f"{function.__name__}-{install}") for root in roots if root]


@contextmanager
def _checked_cache(folder: Path, function: Callable[..., Any]) -> Iterator[None]:
    """Have numba cache in `folder`, which is emptied first unless its checksum holds.

    numba itself would run a damaged file, and watches only a function's own source file.
    """
    record, machine_code = folder / "checksum", folder / "numba"
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        recorded = record.read_bytes() if record.exists() else None
        if recorded != _checksum(function, machine_code):
            with suppress(FileNotFoundError):
                shutil.rmtree(machine_code)
        machine_code.mkdir(exist_ok=True)
        # If it could not write here, numba would quietly turn to a folder that is not checked.
        for each in (machine_code, *machine_code.iterdir()):
            tempfile.TemporaryFile(dir=each).close()
        with _configured("CACHE_DIR", str(machine_code)):
            yield
        if (checksum := _checksum(function, machine_code)) != recorded:
            write_bytes(record, checksum)


def _checksum(function: Callable[..., Any], machine_code: Path) -> bytes:
    """Of all the source that the function can reach, and of what was compiled from it."""
    digest = hashlib.sha256(checksum_with_imports(function.__module__).encode())
    for path in sorted(machine_code.rglob("*.nb?")):
        digest.update(path.read_bytes())
    return digest.hexdigest().encode()


@contextmanager
def _configured(name: str, value: object) -> Iterator[None]:
    """Only for our functions, since the program that imports them may use numba too."""
    usual = getattr(numba.config, name)
    setattr(numba.config, name, value)
    try:
        yield
    finally:
        setattr(numba.config, name, usual)


@contextmanager
def _without_blas() -> Iterator[None]:
    """No function here needs SciPy's BLAS, and numba's look for it would slow every start."""
    blas = "scipy.linalg.cython_blas"
    modules: dict[str, Any] = sys.modules
    modules.setdefault(blas, None)
    try:
        yield
    finally:
        if modules[blas] is None:
            del modules[blas]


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
    log.info("compiling for this processor; this can take a minute, and later starts reuse it")
