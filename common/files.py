"""Output that is whole or absent, and never takes the place of an input."""

import errno
import os
import shutil
import tempfile
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path

from machiyomi.common.errors import MachiyomiError

_DESCRIPTOR_FOLDERS = (Path("/dev"), Path("/dev/fd"), Path("/proc/self/fd"))


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path whose content becomes that of `path` only if the block succeeds.

    A link is followed, and a pipe or a device is written to, so none of them is replaced.
    A failure to write, such as a full disk, is reported under the name `path`.
    """
    if path.is_dir():
        raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR), str(path))
    stream = _is_stream(path)
    target = Path(os.path.realpath(path))
    folder = Path(tempfile.gettempdir()) if stream else target.parent
    folder.mkdir(parents=True, exist_ok=True)
    scratch = folder / f".{path.name[:40]}.{uuid.uuid4().hex[:8]}.tmp"
    try:
        yield scratch
        if stream:
            with scratch.open("rb") as source, path.open("ab") as sink:
                shutil.copyfileobj(source, sink)
        else:
            scratch.replace(target)
    except OSError as error:
        if error.errno and str(error.filename or scratch) == str(scratch):
            raise OSError(error.errno, error.strerror, str(path)) from error
        raise
    finally:
        if scratch.exists():
            scratch.unlink()


def _is_stream(path: Path) -> bool:
    # /dev/stdout looks like a plain file when the shell has redirected it to one.
    return path.exists() and (not path.is_file() or path.parent in _DESCRIPTOR_FOLDERS)


def write_bytes(path: Path, data: bytes) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(data)


def write_text(path: Path, text: str) -> None:
    """Write UTF-8, with the same line ends on every system."""
    write_bytes(path, text.encode(errors="backslashreplace"))


def refuse_overwrite(
    output: Path | None,
    inputs: Iterable[Path | str | None],
    ours: Callable[[Path], bool] = lambda _: False,
) -> None:
    """Fail if the file `output` is one of `inputs`, under any name.

    A file that lies in an input folder counts as an input, unless `ours` recognises it as
    the output of an earlier run. Inputs that are None or name nothing on disk are ignored.
    """
    if output is None or not output.is_file():
        return
    sources = [Path(source) for source in inputs if source]
    for path in sources if ours(output) else _with_contents(sources):
        with suppress(OSError):
            if output.samefile(path):
                raise MachiyomiError(f"{output} is one of the inputs: write to another file")


def _with_contents(paths: list[Path]) -> Iterator[Path]:
    """Links are followed, as they are by the reader of logs."""
    yield from paths
    seen = set()
    for folder, subfolders, names in chain(*(os.walk(path, followlinks=True) for path in paths)):
        if (real := os.path.realpath(folder)) in seen:
            subfolders.clear()
        else:
            seen.add(real)
            yield from (Path(folder, name) for name in names)
