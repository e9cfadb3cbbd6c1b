"""Reads anyone's predictions, and matches them to the rows that are scored.

The files are read once and dealt into a scratch file for each piece of the tables, so they may be
of any size and in any order.
"""

import logging
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from machiyomi.common.errors import MachiyomiError
from machiyomi.features.arrays import Array
from machiyomi.models.evaluation.rows import KEYS, TASK_NAMES, TaskRows, keys_of, task_rows
from machiyomi.models.training.corpus import Piece

log = logging.getLogger(__name__)

_RECORD = np.dtype([("task", "i1"), ("key", "i8"), ("prediction", "f8")])
_SIZES = {"game": 1 << 24, "hand": 1 << 15, "step": 1 << 10, "seat": 4, "opponent": 4, "tile": 37}
_RANGES = {
    "value": (1, 1e6, "points, from 1 up"),
    "placement": (1, 4, "places, from 1 to 4"),
}
_CHANCES = 0, 1, "chances, from 0 to 1"
_ROUNDING = 1e-5


@dataclass(frozen=True)
class Entry:
    folder: Path
    tasks: tuple[str, ...]

    def predictions(self, piece: Piece, rows: dict[str, TaskRows]) -> Iterator[tuple[str, Array]]:
        """For each task, in the order of its rows."""
        for task, given, wanted in self._matched(piece, rows):
            yield task, given["prediction"][np.searchsorted(given["key"], wanted)]

    def faults(self, piece: Piece) -> Counter[tuple[str, str]]:
        counts: Counter[tuple[str, str]] = Counter()
        for task, given, wanted in self._matched(piece, task_rows(piece.read())):
            keys = given["key"]
            copies = np.searchsorted(keys, wanted, "right") - np.searchsorted(keys, wanted)
            counts[task, "rows"] = len(wanted)
            counts[task, "missing"] = int((copies == 0).sum())
            counts[task, "repeated"] = int((copies > 1).sum())
            counts[task, "matched"] = int(copies.sum())
        return counts

    def file(self, piece: Piece) -> Path:
        return self.folder / f"{piece.name}-{piece.buckets.start}"

    def _matched(
        self, piece: Piece, rows: dict[str, TaskRows]
    ) -> Iterator[tuple[str, Array, Array]]:
        path = self.file(piece)
        records = np.fromfile(path, _RECORD) if path.exists() else np.zeros(0, _RECORD)
        for task in self.tasks:
            given, keys = records[records["task"] == TASK_NAMES.index(task)], rows[task].keys()
            yield task, given[given["key"].argsort()], _as_numbers(task, keys, piece)


@contextmanager
def opened_entry(paths: Sequence[Path], pieces: list[Piece]) -> Iterator[Entry | None]:
    """Refuses files that do not hold each row of their tasks exactly once. None for no files."""
    if not paths:
        yield None
        return
    with TemporaryDirectory(prefix="machiyomi-") as folder:
        sizes = _deal_out(paths, pieces, Entry(Path(folder), ()))
        entry = Entry(Path(folder), tuple(task for task in TASK_NAMES if task in sizes))
        _check(entry, pieces, sizes, ", ".join(map(str, paths)))
        yield entry


def _check(entry: Entry, pieces: list[Piece], sizes: Counter[str], source: str) -> None:
    counts: Counter[tuple[str, str]] = sum((entry.faults(piece) for piece in pieces), Counter())
    faults = []
    for task in entry.tasks:
        rows, missing, repeated = (counts[task, each] for each in ("rows", "missing", "repeated"))
        others = sizes[task] - counts[task, "matched"]
        unknown = f"{others:,} of its rows are not among those scored"
        if missing or repeated:
            fault = f"{task}: {missing:,} missing and {repeated:,} repeated, of {rows:,} rows"
            faults.append(f"{fault} ({unknown})" if others else fault)
        elif others:
            log.warning("%s: %s: %s, and are ignored", source, task, unknown)
    if faults:
        raise MachiyomiError(
            f"{source}: {'; '.join(faults)}. `machiyomi predict` on the same games writes each row"
        )


