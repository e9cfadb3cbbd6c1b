import sys

import pytest

from machiyomi.agent.loading import load_agent, load_agent_class
from machiyomi.agent.simple import GreedyAgent
from machiyomi.game.errors import MachiyomiError
from machiyomi.game.events import Discard, Draw, Pass, Win
from machiyomi.game.tiles import HIDDEN
from machiyomi.protocols.client import Client, Decision
from support.positions import deal


class Raises:
    def choose(self, seat, moves):
        raise RuntimeError("no model")


class Cheats:
    def choose(self, seat, moves):
        return Pass(0)


@pytest.mark.parametrize(("agent", "why"), [(Raises, "no model"), (Cheats, "not a legal move")])
def test_a_failing_agent_is_covered_for(agent, why, caplog):
    client = Client(agent())
    client.observe(deal("123456789m 1122z"))
    client.observe(Draw(0, 27))
    assert client.decide(client.legal_moves()) == Win(0, 0)
    assert why in caplog.text


def test_the_observer_gets_masked_events_and_decisions_and_may_fail(caplog):
    seen = []

    def observer(client, happening):
        seen.append(happening)
        raise OSError("gone")

    client = Client(GreedyAgent(), observer)
    for event in (deal("123m 258p 258s 1234z", 3), Draw(3, 5), Discard(3, 5, True), Draw(0, 33)):
        client.observe(event)
    moves = client.legal_moves()
    choice = client.decide(moves)
    assert seen[1] == Draw(3, HIDDEN)
    assert seen[-1] == Decision(moves, choice)
    assert "gone" in caplog.text


def test_agents_load_by_module_and_by_file(tmp_path, monkeypatch):
    monkeypatch.setattr("sys.path", list(sys.path))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text("class Mine:\n    def choose(self, seat, moves): ...\n")
    assert load_agent_class("mine:Mine") is load_agent_class(f"{tmp_path}/mine.py:Mine")
    (tmp_path / "json.py").write_text("")
    for spec, cause in {
        "mine": "module:Class",
        "mine:Yours": "no class Yours",
        "absent:Mine": "cannot import",
        "absent.py:Mine": "no such file",
        "json.py:Mine": "rename the file",
        "machiyomi.agent.interface:Agent": "cannot create",
    }.items():
        with pytest.raises(MachiyomiError, match=cause):
            load_agent(spec)
