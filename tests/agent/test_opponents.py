from dataclasses import astuple

import numpy as np
import pytest

from machiyomi.agent.bundle import load_bundle
from machiyomi.agent.opponents import OpponentModel
from machiyomi.game.events import Discard
from machiyomi.game.replay import replays
from machiyomi.game.table import OTHERS
from machiyomi.game.tiles import kinds_in, parse_tiles
from support.samples import sample, telling_hands
from support.scripts import scripted

PINFU = "123456m99p23478s"


@pytest.fixture(scope="module", params=["simulated", "real"])
def games(request):
    return sample(request)


def read(seat):
    return OpponentModel(load_bundle()).read(seat)


def test_threats_are_chances_by_absolute_seat():
    threats = read(scripted(["", "", PINFU], ". . 1z>* . .>").seen_by(0))
    shapes = [each.shape for each in astuple(threats)]
    assert shapes == [(4,), (4, 34), (4,), (4, 34), (4, 34), (4, 5)]
    assert not any(each[0].any() for each in astuple(threats))
    assert threats.tenpai[2] == 1
    assert 0 < threats.tenpai[1] < 1
    assert (threats.ron <= threats.tenpai[:, None]).all()
    assert (threats.value[1:] > 0).all()


def test_it_reads_before_anybody_has_discarded():
    assert all(np.isfinite(each).all() for each in astuple(read(scripted([]).seen_by(1))))


def test_a_tile_is_safe_by_the_river_by_passing_or_for_want_of_a_shape():
    hands = ["777z147m258p369s1z", "", PINFU]
    threats = read(scripted(hands, ". . 3p>* 7z .>").seen_by(0))
    assert np.flatnonzero(threats.ron[2] == 0).tolist() == parse_tiles("3p7z")
    later = read(scripted(hands, ". . 3p>* 7z 2m 4s 2z 5m .>").seen_by(0))
    assert np.flatnonzero(later.ron[2] == 0).tolist() == parse_tiles("25m3p4s27z")
    # Seat 1 has no riichi, so the 2m that it let by is dangerous again after its own discard.
    assert later.ron[1, parse_tiles("2m")] > 0
    assert later.ron[1, parse_tiles("5m")] == 0


def test_safe_tiles_get_exactly_zero_and_a_zero_is_never_a_real_ron(games):
    model, rons = OpponentModel(load_bundle()), 0
    for number, game in enumerate(telling_hands(games)):
        for replay, events in replays(game):
            me = replay.seats[number % 4]
            for event in events:
                if type(event) is Discard and event.seat == me.index:
                    threats = model.read(me)
                    for other in (replay.seats[each] for each in OTHERS[me.index]):
                        ron = threats.ron[other.index]
                        assert not ron[kinds_in(replay.table.safe(other.index))].any()
                        real = [] if other.furiten else kinds_in(other.waits)
                        assert ron[real].all()
                        rons += len(real)
                replay.apply(event)
    assert rons > 50


def test_a_reading_does_not_depend_on_when_the_earlier_ones_were_made(games):
    """One model reads after every event of one hand after another; a new one reads only once."""
    follower = OpponentModel(load_bundle())
    for game in telling_hands(games, 1)[-3:]:
        for replay, events in replays(game):
            for number, event in enumerate(events, 1):
                replay.apply(event)
                followed = follower.read(replay.seats[0])
                if number % 9 == 0 or number == len(events):
                    pairs = zip(astuple(followed), astuple(read(replay.seats[0])), strict=True)
                    assert all(np.allclose(a, b, rtol=1e-3, atol=1e-5) for a, b in pairs)
