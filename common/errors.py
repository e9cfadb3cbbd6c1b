"""The base of every error that bad input causes."""

import reprlib
from types import UnionType


class MachiyomiError(Exception):
    """A problem with what the user supplied, as opposed to a fault in the program."""


class BadValueError(MachiyomiError, ValueError):
    """An argument that is out of range."""


class BadTypeError(MachiyomiError, TypeError):
    """An argument of the wrong type."""


def require_type(value: object, expected: type | UnionType, wanted: str) -> None:
    """`wanted` completes "expected ..." in the message."""
    if not isinstance(value, expected):
        raise BadTypeError(f"expected {wanted}, not {reprlib.repr(value)}")
