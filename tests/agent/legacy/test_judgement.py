import numpy as np
import pytest

from machiyomi.agent.legacy.judgement import has_route, is_pointless, should_abort, should_win
from machiyomi.features.facts import option_of
from machiyomi.features.inputs.choices import call_inputs
from machiyomi.features.inputs.positions import Positions
from machiyomi.features.inputs.risks import Risks
from support.scripts import scripted

PINFU = "123456m99p23478s"
LAST = (19000, 22000, 24000, 35000)
"""Seat 0 stays last with 1,000 points, unless they come from seat 1 with a honba or two."""


@pytest.mark.parametrize(
    ("script", "deal", "wins"),
    [
        (". . . 6s", {}, False),
        (". . . 6s", {"round": 3, "winds": 1}, False),
        (". . . 6s", {"round": 3}, True),  # More hands are to come.
        (". . 6s", {"honba": 2}, True),  # A direct hit lifts it.
        (". . . 6s", {"sticks": 3}, True),
        (". . . 6s", {"scores": (22000, 25000, 25000, 28000)}, True),  # The game goes on to West.
        (". . . 6s", {"scores": (2000, 30000, 33000, 35000)}, True),  # Third is out of reach.
        (".*55 6s", {}, True),  # No time is left.
        (". .>* .*5 6s", {}, True),  # Ura dora might do it.
        (".*5 6s>", {}, True),
        (". . 6s", {"round": 8}, True),  # The dealer's win keeps the game going.
    ],
)
def test_only_a_ron_that_seals_last_place_is_declined(script, deal, wins):
    seat = scripted([PINFU], script, **{"round": 7, "scores": LAST} | deal).seen_by(0)
    assert seat.win_value()
    assert should_win(seat) == wins


@pytest.mark.parametrize(
    ("hand", "score", "aborts"),
    [
        ("159m159p159s123z2m", 10000, True),
        ("159m159p159s1234z", 40000, True),
        ("159m159p159s1234z", 10000, False),
        ("159m159p19s12345z", 40000, False),
    ],
)
def test_nine_terminals_is_played_on_with_eleven_kinds_or_ten_when_behind(hand, score, aborts):
    seat = scripted([hand], "3s>", scores=(score, 25000, 25000, 25000)).seen_by(0)
    assert seat.can_abort()
    assert should_abort(seat) == aborts


def only_call(hand, script):
    seat = scripted(["", hand], script).seen_by(1)
    (call,) = seat.claims()
    return seat, call


def route_after(hand, script):
    seat, call = only_call(hand, script)
    arrays = (np.array([each]) for each in (0, call.tile, option_of(call)))
    return has_route(call_inputs(Positions.of(seat), Risks.none(1), *arrays)).item()


@pytest.mark.parametrize(
    ("hand", "script", "pointless"),
    [
        ("2244m5577p22s368s", "2m", True),  # It gives up seven pairs.
        ("234567m34p22678s", "8m", True),
        ("24m345p2267s4578p", "3m", False),
        ("234567m34p22s777z", "7z 1kan:777z 1z . . 8m", False),  # It is open already.
        ("234567m34p22s177z", "2s", False),
    ],
)
def test_a_call_is_pointless_if_it_sets_the_hand_back_or_opens_it_for_nothing(
    hand, script, pointless
):
    assert is_pointless(*only_call(hand, script)) == pointless
    assert not (pointless and route_after(hand, script))


@pytest.mark.parametrize(
    ("hand", "script", "route"),
    [
        ("12m789p24s99s1377z", "7z", True),
        ("24m345p2267s4578p", "3m", True),  # All simples.
        ("12m567p11345s89p3z", "3m", False),
        ("12m567p11345s89p3z", ".*52 3m", True),  # Tenpai at the draw is worth it by now.
        ("12m567p345s89p377z", "3m", True),  # The dragons may yet be called.
    ],
)
def test_a_call_needs_a_route_to_a_yaku(hand, script, route):
    assert route_after(hand, script) == route
