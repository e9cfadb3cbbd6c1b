"""Reads extracted tables back, a shard at a time, as the arrays that inputs are expanded from."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from machiyomi.features.arrays import Array
from machiyomi.features.facts import ACTION_COLUMNS
from machiyomi.features.inputs.positions import Positions
from machiyomi.features.tables.schema import OPPONENTS, SCHEMAS, TABLES_VERSION, upgraded
from machiyomi.game.errors import MachiyomiError

ALL_BUCKETS = range(100)


class TablesError(MachiyomiError):
    """A folder that does not hold tables that can be read."""


def shard_names(folder: Path) -> list[str]:
    names = sorted(path.name for path in folder.glob("games/*.parquet"))
    if not names:
        raise TablesError(f"{folder}: no tables here; `machiyomi extract` writes them")
    return names


def read_table(folder: Path, table: str, shard: str, columns: Sequence[str]) -> pa.Table:
    path = folder / table / shard
    try:
        with pq.ParquetFile(path) as file:
            version = (file.schema_arrow.metadata or {}).get(b"machiyomi.tables_version", b"none")
            if version.decode() not in map(str, range(1, TABLES_VERSION + 1)):
                raise TablesError(
                    f"{path}: tables of version {version.decode()}, and this machiyomi reads "
                    f"up to {TABLES_VERSION}; run `machiyomi extract` into another folder"
                )
            if version == b"1" and not set(columns) <= set(file.schema_arrow.names):
                return upgraded(file.read(use_threads=False), table).select(columns)
            return file.read(list(columns), use_threads=False)
    except (pa.ArrowException, OSError) as error:
        raise TablesError(
            f"{path}: cannot be read ({error}); run `machiyomi extract` again"
        ) from error


class Rows:
    """The rows of one table that belong to a shard's chosen games."""

    def __init__(self, table: pa.Table) -> None:
        self.table = table
        self._arrays: dict[str, Array] = {}

    def __len__(self) -> int:
        return len(self.table)

    def __getitem__(self, name: str) -> Array:
        if name not in self._arrays:
            self._arrays[name] = self.table[name].to_numpy()
        return self._arrays[name]

    def sides(self, name: str) -> Array:
        """(rows, 3): the column of that name for each opponent."""
        return np.column_stack([self[f"{side}_{name}"] for side in OPPONENTS])

    def lists(self, name: str) -> tuple[Array, Array]:
        """A list column as each value's row, and the values."""
        lists = self.table[name].combine_chunks()
        return lists.value_parent_indices().to_numpy(), np.asarray(lists.flatten())


class Shard:
    """The games of one shard whose bucket is in `buckets`. Tables are read when first used."""

    def __init__(self, folder: Path, name: str, buckets: range = ALL_BUCKETS) -> None:
        self._folder, self._name = folder, name
        rules = "winds", "open_tanyao", "red_fives"
        columns = "game", "bucket", *rules, "final_scores", "date", "ratings"
        games = read_table(folder, "games", name, columns)
        chosen = np.isin(games["bucket"].to_numpy(), buckets)
        self.games = Rows(games.filter(chosen))

    @cached_property
    def hands(self) -> Rows:
        return self._read("hands")

    @cached_property
    def wins(self) -> Rows:
        return self._read("wins")

    @cached_property
    def discards(self) -> Rows:
        return self._read("discards")

    @cached_property
    def calls(self) -> Rows:
        return self._read("calls")

    @cached_property
    def riichi(self) -> Rows:
        return self._read("riichi")

    @cached_property
    def action_rows(self) -> Rows:
        return self._read("actions")

    @cached_property
    def actions(self) -> Array:
        columns = [self.action_rows[name].astype(np.int8) for name in ACTION_COLUMNS]
        return np.column_stack(columns)

    @cached_property
    def hand_starts(self) -> Array:
        """Where each hand begins in `actions`."""
        return np.flatnonzero(self.action_rows["step"] == 0)

    def game_of(self, rows: Rows) -> Array:
        """Each row's index in `games`."""
        order = np.argsort(self.games["game"])
        return order[np.searchsorted(self.games["game"], rows["game"], sorter=order)]

    def hand_of(self, rows: Rows) -> Array:
        """Each row's index in `hands`."""
        first_hands = np.flatnonzero(self.hands["hand"] == 0)
        hands: Array = first_hands[self.game_of(rows)] + rows["hand"]
        return hands

    def positions(self, rows: Rows) -> Positions:
        """Only the columns that the deciding seat knew."""
        hand, hands = self.hand_of(rows), self.hands
        owner, tile = rows.lists("tiles")
        tiles = np.zeros((len(rows), 37), np.uint8)
        np.add.at(tiles.reshape(-1), 37 * owner + tile, np.uint8(1))
        return Positions(
            actions=self.actions,
            start=self.hand_starts[hand],
            tiles=tiles,
            safe=rows.sides("safe"),
            winds=self.games["winds"][self.game_of(rows)].astype(np.int64),
            scores=hands.lists("scores")[1].reshape(-1, 4)[hand].astype(np.int64),
            **{
                n: rows[n].astype(np.int64)
                for n in ("step", "seat", "tiles_left", "drawn", "banned")
            },
            **{n: hands[n][hand].astype(np.int64) for n in ("round", "honba", "sticks", "dealer")},
        )

    def _read(self, table: str) -> Rows:
        columns = [name for name in SCHEMAS[table].names if not name.endswith("river")]
        rows = read_table(self._folder, table, self._name, columns)
        return Rows(rows.filter(np.isin(rows["game"].to_numpy(), self.games["game"])))
