"""Arithmetic on concealed tiles: distance from a win, and the tiles that help."""

from collections.abc import Sequence
from enum import IntEnum

from machiyomi.common.compiling import Bytes, compiled
from machiyomi.common.errors import BadValueError
from machiyomi.game.shanten import (
    acceptance_of,
    bitboard,
    minus,
    shanten_of,
    spare_of,
)
from machiyomi.game.tiles import KINDS, Counts, Kind, Mask

_SHANTEN, _ACCEPTANCE, _SPARE = range(3)


class HandError(BadValueError):
    """Counts that are no hand."""


class Shape(IntEnum):
    """The part of a hand that a winning tile completes."""

    RYANMEN = 0
    KANCHAN = 1
    PENCHAN = 2
    SHANPON = 3
    TANKI = 4


def shanten(counts: Counts) -> int:
    """Exchanges needed to be tenpai: 0 is tenpai, -1 is complete."""
    return _assess(counts, _SHANTEN, 0)[0]


def acceptance(counts: Counts) -> tuple[int, Mask]:
    """For a hand about to draw: its shanten, and the kinds that would lower it.

    As on Tenhou, a hand cannot wait on a kind of which it conceals all four.
    """
    return _assess(counts, _ACCEPTANCE, 0)


def spare_kinds(counts: Counts) -> tuple[int, Mask]:
    """For a hand about to discard: its shanten, and the kinds that can go without raising it."""
    return _assess(counts, _SPARE, 0)


def acceptance_without(counts: Sequence[int], kind: Kind) -> tuple[int, Mask]:
    """`acceptance` after discarding one `kind`."""
    try:
        held = counts if type(counts) is bytearray else bytearray(list(counts))
        is_held = kind in KINDS and held[kind] > 0
    except (TypeError, ValueError, IndexError) as error:
        raise HandError(f"not counts of the 34 kinds: {counts!r}") from error
    if not is_held:
        raise HandError(f"cannot discard kind {kind!r}: the hand does not hold it")
    return _assess(held, _ACCEPTANCE, 1 << int(kind))


@compiled
def _assess(counts: Bytes, question: int, without: Mask) -> tuple[int, Mask]:
    size = most = 0
    for count in counts:
        size += count
        most = max(most, count)
    size -= without != 0
    if len(counts) != 34 or most > 4 or size > 14 or size % 3 == 0:
        raise HandError("a hand has 13 or 14 tiles less three a meld, and at most four of a kind")
    hand = minus(bitboard(counts), without)
    if question == _SHANTEN:
        return shanten_of(hand), 0
    return spare_of(hand) if question == _SPARE else acceptance_of(hand)


def _runs_through(kind: Kind) -> tuple[tuple[Kind, Kind], ...]:
    if kind >= 27:
        return ()
    rank = kind % 9
    pairs = ((-2, -1), (-1, 1), (1, 2))
    return tuple((kind + a, kind + b) for a, b in pairs if rank + a >= 0 and rank + b <= 8)


RUNS_THROUGH = tuple(_runs_through(kind) for kind in range(34))
"""For each kind, the pairs of kinds that make a run with it."""


def far_end(kind: Kind, low: Kind, high: Kind) -> Kind | None:
    """The other kind that makes a run with `low` and `high`, if they wait on two sides."""
    if kind < low and high % 9 < 8:
        return high + 1
    if kind > high and low % 9 > 0:
        return low - 1
    return None
