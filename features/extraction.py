"""Games in, Arrow tables out."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from machiyomi.features.facts import ACTION_COLUMNS
from machiyomi.features.labels import Truth, TruthList
from machiyomi.features.rows import Row, Rows, rows_of
from machiyomi.features.schema import OPPONENTS, SCHEMAS, SHAPE_COLUMNS
from machiyomi.game.record import Game

_GAMES_A_BATCH = 16
"""Rows become columns while they are still in the processor's cache."""


class TableBuilder:
    def __init__(self) -> None:
        self._batches = {name: [schema.empty_table()] for name, schema in SCHEMAS.items()}
        self._rows, self._truths = Rows(), TruthList()

    def add(self, game: Game, source: str) -> None:
        """Replays and verifies `game`. If that raises IllegalEventError, nothing is added."""
        self._rows.extend(rows_of(game, source, self._truths))
        if len(self._rows.games) == _GAMES_A_BATCH:
            self._flush()

    def tables(self) -> dict[str, pa.Table]:
        self._flush()
        return {name: pa.concat_tables(batches) for name, batches in self._batches.items()}

    def _flush(self) -> None:
        rows = self._rows
        if not rows.games:
            return
        columns = {
            name: _columns(getattr(rows, name), SCHEMAS[name])
            for name in ("games", "hands", "wins", "calls", "riichi")
        }
        columns["actions"] = _action_columns(rows.actions, columns["hands"])
        columns["discards"] = _discard_columns(rows.discards, self._truths.truths)
        for name, schema in SCHEMAS.items():
            self._batches[name].append(pa.table(columns[name], schema=schema))
        self._rows, self._truths = Rows(), TruthList()


def _columns(rows: list[Row], schema: pa.Schema) -> dict[str, Any]:
    values = list(zip(*rows, strict=True)) or [()] * len(schema)
    return {
        field.name: _array(each, field.type) for field, each in zip(schema, values, strict=True)
    }


def _array(values: Sequence[Any], type_: pa.DataType) -> pa.Array:
    if type_ != pa.list_(pa.int8()) or not values:
        return pa.array(values, type_)
    # Lists of tiles arrive as bytes, whose Arrow layout is the same.
    _, offsets, data = pa.array(values, pa.binary()).buffers()
    tiles = pa.Array.from_buffers(pa.int8(), data.size, [None, data])
    return pa.ListArray.from_buffers(type_, len(values), [None, offsets], children=[tiles])


def _action_columns(actions: list[bytearray], hands: dict[str, Any]) -> dict[str, Any]:
    lengths = np.array([len(hand) for hand in actions]) // len(ACTION_COLUMNS)
    values = np.frombuffer(b"".join(actions), np.int8).reshape(-1, len(ACTION_COLUMNS))
    columns = {key: np.repeat(hands[key].to_numpy(), lengths) for key in ("game", "hand")}
    columns["step"] = np.arange(len(values)) - np.repeat(np.cumsum(lengths) - lengths, lengths)
    for name, column in zip(ACTION_COLUMNS, values.T, strict=True):
        columns[name] = column.astype(SCHEMAS["actions"].field(name).type.to_pandas_dtype())
    return columns


def _discard_columns(rows: list[Row], truths: list[Truth]) -> dict[str, Any]:
    schema = SCHEMAS["discards"]
    given = list(schema)[: schema.get_field_index("shanten") + 1]
    values = list(zip(*rows, strict=True)) or [()] * (len(given) + 10)
    columns = {
        field.name: _array(each, field.type) for field, each in zip(given, values, strict=False)
    }
    flags = np.array([np.frombuffer(bytes(each), bool) for each in values[len(given) : -4]])
    own, *opponents = (np.array(each, np.int32) for each in values[-4:])

    all_waits, all_with_yaku, all_points, all_shapes = zip(*truths, strict=True)
    waits, with_yaku, shapes = (
        np.array(x, np.int64) for x in (all_waits, all_with_yaku, all_shapes)
    )
    points = pa.array(all_points, pa.list_(pa.int32()))
    columns |= {"waits": waits[own], "points": points.take(own)}
    columns |= dict(zip(SHAPE_COLUMNS, shapes.T[:, own], strict=True))
    for place, (side, truth) in enumerate(zip(OPPONENTS, opponents, strict=True)):
        furiten = waits[truth] & columns[f"{side}_safe"].to_numpy() != 0
        columns |= {
            f"{side}_riichi": flags[place],
            f"{side}_open": ~flags[3 + place],
            f"{side}_tenpai": truth != 0,
            f"{side}_waits": waits[truth],
            f"{side}_furiten": furiten,
            f"{side}_ron": np.where(furiten, 0, with_yaku[truth]),
            f"{side}_points": points.take(truth),
        }
    return columns
