"""Seats' readings of their positions, and the bot's opinion of their moves, as plain data."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Literal, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike

from machiyomi.agent.bundle import load_bundle
from machiyomi.agent.interface import Agent
from machiyomi.agent.levels import Level, make_agent, standard_agent
from machiyomi.agent.opponents import Threats
from machiyomi.agent.standard import StandardAgent
from machiyomi.agent.value_agent import ValueAgent
from machiyomi.analysis.candidates import DECIMALS
from machiyomi.analysis.decisions import Valuer, index_of, is_choice, ranked, riichi_tile
from machiyomi.analysis.facts import blockage, safety
from machiyomi.analysis.outlook import outlook
from machiyomi.analysis.schema import Candidate, Decision, HeldTile, Progress, Reading
from machiyomi.game.events import SEATS, Call, Discard, Move, Pass, Riichi, Win
from machiyomi.game.hand import acceptance_without
from machiyomi.game.seat import Seat
from machiyomi.game.table import OTHERS
from machiyomi.game.tiles import KIND_OF, NAMES, Counts, Mask, in_order, kinds_in

_LIKELIEST_WAITS = 6


class Question(NamedTuple):
    seat: Seat
    moves: Sequence[Move] = ()
    choice: Move | None = None
    """The bot's, if it has made one already."""


class Analyst:
    """`model` reads the table and weighs the moves, for any number of hands and seats at once.

    With `new_agent`, each `Seat` gets an agent whose choice is the bot's.
    """

    def __init__(self, model: StandardAgent, new_agent: Callable[[], Agent] | None = None) -> None:
        self._model, self._new_agent = model, new_agent
        self._agents: WeakKeyDictionary[Seat, Agent] = WeakKeyDictionary()

    def read(self, questions: Sequence[Question]) -> list[Reading]:
        seats = [question.seat for question in questions]
        readings = list(map(_reading, seats, self._model.threats_batch(seats)))
        choices = [row for row, question in enumerate(questions) if is_choice(question.moves)]
        listed = ranked(self._model, [(seats[row], questions[row].moves) for row in choices])
        for row, candidates in zip(choices, listed, strict=True):
            readings[row]["decision"] = self._decision(questions[row], candidates)

        unweighed = {}
        for row, ((seat, moves, _), reading) in enumerate(zip(questions, readings, strict=True)):
            if len(seat.tiles) % 3 == 1:
                continue
            if "decision" in reading and all(type(move) is Discard for move in moves):
                # The candidates are the discards, so the policy need not run a second time.
                candidates = reading["decision"]["candidates"]
                reading["discard"] = {c["move"]["pai"]: c["preference"] for c in candidates}
            elif len(moves) == 1 and type(forced := moves[0]) is Discard:
                reading["discard"] = {NAMES[forced.tile]: 1.0}
            else:
                unweighed[row] = seat
        weighed = self._model.discard_preferences_batch(list(unweighed.values()))
        for row, shares in zip(unweighed, weighed, strict=True):
            readings[row]["discard"] = {NAMES[t]: round(p, DECIMALS) for t, p in shares.items()}
        return readings

    def _decision(self, question: Question, candidates: list[Candidate]) -> Decision:
        seat, moves, choice = question
        tile = None
        if choice is None and self._new_agent:
            agent = self._agents[seat] = self._agents.get(seat) or self._new_agent()
            choice = agent.choose(seat, moves)
            if type(choice) is Riichi and isinstance(self._model, Valuer):
                tile = NAMES[riichi_tile(agent, seat)]
        bot = 0 if choice is None else index_of(candidates, choice, tile)
        assert bot is not None
        return {
            "kind": _kind(moves),
            "candidates": candidates,
            "bot": bot,
            "played": None,
            "turn": len(seat.table.rivers[seat.index]) + 1,
            "cost": None,
            "cost_kind": None,
        }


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


def _kind(moves: Sequence[Move]) -> Literal["discard", "riichi", "call", "win"]:
    types = set(map(type, moves))
    if Win in types:
        return "win"
    if Riichi in types:
        return "riichi"
    return "call" if types & {Call, Pass} else "discard"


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
    kinds = kinds_in(useful)
    entry["shanten"], entry["acceptance"] = shanten, sum(unseen[kind] for kind in kinds)
    entry["useful"] = [NAMES[kind] for kind in kinds]


def _rounded(values: ArrayLike, decimals: int = DECIMALS) -> Any:
    return np.asarray(values, float).round(decimals).tolist()
