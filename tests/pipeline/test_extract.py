import gzip
import json
import os
import re
import resource
import signal
import subprocess
import sys
from contextlib import ExitStack

import fsspec
import pandas as pd
import pyarrow.parquet as pq
import pytest
from typer.testing import CliRunner

from machiyomi.features.tables.extraction import TableBuilder
from machiyomi.features.tables.schema import SCHEMAS
from machiyomi.game.errors import MachiyomiError
from machiyomi.game.formats.mjai import write_mjai
from machiyomi.game.formats.mjlog_writer import write_mjlog
from machiyomi.pipeline import extract as extraction
from machiyomi.pipeline.cli import app
from machiyomi.pipeline.extract import Summary, extract
from machiyomi.pipeline.extract import shards as extract_shards
from support.games import simulated_games

COUNT = 6


@pytest.fixture(autouse=True)
def small_shards(monkeypatch):
    monkeypatch.setattr(extraction, "LOGS_PER_SHARD", 2)


@pytest.fixture
def games():
    return simulated_games(COUNT)


@pytest.fixture
def logs(tmp_path, games):
    (folder := tmp_path / "logs").mkdir()
    for number, game in enumerate(games):
        (folder / f"{number}.xml").write_text(write_mjlog(game))
    return folder


@pytest.fixture
def messy_logs(logs, games):
    """The same games, among copies, a cut log, a three-player one and one that fails late."""
    xml = write_mjlog(games[1])
    last_discard = list(re.finditer(r"<[DEFG]\d+/>", xml))[-2]
    (logs / "0-illegal.xml").write_text(xml[: last_discard.start()] + xml[last_discard.end() :])
    (logs / "1-three.xml").write_text(re.sub(r'<GO type="\d+"', '<GO type="185"', xml))
    (logs / "2-cut.xml").write_text(xml[:-100])
    (logs / "3x-copy.json").write_text(write_mjai(games[0]))
    (logs / "4x-copy.gz").write_bytes(gzip.compress(xml.encode()))
    return logs


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def files(folder):
    return {str(p.relative_to(folder)): p.read_bytes() for p in folder.glob("[!_]*/*")}


def names(folder):
    return {path.name for path in folder.iterdir()}


def stamps(folder):
    return {p: (p.stat().st_ino, p.stat().st_mtime_ns) for p in folder.glob("*/shard-*")}


def assert_holds(folder, games):
    """The tables hold the rows of exactly these games, in this order."""
    builder = TableBuilder()
    for game in games:
        builder.add(game, "")
    for name, expected in builder.tables().items():
        columns = [column for column in expected.column_names if column != "source"]
        assert pq.read_table(folder / name).select(columns).equals(expected.select(columns)), name


def test_each_game_once_and_bad_logs_named(messy_logs, out, games, caplog):
    summary = extract([messy_logs], out, jobs=1)
    assert summary == Summary(games=COUNT, new=COUNT, duplicates=2, skipped=1, errors=2)
    assert_holds(out, games)
    assert list(pd.read_parquet(out / "games")["game"]) == [game.id for game in games]
    assert all(names(out / table) == names(out / "games") for table in SCHEMAS)
    assert re.findall(r"/([\w-]+)\.xml: (\w+):", caplog.text) == [
        ("0-illegal", "error"),
        ("1-three", "skipped"),
        ("2-cut", "error"),
    ]


def test_two_jobs_give_the_same_files(messy_logs, out, tmp_path):
    extract([messy_logs], tmp_path / "one", jobs=1)
    arguments = ["extract", str(messy_logs), "--out", str(out), "--jobs", "2"]
    assert CliRunner().invoke(app, arguments).stdout.startswith("6 games (6 new, 0 removed)")
    assert files(out) == files(tmp_path / "one")


def test_a_rerun_does_only_new_work(messy_logs, out, games, monkeypatch):
    last = (messy_logs / "5.xml").rename(messy_logs.parent / "5.xml")
    extract([messy_logs], out, jobs=1)
    before = stamps(out)
    added = []
    add = TableBuilder.add
    monkeypatch.setattr(TableBuilder, "add", lambda *a: (add(*a), added.append(a[1].id)))
    moved = messy_logs.rename(messy_logs.with_name("moved"))
    assert extract([moved], out, jobs=1) == Summary(5, 0, 2, 1, 2)
    assert (added, stamps(out)) == ([], before)
    assert extract([last, moved], out, jobs=1) == Summary(6, 1, 2, 1, 2)
    assert added == [games[5].id]
    assert before.items() <= stamps(out).items()
    assert_holds(out, games)


