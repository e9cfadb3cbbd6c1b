import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from machiyomi.agent.hand_reader import HandReader
from machiyomi.game.errors import MachiyomiError
from machiyomi.game.formats.mjai import messages
from support.games import simulated_games
from support.tiny import machiyomi

README = Path(__file__).parents[2] / "README.md"


@pytest.fixture(scope="module")
def events():
    """A game up to its first riichi, which is not seat 0's."""
    for game in simulated_games(4):
        played = list(messages(game))
        stop = next(i for i, event in enumerate(played) if event["type"] == "reach_accepted")
        if played[stop]["actor"]:
            return [{**played[0], "id": 0}, *played[1 : stop + 1]]
    raise AssertionError("no such game")


def test_it_answers_as_the_bot_explains(events):
    reader = HandReader()
    reader.feed(events[0])
    reader.feed(events[1:])
    threats = reader.threats()
    meta = json.loads(machiyomi("bot", "--explain", input=json.dumps(events) + "\n").stdout)["meta"]
    assert threats.tenpai[events[-1]["actor"]] == 1
    np.testing.assert_allclose(threats.ron, meta["ron"], atol=1e-5, rtol=1e-3)


def test_the_readme_example_runs_without_the_training_libraries(events, tmp_path):
    (tmp_path / "game.mjson").write_text("".join(json.dumps(event) + "\n" for event in events))
    example = re.search(r"```python\n(.*?)```", README.read_text(encoding="utf-8"), re.DOTALL)[1]
    blocked = (
        "import sys; sys.modules.update(dict.fromkeys(['torch', 'sklearn', 'pandas', 'mlflow']))\n"
    )
    check = (
        f"\nassert threats.ron.shape == (4, 34) and threats.ron[{events[-1]['actor']}].sum() > 0.5"
    )
    result = subprocess.run(
        [sys.executable, "-c", blocked + example + check], cwd=tmp_path, check=False
    )
    assert result.returncode == 0


def test_it_says_what_it_lacks(events):
    with pytest.raises(MachiyomiError, match="no seat"):
        HandReader().feed(events[1:])
    with pytest.raises(MachiyomiError, match="no hand is in play"):
        HandReader(seat=0).threats()
    with pytest.raises(MachiyomiError, match="seat must be 0, 1, 2 or 3, not 4"):
        HandReader(seat=4)
