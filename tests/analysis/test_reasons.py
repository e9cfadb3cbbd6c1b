from collections import Counter

import pytest

from machiyomi.agent.values import MoveValue
from machiyomi.analysis.analyst import make_model
from machiyomi.analysis.candidates import candidates
from machiyomi.analysis.outlook import outlook
from machiyomi.analysis.sentences import YAKU
from machiyomi.analysis.wording import word
from machiyomi.common.translation import Language
from machiyomi.features.inputs.history import snapshot
from machiyomi.game.events import Call, Discard, Draw, Pass, Riichi, Win
from machiyomi.game.problems.notation import read_tile
from machiyomi.game.problems.problem import pose
from machiyomi.game.scoring.value import YAKU_NAMES
from machiyomi.game.view import View, masked
from support import claims
from support.games import simulated_games
from support.scripts import scripted, tile

PINFU = "123456m99p23478s"
ALL_LAST = {"round": "S4", "seat": "N", "scores": "31000,27000,24000,18000"}
RIICHI = {"riichi": ["right"], "rivers": ["right:E 4m 9s"]}


def seat_with(hand, draw="1z", **deal):
    return scripted([hand], f"{draw}>", **deal).seen_by(0)


def test_a_tenpai_has_its_waits_with_their_points():
    seat = scripted([PINFU], ".*4 1z>").seen_by(0)
    dama, riichi = outlook(seat, Discard(0, tile("1z"), True)), outlook(seat, Riichi(0), tile("1z"))
    assert dama.waits == ((tile("6s"), 4, 1500), (tile("9s"), 3, 1500))  # A 9s is the indicator.
    assert (dama.yaku, dama.acceptance, dama.yakuless) == (("Pinfu",), 7, False)
    assert (riichi.yaku, riichi.waits[0].points) == (("Riichi", "Pinfu"), 2900)


def test_a_riichi_on_the_first_turn_is_priced_as_a_double_riichi():
    hand = outlook(seat_with(PINFU), Riichi(0), tile("1z"))
    assert (set(hand.yaku), hand.waits[0].points) == ({"Double Riichi", "Pinfu"}, 5800)


def test_no_yaku_furiten_and_likely_yaku():
    cut = Discard(0, tile("1z"), True)
    seat = seat_with("123456m99p23479s")
    assert outlook(seat, cut).yakuless
    assert not outlook(seat, Riichi(0), tile("1z")).yakuless
    assert outlook(seat_with(PINFU, "6s"), Discard(0, tile("6s"), True)).furiten
    away = outlook(seat_with("23467m55p23467s9p"), cut)
    assert (away.shanten, set(away.yaku)) == (1, {"Riichi", "Pinfu", "Tanyao"})


def test_every_yaku_has_a_name():
    assert set(YAKU) >= set(YAKU_NAMES.values())


def valued(problem, words, **figures):
    """`words` are such as "cut 5p", "riichi 5p", "call 5p" with its discard, "pass" and "win"."""
    verb, _, name = words.partition(" ")
    discard = read_tile(name) if name else None
    wanted = {"cut": Discard, "riichi": Riichi, "call": Call, "pass": Pass, "win": Win}[verb]
    moves = [move for move in problem.moves if type(move) is wanted]
    move = next(move for move in moves if verb != "cut" or move.tile == discard)
    usual = {"preference": 0.3, "placement": 2.5, "cost": 0, "points": 0, "utility": 0}
    usual |= {"win": 0.3, "deal_in": 0.1, "risk": 0, "win_points": 4000}
    return MoveValue(move, discard, **usual | figures)


def judged(hand, table, best, other):
    """The other move's candidate. Each move is its words and the figures that are not usual."""
    problem = pose(hand, **{"dora": "W"} | table)
    values = [
        valued(problem, best[0], **best[1]),
        valued(problem, other[0], **{"cost": 0.1} | other[1]),
    ]
    first, second = candidates(problem.seat, values)
    for claim in second["why"]["claims"]:
        claims.check(problem.seat, first, second, claim)
    return second