def test_games_leave_with_their_logs_and_return_with_them(logs, out, games):
    extract([logs], out, jobs=1)
    (other_form := logs.parent / "3.json").write_text(write_mjai(games[3]))
    kept = [other_form, logs / "4.xml", logs / "5.xml"]
    assert extract(kept, out, jobs=1, append=True) == Summary(games=6)
    assert extract(kept, out, jobs=1) == Summary(games=3, removed=3)
    assert_holds(out, games[3:])
    assert extract([logs], out, jobs=1) == Summary(games=6, new=3)
    assert_holds(out, [*games[3:], *games[:3]])


def test_no_usable_game_is_an_error_that_removes_nothing(messy_logs, out):
    extract([messy_logs / "0.xml"], out, jobs=1)
    before = files(out)
    with pytest.raises(MachiyomiError, match=r"no usable game in .*1 logs skipped, 0 with errors"):
        extract([messy_logs / "1-three.xml"], out, jobs=1)
    assert files(out) == before


def test_a_refused_log_gets_another_try(logs, out, games, monkeypatch):
    add = TableBuilder.add
    with monkeypatch.context() as patch:
        patch.setattr(TableBuilder, "add", lambda *a: 1 / 0 if a[1].id == games[5].id else add(*a))
        assert extract([logs], out, jobs=1).errors == 1
    assert extract([logs], out, jobs=1) == Summary(games=6, new=1)
    assert_holds(out, games)


def test_a_value_that_fits_no_column_costs_only_its_game(logs, out, games):
    half_a_character = write_mjai(games[0]).replace('"Aki"', r'"\ud800"')
    (logs / "0.xml").write_text(half_a_character)
    assert extract([logs], out, jobs=1) == Summary(games=5, new=5, errors=1)
    assert_holds(out, games[1:])


def test_a_new_version_rebuilds_and_spares_other_files(logs, out, games, monkeypatch):
    extract([logs], out, jobs=1)
    others = [out / "notes.txt", out / "games/_notes.txt", out / "mine/shard-000000.parquet"]
    for path in others:
        path.parent.mkdir(exist_ok=True)
        path.write_text("mine")
    monkeypatch.setattr(extract_shards, "FEATURE_VERSION", 999)
    assert extract([logs / "5.xml"], out, jobs=1) == Summary(games=1, new=1)
    assert json.loads((out / "_extract/versions.json").read_text())["feature_version"] == 999
    assert_holds(out, games[5:])
    assert [path.read_text() for path in others] == ["mine"] * 3


