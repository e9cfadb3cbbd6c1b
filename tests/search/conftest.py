from itertools import count

import pytest

from machiyomi.search import minimax


@pytest.fixture
def pace(monkeypatch):
    """Make alpha-beta's clock advance with its work, so that timed searches repeat exactly."""

    def set_pace(readings_a_second):
        ticks = count()
        monkeypatch.setattr(minimax, "monotonic", lambda: next(ticks) / readings_a_second)

    return set_pace
