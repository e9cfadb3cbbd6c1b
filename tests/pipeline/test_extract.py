import gzip
import json
import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import fsspec
import pandas as pd
import pyarrow.parquet as pq
import pytest
from golden.probes import FILES
from typer.testing import CliRunner

from machiyomi.cli.main import app
from machiyomi.features.tables.extraction import TableBuilder
from machiyomi.features.tables.schema import SCHEMAS
from machiyomi.game.errors import MachiyomiError
from machiyomi.game.mjai import write_mjai
from machiyomi.game.mjlog_writer import write_mjlog
from machiyomi.pipeline import extract as extraction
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
    (logs / "2-cut.xml").write_text(xml[:600])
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


def cut_short(path):
    """A log is cut within its first hand, since it could be read with one."""
    path.write_bytes(
        path.read_bytes()[: 600 if path.suffix == ".xml" else path.stat().st_size * 2 // 3]
    )


@pytest.mark.parametrize("packing", ["gztar", "tar", "zip", "a log"])
def test_an_input_that_was_cut_short_costs_no_rows(logs, out, games, packing):
    spare = (logs / "0.xml").rename(logs.parent / "0.xml")
    given = logs if packing == "a log" else Path(shutil.make_archive(logs, packing, logs))
    extract([spare, given], out, jobs=1)
    before = files(out)
    cut_short(logs / "3.xml" if packing == "a log" else given)
    moved = given.rename(given.with_name(f"moved-{given.name}"))
    arguments = ["extract", str(spare), str(moved), "--out", str(out), "--jobs", "1"]
    for _ in range(2):
        result = CliRunner().invoke(app, arguments)
        assert re.match(r"6 games \(0 new, 0 removed, [1-5] kept ", result.stdout)
        assert (result.exit_code, files(out)) == (1, before)
    assert extract([spare], out, jobs=1) == Summary(games=1, removed=5)


@pytest.mark.parametrize("name", ["0-lesser", "0z-lesser", "9-lesser"])
@pytest.mark.parametrize("hands", [slice(None), slice(1, 3)])
def test_the_fullest_copy_of_a_game_gives_its_rows(logs, out, games, name, hands):
    lesser = replace(games[0], hands=games[0].hands[hands], final_scores=None)
    (logs / name).write_text(write_mjai(lesser), "utf-8")
    for new in (COUNT, 0):
        assert extract([logs], out, jobs=1) == Summary(games=COUNT, new=new, duplicates=1)
        assert_holds(out, games)


@pytest.mark.parametrize("hands", [slice(None), slice(1, 3)])
def test_a_fuller_copy_replaces_the_rows_of_an_earlier_run(tmp_path, out, games, hands):
    lesser = replace(games[0], hands=games[0].hands[hands], final_scores=None)
    for name, game in (("lesser", lesser), ("whole", games[0]), ("lesser again", lesser)):
        (tmp_path / name).write_text(write_mjai(game), "utf-8")
        assert extract([tmp_path / name], out, jobs=1, append=True).games == 1
    assert_holds(out, games[:1])


def test_a_log_that_was_always_broken_stops_no_removal(messy_logs, out, games):
    extract([messy_logs], out, jobs=1)
    (messy_logs / "5.xml").unlink()
    assert extract([messy_logs], out, jobs=1).removed == 1
    assert_holds(out, games[:5])


def test_what_cannot_be_extracted_is_named_and_counted(logs, games, caplog):
    events = [json.loads(line) for line in write_mjai(games[0]).splitlines()]
    for event in events:
        if "tehais" in event:
            event["tehais"][1:] = [["?"] * 13] * 3
        elif event["type"] == "tsumo" and event["actor"]:
            event["pai"] = "?"
    (logs / "0.xml").write_text("\n".join(map(json.dumps, events)))
    (logs / "notes.txt").write_text("Six games.")
    for new in (5, 0):  # The second run meets the first one's tables.
        assert extract([logs], logs / "tables", jobs=1) == Summary(games=5, new=new, skipped=2)
    assert "0.xml: skipped: one seat's record" in caplog.text
    assert "notes.txt: skipped: not a log" in caplog.text


def test_other_rules_replace_the_rows_in_place(logs, out, games):
    extract([logs], out, jobs=1)
    before = files(out)
    arguments = [logs / "4.xml", logs / "1.xml", "--out", out, "--jobs", 1, "--append"]
    result = CliRunner().invoke(app, ["extract", *map(str, arguments), "--rules", "mortal,east"])
    assert result.stdout.startswith("6 games (0 new, 0 removed, 2 updated)")
    changed = [replace(game, rules=game.rules.changed("mortal,east")) for game in games]
    assert_holds(out, [changed[n] if n in (1, 4) else games[n] for n in range(COUNT)])
    assert pd.read_parquet(out / "games").rules[:2].tolist() == ["tenhou", "mortal,east"]
    assert extract([logs], out, jobs=1) == Summary(games=6, updated=2)
    assert files(out) == before


def test_tables_of_version_1_keep_their_games_and_gain_columns(logs, out):
    shutil.copytree(FILES / "tables", out)
    (out / "games/_notes.txt").write_text("mine")
    old = pd.read_parquet(out / "games").game.tolist()
    assert extract([logs / "0.xml"], out, jobs=1, append=True) == Summary(games=11, new=1)
    wins = pd.read_parquet(out / "wins")
    assert wins.yaku.isna().equals(wins.game.isin(old))
    assert extract([FILES / "logs.db"], out, jobs=1) == Summary(games=10, removed=1, updated=10)
    assert pd.read_parquet(out / "games").game.tolist() == old
    assert pd.read_parquet(out / "wins").yaku.notna().all()
    assert (out / "games/_notes.txt").read_text() == "mine"


def test_tables_of_a_later_version_are_refused_and_left(logs, out, monkeypatch):
    with monkeypatch.context() as later:
        later.setattr(extract_shards, "TABLES_VERSION", 999)
        extract([logs / "0.xml"], out, jobs=1)
    before = files(out)
    with pytest.raises(MachiyomiError, match="made by a later machiyomi"):
        extract([logs], out, jobs=1)
    assert files(out) == before


def test_a_rewrite_that_is_killed_loses_no_game(logs, out, games, monkeypatch):
    extract([logs], out, jobs=1)
    move = extract_shards.ShardFolder._move_into_place
    with monkeypatch.context() as patch:
        doomed = lambda folder, name: sys.exit() if "discards" in name else move(folder, name)  # noqa: E731
        patch.setattr(extract_shards.ShardFolder, "_move_into_place", doomed)
        with pytest.raises(SystemExit):
            extract(sorted(logs.iterdir())[1:], out, jobs=1)
    assert extract([logs / "5.xml"], out, jobs=1, append=True) == Summary(games=5)
    assert_holds(out, games[1:])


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


@pytest.mark.posix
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
    assert extract([messy_logs], out, jobs=1).new == COUNT - 3
    extract([messy_logs], tmp_path / "clean", jobs=1)
    assert files(out) == files(tmp_path / "clean")
    assert not list(out.rglob("*.part"))


@pytest.mark.posix
def test_a_failed_write_leaves_whole_shards(logs, out, games, tmp_path):
    import resource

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


@pytest.mark.posix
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
