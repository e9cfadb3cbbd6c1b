"""The packaged move networks were trained on these very inputs. Run this file to pin new ones."""

import json
from pathlib import Path

import numpy as np
import pytest

from machiyomi.agent.opponents import READING, river_risks
from machiyomi.agent.simple import GreedyAgent
from machiyomi.features.inputs.candidates import legal_moves
from machiyomi.features.inputs.history import snapshot
from machiyomi.features.inputs.moves import move_inputs
from machiyomi.features.inputs.positions import Positions
from machiyomi.features.inputs.standings import standings
from machiyomi.game.engine import Engine

PINNED = Path(__file__).with_name("move_inputs.json")


def fingerprints():
    """A weighted mean of each named input, over a game of moves that follow from a seed."""
    random, engine, decisions = np.random.RandomState(0), Engine(3), []
    while engine.waiting:
        hand, chosen = engine.hand, {}
        for seat, moves in hand.moves.items():
            decisions.append((snapshot(hand.seats[seat]), moves))
            bold = type(moves[0]).__name__ in ("Win", "Riichi") or random.rand() < 0.1
            chosen[seat] = moves[0] if bold else GreedyAgent().choose(hand.seats[seat], moves)
        engine.step(chosen)
    positions = Positions.of_seats([seat for seat, _ in decisions])
    readings = random.normal(-1, 1, (len(decisions), 3, READING)).astype(np.float32)
    inputs, *_, names = move_inputs(
        positions,
        legal_moves(decisions),
        river_risks(positions, readings),
        random.rand(len(decisions)) < 0.9,
    )
    columns = {
        f"{array} {name}": getattr(inputs, array)[..., place]
        for array, listed in names.items()
        for place, name in enumerate(listed)
    }
    counters = positions.round, positions.sticks, positions.winds
    columns |= {f"standings {k}": v for k, v in standings(positions.scores, *counters).items()}
    return {
        name: round(float(np.mean(values.ravel() * (1 + np.arange(values.size) % 7))), 5)
        for name, values in columns.items()
    }


def test_no_input_has_changed_its_meaning():
    pinned, found = json.loads(PINNED.read_bytes()), fingerprints()
    assert {name: found[name] for name in pinned} == pytest.approx(pinned, abs=3e-5)


if __name__ == "__main__":
    PINNED.write_text(json.dumps(fingerprints(), indent=0) + "\n", encoding="utf-8")
