"""Games in, Arrow tables out."""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from machiyomi.features.arrays import WIDTH, mask_bits, ranges
from machiyomi.features.facts import ACTION_COLUMNS
from machiyomi.features.tables.labels import Truth, TruthList
from machiyomi.features.tables.rows import RECORDS, Row, RowBuffer, rows_of
from machiyomi.features.tables.schema import OPPONENTS, SCHEMAS, SHAPE_COLUMNS
from machiyomi.game.record import Game

_GAMES_A_BATCH = 25
"""Rows become columns while they are still in the processor's cache."""


class TableBuilder:
    def __init__(self) -> None:
        self._batches = {name: [schema.empty_table()] for name, schema in SCHEMAS.items()}
        self._rows, self._truths = RowBuffer(), TruthList()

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
            for name in ("games", "hands", "wins")
        }
        columns["actions"] = _action_columns(rows.actions, columns["hands"])
        records = {name: np.frombuffer(getattr(rows, name), RECORDS[name]) for name in RECORDS}
        columns |= {name: _decision_columns(records[name], SCHEMAS[name]) for name in RECORDS}
        columns["discards"] |= _discard_columns(records["discards"], self._truths.truths)
        for name, schema in SCHEMAS.items():
            self._batches[name].append(pa.table(columns[name], schema=schema))
        self._rows, self._truths = RowBuffer(), TruthList()


def _columns(rows: list[Row], schema: pa.Schema) -> dict[str, Any]:
    values = list(zip(*rows, strict=True)) or [()] * len(schema)
    return {
        field.name: pa.array(each, field.type) for field, each in zip(schema, values, strict=True)
    }


def _decision_columns(records: NDArray[np.void], schema: pa.Schema) -> dict[str, Any]:
    columns: dict[str, Any] = {
        name: np.ascontiguousarray(records[name])
        for name in schema.names
        if name in (records.dtype.names or ())
    }
    sizes, tiles = columns["tiles"][:, 0], columns["tiles"][:, 1:]
    return columns | {"tiles": _hands(sizes, tiles[np.arange(14) < sizes[:, None]])}


def _hands(sizes: NDArray[Any], tiles: NDArray[np.int8]) -> pa.Array:
    """Lists of `sizes` from `tiles`, each sorted."""
    keys = np.arange(len(sizes), dtype=np.int32).repeat(sizes) << 6 | tiles
    return _lists(sizes, (np.sort(keys) & 63).astype(np.int8))


def _action_columns(actions: list[bytearray], hands: dict[str, Any]) -> dict[str, Any]:
    lengths = np.array([len(hand) for hand in actions]) // len(ACTION_COLUMNS)
    values = np.frombuffer(b"".join(actions), np.int8).reshape(-1, len(ACTION_COLUMNS))
    columns = {key: np.repeat(hands[key].to_numpy(), lengths) for key in ("game", "hand")}
    columns["step"] = ranges(np.zeros_like(lengths), lengths)
    for name, column in zip(ACTION_COLUMNS, values.T, strict=True):
        columns[name] = column.astype(SCHEMAS["actions"].field(name).type.to_pandas_dtype())
    return columns


def _discard_columns(records: NDArray[np.void], truths: list[Truth]) -> dict[str, Any]:
    """Those that are not fields of the records."""
    each_row, seats = np.arange(len(records)), records["seat"]
    columns: dict[str, Any] = {"forced": records["in_riichi"][each_row, seats] & ~records["riichi"]}
    columns["river"], *rivers = _rivers(records)

    waits, points, shapes = zip(*truths, strict=True)
    point_lists = pa.array(points, pa.list_(pa.int32()))
    pays = mask_bits(np.array(waits))
    pays[pays.nonzero()] = point_lists.flatten().to_numpy() > 0
    masks = np.column_stack([waits, pays @ (1 << np.arange(WIDTH)), shapes])
    own = records["truths"][each_row, seats]
    columns |= {"waits": masks[own, 0], "points": point_lists.take(own)}
    columns |= {name: masks[own, 2 + shape] for shape, name in enumerate(SHAPE_COLUMNS)}
    for offset, side in enumerate(OPPONENTS, 1):
        opponent = each_row, (seats + offset) % 4
        truth = records["truths"][opponent]
        furiten = masks[truth, 0] & records[f"{side}_safe"] != 0
        columns |= {
            f"{side}_river": rivers[offset - 1],
            f"{side}_riichi": records["in_riichi"][opponent],
            f"{side}_open": ~records["closed"][opponent],
            f"{side}_tenpai": truth != 0,
            f"{side}_waits": masks[truth, 0],
            f"{side}_furiten": furiten,
            f"{side}_ron": np.where(furiten, 0, masks[truth, 1]),
            f"{side}_points": point_lists.take(truth),
        }
    return columns


def _rivers(records: NDArray[np.void]) -> list[pa.Array]:
    """The four rivers before each discard, from the discarder round to its left."""
    each_row, seats = np.arange(len(records)), records["seat"]
    starts_hand = (np.diff(records["hand"], prepend=-1) | np.diff(records["game"], prepend=-1)) != 0
    hand_start = np.maximum.accumulate(np.where(starts_hand, each_row, 0))
    # With the discards sorted by seat, a river is a slice; `before` counts the way to each row.
    by_seat = seats[:, None] == np.arange(4)
    totals = by_seat.sum(0)
    before = by_seat.cumsum(0) - by_seat + (totals.cumsum() - totals)
    tiles = records["tile"][np.argsort(seats, kind="stable")]
    rivers = []
    for offset in range(4):
        owner = (seats + offset) % 4
        first, end = before[hand_start, owner], before[each_row, owner]
        rivers.append(_lists(end - first, tiles[ranges(first, end - first)]))
    return rivers


def _lists(sizes: NDArray[Any], values: NDArray[np.int8]) -> pa.Array:
    return pa.ListArray.from_arrays(np.append(0, sizes.cumsum()).astype(np.int32), values)
