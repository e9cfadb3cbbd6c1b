"""The moves open to a seat, in hands that can be checked by eye and against jansou's engine."""

from collections import Counter, defaultdict

import pytest
from jansou.io.mjai import parse_mjai
from jansou.io.replay import replay_paifu

from machiyomi.game.events import Call, CallType, Discard, Draw, Pass, Riichi, Win
from machiyomi.game.hand import acceptance
from machiyomi.game.mjai import write_mjai
from machiyomi.game.replay import replays
from machiyomi.game.table import Phase
from machiyomi.game.tiles import KIND_OF, RED_OF, count_kinds, in_order, parse_tiles
from support.samples import telling_hands
from support.scripts import scripted, tile

PINFU = "123456m99p23478s"  # Waits on 6s and 9s.
JUNK = "19m19p1s12345667z"


def moves(hands, script, seat, **deal):
    """Which are the same whether the seat is shown the other hands or not."""
    hand = scripted(hands, script, **deal)
    assert hand.seen_by(seat).legal_moves() == hand.seats[seat].legal_moves()
    return hand.seats[seat].legal_moves()


def can(type_, *position, **deal):
    return any(type(move) is type_ for move in moves(*position, **deal))


def calls(*position):
    return {(m.type.name, m.consumed) for m in moves(*position) if type(m) is Call}


def written(*calls):
    return {(name, in_order(parse_tiles(tiles))) for name, tiles in map(str.split, calls)}


def discards(*position):
    return {move.tile for move in moves(*position) if type(move) is Discard}


@pytest.mark.parametrize(
    ("script", "ron"),
    [
        (". 6s", True),
        ("9s 6s", False),  # Its own discard, of either wait,
        ("9s . . . . 6s", False),  # on any turn.
        (". 9s 6s", False),  # A tile passed this turn,
        (". 9s . . . 6s", True),  # until its next discard.
        (".>* 9s . . . 6s", False),  # A tile passed in riichi, for good.
        (".>* . . . 9s 6s", False),  # So is a tsumo declined.
        (". 9s . . .>* 6s", True),  # One passed before the riichi is forgotten.
    ],
)
def test_furiten(script, ron):
    assert can(Win, [PINFU], script, 0) == ron


def test_furiten_by_its_own_discard_ends_when_the_wait_changes():
    assert not can(Win, [PINFU], "9s . . . . 6s", 0)
    assert can(Win, [PINFU], "9s . . . 5s>*8s 6s", 0)


def test_a_discard_that_was_called_away_still_makes_furiten():
    assert not can(Win, [PINFU, "", "99s147m147p12345z"], "9s 2pon:99s >1z 6s", 0)


def test_a_passed_wait_without_a_yaku_makes_furiten_too():
    hands = ["12399m123p23s444z"]
    assert not can(Win, hands, ". 4s", 0)
    assert can(Win, hands, ". . 1s", 0)
    assert not can(Win, hands, ". 4s 1s", 0)


def test_a_call_that_skips_the_seat_does_not_end_its_furiten():
    hands = [PINFU, "77z147m147p12345z"]
    assert can(Win, hands, ". . . 7z 1pon:77z >1z 6s", 0)
    assert not can(Win, hands, ". . 9s 7z 1pon:77z >1z 6s", 0)


def test_furiten_does_not_stop_a_tsumo():
    assert can(Win, [PINFU], "9s . . . 6s>", 0)


@pytest.mark.parametrize(
    ("call", "banned"),
    [
        ("3m 1chi:45m", "36m"),
        ("6m 1chi:45m", "36m"),
        ("4m 1chi:35m", "4m"),
        ("3m 1chi:12m", "3m"),
        ("2m 1chi:34m", "250m"),
        ("5m 1pon:55m", "0m"),
    ],
)
def test_a_call_bans_the_tiles_that_would_make_the_same_meld(call, banned):
    hands = [JUNK, "123455067m147p1z"]
    held = set(scripted(hands, call).seats[1].tiles)
    assert held - discards(hands, call, 1) == set(parse_tiles(banned))
    assert discards(hands, f"{call} >1z . . . 2z>", 1) >= set(parse_tiles(banned))


