"""Games in, Arrow tables out."""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from machiyomi.common.compiling import compiled
from machiyomi.features.tables.records import DiscardRows, Tiles
from machiyomi.features.tables.rows import Row, RowBuffer, rows_of
from machiyomi.features.tables.schema import OPPONENTS, SCHEMAS, SHAPE_COLUMNS
from machiyomi.features.tables.turns import follow
from machiyomi.game.record import Game

_GAMES_A_BATCH = 100


class TableBuilder:
    def __init__(self) -> None:
        self._batches = {name: [schema.empty_table()] for name, schema in SCHEMAS.items()}
        self._rows = RowBuffer()

    def add(self, game: Game, source: str) -> None:
        """Replays and verifies `game`. If that raises IllegalEventError, nothing is added."""
        self._rows.extend(rows_of(game, source))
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
        records = follow(rows.deals, rows.events)
        for name in ("actions", "discards", "calls", "riichi"):
            columns[name] = _fields(records[name], SCHEMAS[name])
        columns["discards"] |= _discard_columns(records["discards"], records["truths"])
        for name, schema in SCHEMAS.items():
            self._batches[name].append(pa.table(columns[name], schema=schema))
        self._rows = RowBuffer()


def _columns(rows: list[Row], schema: pa.Schema) -> dict[str, Any]:
    values = list(zip(*rows, strict=True)) or [()] * len(schema)
    return {
        field.name: pa.array(each, field.type) for field, each in zip(schema, values, strict=True)
    }


def _fields(records: NDArray[np.void], schema: pa.Schema) -> dict[str, Any]:
    """The columns that are fields of the records."""
    return {
        name: _first(records, name) if name == "tiles" else np.ascontiguousarray(records[name])
        for name in schema.names
        if name in (records.dtype.names or ())
    }


def _first(records: NDArray[np.void], name: str) -> pa.Array:
    """Lists of the first `length` values of a field."""
    sizes, values = records["length"], records[name]
    return _lists(sizes, values[np.arange(values.shape[1], dtype=sizes.dtype) < sizes[:, None]])


def _discard_columns(records: NDArray[np.void], truths: NDArray[np.void]) -> dict[str, Any]:
    """Those that are not fields of the records."""
    own, *others = np.ascontiguousarray(records["truths"].T)
    river, *rivers = _rivers(records)
    waits, with_yaku = truths["waits"].copy(), truths["with_yaku"].copy()
    points = _first(truths, "points")
    columns = {"river": river, "waits": waits.take(own), "points": points.take(own)}
    columns |= dict(zip(SHAPE_COLUMNS, truths["shapes"].T.take(own, axis=1), strict=True))
    for offset, (side, truth) in enumerate(zip(OPPONENTS, others, strict=True), 1):
        its_waits = waits.take(truth)
        furiten = its_waits & records[f"{side}_safe"] != 0
        columns |= {
            f"{side}_river": rivers[offset - 1],
            f"{side}_riichi": records["in_riichi"][:, offset] != 0,
            f"{side}_open": records["open"][:, offset] != 0,
            f"{side}_tenpai": truth != 0,
            f"{side}_waits": its_waits,
            f"{side}_furiten": furiten,
            f"{side}_ron": with_yaku.take(truth) * ~furiten,
            f"{side}_points": points.take(truth),
        }
    return columns


def _rivers(records: NDArray[np.void]) -> list[pa.Array]:
    """The four rivers before each discard, from the discarder round to its left."""
    sizes = np.ascontiguousarray(records["river_lengths"].T)
    tiles = np.empty((4, sizes.sum(1).max()), np.int8)
    _write_rivers(records, tiles)
    return [_lists(each, river[: each.sum()]) for each, river in zip(sizes, tiles, strict=True)]


@compiled
def _write_rivers(discards: DiscardRows, out: Tiles) -> None:
    rivers, ends = np.empty((4, 128), np.int8), np.zeros(4, np.int64)
    for row in discards:
        for offset in range(4):
            seat, end, length = row.seat + offset & 3, ends[offset], row.river_lengths[offset]
            for turn in range(length):
                out[offset, end + turn] = rivers[seat, turn]
            ends[offset] += length
        rivers[row.seat, row.turn] = row.tile


def _lists(sizes: NDArray[Any], values: NDArray[Any]) -> pa.Array:
    return pa.ListArray.from_arrays(np.append(0, sizes.cumsum()).astype(np.int32), values)
