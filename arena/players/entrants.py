"""The agents that a match can seat, from their names on the command line."""

import os
import re
import shlex
import shutil
import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import dataclass, field, replace
from hashlib import sha256
from pathlib import Path

from machiyomi.agent.interface import Agent
from machiyomi.agent.levels import TEMPERATURES, Level, check_options, make_agent
from machiyomi.arena.players.process import ProcessPlayer, ProgramAgent
from machiyomi.game.errors import MachiyomiError

_NO_DEFENCE = ":no-defence"
_SCRIPTS = ".py", ".js", ".rb", ".sh"
_SEARCH = re.compile(r"(?:(.+\.(?i:zip)):)?search(?::(?:(\d+)|(\d*\.?\d+)s))?")
_IN_WINDOWS_PATH = re.compile(r"""(?<![^\s"'=])\\\\(?=\w)|(?<!\\)\\(?=[\w.{])""")


@dataclass(frozen=True)
class BuiltIn:
    name: str
    level: Level
    bundle: Path | None = None
    defence: bool = True
    iterations: int | None = None
    seconds: float | None = None
    objective: str | None = None

    def bundle_path(self) -> Path | None:
        if self.level in (Level.RANDOM, Level.GREEDY):
            return None
        from machiyomi.agent.bundle import PACKAGED

        return self.bundle or PACKAGED

    def checksum(self) -> str | None:
        return _checksum(self.bundle_path())

    def shared_agent(self) -> Agent | None:
        """One for all games and seats, if its moves depend on nothing but the position."""
        return None if self.level in (Level.RANDOM, Level.SEARCH) else self._agent(0)

    def agent(self, seed: int, timeout: float) -> AbstractContextManager[Agent]:
        return nullcontext(self._agent(seed))

    def _agent(self, seed: int) -> Agent:
        return make_agent(
            self.level,
            self.bundle,
            self.defence,
            seed,
            iterations=self.iterations,
            seconds=self.seconds,
            objective=self.objective,
        )


@dataclass(frozen=True)
class Program:
    name: str
    command: tuple[str, ...]
    """Empty for a Python class, which whoever plays it runs on their own interpreter."""
    batched: bool = True
    source: Path | None = None
    """The script that its name mentions."""
    folder: Path = field(default_factory=Path.cwd)
    objective: None = None

    def bundle_path(self) -> None:
        return None

    def checksum(self) -> str | None:
        return _checksum(self.source)

    def shared_agent(self) -> None:
        return None

    def agent(self, seed: int, timeout: float) -> AbstractContextManager[Agent]:
        return closing(ProgramAgent(self.player(timeout)))

    def player(self, timeout: float) -> ProcessPlayer:
        # -P: a user's folder must not shadow the modules that the host itself imports.
        command = self.command or (sys.executable, "-Pm", "machiyomi.arena.players.host", self.name)
        return ProcessPlayer(command, timeout, self.batched, self.folder)


Entrant = BuiltIn | Program


def parse_entrant(name: str) -> Entrant:
    prefix, _, rest = name.partition(":")
    if prefix in ("mjai", "mortal"):
        command = _command(name, rest)
        scripts = (Path(word).absolute() for word in command if word.endswith(_SCRIPTS))
        return Program(name, command, prefix == "mjai", next(filter(Path.is_file, scripts), None))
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
        return Program(name, (), True, source)
    raise MachiyomiError(
        f"{name!r} is not an agent: use random, greedy, novice, amateur, advanced, "
        f"standard[{_NO_DEFENCE}], BUNDLE.zip[{_NO_DEFENCE}], [BUNDLE.zip:]search[:2000|:0.5s], "
        "MODULE:CLASS, FILE.py:CLASS, mjai:COMMAND or mortal:COMMAND"
    )


def with_objective(entrant: Entrant, objective: str | None) -> Entrant:
    if objective is None:
        return entrant
    if not isinstance(entrant, BuiltIn):
        raise MachiyomiError(f"{entrant.name} is not built in, so it takes no objective")
    return replace(entrant, objective=objective)


def play_alike(first: Entrant, second: Entrant) -> bool:
    """Whether the two are known to choose the same move in every position."""
    return (
        isinstance(first, BuiltIn)
        and isinstance(second, BuiltIn)
        and first.level is second.level
        and first.level not in (Level.RANDOM, Level.SEARCH)
        and (first.defence, first.objective) == (second.defence, second.objective)
        and first.checksum() == second.checksum()
    )


def gain_from_batches(*entrants: Entrant) -> bool:
    """Whether playing many deals at once is faster, and starts no more programs or searches."""
    levels = {each.level if isinstance(each, BuiltIn) else None for each in entrants}
    has_models = not levels.isdisjoint({Level.STANDARD, *TEMPERATURES})
    return has_models and levels.isdisjoint({None, Level.SEARCH})


def measures_luck(entrants: Sequence[Entrant]) -> bool:
    """By default. A match between two bundles with no value model is spared the cost."""
    bundles = [each.bundle_path() for each in entrants]
    return any(path is None or has_values(path) for path in bundles)


def has_values(path: Path) -> bool:
    from machiyomi.agent.bundle import load_bundle

    return load_bundle(path).has_values


def split_command(text: str, windows: bool = os.name == "nt") -> list[str]:
    """As a POSIX shell would, but for backslashes. On Windows they escape nothing, and elsewhere
    those that look like the separators of a Windows path are kept."""
    separators = re.compile(r"\\") if windows else _IN_WINDOWS_PATH
    hidden = separators.sub(lambda found: "\0" * len(found[0]), text)
    return [word.replace("\0", "\\") for word in shlex.split(hidden)]


def _command(name: str, text: str) -> tuple[str, ...]:
    try:
        words = split_command(text)
    except ValueError as error:
        raise MachiyomiError(f"{name}: {error}") from error
    if not words or not shutil.which(words[0]):
        raise MachiyomiError(f"{name}: no such program")
    return tuple(words)


def _file(name: str, path: str) -> Path:
    if not Path(path).is_file():
        raise MachiyomiError(f"{name}: no such file")
    return Path(path).absolute()


def _checksum(path: Path | None) -> str | None:
    return sha256(path.read_bytes()).hexdigest() if path else None
