"""Count and exactly sample the ways to deal unseen tiles into hands, under constraints.

Copies of a kind are distinct tiles and a hand has no order, so a uniform deal is what a fair
shuffle gives once the constraints are known to hold. All arithmetic is on whole numbers.
"""

from bisect import bisect_right
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import accumulate, product
from math import comb, factorial, perm, prod
from numbers import Integral, Real
from operator import sub
from random import Random

import numpy as np
from numpy.typing import NDArray

from machiyomi.common.errors import BadValueError, require_type

Sizes = tuple[int, ...]  # a number of tiles for each hand
Table = NDArray[np.object_]  # numbers of deals, which outgrow 64 bits, indexed by hand sizes


@dataclass(frozen=True)
class Hand:
    """What one player, or the wall, may be dealt."""

    size: int | range
    cannot_hold: Collection[int] = ()  # kinds
    limits: Mapping[int, int] = field(default_factory=dict)  # kind -> the most copies

    def __post_init__(self) -> None:
        require_type(self.size, Integral | range, "a hand's size, as a number or a range")
        require_type(self.cannot_hold, Collection, "the kinds that it cannot hold")
        require_type(self.limits, Mapping, "the most copies by kind")
        for number in (*self.cannot_hold, *self.limits, *self.limits.values()):
            require_type(number, Integral, "a whole number")

    @property
    def sizes(self) -> range:
        return self.size if isinstance(self.size, range) else range(self.size, self.size + 1)

    def room(self, kind: int, copies: int) -> int:
        """How many of these copies the hand may take."""
        return 0 if kind in self.cannot_hold else min(copies, self.limits.get(kind, copies))


class Deals:
    """Every deal of all the tiles in `unseen`, a count for each kind, into `hands`.

    Building it does the counting, so keep it for as many samples as it serves.
    """

    def __init__(self, unseen: Sequence[int], hands: Sequence[Hand]) -> None:
        require_type(unseen, Iterable, "a count for each kind")
        counts = []
        for copies in unseen:
            require_type(copies, Real, "a number of copies")
            counts.append(int(copies))
        _check(counts, hands)
        total = sum(counts)
        # The largest hand goes last and takes what the others leave: it needs no table axis.
        self._order = sorted(range(len(hands)), key=lambda index: max(hands[index].sizes))
        hands = [hands[index] for index in self._order]
        self._free: list[int] = []  # tiles that any hand may take, and so are simply shuffled
        constrained = []
        for kind, copies in enumerate(counts):
            room = tuple(hand.room(kind, copies) for hand in hands)
            if min(room) == copies:
                self._free += [kind] * copies
            else:
                constrained.append((kind, _splits(copies, room)))

        shape = tuple(min(max(hand.sizes), total) + 1 for hand in hands[:-1])
        table = _shuffles(len(self._free), shape)
        self._steps = []  # each constrained kind, with the table of the tiles dealt before it
        for kind, splits in constrained:
            self._steps.append((kind, splits, table))
            table = _extend(table, splits)

        self._by_sizes: dict[Sizes, int] = {}
        for sizes in product(*([n for n in hand.sizes if n <= total] for hand in hands[:-1])):
            if total - sum(sizes) in hands[-1].sizes and table[sizes]:
                self._by_sizes[*sizes, total - sum(sizes)] = table[sizes]
        self._sizes = list(self._by_sizes)
        self._cumulative = list(accumulate(self._by_sizes.values()))
        self.count = sum(self._by_sizes.values())

    def by_sizes(self) -> dict[Sizes, int]:
        """The number of deals for each possible tuple of hand sizes."""
        places = [self._order.index(hand) for hand in range(len(self._order))]
        return {tuple(sizes[i] for i in places): ways for sizes, ways in self._by_sizes.items()}

    def sample(self, rng: Random) -> list[list[int]]:
        """A uniformly random deal: the kinds in each hand, shuffled so that a wall is ready."""
        require_type(rng, Random, "a random.Random")
        if not self.count:
            raise BadValueError("no deal meets the constraints")
        sizes = self._sizes[bisect_right(self._cumulative, rng.randrange(self.count))]
        ways = self._by_sizes[sizes]
        dealt: list[list[int]] = [[] for _ in sizes]
        for kind, splits, before in reversed(self._steps):
            ticket = rng.randrange(ways)
            for split, weight in splits:
                left = tuple(map(sub, sizes, split))
                if min(left) >= 0:
                    ways = before[left[:-1]]
                    if (ticket := ticket - weight * ways) < 0:
                        break
            sizes = left
            for hand, copies in zip(dealt, split, strict=True):
                hand += [kind] * copies
        free = self._free.copy()
        rng.shuffle(free)
        for hand, size in zip(dealt, sizes, strict=True):
            hand += [free.pop() for _ in range(size)]
            if len(hand) > size:  # mix the constrained tiles in
                rng.shuffle(hand)
        return [hand for _, hand in sorted(zip(self._order, dealt, strict=True))]


def _check(counts: list[int], hands: Sequence[Hand]) -> None:
    require_type(hands, Collection, "a list of Hand")
    for hand in hands:
        require_type(hand, Hand, "a Hand")
    if not hands or not all(hand.sizes for hand in hands):
        raise BadValueError("a deal needs at least one hand, and every hand a size")
    for hand in hands:
        if min(*hand.sizes, *hand.limits.values(), *counts, 0) < 0:
            raise BadValueError("counts, sizes and limits cannot be negative")
        for kind in (*hand.cannot_hold, *hand.limits):
            if not 0 <= kind < len(counts):
                raise BadValueError(f"there is no kind {kind} among {len(counts)} kinds")


@cache
def _splits(copies: int, room: Sizes) -> list[tuple[Sizes, int]]:
    """Each way to share out one kind, with the number of ways to pick the copies for it.

    Those that give most to the last, largest hand come first: sampling mostly stops there.
    """
    if not room:
        return [] if copies else [((), 1)]
    return [
        ((*rest, taken), ways * comb(copies, taken))
        for taken in range(min(copies, room[-1]), -1, -1)
        for rest, ways in _splits(copies - taken, room[:-1])
    ]


def _shuffles(tiles: int, shape: Sizes) -> Table:
    """The deals of unconstrained tiles: multinomial coefficients."""
    ordered = np.array([perm(tiles, taken) for taken in range(sum(shape) + 1)], object)
    factorials = np.array([factorial(size) for size in range(max(shape, default=0))], object)
    axes = np.indices(shape, sparse=True)
    return np.array(ordered[sum(axes)] // prod(factorials[axis] for axis in axes), object)


def _extend(before: Table, splits: list[tuple[Sizes, int]]) -> Table:
    """The table once one more kind has been dealt."""
    after = np.zeros_like(before)
    for split, weight in splits:
        source = before[tuple(slice(-copies or None) for copies in split[:-1])]
        after[tuple(slice(copies, None) for copies in split[:-1])] += weight * source
    return after
