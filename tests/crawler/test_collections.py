import bz2
import gzip
import io
import lzma
import os
import pickle
import random
import sqlite3
import tarfile
import tracemalloc
import zipfile
from contextlib import closing

import pytest
import zstandard

from machiyomi.crawler.collections import read_logs
from machiyomi.crawler.raw import MAX_LOG_BYTES, TOO_LARGE
from machiyomi.game.errors import MachiyomiError, MalformedLogError

COMPRESSORS = {
    "plain": bytes,
    "gz": gzip.compress,
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "zst": zstandard.compress,
}


def log(number, size=20):
    """Enough of a log for a reader of collections, and incompressible."""
    return f"<mjloggm>{random.Random(number).randbytes(size).hex()}</mjloggm>".encode()


def tar(members):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, data in members.items():
            header = tarfile.TarInfo(name)
            header.size = len(data)
            archive.addfile(header, io.BytesIO(data))
    return buffer.getvalue()


def zipped(members, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def read(folder, files):
    """What a folder of `files` gives: each log's bytes or problem, by source."""
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return {
        raw.source.removeprefix(f"{folder}/"): raw.problem or raw.data
        for raw in read_logs([folder])
    }


def database(path, columns, rows, journal="DELETE"):
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute(f"PRAGMA journal_mode = {journal}")
        connection.execute(f"CREATE TABLE logs ({columns})")
        connection.executemany("INSERT INTO logs VALUES (?, ?, ?)", rows)


@pytest.mark.parametrize("compress", COMPRESSORS.values(), ids=COMPRESSORS)
def test_contents_decide_whatever_the_name(tmp_path, compress):
    logs = {
        "牌譜/2026010100gm-00a9-0000-0123abcd&tw=2.mjlog": log(0),
        "A.XML": log(1),
        "b.txt": b'<?xml version="1.0"?>\r\n' + log(2),
        "no suffix": log(3).decode().encode("utf-16"),
        "mjai.zip": b'\xef\xbb\xbf{"type": "start_game"}\n',
    }
    assert read(tmp_path, {name: compress(data) for name, data in logs.items()}) == logs


@pytest.mark.parametrize(
    "pack", [zipped, *(lambda m, c=c: c(tar(m)) for c in COMPRESSORS.values())]
)
def test_archives_with_compressed_members_and_litter(tmp_path, pack):
    members = {
        "./2026/a.xml": log(0),
        "2026/b.mjson": gzip.compress(log(1)),
        "inner.tar": tar({"c.xml": zstandard.compress(log(2))}),
        "2026/._a.xml": b"\0\5\x16\7",
        "__MACOSX/a.xml": b"\0\5\x16\7",
        "README.txt": b"Each file is an <mjloggm> document.",
    }
    assert read(tmp_path, {"all": pack(members)}) == {
        "all/./2026/a.xml": log(0),
        "all/2026/b.mjson": log(1),
        "all/inner.tar/c.xml": log(2),
    }


def test_strays_come_only_when_asked_for_or_named(tmp_path):
    strays = {
        ".DS_Store": b"\0\0\0\1Bud1",
        ".git/a.xml": log(0),
        "totals.tsv": b"file\thands\n",
        "about.json": b'{"games": 1}',
        "logs.tar.gz.sha256": b"abc",
        "scc20260101.html.gz": gzip.compress(b"00:00 | 22 | <br>"),
        "notes.docx": zipped({"[Content_Types].xml": b"<Types/>"}),
        "logs.db.lock": b"",
    }
    sqlite3.connect(tmp_path / "other.db").execute("CREATE TABLE runs (id)").connection.close()
    assert read(tmp_path, strays) == {}
    found = {r.source.rpartition("/")[2]: r.problem for r in read_logs([tmp_path], strays=True)}
    assert found == {
        "about.json": "not a log: JSON, but not mjai, tenhou.net/6 or a Mahjong Soul record",
        "logs.tar.gz.sha256": "not a log: plain text",
        "notes.docx": "not a log: an office document",
        "other.db": "not a machiyomi, houou-logs or phoenix-logs database",
        "scc20260101.html.gz": "not a log: plain text",
        "totals.tsv": "not a log: plain text",
    }
    text, other = read_logs([tmp_path / "totals.tsv", tmp_path / "other.db"])
    with pytest.raises(MalformedLogError, match="not a log: plain text"):
        text.game()
    with pytest.raises(MalformedLogError, match="not a machiyomi, houou-logs or phoenix-logs"):
        other.game()


def test_damaged_logs_are_reported_not_passed_over(tmp_path):
    found = read(
        tmp_path,
        {
            "a.xml": b"",
            "b.gz": gzip.compress(log(0))[:-12],
            "c.json.zst": zstandard.compress(log(0, 1000))[:-12],
            "d.zip": zipped({"a.xml": log(0)})[:-30],
            "e.tar": tar({"year.zip": zipped({"a.xml": log(0)})}),
            "f.db": b"SQLite format 3\0" + bytes(200),
            "g.xml": log(1),
        },
    )
    assert found.pop("g.xml") == log(1)
    assert {name: problem.split(":")[0] for name, problem in found.items()} == {
        "a.xml": "empty",
        "b.gz": "cannot be read",
        "c.json.zst": "cannot be read",
        "d.zip": "cannot be read",
        "e.tar/year.zip": "cannot be read in place",
        "f.db": "cannot be read",
    }


@pytest.mark.parametrize("name", ["plain", "gz", "xz", "zst"])
def test_a_cut_tar_gives_what_it_has_and_says_so(tmp_path, name):
    logs = [log(number, 10_000) for number in range(30)]
    whole = COMPRESSORS[name](tar({f"{n}.xml": data for n, data in enumerate(logs)}))
    found = read(tmp_path, {"cut": whole[: len(whole) * 2 // 3]})
    intact = [data for data in found.values() if isinstance(data, bytes)]
    assert len(intact) >= 10
    assert intact == logs[: len(intact)]
    assert found["cut"].startswith("cannot be read")


@pytest.mark.parametrize("damage", [lambda t: t[:1024], lambda t: t[:1024] + b"?" + t[1025:]])
def test_a_missing_or_bad_tar_header_is_not_taken_for_the_end(tmp_path, damage):
    found = read(tmp_path, {"t": damage(tar({"a.xml": log(0), "b.xml": log(1)}))})
    assert found == {"t/a.xml": log(0), "t": "cannot be read: the archive is damaged or cut short"}


def test_one_bad_zip_member_costs_only_itself(tmp_path):
    archive = zipped({"a.xml": log(0), "b.xml": log(1)}, zipfile.ZIP_STORED)
    found = read(tmp_path, {"z": archive.replace(log(0), log(2))})
    assert "CRC" in found["z/a.xml"]
    assert found["z/b.xml"] == log(1)


def test_oversized_logs_are_refused_in_little_memory(tmp_path):
    huge = b"<mjloggm>" + b" " * (8 * MAX_LOG_BYTES)
    small = zstandard.compress(huge)
    files = {
        "a.xml": huge[: MAX_LOG_BYTES + 1],
        "b.gz": gzip.compress(huge, 1),
        "c.zst": small,
        "d.zip": zipped({"a.xml": huge[: MAX_LOG_BYTES + 1], "b.xml": small}),
        "e.tar.zst": zstandard.compress(tar({"a.xml": huge})),
    }
    rows = [("a", 0, small), ("b", 0, huge[: MAX_LOG_BYTES + 1])]
    database(tmp_path / "f.db", "id, was_error, log", rows)
    tracemalloc.start()
    found = read(tmp_path, files)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert list(found.values()) == [TOO_LARGE] * 8
    assert peak < 4 * MAX_LOG_BYTES


@pytest.mark.parametrize("name", ["gz", "bz2", "xz", "zst"])
@pytest.mark.parametrize("size", [20, 200_000])
def test_a_cut_or_empty_compressed_log_is_reported_as_such(tmp_path, name, size):
    whole = COMPRESSORS[name](log(0, size))
    files = {f"a.mjson.{name}": whole[:-3], "b": whole[:9], f"c.mjson.{name}": b""}
    files[f"d.mjai.{name}"] = COMPRESSORS[name](b"")
    cut = "cannot be read: it is cut short"
    assert list(read(tmp_path, files).values()) == [cut, cut, "empty", "empty"]


def test_zstd_frames_are_read_one_after_another(tmp_path):
    data = log(0, 20_000)
    frames = b"".join(zstandard.compress(data[at : at + 3001]) for at in range(0, len(data), 3001))
    assert read(tmp_path, {"a": b"\x50\x2a\x4d\x18\1\0\0\0?" + frames}) == {"a": data}


@pytest.mark.parametrize("type_", [tarfile.GNUTYPE_LONGNAME, tarfile.XHDTYPE])
def test_a_tar_header_is_not_read_at_the_size_that_it_claims(tmp_path, type_):
    header = tarfile.TarInfo("././@LongLink")
    header.type, header.size = type_, 1 << 30
    sound = tar({"x" * 300 + ".xml": log(0)}).rstrip(b"\0").ljust(4 * 512, b"\0")
    found = read(tmp_path, {"t": gzip.compress(sound + header.tobuf() + bytes(9999))})
    assert list(found.values()) == [
        log(0),
        "cannot be read: a tar header claims 1,073,741,824 bytes",
    ]


@pytest.mark.posix
def test_folders_that_link_to_each_other_are_each_read_once(tmp_path):
    for number in range(9):
        (tmp_path / str(number)).mkdir()
        for other in range(9):
            (tmp_path / f"{number}/to{other}").symlink_to(tmp_path / str(other))
    found = read(tmp_path, {f"{number}/a.xml": log(number) for number in range(9)})
    assert list(found.values()) == [log(number) for number in range(9)]


def test_endless_nesting_is_refused(tmp_path):
    data = log(0)
    for _ in range(20):
        data = gzip.compress(data)
    assert read(tmp_path, {"a.gz": data}) == {"a.gz": "too many layers of compression"}


@pytest.mark.parametrize("journal", ["DELETE", "WAL"])
@pytest.mark.parametrize("columns", ["id, was_error, log", "log_id, was_error, log_content text"])
def test_databases_are_read_and_left_untouched(tmp_path, columns, journal):
    rows = [
        ("gzip", 0, gzip.compress(log(0))),
        ("null", 0, None),
        ("blank", 0, ""),
        ("failed", 1, gzip.compress(b"Not found")),
        ("damaged", 0, b"BZh9 nonsense"),
        ("bz2", 0, bz2.compress(log(1))),
    ]
    path = tmp_path / "2026 #1?.db"
    database(path, columns, rows, journal)
    before = path.read_bytes()
    assert list(read(tmp_path, {}).items()) == [
        (f"{path.name}/gzip", log(0)),
        (f"{path.name}/damaged", "cannot be read: Invalid data stream"),
        (f"{path.name}/bz2", log(1)),
    ]
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_bytes() == before


@pytest.mark.posix
def test_links_are_followed_but_not_round_a_loop(tmp_path):
    (tmp_path / "loop").symlink_to(tmp_path)
    (tmp_path / "b.xml").symlink_to("a.xml")
    (tmp_path / "gone.xml").symlink_to("nowhere")
    assert read(tmp_path, {"a.xml": log(0)}) == {
        "a.xml": log(0),
        "b.xml": log(0),
        "gone.xml": "cannot be read: No such file or directory",
    }


@pytest.mark.posix
def test_a_name_in_a_legacy_encoding_gives_a_source_that_can_be_stored(tmp_path):
    read(tmp_path, {os.fsdecode("牌譜.xml".encode("cp932")): log(0)})
    (raw,) = read_logs([tmp_path])
    assert raw.source.encode().endswith(b".xml")
    assert pickle.loads(pickle.dumps(raw)) == raw


def test_a_missing_path_fails_before_anything_is_read(tmp_path):
    with pytest.raises(MachiyomiError, match="absent: no such file or folder"):
        read_logs([tmp_path, tmp_path / "absent"])