def test_tables_of_feature_version_1_are_kept(logs, out, games, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(extract_shards, "FEATURE_VERSION", 1)
        extract([logs], out, jobs=1)
    assert extract([logs], out, jobs=1) == Summary(games=6, new=0)
    assert_holds(out, games)


def test_a_folder_of_someone_else_s_tables_is_refused(logs, out):
    (out / "games").mkdir(parents=True)
    (out / "games/shard-000000.parquet").write_text("mine")
    with pytest.raises(MachiyomiError, match="holds files that extract did not write"):
        extract([logs], out, jobs=1)
    assert files(out) == {"games/shard-000000.parquet": b"mine"}


@pytest.mark.parametrize("victim", ["discards/shard-000002.parquet", "_extract/shard-000002.json"])
@pytest.mark.parametrize("damage", [os.unlink, lambda path: os.truncate(path, 10)])
def test_a_damaged_shard_is_made_again(logs, out, victim, damage):
    extract([logs], out, jobs=1)
    before = files(out)
    damage(out / victim)
    assert extract([logs], out, jobs=1).new == 2
    assert files(out) == before


def test_a_second_extraction_is_refused(logs, out):
    with extract_shards.ShardFolder(out).lock(), pytest.raises(MachiyomiError, match="another"):
        extract([logs], out, jobs=1)


KILLED_RUN = """
import os, signal, sys
from machiyomi.pipeline import extract
from machiyomi.pipeline.extract import shards as extract_shards
from pyarrow import fs

class Doomed(fs.LocalFileSystem):
    def move(self, old, new):
        super().move(old, new)
        if new.endswith(sys.argv[3]):
            import psutil
            print(*(child.pid for child in psutil.Process().children()), flush=True)
            os.kill(os.getpid(), signal.SIGKILL)

extract.LOGS_PER_SHARD = 2
extract_shards._storage = lambda location: (Doomed(), location)
extract.extract([sys.argv[1]], sys.argv[2], jobs=2)
"""


@pytest.mark.parametrize("moment", ["discards/shard-000002.parquet", "games/shard-000002.parquet"])
def test_a_kill_halfway_through_a_shard(messy_logs, out, tmp_path, moment):
    command = [sys.executable, "-c", KILLED_RUN, messy_logs, out, moment]
    # The pipe closes only when the workers, which share it, have gone too.
    killed = subprocess.run(command, stdout=subprocess.PIPE, timeout=300)
    assert killed.returncode == -signal.SIGKILL
    assert len(killed.stdout.split()) >= 2
    for table in SCHEMAS:
        assert names(out / "games") <= names(out / table)
        assert "game" in pd.read_parquet(out / table)
    assert extract([messy_logs], out, jobs=1).new == COUNT - 2
    extract([messy_logs], tmp_path / "clean", jobs=1)
    assert files(out) == files(tmp_path / "clean")
    assert not list(out.rglob("*.part"))


def test_a_failed_write_leaves_whole_shards(logs, out, games, tmp_path):
    extract([logs / "0.xml", logs / "1.xml"], out, jobs=1)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    largest = max(map(len, files(out).values()))
    command = [sys.executable, "-m", "machiyomi", "extract", logs, "--out", out, "--jobs", "1"]
    full = subprocess.run(
        command,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (largest // 2, limits[1])),
        capture_output=True,
        text=True,
    )
    assert full.returncode == 1
    assert full.stderr.splitlines()[-1].startswith(f"machiyomi: cannot write to {out}")
    assert_holds(out, games[:2])
    extract([logs], out, jobs=1)
    extract([logs], tmp_path / "clean", jobs=1)
    assert files(out) == files(tmp_path / "clean")


def test_storage_named_by_pyarrow_or_fsspec(logs, out, tmp_path):
    extract([logs], out.as_uri(), jobs=1)
    url = f"memory://{tmp_path.name}"
    assert [extract([logs], url, jobs=1).new for _ in range(2)] == [COUNT, 0]
    remote = fsspec.get_mapper(url)
    assert {name: remote[name] for name in remote if name[0] != "_"} == files(out)
    with pytest.raises(MachiyomiError, match="nonsense"):
        extract([logs], "nonsense://tables", jobs=1)


DIE_ON_FIRST_TASK = """
import os, signal
from machiyomi.features.tables.extraction import TableBuilder
TableBuilder.add = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
"""


def test_dask_survives_a_killed_worker(messy_logs, out, tmp_path):
    from distributed import Client

    contact = tmp_path / "scheduler.json"
    (fatal := tmp_path / "fatal.py").write_text(DIE_ON_FIRST_TASK)
    with ExitStack() as stack:

        def start(role, *options):
            command = [sys.executable, "-m", "dask", role, "--scheduler-file", contact, *options]
            command += ["--host", "127.0.0.1", "--no-dashboard"]
            command += ["--dashboard-address", "127.0.0.1:0"]
            process = stack.enter_context(subprocess.Popen(command, cwd=tmp_path))
            stack.callback(process.kill)
            return process

        start("scheduler", "--port", "0")
        worker = ["worker", "--no-nanny", "--nthreads", "1", "--local-directory", tmp_path]
        start(*worker)
        doomed = start(*worker, "--preload", fatal)
        with Client(scheduler_file=str(contact), timeout=300, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=300)
            extract([messy_logs], out, jobs=1, scheduler=client.scheduler.address)
        assert doomed.wait(60) == -signal.SIGKILL
    extract([messy_logs], tmp_path / "local", jobs=1)
    assert files(out) == files(tmp_path / "local")
