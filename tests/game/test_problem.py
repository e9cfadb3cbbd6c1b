import random

import pytest

from machiyomi.game.errors import MachiyomiError
from machiyomi.game.events import Call, CallType, NoWin, Pass, Riichi, Win
from machiyomi.game.hand import acceptance_without
from machiyomi.game.problems.notation import read_melds, read_scores, read_tiles, shorthand
from machiyomi.game.problems.problem import pose
from machiyomi.game.table import OTHERS
from machiyomi.game.tiles import DORA_OF, KIND_OF, NAMES, NORTH, count_kinds, kinds_in, parse_tiles

HAND = "234m 567p 22p 345s 78s C"


@pytest.mark.parametrize(
    "typed",
    [
        "340m 55p 78s 257z",
        "3m4m5mr5p5p7s8sSPC",
        "34M5MR55P78SSPC",
        " 3 4 0 m\t5 5 p, 7 8 s  s p c ",
        "34r5m 55p 78s 2Z5Z7Z",
        "".join(chr(ord(c) + 0xFEE0) if c != " " else "\u3000" for c in "340m 55P 78s S 57z"),
        "34赤5萬55筒78索南白中",
        "🀉🀊0m🀝🀝🀖🀗🀁🀆🀄\ufe0f",
    ],
)
def test_tiles_are_read_as_people_type_them(typed):
    assert read_tiles(typed) == parse_tiles("340m 55p 78s 257z")


def test_melds_and_scores_are_split_where_they_make_sense():
    assert list(map(shorthand, read_melds("111m 123m EEEE"))) == ["111m", "123m", "EEEE"]
    assert read_scores("32,000 25,000, 42,200 800") == read_scores("32000,25000,42200,800")


@pytest.mark.parametrize(
    ("hand", "options", "cause"),
    [
        ("11111m 567p 22p 345s C", {}, r"5 copies of 1m \(5 in the hand\)"),
        ("55550m 567p 22p 345s C", {}, "5 copies of 5m"),
        ("1111m 567p 22p 345s CC", {"dora": "2m"}, "4 in the hand, 1 as a dora indicator"),
        (HAND, {"rivers": ["left:222p"]}, "2 in the hand, 3 in rivers"),
        ("00m 567p 222p 345s 78s C", {}, "2 red 5m"),
        (HAND[:-1], {}, "has 13 tiles, and needs 14 .*--offered"),
        (HAND + "C", {}, "has 15 tiles"),
        (HAND[4:], {}, "has 11 tiles.*--meld"),
        (HAND, {"melds": ["EEE"]}, "14 tiles besides 1 meld, and needs 11"),
        (HAND, {"offered": "2p"}, "needs 13 when a tile is offered"),
        ("234m 567", {}, "567 has no suit"),
        ("234x", {}, "'234x' is not a tile"),
        ("8z", {}, "not 8z"),
        (HAND[4:], {"melds": ["135m"]}, "not a meld"),
        (HAND[4:], {"melds": ["ESW"]}, "not a meld"),
        (HAND, {"turn": 19}, "turns 1 to 18"),
        (HAND, {"turn": 2, "rivers": ["19m"]}, "turn 3 or later"),
        (HAND, {"scores": "25,25,25,25"}, "not four scores"),
        (HAND, {"round": "N1"}, "not a round"),
        (HAND, {"riichi": ["behind"]}, "not a seat"),
        (HAND, {"riichi": ["left:3"], "rivers": ["left:19m"]}, "no tile number 3"),
        (HAND, {"riichi": ["left"], "melds": ["left:EEE"]}, "open"),
        ("123m 567p 22p 345s 79s", {"offered": "8s", "source": "right"}, "with no yaku"),
        (HAND[:-1], {"offered": "1m", "source": "right"}, "only the left player's"),
        (HAND[:-1], {"offered": "6s", "source": "right", "rivers": ["9s"]}, "furiten"),
    ],
)
def test_an_impossible_position_is_refused_with_its_cause(hand, options, cause):
    with pytest.raises(MachiyomiError, match=cause):
        pose(hand, **options)


