import pytest

from machiyomi.game import tiles
from machiyomi.game.tiles import DORA_OF, in_order, kinds_in, mask_of, parse_tiles, spell


@pytest.mark.parametrize("text", ["123", "8z", "0z", "m", "1x"])
def test_bad_shorthand_is_refused(text):
    with pytest.raises(ValueError, match="not a list of tiles"):
        parse_tiles(text)


def test_an_indicator_points_to_the_next_tile_round_its_own_circle():
    assert [DORA_OF[tile] for tile in parse_tiles("190m9p9s1457z")] == parse_tiles("216m1p1s2165z")


def test_only_three_ids_are_red_and_only_if_the_rules_have_them():
    assert [each for each in range(136) if tiles.tile_of_id(each) >= 34] == [16, 52, 88]
    assert [tiles.tile_of_id(each, False) for each in range(136)] == sorted([*range(34)] * 4)


def test_a_red_five_sorts_after_the_plain_ones_and_counts_as_one():
    assert spell(in_order(parse_tiles("1z6054m"))) == "4m 5m 5mr 6m E"
    assert tiles.count_kinds(parse_tiles("505p"))[13] == 3


def test_a_mask_holds_each_kind_once():
    assert kinds_in(mask_of([33, 0, 33, 17])) == [0, 17, 33]
