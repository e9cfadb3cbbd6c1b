"""Writes each game of some logs as a file of its own, in another format."""

import gzip
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from machiyomi.common.errors import MachiyomiError
from machiyomi.common.files import refuse_overwrite
from machiyomi.common.folders import OutputFolder
from machiyomi.common.workers import map_in_batches
from machiyomi.crawler.collections import read_logs
from machiyomi.crawler.files import unpack
from machiyomi.crawler.raw import RawLog
from machiyomi.game.events import NoWin, Win
from machiyomi.game.formats.tenhou6_writer import write_tenhou6
from machiyomi.game.mjai import write_mjai
from machiyomi.game.mjlog_writer import write_mjlog
from machiyomi.game.record import Game
from machiyomi.game.replay import replayed
from machiyomi.logs.check import LOGS_PER_TASK, Verdict, examine, refusal
from machiyomi.logs.copies import Outline

_SUFFIXES = re.compile(
    r"(\.(mjlog|xml|mjson|mjai|jsonl?|txt|log|gz|bz2|xz|zst))+(?:$|(/)(?=\d+$))", re.I
)


def _full_mjai(game: Game) -> str:
    """With what the log left out and other programs need: the amounts, and `ura_markers`."""
    if not game.one_seat:
        game.require_result()
    hands = []
    for hand in game.hands:
        play = [event for event in hand if type(event) is not Win and type(event) is not NoWin]
        results = [
            replace(each, ura_indicators=each.ura_indicators or ()) if type(each) is Win else each
            for each in replayed(hand, game.rules).results
        ]
        hands.append((*play, *results))
    return write_mjai(replace(game, hands=tuple(hands)))


WRITERS: dict[str, tuple[Callable[[Game], str], str]] = {
    "mjai": (_full_mjai, ".mjson"),
    "mjlog": (write_mjlog, ".xml"),
    "tenhou6": (write_tenhou6, ".json"),
}


@dataclass(frozen=True)
class _File:
    outline: Outline
    data: bytes


def convert(
    logs: Sequence[str],
    to: str,
    out: Path,
    jobs: int = 1,
    rules: str | None = None,
    suffix: str | None = None,
) -> Iterator[Verdict]:
    """A file is named as its log was. If another has that name, the game's id is added.

    A `suffix` that ends in `.gz` has the files compressed.
    """
    write, usual_suffix = WRITERS[to]
    folder, suffix = OutputFolder(out), suffix or usual_suffix
    examined = examine(read_logs(logs, rules, strays=True), jobs)
    written = partial(_written, write, suffix.endswith(".gz"))
    for verdict, file in map_in_batches(written, examined, jobs, LOGS_PER_TASK):
        if file is not None:
            name = f"{_stem(verdict.source)}{suffix}"
            if not _may_take(folder, name, file, logs):
                name = f"{_stem(verdict.source)}-{file.outline.id:016x}{suffix}"
            if not (out / name).exists() or (out / name).read_bytes() != file.data:
                refuse_overwrite(out / name, logs)
                folder.write_bytes(name, file.data)
        yield verdict


def _written(
    write: Callable[[Game], str], compress: bool, examined: tuple[Verdict, RawLog | None]
) -> tuple[Verdict, _File | None]:
    verdict, raw = examined
    if raw is None:
        return verdict, None
    try:
        game = raw.game()
        data = write(game).encode(errors="backslashreplace")
    except Exception as error:
        return refusal(raw.source, error), None
    return verdict, _File(Outline.of(game), gzip.compress(data, mtime=0) if compress else data)


def _may_take(folder: OutputFolder, name: str, file: _File, logs: Sequence[str]) -> bool:
    """A name is free, or holds these very bytes, or a lesser copy that an earlier run wrote."""
    path = folder.path / name
    if not path.exists() or (stored := path.read_bytes()) == file.data:
        return True
    with suppress(MachiyomiError):
        folder.check(name)
        refuse_overwrite(path, logs)
        return file.outline.replaces(Outline.of(unpack(name, stored).game()))
    return False


def _stem(source: str) -> str:
    """The log's own name; for one of a file's several games, the file's and its number."""
    name = re.split(r"[/\\]", _SUFFIXES.sub(lambda found: "-" * bool(found[3]), source))[-1]
    return re.sub(r"[^\w&=.-]+", "_", name).strip("._")[:60] or "game"
