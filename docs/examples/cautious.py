from collections.abc import Sequence

from machiyomi.game.events import Discard, Move, Pass, Riichi, Win
from machiyomi.game.hand import acceptance_without
from machiyomi.game.seat import Seat
from machiyomi.game.tiles import KIND_OF, kinds_in


class Cautious:
    """Builds a closed hand, and folds to a riichi unless it is tenpai."""

    def choose(self, seat: Seat, moves: Sequence[Move]) -> Move:
        for move in moves:
            if isinstance(move, Win | Riichi | Pass):
                return move
        table, unseen = seat.table, seat.unseen()
        threats = [other for other in range(4) if table.riichi[other] and other != seat.index]

        def merit(discard: Discard) -> tuple[bool, int, int, int]:
            kind = KIND_OF[discard.tile]
            shanten, useful = acceptance_without(seat.counts, kind)
            safe = sum(table.safe(other) >> kind & 1 for other in threats)
            return shanten == 0, safe, -shanten, sum(unseen[each] for each in kinds_in(useful))

        return max((move for move in moves if isinstance(move, Discard)), key=merit)
