"""The candidate moves of a decision, by a bundle with values or without."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Protocol, runtime_checkable

from machiyomi.agent.interface import Agent
from machiyomi.agent.objective import Objective
from machiyomi.agent.standard import StandardAgent
from machiyomi.agent.values import MoveValue
from machiyomi.analysis.candidates import DECIMALS, candidates, write_move
from machiyomi.analysis.schema import Candidate
from machiyomi.common.translation import Language
from machiyomi.game.events import Discard, Move, Riichi
from machiyomi.game.seat import Seat
from machiyomi.game.tiles import NAMES, Tile


@runtime_checkable
class Valuer(Protocol):
    objective: Objective

    def values_batch(
        self, decisions: Sequence[tuple[Seat, Sequence[Move]]]
    ) -> list[list[MoveValue]]:
        """Best first."""


def ranked(
    model: StandardAgent,
    decisions: Sequence[tuple[Seat, Sequence[Move]]],
    language: Language = Language.ENGLISH,
) -> list[list[Candidate]]:
    """The candidates of each decision, best first."""
    if not decisions:
        return []
    seats = [seat for seat, _ in decisions]
    if isinstance(model, Valuer):
        valued = zip(seats, model.values_batch(decisions), strict=True)
        return [candidates(seat, values, model.objective, language) for seat, values in valued]
    weighed = zip(seats, model.weigh_batch(decisions), strict=True)
    return [_preferred(model, seat, weights) for seat, weights in weighed]


def _preferred(model: StandardAgent, seat: Seat, weights: Mapping[Move, float]) -> list[Candidate]:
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
    return Discard(move.seat, move.tile, False) if type(move) is Discard else move


def is_choice(moves: Sequence[Move]) -> bool:
    return len(set(map(plain, moves))) > 1


@contextmanager
def _declaring(seat: Seat) -> Iterator[None]:
    seat.table.declaring = seat.index
    try:
        yield
    finally:
        seat.table.declaring = None
