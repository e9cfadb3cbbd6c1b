"""The move networks learn from the inputs that they play with, and from the right labels."""

import numpy as np
import pytest

from machiyomi.agent.bundle import load_bundle
from machiyomi.agent.opponents import OpponentModel, river_risks
from machiyomi.features.endings import SIZES
from machiyomi.features.inputs.candidates import Action, legal_moves
from machiyomi.features.inputs.history import snapshot
from machiyomi.features.inputs.moves import move_inputs
from machiyomi.features.inputs.positions import Positions
from machiyomi.features.inputs.solo import solo
from machiyomi.game.events import Call, Discard, NewDora, Riichi
from machiyomi.game.replay import replays
from machiyomi.models.decisions import decisions, results
from machiyomi.models.examples import last_discards, readings
from machiyomi.models.recipes.outcomes import labels
from support.games import simulated_games, wild_games
from support.inputs import shard_of
from support.samples import telling_hands
from support.scripts import scripted, tile


def seen_in_play(games):
    """Each seat's last sight of each step, as a table's row has it."""
    seen = {}
    for hand, (replay, events) in enumerate(each for game in games for each in replays(game)):
        for event in events:
            if type(event) in (Discard, Call, Riichi, NewDora) or replay.table.offered is not None:
                for seat in replay.seats:
                    if (moves := seat.legal_moves()) and replay.table.declaring is None:
                        key = hand, len(replay.table.history), seat.index, seat.table.turn
                        seen[key] = snapshot(seat), moves
            replay.apply(event)
    return seen


def test_tables_and_play_give_the_same_inputs(tmp_path):
    games = telling_hands([*simulated_games(1), *wild_games(25)], 2)
    shard, models, seen = shard_of(games, tmp_path), load_bundle(), seen_in_play(games)
    every = decisions(shard)
    positions, sees = every.positions, np.ones(len(every.hand), bool)
    read = readings(models, shard)[last_discards(shard, positions)]
    stored = move_inputs(positions, every.legal, river_risks(positions, read), sees)

    keys = every.hand, positions.step, positions.seat, (positions.seat + every.legal.source) % 4
    asked = [seen[key] for key in zip(*(each.tolist() for each in keys), strict=True)]
    seats, legal = [seat for seat, _ in asked], legal_moves(asked)
    legal.stays_furiten[:] = 0  # The tables do not tell of a win that was passed up.
    live = Positions.of_seats(seats)
    played = move_inputs(
        live, legal, river_risks(live, OpponentModel(models).readings(seats)), sees
    )

    assert set(stored.candidates.action) == set(Action)
    for ours, theirs in zip(stored.inputs, played.inputs, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=2e-3)
    np.testing.assert_array_equal(
        solo(positions, every.legal, stored.candidates, positions.unseen),
        solo(live, legal, played.candidates, live.unseen),
    )


def test_choices_and_results_are_labelled(tmp_path):
    hands = ["123m 456p 789s 23s 55m", "55z 19m 19p 19s 23467z"]
    script = "1z . . . 2z . . . 5z>*5z 1pon:55z >1s 0ron"
    shard = shard_of([scripted(hands, script).game()], tmp_path)
    every = decisions(shard)
    own = np.flatnonzero((every.positions.seat == 0) & (every.legal.offered < 0))
    assert every.action[own].tolist() == [Action.DISCARD, Action.DISCARD, Action.RIICHI]
    assert every.repeats[own].tolist() == [False, True, True]
    (pon,) = np.flatnonzero(every.action == Action.PON)
    assert (every.called[pon], every.discard[pon]) == (tile("5z"), tile("1s"))
    assert every.discard[every.deals_in].tolist() == [tile("1s")] * 2

    ended = results(shard, np.zeros(2, int), np.array([0, 1]))
    assert (ended.winner.tolist(), ended.source.tolist()) == ([0, 0], [1, 1])
    assert ended.riichi.tolist() == [True, False]
    assert 6 * SIZES[ended.size[0]] == pytest.approx(shard.wins["points"][0], rel=0.1)

    # Each seat is first in its own row. Seat 0 has its victim last, and seat 1 the winner second.
    ending = labels(ended, np.array([[0, 2, 3, 1], [1, 0, 2, 3]]))["ending"]
    assert [divmod(each, 4) for each in ending] == [(0, 3), (1, 0)]
