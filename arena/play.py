"""Seats four players at the engine, each of which sees only what its seat may."""

from collections.abc import Collection, Iterable, Sequence
from numbers import Integral
from typing import Protocol

from machiyomi.agent.interface import Agent
from machiyomi.common.errors import BadTypeError, BadValueError, require_type
from machiyomi.game.engine import Engine
from machiyomi.game.events import Event, Move, Scores
from machiyomi.game.record import Game
from machiyomi.game.rules import TENHOU, Rules
from machiyomi.game.view import View, masked


class Participant(Protocol):
    """Whatever takes a seat, for one game after another. Its events are masked."""

    def start(self, seat: int, rules: Rules) -> None: ...

    def see(self, event: Event) -> None: ...

    def move(self) -> Move:
        """Asked only when the seat has a decision to make."""

    def finish(self, scores: Scores) -> None: ...


class AgentPlayer:
    """An agent in this process, with a view of its own."""

    def __init__(self, agent: Agent) -> None:
        if not hasattr(agent, "choose"):
            raise BadTypeError(f"expected an agent, with a choose method, not {agent!r:.60}")
        self.agent = agent

    def start(self, seat: int, rules: Rules) -> None:
        self._view = View(seat, rules)

    def see(self, event: Event) -> None:
        self._view.apply(event)

    def move(self) -> Move:
        assert self._view.seat
        return self.agent.choose(self._view.seat, self._view.legal_moves())

    def finish(self, scores: Scores) -> None:
        pass


def play_game(
    agents: Sequence[Agent],
    seed: int,
    rules: Rules = TENHOU,
    names: Sequence[str] = ("", "", "", ""),
) -> Game:
    """A whole game of four agents, in seat order. An illegal move raises IllegalMoveError."""
    require_type(agents, Iterable, "a list of four agents")
    require_type(seed, Integral, "a whole number as the seed")
    require_type(rules, Rules, "Rules")
    require_type(names, Collection, "four names")
    participants = [AgentPlayer(agent) for agent in agents]
    if len(names) != 4:
        raise BadValueError(f"a game needs four names, not {len(names)}")
    engine = Engine(seed, rules)
    play_out(engine, participants)
    return engine.game(names)


def play_out(engine: Engine, players: Sequence[Participant]) -> None:
    if len(players) != 4:
        raise BadValueError(f"a game needs four players, not {len(players)}")
    for seat, player in enumerate(players):
        player.start(seat, engine.rules)
    while True:
        for event in engine.new_events():
            for seat, player in enumerate(players):
                player.see(masked(event, seat))
        if engine.final_scores is not None:
            break
        engine.step({seat: players[seat].move() for seat in engine.waiting})
    for player in players:
        player.finish(engine.final_scores)
