"""Advances many games together, so that each agent decides for all of them in one batch."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, Generic, NamedTuple, TypeAlias, TypeVar

from machiyomi.agent.interface import Agent, Decision, choose_batch
from machiyomi.game.engine import Engine, HandEngine, IllegalMoveError
from machiyomi.game.events import Discard, Move
from machiyomi.game.tiles import Tile

WIDTH = 256
"""Games in play at once."""
E = TypeVar("E", Engine, HandEngine)


@dataclass(slots=True, eq=False)
class Seating(Generic[E]):
    """A game or a single hand, and the agent in each seat."""

    engine: E
    agents: Sequence[Agent]
    tag: Any = None
    """The caller's own, to tell the games apart."""
    line: Hashable = None
    """Games that start in one position, with batch agents in every seat, may be given one value.
    For as long as they run alike, an agent is then asked once for all of them."""
    pause: int | None = None
    """A seat at whose next draw the play stops."""

    @property
    def hand(self) -> HandEngine:
        return self.engine.hand if isinstance(self.engine, Engine) else self.engine

    @property
    def waiting(self) -> Mapping[int, Sequence[Move]]:
        """The moves of each seat that must decide. There are none at the end, or in a pause."""
        hand = self.hand
        is_paused = self.pause in hand.moves and hand.seats[self.pause].drawn is not None
        return {} if is_paused else hand.moves


class Failure(NamedTuple):
    """What a seat's agent raised, or the `IllegalMoveError` of its move."""

    seat: int
    error: Exception


Watcher: TypeAlias = Callable[[Agent, Sequence[tuple[Seating[E], int]], Sequence[Move]], object]
"""Is given each batch before it is played: the agent, each game and seat, and the moves chosen."""


def play_together(
    seatings: Iterable[Seating[E]], width: int = WIDTH, watch: Watcher[E] | None = None
) -> Iterator[Seating[E]]:
    """Play each to its end, and yield them as they finish.

    Agents get the engine's own seats, so this is for built-in ones. A `BatchAgent` is not asked
    when it has only one move. Any other agent that keeps state must sit at one game only.
    """
    queue = iter(seatings)
    playing: list[Seating[E]] = []
    while playing := playing + list(islice(queue, width - len(playing))):
        for failure in advance(playing, watch).values():
            raise failure.error
        yield from (seating for seating in playing if not seating.waiting)
        playing = [seating for seating in playing if seating.waiting]


def advance(
    seatings: Sequence[Seating[E]], watch: Watcher[E] | None = None
) -> dict[Seating[E], Failure]:
    """One step of each game, but for those in which an agent fails."""
    asked: dict[Seating[E], list[tuple[int, list[Move | Exception], int]]] = {}
    batches: dict[int, _Batch[E]] = {}
    for seating in seatings:
        asked[seating] = questions = []
        for seat in _unforced(seating):
            agent = seating.agents[seat]
            batch = batches.get(id(agent)) or batches.setdefault(id(agent), _Batch(agent))
            questions.append((seat, batch.answers, batch.add(seating, seat)))
    for batch in batches.values():
        batch.ask(watch)
    failures, lines = {}, dict[Hashable, list[Seating[E]]]()
    for seating, questions in asked.items():
        chosen: dict[int, Any] = {seat: answers[row] for seat, answers, row in questions}
        try:
            if chosen:
                seating.engine.step(chosen)
        except IllegalMoveError as error:
            cause = error.move if isinstance(error.move, Exception) else error
            failures[seating] = Failure(error.seat, cause)
        else:
            if seating.line is not None:
                lines.setdefault((seating.line, *chosen.values()), []).append(seating)
    for alike in lines.values():
        for seating in alike:
            seating.line = alike[0] if len(alike) > 1 else None
    return failures


def follow_with(hand: HandEngine, seat: int, move: Move, tile: Tile | None) -> None:
    """After a riichi, chi or pon, discard `tile`, unless another seat's claim came first."""
    is_to_discard = seat in hand.moves and hand.table.turn == seat and type(move) is not Discard
    if is_to_discard and tile is not None:
        hand.step({seat: Discard(seat, tile, tile == hand.seats[seat].drawn)})


class _Batch(Generic[E]):
    def __init__(self, agent: Agent) -> None:
        self.answers: list[Move | Exception] = []
        self._agent = agent
        self._seats: list[tuple[Seating[E], int]] = []
        self._rows: dict[tuple[Hashable, int], int] = {}

    def add(self, seating: Seating[E], seat: int) -> int:
        """Returns where in `answers` the seat's will be."""
        row = new = len(self._seats)
        if seating.line is not None:
            row = self._rows.setdefault((seating.line, seat), new)
        if row == new:
            self._seats.append((seating, seat))
        return row

    def ask(self, watch: Watcher[E] | None) -> None:
        hands = [(seating.hand, seat) for seating, seat in self._seats]
        decisions = [(hand.seats[seat], hand.moves[seat]) for hand, seat in hands]
        try:
            moves = choose_batch(self._agent, decisions)
        except Exception as error:
            # Asking again one at a time spares the games that were not the cause.
            self.answers += map(self._alone, decisions) if len(decisions) > 1 else [error]
            if not any(isinstance(answer, Exception) for answer in self.answers):
                raise
        else:
            self.answers += moves
            if watch:
                watch(self._agent, self._seats, moves)

    def _alone(self, decision: Decision) -> Move | Exception:
        try:
            return self._agent.choose(*decision)
        except Exception as error:
            return error


def _unforced(seating: Seating[E]) -> Iterable[int]:
    """Play on through forced moves, and return the seats that then have a decision."""
    while len(waiting := seating.waiting) == 1:
        ((seat, moves),) = waiting.items()
        if len(moves) > 1 or not hasattr(seating.agents[seat], "choose_batch"):
            break
        seating.engine.step({seat: moves[0]})
    return waiting
