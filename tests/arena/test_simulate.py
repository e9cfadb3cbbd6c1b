from collections import Counter
from functools import partial

import pytest

from machiyomi.arena.simulate import simulate, simulated_game
from machiyomi.common.errors import MachiyomiError
from machiyomi.common.workers import ordered_map
from machiyomi.game.events import Call, CallType, Riichi
from machiyomi.game.formats import parse_game
from machiyomi.game.replay import replays, verify


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def test_the_games_verify_and_depend_on_the_seed_alone(tmp_path):
    simulate(3, tmp_path / "one", seed=5)
    simulate(3, tmp_path / "two", seed=5, mapper=partial(ordered_map, jobs=2))
    simulate(1, tmp_path / "other", seed=6)
    assert contents(tmp_path / "one") == contents(tmp_path / "two")
    games = [parse_game(path.read_text()) for path in tmp_path.glob("o*/*.xml")]
    for game in games:
        verify(game)
    assert len({game.id for game in games}) == 4


def test_each_kind_of_choice_goes_both_ways():
    def kind(move):
        return min(move.type, CallType.DAIMINKAN) if type(move) is Call else type(move)

    offered, taken = Counter(), Counter()
    for number in range(6):
        for replay, events in replays(simulated_game(0, number)):
            for event in events:
                offered.update({kind(m) for seat in replay.seats for m in seat.legal_moves()})
                taken[kind(event)] += 1
                replay.apply(event)
    for choice in (Riichi, CallType.CHI, CallType.PON, CallType.DAIMINKAN):
        assert 0 < taken[choice] < 0.9 * offered[choice]


def test_a_game_that_the_user_changed_is_not_replaced(tmp_path):
    simulate(1, tmp_path)
    (path,) = tmp_path.glob("*.xml")
    path.write_text(edited := path.read_text() + "<!-- Study East 2. -->")
    with pytest.raises(MachiyomiError, match="has been changed"):
        simulate(1, tmp_path)
    assert path.read_text() == edited
