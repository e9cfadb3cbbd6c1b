import os
from importlib import import_module
from pathlib import Path

import pytest

import machiyomi  # noqa: F401 (turns telemetry off before any test imports a library)

pytest_plugins = ["support.browser", "support.firefox"]


def pytest_collection_modifyitems(items):
    """The pipeline's run takes as long as all the rest, so a worker must begin with it."""
    items.sort(key=lambda item: item.path.name != "test_run.py")


def pytest_runtest_setup(item):
    if item.get_closest_marker("posix") and os.name != "posix":
        pytest.skip("needs a POSIX system")


@pytest.fixture(scope="session")
def attempts_to_connect(tmp_path_factory):
    (attempts := tmp_path_factory.mktemp("offline") / "attempts.txt").touch()
    watch = Path(__file__).parent / "support" / "offline"
    os.environ["MACHIYOMI_TEST_ATTEMPTS"] = str(attempts)
    paths = str(watch), os.environ.get("PYTHONPATH")
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
    import_module("support.offline.sitecustomize")
    return attempts


@pytest.fixture(autouse=True)
def offline(attempts_to_connect):
    """Fails any test in which Python, here or in a child process, reaches beyond loopback."""
    yield attempts_to_connect
    if attempts := attempts_to_connect.read_text():
        attempts_to_connect.write_text("")
        pytest.fail(f"tried to reach beyond loopback:\n{attempts}")


@pytest.fixture(scope="session")
def real_data():
    """The folder of real logs, which may not be redistributed and so is never in the repository."""
    folder = os.environ.get("MACHIYOMI_TEST_DATA")
    if not folder:
        pytest.skip("MACHIYOMI_TEST_DATA is not set")
    return Path(folder).resolve()
