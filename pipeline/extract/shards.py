"""The output folder of `extract`: whole shards, and a record of what went into each.

    DIR/<table>/shard-000000.parquet   the same name in every table
    DIR/_extract/versions.json         what made the tables
    DIR/_extract/shard-000000.json     written last: a shard without it does not count
    DIR/_extract/errors.json           broken logs that are known to hide none of the games

Nothing else in the folder is ever changed. It may be on any storage that pyarrow or fsspec names.
"""

import hashlib
import json
import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeAlias

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pyarrow import fs

from machiyomi.common.extras import extra
from machiyomi.common.locks import owning
from machiyomi.features.tables.schema import SCHEMAS, TABLES_VERSION, upgraded
from machiyomi.game.errors import MachiyomiError
from machiyomi.logs.copies import Fullness, Outline

log = logging.getLogger(__name__)

LAYOUT_VERSION = 1
_METADATA = "_extract"
_VERSIONS = f"{_METADATA}/versions.json"
_ERRORS = f"{_METADATA}/errors.json"
_SHARD_FILE = re.compile(r"shard-(\d{6,})\.(json|parquet)")
StoredOutline: TypeAlias = tuple[dict[str, str], Sequence[int]]
"""A brief `Outline` as JSON: its moves in hex, and its fullness."""


@dataclass(frozen=True)
class Record:
    sizes: dict[str, int]  # Bytes of the shard's file in each table; empty if it has no game.
    games: list[int]  # The games whose rows are in this shard.
    logs: list[tuple[int, int | None]]  # Each log's fingerprint and its game; None if refused.
    rules: list[str | None] = field(default_factory=list)
    """The `--rules` that each game was extracted with; None, or no entry, for rows of version 1."""
    outlines: dict[str, StoredOutline] = field(default_factory=dict)
    """By game, to know its copies in later runs. Release 0.1.0 kept none."""

    def outline_of(self, game: int) -> Outline | None:
        if str(game) not in self.outlines:
            return None
        digests, fullness = self.outlines[str(game)]
        moves = {int(key): bytes.fromhex(digest) for key, digest in digests.items()}
        return Outline(game, moves, Fullness(*fullness))

    def with_outlines(self, outlines: Iterable[Outline]) -> "Record":
        stored = {
            str(each.id): (
                {str(key): moves.hex() for key, moves in each.moves.items()},
                each.fullness,
            )
            for each in outlines
        }
        return replace(self, outlines={**self.outlines, **stored})

    def rules_by_game(self) -> dict[int, str | None]:
        return dict.fromkeys(self.games) | dict(zip(self.games, self.rules, strict=False))


def encode(table: pa.Table) -> bytes:
    """One table of a shard as a Parquet file."""
    sink = pa.BufferOutputStream()
    # Dictionaries and full statistics would double the time, and the file is no larger without.
    options = {"use_dictionary": False, "write_statistics": ["game"], "write_batch_size": 16384}
    pq.write_table(table, sink, compression="zstd", **options)
    return bytes(sink.getvalue())


def only_games(files: dict[str, bytes], games: list[int]) -> dict[str, bytes]:
    """A shard's files with the rows of every other game taken out."""
    if not games:
        return {}
    return {name: encode(_rows_of(games, data, name)) for name, data in files.items()}


def _decode(data: bytes, table: str) -> pa.Table:
    return upgraded(pq.read_table(pa.BufferReader(data), use_threads=False), table)


def _rows_of(games: list[int], data: bytes, table: str) -> pa.Table:
    rows = _decode(data, table)
    return rows.filter(pc.is_in(rows["game"], pa.array(games, pa.int64())))


