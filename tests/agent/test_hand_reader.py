import json
import random
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from golden.probes import BUNDLES

from machiyomi.agent.bundle import load_bundle
from machiyomi.agent.hand_reader import HandReader
from machiyomi.agent.levels import standard_agent
from machiyomi.game.errors import MachiyomiError
from machiyomi.game.events import Pass
from machiyomi.game.mjai import messages, read_event, write_event
from machiyomi.game.replay import replays
from machiyomi.game.tiles import NAMES, kinds_in
from machiyomi.game.view import masked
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
    with pytest.raises(MachiyomiError, match="values no moves"):
        HandReader(0, BUNDLES[2]).values()


@pytest.mark.parametrize("index", [0, 3])
def test_it_follows_a_seat_from_what_a_server_sends(index):
    """As the original server: the deal has no scores, and `start_game` no seat."""
    reader, waited = HandReader(bundle=BUNDLES[2]), 0
    for replay, events in replays(simulated_games(1)[0]):
        deal = write_event(masked(replay.deal, index))
        reader.feed(json.dumps({key: deal[key] for key in deal.keys() - {"scores", "kyotaku"}}))
        assert reader.state.table.deal == masked(replay.deal, index)
        seat = replay.seats[index]
        for event in events:
            offered = [read_event(move) or Pass(index) for move in reader.legal_moves()]
            message = write_event(masked(event, index))
            if message.get("actor") == index and message["type"] in ("dahai", "reach", "hora"):
                assert event in offered
            replay.apply(event)
            reader.feed(message)
            assert sorted(reader.hand) == sorted(NAMES[tile] for tile in seat.tiles)
            assert [read_event(meld) for meld in reader.melds] == seat.melds
            if len(seat.tiles) % 3 == 1:
                waits = [NAMES[kind] for kind in kinds_in(seat.waits)]
                assert (reader.shanten, reader.waits) == (seat.shanten, waits)
                assert reader.furiten == seat.furiten
                waited += bool(waits)
            if message["type"] in ("reach_accepted", "hora", "ryukyoku"):
                assert reader.legal_moves() == []
    assert waited


def test_shuffled_events_raise_only_our_error(events):
    chance, reader = random.Random(0), HandReader(0, BUNDLES[2])
    played = [each for each in messages(simulated_games(1)[0]) if "actor" in each]
    calls = [each for each in played if each["type"] not in ("tsumo", "dahai")]
    for _ in range(60):
        reader.feed(events[: chance.randrange(2, len(events))])
        for _ in range(12):
            with suppress(MachiyomiError):
                reader.feed(chance.choice(chance.choice([played, calls])))
                assert reader.legal_moves() is not None
                assert reader.shanten < 7
        with suppress(MachiyomiError):
            assert np.isfinite(reader.threats().ron).all()
    reader.feed(events[:2])
    with pytest.raises(MachiyomiError, match="too long"):
        reader.feed([{"type": "dahai", "actor": 1, "pai": "1m"}] * 300)


def test_it_values_every_legal_move_as_the_bot_would(events):
    reader, bundle = HandReader(), load_bundle()
    reader.feed(events[:2])
    assert reader.values() == []
    draw = next(at for at, e in enumerate(events) if e["type"] == "tsumo" and e["actor"] == 0)
    reader.feed(events[2 : draw + 1])
    values = reader.values()
    assert {each["move"]["pai"] for each in values} == set(reader.hand)
    assert all(each["move"] in reader.legal_moves() for each in values)
    assert sum(each["preference"] for each in values) == pytest.approx(1)
    choice = standard_agent(bundle).choose(reader.state, reader.state.legal_moves())
    assert (read_event(values[0]["move"]), values[0]["cost"]) == (choice, 0)
