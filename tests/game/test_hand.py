import random

import numba
import pytest
import xiangting
from jansou.analysis.decompose import decompose
from jansou.core.tiles import Tile, TileKind
from mahjong.shanten import Shanten

from machiyomi.features.tables import labels
from machiyomi.game.errors import MachiyomiError
from machiyomi.game.hand import (
    Shape,
    acceptance,
    acceptance_without,
    shanten,
    spare_kinds,
)
from machiyomi.game.shanten import bitboard
from machiyomi.game.tiles import TERMINALS_AND_HONOURS, count_kinds, kinds_in, mask_of, parse_tiles
from support.oracles import complete_hand, waits_of
from support.scripts import mask

POOLS = (range(34), range(9), range(18), (0, 8, 9, 17, 18, 26, *range(27, 34)))


@numba.njit
def wait_shapes(counts, waits):
    return labels.wait_shapes(bitboard(counts), waits)


def random_hands(count, extra=0):
    chance = random.Random(count)
    for _ in range(count):
        size = chance.choice((13, 13, 13, 10, 7, 4)) + extra
        yield count_kinds(chance.sample([*chance.choice(POOLS)] * 4, size))


def tenpai_hands(count):
    chance = random.Random(count)
    for _ in range(count):
        kinds = [kind for group in complete_hand(chance, chance.randint(0, 4)) for kind in group]
        kinds.remove(chance.choice(kinds))
        yield kinds


def changed(counts, kind, by):
    return bytearray(count + by * (each == kind) for each, count in enumerate(counts))


def test_shanten_agrees_with_the_mahjong_library():
    for counts in (*random_hands(600), *random_hands(600, extra=1)):
        assert shanten(counts) == Shanten.calculate_shanten(list(counts)), list(counts)


def test_the_accepted_kinds_are_those_that_lower_shanten():
    for counts in random_hands(300):
        now = shanten(counts)
        useful = (k for k in range(34) if counts[k] < 4 and shanten(changed(counts, k, 1)) < now)
        assert acceptance(counts) == (now, mask_of(useful))


def test_the_spare_kinds_are_those_that_keep_shanten():
    for counts in random_hands(300, extra=1):
        before, now = counts.copy(), shanten(counts)
        spare = (k for k in range(34) if counts[k] and acceptance_without(counts, k)[0] == now)
        assert spare_kinds(counts) == (now, mask_of(spare))
        assert counts == before


def test_waits_agree_with_brute_force_and_their_shapes_with_jansou():
    seen = set()
    for kinds in tenpai_hands(1500):
        counts = count_kinds(kinds)
        distance, waits = acceptance(counts)
        assert (distance, kinds_in(waits)) == (0, waits_of(kinds))
        if len(kinds) < 13:
            continue
        expected, held = [0] * len(Shape), [Tile(TileKind(kind)) for kind in kinds]
        for wait in kinds_in(waits):
            for reading in decompose([*held, Tile(TileKind(wait))], (), Tile(TileKind(wait))):
                seen.add(shape := Shape.__members__.get(reading.wait.name, Shape.TANKI))
                expected[shape] |= 1 << wait
        assert list(wait_shapes(counts, waits)) == expected, kinds
    assert seen == set(Shape)


@pytest.mark.parametrize(
    ("hand", "shapes"),
    [
        ("23m11z", {"RYANMEN": "14m"}),
        ("12m11z", {"PENCHAN": "3m"}),
        ("89s11z", {"PENCHAN": "7s"}),
        ("46p11z", {"KANCHAN": "5p"}),
        ("55m11z", {"SHANPON": "5m1z"}),
        ("7z", {"TANKI": "7z"}),
        ("2345m", {"TANKI": "25m"}),
        ("3334m", {"RYANMEN": "25m", "TANKI": "4m"}),
        ("1112m", {"PENCHAN": "3m", "TANKI": "2m"}),
        ("1133m5577p22s115z", {"TANKI": "5z"}),
        ("19m19p19s1234567z", {"TANKI": "19m19p19s1234567z"}),
        ("119m19p19s123456z", {"TANKI": "7z"}),
    ],
)
def test_wait_shapes(hand, shapes):
    counts = count_kinds(parse_tiles(hand))
    found = wait_shapes(counts, acceptance(counts)[1])
    assert found == tuple(mask(shapes.get(shape.name, "")) for shape in Shape)


@pytest.mark.parametrize("hand", ["1111m234567p789s", "1111m2255p3377s1z"])
def test_four_of_a_kind_are_neither_a_set_and_a_wait_nor_two_pairs(hand):
    assert shanten(count_kinds(parse_tiles(hand))) > 0


def test_agrees_with_xiangting():
    chance, four = random.Random(1), xiangting.PlayerCount.FOUR
    pools = range(34), range(9), range(18), TERMINALS_AND_HONOURS, [*range(9), *range(27, 34)]
    for _ in range(3000):
        *held, drawn = chance.sample([*chance.choice(pools)] * 4, chance.choice([2, 5, 8, 11, 14]))
        rest, full = count_kinds(held), count_kinds([*held, drawn])
        lacking, useful = xiangting.calculate_necessary_tiles(list(rest), four)
        assert acceptance(rest) == (lacking - 1, useful), held
        lacking, spare = xiangting.calculate_unnecessary_tiles(list(full), four)
        assert spare_kinds(full) == (lacking - 1, spare), held


@pytest.mark.parametrize(
    ("counts", "kind"),
    [
        ([1] * 14 + [0] * 20, 20),
        ([1] * 14 + [0] * 20, -21),
        ([1] * 14 + [0] * 20, 34),
        ([1] * 14, 0),
        ([1] * 34, 0),
        ([5] + [1] * 9 + [0] * 24, 1),
        ([-1] + [1] * 15 + [0] * 18, 1),
        (None, 0),
    ],
)
def test_what_is_no_hand_is_refused(counts, kind):
    with pytest.raises(MachiyomiError) as raised:
        acceptance_without(counts, kind)
    assert isinstance(raised.value, ValueError)
