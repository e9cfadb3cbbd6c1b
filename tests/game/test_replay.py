"""What a hand pays, and that `verify` refuses every kind of wrong log."""

from dataclasses import replace

import pytest

from machiyomi.game.errors import IllegalEventError
from machiyomi.game.events import (
    Call,
    CallType,
    Discard,
    Draw,
    NewDora,
    NoWin,
    Reason,
    Riichi,
    RiichiAccepted,
    Win,
)
from machiyomi.game.record import Game
from machiyomi.game.replay import replayed, verify
from machiyomi.game.rules import Rules
from machiyomi.game.scoring.settlement import final_scores, noten_deltas, ranks
from machiyomi.game.scoring.value import YAKU_NAMES
from support.games import simulated_games
from support.scripts import scripted, tile

PINFU = "123456m99p23478s"  # Waits on 6s and 9s, as do the next two.
PINFU_2 = "234567m234p2278s"
PINFU_3 = "123789m567p3378s"
JUNK = "19m19p15s1234566z"
DRAGONS = "123m19p14556677z"
FEED_DRAGONS = "5z 1pon:55z >1z 6z 1pon:66z >4z . 7z 1pon:77z >9p"  # Seat 3 feeds the last.
KAKAN_HANDS = [JUNK, "66s147m147p12345z", "123456m99p23445s"]
KANS = ["1111m2222p789s11z", "3333s4444s258m77z"]
FOUR_KANS = "2z> ankan:1111m 2z> ankan:2222p 3z 3z> ankan:3333s 4z> ankan:4444s"
FOUR_READY = [PINFU, PINFU_2, PINFU_3, "678m345678p44s55z"]


def deltas(*hand, **deal):
    return [result.deltas for result in scripted(*hand, **deal).replay.results]


@pytest.mark.parametrize(
    ("hands", "script", "expected"),
    [
        (["", PINFU], ". . 6s 1ron", [(0, 2600, -1600, 0)]),
        (["", PINFU], ". . . . . 6s> tsumo", [(-900, 3100, -600, -600)]),
        ([PINFU], ". . . . 6s> tsumo", [(3700, -900, -900, -900)]),
        # The nearer winner takes the honba and the stick.
        (["", PINFU, "", PINFU_2], ". . 6s 3ron 1ron", [(0, 0, -2600, 3600), (0, 1000, -1000, 0)]),
        # A riichi tile that deals in costs no stick.
        ([PINFU, "", "123789m567p3344z"], ". . 6s>* 0ron", [(3100, 0, -2100, 0)]),
        (["", DRAGONS], f"{FEED_DRAGONS} . . . 1p> tsumo", [(0, 33600, 0, -32600)]),
        (["", DRAGONS], f"{FEED_DRAGONS} 1p 1ron", [(0, 33600, -16000, -16600)]),
        (["", DRAGONS], f"{FEED_DRAGONS} . 1p 1ron", [(0, 33600, 0, -32600)]),
    ],
    ids=["ron", "tsumo", "dealer", "double", "riichi tile", "pao tsumo", "pao ron", "pao dealt in"],
)
def test_who_pays_with_two_honba_and_a_stick(hands, script, expected):
    assert deltas(hands, script, honba=2, sticks=1) == expected


@pytest.mark.parametrize(
    ("hands", "script", "han"),
    [
        ([PINFU], ".>* 6s 0ron:1z", 4),  # Double riichi, ippatsu, pinfu.
        ([PINFU], ".*4 .>* 6s 0ron:1z", 3),
        ([PINFU], ".*4 .>* 6s 0ron:8p", 5),
        ([PINFU], ".*4 .>* .*4 6s 0ron:1z", 2),
        ([PINFU, "", JUNK], ".*4 .>* 6z 2pon:66z >1z 6s 0ron:1z", 2),
        ([PINFU], ".*69 6s 0ron", 2),
        (["", PINFU], ".*69 6s> tsumo", 3),
        (["", PINFU], ". 6s> tsumo", 13),
        (KAKAN_HANDS, "6s 1pon:66s >1z .>* . . 6s> kakan:6s 2ron:1z", 4),  # Still ippatsu.
        (["111m456p789s2233z"], ".*4 1m> ankan:1111m dora:1z 3z> tsumo", 4),
        (["", "111m456p789s2233z"], "1m 1kan:111m 3z> tsumo", 1),
        (["", "777z456p789s2233z", PINFU], "7z 1kan:777z 6s> dora:8p >6s 2ron", 3),
    ],
)
def test_the_occasion_counts(hands, script, han):
    (value,) = scripted(hands, script).replay.values
    assert value.han == han, [YAKU_NAMES[each] for each in value.yaku]


