"""A match's folder: its settings, and a file of results for each deal played."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from machiyomi.common.files import write_text
from machiyomi.game.errors import MachiyomiError
from machiyomi.game.events import SEATS, Call, CallType, Riichi, Win
from machiyomi.game.record import Game
from machiyomi.game.scoring.settlement import ranks

VERSION = 1


@dataclass(frozen=True)
class Settings:
    """All that must stay the same for more deals to belong to the same match."""

    challenger: str
    field: str
    seed: int
    winds: int
    challenger_checksum: str | None = None
    field_checksum: str | None = None
    objective: str | None = None
    """The challenger's."""


@dataclass(frozen=True)
class Outcome:
    """One game. Lists are by seat, and but for `scores` count the hands in which it did that."""

    scores: list[int]
    hands: int
    wins: list[int]
    deal_ins: list[int]
    riichi: list[int]
    calls: list[int]
    luck: list[float] | None = None
    """In places, where it was measured."""

    def luck_of(self, seat: int) -> float:
        return self.luck[seat] if self.luck else 0.0


@dataclass(frozen=True)
class Results:
    settings: Settings
    deals: dict[int, list[Outcome]]
    """By deal number, in order: the games with the challenger in seats 0 to 3. Where all four
    would be the same game, there is only the one."""
    faults: list[str]


def outcome_of(game: Game, luck: list[float] | None = None) -> Outcome:
    def hands_in(seats_by_hand: list[set[int]]) -> list[int]:
        return [sum(seat in seats for seats in seats_by_hand) for seat in SEATS]

    wins = [[event for event in hand[-2:] if type(event) is Win] for hand in game.hands]
    calls = [[event for event in hand if type(event) is Call] for hand in game.hands]
    return Outcome(
        list(game.final_scores or ()),
        len(game.hands),
        hands_in([{win.seat for win in hand} for hand in wins]),
        hands_in([{win.source for win in hand if win.source != win.seat} for hand in wins]),
        hands_in([{event.seat for event in hand if type(event) is Riichi} for hand in game.hands]),
        hands_in([{c.seat for c in hand if c.type is not CallType.ANKAN} for hand in calls]),
        luck,
    )


def rank_gain(games: list[Outcome]) -> float:
    """How much better than 2.5 the challenger's mean rank was in a deal, less its luck."""
    own = [(games[seat % len(games)], seat) for seat in SEATS]
    return 1.5 - sum(ranks(game.scores)[seat] + game.luck_of(seat) for game, seat in own) / 4


def refuse_other_files(folder: Path) -> None:
    if not (folder / "match.json").exists() and any(folder.glob("[!.]*")):
        raise MachiyomiError(f"{folder} holds other files; give a match a folder of its own")


def open_match(folder: Path, settings: Settings) -> dict[int, list[Outcome]]:
    """Start a match in `folder`, or check that it holds this one. Returns the deals played."""
    if not _deal_files(folder):
        refuse_other_files(folder)
        _write(folder / "match.json", asdict(settings))
        return {}
    stored = read_results(folder)
    for name, value in asdict(settings).items():
        if (theirs := getattr(stored.settings, name)) != value:
            raise MachiyomiError(
                f"{folder} holds another match ({name}: {theirs}, not {value}); "
                "choose another --out"
            )
    return stored.deals


def save_deal(folder: Path, deal: int, outcomes: list[Outcome]) -> None:
    _write(folder / "deals" / f"{deal:06}.json", {"games": [asdict(each) for each in outcomes]})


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
    if not (folder / "match.json").is_file():
        raise MachiyomiError(f"{folder} is not a match's folder: it has no match.json")
    with _reading(folder / "match.json") as content:
        return Settings(**content)


def _deal_files(folder: Path) -> dict[int, Path]:
    paths = (path for path in folder.glob("deals/*.json") if path.stem.isdecimal())
    return dict(sorted((int(path.stem), path) for path in paths))


def _write(path: Path, content: dict[str, Any]) -> None:
    write_text(path, json.dumps({"version": VERSION, **content}) + "\n")


@contextmanager
def _reading(path: Path) -> Iterator[dict[str, Any]]:
    try:
        content = {**json.loads(path.read_bytes())}
        if (version := content.pop("version")) != VERSION:
            raise MachiyomiError(f"{path} is of format {version}; this machiyomi reads {VERSION}")
        yield content
    except (KeyError, TypeError, ValueError) as error:
        raise MachiyomiError(f"{path} is damaged: {error}") from error
