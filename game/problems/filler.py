"""The tiles that a typed position leaves unsaid: the dora indicator and the earlier discards."""

from collections.abc import Sequence
from typing import NamedTuple

from machiyomi.common.translation import N_
from machiyomi.game.hand import acceptance, acceptance_without
from machiyomi.game.problems.phrases import PositionError
from machiyomi.game.tiles import DORA_OF, EAST, KINDS, Kind, Tile, count_kinds

_HONOUR, _TERMINAL, _TWO_OR_EIGHT, _MIDDLE = range(4)
_USUAL_RIVER = (
    *(_HONOUR, _TERMINAL, _HONOUR, _TWO_OR_EIGHT, _HONOUR, _TERMINAL),
    *(_MIDDLE, _TWO_OR_EIGHT, _MIDDLE, _HONOUR, _TERMINAL, _MIDDLE) * 2,
)
"""By turn. In Phoenix games, half of a closed hand's first discards are honours; from turn 7, a
quarter are, and a third are 3 to 7."""


class Harm(NamedTuple):
    """What a made-up copy of a kind would do to the hand, the gravest first."""

    advances_fastest: bool
    is_held: bool
    advances: bool
    is_dora: bool


def is_tsumogiri(turn: int) -> bool:
    """Of a made-up discard, counted from 0. The late ones all are, since the opponent model reads
    much into which tile left a hand last."""
    return turn in (3, 5) or turn >= 8


class Filler:
    """Hands out the unseen tiles that matter least to the hand."""

    def __init__(
        self,
        hand: Sequence[Tile],
        offered: Tile | None,
        shown: Sequence[Tile],
        indicators: Sequence[Tile],
    ) -> None:
        held = [*hand, *([] if offered is None else [offered])]
        self.given = count_kinds([*held, *shown, *indicators])
        self._used = self.given.copy()
        counts = count_kinds(held)
        hands = [acceptance_without(counts, kind) for kind in KINDS if counts[kind]]
        if offered is not None:
            hands.append(acceptance(count_kinds(hand)))
        fastest = min(distance for distance, _ in hands)
        dora = [DORA_OF[tile] for tile in indicators]
        self.harm, self._nearness = [], []
        for kind in KINDS:
            helps = [distance for distance, useful in hands if useful >> kind & 1]
            self.harm.append(Harm(fastest in helps, counts[kind] > 0, bool(helps), kind in dora))
            suit = range(kind // 9 * 9, kind // 9 * 9 + 9) if kind < EAST else [kind]
            # A tile five ranks away is the suji of a wait, and one three away that of a discard.
            gap = min((abs(kind - other) for other in suit if counts[other]), default=6)
            self._nearness.append(max(6 - gap, 0))

    def indicator(self) -> Tile:
        def order(kind: Kind) -> tuple[object, ...]:
            dora = DORA_OF[kind]
            harms = [(self.harm[each], self._nearness[each]) for each in (kind, dora)]
            return self.given[dora] > 0, max(harms), min(harms), kind < EAST

        kind = min(self._left(), key=order)
        self._used[kind] += 1
        self.harm[DORA_OF[kind]] = self.harm[DORA_OF[kind]]._replace(is_dora=True)
        return kind

    def rivers(self, lengths: Sequence[int]) -> list[list[Tile]]:
        """The first discards of each side. The seat's own come first, as they could be furiten."""
        rivers: list[list[Tile]] = [[] for _ in lengths]
        for _ in range(lengths[0]):
            rivers[0].append(self._next(rivers[0], is_own=True))
        for turn in range(max(lengths[1:])):
            for river, length in zip(rivers[1:], lengths[1:], strict=True):
                if turn < length:
                    river.append(self._next(river, is_own=False))
        return rivers

    def _next(self, river: Sequence[Tile], is_own: bool) -> Tile:
        usual = _USUAL_RIVER[min(len(river), len(_USUAL_RIVER) - 1)]

        def order(kind: Kind) -> tuple[object, ...]:
            sort = _HONOUR if kind >= EAST else min(5 - abs(kind % 9 - 4), _MIDDLE)
            unusual, near = abs(sort - usual), self._nearness[kind]
            middle = (near, unusual) if is_own else (unusual, near)
            return self.harm[kind], river.count(kind) > 1, *middle, kind in river, self._used[kind]

        kind = min(self._left(), key=order)
        self._used[kind] += 1
        return kind

    def _left(self) -> list[Kind]:
        if not (left := [kind for kind in KINDS if self._used[kind] < 4]):
            raise PositionError(N_("the position needs more tiles than a set has"))
        return left
