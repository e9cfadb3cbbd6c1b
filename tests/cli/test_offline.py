"""Nothing is reported to anyone. Every other test also runs under the watch of `offline`."""

import os
import subprocess
import sys

LIBRARY_USER = """
from machiyomi.agent.hand_reader import HandReader
HandReader(0)
import dvc.analytics, mlflow.telemetry.utils
assert not dvc.analytics.is_enabled()
assert mlflow.telemetry.utils.is_telemetry_disabled()
"""


def test_no_library_prepares_to_report_on_a_user(tmp_path):
    """ONNX Runtime connects from C++, unseen by the watch, but first stores a device id."""
    # MLflow keeps quiet by itself wherever it finds the variables of pytest or of a CI service.
    kept = ("PATH", "PYTHON", "SYSTEMROOT", "NUMBA", "MACHIYOMI")
    environment = {name: value for name, value in os.environ.items() if name.startswith(kept)}
    environment |= dict.fromkeys(("HOME", "USERPROFILE", "LOCALAPPDATA"), str(tmp_path))
    subprocess.run([sys.executable, "-c", LIBRARY_USER], env=environment, cwd=tmp_path, check=True)
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == []


def test_the_watch_sees_a_child_process(offline):
    """The event is raised by hand, so no socket is opened."""
    event = "import sys; sys.audit('socket.getaddrinfo', 'telemetry.invalid', 443, 0, 0, 0)"
    assert subprocess.run([sys.executable, "-c", event], capture_output=True).returncode == 1
    assert offline.read_text() == "socket.getaddrinfo telemetry.invalid\n"
    offline.write_text("")