def test_no_chi_that_would_leave_only_banned_tiles():
    hands = ["", "3456m556677z147p"]
    script = "5z 1pon:55z >1p 6z 1pon:66z >4p 7z 1pon:77z >7p . . 3m"
    assert calls(hands, script, 1) == set()
    assert calls(hands, script.replace("3m", "2m"), 1) == written("CHI 34m")


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("5m", ["PON 55m", "PON 50m", "DAIMINKAN 550m", "CHI 46m"]),
        ("3m", ["CHI 45m", "CHI 40m"]),
        (". . 5m", ["PON 55m", "PON 50m", "DAIMINKAN 550m"]),
        (". . 3m", []),
        ("2z", []),
        ("1p", []),
    ],
)
def test_claims_keep_red_and_plain_fives_apart_and_chi_is_from_the_left(script, expected):
    assert calls([JUNK, "455069m9p9s13457z"], script, 1) == written(*expected)


def test_red_and_plain_fives_are_different_discards():
    found = moves(["05m147p147s12345z"], "5m>", 0)
    fives = {(m.tile, m.tsumogiri) for m in found if type(m) is Discard and KIND_OF[m.tile] == 4}
    assert fives == {(tile("0m"), False), (tile("5m"), False), (tile("5m"), True)}


def test_only_ron_answers_a_kakan():
    hands = [JUNK, "66s147m147p12345z", "123456m99p23445s", "258m258p357s1234z"]
    kakan = "6s 1pon:66s >1z . . . 6s> kakan:6s"
    assert moves(hands, kakan, 2) == [Win(2, 1), Pass(2)]
    assert moves(hands, kakan, 3) == moves(hands, kakan, 0) == []
    assert not can(Win, hands, f"{kakan} 3s", 2)


def test_an_ankan_cannot_be_robbed():
    assert moves(["1111z234567m234p", "119m19p19s234567z"], "9s> ankan:1111z", 1) == []


@pytest.mark.parametrize(
    ("hand", "draw", "expected"),
    [
        ("111m456p789s2233z", "1m", ["ANKAN 1111m"]),
        ("1112m456p789s333z", "1m", []),  # It would lose the wait on 3m.
        ("111123m456p78s22z", "4m", []),  # Not with the tile just drawn.
        ("111222333m45p22z", "2m", ["ANKAN 2222m"]),  # The same waits, if not the same yaku.
    ],
)
def test_a_kan_in_riichi_must_keep_the_waits(hand, draw, expected):
    script = f"7z>* . . . {draw}>"
    assert calls([hand], script, 0) == written(*expected)
    assert [m for m in moves([hand], script, 0) if type(m) is Discard] == [
        Discard(0, tile(draw), True)
    ]


def test_a_riichi_calls_nothing():
    assert calls([PINFU], "7z 9p", 0) == written("PON 99p")
    assert calls([PINFU], "7z>* 9p", 0) == set()


def test_the_last_tile_allows_no_call_and_no_kan():
    hands = ["", "111z147m147p147s2z", "77z258m258p258s34z"]
    assert calls(hands, ".*65 1z>", 1) == written("ANKAN 1111z")
    assert calls(hands, ".*69 1z>", 1) == set()
    assert calls(hands, ".*68 7z", 2) == written("PON 77z")
    assert calls(hands, ".*69 7z", 2) == set()


def test_no_fifth_kan():
    hands = ["1111222233334z", "5555z147m147p147s"]
    kans = "4z> ankan:1111z 4z> ankan:2222z 4z> ankan:3333z 7z> ankan:4444z 6z"
    assert calls(hands, "6z 6z>", 1) == written("ANKAN 5555z")
    assert calls(hands, f"{kans} 6z>", 1) == set()


@pytest.mark.parametrize(
    ("hand", "script", "score", "allowed"),
    [
        (PINFU, "7z>", 1000, True),
        (PINFU, "7z>", 900, False),
        (PINFU, "9s . . . 7z>", 25000, True),
        (PINFU, ".*64 7z>", 25000, True),
        (PINFU, ".*68 7z>", 25000, False),
        (PINFU, "7z 9p 0pon:99p >8s . . . 7z>", 25000, False),
        ("123456m99p2347s1z", "8s>", 25000, True),
        ("123456m99p2347s1z", "2z>", 25000, False),
        ("1111m99p234678s1z", "2z> ankan:1111m 1z>", 25000, True),
    ],
)
def test_when_riichi_is_allowed(hand, script, score, allowed):
    assert can(Riichi, [hand], script, 0, scores=(score, 25000, 25000, 25000)) == allowed