class ShardFolder:
    def __init__(self, location: Path | str) -> None:
        self._location = location
        self._storage, self._root = _storage(str(location))

    def lock(self) -> AbstractContextManager[object]:
        """Keep a second extraction out. Remote storage has no locks."""
        if not isinstance(self._storage, fs.LocalFileSystem):
            return nullcontext()
        return owning(Path(self._root))

    def holds(self, source: str) -> bool:
        """Whether a file that was met among the logs is one of this folder's own."""
        folder = Path(source).parent
        return folder.name in (_METADATA, *SCHEMAS) and folder.parent.resolve() == Path(self._root)

    def recover(self) -> Iterator[tuple[int, Record]]:
        """Yield the finished shards, in the present schemas, and delete all other shards."""
        is_older = self._check_versions()
        self._finish_writes()
        on_disk = {table: self._shards(table) for table in SCHEMAS}
        for number in sorted(self._shards(_METADATA)):
            record = self._record(_record_name(number))
            sizes = {table: found[number] for table, found in on_disk.items() if number in found}
            if record and record.sizes == sizes:
                for found in on_disk.values():
                    found.pop(number, None)
                if is_older and sizes:
                    self._upgrade(number, record)
                yield number, record
            else:
                log.warning("shard %d is damaged and will be extracted again", number)
                self._delete(_record_name(number))
        for table in reversed(_games_last()):
            for number in on_disk[table]:
                self._delete(_table_name(table, number))
        self._write_json(_VERSIONS, _versions())

    def write(self, number: int, files: dict[str, bytes], record: Record) -> None:
        """Add a shard, or replace some of its files. They appear once all of them are on disk."""
        sizes = record.sizes | {table: len(data) for table, data in files.items()}
        record = replace(record, sizes=sizes if record.games else {})
        parts = {_table_name(table, number): data for table, data in files.items()}
        self._write_aside(parts | {_record_name(number): json.dumps(vars(record)).encode()})
        self._finish(number, record)

    def keep_games(self, number: int, games: list[int]) -> None:
        record = self._stored(number)
        files = {table: self._read(_table_name(table, number)) for table in SCHEMAS if games}
        rules = record.rules_by_game()
        kept = [game for game in record.games if game in games]
        record = replace(record, games=kept, rules=[rules[game] for game in kept])
        self.write(number, only_games(files, kept), record)

    def replace_games(
        self, number: int, outlines: list[Outline], files: dict[str, bytes], rules: str
    ) -> None:
        """Give some of a shard's games their rows in `files`. The games keep their order."""
        record, games = self._stored(number).with_outlines(outlines), [each.id for each in outlines]
        if games != record.games:
            others, merged = sorted(set(record.games) - set(games)), {}
            for table in SCHEMAS:
                old = _rows_of(others, self._read(_table_name(table, number)), table)
                rows = pa.concat_tables([old, _rows_of(games, files[table], table)])
                places = pc.index_in(rows["game"], pa.array(record.games, pa.int64()))
                merged[table] = encode(rows.take(pc.sort_indices(places)))
            files = merged
        by_game = record.rules_by_game() | dict.fromkeys(games, rules)
        self.write(number, files, replace(record, rules=list(by_game.values())))

    def harmless_errors(self) -> set[int]:
        """The fingerprints last given to `note_harmless_errors`."""
        with suppress(FileNotFoundError, ValueError, TypeError):
            return set(json.loads(self._read(_ERRORS)))
        return set()

    def note_harmless_errors(self, fingerprints: Iterable[int]) -> None:
        self._write_json(_ERRORS, sorted(fingerprints))

    def _check_versions(self) -> bool:
        """Refuse a folder that is not ours to change, and say whether its shards need upgrading."""
        is_new = not self._exists(_VERSIONS)
        for table in SCHEMAS if is_new else ():
            if any(not info.base_name.startswith((".", "_")) for info in self._list(table)):
                raise MachiyomiError(
                    f"{self._location}/{table} holds files that extract did not write: "
                    "move them or choose another --out"
                )
        for folder in (_METADATA, *SCHEMAS):
            self._storage.create_dir(f"{self._root}/{folder}")
        if is_new:
            return False
        try:
            made_with = json.loads(self._read(_VERSIONS))
            is_later = made_with["tables_version"] > TABLES_VERSION
            is_later |= made_with["layout"] > LAYOUT_VERSION
        except (ValueError, TypeError, KeyError):
            return True
        if is_later:
            raise MachiyomiError(
                f"{self._location} was made by a later machiyomi: upgrade, or choose another --out"
            )
        return bool(made_with != _versions())

    def _upgrade(self, number: int, record: Record) -> None:
        """Add the columns that the shard lacks, as nulls, and leave its games to be done again."""
        files = {}
        for table, schema in SCHEMAS.items():
            data = self._read(_table_name(table, number))
            if pq.read_schema(pa.BufferReader(data)).names != schema.names:
                files[table] = encode(_decode(data, table))
        if files:
            record.rules.clear()
            self.write(number, files, record)

    def _finish_writes(self) -> None:
        """A record is written aside last, so one that is whole vouches for its shard's files."""
        for info in self._list(_METADATA):
            if name := re.fullmatch(rf"{_METADATA}-shard-(\d+)\.json\.part", info.base_name):
                number = int(name[1])
                if record := self._record(_part_name(_record_name(number))):
                    self._finish(number, record)
        for info in self._list(_METADATA):
            if info.base_name.endswith(".part"):
                self._delete(f"{_METADATA}/{info.base_name}")

    def _finish(self, number: int, record: Record) -> None:
        if record.games:
            for name in (_table_name(table, number) for table in _games_last()):
                if self._exists(_part_name(name)):
                    self._move_into_place(name)
        else:
            for table in reversed(_games_last()):
                self._delete(_table_name(table, number))
        self._move_into_place(_record_name(number))

    def _record(self, name: str) -> Record | None:
        try:
            return Record(**json.loads(self._read(name)))
        except (ValueError, TypeError):
            return None

    def _stored(self, number: int) -> Record:
        return Record(**json.loads(self._read(_record_name(number))))

    def _write_json(self, name: str, content: object) -> None:
        self._write_aside({name: json.dumps(content, indent=2).encode()})
        self._move_into_place(name)

    def _write_aside(self, contents: dict[str, bytes]) -> None:
        try:
            for name, data in contents.items():
                with self._storage.open_output_stream(f"{self._root}/{_part_name(name)}") as stream:
                    stream.write(data)
        except OSError as error:
            for name in reversed(contents):
                self._delete(_part_name(name))
            raise MachiyomiError(
                f"cannot write to {self._location}: {error.strerror or error}; "
                "finished shards are kept, and the same command continues from them"
            ) from error

    def _move_into_place(self, name: str) -> None:
        self._storage.move(f"{self._root}/{_part_name(name)}", f"{self._root}/{name}")

    def _shards(self, folder: str) -> dict[int, int]:
        """The size of each shard's file in a folder, by shard number."""
        files = ((_SHARD_FILE.fullmatch(info.base_name), info.size) for info in self._list(folder))
        suffix = "json" if folder == _METADATA else "parquet"
        return {int(name[1]): size for name, size in files if name and name[2] == suffix}

    def _list(self, folder: str) -> list[fs.FileInfo]:
        selector = fs.FileSelector(f"{self._root}/{folder}", allow_not_found=True)
        return list(self._storage.get_file_info(selector))

    def _exists(self, name: str) -> bool:
        return bool(self._storage.get_file_info(f"{self._root}/{name}").is_file)

    def _read(self, name: str) -> bytes:
        with self._storage.open_input_stream(f"{self._root}/{name}") as stream:
            return bytes(stream.read())

    def _delete(self, name: str) -> None:
        if self._exists(name):
            self._storage.delete_file(f"{self._root}/{name}")


