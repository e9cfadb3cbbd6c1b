"""What holds for every command that writes: it spares its inputs, and owns its folder."""

import shlex
from pathlib import Path

import pytest
from typer.testing import CliRunner

from machiyomi.agent import bundle
from machiyomi.cli.main import app
from machiyomi.common.errors import MachiyomiError
from machiyomi.common.locks import owning

FILES = ("logs/a.xml", "bot.py", "packaged.zip", "out/index.html", "out/discard.parquet")
FILES += ("out/bundle.zip", "out/report.html", "mine/models/danger/weights", "work/bundle.zip")


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for path in map(Path, FILES):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(b"precious")
    yield
    assert {Path(name).read_bytes() for name in FILES} == {b"precious"}


def refused(command, message):
    with pytest.raises(MachiyomiError, match=message):
        CliRunner().invoke(app, shlex.split(command), catch_exceptions=False)


@pytest.mark.parametrize(
    "command",
    [
        "review logs --out logs/a.xml",
        "review logs --out packaged.zip",
        "compare greedy random logs --out packaged.zip",
        "compare greedy bot.py:Bot logs --out bot.py",
        "compare greedy bot:Bot logs --out bot.py",
        "compare greedy 'mjai:python bot.py' logs --out bot.py",
        "evaluate out/report.html --out out",
        "run out/bundle.zip --work out",
        "run logs --test out/report.html --work out",
        "export --test out/bundle.zip --work out",
    ],
)
def test_no_input_is_written_over(command, monkeypatch):
    monkeypatch.setattr(bundle, "PACKAGED", Path("packaged.zip"))
    monkeypatch.setattr("shutil.which", lambda program: program)
    refused(command, "is one of the inputs")


def test_predict_spares_a_file_that_it_did_not_write():
    refused("predict logs --out out", "discard.parquet was not written by this command")


@pytest.mark.parametrize("out", ["out", "mine"])
def test_an_experiment_spares_models_that_are_not_its_own(out):
    refused(f"experiment --work work --out {out}", "would be lost")


@pytest.mark.parametrize(
    "command",
    [
        "convert logs --to mjai --out",
        "extract logs --out",
        "predict logs --out",
        "evaluate logs --out",
        "experiment --work work --out",
        "run logs --work",
    ],
)
def test_a_folder_that_is_in_use_or_is_a_file_is_refused(command):
    with owning(Path("busy")):
        refused(f"{command} busy", "another command is writing")
    refused(f"{command} bot.py", "must be a folder")


def test_converting_nothing_says_so():
    Path("empty").mkdir()
    refused("convert empty --to mjai --out converted", "no logs found in empty")
