"""A decision as the review's JSON holds it: the candidate moves, and which is the bot's."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Protocol, TypeAlias, runtime_checkable
from weakref import WeakKeyDictionary

from machiyomi.agent.interface import Agent, Decision
from machiyomi.agent.objective import PLACEMENT, Objective
from machiyomi.agent.standard import StandardAgent
from machiyomi.agent.values import MoveValue
from machiyomi.analysis.advice import Advice, advise
from machiyomi.analysis.outlook import Outlook
from machiyomi.game.events import Call, Discard, Move, Pass, Riichi, Win
from machiyomi.game.mjai import write_event
from machiyomi.game.seat import Seat
from machiyomi.game.tiles import NAMES

Json: TypeAlias = dict[str, Any]

DECIMALS = 5


@runtime_checkable
class Searcher(Protocol):
    def estimates(self, seat: Seat, moves: Sequence[Move]) -> Mapping[Move, float]:
        """The expected final placement, 1-4, of each move that was searched."""


@runtime_checkable
class Valuer(Protocol):
    objective: Objective

    def values_batch(self, decisions: Sequence[Decision]) -> list[list[MoveValue]]:
        """Best first."""


class Judge:
    """`model` weighs the moves. With `new_agent`, each `Seat` gets an agent that chooses."""

    def __init__(self, model: StandardAgent, new_agent: Callable[[], Agent] | None = None) -> None:
        self._model = model
        self._new_agent = new_agent
        self._agents: WeakKeyDictionary[Seat, Agent] = WeakKeyDictionary()
        self._valuer = model if isinstance(model, Valuer) else None

    def __call__(self, asked: Sequence[tuple[Seat, Sequence[Move], Move | None]]) -> list[Json]:
        """Each is a seat, its moves, and the bot's choice if it has made one."""
        if not asked:
            return []
        decisions = [(seat, moves) for seat, moves, _ in asked]
        seats = [seat for seat, _ in decisions]
        if self._valuer:
            valued = partial(_valued, self._valuer.objective)
            opinions = map(valued, seats, self._valuer.values_batch(decisions))
        else:
            opinions = map(self._weighed, seats, self._model.weigh_batch(decisions))
        return [self._decision(*a, *opinion) for a, opinion in zip(asked, opinions, strict=True)]

    def _decision(
        self,
        seat: Seat,
        moves: Sequence[Move],
        choice: Move | None,
        candidates: list[Json],
        favourite: Move,
    ) -> Json:
        written = [candidate["move"] for candidate in candidates]
        if choice is None and self._new_agent:
            agent = self._agents[seat] = self._agents.get(seat) or self._new_agent()
            if isinstance(agent, Searcher):
                for move, place in agent.estimates(seat, moves).items():
                    candidates[written.index(write_move(move))]["placement"] = round(
                        float(place), 3
                    )
            choice = agent.choose(seat, moves)
        return {
            "kind": _kind(moves),
            "candidates": candidates,
            "bot": written.index(write_move(choice or favourite)),
            "played": None,
            "turn": len(seat.table.rivers[seat.index]) + 1,
            "cost": None,
            "cost_kind": None,
        }

    def _weighed(self, seat: Seat, weights: Mapping[Move, float]) -> tuple[list[Json], Move]:
        shares: dict[Move, float] = {}
        for move, weight in weights.items():
            key = plain(move)
            shares[key] = shares.get(key, 0.0) + weight
        candidates: list[Json] = []
        for move, share in sorted(shares.items(), key=lambda each: -each[1]):
            preference = round(share, DECIMALS)
            candidates.append(
                {"move": write_move(move), "preference": preference, "placement": None}
            )
            if type(move) is Riichi:
                seat.table.declaring = seat.index
                tiles = self._model.discard_preferences(seat)
                seat.table.declaring = None
                candidates[-1]["discard"] = NAMES[max(tiles, key=tiles.__getitem__)]
        return candidates, max(weights, key=weights.__getitem__)


def _valued(objective: Objective, seat: Seat, values: list[MoveValue]) -> tuple[list[Json], Move]:
    if objective != PLACEMENT:
        # A cost is then the objective lost, on the scale on which first is 3 above fourth.
        scale, most = 3 / (max(objective.points) - min(objective.points)), values[0].utility
        values = [replace(value, cost=max(most - value.utility, 0) * scale) for value in values]
    return list(map(write_advice, advise(seat, values))), values[0].move


def write_advice(advice: Advice) -> Json:
    value = advice.value
    return {
        "move": write_move(value.move),
        "discard": None if value.discard is None else NAMES[value.discard],
        "preference": round(value.preference, DECIMALS),
        "placement": round(value.placement, 4),
        "cost": round(value.cost, 4),
        "cost_kind": advice.kind.value,
        "points": round(value.points),
        "win": round(value.win, 4),
        "win_points": round(value.win_points),
        "deal_in": round(value.deal_in, 4),
        "risk": round(value.risk, DECIMALS),
        "hand": advice.outlook and write_outlook(advice.outlook),
        "reason": advice.reason,
    }


def write_outlook(hand: Outlook) -> Json:
    return {
        "shanten": hand.shanten,
        "acceptance": hand.acceptance,
        "useful": [NAMES[kind] for kind in hand.useful],
        "waits": [{"tile": NAMES[w.kind], "left": w.left, "points": w.points} for w in hand.waits],
        "yaku": list(hand.yaku),
        "dora": hand.dora,
        "closed": hand.closed,
        "furiten": hand.furiten,
        "yakuless": hand.yakuless,
    }


def plain(move: Move) -> Move:
    """A tile is one candidate, whether it is the copy just drawn or another."""
    return (
        Discard(move.seat, move.tile, False) if type(move) is Discard and move.tsumogiri else move
    )


def write_move(move: Move) -> Json:
    if type(move) is Discard:
        return {"type": "dahai", "pai": NAMES[move.tile]}
    # A logged win names its tile, and must still match the move that was on offer.
    message = write_event(Win(move.seat, move.source) if type(move) is Win else move)
    return {key: message[key] for key in ("type", "target", "pai", "consumed") if key in message}


def _kind(moves: Sequence[Move]) -> str:
    types = set(map(type, moves))
    kinds = ((Win, "win"), (Riichi, "riichi"), (Call, "call"), (Pass, "call"))
    return next((kind for type_, kind in kinds if type_ in types), "discard")
