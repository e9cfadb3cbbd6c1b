"""Addresses for `sqlite3.connect(..., uri=True)`, and scratch databases."""

import sqlite3
from pathlib import PurePath


def sqlite_uri(path: PurePath, **parameters: object) -> str:
    """`path` is absolute. SQLite refuses a host, so a UNC path's server stays in the path."""
    uri = path.as_uri()
    if not uri.startswith("file:///"):
        uri = uri.replace("file://", "file:////", 1)
    return f"{uri}?{'&'.join(f'{name}={value}' for name, value in parameters.items())}"


def scratch_database(*schema: str) -> sqlite3.Connection:
    """In a temporary file that goes when it is closed, so that memory stays flat."""
    database = sqlite3.connect("", isolation_level=None, check_same_thread=False)
    database.executescript(";".join(["PRAGMA journal_mode = OFF", *schema, "BEGIN"]))
    return database
