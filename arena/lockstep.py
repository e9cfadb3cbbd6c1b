"""Advances many games together, so that each agent decides for all of them in one batch."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, Generic, TypeAlias, TypeVar

from machiyomi.agent.interface import Agent, choose_batch
from machiyomi.game.engine import Engine, HandEngine
from machiyomi.game.events import Move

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

    @property
    def hand(self) -> HandEngine:
        return self.engine.hand if isinstance(self.engine, Engine) else self.engine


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
        advance(playing, watch)
        yield from (seating for seating in playing if not seating.hand.moves)
        playing = [seating for seating in playing if seating.hand.moves]


def advance(seatings: Sequence[Seating[E]], watch: Watcher[E] | None = None) -> None:
    """One step of each game."""
    chosen: dict[Seating[E], dict[int, Move]] = {}
    batches: dict[int, list[tuple[Seating[E], int]]] = {}
    for seating in seatings:
        chosen[seating] = {}
        for seat in _unforced(seating):
            batches.setdefault(id(seating.agents[seat]), []).append((seating, seat))
    for batch in batches.values():
        agent = batch[0][0].agents[batch[0][1]]
        hands = [(seating.hand, seat) for seating, seat in batch]
        moves = choose_batch(agent, [(hand.seats[seat], hand.moves[seat]) for hand, seat in hands])
        if watch:
            watch(agent, batch, moves)
        for (seating, seat), move in zip(batch, moves, strict=True):
            chosen[seating][seat] = move
    for seating, choices in chosen.items():
        seating.engine.step(choices)


def _unforced(seating: Seating[E]) -> Iterable[int]:
    """Play on through forced moves, and return the seats that then have a decision."""
    while len(waiting := seating.hand.moves) == 1:
        ((seat, moves),) = waiting.items()
        if len(moves) > 1 or not hasattr(seating.agents[seat], "choose_batch"):
            break
        seating.engine.step({seat: moves[0]})
    return waiting
