"""Riichi mahjong from Tenhou logs to a playing bot. docs/api.md lists the public names."""

import os

__version__ = "0.2.0"

# These libraries report their use to their makers by default, and read the switch as they load.
# It is set here so that it holds for programs that import machiyomi too, and for child processes.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")
os.environ.setdefault("DVC_NO_ANALYTICS", "1")
