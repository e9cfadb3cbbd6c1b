import sqlite3
from contextlib import closing
from pathlib import PureWindowsPath

import pytest

from machiyomi.common.sqlite import sqlite_uri


@pytest.mark.parametrize(
    ("path", "uri"),
    [
        (r"C:\my logs\a.db", "file:///C:/my%20logs/a.db?mode=ro"),
        (r"\\nas\share\a.db", "file:////nas/share/a.db?mode=ro"),
    ],
)
def test_windows_paths_have_no_host(path, uri):
    assert sqlite_uri(PureWindowsPath(path), mode="ro") == uri


def test_a_name_is_never_taken_for_parameters(tmp_path):
    path = tmp_path / "100% #1 牌譜.db"
    with closing(sqlite3.connect(sqlite_uri(path, mode="rwc"), uri=True)) as database:
        database.execute("CREATE TABLE t (a)")
    assert list(tmp_path.iterdir()) == [path]
