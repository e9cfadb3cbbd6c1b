import csv
import json
import re
from dataclasses import asdict

import pytest
from typer.testing import CliRunner

from machiyomi.cli.main import app
from machiyomi.game.errors import MachiyomiError
from machiyomi.game.mjai import write_mjai
from machiyomi.game.mjlog_writer import write_mjlog
from machiyomi.logs.check import check as check_logs
from support.games import simulated_games


def check(*arguments):
    return CliRunner().invoke(app, ["check", *map(str, arguments)], catch_exceptions=False)


def verdicts(*arguments):
    return [json.loads(line) for line in check(*arguments, "--json").stdout.splitlines()]


@pytest.mark.parametrize("write", [write_mjlog, write_mjai])
@pytest.mark.parametrize(
    ("encoding", "newline"),
    [("utf-8", "\r"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-16-be", "\n")],
)
def test_a_log_reads_the_same_however_it_was_saved(tmp_path, write, encoding, newline):
    (game,) = simulated_games(1)
    text = write(game).replace("><", ">\n  <")
    if write is write_mjlog:
        text = f'<?xml version="1.0" encoding="{encoding[:6]}"?>\n{text}'
    (path := tmp_path / "牌譜.TXT").write_text(text, encoding, newline=newline)
    assert verdicts(tmp_path) == [
        {
            "source": str(path),
            "status": "ok",
            "reason": None,
            "hands": len(game.hands),
            "wins": game.win_count,
            "final_scores": list(game.final_scores),
        }
    ]
    assert check(path).exit_code == 0


@pytest.mark.parametrize("jobs", [1, 2])
def test_bad_logs_are_named_and_counted_and_a_game_counts_once(tmp_path, jobs):
    first, second = simulated_games(2)
    xml = write_mjlog(first)
    logs = {
        "0-cut.xml": xml[:600],
        "1-illegal.xml": re.sub(r"<D\d+/>", "", xml, count=1),
        "2-entity.xml": '<!DOCTYPE mjloggm [<!ENTITY a "b">]>' + xml,
        "3-three.xml": re.sub(r'<GO type="\d+"', '<GO type="185"', xml),
        "4-good.xml": xml,
        "5-copy.json": write_mjai(first),
        "6-good.json": write_mjai(second),
    }
    for name, text in logs.items():
        (tmp_path / name).write_text(text)
    statuses = [verdict["status"] for verdict in verdicts(tmp_path, "--jobs", jobs)]
    assert statuses == ["error", "error", "error", "skipped", "ok", "skipped", "ok"]
    result = check(tmp_path, "--jobs", jobs)
    *named, totals = result.stdout.splitlines()
    assert result.exit_code == 1
    assert named[3:] == [
        f"{tmp_path}/3-three.xml: skipped: three-player game",
        f"{tmp_path}/5-copy.json: skipped: a copy of an earlier game",
    ]
    hands, wins = len(first.hands + second.hands), first.win_count + second.win_count
    assert totals == f"2 ok ({hands} hands, {wins} wins, 0 unfinished), 2 skipped, 3 with errors"


def test_a_folder_without_logs_is_an_error(tmp_path):
    (tmp_path / "README").write_text("Nothing yet.")
    with pytest.raises(MachiyomiError, match="no logs found in"):
        check(tmp_path)


def test_real_oddities_match_their_own_totals(real_data):
    folder = real_data / "logs/odd"
    found = {verdict["source"].rpartition("/")[2]: verdict for verdict in verdicts(folder)}
    for row in csv.DictReader((folder / "expected.tsv").read_text().splitlines(), delimiter="\t"):
        verdict = found.pop(row["file"])
        if row["players"] == "3":
            assert (verdict["status"], verdict["reason"]) == ("skipped", "three-player game")
            continue
        scores = ",".join(map(str, verdict["final_scores"] or []))
        got = verdict["status"], str(verdict["hands"]), str(verdict["wins"]), scores
        assert got == ("ok", row["hands"], row["wins"], row["final_scores"])
    assert [each["reason"] for each in found.values()] == ["not a log: plain text"]


def test_real_files_of_every_format_match_their_own_totals(real_data):
    folder = real_data / "logs/formats"
    rows = csv.DictReader((folder / "expected.tsv").read_text().splitlines(), delimiter="\t")
    for row in (row for row in rows if not row["path"].endswith(".xml")):
        found = list(map(asdict, check_logs([folder / row["path"]])))
        if row["players"] == "3":
            assert [each["reason"] for each in found] == ["three-player game"]
        elif "confusing-nakis-2" in row["path"]:
            assert "wins on 7m but waits on 6p 9p" in found[0]["reason"]
        else:
            totals = [str(sum(each[key] for each in found)) for key in ("hands", "wins")]
            scores = ",".join(map(str, found[0]["final_scores"] or [])) if len(found) == 1 else ""
            assert [*totals, scores] == [row["hands"], row["wins"], row["final_scores"]], row


@pytest.mark.posix
def test_a_file_s_name_cannot_forge_a_line(tmp_path):
    (tmp_path / "a\n9 ok.xml").write_text("<mjloggm/>")
    named, _ = check(tmp_path).stdout.splitlines()
    assert named == rf"{tmp_path}/a\u000a9 ok.xml: error: no finished hand"
