from collections import Counter
from random import Random

import numpy as np
import pytest

from machiyomi.agent.bundle import load_bundle
from machiyomi.agent.lockstep import Seating, play_together
from machiyomi.agent.lookahead.worlds import Worlds
from machiyomi.agent.opponents import OpponentModel
from machiyomi.agent.simple import GreedyAgent
from machiyomi.arena.simulate import simulated_game
from machiyomi.game.replay import replays
from machiyomi.game.table import OTHERS
from machiyomi.game.tiles import HIDDEN, kinds_in, tile_of_id
from support.games import wild_games
from support.lookahead import FACING_RIICHI, threats_with
from support.scripts import scripted, tile

EVERY_TILE = Counter(map(tile_of_id, range(136)))


def positions(games, stride):
    count = 0
    for game in games:
        for replay, events in replays(game):
            for event in events:
                replay.apply(event)
                for seat in replay.seats:
                    if seat.legal_moves() and (count := count + 1) % stride == 0:
                        yield seat


def test_worlds_agree_with_all_that_was_seen_and_can_be_played_out():
    model, random, met = OpponentModel(load_bundle()), Random(0), Counter()
    for seat in positions([simulated_game(0, 0), *wild_games(4)], 7):
        table, world = seat.table, Worlds(seat, model.read(seat)).draw(random)
        if world is None:
            met.update(["none"])
            continue
        shown = [t for melds in table.melds for m in melds for t in m.tiles]
        for river, called in zip(table.rivers, table.called_away, strict=True):
            shown += [each for turn, each in enumerate(river) if not called >> turn & 1]
        wall = [each for each in world.wall if each != HIDDEN]
        assert Counter([*shown, *wall, *(t for s in world.seats for t in s.tiles)]) == EVERY_TILE
        assert world.moves == {seat.index: seat.legal_moves()}
        for other in OTHERS[seat.index]:
            assert len(world.seats[other].tiles) == 13 - 3 * len(table.melds[other])
            assert world.seats[other].waits or not table.riichi[other]
            met.update(riichi=table.riichi[other], open=not table.closed[other])
            met.update(kan=table.kans[other], late=table.tiles_left < 8, claim=table.turn == other)
        before = len(table.history)
        list(play_together([Seating(world, [GreedyAgent()] * 4)]))
        scores, sticks = world.closing()
        assert sum(scores) + 1000 * sticks == sum(table.scores) + 1000 * table.sticks
        assert len(table.history) == before
    assert met.pop("none", 0) < 10 <= min(met.values())


def test_frequencies_match_the_model():
    """At 400 worlds, a frequency's standard error is at most 0.025."""
    model, random, errors = OpponentModel(load_bundle()), Random(0), []
    for seat in positions([simulated_game(0, 0)], 90):
        threats, others = model.read(seat), list(OTHERS[seat.index])
        worlds = Worlds(seat, threats)
        drawn = filter(None, (worlds.draw(random) for _ in range(400)))
        waits = np.array([[each.waits for each in world.seats] for world in drawn])[:, others]
        tenpai = np.maximum(threats.tenpai, [len(melds) == 4 for melds in seat.table.melds])[others]
        assert (waits > 0).mean(0) == pytest.approx(tenpai, abs=0.08)
        found = (waits[..., None] >> np.arange(34) & 1).mean(0)
        errors += [*abs(found - tenpai[:, None] * threats.waits[others])[tenpai > 0.3]]
    assert len(errors) >= 2
    assert np.mean(errors) < 0.015


def test_worlds_follow_beliefs_that_no_shuffle_would_give():
    seat, random = scripted(*FACING_RIICHI).seen_by(0), Random(0)
    worlds = Worlds(seat, threats_with(1, {"36s": 0.7, "8p": 0.3}))
    waits = Counter(k for _ in range(600) for k in kinds_in(worlds.draw(random).seats[1].waits))
    expected = {tile("3s"): 0.7, tile("6s"): 0.7, tile("8p"): 0.3}
    assert {kind: n / 600 for kind, n in waits.items()} == pytest.approx(expected, abs=0.06)


def test_no_red_five_is_dealt_in_a_game_without_them():
    seat = scripted(*FACING_RIICHI, red_fives=False).seen_by(0)
    world = Worlds(seat, threats_with(1, {"36s": 1})).draw(Random(0))
    assert not {34, 35, 36} & {*world.wall, *(t for each in world.seats for t in each.tiles)}


def test_there_is_no_world_with_an_impossible_riichi():
    worlds = Worlds(scripted(*FACING_RIICHI).seen_by(0), threats_with(1, {"36s": 1}))
    worlds._waits[1] = [1] * len(worlds._waits[1])  # Always 23m, and seat 0 holds every 2m.
    assert worlds.draw(Random(0)) is None
