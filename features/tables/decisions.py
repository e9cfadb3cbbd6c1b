"""Decisions as a player would describe them: the whole position in one row, with tiles as text."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property, partial
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from machiyomi.common.errors import require_type
from machiyomi.features.arrays import Array
from machiyomi.features.facts import DISCARD, DORA, Option
from machiyomi.features.tables.schema import OPPONENTS, SCHEMAS, SHAPE_COLUMNS
from machiyomi.features.tables.shards import ALL_BUCKETS, Rows, Shard, TablesError, shard_names
from machiyomi.game.events import CallType
from machiyomi.game.tiles import DORA_OF, NAMES, RED_OF, TILES, in_order, kinds_in, spell

TABLES = ("discards", "calls", "riichi")
_SEATS = ("", *(f"{side}_" for side in OPPONENTS))
_MASKS = ("banned", "safe", "waits", "ron", *SHAPE_COLUMNS)
_TILE_NAMES = pa.array(NAMES[: len(TILES)])
_PLACES = np.argsort(in_order(TILES))
_WINDS = ("East", "South", "West", "North")
_ROUNDS = pa.array([f"{wind} {number}" for wind in _WINDS for number in (1, 2, 3, 4)])
_OPTIONS = [option.name.lower() for option in Option]


def read_decisions(
    folder: Path | str,
    table: str = "discards",
    columns: Sequence[str] | None = None,
    buckets: range = ALL_BUCKETS,
) -> pd.DataFrame:
    """The view of `table` for the games in `buckets`. docs/tables.md lists its columns."""
    rows = scan_decisions(folder, table, columns, buckets).read_all()
    return rows.to_pandas(
        types_mapper=lambda type_: pd.Int16Dtype() if type_ == pa.uint8() else None
    )


def scan_decisions(
    folder: Path | str,
    table: str = "discards",
    columns: Sequence[str] | None = None,
    buckets: range = ALL_BUCKETS,
) -> pa.RecordBatchReader:
    """As `read_decisions`, but a shard at a time and only once. DuckDB can query it."""
    require_type(folder, str | PathLike, "the path of a folder of tables")
    require_type(columns, Collection | None, "a list of columns")
    if table not in TABLES:
        raise TablesError(f"{table!r} is no table of decisions; choose from {', '.join(TABLES)}")
    folder, makers = Path(folder), _makers(table)
    names = list(makers) if columns is None else [columns] if type(columns) is str else columns
    if unknown := [name for name in names if str(name) not in makers]:
        raise TablesError(f"the view of {table} has no {unknown[0]!r}, but {', '.join(makers)}")
    shards = shard_names(folder)

    def view(shard: Shard) -> pa.Table:
        decisions = _Decisions(shard, getattr(shard, table))
        return pa.table({name: makers[name](decisions) for name in names})

    def batches() -> Iterator[pa.RecordBatch]:
        for name in shards:
            if len((shard := Shard(folder, name, buckets)).games):
                yield from view(shard).to_batches()

    schema = view(Shard(folder, shards[0], range(0))).schema
    return pa.RecordBatchReader.from_batches(schema, batches())


class _Decisions:
    """One shard's rows. An `offset` counts seats round from the deciding one."""

    def __init__(self, shard: Shard, rows: Rows) -> None:
        self._shard, self._rows = shard, rows
        self._hand = shard.hand_of(rows)

    def stored(self, name: str) -> pa.ChunkedArray:
        return self._rows.table[name]

    def of_hand(self, name: str) -> Array:
        values: Array = self._shard.hands[name][self._hand]
        return values

    def round(self) -> pa.Array:
        return _ROUNDS.take(self.of_hand("round"))

    def seat_wind(self) -> pa.Array:
        return pa.array(_WINDS).take((self._rows["seat"] - self.of_hand("dealer")) % 4)

    def sticks(self) -> Array:
        sticks: Array = sum((self._riichi(each) >= 0 for each in range(4)), self.of_hand("sticks"))
        return sticks

    def dora(self) -> pa.Array:
        turned = self._actions["type"] == DORA
        return self._texts(self._seen(turned), self._dora)

    def score(self, offset: int) -> Array:
        at_deal = self._shard.hands.lists("scores")[1][4 * self._hand + self._seat(offset)]
        scores: Array = np.where(self._riichi(offset) >= 0, at_deal - 1000, at_deal)
        return scores

    def melds(self, offset: int) -> pa.Array:
        called = ~np.isin(self._actions["type"], (DISCARD, DORA))
        return self._texts(self._seen_from(offset, called), self._melds)

    def river(self, offset: int) -> pa.Array:
        discarded = self._actions["type"] == DISCARD
        return self._texts(self._seen_from(offset, discarded), self._rivers)

    def riichi_turn(self, offset: int) -> pa.Array:
        action = self._riichi(offset)
        return pa.array(self._actions["turn"][action].astype(np.uint8), mask=action < 0)

    def tile(self, name: str) -> pa.Array:
        return _TILE_NAMES.take(pa.array(self._rows[name], mask=self._rows[name] < 0))

    def tiles(self) -> pa.Array:
        rows, tiles = self._rows.lists("tiles")
        names = _TILE_NAMES.take(tiles[np.argsort(64 * rows + _PLACES[tiles], kind="stable")])
        starts = np.searchsorted(rows, np.arange(len(self._rows) + 1)).astype(np.int32)
        return pc.binary_join(pa.ListArray.from_arrays(starts, names), " ")

    def bits(self, name: str, words: Sequence[str]) -> pa.Array:
        masks, index = np.unique(self._rows[name], return_inverse=True)
        texts = [" ".join([words[bit] for bit in kinds_in(mask)]) for mask in masks.tolist()]
        return pa.array(texts, pa.string()).take(index)

    def choice(self) -> pa.Array:
        index = pa.array(self._rows["choice"] + 1, mask=self._rows["preempted"])
        return pa.array(["pass", *_OPTIONS]).take(index)

    @property
    def _actions(self) -> Rows:
        return self._shard.action_rows

    def _seat(self, offset: int) -> Array:
        seats: Array = (self._rows["seat"] + offset) % 4
        return seats

    def _riichi(self, offset: int) -> Array:
        return self._seen_from(offset, self._actions["riichi"])

    def _seen(self, chosen: Array) -> Array:
        """For each decision, the latest of the `chosen` actions that it had seen, or -1."""
        start = self._shard.hand_starts[self._hand]
        latest = np.maximum.accumulate(np.where(chosen, np.arange(len(chosen)), -1))
        seen = latest[start + self._rows["step"] - 1]
        return np.where(seen >= start, seen, -1)

    def _seen_from(self, offset: int, chosen: Array) -> Array:
        by_seat = [self._seen(chosen & (self._actions["seat"] == seat)) for seat in range(4)]
        return np.asarray(np.choose(self._seat(offset), by_seat))

    @staticmethod
    def _texts(actions: Array, after: dict[int, str]) -> pa.Array:
        places = np.searchsorted([-1, *after], actions)
        return pa.array(["", *after.values()]).take(places)

    def _each(self, types: Sequence[int], *columns: str) -> Iterator[tuple[int, ...]]:
        """The actions of these types: each one's index, its hand's index and its `columns`."""
        index = np.flatnonzero(np.isin(self._actions["type"], types))
        hand = np.searchsorted(self._shard.hand_starts, index, side="right")
        values = index, hand, *(self._actions[name][index] for name in columns)
        return zip(*(each.tolist() for each in values), strict=True)

    # The next three give, for each action of their kind, the text that stands after it.

    @cached_property
    def _dora(self) -> dict[int, str]:
        texts: dict[int, str] = {}
        latest: dict[int, str] = {}
        for index, hand, tile in self._each([DORA], "tile"):
            texts[index] = latest[hand] = f"{latest.get(hand, '')} {NAMES[DORA_OF[tile]]}".lstrip()
        return texts

    @cached_property
    def _rivers(self) -> dict[int, str]:
        texts: dict[int, str] = {}
        latest: dict[int, str] = {}
        for index, hand, seat, tile in self._each([DISCARD], "seat", "tile"):
            owner = 4 * hand + seat
            texts[index] = latest[owner] = f"{latest.get(owner, '')} {NAMES[tile]}".lstrip()
        return texts

    @cached_property
    def _melds(self) -> dict[int, str]:
        texts: dict[int, str] = {}
        held: dict[int, dict[tuple[int, ...], str]] = {}
        calls = self._each(list(CallType), "seat", "type", "low", "red")
        for index, hand, seat, type_, low, red in calls:
            melds = held.setdefault(4 * hand + seat, {})
            # A kakan takes the place of its pon, but two chis may be alike.
            melds[(low, index) if type_ == CallType.CHI else (low,)] = _meld(type_, low, bool(red))
            texts[index] = ", ".join(melds.values())
        return texts


