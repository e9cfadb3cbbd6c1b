"""The hidden truth about a hand. Only extraction may import this, never the agent."""

from typing import TypeAlias

from machiyomi.game.hand import Shape, wait_shapes
from machiyomi.game.scoring import ron_points
from machiyomi.game.seat import Seat
from machiyomi.game.tiles import Mask

Truth: TypeAlias = tuple[Mask, list[int], tuple[Mask, ...]]
"""The waits; what a ron on each would pay, furiten or not, by ascending kind; their shapes."""
NOT_TENPAI: Truth = 0, [], (0,) * len(Shape)


def truth_of(seat: Seat) -> Truth:
    """For a hand at rest, just after some seat's discard."""
    table, counts, waits = seat.table, seat.counts, seat.waits
    occasion = table.occasion(seat.index, tsumo=False)
    points = ron_points(seat.tiles, counts, seat.melds, waits, occasion, table.indicators)
    return waits, points, wait_shapes(counts, waits)


class TruthList:
    """Each distinct truth once. A tenpai hand stands for many turns, so rows point into this."""

    def __init__(self) -> None:
        self.truths = [NOT_TENPAI]
        self._known: dict[tuple[object, ...], int] = {}

    def start_hand(self) -> None:
        self._known.clear()

    def index_of(self, seat: Seat) -> int:
        """For a tenpai hand. Index 0 stands for all others."""
        table, me = seat.table, seat.index
        key = (
            me,
            bytes(seat.tiles),
            table.kans[me],
            table.riichi[me],
            table.ippatsu[me],
            len(table.indicators),
            table.tiles_left == 0,
        )
        index = self._known.get(key)
        if index is None:
            index = self._known[key] = len(self.truths)
            self.truths.append(truth_of(seat))
        return index
