"""The agents that a match can seat, from their names on the command line."""

import re
import shlex
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from machiyomi.agent.interface import Agent
from machiyomi.agent.levels import Level, check_options, make_agent
from machiyomi.arena.play import AgentPlayer, Player
from machiyomi.arena.process import ProcessPlayer
from machiyomi.game.errors import MachiyomiError
from machiyomi.game.events import Move
from machiyomi.game.seat import Seat

_NO_DEFENCE = ":no-defence"
_SEARCH = re.compile(r"(?:(.+\.(?i:zip)):)?search(?::(?:(\d+)|(\d*\.?\d+)s))?")
Choices = dict[tuple[object, ...], Move]


@dataclass(frozen=True)
class BuiltIn:
    name: str
    level: Level
    bundle: Path | None = None
    defence: bool = True
    iterations: int | None = None
    seconds: float | None = None

    def checksum(self) -> str | None:
        if self.level not in (Level.STANDARD, Level.SEARCH):
            return None
        from machiyomi.agent.bundle import PACKAGED

        return _checksum(self.bundle or PACKAGED)

    @contextmanager
    def player(self, seed: int, timeout: float, choices: Choices) -> Iterator[Player]:
        iterations, seconds = self.iterations, self.seconds
        agent = make_agent(
            self.level, self.bundle, self.defence, seed, iterations=iterations, seconds=seconds
        )
        yield AgentPlayer(_Remembering(agent, choices) if self.level is Level.STANDARD else agent)


@dataclass(frozen=True)
class Program:
    name: str
    command: tuple[str, ...]
    batched: bool = True
    source: Path | None = None

    def checksum(self) -> str | None:
        return _checksum(self.source) if self.source else None

    def player(self, seed: int, timeout: float, choices: Choices) -> closing[ProcessPlayer]:
        return closing(ProcessPlayer(self.command, timeout, self.batched))


Entrant = BuiltIn | Program


def parse_entrant(name: str) -> Entrant:
    prefix, _, rest = name.partition(":")
    if prefix in ("mjai", "mortal"):
        return Program(name, _command(name, rest), batched=prefix == "mjai")
    stem = name.removesuffix(_NO_DEFENCE)
    if search := _SEARCH.fullmatch(stem):
        bundle = _file(name, search[1]) if search[1] else None
        bounds = int(search[2]) if search[2] else None, float(search[3]) if search[3] else None
        check_options(Level.SEARCH, stem == name, *bounds)
        return BuiltIn(name, Level.SEARCH, bundle, True, *bounds)
    if stem == Level.STANDARD:
        return BuiltIn(name, Level.STANDARD, None, stem == name)
    if name in list(Level):
        return BuiltIn(name, Level(name))
    if stem.lower().endswith(".zip"):
        return BuiltIn(name, Level.STANDARD, _file(name, stem), stem == name)
    module, _, class_name = name.rpartition(":")
    if module and class_name.isidentifier():
        source = _file(name, module) if module.endswith(".py") else None
        # -P: a user's folder must not shadow the modules that the host itself imports.
        return Program(name, (sys.executable, "-Pm", "machiyomi.arena.host", name), True, source)
    raise MachiyomiError(
        f"{name!r} is not an agent: use random, greedy, standard[{_NO_DEFENCE}], "
        f"BUNDLE.zip[{_NO_DEFENCE}], [BUNDLE.zip:]search[:2000|:0.5s], "
        "MODULE:CLASS, FILE.py:CLASS, mjai:COMMAND or mortal:COMMAND"
    )


def play_alike(first: Entrant, second: Entrant) -> bool:
    """Whether the two are known to choose the same move in every position."""
    return (
        isinstance(first, BuiltIn)
        and isinstance(second, BuiltIn)
        and first.level is second.level
        and first.level not in (Level.RANDOM, Level.SEARCH)
        and (first.defence, first.checksum()) == (second.defence, second.checksum())
    )


class _Remembering:
    """The four games of a deal run alike until the challenger does something that the field would
    not, so a costly agent meets many positions more than once."""

    def __init__(self, agent: Agent, choices: Choices) -> None:
        self._agent, self._choices = agent, choices

    def choose(self, seat: Seat, moves: Sequence[Move]) -> Move:
        if len(moves) == 1:
            return moves[0]
        table = seat.table
        # Within a deal, round and honba fix the wall, and so the hands.
        hand = table.round, table.honba, table.sticks, *table.scores
        position = (*hand, seat.index, table.declaring, *table.riichi_turn, *table.history, *moves)
        if (choice := self._choices.get(position)) is None:
            choice = self._choices[position] = self._agent.choose(seat, moves)
        return choice


def _command(name: str, text: str) -> tuple[str, ...]:
    try:
        words = shlex.split(text)
    except ValueError as error:
        raise MachiyomiError(f"{name}: {error}") from error
    if not words or not shutil.which(words[0]):
        raise MachiyomiError(f"{name}: no such program")
    return tuple(words)


def _file(name: str, path: str) -> Path:
    if not Path(path).is_file():
        raise MachiyomiError(f"{name}: no such file")
    return Path(path)


def _checksum(path: Path) -> str:
    return sha256(path.read_bytes()).hexdigest()
