"""Seats' readings of their positions, and the bot's opinion of their moves, as plain data."""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from machiyomi.agent.bundle import load_bundle
from machiyomi.agent.interface import Agent
from machiyomi.agent.levels import Level, make_agent, standard_agent
from machiyomi.agent.opponents import Threats
from machiyomi.agent.standard import StandardAgent
from machiyomi.agent.value_agent import ValueAgent
from machiyomi.analysis.candidates import DECIMALS
from machiyomi.analysis.decisions import Judge, Question, plain
from machiyomi.analysis.facts import blockage, safety
from machiyomi.analysis.outlook import outlook
from machiyomi.analysis.schema import HeldTile, Progress, Reading
from machiyomi.game.events import SEATS, Discard, Move, Pass
from machiyomi.game.hand import acceptance_without
from machiyomi.game.seat import Seat
from machiyomi.game.table import OTHERS
from machiyomi.game.tiles import KIND_OF, NAMES, Counts, Kind, Mask, in_order, kinds_in

_LIKELIEST_WAITS = 6


class Analyst:
    """`model` reads the table and weighs the moves, for any number of hands and seats at once."""

    def __init__(self, model: StandardAgent, new_agent: Callable[[], Agent] | None = None) -> None:
        self._model = model
        self._judge = Judge(model, new_agent)

    def read(self, questions: Sequence[Question]) -> list[Reading]:
        threats = self._model.threats_batch([question.seat for question in questions])
        readings = list(map(_reading, (question.seat for question in questions), threats))
        choices = {
            row: question
            for row, question in enumerate(questions)
            if len(question.moves) > 1 and len(set(map(plain, question.moves))) > 1
        }
        for row, decision in zip(choices, self._judge(list(choices.values())), strict=True):
            readings[row]["decision"] = decision

        unweighed = {}
        for row, ((seat, moves, _), reading) in enumerate(zip(questions, readings, strict=True)):
            if len(seat.tiles) % 3 == 1:
                continue
            if row in choices and all(type(move) is Discard for move in moves):
                # The candidates are the discards, so the policy need not run a second time.
                candidates = reading["decision"]["candidates"]
                reading["discard"] = {c["move"]["pai"]: c["preference"] for c in candidates}
            elif len(moves) == 1 and type(forced := moves[0]) is Discard:
                reading["discard"] = {NAMES[forced.tile]: 1.0}
            else:
                unweighed[row] = seat
        if unweighed:
            weighed = self._model.discard_preferences_batch(list(unweighed.values()))
            for row, shares in zip(unweighed, weighed, strict=True):
                readings[row]["discard"] = {NAMES[t]: round(p, DECIMALS) for t, p in shares.items()}
        return readings


def make_analyst(
    level: Level = Level.STANDARD,
    bundle: Path | None = None,
    iterations: int | None = None,
    seconds: float | None = None,
    objective: str | None = None,
) -> Analyst:
    model = make_model(bundle, objective=objective)
    if level == Level.STANDARD:
        return Analyst(model)
    new_agent = partial(make_agent, level, bundle, iterations=iterations, seconds=seconds)
    if level == Level.SEARCH and isinstance(model, ValueAgent):
        searcher = new_agent(objective=objective)
        assert isinstance(searcher, ValueAgent)
        return Analyst(searcher)
    return Analyst(model, new_agent)


def make_model(
    bundle: Path | None = None, defence: bool = True, objective: str | None = None
) -> StandardAgent:
    return standard_agent(load_bundle(bundle), defence, objective)


def _reading(seat: Seat, threats: Threats) -> Reading:
    unseen = seat.unseen()
    likeliest = np.argsort(-threats.waits, kind="stable")[:, :_LIKELIEST_WAITS].tolist()
    waits = _rounded(threats.waits)
    reading: Reading = {
        "tenpai": _rounded(threats.tenpai),
        "ron": _rounded(threats.ron),
        "value": _rounded(threats.value, 1),
        "waits": [
            {NAMES[kind]: waits[s][kind] for kind in likeliest[s] if waits[s][kind]} for s in SEATS
        ],
        "tiles": _held_tiles(seat, threats, unseen),
    }
    if len(seat.tiles) % 3 == 1:
        _add_progress(reading, seat.shanten, seat.useful, unseen)
        if seat.shanten == 0:
            _add_flaws(reading, seat, Pass(seat.index), unseen)
    return reading


def _held_tiles(seat: Seat, threats: Threats, unseen: Counts) -> dict[str, HeldTile]:
    risks = _rounded(1 - np.prod(1 - threats.ron.astype(float), axis=0))
    losses = _rounded(threats.value @ threats.ron, 1)
    safe = [seat.table.safe(s) if s in OTHERS[seat.index] else 0 for s in SEATS]
    tiles: dict[str, HeldTile] = {}
    for tile in in_order(set(seat.tiles)):
        kind = KIND_OF[tile]
        entry: HeldTile = {
            "risk": risks[kind],
            "loss": losses[kind],
            "safety": list(map(safety, (kind,) * 4, safe)),
            "blockage": blockage(kind, unseen),
            "seen": 4 - unseen[kind],
        }
        tiles[NAMES[tile]] = entry
        if len(seat.tiles) % 3 == 2:
            _add_progress(entry, *acceptance_without(seat.counts, kind), unseen)
            if entry["shanten"] == 0:
                _add_flaws(entry, seat, Discard(seat.index, tile, False), unseen)
    return tiles


def _add_flaws(entry: Progress, seat: Seat, move: Move, unseen: Counts) -> None:
    hand = outlook(seat, move, unseen=unseen)
    entry.update({"yakuless": hand.yakuless, "furiten": hand.furiten})


def _add_progress(entry: Progress, shanten: int, useful: Mask, unseen: Counts) -> None:
    kinds, names = _spelt(useful)
    acceptance = sum(map(unseen.__getitem__, kinds))
    entry.update({"shanten": shanten, "acceptance": acceptance, "useful": list(names)})


@lru_cache(maxsize=4096)
def _spelt(kinds: Mask) -> tuple[tuple[Kind, ...], tuple[str, ...]]:
    """Few of a hand's useful tiles change from one turn to the next."""
    listed = tuple(kinds_in(kinds))
    return listed, tuple(map(NAMES.__getitem__, listed))


def _rounded(values: ArrayLike, decimals: int = DECIMALS) -> Any:
    return np.asarray(values, float).round(decimals).tolist()
