"""The output folder of `extract`: whole shards, and a record of what went into each.

    DIR/<table>/shard-000000.parquet   the same name in every table
    DIR/_extract/versions.json         what made the tables
    DIR/_extract/shard-000000.json     written last: a shard without it does not count

Nothing else in the folder is ever changed. It may be on any storage that pyarrow or fsspec names.
"""

import hashlib
import json
import logging
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import asdict, dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pyarrow import fs

from machiyomi.common.locks import exclusive
from machiyomi.features.inputs.version import FEATURE_VERSION, SAME_TABLES
from machiyomi.features.tables.schema import SCHEMAS, TABLES_VERSION
from machiyomi.game.errors import MachiyomiError
from machiyomi.pipeline.extras import extra

log = logging.getLogger(__name__)

LAYOUT_VERSION = 1
_BOOKS = "_extract"
_VERSIONS = f"{_BOOKS}/versions.json"
_SHARD_FILE = re.compile(r"shard-(\d{6,})\.(json|parquet)")


@dataclass(frozen=True)
class Record:
    sizes: dict[str, int]  # Bytes of the shard's file in each table; empty if it has no game.
    games: list[int]  # The games whose rows are in this shard.
    logs: list[tuple[int, int | None]]  # Each log's fingerprint and its game; None if refused.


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
    wanted = pa.array(games, pa.int64())
    tables = {name: pq.read_table(pa.BufferReader(data)) for name, data in files.items()}
    return {
        name: encode(table.filter(pc.is_in(table["game"], wanted)).cast(SCHEMAS[name]))
        for name, table in tables.items()
    }


class ShardFolder:
    def __init__(self, location: Path | str) -> None:
        self._location = location
        self._storage, self._root = _storage(str(location))

    def lock(self) -> AbstractContextManager[object]:
        """Keep a second extraction out. Remote storage has no locks."""
        if not isinstance(self._storage, fs.LocalFileSystem):
            return nullcontext()
        return exclusive(
            Path(self._root, _BOOKS, "lock"), f"another extract is writing to {self._location}"
        )

    def recover(self) -> Iterator[tuple[int, Record]]:
        """Yield the finished shards of the current version, and delete all other shards."""
        self._settle_versions()
        on_disk = {table: self._shards(table) for table in SCHEMAS}
        for number in sorted(self._shards(_BOOKS)):
            try:
                record = Record(**json.loads(self._read(_record_name(number))))
            except (ValueError, TypeError):
                record = None
            sizes = {table: found[number] for table, found in on_disk.items() if number in found}
            if record and record.sizes == sizes:
                for found in on_disk.values():
                    found.pop(number, None)
                yield number, record
            else:
                log.warning("shard %d is damaged and will be extracted again", number)
                self._delete(_record_name(number))
        for table in reversed(_games_last()):
            for number in on_disk[table]:
                self._delete(_table_name(table, number))

    def write(
        self,
        number: int,
        files: dict[str, bytes],
        games: list[int],
        logs: list[tuple[int, int | None]],
    ) -> None:
        """Add or replace a shard. Its files appear together, once all of them are on disk."""
        record = Record({table: len(data) for table, data in files.items()}, games, logs)
        contents = {_table_name(table, number): files[table] for table in _games_last() if files}
        contents[_record_name(number)] = json.dumps(asdict(record)).encode()
        self._put(contents, old=[_table_name(table, number) for table in SCHEMAS if not files])

    def keep_games(self, number: int, games: list[int]) -> None:
        record = Record(**json.loads(self._read(_record_name(number))))
        files = {table: self._read(_table_name(table, number)) for table in SCHEMAS if games}
        self.write(number, only_games(files, games), games, record.logs)

    def _settle_versions(self) -> None:
        columns = {table: schema.to_string() for table, schema in SCHEMAS.items()}
        current = {
            "layout": LAYOUT_VERSION,
            "tables_version": TABLES_VERSION,
            "feature_version": FEATURE_VERSION,
            "columns": hashlib.sha256(json.dumps(columns, sort_keys=True).encode()).hexdigest(),
            "tables": sorted(SCHEMAS),
        }
        for info in self._list(_BOOKS):
            if info.base_name.endswith(".part"):
                self._delete(f"{_BOOKS}/{info.base_name}")
        if self._exists(_VERSIONS):
            try:
                made_with = json.loads(self._read(_VERSIONS))
                old_tables = [table for table in made_with["tables"] if table.isidentifier()]
                features = made_with["feature_version"]
                made_with["feature_version"] = SAME_TABLES.get(features, features)
            except (ValueError, TypeError, KeyError):
                made_with, old_tables = None, list(SCHEMAS)
            if made_with != current:
                log.warning("%s was made by another version: rebuilding it", self._location)
                for number in self._shards(_BOOKS):
                    self._delete(_record_name(number))
                for table in old_tables:
                    for number in self._shards(table):
                        self._delete(_table_name(table, number))
        else:
            for table in SCHEMAS:
                if any(not info.base_name.startswith((".", "_")) for info in self._list(table)):
                    raise MachiyomiError(
                        f"{self._location}/{table} holds files that extract did not write: "
                        "move them or choose another --out"
                    )
        for folder in (_BOOKS, *SCHEMAS):
            self._storage.create_dir(f"{self._root}/{folder}")
        self._put({_VERSIONS: json.dumps(current, indent=2).encode()}, old=[])

    def _put(self, contents: dict[str, bytes], old: list[str]) -> None:
        parts = {name: f"{_BOOKS}/{name.replace('/', '-')}.part" for name in contents}
        try:
            for name, data in contents.items():
                with self._storage.open_output_stream(f"{self._root}/{parts[name]}") as stream:
                    stream.write(data)
        except OSError as error:
            for part in parts.values():
                self._delete(part)
            raise MachiyomiError(
                f"cannot write to {self._location}: {error.strerror or error}; "
                "finished shards are kept, and the same command continues from them"
            ) from error
        for name in old:
            self._delete(name)
        for name, part in parts.items():
            self._storage.move(f"{self._root}/{part}", f"{self._root}/{name}")

    def _shards(self, folder: str) -> dict[int, int]:
        """The size of each shard's file in a folder, by shard number."""
        files = ((_SHARD_FILE.fullmatch(info.base_name), info.size) for info in self._list(folder))
        suffix = "json" if folder == _BOOKS else "parquet"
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


def _games_last() -> list[str]:
    """A shard that is listed in `games` is in every table, even straight after a kill."""
    return sorted(SCHEMAS, key=lambda table: table == "games")


def _table_name(table: str, number: int) -> str:
    return f"{table}/shard-{number:06d}.parquet"


def _record_name(number: int) -> str:
    return f"{_BOOKS}/shard-{number:06d}.json"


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
