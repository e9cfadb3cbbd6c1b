from collections import Counter
from random import Random

import numpy as np
import pytest

from machiyomi.agent.bundle import load_bundle
from machiyomi.agent.lookahead.values import basic_points
from machiyomi.agent.lookahead.worlds import NoWorldError, Worlds
from machiyomi.agent.opponents import OpponentModel
from machiyomi.arena.simulate import simulated_game
from machiyomi.game.events import Discard
from machiyomi.game.hand import acceptance
from machiyomi.game.replay import replays
from machiyomi.game.table import OTHERS
from machiyomi.game.tiles import KIND_OF, KINDS, RED_OF, kinds_in, tile_of_id
from support.games import wild_games
from support.lookahead import FACING_RIICHI, threats_with
from support.scripts import scripted, tile

EVERY_TILE = Counter(map(tile_of_id, range(136)))


def positions(games, stride):
    count = 0
    for game in games:
        for replay, events in replays(game):
            for event in events:
                if type(event) is Discard and (count := count + 1) % stride == 0:
                    yield replay.seats[event.seat]
                replay.apply(event)


def concealed(player):
    tiles = [kind for kind in KINDS for _ in range(player["counts"][kind])]
    for five in kinds_in(int(player["reds"])):
        tiles[tiles.index(five)] = RED_OF[five]
    return tiles


def test_worlds_agree_with_all_that_was_seen():
    model, rng, met = OpponentModel(load_bundle()), Random(0), Counter()
    for seat in positions([simulated_game(0, 0), *wild_games(4)], 7):
        table, worlds = seat.table, Worlds(seat, model.read(seat))
        shown = [*table.indicators, *(t for melds in table.melds for m in melds for t in m.tiles)]
        for river, called in zip(table.rivers, table.called_away, strict=True):
            shown += [each for turn, each in enumerate(river) if not called >> turn & 1]
        for _ in range(3):
            drawn, world = worlds.draw(rng), worlds.current
            held = [concealed(player) for player in world.players]
            wall = world.wall[: world.wall_size].tolist()
            assert Counter([*shown, *wall, *(t for hand in held for t in hand)]) == EVERY_TILE
            assert len(wall) == table.tiles_left + 14 - len(table.indicators)
            assert sorted(held[seat.index]) == sorted(seat.tiles)
            for other in OTHERS[seat.index]:
                assert len(held[other]) == 13 - 3 * len(table.melds[other])
                if table.riichi[other]:
                    waits = world.players[other]["waits"]
                    assert acceptance(bytearray(world.players[other]["counts"])) == (0, waits)
                met.update(riichi=table.riichi[other], open=not table.closed[other])
                met.update(kan=table.kans[other], late=table.tiles_left < 8)
            assert 1 <= worlds.roll_out(drawn, KIND_OF[seat.tiles[-1]], False) <= 4
            paid = world.players["score"].sum() + 1000 * world.sticks
            assert paid == sum(table.scores) + 1000 * table.sticks
    assert min(met.values()) >= 10


def test_frequencies_match_the_model():
    """At 1,000 worlds, a frequency's standard error is at most 0.016."""
    model, rng, count = OpponentModel(load_bundle()), Random(0), 1000
    errors, danger, largest = [], np.zeros(2), 0
    for seat in positions([simulated_game(0, 0)], 41):
        threats, others = model.read(seat), list(OTHERS[seat.index])
        worlds = Worlds(seat, threats)
        players = worlds.current.players
        drawn = np.array([worlds.draw(rng) and players.copy() for _ in range(count)])[:, others]
        waits = drawn["waits"][..., None] >> np.arange(34) & 1
        tenpai = np.maximum(threats.tenpai, [len(melds) == 4 for melds in seat.table.melds])[others]
        assert (drawn["shanten"] == 0).mean(0) == pytest.approx(tenpai, abs=0.05)
        expected = tenpai[:, None] * threats.waits[others]
        assert waits.mean(0) == pytest.approx(expected, abs=0.06)
        errors.append(abs(waits.mean(0) - expected)[tenpai > 0.3])
        largest = max(largest, expected.max())
        furiten = drawn["waits"] & (drawn["discarded"] | drawn["passed"]) > 0
        rons = np.where(
            furiten, 0, drawn["waits"] & ~np.where(drawn["riichi"], 0, drawn["yakuless"])
        )
        danger += np.bitwise_count(rons).sum() / count, threats.ron.sum()
    assert np.concatenate(errors).mean() < 0.01
    assert largest > 0.15
    assert danger[0] == pytest.approx(danger[1], rel=0.15)


def test_worlds_follow_beliefs_that_no_shuffle_would_give():
    seat, rng = scripted(*FACING_RIICHI).seen_by(0), Random(0)
    worlds = Worlds(seat, threats_with(1, {"36s": 0.7, "8p": 0.3}, value=9000))
    waits, points = Counter(), []
    for _ in range(1500):
        worlds.draw(rng)
        player = worlds.current.players[1]
        waits.update(kinds_in(int(player["waits"])))
        worlds.current.indicators = 0  # The model's value leaves out ura dora.
        points.append(4 * basic_points(worlds.current, player, tile("3s"), False))
    expected = {tile("3s"): 0.7, tile("6s"): 0.7, tile("8p"): 0.3}
    assert {kind: n / 1500 for kind, n in waits.items()} == pytest.approx(expected, abs=0.04)
    assert np.mean(points) == pytest.approx(9000, rel=0.05)


def test_the_wall_is_in_no_order():
    """A tenpai hand's taking a kind must not leave the other copies late in the wall."""
    seat, rng, places = scripted(*FACING_RIICHI).seen_by(0), Random(0), []
    worlds = Worlds(seat, threats_with(1, {"36s": 1}))
    for _ in range(1000):
        worlds.draw(rng)
        wall = worlds.current.wall[: worlds.current.wall_size]
        places += [*np.flatnonzero(wall == tile("4s")) / (len(wall) - 1)]
    assert np.mean(places) == pytest.approx(0.5, abs=0.025)


def test_no_red_five_is_dealt_in_a_game_without_them():
    seat = scripted(*FACING_RIICHI, red_fives=False).seen_by(0)
    worlds = Worlds(seat, threats_with(1, {"36s": 1}))
    worlds.draw(Random(0))
    assert worlds.current.wall.max() < 34
    assert not worlds.current.players["reds"].any()


def test_an_impossible_tenpai_is_given_up_unless_it_is_certain():
    seat = scripted(*FACING_RIICHI).seen_by(0)
    worlds = Worlds(seat, threats_with(1, {"36s": 1}))
    worlds._beliefs.waits[1] = 1  # always the first wait, 23m, and seat 0 holds every 2m
    with pytest.raises(NoWorldError):
        worlds.draw(Random(0))
    worlds._beliefs.tenpai[1] = 0.5
    for seed in range(10):
        worlds.draw(Random(seed))
        assert worlds.current.players[1]["shanten"] > 0