def test_the_table_is_as_typed():
    problem = pose(
        HAND,
        dora="3p",
        seat="W",
        round="S4-1",
        scores="30000,29000,20000,20000",
        rivers=["right:1m 9p E 5s 3m", "S:9m 1p 1p 8m 8m 4p"],
        riichi=["right:4"],
    )
    seat, table = problem.seat, problem.seat.table
    assert (table.round, table.honba, table.dealer, seat.index) == (7, 1, 3, 1)
    assert (table.scores, table.sticks) == ([29000, 20000, 20000, 30000], 1)
    assert [NAMES[DORA_OF[tile]] for tile in table.indicators] == ["3p"]
    assert table.riichi_turn == [None, None, 3, None]
    assert (len(table.rivers[1]), table.tiles_left) == (5, 47)
    assert shorthand(kinds_in(table.safe(2))) == "138m 49p 5s E"
    assert (len(table.rivers[3]), table.discarded[3]) == (6, 0)
    assert Riichi(1) in problem.moves


def test_an_offered_tile_can_be_called_or_won_on():
    moves = pose(HAND[:-1], offered="6s").moves
    assert {type(move) for move in moves} == {Win, Call, Pass}
    problem = pose("22p 45s 78s C", melds=["PPP"], ankans=["9m"], offered="2p", source="across")
    assert [move.type for move in problem.moves[:-1]] == [CallType.PON]
    assert [meld.type for meld in problem.seat.melds] == [CallType.PON, CallType.ANKAN]


def test_only_the_first_turn_has_its_privileges():
    orphans = "19m 19p 19s ESWN 2468m"
    assert NoWin in map(type, pose(orphans, turn=1).moves)
    assert NoWin not in map(type, pose(orphans, turn=2).moves)
    assert pose("234m 567p 22p 345s 678s").seat.win_value().points == 2700


def test_made_up_tiles_leave_the_hand_alone_whatever_the_order_of_typing():
    generator = random.Random(0)
    for _ in range(150):
        sets = [[low, low + 1, low + 2] for low in generator.sample([0, 3, 6, 10, 13, 19, 23], 4)]
        tiles = [tile for each in sets for tile in each] + [generator.randrange(27, 34)] * 2
        tiles[generator.randrange(3, 14)] = generator.randrange(34)
        options = {"turn": generator.randint(2, 18), "seat": generator.choice("ESWN")}
        if generator.random() < 0.5:
            options |= {"melds": [shorthand(tiles[:3])], "riichi": ["left"]}
            tiles = tiles[3:]
        seat = pose(shorthand(tiles), **options).seat
        generator.shuffle(tiles)
        again = pose(" ".join(NAMES[tile] for tile in tiles), **options).seat
        assert (again.tiles, again.table.history) == (seat.tiles, seat.table.history)

        table, counts = seat.table, count_kinds(tiles)
        assert sorted(seat.tiles) == sorted(tiles)
        assert len(table.rivers[seat.index]) == options["turn"] - 1
        visible, unseen = table.visible(), seat.unseen()
        assert all(visible[kind] + counts[kind] <= 4 for kind in range(34))
        assert not counts[DORA_OF[table.indicators[0]]]
        for tile in tiles:
            distance, useful = acceptance_without(counts, KIND_OF[tile])
            if distance == 0:
                assert not useful & table.safe(seat.index)
                assert all(unseen[k] == 4 - visible[k] - counts[k] for k in kinds_in(useful))
        assert not any(table.safe(other) for other in OTHERS[seat.index])


@pytest.mark.parametrize("turn", [2, 7, 12, 18])
def test_unknown_rivers_are_as_long_as_the_turn_and_hold_nothing_of_the_hand(turn):
    for rivers in ([], ["right:N"]):
        seat = pose(HAND, turn=turn, rivers=rivers).seat
        assert list(map(len, seat.table.rivers)) == [turn, turn - 1, turn - 1, turn - 1]
        thrown = set(b"".join(seat.table.rivers))
        assert thrown.isdisjoint(parse_tiles("234m 2567p 3456789s 7z"))
        assert seat.unseen()[NORTH] == 4 - len(rivers)
