import json
from collections import Counter

import pytest
from golden.probes import BUNDLES
from typer.testing import CliRunner

from machiyomi.analysis.advise import answer
from machiyomi.cli.main import app
from machiyomi.game.problems.notation import read_tiles
from machiyomi.game.problems.problem import pose
from machiyomi.game.tiles import NAMES
from machiyomi.viewer.advice import answer_text
from support.values import CountingValuer

HAND = "234m 567p 22p 345s 78s C"


def advised(*arguments):
    result = CliRunner().invoke(app, ["advise", *arguments, "--json"], catch_exceptions=False)
    return json.loads(result.stdout)


@pytest.mark.parametrize("bundle", [[], ["--bundle", str(BUNDLES[2])]])
def test_each_discard_has_its_shanten_and_acceptance(bundle):
    moves = advised(HAND, "--dora", "3p", "--turn", "17", *bundle)["moves"]
    cuts = {m["move"]["pai"]: m for m in moves if m["move"]["type"] == "dahai"}
    assert len(cuts) == 13
    assert (cuts["C"]["shanten"], cuts["C"]["acceptance"], cuts["C"]["furiten"]) == (0, 8, False)
    # 6s, 9s, the three other red dragons, and the one 2p that is not the indicator.
    assert (cuts["2p"]["shanten"], cuts["2p"]["acceptance"]) == (1, 12)
    assert [m["move"]["pai"] for m in moves if m["move"]["type"] == "reach"] == ["C"]
    assert sum(move["preference"] for move in moves) == pytest.approx(1, abs=1e-4)
    assert all(move.keys() >= {"placement", "cost", "points", "win", "deal_in"} for move in moves)


def test_the_answer_is_the_same_however_the_hand_is_typed():
    assert advised(HAND) == advised("7z 87543S", "7652P", "2p4m3m2m")
    assert advised(HAND)["moves"][0]["move"]["pai"] == "C"
    far = "245m 2367p 24478s SW"
    one, other = (advised(far, "--drawn", drawn)["moves"] for drawn in "SW")
    assert [move["preference"] for move in one] == [move["preference"] for move in other]


def test_the_table_gives_the_figures_and_what_was_assumed():
    problem = pose("123m 567p 22p 345s 79s C", riichi=["right"], rivers=["right:1m 9p C 5s"])
    text = answer_text(answer(problem, CountingValuer()))
    assert "Best: Riichi C." in text
    (row,) = (line for line in text.splitlines() if line.startswith("Cut C"))
    assert row.split()[5:9] == ["30%", "4,000", "10%", "0.4%"]
    assert row.endswith("0      4  8s; no yaku")
    assert "The right player's riichi was declared on 5s" in text
    assert "unknown discards are typical" in text


def test_an_offered_tile_is_answered_with_calls_and_a_pass():
    moves = advised("7m 33668p 22s S FF CC", "--offered", "C", "--from", "across")["moves"]
    assert {move["move"]["type"] for move in moves} == {"pon", "none"}


def test_the_discard_after_a_call_is_a_tile_that_the_call_leaves():
    hand = "450m 123p 789s EE 23s"
    for move in advised(hand, "--offered", "3m")["moves"]:
        left = Counter(NAMES[tile] for tile in read_tiles(hand))
        left.subtract(move["move"].get("consumed", ()))
        assert move.get("discard") is None or left[move["discard"]] > 0


@pytest.mark.parametrize(
    ("hand", "melds", "note"),
    [
        ("2m 7m 1p 4s 9s", ["CCC", "PPP", "FFF"], "The melds assure daisangen, a yakuman."),
        ("4p W", ["234m", "789s", "777p", "123p"], "After the best move the hand has no yaku"),
        ("59m 5p 45s", ["123m", "789s", "666p"], "The hand is open and has no yaku in sight."),
    ],
)
def test_the_answer_remarks_on_the_hand(hand, melds, note):
    answered = answer(pose(hand, melds=melds), CountingValuer())
    assert answered["notes"][0].startswith(note)
    assert note in answer_text(answered)
