"""Decompression and tar, in bounded memory, and with an error for input that is cut short."""

import bz2
import gzip
import io
import lzma
import tarfile
from collections.abc import Callable
from typing import Any

import zstandard

_MAX_HEADER_BYTES = 1 << 16
_EXTENSIONS = (
    *(tarfile.GNUTYPE_LONGNAME, tarfile.GNUTYPE_LONGLINK),
    *(tarfile.XHDTYPE, tarfile.XGLTYPE, tarfile.SOLARIS_XHDTYPE),
)


class _Zstd(io.RawIOBase):
    """zstandard's own reader takes a cut frame for the end of the file."""

    def __init__(self, stream: io.BufferedReader) -> None:
        self._stream = stream
        self._frame = zstandard.ZstdDecompressor().decompressobj()
        self._ready = io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        filled, view = 0, memoryview(buffer)
        while (filled := filled + self._ready.readinto(view[filled:])) < len(view):
            # Four bytes can stand for 128 KiB, so only a few are fed at a time.
            packed = self._frame.unused_data or self._stream.read(64)
            if not packed:
                if self._frame.eof or filled:
                    break
                raise EOFError
            if self._frame.eof:
                self._frame = zstandard.ZstdDecompressor().decompressobj()
            self._ready = io.BytesIO(self._frame.decompress(packed))
        return filled


class Prefixed(io.RawIOBase):
    """A stream with the bytes put back that were read from its start."""

    def __init__(self, start: bytes, rest: io.BufferedReader) -> None:
        self._start, self._rest = io.BytesIO(start), rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return self._start.readinto(buffer) or self._rest.readinto(buffer)


DECOMPRESSORS: dict[bytes, Callable[[Any], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ\0": lzma.open,
    b"\x28\xb5\x2f\xfd": _Zstd,
    b"\x50\x2a\x4d\x18": _Zstd,  # The skippable frame that pzstd starts with.
}
"""By the bytes that a stream starts with."""


class BoundedHeader(tarfile.TarInfo):
    """tarfile reads a long name, or a sparse file's map, whole, whatever size it claims."""

    def _proc_member(self, archive: tarfile.TarFile) -> tarfile.TarInfo:
        if self.type in _EXTENSIONS and self.size > _MAX_HEADER_BYTES:
            raise tarfile.ReadError(f"a tar header claims {self.size:,} bytes")
        return super()._proc_member(archive)  # type: ignore[misc,no-any-return]

    def _proc_sparse(self, *_: object) -> None:
        raise tarfile.ReadError("it holds a sparse file")

    _proc_gnusparse_10 = _proc_sparse
