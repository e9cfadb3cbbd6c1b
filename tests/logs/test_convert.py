import gzip
import json
from dataclasses import replace

import pytest
from typer.testing import CliRunner

from machiyomi.cli.main import app
from machiyomi.crawler.collections import read_logs
from machiyomi.game.mjai import write_mjai
from machiyomi.game.record import Header
from machiyomi.game.view import masked
from support.games import simulated_games
from support.majsoul import majsoul_text


def convert(*logs, to, out):
    arguments = ["convert", *map(str, logs), "--to", to, "--out", str(out)]
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.glob("[!.]*")}


@pytest.mark.parametrize(
    ("to", "suffix"), [("mjai", "mjson"), ("mjlog", "xml"), ("tenhou6", "json")]
)
def test_a_file_a_game_with_its_rules(tmp_path, to, suffix):
    first, second = simulated_games(2)
    (logs := tmp_path / "logs").mkdir()
    (logs / "soul.json").write_text(majsoul_text(first), "utf-8")
    (logs / "two.mjson").write_text(write_mjai(first) + write_mjai(second), "utf-8")
    (logs / "notes.txt").write_text("Good games.")
    result = convert(logs / "two.mjson", logs, to=to, out=tmp_path / "all")
    assert result.stdout.splitlines()[-1] == "2 written, 4 skipped, 0 with errors"
    assert sorted(contents(tmp_path / "all")) == [f"two-1.{suffix}", f"two-2.{suffix}"]
    assert [raw.game() for raw in read_logs(tmp_path / "all")] == [first, second]
    convert(logs / "soul.json", to=to, out=tmp_path / "soul")
    (game,) = (raw.game() for raw in read_logs(tmp_path / "soul"))
    assert (game.id, game.final_scores, game.rules.words) == (
        first.id,
        first.final_scores,
        "majsoul",
    )


def test_no_file_is_written_over(tmp_path):
    first, second = simulated_games(2)
    (tmp_path / "a.json").write_text(write_mjai(first), "utf-8")
    (tmp_path / "a.mjson").write_text(write_mjai(second), "utf-8")
    before = contents(tmp_path)
    for _ in range(2):
        assert convert(*map(tmp_path.joinpath, before), to="tenhou6", out=tmp_path).exit_code == 0
        after = contents(tmp_path)
        assert before.items() <= after.items()
        assert after.keys() - before.keys() == {
            f"a-{game.id:016x}.json" for game in (first, second)
        }


def test_one_seat_s_record_can_only_be_mjai(tmp_path):
    (game,) = simulated_games(1)
    hands = tuple(tuple(masked(event, 3) for event in hand) for hand in game.hands)
    text = write_mjai(replace(game, hands=hands, header=Header(seat=3)))
    (path := tmp_path / "seat.jsonl").write_text(text, "utf-8")
    result = convert(path, to="mjlog", out=tmp_path / "out")
    assert (result.exit_code, "skipped: one seat's record" in result.stdout) == (1, True)
    convert(path, to="mjai", out=tmp_path / "out")
    assert contents(tmp_path / "out") == {"seat.mjson": text.encode()}


def test_mjai_as_mortal_s_validator_reads_it(tmp_path):
    (game,) = simulated_games(1)
    (path := tmp_path / "game.mjson").write_text(
        write_mjai(game).replace(', "ura_markers": []', ""), "utf-8"
    )
    convert(path, "--suffix", "json.gz", to="mjai", out=tmp_path / "out")
    lines = gzip.decompress(contents(tmp_path / "out")["game.json.gz"]).splitlines()
    wins = [message for message in map(json.loads, lines) if message["type"] == "hora"]
    assert sum("ura_markers" in win for win in wins) == game.win_count
