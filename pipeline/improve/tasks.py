"""Shares self-play out among workers, and keeps each finished task in a file."""

import io
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from hashlib import blake2b
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from machiyomi.agent.bundle import load_bundle
from machiyomi.agent.costs import Weights
from machiyomi.agent.value_agent import ValueAgent
from machiyomi.arena.selfplay.hand_match import hand_match
from machiyomi.arena.selfplay.trials import Trials, joined, try_moves
from machiyomi.common import intervals
from machiyomi.common.errors import MachiyomiError
from machiyomi.common.files import write_bytes
from machiyomi.common.progress import progress
from machiyomi.common.workers import Mapper
from machiyomi.features.arrays import Array

_USUAL_SPREAD = 0.5
"""Of a game's gain in placement."""
_GAMES_A_TASK = 40


@dataclass(frozen=True)
class SelfPlay:
    """Each `name` has deals of its own, which no other name, seed or arena match meets."""

    bundle: Path
    folder: Path
    seed: int
    mapper: Mapper

    def trials(self, name: str, games: int, weights: Weights) -> Trials:
        parts = self._run(name, games, partial(_try, self._source(), weights), name)
        return joined([Trials(*part) for part in parts])

    def match(
        self, name: str, games: int, challenger: Weights, field: Weights
    ) -> list[float | None]:
        """The challenger's gain in placement a game, with its 95% interval."""
        players = blake2b(challenger.dumps() + field.dumps(), digest_size=6).hexdigest()
        work = partial(_match, self._source(), challenger, field)
        parts = self._run(name, games, work, f"{name}-{players}")
        gains = np.concatenate([gains for (gains,) in parts])
        return intervals.mean(gains, _USUAL_SPREAD).rounded(4)

    def _source(self) -> tuple[Path, Any]:
        return self.bundle.resolve(), load_bundle(self.bundle).manifest["checksums"]

    def _run(
        self, name: str, games: int, work: Callable[[list[int]], tuple[Array, ...]], stem: str
    ) -> list[list[Array]]:
        """`stem` names the files, and must tell apart all that their results depend on."""
        spans = [range(games)[at : at + _GAMES_A_TASK] for at in range(0, games, _GAMES_A_TASK)]
        paths = {self.folder / f"{stem}-{span[0]}-{span[-1]}.npz": span for span in spans}
        due = {path: span for path, span in paths.items() if not path.exists()}
        seeds = ([self._seed(name, game) for game in span] for span in due.values())
        done = progress(self.mapper(work, seeds), f"{name}: tasks", len(due)) if due else ()
        for arrays, path in zip(done, due, strict=True):
            np.savez_compressed(file := io.BytesIO(), *arrays)
            write_bytes(path, file.getvalue())
        return [_read(path) for path in paths]

    def _seed(self, name: str, game: int) -> int:
        digest = blake2b(f"{self.seed} {name} {game}".encode(), digest_size=7).digest()
        return int.from_bytes(digest)


def _read(path: Path) -> list[Array]:
    try:
        with np.load(path) as file:
            return list(file.values())
    except (BadZipFile, EOFError, ValueError) as error:
        raise MachiyomiError(f"{path}: damaged; delete it, and it is played again") from error


def _agent(source: tuple[Path, Any], weights: Weights) -> ValueAgent:
    bundle = load_bundle(source[0])
    if bundle.manifest["checksums"] != source[1]:
        raise MachiyomiError(f"{source[0]}: a worker has another bundle at this path")
    return ValueAgent(bundle).with_weights(weights)


def _try(source: tuple[Path, Any], weights: Weights, seeds: list[int]) -> tuple[Array, ...]:
    return tuple(try_moves(_agent(source, weights), seeds))


def _match(
    source: tuple[Path, Any], challenger: Weights, field: Weights, seeds: list[int]
) -> tuple[Array, ...]:
    agent = _agent(source, field)
    return (hand_match(agent.with_weights(challenger), agent, seeds),)
