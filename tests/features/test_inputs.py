"""What the inputs say about positions that can be checked by eye, and against the seat state."""

import numpy as np
import pyarrow.parquet as pq
import pytest

from machiyomi.agent.legacy.discards import discard_inputs
from machiyomi.agent.opponents import every_pair
from machiyomi.features.arrays import mask_bits
from machiyomi.features.facts import Option
from machiyomi.features.inputs.choices import call_inputs, riichi_inputs
from machiyomi.features.inputs.positions import Positions
from machiyomi.features.inputs.risks import Risks
from machiyomi.features.inputs.turns import discards_of, turn_inputs
from machiyomi.features.tables.shards import Shard, TablesError, shard_names
from machiyomi.game.events import Call
from machiyomi.game.replay import replays
from machiyomi.game.tiles import DORA_OF, count_kinds, parse_tiles
from support.games import simulated_games
from support.inputs import shard_of
from support.samples import telling_hands
from support.scripts import scripted, tile


def test_no_real_wait_or_ron_is_ever_ruled_out(games, tmp_path):
    shard = shard_of(games, tmp_path)
    waits, ron, safe = (shard.discards.sides(name) for name in ("waits", "ron", "safe"))
    rows = np.flatnonzero(waits.any(1))
    inputs = every_pair(shard.positions(shard.discards)[rows])
    waits, ron, safe = (mask_bits(each[rows].ravel()) for each in (waits, ron, safe))
    assert ron.sum() > 1000
    assert inputs.can_wait[waits].all()
    assert inputs.can_ron[ron].all()
    assert not inputs.can_ron[safe].any()
    assert not inputs.can_ron[:, :34][~safe[:, :34]].all()


def test_the_arrays_count_what_the_seat_counts(games):
    for game in telling_hands(games):
        for replay, events in replays(game):
            for event in events:
                replay.apply(event)
                if type(event) is Call or event is events[-1]:
                    seat = replay.seats[len(replay.table.history) % 4]
                    positions = Positions.of(seat)
                    public, dora = positions.public, [DORA_OF[i] for i in seat.table.indicators]
                    melded = count_kinds(each for meld in seat.melds for each in meld.tiles)
                    assert positions.unseen[0, :34].tolist() == list(seat.unseen())
                    assert public.melded[0, 0, :34].tolist() == list(melded)
                    assert public.dora[0, :34].tolist() == list(count_kinds(dora))


def test_the_candidates_are_the_legal_kinds():
    seat = scripted(["", "34560m1199p1177z"], "2m 1chi:34m").seen_by(1)
    kinds = discard_inputs(Positions.of(seat), Risks.none(1)).kinds[0]
    assert kinds[kinds >= 0].tolist() == parse_tiles("6m19p17z")


def test_the_columns_of_a_pon_that_makes_tenpai():
    seat = scripted(["", "123406m99p78s177z"], "7z").seen_by(1)
    columns = call_inputs(
        Positions.of(seat),
        Risks.none(1),
        *(np.array([each]) for each in (0, tile("7z"), Option.PON)),
    )
    expected = {
        "before_shanten": 1,
        "after_shanten": 0,
        "value_honour": 1,
        "copies_left": 1,
        "after_acceptance": 7,  # 6s and 9s, less the indicator.
        "after_live_with_yaku": 7,
        "after_to_open_yaku": 0,
        "after_dora": 1,
    }
    assert {name: columns[name].item() for name in expected} == expected


def test_the_columns_of_a_pinfu_tenpai():
    seat = scripted(["123456m99p23478s"], "1z>", dora="8p").seen_by(0)
    columns = riichi_inputs(Positions.of(seat), Risks.none(1))
    expected = {"acceptance": 8, "dora": 2, "han": 3, "furiten": 0, "throws_drawn": 1}
    assert {name: columns[name].item() for name in expected} == pytest.approx(expected)


def test_a_tile_that_passed_a_riichi_stays_safe_when_the_riichi_tile_comes_again():
    def last_facts(again):
        hands = ["123456789m11p12s", "19m19p19s1234566z"]
        seat = scripted(hands, f"7z>*7z 4p 8p 8p {again} 4p").seen_by(2)
        positions = Positions.of(seat)
        hand = positions.start, positions.dealer, positions.round
        return turn_inputs(positions.actions, discards_of(positions.actions)[-1:], *hand).facts

    assert last_facts("7z").tolist() == last_facts("5z").tolist()


def test_a_shard_gives_only_its_buckets_games(tmp_path):
    games = simulated_games(3)
    whole = shard_of(games, tmp_path)
    part = Shard(tmp_path, "0.parquet", range(games[1].bucket, games[1].bucket + 1))
    assert part.games["game"].tolist() == [games[1].id]
    rows = np.flatnonzero(whole.discards["game"] == games[1].id)
    ours, theirs = part.positions(part.discards), whole.positions(whole.discards)[rows]
    assert np.array_equal(every_pair(ours).planes, every_pair(theirs).planes)


def test_tables_that_cannot_be_used_get_a_reason(tmp_path):
    with pytest.raises(TablesError, match="no tables here"):
        shard_names(tmp_path)
    shard = shard_of(simulated_games(1), tmp_path)
    (tmp_path / "calls/0.parquet").write_bytes(b"PAR1 cut short")
    with pytest.raises(TablesError, match=r"calls/0\.parquet: cannot be read"):
        len(shard.calls)
    path = tmp_path / "riichi/0.parquet"
    pq.write_table(
        pq.read_table(path).replace_schema_metadata({"machiyomi.tables_version": "0"}), path
    )
    with pytest.raises(TablesError, match="tables of version 0"):
        len(shard.riichi)
