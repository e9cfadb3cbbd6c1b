from dataclasses import replace

import pytest

from machiyomi.agent.values import MoveValue
from machiyomi.analysis.advice import advise
from machiyomi.analysis.outlook import outlook
from machiyomi.game.events import Discard, Riichi
from support.scripts import scripted, tile

PINFU = "123456m99p23478s"


def seat_with(hand, draw="1z", **deal):
    return scripted([hand], f"{draw}>", **deal).seen_by(0)


def value(name, riichi=False, **figures):
    move = Riichi(0) if riichi else Discard(0, tile(name), False)
    return replace(MoveValue(move, tile(name), 0.3, 2.5, 0, 0, 0.3, 0.1, 0, 4000, 0), **figures)


def test_a_tenpai_has_its_waits_with_their_points():
    seat = seat_with(PINFU)
    dama, riichi = outlook(seat, value("1z").move), outlook(seat, Riichi(0), tile("1z"))
    assert dama.waits == ((tile("6s"), 4, 1500), (tile("9s"), 3, 1500))  # A 9s is the indicator.
    assert (dama.yaku, dama.acceptance, dama.yakuless) == (("Pinfu",), 7, False)
    assert (riichi.yaku, riichi.waits[0].points) == (("Riichi", "Pinfu"), 2900)


def test_no_yaku_furiten_and_likely_yaku():
    seat = seat_with("123456m99p23479s")
    assert outlook(seat, value("1z").move).yakuless
    assert not outlook(seat, Riichi(0), tile("1z")).yakuless
    assert outlook(seat_with(PINFU, "6s"), value("6s").move).furiten
    away = outlook(seat_with("23467m55p23467s9p"), value("1z").move)
    assert (away.shanten, set(away.yaku)) == (1, {"Riichi", "Pinfu", "Tanyao"})


@pytest.mark.parametrize(
    ("best", "other", "kind", "reason"),
    [
        (
            value("1z"),
            value("1m", win=0.1),
            "efficiency",
            "Cutting East leaves the hand tenpai instead of 1-shanten, and wins more often: "
            "30% against 10%.",
        ),
        (
            value("1m", win=0.1),
            value("1z", risk=0.12),
            "push_fold",
            "Cutting East deals in 12.0% of the time, against 0.0% for cutting 1m, "
            "too much for a 30% chance to win.",
        ),
        (
            value("1m", win=0),
            value("2s", win=0, risk=0.08),
            "safe_tile",
            "Cutting 2s deals in 8.0% of the time, against 0.0% for cutting 1m, "
            "and wins no more often.",
        ),
        (
            value("1z", riichi=True, win_points=7000),
            value("1z"),
            "riichi",
            "Riichi on East adds value: a win is worth about 7,000 against 4,000 after "
            "cutting East.",
        ),
        (
            value("1z", win=0, points=1000),
            value("1m", win=0, points=-1500),
            "efficiency",
            "Cutting East keeps tenpai for the draw, which gains about 2,500 points over "
            "cutting 1m.",
        ),
        (
            value("1m", preference=0.9),
            value("4m", preference=0.02),
            "efficiency",
            "Phoenix players choose cutting 1m 90% of the time, against 2% for cutting 4m; ",
        ),
    ],
)
def test_the_kind_and_the_reason_of_a_mistake(best, other, kind, reason):
    _, advice = advise(seat_with(PINFU), [best, replace(other, cost=0.1, placement=2.6)])
    assert (advice.kind, advice.reason[: len(reason)]) == (kind, reason)


def test_a_near_tie_and_the_last_hand():
    values = [value("1z"), value("1m", cost=0.01, win=0.1)]
    assert advise(seat_with(PINFU), values)[1].reason.endswith("are about as good.")
    seat = seat_with(PINFU)
    seat.table.round = 7
    assert advise(seat, values)[1].kind == "last_hands"
