"""The hand that each candidate leaves, played on alone: how often it wins, and for how much.

Up to two from tenpai, `draws.py` works it out draw by draw. A hand that is further off, or that
must go out of its way for a yaku, is taken to advance as a typical hand does.
"""

from typing import NamedTuple

import numpy as np

from machiyomi.features.arrays import Array, group_starts
from machiyomi.features.inputs.candidates import Candidates, LegalMoves
from machiyomi.features.inputs.draws import (
    DEEPEST,
    MOST_DRAWS,
    RONS_A_TURN,
    SURVIVAL,
    draws_left,
    play_out,
)
from machiyomi.features.inputs.positions import Positions
from machiyomi.game.shanten import FAR

_UNSEEN, _WIDEST = 100, 100
TYPICAL_WIDTHS = np.array([[5, 14, 24, 34, 44, 52, 58, 62, 64], 3.3 * np.arange(1, 10)])
"""Useful tiles in a hundred, by shanten: of most hands, and of thirteen orphans."""
_TSUMO_SHARE = 1 / (1 + RONS_A_TURN)
_LONE_HONOUR = 4
"""The distance to a yaku of a hand whose only hope is a value honour that it holds one of."""


class Solo(NamedTuple):
    """A row a candidate. Points are basic points, without ura dora and ippatsu."""

    tsumo: Array
    ron: Array
    """Either is 0 where the hand cannot win that way, unless by the luck of the last tile."""
    points: Array
    """The mean over its wins."""
    least_points: Array
    """What any win is sure to score."""
    most_tsumo: Array
    """In riichi, the chance of drawing a winning tile if nobody else ends the hand. Otherwise 1."""

    @property
    def win(self) -> Array:
        chance: Array = self.tsumo + self.ron
        return chance


def solo(
    positions: Positions,
    legal: LegalMoves,
    found: Candidates,
    unseen: Array,
    wanted: Array | bool = True,
) -> Solo:
    """`unseen` is (decisions, 36). Rows that are not `wanted` may be wrong, which saves time."""
    shanten, width = found.column("shanten").astype(int), found.column("acceptance")
    nearest = _nearest(found, shanten, width)
    is_deep = shanten <= DEEPEST
    asked = np.zeros(len(shanten), bool) | wanted
    asked[nearest[asked & ~is_deep]] = True
    tsumo, win, points, least, most_tsumo = play_out(positions, legal, found, unseen, asked)

    draws = draws_left(positions, legal, found)
    share = (_UNSEEN * width / unseen.sum(1)[found.decision]).round().astype(int).clip(0, _WIDEST)
    orphans = (found.column("orphans_shanten") < found.column("regular_shanten")) & (
        found.column("orphans_shanten") < found.column("pairs_shanten")
    )
    form = orphans.astype(int)
    usual = _TYPICAL[form, shanten, share, draws]
    # A step back is worth the time that it takes to return to the nearest hand, and no more.
    back = usual / np.maximum(_typical(form, shanten[nearest], draws), 1e-9)
    near = np.maximum(np.where(is_deep, win, usual), _typical(form, shanten, draws) / 8)[nearest]
    estimate = np.where(is_deep, 0, np.where(shanten > shanten[nearest], back * near, usual))

    to_yaku = _to_yaku(found)
    detour = _typical(0, np.maximum(shanten + 1, to_yaku).clip(0, 8), draws) / 2 * (to_yaku < FAR)
    estimate = np.where(to_yaku > 0, np.where(to_yaku > shanten, detour, estimate), estimate)
    estimate = np.where(is_deep & (to_yaku > 0), detour, estimate)
    added = np.maximum(estimate - win, 0)
    rough = np.where(orphans, 8000, _rough_points(found))
    total = win + added
    mean = np.where(total > 0, (points + added * rough) / np.maximum(total, 1e-30), rough)
    # Near tenpai, a hand whose every way to win is a yakuman is sure of one.
    least = np.where(is_deep & (win > 0) & (mean > 7999), np.maximum(least, 8000), least)
    ron = np.maximum(win - tsumo, 0) + added * (1 - _TSUMO_SHARE)
    return Solo(tsumo + added * _TSUMO_SHARE, ron, np.maximum(mean, least), least, most_tsumo)


def _nearest(found: Candidates, shanten: Array, width: Array) -> Array:
    """For each row: of those with the same melds, the one nearest to tenpai and then widest."""
    melds = found.melds()
    best = np.lexsort((-width, shanten, melds))[group_starts(melds)]
    nearest: Array = best[melds]
    return nearest


def _to_yaku(found: Candidates) -> Array:
    """Roughly the tiles that must change for a yaku. A closed hand has riichi."""
    distance = found.column("to_open_yaku").astype(int)
    may_pon = (found.column("value_singles") > 0) & (found.column("melds") < 4)
    return np.where(may_pon, distance.clip(0, _LONE_HONOUR), distance) * (found.column("open") > 0)


def _rough_points(found: Candidates) -> Array:
    closed = 1 - found.column("open")
    yaku = found.column("value_sets") + 1.5 * closed + 2 * (found.column("to_flush") <= 2)
    points: Array = np.minimum(120 * 2 ** (np.maximum(yaku, 1) + found.column("dora")), 2000)
    return points


def _typical(form: Array | int, shanten: Array, draws: Array) -> Array:
    chances: Array = _TYPICAL[form, shanten, TYPICAL_WIDTHS[form, shanten].astype(int), draws]
    return chances


def _typical_chances() -> Array:
    """Of a win, by form, shanten, the present width and the draws left."""
    chances = np.zeros((2, 9, _WIDEST + 1, MOST_DRAWS + 1))
    rate = np.arange(_WIDEST + 1) / _UNSEEN
    ron = np.minimum(RONS_A_TURN * rate, 1)
    for form, shanten, draws in np.ndindex(2, 9, MOST_DRAWS):
        own = chances[form, shanten]
        if shanten:
            then = chances[form, shanten - 1, int(TYPICAL_WIDTHS[form, shanten - 1]), draws]
            own[:, draws + 1] = SURVIVAL * (rate * then + (1 - rate) * own[:, draws])
        else:
            own[:, draws + 1] = ron + (1 - ron) * SURVIVAL * (rate + (1 - rate) * own[:, draws])
    return chances


_TYPICAL = _typical_chances()
