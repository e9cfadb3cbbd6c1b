"""What level `standard` can be asked, whichever bundle it plays with."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from machiyomi.agent.bundle import Models
from machiyomi.agent.interface import Decision
from machiyomi.agent.opponents import Threats
from machiyomi.agent.reading import Reader
from machiyomi.game.events import Move
from machiyomi.game.seat import Seat
from machiyomi.game.table import Phase
from machiyomi.game.tiles import Tile


class StandardAgent(ABC):
    """One agent serves any number of games and seats, and no answer depends on its batch.

    With `defence` off, every decision is told that nobody is tenpai; nothing else changes.
    """

    def __init__(self, models: Models, defence: bool = True) -> None:
        self.reader = Reader(models, defence)

    def choose(self, seat: Seat, moves: Sequence[Move]) -> Move:
        return self.choose_batch([(seat, moves)])[0]

    @abstractmethod
    def choose_batch(self, decisions: Sequence[Decision]) -> list[Move]: ...

    def weigh(self, seat: Seat, moves: Sequence[Move]) -> dict[Move, float]:
        """A preference for each move, summing to 1."""
        return self.weigh_batch([(seat, moves)])[0]

    @abstractmethod
    def weigh_batch(self, decisions: Sequence[Decision]) -> list[dict[Move, float]]: ...

    def threats(self, seat: Seat) -> Threats:
        """What the opponent model says, whether or not the agent defends."""
        return self.threats_batch([seat])[0]

    def threats_batch(self, seats: Sequence[Seat]) -> list[Threats]:
        return self.reader.opponents.read_batch(seats)

    def discard_preferences(self, seat: Seat) -> dict[Tile, float]:
        """Sums to 1 over the legal discards; empty unless the seat holds a tile to discard."""
        return self.discard_preferences_batch([seat])[0]

    def discard_preferences_batch(self, seats: Sequence[Seat]) -> list[dict[Tile, float]]:
        acts = [each.table.phase is Phase.ACT and each.table.turn == each.index for each in seats]
        acting = [seat for seat, is_acting in zip(seats, acts, strict=True) if is_acting]
        found = iter(self._tile_preferences(acting) if acting else ())
        return [next(found) if is_acting else {} for is_acting in acts]

    @abstractmethod
    def _tile_preferences(self, seats: Sequence[Seat]) -> list[dict[Tile, float]]:
        """Of seats that each hold a tile to discard."""
