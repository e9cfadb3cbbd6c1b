"""Writes each game of some logs as a file of its own, in another format."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from machiyomi.common.files import refuse_overwrite, write_bytes
from machiyomi.game.events import NoWin, Win
from machiyomi.game.formats.tenhou6_writer import write_tenhou6
from machiyomi.game.mjai import write_mjai
from machiyomi.game.mjlog_writer import write_mjlog
from machiyomi.game.record import Game
from machiyomi.game.replay import replayed
from machiyomi.logs.check import Verdict, examine

_SUFFIXES = re.compile(
    r"(\.(mjlog|xml|mjson|mjai|jsonl?|txt|log|gz|bz2|xz|zst))+(?:$|(/)(?=\d+$))", re.I
)


def _full_mjai(game: Game) -> str:
    """With the amounts that the log left out, which other programs need."""
    hands = []
    for hand in game.hands:
        play = [event for event in hand if type(event) is not Win and type(event) is not NoWin]
        hands.append((*play, *replayed(hand, game.rules).results))
    return write_mjai(replace(game, hands=tuple(hands)))


WRITERS: dict[str, tuple[Callable[[Game], str], str]] = {
    "mjai": (_full_mjai, ".mjson"),
    "mjlog": (write_mjlog, ".xml"),
    "tenhou6": (write_tenhou6, ".json"),
}


def convert(
    logs: Sequence[str], to: str, out: Path, jobs: int = 1, rules: str | None = None
) -> Iterator[Verdict]:
    """A file is named as its log was. If another has that name, the game's id is added."""
    write, suffix = WRITERS[to]
    for verdict, made in examine(logs, partial(_written, write), jobs, rules):
        if made is not None:
            game_id, data = made
            path = out / f"{_stem(verdict.source)}{suffix}"
            if _holds_other(path, data):
                path = path.with_stem(f"{path.stem}-{game_id:016x}")
            if _holds_other(path, data) or not path.exists():
                refuse_overwrite(path, logs)
                write_bytes(path, data)
        yield verdict


def _written(write: Callable[[Game], str], game: Game) -> tuple[int, bytes]:
    return game.id, write(game).encode(errors="backslashreplace")


def _holds_other(path: Path, data: bytes) -> bool:
    return path.exists() and (path.stat().st_size != len(data) or path.read_bytes() != data)


def _stem(source: str) -> str:
    """The log's own name; for one of a file's several games, the file's and its number."""
    name = re.split(r"[/\\]", _SUFFIXES.sub(lambda found: "-" * bool(found[3]), source))[-1]
    return re.sub(r"[^\w&=.-]+", "_", name).strip("._")[:60] or "game"
