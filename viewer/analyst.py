"""One seat's reading of a position and the bot's opinion of its moves, as plain data."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol, TypeAlias, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike

from machiyomi.agent.bundle import load_bundle
from machiyomi.agent.interface import Agent
from machiyomi.agent.levels import Level, make_agent
from machiyomi.agent.opponents import Threats
from machiyomi.agent.standard import StandardAgent
from machiyomi.game.events import SEATS, Call, Discard, Move, Pass, Riichi, Win
from machiyomi.game.formats.mjai import write_event
from machiyomi.game.hand import acceptance_without
from machiyomi.game.seat import Seat
from machiyomi.game.table import OTHERS
from machiyomi.game.tiles import KIND_OF, NAMES, Counts, Mask, in_order, kinds_in
from machiyomi.viewer.facts import blockage, safety

Json: TypeAlias = dict[str, Any]

_DECIMALS = 5
_LIKELIEST_WAITS = 6


@runtime_checkable
class Searcher(Protocol):
    def estimates(self, seat: Seat, moves: Sequence[Move]) -> Mapping[Move, float]:
        """The expected final placement, 1-4, of each move that was searched."""


class Analyst:
    """For one seat. `model` reads the table and weighs the moves; `agent` chooses among them."""

    def __init__(self, model: StandardAgent, agent: Agent | None = None) -> None:
        self._model = model
        self._agent = model if agent is None else agent

    def read(self, seat: Seat, moves: Sequence[Move] = (), choice: Move | None = None) -> Json:
        """With `moves` to choose from and no `choice` already made, the agent is asked."""
        # Judging comes first, as the threats are then mostly worked out already.
        decision = self._judge(seat, moves, choice) if len(set(map(plain, moves))) > 1 else None
        threats, unseen = self._model.threats(seat), seat.unseen()
        likeliest = np.argsort(-threats.waits, kind="stable")[:, :_LIKELIEST_WAITS].tolist()
        waits = _rounded(threats.waits)
        reading = {
            "tenpai": _rounded(threats.tenpai),
            "ron": _rounded(threats.ron),
            "value": _rounded(threats.value, 1),
            "waits": [
                {NAMES[kind]: waits[s][kind] for kind in likeliest[s] if waits[s][kind]}
                for s in SEATS
            ],
            "tiles": _held_tiles(seat, threats, unseen),
        }
        if decision:
            reading["decision"] = decision
        if len(seat.tiles) % 3 == 1:
            return reading | _progress(seat.shanten, seat.useful, unseen)
        if decision and list(moves) == seat.discards():
            # The candidates are the discards, so the policy need not run a second time.
            candidates = decision["candidates"]
            return reading | {"discard": {c["move"]["pai"]: c["preference"] for c in candidates}}
        preferences = self._model.discard_preferences(seat).items()
        return reading | {"discard": {NAMES[t]: round(float(p), _DECIMALS) for t, p in preferences}}

    def _judge(self, seat: Seat, moves: Sequence[Move], choice: Move | None) -> Json:
        weights = self._model.weigh(seat, moves)
        estimates: Mapping[Move, float] = {}
        if choice is None and isinstance(self._agent, Searcher):
            estimates = self._agent.estimates(seat, moves)
        if choice is None and (estimates or self._agent is not self._model):
            choice = self._agent.choose(seat, moves)
        choice = choice or max(weights, key=weights.__getitem__)
        preferences = dict.fromkeys(map(plain, moves), 0.0)
        for move, weight in weights.items():
            preferences[plain(move)] += float(weight)
        placements = {plain(move): round(float(place), 3) for move, place in estimates.items()}
        ranked = sorted(preferences, key=lambda move: -preferences[move])
        return {
            "kind": _kind(moves),
            "candidates": [
                {
                    "move": write_move(move),
                    "preference": round(preferences[move], _DECIMALS),
                    "placement": placements.get(move),
                }
                for move in ranked
            ],
            "bot": ranked.index(plain(choice)),
            "played": None,
        }


def make_analyst(
    level: Level = Level.STANDARD,
    bundle: Path | None = None,
    iterations: int | None = None,
    seconds: float | None = None,
) -> Analyst:
    agent = make_agent(level, bundle, iterations=iterations, seconds=seconds)
    model = agent if isinstance(agent, StandardAgent) else StandardAgent(load_bundle(bundle))
    return Analyst(model, agent)


def plain(move: Move) -> Move:
    """A tile is one candidate, whether it is the copy just drawn or another."""
    return Discard(move.seat, move.tile, False) if type(move) is Discard else move


def write_move(move: Move) -> Json:
    # A logged win names its tile, and must still match the move that was on offer.
    message = write_event(Win(move.seat, move.source) if type(move) is Win else move)
    return {key: message[key] for key in ("type", "target", "pai", "consumed") if key in message}


def _kind(moves: Sequence[Move]) -> str:
    types = set(map(type, moves))
    kinds = ((Win, "win"), (Riichi, "riichi"), (Call, "call"), (Pass, "call"))
    return next((kind for type_, kind in kinds if type_ in types), "discard")


def _held_tiles(seat: Seat, threats: Threats, unseen: Counts) -> Json:
    risks = _rounded(1 - np.prod(1 - threats.ron.astype(float), axis=0))
    losses = _rounded(threats.value @ threats.ron, 1)
    safe = [seat.table.safe(s) if s in OTHERS[seat.index] else 0 for s in SEATS]
    tiles = {}
    for tile in in_order(set(seat.tiles)):
        kind = KIND_OF[tile]
        tiles[NAMES[tile]] = entry = {
            "risk": risks[kind],
            "loss": losses[kind],
            "safety": [safety(kind, mask) for mask in safe],
            "blockage": blockage(kind, unseen),
            "seen": 4 - unseen[kind],
        }
        if len(seat.tiles) % 3 == 2:
            entry |= _progress(*acceptance_without(seat.counts, kind), unseen)
    return tiles


def _progress(shanten: int, useful: Mask, unseen: Counts) -> Json:
    kinds = kinds_in(useful)
    return {
        "shanten": shanten,
        "acceptance": sum(unseen[kind] for kind in kinds),
        "useful": [NAMES[kind] for kind in kinds],
    }


def _rounded(values: ArrayLike, decimals: int = _DECIMALS) -> Any:
    return np.asarray(values, float).round(decimals).tolist()
