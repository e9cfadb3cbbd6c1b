from dataclasses import replace

import pytest

from machiyomi.arena.players.faults import moment, why_illegal
from machiyomi.game.events import (
    Call,
    CallType,
    Deal,
    Discard,
    Draw,
    NoWin,
    Pass,
    Reason,
    Riichi,
    RiichiAccepted,
    Win,
)
from machiyomi.game.rules import M_LEAGUE, TENHOU
from machiyomi.game.tiles import HIDDEN, in_order, parse_tiles
from machiyomi.game.view import View

M1, M2, M3, M4, M9, P1, P4, P9, WEST = parse_tiles("12349m 149p 3z")
DEAL = Deal(4, 1, 0, 0, WEST, (25000,) * 4, ())
TENPAI, SHAPELESS = "123m 23p 999p 789s 11z", "1247m 258p 369s 123z"
CHI = Call(0, CallType.CHI, M4, (M2, M3), 3)


def seat_after(hand, *events, scores=DEAL.scores, rules=TENHOU):
    view = View(0, rules)
    view.apply(replace(DEAL, scores=scores, hands=(in_order(parse_tiles(hand)), (), (), ())))
    for event in events:
        view.apply(event)
    return view.seat


def drew(tile):
    return [Draw(0, tile)]


def offered(tile, source=3, own=M9):
    return [*drew(own), Discard(0, own, True), Draw(source, HIDDEN), Discard(source, tile, True)]


IN_RIICHI = [*drew(M9), Riichi(0), Discard(0, M9, True), RiichiAccepted(0)]


@pytest.mark.parametrize(
    ("hand", "events", "move", "reason"),
    [
        (SHAPELESS, drew(M9), Riichi(0), "no discard would leave it tenpai"),
        (SHAPELESS, drew(M9), Discard(0, M3, False), "it does not hold 3m"),
        (SHAPELESS, drew(M9), Discard(2, M9, True), "it sits in seat 0, not 2"),
        (SHAPELESS, drew(M9), Discard(0, M1, True), "1m is not the tile that it drew"),
        (SHAPELESS, drew(M9), Pass(0), "it cannot pass on its own turn"),
        (SHAPELESS, drew(M9), Win(0, 0), "it is not tenpai"),
        (SHAPELESS, drew(M9), NoWin(Reason.NINE_TERMINALS), "an abort needs nine"),
        (SHAPELESS, drew(M9), Draw(0, M9), "that is not a move"),
        (SHAPELESS, drew(M9), CHI, "there is no discard to chi"),
        (TENPAI, drew(M9), Win(0, 0), "it waits on 1p 4p, not on 9m"),
        (TENPAI, drew(P4), Win(0, 1), "the target is seat 0, not 1"),
        (TENPAI, offered(P4), Win(0, 3), "it has no yaku"),
        (TENPAI, offered(P1, own=P4), Win(0, 3), "it is in furiten"),
        (TENPAI, offered(M4), Discard(0, M1, False), "it is not its turn"),
        (TENPAI, offered(M4), replace(CHI, tile=M1), "the discard on offer is 4m, from seat 3"),
        (TENPAI, offered(M4), replace(CHI, consumed=(M1, M2)), "1m 2m 4m is no chi"),
        (TENPAI, offered(M4), Call(0, CallType.PON, M4, (M4, M4), 3), "it does not hold 4m 4m"),
        (TENPAI, offered(P9, 1), Call(0, CallType.CHI, P9, (M2, M3), 1), "it may chi only from"),
        (TENPAI, [*offered(M4), CHI], Discard(0, M1, False), "1m would have made the meld"),
        (TENPAI, [*offered(M4), CHI], Riichi(0), "riichi needs a closed hand"),
        (TENPAI, [*drew(M9), Riichi(0)], Discard(0, M1, False), "it has declared riichi, and"),
        (TENPAI, [*drew(M9), Riichi(0)], Riichi(0), "after declaring riichi it must discard"),
        (TENPAI, [*IN_RIICHI, *drew(M4)], Discard(0, M1, False), "in riichi it must discard the"),
        (TENPAI, [*IN_RIICHI, *drew(M4)], Riichi(0), "it is in riichi already"),
    ],
)
def test_an_illegal_move_is_explained(hand, events, move, reason):
    seat = seat_after(hand, *events)
    assert move not in seat.legal_moves()
    assert why_illegal(seat, move).startswith(reason)


def test_a_report_has_the_hand_the_turn_and_the_tiles():
    seat = seat_after(TENPAI, *offered(WEST), *drew(M4), scores=(900, 33100, 33000, 33000))
    assert moment(seat) == "in South 1-1, turn 2"
    assert why_illegal(seat, Riichi(0)) == (
        "riichi needs 1,000 points, and it has 900 "
        "(it held 1m 2m 3m 4m 2p 3p 9p 9p 9p 7s 8s 9s E E)"
    )


def test_a_fault_is_worded_by_the_game_s_own_rules():
    seat = seat_after(SHAPELESS, *drew(M9), scores=(900, 33100, 33000, 33000), rules=M_LEAGUE)
    assert why_illegal(seat, Riichi(0)).startswith("no discard would leave it tenpai")
    assert why_illegal(seat, NoWin(Reason.NINE_TERMINALS)).startswith("these rules have no abort")
