"""A match's folder: its settings, a file of results for each deal played, and its faults."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from machiyomi.arena.match.results import Outcome, Results, Settings
from machiyomi.common.errors import MachiyomiError
from machiyomi.common.folders import OutputFolder

VERSION = 1
SUMMARY, PLOT = "summary.json", "convergence.png"
_SETTINGS = "match.json"


def output_folder(folder: Path) -> OutputFolder:
    return OutputFolder(folder, from_first_release=partial(_begun_by_first_release, folder))


def _begun_by_first_release(folder: Path, _: Path) -> bool:
    return (folder / _SETTINGS).is_file() and _settings(folder).code is None


def refuse_other_files(folder: Path) -> None:
    if not (folder / _SETTINGS).exists() and any(folder.glob("[!.]*")):
        raise MachiyomiError(f"{folder} holds other files; give a match a folder of its own")


def stored_settings(folder: Path) -> Settings | None:
    """None until a deal has been played."""
    return _settings(folder) if _deal_files(folder) else None


def start_match(out: OutputFolder, settings: Settings) -> None:
    refuse_other_files(out.path)
    _write(out, _SETTINGS, asdict(settings))


def save_deal(out: OutputFolder, deal: int, outcomes: list[Outcome]) -> None:
    _write(out, f"deals/{deal:06}.json", {"games": [asdict(each) for each in outcomes]})


def save_fault(folder: Path, fault: str) -> None:
    """Kept for good, even if the deal is played through on a later run."""
    with (folder / "faults.txt").open("a", encoding="utf-8") as file:
        print(*fault.splitlines(), file=file)


def read_results(folder: Path) -> Results:
    settings, deals = _settings(folder), {}
    for deal, path in _deal_files(folder).items():
        with _reading(path) as content:
            deals[deal] = [Outcome(**game) for game in content["games"]]
            if len(deals[deal]) not in (1, 4):
                raise ValueError("a deal has one game or four")
    faults = folder / "faults.txt"
    lines = faults.read_text("utf-8", "replace").splitlines() if faults.exists() else []
    return Results(settings, deals, lines)


def _settings(folder: Path) -> Settings:
    if not (folder / _SETTINGS).is_file():
        raise MachiyomiError(f"{folder} is not a match's folder: it has no {_SETTINGS}")
    with _reading(folder / _SETTINGS) as content:
        return Settings(**content)


def _deal_files(folder: Path) -> dict[int, Path]:
    paths = (path for path in folder.glob("deals/*.json") if path.stem.isdecimal())
    return dict(sorted((int(path.stem), path) for path in paths))


def _write(out: OutputFolder, name: str, content: dict[str, object]) -> None:
    out.write_text(name, json.dumps({"version": VERSION, **content}) + "\n")


@contextmanager
def _reading(path: Path) -> Iterator[dict[str, Any]]:
    try:
        content = {**json.loads(path.read_bytes())}
        if (version := content.pop("version")) != VERSION:
            raise MachiyomiError(f"{path} is of format {version}; this machiyomi reads {VERSION}")
        yield content
    except (KeyError, TypeError, ValueError) as error:
        raise MachiyomiError(f"{path} is damaged: {error}") from error
