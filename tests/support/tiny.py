"""Settings under which the whole pipeline runs in under a minute."""

import subprocess
import sys
from pathlib import Path

FIRST_BUNDLE = Path(__file__).with_name("features-1.zip")
"""Exported by the last release of feature version 1, from 30 simulated games. Its weights are
rounded so that it packs small, and the blend's last ones are random so that every input tells."""

TINY_PARAMS = """\
split: {test: 15, validation: 15, blend: 15, decisions: 25}
danger: {members: 2, epochs: 2}
reader: {epochs: 2}
baselines: {members: 2, epochs: 1}
blend: {epochs: 1}
moves: {share: 0.3, batch: 64, width: 32, precision: float32}
outcomes: {width: 32, precision: float32}
mixture: {max_rows: 100}
placement: {epochs: 1}
forests: {trees: 4, leaves: 30}
"""


def machiyomi(*arguments, check=True, **options):
    command = [sys.executable, "-m", "machiyomi", *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert result.returncode == 0 or not check, result.stderr
    return result