def _deal_out(paths: Sequence[Path], pieces: list[Piece], entry: Entry) -> Counter[str]:
    """Returns the rows read, by task."""
    games = np.concatenate([piece.games for piece in pieces])
    owners = np.arange(len(pieces)).repeat([len(piece.games) for piece in pieces])
    order, sizes = games.argsort(), Counter[str]()
    for task, columns in (each for path in paths for each in _read(path)):
        sizes[task] += len(columns["game"])
        place = order.take(np.searchsorted(games, columns["game"], sorter=order), mode="clip")
        known = games[place] == columns["game"]
        for name in keys_of(task)[1:]:
            known &= (columns[name] >= 0) & (columns[name] < _SIZES[name])
        for owner in np.unique(owners[place[known]]):
            rows, piece = known & (owners[place] == owner), pieces[owner]
            records = np.empty(rows.sum(), _RECORD)
            records["task"], records["prediction"] = (
                TASK_NAMES.index(task),
                columns["prediction"][rows],
            )
            records["key"] = _as_numbers(task, {k: v[rows] for k, v in columns.items()}, piece)
            with entry.file(piece).open("ab") as file:
                file.write(records.tobytes())
    return sizes


def _as_numbers(task: str, keys: Mapping[str, Array], piece: Piece) -> Array:
    names = keys_of(task)
    parts = np.searchsorted(piece.games, keys["game"]), *(keys[name] for name in names[1:])
    return np.asarray(np.ravel_multi_index(parts, [_SIZES[name] for name in names]))


def _read(path: Path) -> Iterator[tuple[str, dict[str, Array]]]:
    try:
        with pq.ParquetFile(path) as file:
            names = [x for x in file.schema_arrow.names if x in ("task", *KEYS, "prediction")]
            if not file.metadata.num_rows:
                raise ValueError("it has no rows, so every row is missing")
            if "task" not in names and path.stem not in TASK_NAMES:
                raise ValueError("it needs a column `task`, or to be named as its task is")
            for batch in file.iter_batches(1 << 18, columns=names, use_threads=False):
                yield from _by_task(batch, path.stem)
    except (pa.ArrowException, OSError, ValueError) as error:
        raise MachiyomiError(f"{path}: cannot read predictions: {error}") from error


def _by_task(batch: pa.RecordBatch, default: str) -> Iterator[tuple[str, dict[str, Array]]]:
    has_tasks = "task" in batch.schema.names
    tasks = batch["task"].cast(pa.string()) if has_tasks else pa.repeat(default, len(batch))
    coded = tasks.fill_null("").dictionary_encode()
    for code, task in enumerate(coded.dictionary.to_pylist()):
        if task not in TASK_NAMES:
            raise ValueError(f"unknown task {task!r}; choose from {', '.join(TASK_NAMES)}")
        rows, names = batch.filter(coded.indices.to_numpy() == code), (*keys_of(task), "prediction")
        if absent := [name for name in names if name not in batch.schema.names]:
            raise ValueError(f"{task} needs the column {', '.join(absent)}")
        yield task, {name: _column(task, name, rows[name]) for name in names}


def _column(task: str, name: str, values: pa.Array) -> Array:
    if name == "game" and pa.types.is_floating(values.type):
        raise ValueError("`game` is stored as floats, which cannot hold a game's id")
    try:
        numbers = values.cast(pa.float64() if name == "prediction" else pa.int64())
    except pa.ArrowException as error:
        raise ValueError(f"`{name}` must hold numbers: {error}") from error
    if name != "prediction":
        return np.asarray(numbers.fill_null(-1))
    found, (lowest, highest, what) = (
        np.asarray(numbers.fill_null(np.nan)),
        _RANGES.get(task, _CHANCES),
    )
    if len(bad := found[~((found >= lowest - _ROUNDING) & (found <= highest + _ROUNDING))]):
        raise ValueError(f"the predictions of {task} must be {what}, not {bad[0]:g}")
    return found