def _meld(type_: int, low: int, red: bool) -> str:
    size = 3 if type_ <= CallType.PON else 4
    tiles = [low, low + 1, low + 2] if type_ == CallType.CHI else [low] * size
    if red:
        five = max(place for place, kind in enumerate(tiles) if kind in RED_OF)
        tiles[five] = RED_OF[tiles[five]]
    return f"{CallType(type_).name.lower()} {spell(tiles)}"


def _makers(table: str) -> dict[str, Callable[[_Decisions], object]]:
    """What makes each column of a table's view, in their order."""
    makers: dict[str, Callable[[_Decisions], object]] = {
        name: partial(_Decisions.stored, name=name) for name in ("game", "hand", "step", "seat")
    }
    makers |= {"round": _Decisions.round, "honba": partial(_Decisions.of_hand, name="honba")}
    makers |= {name: getattr(_Decisions, name) for name in ("sticks", "seat_wind", "dora")}
    for offset, prefix in enumerate(_SEATS):
        for name in ("score", "melds", "river", "riichi_turn"):
            makers[prefix + name] = partial(getattr(_Decisions, name), offset=offset)
    for name in SCHEMAS[table].names:
        if name.rpartition("_")[2] in _MASKS:
            makers[name] = partial(_Decisions.bits, name=name, words=NAMES)
        elif name == "options":
            makers[name] = partial(_Decisions.bits, name=name, words=_OPTIONS)
        elif name in ("tile", "drawn"):
            makers[name] = partial(_Decisions.tile, name=name)
        elif name in ("tiles", "choice"):
            makers[name] = getattr(_Decisions, name)
        else:
            makers.setdefault(name, partial(_Decisions.stored, name=name))
    return makers
