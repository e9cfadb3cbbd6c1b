"""Targets for the outcome network by temporal differences, as in TD-Gammon.

A hand's result is mostly the luck that follows a move. What the network expects at the seat's next
few decisions holds much less of that luck, so it teaches the small gaps between moves far sooner.
"""

from itertools import permutations

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import logsigmoid, one_hot

from machiyomi.features.arrays import Array
from machiyomi.features.endings import SIZES
from machiyomi.models.networks.outcomes import ABORTED, DRAW_TENPAI, OWN_WINS, Heads

_ENDINGS, _WINS = ABORTED + 1, 5
_PARTS = [_ENDINGS, _WINS * len(SIZES), 3, 3, 1, 1]
"""A result's events: its ending; the size of each kind of win; which opponents are tenpai at a
draw, and which are not; and whether a seat that does not win has paid a stick, or has not."""
_DOUBLINGS = 6
"""Targets look up to 64 decisions ahead, which is more than a seat has in a hand."""


def _conditions() -> Tensor:
    """(endings, events after the ending's): 1 where the ending allows the event."""
    ending = torch.arange(_ENDINGS)[:, None]
    kind = torch.where(ending < DRAW_TENPAI, (ending > 0) + ending // 4, -1)
    won = (kind == torch.arange(_WINS)).repeat_interleave(len(SIZES), 1)
    drew, lost = (ending >= DRAW_TENPAI) & (ending < ABORTED), ending >= OWN_WINS
    return torch.cat([won, drew.expand(-1, 6), lost.expand(-1, 2)], 1).float()


def _by_seat(order: tuple[int, ...]) -> list[int]:
    """The events of opponents who are listed in `order`, put back as right, across and left."""
    listed = np.argsort(order)
    seat = np.append(0, 1 + listed)
    ending, size, tenpai, noten, *stick = np.split(np.arange(sum(_PARTS)), np.cumsum(_PARTS)[:-1])
    wins, sizes = (4 * seat[:, None] + seat).ravel(), size.reshape(_WINS, -1)[[0, *(1 + seat)]]
    parts = wins, ending[DRAW_TENPAI:], sizes.ravel(), tenpai[listed], noten[listed], *stick
    events: list[int] = np.concatenate(parts).tolist()
    return events


class Events(nn.Module):
    """The events that make up a hand's result. As a module, it follows a network to its device."""

    conditions: Tensor
    by_seat: Tensor

    def __init__(self) -> None:
        super().__init__()
        by_seat = torch.zeros(3, 3, sum(_PARTS), dtype=torch.int64)
        for order in permutations(range(3)):
            by_seat[order[:2]] = torch.tensor(_by_seat(order))
        self.register_buffer("by_seat", by_seat, persistent=False)
        self.register_buffer("conditions", _conditions(), persistent=False)

    def log_chances(self, heads: Heads, order: Tensor) -> Tensor:
        """(rows, events), each given the ending that allows it. Opponents are by seat, since
        their `order` in the inputs changes in the course of a hand."""
        either = [
            logsigmoid(sign * x) for x in (heads.tenpai, heads.stick[:, None]) for sign in (1, -1)
        ]
        joined = torch.cat(
            [heads.ending.log_softmax(1), heads.size.log_softmax(2).flatten(1), *either], 1
        )
        return joined.gather(1, self.by_seat[order[:, 0], order[:, 1]])

    def happened(self, ending: Tensor, size: Tensor, tenpai: Tensor, stick: Tensor) -> Tensor:
        """(rows, events): 1 for those of the hand's real result."""
        sizes = one_hot(size.clamp(min=0), len(SIZES)).repeat(1, _WINS)
        paid = stick[:, None]
        return self._joint(
            torch.cat([one_hot(ending, _ENDINGS), sizes, tenpai, 1 - tenpai, paid, 1 - paid], 1)
        )

    @torch.no_grad()
    def targets(self, logs: Tensor, result: Tensor, carried: Tensor) -> Tensor:
        """The λ-return of each row: a mix of the next row's chances and the next row's own target.

        A seat's rows of a hand are together, in order. `carried` is λ, but negative for the last.
        """
        is_last = carried[:, None] < 0
        weight = carried[:, None].clamp(min=0)
        total = torch.where(is_last, result, (1 - weight) * self._joint(logs.exp()).roll(-1, 0))
        for step in range(_DOUBLINGS):
            total = total + weight * total.roll(-(1 << step), 0)
            weight = weight * weight.roll(-(1 << step), 0)
        return total

    def _joint(self, chances: Tensor) -> Tensor:
        ending, rest = chances[:, :_ENDINGS], chances[:, _ENDINGS:]
        return torch.cat([ending, rest * (ending @ self.conditions)], 1)


def in_sequence(owner: Array, step: Array, rows: Array, random: np.random.Generator) -> Array:
    """`rows`, with each owner's together and in order, and the owners shuffled."""
    place = random.permutation(owner.max(initial=0) + 1)[owner[rows]]
    ordered: Array = rows[np.lexsort((step[rows], place))]
    return ordered
