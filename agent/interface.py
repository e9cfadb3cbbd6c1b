"""What a mahjong agent is."""

from collections.abc import Sequence
from typing import Protocol, TypeAlias, TypeGuard

from machiyomi.game.events import Move
from machiyomi.game.seat import Seat

Decision: TypeAlias = tuple[Seat, Sequence[Move]]
"""A seat and its legal moves."""


class Agent(Protocol):
    def choose(self, seat: Seat, moves: Sequence[Move]) -> Move:
        """Pick one of `moves`, which is never empty. `seat` must be left as it is.

        A call can lose to another seat's, so a choice is only a request. After `Riichi` the agent
        is asked again for the discard. Each hand brings a new `Seat` object.
        """


class BatchAgent(Agent, Protocol):
    def choose_batch(self, decisions: Sequence[Decision]) -> list[Move]:
        """What `choose` would say to each. They may come from any games and seats."""


def choose_batch(agent: Agent, decisions: Sequence[Decision]) -> list[Move]:
    """In one call if the agent is a `BatchAgent`, and otherwise one at a time."""
    if _has_batches(agent):
        return list(agent.choose_batch(decisions))
    return [agent.choose(seat, moves) for seat, moves in decisions]


def _has_batches(agent: Agent) -> TypeGuard[BatchAgent]:
    """A subclass that overrides only `choose` must not be bypassed by the batches it inherits."""
    for owner in (agent, *type(agent).__mro__):
        if own := getattr(owner, "__dict__", {}).keys() & {"choose", "choose_batch"}:
            return "choose_batch" in own
    return False
