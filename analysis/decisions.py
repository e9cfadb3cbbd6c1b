"""A decision of a review: the candidate moves, and which is the bot's."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Literal, NamedTuple, Protocol, runtime_checkable
from weakref import WeakKeyDictionary

from machiyomi.agent.interface import Agent
from machiyomi.agent.objective import Objective
from machiyomi.agent.standard import StandardAgent
from machiyomi.agent.values import MoveValue
from machiyomi.analysis.candidates import DECIMALS, candidates, write_move
from machiyomi.analysis.schema import Candidate, Decision
from machiyomi.game.events import Call, Discard, Move, Pass, Riichi, Win
from machiyomi.game.seat import Seat
from machiyomi.game.tiles import NAMES, Tile


@runtime_checkable
class Valuer(Protocol):
    objective: Objective

    def values_batch(
        self, decisions: Sequence[tuple[Seat, Sequence[Move]]]
    ) -> list[list[MoveValue]]:
        """Best first."""


class Question(NamedTuple):
    seat: Seat
    moves: Sequence[Move] = ()
    choice: Move | None = None
    """The bot's, if it has made one already."""


class Judge:
    """`model` weighs the moves. With `new_agent`, each `Seat` gets an agent that chooses."""

    def __init__(self, model: StandardAgent, new_agent: Callable[[], Agent] | None = None) -> None:
        self._model = model
        self._new_agent = new_agent
        self._agents: WeakKeyDictionary[Seat, Agent] = WeakKeyDictionary()
        self._valuer = model if isinstance(model, Valuer) else None

    def __call__(self, questions: Sequence[Question]) -> list[Decision]:
        if not questions:
            return []
        asked = [(seat, moves) for seat, moves, _ in questions]
        if self._valuer:
            return [
                self._decision(
                    each, candidates(each.seat, values, self._valuer.objective), values[0].move
                )
                for each, values in zip(questions, self._valuer.values_batch(asked), strict=True)
            ]
        return [
            self._decision(
                each,
                preferred(self._model, each.seat, weights),
                max(weights, key=weights.__getitem__),
            )
            for each, weights in zip(questions, self._model.weigh_batch(asked), strict=True)
        ]

    def _decision(self, question: Question, listed: list[Candidate], favourite: Move) -> Decision:
        seat, moves, choice = question
        tile = None
        if choice is None and self._new_agent:
            agent = self._agents[seat] = self._agents.get(seat) or self._new_agent()
            choice = agent.choose(seat, moves)
            if type(choice) is Riichi and self._valuer:
                tile = NAMES[riichi_tile(agent, seat)]
        bot = index_of(listed, choice or favourite, tile)
        assert bot is not None
        return {
            "kind": _kind(moves),
            "candidates": listed,
            "bot": bot,
            "played": None,
            "turn": len(seat.table.rivers[seat.index]) + 1,
            "cost": None,
            "cost_kind": None,
        }


def preferred(model: StandardAgent, seat: Seat, weights: Mapping[Move, float]) -> list[Candidate]:
    """The candidates of a bundle without values, in order of preference."""
    shares: dict[Move, float] = {}
    for move, weight in weights.items():
        shares[plain(move)] = shares.get(plain(move), 0.0) + weight
    listed: list[Candidate] = []
    for move, share in sorted(shares.items(), key=lambda each: -each[1]):
        preference = round(share, DECIMALS)
        listed.append({"move": write_move(move), "preference": preference, "placement": None})
        if type(move) is Riichi:
            with _declaring(seat):
                tiles = model.discard_preferences(seat)
            listed[-1]["discard"] = NAMES[max(tiles, key=tiles.__getitem__)]
    return listed


def riichi_tile(agent: Agent, seat: Seat) -> Tile:
    """The one that the agent would discard, were it to declare now."""
    with _declaring(seat):
        discard = agent.choose(seat, seat.legal_moves())
    assert type(discard) is Discard
    return discard.tile


def index_of(listed: Sequence[Candidate], move: Move, tile: str | None = None) -> int | None:
    """A riichi is the one on `tile`, or else the best."""
    name = write_move(move)
    same = [index for index, candidate in enumerate(listed) if candidate["move"] == name]
    on_tile = [index for index in same if listed[index].get("discard") == tile]
    return next(iter(on_tile + same), None)


def plain(move: Move) -> Move:
    """A tile is one candidate, whether it is the copy just drawn or another."""
    return (
        Discard(move.seat, move.tile, False) if type(move) is Discard and move.tsumogiri else move
    )


@contextmanager
def _declaring(seat: Seat) -> Iterator[None]:
    seat.table.declaring = seat.index
    try:
        yield
    finally:
        seat.table.declaring = None


def _kind(moves: Sequence[Move]) -> Literal["discard", "riichi", "call", "win"]:
    types = set(map(type, moves))
    if Win in types:
        return "win"
    if Riichi in types:
        return "riichi"
    return "call" if types & {Call, Pass} else "discard"