def _versions() -> dict[str, object]:
    columns = json.dumps({table: schema.names for table, schema in SCHEMAS.items()})
    return {
        "layout": LAYOUT_VERSION,
        "tables_version": TABLES_VERSION,
        "columns": hashlib.sha256(columns.encode()).hexdigest(),
        "tables": sorted(SCHEMAS),
    }


def _games_last() -> list[str]:
    """A shard that is listed in `games` is in every table, even straight after a kill."""
    return sorted(SCHEMAS, key=lambda table: table == "games")


def _table_name(table: str, number: int) -> str:
    return f"{table}/shard-{number:06d}.parquet"


def _record_name(number: int) -> str:
    return f"{_METADATA}/shard-{number:06d}.json"


def _part_name(name: str) -> str:
    return f"{_METADATA}/{name.replace('/', '-')}.part"


def _storage(location: str) -> tuple[fs.FileSystem, str]:
    if "://" not in location:
        return fs.LocalFileSystem(), Path(location).resolve().as_posix()
    try:
        storage, root = fs.FileSystem.from_uri(location)
    except pa.ArrowException:
        with extra("dask"):
            import fsspec
        try:
            handled, root = fsspec.url_to_fs(location)
        except (ImportError, ValueError) as error:
            raise MachiyomiError(f"{location}: {error}") from error
        storage = fs.PyFileSystem(fs.FSSpecHandler(handled))
    return storage, root.rstrip("/")
