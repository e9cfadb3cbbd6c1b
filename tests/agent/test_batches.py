"""Many decisions at once get, to the bit, the answers that they get one at a time."""

import gc
import random
import weakref
from dataclasses import astuple

import numpy as np
import pytest
from golden.probes import BUNDLES

from machiyomi.agent.bundle import load_bundle, playing_models
from machiyomi.agent.interface import choose_batch
from machiyomi.agent.legacy.imitation import ImitationAgent
from machiyomi.features.inputs.history import history_of, snapshot
from machiyomi.game.events import Call, Discard, Draw, Pass, Riichi
from machiyomi.game.replay import replays
from support.games import simulated_games, wild_games
from support.samples import telling_hands
from support.scripts import scripted


@pytest.fixture(scope="module")
def played():
    """Snapshots of decisions, and what an agent said to each while the hand was at that point."""
    agent, found = ImitationAgent(load_bundle(BUNDLES[2])), []
    for game in telling_hands([*simulated_games(1), *wild_games(25)], 1):
        for replay, events in replays(game):
            for event in events:
                replay.apply(event)
                for seat in replay.seats:
                    if moves := seat.legal_moves():
                        answers = agent.weigh(seat, moves), agent.threats(seat)
                        found.append(((snapshot(seat), moves), *answers))
    assert {type(move) for (_, moves), *_ in found for move in moves} >= {Call, Riichi, Pass}
    return found


@pytest.mark.parametrize("size", [2, 7, 1000])
def test_no_answer_depends_on_the_size_or_order_of_its_batch(played, size):
    agent, shuffled = (
        ImitationAgent(load_bundle(BUNDLES[2])),
        random.Random(size).sample(played, len(played)),
    )
    for start in range(0, len(shuffled), size):
        decisions, weights, threats = zip(*shuffled[start : start + size], strict=True)
        assert agent.weigh_batch(decisions) == list(weights)
        found = agent.threats_batch([seat for seat, _ in decisions])
        for ours, theirs in zip(found, threats, strict=True):
            assert all(map(np.array_equal, astuple(ours), astuple(theirs)))


def test_the_move_chosen_is_the_most_preferred(played):
    chosen = choose_batch(
        ImitationAgent(load_bundle(BUNDLES[2])), [decision for decision, *_ in played]
    )
    assert chosen == [max(weights, key=weights.get) for _, weights, _ in played]


def test_an_empty_batch_has_no_answers():
    agent = ImitationAgent(load_bundle(BUNDLES[2]))
    assert agent.choose_batch([]) == agent.weigh_batch([]) == agent.threats_batch([]) == []


def test_the_lstm_reads_a_hand_once_for_all_its_seats_and_moments(played):
    bundle, calls = load_bundle(BUNDLES[2]), []
    models = {name: bundle[name] for name in playing_models(2)}
    models["reader"] = lambda *inputs: calls.append(inputs) or bundle["reader"](*inputs)
    agent, seats = ImitationAgent(models), [seat for (seat, _), *_ in played]
    agent.reader.opponents.readings(seats)
    assert calls
    calls.clear()
    agent.reader.opponents.readings([snapshot(seat) for seat in reversed(seats)])
    assert not calls


def test_a_snapshot_keeps_its_moment_and_takes_no_events():
    seat = scripted(["13579m246p288s15z"], "7z>").seen_by(0)
    frozen, moves = snapshot(seat), seat.legal_moves()
    seat.table.apply(moves[0])
    seat.apply(moves[0])
    assert frozen.legal_moves() == moves != seat.legal_moves()
    for part in (frozen, frozen.table):
        with pytest.raises(TypeError, match="snapshot"):
            part.apply(Draw(1, 0))


def test_nothing_is_kept_of_a_finished_hand():
    agent, seat = ImitationAgent(load_bundle(BUNDLES[2])), scripted([], ". . . . .>").seen_by(0)
    agent.threats(seat)
    history = weakref.ref(history_of(seat.table))
    del seat
    gc.collect()
    assert history() is None


def test_a_subclass_that_overrides_choose_is_asked_through_it():
    class FirstTile(ImitationAgent):
        def choose(self, seat, moves):
            super().choose(seat, moves)
            return moves[0]

    seat = scripted(["123456m99p23478s"], "1z>").seen_by(0)
    decision = seat, [move for move in seat.legal_moves() if type(move) is Discard]
    assert choose_batch(FirstTile(load_bundle(BUNDLES[2])), [decision]) == [decision[1][0]]
    assert choose_batch(ImitationAgent(load_bundle(BUNDLES[2])), [decision]) != [decision[1][0]]
