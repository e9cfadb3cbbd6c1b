import json
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "docs" / "examples" / "cautious.py"


def test_the_page_shows_the_example_that_the_tests_play():
    assert EXAMPLE.read_text() in (ROOT / "docs" / "agents.md").read_text("utf-8")


@pytest.mark.parametrize(
    "agent",
    [f"{EXAMPLE}:Cautious", f"{ROOT}/tests/support/mahjongai_agent.py:Eager"],
    ids=["example", "mahjongai"],
)
def test_it_plays_in_the_arena(agent, tmp_path):
    options = "--games 4 --east --jobs 1 --json --no-track --out match"
    match = ["arena", agent, "greedy", *options.split()]
    output = subprocess.check_output([sys.executable, "-m", "machiyomi", *match], cwd=tmp_path)
    assert json.loads(output)["games"] == 4
