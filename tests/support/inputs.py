"""Every model input of every decision, by the trainers' route and by the bot's.

Both give a dict from `Key` to named arrays.
"""

from collections import defaultdict
from dataclasses import asdict
from typing import NamedTuple

import numpy as np
import pyarrow.parquet as pq

from machiyomi.agent.bundle import load_bundle
from machiyomi.agent.legacy.discards import discard_inputs
from machiyomi.agent.opponents import OpponentModel, assess, every_pair
from machiyomi.features.arrays import mask_bits
from machiyomi.features.facts import option_of
from machiyomi.features.inputs.choices import call_inputs, riichi_inputs
from machiyomi.features.inputs.positions import Positions
from machiyomi.features.inputs.risks import Risks
from machiyomi.features.inputs.turns import discards_of, turn_inputs
from machiyomi.features.tables.extraction import TableBuilder
from machiyomi.features.tables.shards import Shard
from machiyomi.game.events import Call, Discard, Draw, Riichi
from machiyomi.game.mjai import messages, read_event, read_rules, write_event
from machiyomi.game.tiles import KIND_OF
from machiyomi.game.view import View, masked
from machiyomi.models.examples import Turns, last_discards, readings, rivers


class Key(NamedTuple):
    table: str
    game: int
    """Its place in the list of games."""
    hand: int
    seat: int
    step: int
    tile: int = -1


def tables_of(games):
    builder = TableBuilder()
    for game in games:
        builder.add(game, "a test")
    return builder.tables()


def shard_of(games, folder):
    for name, table in tables_of(games).items():
        (folder / name).mkdir(parents=True, exist_ok=True)
        pq.write_table(table, folder / name / "0.parquet")
    return Shard(folder, "0.parquet")


def from_tables(games, folder, wanted=lambda key: True):
    shard, models, inputs = shard_of(games, folder), load_bundle(), {}
    read = readings(models, shard)
    for table in ("discards", "calls", "riichi"):
        rows = getattr(shard, table)
        tiles = rows["tile"] if table == "calls" else np.full(len(rows), -1)
        columns = shard.game_of(rows), rows["hand"], rows["seat"], rows["step"], tiles
        keys = [Key(table, *map(int, values)) for values in zip(*columns, strict=True)]
        assert len(set(keys)) == len(keys)
        kept = np.flatnonzero([wanted(key) for key in keys])
        if len(kept):
            positions = shard.positions(rows)[kept]
            risks = assess(models, positions, read[last_discards(shard, positions)])
            options = rows["options"][kept] if table == "calls" else None
            expanded = _expand(table, positions, risks, tiles[kept], options)
            inputs |= zip([keys[row] for row in kept], expanded, strict=True)
    order, (planes, facts) = Turns(shard).of(rivers(shard))
    discards = shard.discards
    columns = shard.game_of(discards), discards["hand"], discards["seat"], discards["step"]
    for place in zip(*(order >= 0).nonzero(), strict=True):
        key = Key("turns", *(int(column[order[place]]) for column in columns))
        if wanted(key):
            inputs[key] = {"planes": planes[place], "facts": facts[place]}
    return inputs


def from_masked_mjai(games, seats=lambda game: range(4), wanted=lambda key: True):
    inputs = {}
    for number, game in enumerate(games):
        start, *rest = messages(game)
        events = [event for event in map(read_event, rest) if event]
        for index in seats(number):
            view, model = View(index, read_rules(start)), OpponentModel(load_bundle())
            hand, seat = -1, None
            for event in events:
                if type(event) is Discard and event.seat == index:
                    key = Key("discards", number, hand, index, len(seat.table.history))
                    inputs |= _decision(key, seat, model, wanted)
                view.apply(read_event(write_event(masked(event, index))))
                hand, seat = hand + (view.seat is not seat), view.seat
                if type(event) is Discard and event.seat != index:
                    key = Key("turns", number, hand, event.seat, 0)
                    inputs |= _last_turn(key, seat, wanted)
                if type(event) in (Draw, Discard):
                    key = Key("", number, hand, index, len(seat.table.history))
                    inputs |= _choices(key, seat, model, wanted)
    return inputs


def assert_same(ours, theirs):
    assert ours.keys() == theirs.keys()
    for key, arrays in ours.items():
        assert arrays.keys() == theirs[key].keys()
        for name, values in arrays.items():
            other = theirs[key][name]
            assert values.shape == other.shape, (key, name)
            if not np.array_equal(values, other):  # A batch's size can change a sum's rounding.
                assert np.allclose(values, other, rtol=1e-3, atol=1e-5), (key, name)


def _choices(key, seat, model, wanted):
    moves, options, inputs = seat.legal_moves(), defaultdict(int), {}
    for call in (move for move in moves if type(move) is Call):
        tile = KIND_OF[call.tile] if call.source == call.seat else call.tile
        options[tile] |= 1 << option_of(call)
    for tile, bits in options.items():
        inputs |= _decision(key._replace(table="calls", tile=tile), seat, model, wanted, bits)
    if Riichi(seat.index) in moves:
        inputs |= _decision(key._replace(table="riichi"), seat, model, wanted)
    return inputs


def _decision(key, seat, model, wanted, options=0):
    if not wanted(key):
        return {}
    positions = Positions.of(seat)
    risks = model.risks([seat], positions)
    return {key: _expand(key.table, positions, risks, np.array([key.tile]), np.array([options]))[0]}


def _last_turn(key, seat, wanted):
    positions = Positions.of(seat)
    index = discards_of(positions.actions)[-1:]
    key = key._replace(step=int(index[0]))
    hand = positions.start, positions.dealer, positions.round
    planes, facts = turn_inputs(positions.actions, index, *hand)
    return {key: {"planes": planes[0], "facts": facts[0]}} if wanted(key) else {}


def _expand(table, positions, risks, tiles, options):
    size, danger = len(positions), every_pair(positions)
    arrays = {f"risk {name}": values for name, values in asdict(risks).items()}
    for name, values in danger._asdict().items():
        arrays[f"danger {name}"] = values.reshape(size, 3, *values.shape[1:])
    risks, by_option = _exact_risks(arrays), {}
    if table == "discards":
        arrays |= discard_inputs(positions, risks)._asdict()
    elif table == "riichi":
        arrays |= riichi_inputs(positions, risks)
    else:
        row, option = mask_bits(options).nonzero()
        by_option = call_inputs(positions, risks, row, tiles[row], option)
    return [
        {name: values[each] for name, values in arrays.items()}
        | {name: values[row == each] for name, values in by_option.items()}
        for each in range(size)
    ]


def _exact_risks(arrays):
    """Stands in for the networks' output, whose rounding could tip a threshold or a tie."""
    tenpai = np.where(arrays["danger riichi"], 1, [0.25, 0.125, 0.5]).astype(np.float32)
    ron = arrays["danger can_ron"] * tenpai[..., None] / 16
    return Risks(tenpai, ron, 4096 + 2048 * tenpai)
