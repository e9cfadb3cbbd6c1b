"""riichienv, which RiichiLab runs on, as a server that owes nothing to our own."""

import json

import riichienv

from machiyomi.agent.simple import GreedyAgent, RandomAgent
from machiyomi.protocols.client import Client
from machiyomi.protocols.mjai import MjaiSession
from support.mahjongai_agent import Eager


def test_its_own_events_and_action_lists_get_answers_that_it_accepts(caplog):
    played = set()
    for seed in (100, 200, 300):
        agents = GreedyAgent(), RandomAgent(seed), Eager(), Eager()
        sessions = [MjaiSession(Client(agent)) for agent in agents]
        env = riichienv.RiichiEnv("4p-red-half", seed=seed)
        waiting = env.reset()
        while not env.done():
            actions = {}
            for seat, seen in waiting.items():
                for line in seen.new_events():
                    sessions[seat].receive(json.loads(line))
                assert list(sessions[seat].client.seat.table.scores) == env.scores()
                listed = [json.loads(action.to_mjai()) for action in seen.legal_actions()]
                answer = sessions[seat].react({"possible_actions": listed})
                actions[seat] = seen.select_action_from_mjai(json.dumps(answer))
                assert actions[seat] is not None, answer
                played.add(answer["type"])
            waiting = env.step(actions)
        assert not any("Illegal" in json.dumps(event) for event in env.mjai_log)
    assert played >= {"dahai", "reach", "hora", "chi", "pon", "daiminkan", "kakan", "ankan", "none"}
    assert all(record.name.endswith("mahjongai.interface") for record in caplog.records)
