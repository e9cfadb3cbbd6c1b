"""The rule for every command that fills a folder: it replaces only files that it wrote, and that
nobody has changed since."""

import hashlib
import logging
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from machiyomi.common import files
from machiyomi.common.errors import MachiyomiError

log = logging.getLogger(__name__)
CHECKSUMS = ".checksums"
"""A line for each version of a file that was written, as `sha256sum` prints it."""
BACKUPS = ".replaced"


class OutputFolder:
    """Writes files, each by its path within the folder. It can be sent to worker processes.

    Release 0.1.0 kept no checksums. `from_first_release` says whether a file without one looks
    like its output. Since an edit cannot be ruled out, such a file is backed up before it goes.
    """

    def __init__(self, path: Path, from_first_release: Callable[[Path], bool] | None = None):
        self.path = path
        self._from_first_release = from_first_release
        self._checksums: dict[str, set[str]] = {}
        self._bytes_read = 0

    def check(self, *names: str) -> None:
        """Fail now, before any long work, if one of these files may not be replaced."""
        for name in names:
            self._needs_backup(name)

    @contextmanager
    def replacing(self, name: str) -> Iterator[Path]:
        """Yield a scratch path, whose content becomes the file's if the block succeeds."""
        with files.replacing(self.path / name) as scratch:
            yield scratch
            checksum = _checksum(scratch)
            if _checksum(self.path / name) != checksum:
                self._make_way(name)
            # Before the file takes its place, so that a kill leaves none without a checksum.
            if checksum not in self._checksums.get(name, ()):
                with (self.path / CHECKSUMS).open("ab") as record:
                    record.write(f"{checksum}  {name}\n".encode(errors="surrogateescape"))

    def write_bytes(self, name: str, data: bytes) -> None:
        with self.replacing(name) as scratch:
            scratch.write_bytes(data)

    def write_text(self, name: str, text: str) -> None:
        self.write_bytes(name, text.encode(errors="backslashreplace"))

    def remove(self, name: str) -> None:
        """Delete a file, if it is there, under the same rule."""
        self._make_way(name)
        (self.path / name).unlink(missing_ok=True)

    def _make_way(self, name: str) -> None:
        if self._needs_backup(name):
            backup = self.path / BACKUPS / name
            if not (self.path / BACKUPS).exists():
                log.info("files of an earlier release are kept in %s", self.path / BACKUPS)
            with files.replacing(backup) as scratch:
                shutil.copyfile(self.path / name, scratch)

    def _needs_backup(self, name: str) -> bool:
        """Raises if the file is the user's."""
        path = self.path / name
        if (checksum := _checksum(path)) is None:
            return False
        self._read_new_checksums()
        if checksum in self._checksums.get(name, ()):
            return False
        if name in self._checksums:
            cause = "has been changed since machiyomi wrote it"
        elif self._from_first_release and self._from_first_release(path):
            return True
        else:
            cause = "was not written by this command"
        raise MachiyomiError(f"{path} {cause}: move or delete it, or write to another folder")

    def _read_new_checksums(self) -> None:
        with suppress(FileNotFoundError), (self.path / CHECKSUMS).open("rb") as record:
            record.seek(self._bytes_read)
            for line in record:
                self._bytes_read += len(line)
                checksum, _, name = line.decode(errors="surrogateescape").partition("  ")
                self._checksums.setdefault(name.rstrip("\r\n"), set()).add(checksum)


def _checksum(path: Path) -> str | None:
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