# fmt: off
REASONS = {
    "lost shanten": (
        "123456m 99p 23478s C", {}, ("cut C", {}), ("cut 1m", {"win": 0.1}), "efficiency",
        "Cutting the red dragon leaves the hand tenpai, and cutting 1m leaves it 1-shanten. "
        "It wins 30% of the time, against 10%.",
    ),
    "the count in a near-tie": (
        "4567m 123p 99s 678s 3s C", {}, ("cut C", {}), ("cut 3s", {"cost": 0.004}), "efficiency",
        "Cutting the red dragon leaves more useful tiles than cutting 3s",
    ),
    "furiten": (
        "234m 567p 99p 123s 568s", {"rivers": ["4s"]}, ("cut 5s", {}), ("cut 8s", {"win": 0.2}),
        "efficiency", "Cutting 8s leaves the wait on 4s and 7s furiten, so it cannot ron.",
    ),
    "a dead wait": (
        "234m 567p 99p 123s 689s", {"ankans": ["left:7s"]}, ("cut 9p", {"win": 0.1}),
        ("riichi 6s", {"win": 0}), "riichi",
        "Riichi on 6s leaves a dead wait: no copy of 7s is left.",
    ),
    "no yaku, and how one could come": (
        "234m 678p 55s 24p 79s C", {"offered": "3p"}, ("pass", {}), ("call C", {"win": 0.05}),
        "calls",
        "Chi with 2p and 4p leaves a tenpai with no yaku, so it cannot ron. "
        "Drawing 5s, 6s, or 7s could give it tanyao.",
    ),
    "a call into no yaku, though it wins more": (
        "234m 678p 55s 24p 79s C", {"offered": "3p"}, ("pass", {"win": 0.1, "deal_in": 0.05}),
        ("call C", {"win": 0.15}), "calls", "Chi with 2p and 4p leaves a tenpai with no yaku",
    ),
    "a furiten riichi": (
        "234m 567p 99p 123s 56s C", {"rivers": ["4s"]}, ("riichi C", {"win_points": 6000}),
        ("cut C", {}), "riichi",
        "Riichi raises the value of a win to about 6,000, from 4,000. The wait is furiten either",
    ),
    "already mangan": (
        "234m 567p 22p 345s 67s C", {"dora": "2p"}, ("cut C", {"win": 0.6}), ("riichi C", {}),
        "riichi", "Staying dama already pays 7,700 or more by ron, so riichi adds little.",
    ),
    "waiting for a better shape": (
        "234m 567p 22p 345s 46m C", {}, ("cut C", {}), ("riichi C", {}), "riichi",
        "Staying dama waits for a better shape: the wait has only 4 left, and drawing ",
    ),
    "a safe tile in hand, though the push keeps tenpai for the draw": (
        "123456m 99p 23478s 5p", RIICHI | {"turn": 17}, ("cut 4m", {"win": 0}),
        ("cut 5p", {"win": 0.05, "risk": 0.45, "deal_in": 0.47}), "push_fold",
        "Cutting 5p deals in 45.0% of the time, against 0.0% for cutting 4m. "
        "4m is in hand, and safe against the riichi. The push is not worth it",
    ),
    "the risk, though the best move also keeps tenpai": (
        "123456m 99p 23478s E", RIICHI | {"turn": 17}, ("cut E", {"win": 0.05, "points": 900}),
        ("cut 3s", {"win": 0, "risk": 0.45, "deal_in": 0.47, "points": -4000}), "safe_tile",
        "Cutting 3s deals in 45.0% of the time",
    ),
    "tenpai at the draw": (
        "123456m 99p 23478s C", {"turn": 18}, ("cut C", {"win": 0}), ("cut 1m", {"win": 0}),
        "efficiency", "Cutting the red dragon leaves the hand tenpai, which pays if the wall",
    ),
    "riichi's value": (
        "123456m 99p 23478s C", {}, ("riichi C", {"win_points": 7000}), ("cut C", {}), "riichi",
        "Riichi raises the value of a win to about 7,000, from 4,000.",
    ),
    "a ron that ends the game in fourth": (
        "234m 567p 22p 345s 78s", ALL_LAST | {"offered": "9s", "source": "right"},
        ("pass", {"win_points": 1000}), ("win", {"win_points": 1000}), "last_hands",
        "This ron ends the game in fourth place. For third place, a ron of 6,400, a direct hit "
        "of 3,200 or a tsumo of 1,300/2,600 is enough.",
    ),
    "Phoenix players only in support": (
        "1479m 2589p 369s SN C", {"dora": "P"},
        ("cut N", {"preference": 0.9}), ("cut S", {"preference": 0}),
        "efficiency",
        "Cutting North keeps South, of which a set would be a yaku. It is also more common among "
        "Phoenix players: 90% against 0%.",
    ),
}
# fmt: on


