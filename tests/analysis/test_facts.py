import pytest

from machiyomi.analysis.facts import blockage, safety
from machiyomi.game.tiles import mask_of, parse_tiles


@pytest.mark.parametrize(
    ("tile", "safe", "expected"),
    [
        ("4m", "4m", "safe"),
        ("1m", "4m", "suji"),
        ("3m", "6m", "suji"),
        ("7s", "4s", "suji"),
        ("4m", "1m", "half-suji"),
        ("6p", "9p", "half-suji"),
        ("5p", "28p", "suji"),
        ("1p", "7m 4s", None),
        ("9m", "3p", None),
        ("1z", "4z 7s", None),
    ],
)
def test_safety(tile, safe, expected):
    assert safety(parse_tiles(tile)[0], mask_of(parse_tiles(safe))) == expected


@pytest.mark.parametrize(
    ("tile", "seen", "expected"),
    [
        ("9m", "8888m", "no-chance"),
        ("8m", "7777m", "no-chance"),
        ("9m", "777m", "one-chance"),
        ("7m", "8888m", None),
        ("3s", "4444s", "no-chance"),
        ("5p", "4444p", None),
        ("5p", "4444777p", "one-chance"),
        ("5p", "33336666p", "no-chance"),
        ("1z", "2222z", None),
    ],
)
def test_blockage(tile, seen, expected):
    unseen = bytearray(4 - parse_tiles(seen).count(kind) for kind in range(34))
    assert blockage(parse_tiles(tile)[0], unseen) == expected