HONOURS = " ".join(f"{rank}z . . ." for rank in "12345712345712345")
NAGASHI = f". {HONOURS} 7z"  # Seat 1 throws nothing else.


@pytest.mark.parametrize(
    ("hands", "script", "reason", "paid"),
    [
        ([PINFU, "", PINFU_2], ".*70", Reason.EXHAUSTED, (1500, -1500, 1500, -1500)),
        ([PINFU], NAGASHI, Reason.NAGASHI_MANGAN, (-4000, 8000, -2000, -2000)),
        ([JUNK], "2m>", Reason.NINE_TERMINALS, (0, 0, 0, 0)),
        ([], "3z 3z 3z 3z", Reason.FOUR_WINDS, (0, 0, 0, 0)),
        (FOUR_READY, ".>* .>* .>* .>*", Reason.FOUR_RIICHI, (0, 0, 0, 0)),
        (KANS, f"{FOUR_KANS} 4z", Reason.FOUR_KANS, (0, 0, 0, 0)),
        (["", PINFU, PINFU_2, PINFU_3], "6s", Reason.TRIPLE_RON, (0, 0, 0, 0)),
    ],
)
def test_hands_that_end_without_a_win(hands, script, reason, paid):
    (result,) = scripted(hands, f"{script} end", honba=1).replay.results
    assert (result.reason, result.deltas) == (reason, paid)


def test_a_discard_that_is_called_spoils_nagashi():
    script = f". 6z 0pon:66z >2m {HONOURS} end"
    (result,) = scripted(["258m258p258s9m9p66z"], script).replay.results
    assert result.reason is Reason.EXHAUSTED


@pytest.mark.parametrize(
    ("hands", "script"),
    [
        ([], "5z 5z 5z 5z ."),
        ([], "3z 3z 3z 4z ."),
        (
            ["1111222233334z"],
            "4z> ankan:1111z 4z> ankan:2222z 4z> ankan:3333z 7z> ankan:4444z 6z .",
        ),
    ],
    ids=["four dragons", "two winds", "four kans of one seat"],
)
def test_play_goes_on_after_a_near_abort(hands, script):
    assert not scripted(hands, script).replay.results
    with pytest.raises(IllegalEventError, match="too soon"):
        scripted(hands, f"{script[:-1]} end")


