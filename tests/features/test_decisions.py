"""The view of decisions says what the replay's own table does."""

import duckdb
import pandas as pd
import pytest
from golden.probes import FILES

from machiyomi.features.tables.decisions import read_decisions, scan_decisions
from machiyomi.game.errors import MachiyomiError
from machiyomi.game.events import Discard
from machiyomi.game.replay import replays
from machiyomi.game.tiles import DORA_OF, NAMES, in_order, kinds_in, spell
from support.inputs import shard_of
from support.samples import telling_hands
from support.scripts import scripted


def described(seat, discard):
    table = seat.table
    riichi = table.riichi_turn
    row = {
        "sticks": table.sticks,
        "seat_wind": ("East", "South", "West", "North")[table.seat_wind(seat.index)],
        "dora": spell(DORA_OF[tile] for tile in table.indicators),
        "tiles": spell(in_order(seat.tiles)),
        "drawn": None if seat.drawn is None else NAMES[seat.drawn],
        "tile": NAMES[discard.tile],
        "left_safe": spell(kinds_in(table.safe((seat.index + 3) % 4))),
    }
    for offset, prefix in enumerate(("", "right_", "across_", "left_")):
        other = (seat.index + offset) % 4
        melds = (f"{meld.type.name.lower()} {spell(meld.tiles)}" for meld in table.melds[other])
        row[f"{prefix}score"] = table.scores[other]
        row[f"{prefix}melds"] = ", ".join(melds)
        row[f"{prefix}river"] = spell(table.rivers[other])
        row[f"{prefix}riichi_turn"] = riichi[other]
    return row


def test_a_discard_has_the_position_that_its_seat_saw(games, tmp_path):
    hands, expected = telling_hands(games, each=4), []
    for game in hands:
        for replay, events in replays(game):
            for event in events:
                if type(event) is Discard:
                    expected.append(described(replay.seats[event.seat], event))
                replay.apply(event)
    shard_of(hands, tmp_path)
    assert scan_decisions(tmp_path, columns=list(expected[0])).read_all().to_pylist() == expected
    assert any(row["right_riichi_turn"] for row in expected)
    assert any("kakan" in row["melds"] for row in expected)


def test_calls_are_named(tmp_path):
    hands = ["19m19p19s1234566z", "245m147p147s1234z", "33m258p258s12347z", "45m234567p23466s"]
    shard_of([scripted(hands, "3m 2pon:33m >1z 8p 6m 3ron").game()], tmp_path)
    view = scan_decisions(tmp_path, "calls", ["round", "tile", "options", "choice"]).read_all()
    assert [tuple(row.values()) for row in view.to_pylist()[:2]] == [
        ("East 1", "3m", "chi_low chi_middle", None),
        ("East 1", "3m", "pon", "pon"),
    ]


@pytest.mark.parametrize("table", ["discards", "calls", "riichi"])
def test_tables_of_version_1_open_in_pandas_and_duckdb(table):
    folder = FILES / "tables"
    frame, stored = read_decisions(str(folder), table), pd.read_parquet(folder / table)
    assert set(stored) < set(frame)
    assert frame.turn.equals(stored.turn)
    view = scan_decisions(folder, table)
    query = duckdb.from_arrow(view).aggregate("count(*), count(left_riichi_turn)")
    assert query.fetchall() == [(len(stored), frame.left_riichi_turn.count())]
    halves = [read_decisions(folder, table, ["dora"], part) for part in (range(50), range(50, 100))]
    assert 0 < len(halves[0]) == len(stored) - len(halves[1]) < len(stored)
    assert list(read_decisions(folder, table, buckets=range(0))) == list(frame)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((None,), "the path of a folder"),
        ((FILES / "tables", "calls", 3), "a list of columns"),
        ((FILES,), "no tables here"),
        ((FILES / "tables", "wins"), "no table of decisions"),
        ((FILES / "tables", "calls", ["ura"]), "has no 'ura'"),
    ],
)
def test_bad_arguments_are_named(arguments, cause):
    with pytest.raises(MachiyomiError, match=cause):
        read_decisions(*arguments)
