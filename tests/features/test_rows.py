"""Which decisions get a row, and what it says was chosen."""

import re
from collections import defaultdict
from datetime import datetime

import pytest

from machiyomi.crawler.collections import read_logs
from machiyomi.crawler.raw import RawLog
from machiyomi.features.facts import Option, option_of, situation
from machiyomi.features.tables.extraction import TableBuilder
from machiyomi.features.tables.schema import SCHEMAS, SITUATION
from machiyomi.game.errors import IllegalEventError
from machiyomi.game.events import Connection, Discard, Draw, Win
from machiyomi.game.formats import parse_game
from machiyomi.game.mjai import write_mjai
from machiyomi.game.mjlog_writer import write_mjlog
from machiyomi.game.record import Game
from machiyomi.game.replay import replays
from machiyomi.game.table import OTHERS
from machiyomi.game.tiles import kinds_in, mask_of
from support.games import simulated_games, wild_games
from support.inputs import tables_of
from support.scripts import scripted, tile

CHI = 1 << Option.CHI_LOW | 1 << Option.CHI_MIDDLE
HEADER = ("log_id", "date", "room", "dans", "ratings")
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


def decisions_by_the_seats(game):
    """Each decision's table and some of its columns, as the `Seat` of play has them."""

    def row(table, seat, **more):
        known = dict(zip([field.name for field in SITUATION], situation(seat), strict=True))
        return table, known | {"tiles": sorted(seat.tiles)} | more

    for replay, events in replays(game):
        for event in events:
            seat = replay.seats[getattr(event, "seat", 0)]
            if type(event) is not Discard:
                replay.apply(event)
                if type(event) is Draw:
                    for kan in seat.kans():
                        yield row("calls", seat, options=1 << option_of(kan))
                    if seat.can_riichi():
                        yield row("riichi", seat)
                continue
            table, discard = row("discards", seat, forced=replay.table.riichi[seat.index])
            replay.apply(event)
            values = [seat.ron_value(kind) for kind in kinds_in(seat.waits)]
            points = [value.points if value else 0 for value in values]
            yield table, discard | {"shanten": seat.shanten, "waits": seat.waits, "points": points}
            for other in OTHERS[seat.index]:
                if options := {option_of(call) for call in replay.seats[other].claims()}:
                    yield row("calls", replay.seats[other], options=mask_of(options))


def test_the_rows_say_what_a_seat_does_in_play(games):
    check_rows_against_seats(games)


@pytest.mark.parametrize("words", ["m-league,east", "ema,east,swap-calls,no-kan-dora,no-ippatsu"])
def test_the_rows_follow_other_rules(words):
    check_rows_against_seats(wild_games(6, words))


def check_rows_against_seats(games):
    expected = defaultdict(list)
    for game in games:
        for table, row in decisions_by_the_seats(game):
            expected[table].append(row)
    tables = tables_of(games)
    for table in ("discards", "calls", "riichi"):
        assert tables[table].select(list(expected[table][0])).to_pylist() == expected[table]


@pytest.mark.parametrize(("words", "points"), [("tenhou", 48000), ("majsoul", 96000)])
def test_wins_and_labels_follow_the_rules(words, points):
    game = scripted(["19m19p19s1234567z"], "5m . . . 1m> tsumo").game()
    deal, *play, win = game.hands[0]
    game = Game(((deal, *play, Win(win.seat, win.source)),), None, game.rules.changed(words))
    assert rows(game, "discards", "points")[0] == ([points] * 13,)
    assert rows(game, "wins", "points", "yaku") == [(points, ["Kokushi Musou 13-men"])]
    assert rows(game, "games", "rules") == [(words,)]


def test_a_game_has_its_date_room_and_players_from_its_log_and_its_name():
    xml = write_mjlog(simulated_games(1)[0])
    xml = re.sub(r' dan="[^"]*"| rate="[^"]*"| sx="[^"]*"', "", xml)
    xml = re.sub(r'<GO type="\d+"', '<GO type="169"', xml)
    xml = xml.replace("<UN ", '<UN dan="16,17,18,7" rate="2001.5,2100,2200,1500" ', 1)
    game = RawLog("logs/2019030405gm-00a9-0000-0123abcd.xml", xml.encode()).game()
    assert rows(game, "games", *HEADER) == [
        (
            "2019030405gm-00a9-0000-0123abcd",
            datetime(2019, 3, 4, 5),
            "phoenix",
            ["7 dan", "8 dan", "9 dan", "3 kyu"],
            [2001.5, 2100, 2200, 1500],
        )
    ]


def test_a_game_in_xml_and_in_json_has_equal_rows(real_data):
    paths = sorted((real_data / "logs/formats/pairs").glob("*.xml"))
    paths = [path for path in paths if path.stem != "pantheon-west"]  # It contradicts itself.
    xml, json = (
        tables_of(log.game() for log in read_logs([path.with_suffix(suffix) for path in paths]))
        for suffix in (".xml", ".json")
    )
    assert len(xml["games"]) == len(paths) > 0
    finals = zip(*(each["games"]["final_scores"].to_pylist() for each in (xml, json)), strict=True)
    assert all(theirs in (ours, None) for ours, theirs in finals)  # An editor's export has none.
    not_in_both = {"online", "final_scores", *HEADER}
    for name, table in xml.items():
        assert {c for c in table.column_names if table[c] != json[name][c]} <= not_in_both, name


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
        columns = [column for column in schema.names if column not in ("online", *HEADER)]
        assert ours[name].select(columns) == theirs[name].select(columns)
