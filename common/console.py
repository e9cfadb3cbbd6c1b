"""What a command, and each worker process that it starts, does to its standard streams."""

import io
import logging
import os
import sys
from collections.abc import Iterable
from typing import Any, TextIO

_CONTROLS = {*range(0x20), *range(0x7F, 0xA0)} - {ord("\n"), ord("\t")}
_DIRECTION_MARKS = {*range(0x202A, 0x202F), *range(0x2066, 0x206A)}
_ESCAPES = {code: f"\\u{code:04x}" for code in _CONTROLS | _DIRECTION_MARKS}
"""Spelt as in JSON, so that JSON which holds one still means the same."""


def set_up_console(level: int = logging.INFO) -> None:
    """Show machiyomi's log lines from `level` up on stderr, and print every character as text.

    Names come from strangers' logs, so codes that would drive the terminal are written as escapes.
    So is whatever the code page lacks, which on Windows may be cp1252 for redirected output.
    """
    os.environ["PYTHON_COLORS"] = "0"  # Or the colours of a traceback would be spelt out.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
        sys.stdout = _TextOnly(sys.stdout)
    if isinstance(sys.stderr, io.TextIOWrapper):
        sys.stderr = _TextOnly(sys.stderr)
    handler = logging.StreamHandler()
    handler.setFormatter(_OneLine())
    logging.basicConfig(handlers=[handler])
    logging.getLogger("machiyomi").setLevel(level)


def one_line(text: str) -> str:
    """For a line with a stranger's name in it, which could otherwise forge the next line."""
    return text.replace("\n", "\\u000a")


class _OneLine(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:  # noqa: N802  (logging's own name)
        """Only a message with nothing filled in may have several lines."""
        return one_line(record.message) if record.args else record.message


class _TextOnly:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        self._stream.write(str.translate(text, _ESCAPES))
        return len(text)

    def writelines(self, lines: Iterable[str]) -> None:
        self.write("".join(lines))

    def isatty(self) -> bool:
        """No, so that no library sends colours."""
        return False

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)
