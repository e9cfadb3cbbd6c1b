import os
from pathlib import Path

import pytest


def pytest_collection_modifyitems(items):
    """The pipeline's run takes as long as all the rest, so a worker must begin with it."""
    items.sort(key=lambda item: item.path.name != "test_run.py")


def pytest_runtest_setup(item):
    if item.get_closest_marker("posix") and os.name != "posix":
        pytest.skip("needs a POSIX system")


@pytest.fixture(scope="session")
def real_data():
    """The folder of real logs, which may not be redistributed and so is never in the repository."""
    folder = os.environ.get("MACHIYOMI_TEST_DATA")
    if not folder:
        pytest.skip("MACHIYOMI_TEST_DATA is not set")
    return Path(folder).resolve()
