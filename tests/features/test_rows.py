"""Which decisions get a row, and what it says was chosen."""

import pytest

from machiyomi.features.facts import Option
from machiyomi.features.tables.extraction import TableBuilder
from machiyomi.features.tables.schema import SCHEMAS
from machiyomi.game.errors import IllegalEventError
from machiyomi.game.events import Connection
from machiyomi.game.formats import parse_game
from machiyomi.game.formats.mjai import write_mjai
from machiyomi.game.record import Game
from support.games import simulated_games
from support.inputs import tables_of
from support.scripts import scripted, tile

CHI = 1 << Option.CHI_LOW | 1 << Option.CHI_MIDDLE
PON = 1 << Option.PON
# Seat 1 can chi 3m in two ways and seat 2 can pon it; seat 3 waits on 3m and 6m.
CLAIMS = ["19m19p19s1234566z", "245m147p147s1234z", "33m258p258s12347z", "45m234567p23466s"]


def rows(hand, table, *columns):
    game = hand if isinstance(hand, Game) else hand.game()
    return [tuple(row[name] for name in columns) for row in tables_of([game])[table].to_pylist()]


@pytest.mark.parametrize(
    ("answer", "chi", "pon"),
    [
        ("9p 9p 8p>8p 6m 3ron", (-1, False), (-1, False)),
        ("1chi:45m >1z 9p 8p 6m 3ron", (Option.CHI_LOW, False), (-1, False)),
        ("1chi:24m >1z 9p 8p 6m 3ron", (Option.CHI_MIDDLE, False), (-1, False)),
        ("2pon:33m >1z 8p 6m 3ron", (-1, True), (Option.PON, False)),
        ("3ron", (-1, True), (-1, True)),
    ],
)
def test_a_call_is_made_declined_or_preempted(answer, chi, pon):
    found = rows(
        scripted(CLAIMS, f"3m {answer}"), "calls", "seat", "tile", "options", "choice", "preempted"
    )
    assert found[:2] == [(1, tile("3m"), CHI, *chi), (2, tile("3m"), PON, *pon)]


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("5z>5z . . . 3s> tsumo", [(False, False), (False, True)]),
        ("5z>*5z . . . 3s> tsumo", [(True, False)]),
    ],
)
def test_riichi_is_declared_declined_or_preempted(script, expected):
    hand = scripted(["123456789m11p12s"], script)
    assert rows(hand, "riichi", "declared", "preempted") == expected


def test_each_kan_on_the_seat_s_own_turn_is_a_decision():
    hand = scripted(["1111m222p789s333z"], "2p> ankan:2222p dora:1z 2m .*68 end")
    found = rows(hand, "calls", "seat", "source", "tile", "options", "choice", "preempted")
    ankan = 1 << Option.ANKAN
    assert [row[2:] for row in found if row[:2] == (0, 0)][:3] == [
        (tile("1m"), ankan, -1, True),
        (tile("2p"), ankan, Option.ANKAN, False),
        (tile("1m"), ankan, -1, False),
    ]


def test_an_absent_seat_is_marked_from_its_decision_until_it_returns():
    game = scripted(CLAIMS, "3m 9p 9p 8p 8s 7p 6m 3ron").game()
    deal, *play = game.hands[0]
    play[10:10] = [Connection(1, online=True)]
    play[2:2] = [Connection(1, online=False)]  # While it is being offered the chi.
    game = Game(((deal, *play),), None)
    assert rows(game, "calls", "seat", "online")[:2] == [(1, False), (2, True)]
    assert [on for seat, on in rows(game, "discards", "seat", "online") if seat == 1] == [
        False,
        True,
    ]


def test_a_hand_s_outcome_counts_the_riichi_stick():
    hand = scripted(["123456789m11p12s"], "5z>*5z .*69 end", sticks=1)
    assert rows(hand, "hands", "outcome", "deltas", "riichi", "sticks") == [
        ("exhausted", [2000, -1000, -1000, -1000], [True, False, False, False], 1)
    ]


def test_a_game_without_a_single_discard():
    tables = tables_of([scripted(["123456789m11p12s"], "3s> tsumo").game()])
    assert (len(tables["discards"]), tables["wins"]["points"].to_pylist()) == (0, [48000])


def test_a_game_that_fails_late_leaves_no_row():
    good, bad = simulated_games(2)
    builder = TableBuilder()
    with pytest.raises(IllegalEventError, match="final scores"):
        builder.add(Game(bad.hands, (25000,) * 4), "a test")
    builder.add(good, "a test")
    assert builder.tables() == tables_of([good])


def test_the_tables_are_the_same_from_mjai_and_have_their_schemas(games):
    ours = tables_of(games)
    theirs = tables_of([parse_game(write_mjai(game)) for game in games])
    for name, schema in SCHEMAS.items():
        assert ours[name].schema.equals(schema, check_metadata=True)
        columns = [column for column in schema.names if column != "online"]
        assert ours[name].select(columns) == theirs[name].select(columns)
