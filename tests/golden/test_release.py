"""The present code against what release 0.1.0 stored and answered."""

import gzip
import json
import shutil
from functools import cache

import numpy as np
import pyarrow.parquet as pq
import pytest

from golden import probes
from golden.probes import BUNDLES, FILES, MATCH, run
from machiyomi.arena.play import play_game
from machiyomi.crawler.collections import read_logs
from machiyomi.game.replay import verify

TABLES = "games", "hands", "wins", "actions", "discards", "calls", "riichi"
play_along = cache(probes.play_along)


def stored(name):
    return json.loads(gzip.decompress((FILES / f"{name}.json.gz").read_bytes()))


def differences(old, new, path=""):
    """Where `new` is not `old`. It may have more keys, round otherwise, and have the wider
    intervals that a few games call for."""
    if isinstance(old, dict) and isinstance(new, dict):
        return [
            line
            for key, value in old.items()
            if key not in ("low", "high")
            for line in differences(value, new.get(key, "<missing>"), f"{path}/{key}")
        ]
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return differences(dict(enumerate(old)), dict(enumerate(new)), path)
    expected = pytest.approx(old, rel=1e-3, abs=1e-4) if isinstance(old, float) else old
    return [] if new == expected else [f"{path}: was {old!r:.200}, is {new!r:.200}"]


@pytest.mark.parametrize("version", BUNDLES)
@pytest.mark.parametrize("model", ["danger", "reader", "blend", "policy", "calls", "riichi"])
def test_each_model_has_the_same_inputs_and_outputs(version, model):
    """Each stored row must come up again, in whichever batch and order."""
    seen = play_along(BUNDLES[version])[1][model]
    with np.load(FILES / f"models-{version}.npz") as file:
        old = {key.split(".")[1]: file[key] for key in file if key.startswith(f"{model}.")}
    for row in range(len(next(iter(old.values())))):
        gaps = {
            name: abs(seen[name] - array[row]).reshape(len(seen[name]), -1)
            / np.maximum(abs(array[row]).ravel(), 1)
            for name, array in old.items()
        }
        nearest = sum(gap.sum(1) for gap in gaps.values()).argmin()
        changed = {name: np.flatnonzero(~(gap[nearest] < 1e-3)) for name, gap in gaps.items()}
        assert not {name: at.tolist() for name, at in changed.items() if len(at)}, f"row {row}"


@pytest.mark.parametrize("version", BUNDLES)
def test_the_bot_makes_the_same_moves(version):
    old, new = stored(f"moves-{version}"), play_along(BUNDLES[version])[0]
    assert [list(game) for game in new] == [list(game) for game in old]
    assert not differences(old, new)


def test_the_log_store_opens(tmp_path):
    store = shutil.copy(FILES / "logs.db", tmp_path)
    status = run("crawl", "--status", "--store", store).splitlines()
    assert status[0] == "10 stored, 1 pending, 1 failed"
    games = [log.game() for log in read_logs([tmp_path / "logs.db"])]
    for game in games:
        verify(game)
    assert [game.id for game in games] == pq.read_table(FILES / "tables/games")["game"].to_pylist()


@pytest.mark.parametrize("start", ["nothing", "the stored tables"])
def test_extract_gives_the_same_rows(start, tmp_path):
    if start != "nothing":
        shutil.copytree(FILES / "tables", tmp_path, dirs_exist_ok=True)
    run("extract", "logs.db", "--out", tmp_path, "--jobs", 1)
    for name in TABLES:
        old, new = (pq.read_table(folder / name) for folder in (FILES / "tables", tmp_path))
        assert [column for column in old.column_names if old[column] != new[column]] == [], name


def test_the_match_folder_opens_and_resumes(tmp_path):
    shutil.copytree(FILES / "match", tmp_path / "match")
    shutil.copy(BUNDLES[2], tmp_path)
    summary = json.loads(run(*MATCH, "--summary", "--json", cwd=tmp_path))
    assert not differences(json.loads((FILES / "match/summary.json").read_bytes()), summary)
    resumed = json.loads(run(*MATCH, "--games", 8, "--json", cwd=tmp_path))
    assert not differences(stored("resumed"), resumed)
    assert {path.stem[:6] for path in tmp_path.glob("match/mjlog/*")} == {"000001"}


def test_the_connect_record_replays():
    answers = probes.bot_answers((FILES / "record.jsonl").read_bytes(), "--bundle", BUNDLES[2])
    assert list(answers) == list(stored("record-answers"))
    assert not differences(stored("record-answers"), answers)


def test_review_keeps_every_field():
    assert not differences(stored("review"), probes.review())


def test_evaluate_keeps_every_figure():
    assert not differences(stored("metrics"), probes.metrics())


def test_every_command_and_flag_remains():
    commands = probes.commands()
    for name, old in stored("commands").items():
        new = commands[name]
        assert not set(old) - set(new), name
        for key, now in new.items():
            was = old.get(key)
            assert not now["required"] or (was and was["required"]), (name, key)
            if was:
                assert now["is_flag"] == was["is_flag"], (name, key)
                assert now["repeats"] >= was["repeats"], (name, key)
                choices = set(was["choices"]) - {"policy"}  # That model is no longer trained.
                assert not now["choices"] or choices <= set(now["choices"]), (name, key)
                # None leaves the default to the command's body.
                assert len({was["default"], now["default"]} - {None}) < 2, (name, key)


def test_every_public_name_remains_and_takes_the_same_calls():
    signatures = probes.signatures()
    for name, old in stored("signatures").items():
        assert name in signatures
        if old:
            new = signatures[name]
            placed = [each["name"] for each in old if each["kind"] != "KEYWORD_ONLY"]
            now = [each["name"] for each in new if each["kind"] != "KEYWORD_ONLY"]
            assert now[: len(placed)] == placed, name
            assert {each["name"] for each in old} <= {each["name"] for each in new}, name
            required = [{each["name"] for each in both if each["required"]} for both in (new, old)]
            assert required[0] <= required[1], name


def test_an_agent_is_shown_every_documented_attribute():
    of_seat = "index tiles counts drawn melds shanten waits furiten unseen win_value ron_value"
    of_table = (
        "round honba sticks dealer scores rules indicators tiles_left turn offered rivers melds "
        "riichi safe history"
    )
    missing = []

    class Curious:
        def choose(self, seat, moves):
            missing.append([name for name in of_seat.split() if not hasattr(seat, name)])
            missing.append([name for name in of_table.split() if not hasattr(seat.table, name)])
            return moves[0]

    play_game([Curious()] * 4, 0)
    assert missing
    assert not any(missing)
