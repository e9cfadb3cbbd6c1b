"""The tiles that a hand has yet to discard."""

import numpy as np
import pytest

from machiyomi.features.inputs.spare import spare_kinds
from machiyomi.game.tiles import count_kinds, parse_tiles


@pytest.mark.parametrize(
    ("hand", "spare"),
    [
        ("123m 45p 78s 99m 111z 2z", "2z"),
        ("123m 45p 78s 99m 1p 234z", "1p 234z"),
        ("1133m 5577p 99s 123z", "123z"),
        ("123m 456p 789s 23s 99m", ""),
    ],
)
def test_a_spare_tile_can_go_without_losing_a_shanten(hand, spare):
    counts = np.array([[*count_kinds(parse_tiles(hand)), 0, 0]], np.uint8)
    assert np.flatnonzero(spare_kinds(counts)[0]).tolist() == parse_tiles(spare)