def test_after_declaring_only_discards_that_keep_tenpai_remain():
    hand = scripted(["123456m99p2347s1z"], "8s>")
    hand.apply(Riichi(0))
    assert hand.seats[0].legal_moves() == [Discard(0, tile("1z"), False)]


@pytest.mark.parametrize(
    ("script", "allowed"),
    [
        (". . 4z>", True),
        (". . 3z>", False),
        (". . 4z . . . 5z>", False),
        ("7z 1pon:77z >1z 4z>", False),
    ],
)
def test_nine_terminals_needs_nine_kinds_on_an_untouched_first_turn(script, allowed):
    hands = ["", "77z147m147p12345z", "12349m159p15s123z"]
    assert scripted(hands, script).seats[2].can_abort() == allowed


OUR_NAMES = {"Chii": "CHI", "Pon": "PON", "OpenKan": "DAIMINKAN", "AddedKan": "KAKAN"}
OUR_NAMES |= {"ClosedKan": "ANKAN", "Tsumo": "Win", "Ron": "Win", "NineTerminals": "NoWin"}


def jansou_s_offer(actions):
    def ours(theirs):
        return RED_OF[theirs.kind] if theirs.red else int(theirs.kind)

    offer = set()
    for action in actions:
        name = OUR_NAMES.get(type(action).__name__, type(action).__name__)
        if name in ("CHI", "PON"):
            offer.add((name, in_order(map(ours, action.tiles))))
        elif name in ("ANKAN", "KAKAN"):
            offer.add((name, int(action.kind if name == "ANKAN" else action.tile.kind)))
        else:
            offer.add((name, ours(action.tile)) if name == "Discard" else name)
    return offer


def our_offer(moves):
    def described(move):
        if type(move) is Discard:
            return "Discard", move.tile
        if type(move) is not Call:
            return type(move).__name__
        if move.type is CallType.DAIMINKAN:
            return move.type.name
        return move.type.name, move.consumed if move.type <= CallType.PON else KIND_OF[move.tile]

    return set(map(described, moves))


def test_every_offer_agrees_with_jansou(games):
    compared = 0
    for game in telling_hands([game for game in games if game.rules.red_fives], 4):
        theirs, ours = defaultdict(list), defaultdict(list)
        for decision in replay_paifu(parse_mjai(write_mjai(game).encode())):
            theirs[decision.request.seat].append(jansou_s_offer(decision.request.actions))
        for replay, events in replays(game):
            for event in events:
                replay.apply(event)
                for seat in replay.seats if type(event) in (Draw, Discard, Call) else ():
                    ours[seat.index].append(our_offer(seat.legal_moves()))
        for seat in range(4):
            choices = [offer for offer in ours[seat] if len(offer) > 1]
            assert choices == [offer for offer in theirs[seat] if len(offer) > 1]
            compared += len(choices)
    assert compared > 800


def test_invariants_hold_after_every_event(games):
    for game in telling_hands(games, 5):
        for replay, events in replays(game):
            table, deal = replay.table, replay.deal
            out = Counter(KIND_OF[each] for tiles in deal.hands for each in tiles)
            for event in events:
                replay.apply(event)
                out.update([KIND_OF[event.tile]] if type(event) is Draw else [])
                placed = Counter(dict(enumerate(table.visible())))
                placed.subtract(KIND_OF[each] for each in table.indicators)
                for seat in replay.seats:
                    placed.update(KIND_OF[each] for each in seat.tiles)
                    holds = table.turn == seat.index and table.phase is Phase.ACT
                    assert seat.counts == count_kinds(seat.tiles)
                    if not replay.results:
                        assert len(seat.tiles) + 3 * len(seat.melds) == 13 + holds
                    if len(seat.tiles) % 3 == 1:
                        assert (seat.shanten, seat.useful) == acceptance(seat.counts)
                    assert not table.riichi[seat.index] or (seat.waits and table.closed[seat.index])
                assert +placed == out
                assert table.tiles_left == 70 + 52 - out.total() >= 0
                assert sum(table.scores) + 1000 * table.sticks == 100_000
                assert len(table.indicators) <= 1 + sum(table.kans)
