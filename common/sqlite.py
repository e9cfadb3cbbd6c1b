"""Addresses for `sqlite3.connect(..., uri=True)`."""

from pathlib import PurePath


def sqlite_uri(path: PurePath, **parameters: object) -> str:
    """`path` is absolute. SQLite refuses a host, so a UNC path's server stays in the path."""
    uri = path.as_uri()
    if not uri.startswith("file:///"):
        uri = uri.replace("file://", "file:////", 1)
    return f"{uri}?{'&'.join(f'{name}={value}' for name, value in parameters.items())}"
