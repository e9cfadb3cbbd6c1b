import os
from contextlib import closing

import pytest

from machiyomi.app import analysing
from machiyomi.app.library import FILE_NAME, Library
from machiyomi.crawler import fetching
from support.app import RunningApp


@pytest.fixture(scope="session")
def running_app(tmp_path_factory, attempts_to_connect):
    home = tmp_path_factory.mktemp("app")
    with closing(RunningApp(home, env=os.environ | {fetching.CACHE: str(home / "cache")})) as app:
        yield app


@pytest.fixture
def app(running_app):
    """The command in a process of its own, with an empty library."""
    running_app.empty()
    return running_app


@pytest.fixture
def library(tmp_path):
    """One that no app is running on."""
    (tmp_path / "home").mkdir()
    with closing(Library(tmp_path / "home" / FILE_NAME)) as library:
        yield library


@pytest.fixture
def reviews_made(monkeypatch):
    made, real = [], analysing.reviewed

    def reviewed(game, seats, *rest):
        made.append(seats)
        return real(game, seats, *rest)

    monkeypatch.setattr(analysing, "reviewed", reviewed)
    return made
