import random
from dataclasses import replace

import pytest

from machiyomi.game.errors import IllegalEventError
from machiyomi.game.events import SEATS, Discard, Draw
from machiyomi.game.tiles import HIDDEN
from machiyomi.game.view import View, masked
from support.games import wild_games
from support.scripts import scripted, tile

PINFU = "123456m99p23478s"


def test_a_seat_is_sent_only_its_own_tiles():
    deal, draw, discard = scripted([PINFU], "1z").events
    assert masked(deal, 1).hands == ((), deal.hands[1], (), ())
    assert (masked(draw, 0), masked(draw, 1)) == (draw, Draw(0, HIDDEN))
    assert masked(discard, 1) == discard


def test_an_open_kan_s_indicator_is_face_down_until_the_discard():
    hands, kan = ["", "111m456p789s2233z"], "1m 1kan:111m 7z> dora:8p"
    assert scripted(hands, kan).seen_by(1).table.indicators == [tile("9s")]
    assert scripted(hands, f"{kan} >7z").seen_by(1).table.indicators == [tile("9s"), tile("8p")]


@pytest.mark.parametrize(
    ("script", "event"),
    [("1z>", Discard(0, 33, False)), ("1z", Discard(0, 0, False)), ("1z>", Draw(0, 0))],
)
def test_an_impossible_event_loses_the_hand_and_the_next_deal_starts_afresh(script, event):
    view, events = View(0), scripted([PINFU], script).events
    for each in (events[1], *events):
        view.apply(masked(each, 0))
    with pytest.raises(IllegalEventError, match="seat 0"):
        view.apply(event)
    view.apply(events[1])
    assert (view.seat, view.legal_moves()) == (None, [])
    for each in events[:2]:
        view.apply(masked(each, 0))
    assert view.legal_moves()


def test_events_lost_repeated_or_misaddressed_raise_nothing_else():
    chance, lost = random.Random(0), 0
    hands = [hand for game in wild_games(25) for hand in game.hands]
    for _ in range(400):
        view, events = View(chance.choice(SEATS)), list(chance.choice(hands))
        for index in chance.choices(range(1, len(events)), k=4):
            other = chance.choice(events[1:])
            moved = replace(other, seat=view.index) if hasattr(other, "seat") else other
            events[index : index + chance.randint(0, 2)] = chance.choice([[], [other], [moved]])
        try:
            for event in events:
                view.apply(masked(event, view.index))
                view.legal_moves()
        except IllegalEventError:
            lost += 1
    assert lost > 100