@pytest.mark.parametrize("case", REASONS)
def test_the_kind_and_the_reason_of_a_mistake(case):
    *position, kind, reason = REASONS[case]
    candidate = judged(*position)
    assert (candidate["cost_kind"], candidate["reason"][: len(reason)]) == (kind, reason)


def called_after_a_riichi(turns):
    """Seat 3 has just declared riichi, and seat 0 may chi its tile."""
    hands = ["13m 147p 147s 12345z", "", "", "456m 234p 234678s 9p"]
    seat = scripted(hands, f".*{turns} 2m>*2m").seen_by(0)
    chi, passing = seat.legal_moves()
    usual = 0.3, 2.5, 0, 0, 0, 0.1, 0, 4000, 0
    first, second = candidates(
        seat, [MoveValue(chi, tile("1z"), *usual), MoveValue(passing, None, *usual)]
    )
    for claim in second["why"]["claims"]:
        claims.check(seat, first, second, claim)
    return second["reason"]


def test_a_call_breaks_ippatsu():
    assert called_after_a_riichi(3).startswith("Chi with 1m and 3m breaks ippatsu.")


def test_a_call_shifts_the_last_draw():
    hands = ["11m 147p 147s 12345z", "456m 234p 234678s 9p"]
    seat = scripted(hands, ". 9m>*9m .*60 1m").seen_by(0)
    pon, passing = seat.legal_moves()
    usual = 0.3, 2.5, 0, 0, 0, 0.1, 0, 4000, 0
    _, second = candidates(
        seat, [MoveValue(pon, tile("1z"), *usual), MoveValue(passing, None, *usual)]
    )
    assert second["reason"].startswith("Pon shifts the last draw away from the riichi.")


@pytest.mark.parametrize(
    ("other", "facts"),
    [
        (("cut 1m", {"win": 0.29}), ["lost_shanten"]),
        (("cut 1m", {"risk": 0.15}), ["lost_shanten", "needless_risk"]),
        (("riichi C", {"risk": 0.15, "win": 0.4}), []),
    ],
)
def test_facts_are_marked_whatever_they_cost(other, facts):
    words, figures = other
    near_tie = words, figures | {"cost": 0.001}
    assert judged("123456m 99p 23478s C", {}, ("cut C", {}), near_tie)["facts"] == facts


def test_a_reason_is_worded_in_each_language():
    why = judged(*REASONS["riichi's value"][:4])["why"]
    assert word(why, Language.JAPANESE) == "リーチで打点が約4,000点から約7,000点に上がります。"
    assert word(why, Language.CHINESE) == "立直把打点从约4,000点提高到约7,000点。"


def decisions(game, index):
    view = View(index, game.rules)
    for event in (event for hand in game.hands for event in hand):
        view.apply(masked(event, index))
        if isinstance(event, Draw | Discard | Call) and len(moves := view.legal_moves()) > 1:
            yield snapshot(view.seat), moves


def test_over_whole_games_every_claim_agrees_with_the_position():
    model, kinds = make_model(), Counter()
    for index, game in enumerate(simulated_games(2)):
        asked = list(decisions(game, index))
        for (seat, _), values in zip(asked, model.values_batch(asked), strict=True):
            best, *others = candidates(seat, values)
            # The runners-up, every move that is no plain discard, and the worst.
            unusual = [each for each in others[2:-1] if each["move"]["type"] != "dahai"]
            for other in others[:2] + unusual + others[2:][-1:]:
                assert other["why"]["claims"][0]["kind"] != "phoenix"
                for claim in other["why"]["claims"]:
                    claims.check(seat, best, other, claim)
                    kinds[claim["kind"]] += 1
                claims.check_percentages(other["reason"], best, other)
                assert all(word(other["why"], language) for language in Language)
    assert kinds.total() > 1000
    assert len(kinds) > 25
