"""Plays deals, many at once: each is one game's walls, with the challenger in every seat."""

import logging
from collections.abc import Generator, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import TypeVar

from machiyomi.agent.interface import Agent
from machiyomi.agent.lockstep import Failure, Seating, advance
from machiyomi.arena.players import faults
from machiyomi.arena.players.entrants import Entrant, play_alike
from machiyomi.arena.players.process import BotError, ProgramAgent
from machiyomi.game.engine import Engine, IllegalMoveError
from machiyomi.game.events import SEATS
from machiyomi.game.mjai import start_game, write_record
from machiyomi.game.record import Game
from machiyomi.game.rules import Rules
from machiyomi.game.view import masked

T = TypeVar("T")
log = logging.getLogger(__name__)
_FIRST_WIDTH = 8


@dataclass(frozen=True)
class Pairing:
    challenger: Entrant
    field: Entrant
    seed: int = 0
    winds: int = 2
    timeout: float = 30
    """Seconds for an answer from a program or a Python class."""

    def seed_of(self, deal: int) -> int:
        return self.seed << 32 | deal


@dataclass(frozen=True)
class Fault:
    """Why a deal is void."""

    report: str
    record: str
    """The game so far in mjai, as the seat at fault saw it."""
    path: Path
    """For `record`, within the match's folder."""


def play_deals(
    pairing: Pairing, numbers: Iterable[int], width: int, growing: bool = False
) -> Generator[tuple[int, list[Game] | Fault], None, None]:
    """`width` at a time, yielding each as it ends. No result depends on `width` or on the order.

    The games are those with the challenger in seats 0 to 3, or only one if all four are alike.
    A `growing` batch starts small, so that little is thrown away if the caller stops early.
    """
    seats = (0,) if play_alike(pairing.challenger, pairing.field) else SEATS
    shared = pairing.challenger.shared_agent(), pairing.field.shared_agent()
    queue = iter(numbers)
    deals: list[_Deal] = []
    ended = 0
    try:
        while True:
            most = min(width, _FIRST_WIDTH + ended // 4) if growing else width
            for number in islice(queue, most - len(deals)):
                deals.append(_Deal(pairing, number, list(seats), shared))
            if not deals:
                return
            for deal in deals:
                deal.seat_players()
            seatings = [seating for deal in deals for seating in deal.playing]
            for seating, failure in advance(seatings).items():
                seating.tag.fail(seating, failure)
            for deal in [deal for deal in deals if deal.clear_tables()]:
                deals.remove(deal)
                ended += 1
                deal.programs.close()
                yield deal.number, deal.fault or [deal.games[seat] for seat in seats]
    finally:
        for deal in deals:
            deal.programs.close()


@dataclass(eq=False)
class _Deal:
    pairing: Pairing
    number: int
    unplayed: list[int]
    """The challenger's seats."""
    shared: tuple[Agent | None, Agent | None]
    playing: dict[Seating[Engine], int] = field(default_factory=dict)
    games: dict[int, Game] = field(default_factory=dict)
    fault: Fault | None = None
    programs: ExitStack = field(default_factory=ExitStack)
    agents: list[Agent] = field(default_factory=list)
    """The challenger, then the field's three."""

    def seat_players(self) -> None:
        """An agent that keeps state is new for each deal, and plays its games one by one."""
        if self.playing:
            return
        pairing, seed = self.pairing, self.pairing.seed_of(self.number)
        self.agents = self.agents or [
            self.shared[index > 0]
            or self.programs.enter_context(entrant.agent(4 * seed + index, pairing.timeout))
            for index, entrant in enumerate((pairing.challenger, *[pairing.field] * 3))
        ]
        together = all(self.shared)
        alike = together and all(hasattr(agent, "choose_batch") for agent in self.shared)
        while self.unplayed and (together or not self.playing):
            place = self.unplayed.pop(0)
            agents = _around(self.agents[0], self.agents[1:], place)
            engine = Engine(seed, Rules(winds=pairing.winds))
            self.playing[Seating(engine, agents, self, self if alike else None)] = place
            for seat, agent in enumerate(agents):
                if isinstance(agent, ProgramAgent):
                    agent.sit(engine, seat)

    def clear_tables(self) -> bool:
        """Keep the games that have ended. Returns whether the deal has."""
        for seating in [each for each in self.playing if not each.engine.hand.moves]:
            for seat, agent in enumerate(seating.agents):
                if isinstance(agent, ProgramAgent) and not self.fault:
                    try:
                        agent.leave()
                    except BotError as error:
                        self.fail(seating, Failure(seat, error))
            names = self._names(seating)
            self.games[self.playing.pop(seating)] = seating.engine.game(names)
        return bool(self.fault) or not (self.playing or self.unplayed)

    def fail(self, seating: Seating[Engine], failure: Failure) -> None:
        if self.fault:
            return
        (index, error), engine, names = failure, seating.engine, self._names(seating)
        seat, place = engine.hand.seats[index], self.playing[seating]
        if isinstance(error, BotError):
            what = str(error)
        elif isinstance(error, IllegalMoveError):
            what = f"made the illegal move {error.move!r}: {faults.why_illegal(seat, error.move)}"
        else:
            log.error("%s crashed", names[index], exc_info=error)
            what = f"crashed: {type(error).__name__}: {error}"
        seen = [masked(event, index) for event in engine.events()]
        self.fault = Fault(
            f"deal {self.number}, challenger in seat {place}: {names[index]} {what}, "
            f"{faults.moment(seat)}, in seat {index}",
            write_record(start_game(engine.rules, names, index), seen),
            Path("faults", f"{self.number:06}-{place}-{len(seen):04}.mjson"),
        )

    def _names(self, seating: Seating[Engine]) -> list[str]:
        challenger, field = self.pairing.challenger.name, self.pairing.field.name
        return _around(f"challenger {challenger}", [f"field {field}"] * 3, self.playing[seating])


def _around(one: T, others: Sequence[T], place: int) -> list[T]:
    return [*others[:place], one, *others[place:]]
