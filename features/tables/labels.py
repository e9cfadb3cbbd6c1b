"""The hidden truth about a hand. Only extraction may import this, never the agent."""

from typing import NamedTuple

from machiyomi.game.hand import Shape, wait_shapes
from machiyomi.game.seat import Seat
from machiyomi.game.tiles import Mask, kinds_in


class Truth(NamedTuple):
    waits: Mask
    with_yaku: Mask
    """The waits on which a ron would have a yaku, furiten or not."""
    points: tuple[int, ...]
    """What a ron on each wait would pay, in the order of their kinds; 0 without a yaku."""
    shapes: tuple[Mask, ...]


NOT_TENPAI = Truth(0, 0, (), (0,) * len(Shape))


def truth_of(seat: Seat) -> Truth:
    """For a hand at rest, just after some seat's discard."""
    with_yaku, points = 0, []
    for kind in kinds_in(seat.waits):
        value = seat.ron_value(kind)
        with_yaku |= bool(value) << kind
        points.append(value.points if value else 0)
    return Truth(seat.waits, with_yaku, tuple(points), wait_shapes(seat.counts, seat.waits))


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
