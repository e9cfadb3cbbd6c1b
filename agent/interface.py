"""What a mahjong agent is."""

from collections.abc import Sequence
from typing import Protocol

from machiyomi.game.events import Move
from machiyomi.game.seat import Seat


class Agent(Protocol):
    def choose(self, seat: Seat, moves: Sequence[Move]) -> Move:
        """Pick one of `moves`, which is never empty. `seat` must be left as it is.

        A call can lose to another seat's, so a choice is only a request. After `Riichi` the agent
        is asked again for the discard. Each hand brings a new `Seat` object.
        """