@pytest.mark.parametrize(
    ("hands", "script", "then", "message"),
    [
        ([], "", Draw(1, 0), "draws out of turn"),
        ([], ".", Draw(2, 0), "draws out of turn"),
        ([], ".>", Draw(0, 0), "draws out of turn"),
        ([], ".*70", Draw(2, 0), "draws out of turn"),
        ([], "3z 3z 3z 3z", ".", r"after an abort \(four_winds"),
        (FOUR_READY, ".>* .>* .>* .>*", ".", r"after an abort \(four_riichi"),
        (KANS, f"{FOUR_KANS} 4z", ".", r"after an abort \(four_kans"),
        (KANS, f"{FOUR_KANS} 1z", "0pon:11z", "may not pon"),
        (KANS, FOUR_KANS, "end", "too soon"),
        ([], ".*69", "end", "too soon"),
        ([JUNK], ".*4 2m>", "end", "too soon"),
        ([], ".*70", NoWin(Reason.NAGASHI_MANGAN), "too soon"),
        (["", PINFU, PINFU_2], "6s", NoWin(Reason.TRIPLE_RON), "too soon"),
        ([PINFU], "1z>", ">2z", "may not discard S"),
        ([PINFU], "1z>", ">0m", "may not discard 5mr"),
        ([PINFU], "1z>", Discard(0, tile("1m"), True), "may not discard"),
        ([PINFU], "1z", ">1m", "may not discard"),
        ([PINFU], "1z>", ">*1m", "may not discard"),
        ([PINFU], "1z>* . . . 1m>", ">4m", "may not discard"),
        (["", PINFU], "3m 1chi:45m", ">6m", "may not discard"),
        (["", "", PINFU], "3m", "2chi:45m", "may not chi"),
        (["", PINFU], "3m", "1chi:46m", "may not chi"),
        (["", PINFU], "3m", "1chi:40m", "may not chi"),
        (["", PINFU], "3m", "1pon:33m", "may not pon"),
        (["", PINFU], "9p", Call(1, CallType.PON, 17, (17, 17), 3), "may not pon"),
        (["", "1111m99p234678s1z"], "9p 1pon:99p", "ankan:1111m", "may not ankan"),
        (KAKAN_HANDS, "6s 1pon:66s >1z . . . 6s> kakan:6s", "2chi:45s", "may not chi"),
        ([JUNK], "2m>", Riichi(0), "may not declare riichi"),
        ([PINFU], "1z", Riichi(0), "may not declare riichi"),
        ([PINFU], "1z", RiichiAccepted(0), "did not declare"),
        ([PINFU], "1z>*", Draw(1, 0), "does not pay"),
        (FOUR_READY, ".>* .>* .>* .>*", NoWin(Reason.FOUR_RIICHI), "does not pay"),
        ([], ".", NewDora(0), "without a kan"),
        (["", PINFU], "5s", "1ron", "wins on 5s but waits on 6s 9s"),
        (["", JUNK], "5s", "1ron", "waits on nothing"),
        (["", "123456m99p23479s"], "8s", "1ron", "without a yaku"),
        ([PINFU], "9s 6s", "0ron", "in furiten"),
        (["", PINFU], "6s", Win(1, 2), "not on offer"),
        (["", PINFU], "6s", Win(1, 0, tile("9s")), "not on offer"),
        (["", "", PINFU], "6s .>", Win(2, 0), "not on offer"),
        (["", PINFU], "6s 1chi:78s", "tsumo", "not on offer"),
        ([PINFU], ".>* 6s", "0ron:11z", "ura dora indicator without a kan"),
        (["", PINFU], "6s 1ron", "1ron", "after the result"),
        (["", PINFU, PINFU_2], "6s 2ron", "1ron", "after the result"),
        (["", PINFU, PINFU_2, PINFU_3], "6s 1ron 2ron", "3ron", "these rules abort"),
        (["", PINFU], "6s 1ron", "end", "after the result"),
        (["", PINFU], "6s 1ron", ".", "draws out of turn"),
        (["", PINFU], "9p 9p 9p 6s", "1ron", "5 copies of 9p"),
        (["", PINFU], "0p 0p 6s", "1ron", "2 copies of 5pr"),
    ],
)
def test_what_the_rules_forbid_is_refused(hands, script, then, message):
    hand = scripted(hands, script)
    with pytest.raises(IllegalEventError, match=f"^East 1-0: .*{message}"):
        hand.play(then) if isinstance(then, str) else hand.apply(then)


@pytest.mark.parametrize(
    ("hand", "draw", "then"),
    [
        (PINFU, "6s", Win(0, 0)),
        ("19m19p19s1234567z", "2m", NoWin(Reason.NINE_TERMINALS)),
        ("111m456p789s2233z", "1m", Call(0, CallType.ANKAN, 0, (0,) * 4, 0)),
        (PINFU, "1z", Riichi(0)),
    ],
)
def test_only_a_discard_follows_a_declaration(hand, draw, then):
    hand = scripted([hand], f"{draw}>")
    hand.apply(Riichi(0))
    with pytest.raises(IllegalEventError, match="declares riichi and does not discard"):
        hand.apply(then)


def test_no_ron_on_a_riichi_tile_once_its_stick_is_paid():
    hand = scripted(["123789m567p3344z", PINFU], "6s>*")
    hand.apply(RiichiAccepted(0))
    with pytest.raises(IllegalEventError, match="not on offer"):
        hand.play("1ron")


def test_no_red_five_in_a_game_without_them():
    with pytest.raises(IllegalEventError, match="1 copies of 5pr"):
        scripted(["", PINFU], "0p . 6s 1ron", red_fives=False)


def with_result(hand, **changes):
    (events,) = hand.game().hands
    return (*events[:-1], replace(events[-1], **changes))


@pytest.mark.parametrize(
    ("script", "changes", "message"),
    [
        (". 6s 0ron", {"points": 2900}, "the win's value: the log has 2900, the replay 1500"),
        (". 6s 0ron", {"deltas": (2900, -2900, 0, 0), "points": None}, "the payments"),
        (". 6s 0ron", {"deltas": (1500, 0, -1500, 0)}, "the payments"),
        (".>* 6s 0ron:8p", {"ura_indicators": (tile("1z"),)}, "the win's value"),
        (".*70 end", {"tenpai": (True, True, False, False)}, "tenpai: the log has"),
        (".*70 end", {"deltas": (0, 0, 0, 0)}, "the payments"),
    ],
)
def test_a_changed_result_is_refused(script, changes, message):
    with pytest.raises(IllegalEventError, match=message):
        replayed(with_result(scripted([PINFU], script), **changes), Rules())


def test_a_win_without_its_ura_dora_gets_them_from_its_payments():
    hand = scripted([PINFU], ".*4 .>* .*4 6s 0ron:8p")
    (value,) = replayed(with_result(hand, ura_indicators=None, points=None), Rules()).values
    assert (value.han, value.points) == (4, 11600)
    for paid in [(12600, 0, -11600, 0), (10000, -9000, 0, 0), (2500, -1500, 0, 0)]:
        with pytest.raises(IllegalEventError, match="the payments"):
            replayed(with_result(hand, ura_indicators=None, points=None, deltas=paid), Rules())


def test_a_replacement_win_without_its_ankan_s_indicator_keeps_its_payments():
    hand = scripted(["111m456p789s2233z"], ".*4 1m> ankan:1111m dora:9m 3z> tsumo")
    events = [event for event in hand.game().hands[0] if type(event) is not NewDora]
    assert replayed(events, Rules()).closing() == hand.replay.closing()


@pytest.mark.parametrize(
    ("field", "change", "message"),
    [
        ("scores", lambda scores: (scores[0] + 100, scores[1] - 100, *scores[2:]), "scores"),
        ("sticks", lambda sticks: sticks + 1, "sticks"),
        ("honba", lambda honba: honba + 1, "honba"),
        ("round", lambda round_: round_ + 4, "round"),
        ("dealer", lambda dealer: (dealer + 1) % 4, "dealer"),
    ],
)
def test_each_hand_must_follow_from_the_last(field, change, message):
    (game,) = simulated_games(1)
    first, (deal, *play), *rest = game.hands
    deal = replace(deal, **{field: change(getattr(deal, field))})
    with pytest.raises(IllegalEventError, match=f"{message}.*the hand before gives"):
        verify(replace(game, hands=(first, (deal, *play), *rest)))


def test_a_missing_hand_and_wrong_final_scores_are_refused():
    (game,) = simulated_games(1)
    verify(game)
    with pytest.raises(IllegalEventError, match="the hand before gives"):
        verify(replace(game, hands=game.hands[:2] + game.hands[3:]))
    with pytest.raises(IllegalEventError, match="final scores"):
        verify(replace(game, hands=game.hands[:-1]))


def test_no_event_can_be_dropped_or_repeated():
    hand = scripted(KAKAN_HANDS, "6s 1pon:66s >1z .>* . . 6s> kakan:6s 2ron:1z")
    (events,) = hand.game().hands
    for index in range(1, len(events) - 1):
        for wrong in (events[:index] + events[index + 1 :], events[: index + 1] + events[index:]):
            with pytest.raises(IllegalEventError):
                verify(Game((wrong,), None))


def test_noten_payments():
    assert noten_deltas([True, False, False, False]) == (3000, -1000, -1000, -1000)
    assert noten_deltas([True, True, False, True]) == (1000, 1000, -3000, 1000)
    assert noten_deltas([True] * 4) == noten_deltas([False] * 4) == (0, 0, 0, 0)


def test_ties_favour_the_earlier_seat_which_takes_the_sticks_left():
    assert ranks((20000, 29000, 29000, 20000)) == (2, 0, 1, 3)
    assert final_scores((20000, 29000, 29000, 20000), 2) == (20000, 31000, 29000, 20000)
