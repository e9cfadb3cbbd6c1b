"""What docs/api.md promises of every public name."""

from random import Random

import pytest

from machiyomi.agent.hand_reader import HandReader
from machiyomi.agent.mahjongai import Tile
from machiyomi.agent.simple import GreedyAgent
from machiyomi.arena.play import play_game
from machiyomi.crawler.collections import read_logs
from machiyomi.game.errors import MachiyomiError
from machiyomi.game.formats import parse_game
from machiyomi.game.hand import acceptance_without
from machiyomi.game.mjai import write_mjai
from machiyomi.game.mjlog_writer import write_mjlog
from machiyomi.game.replay import verify
from machiyomi.game.tiles import count_kinds, kinds_in, parse_tiles
from machiyomi.search.connect4 import ConnectFour
from machiyomi.search.deals import Deals, Hand
from machiyomi.search.mcts import ismcts, mcts
from machiyomi.search.minimax import alphabeta, greedy, minimax, outcome
from support.scripts import scripted

COUNTS = count_kinds(parse_tiles("123456789m11p123s"))
SEAT = scripted(["123456789m11p12s"], "").seen_by(0)
BAD_CALLS = [
    (lambda: parse_tiles("8z"), ValueError),
    (lambda: parse_tiles(None), TypeError),
    (lambda: kinds_in(-1), ValueError),
    (lambda: kinds_in("3"), TypeError),
    (lambda: acceptance_without(COUNTS, 33), ValueError),
    (lambda: acceptance_without(COUNTS, 34), ValueError),
    (lambda: acceptance_without(None, 0), ValueError),
    (lambda: SEAT.ron_value(37), ValueError),
    (lambda: SEAT.ron_value("3s"), TypeError),
    (lambda: SEAT.table.safe(4), ValueError),
    (lambda: parse_game("{"), ValueError),
    (lambda: parse_game(None), TypeError),
    (lambda: list(read_logs([], rules=1)), TypeError),
    (lambda: HandReader(rules=["east"]), TypeError),
    (lambda: verify("a game"), TypeError),
    (lambda: write_mjai(None), TypeError),
    (lambda: write_mjlog(None), TypeError),
    (lambda: list(read_logs(5)), TypeError),
    (lambda: list(read_logs([None])), TypeError),
    (lambda: HandReader(bundle=5), TypeError),
    (lambda: HandReader(0).feed(None), TypeError),
    (lambda: play_game([GreedyAgent()] * 3, 0), ValueError),
    (lambda: play_game([None] * 4, 0), TypeError),
    (lambda: play_game([GreedyAgent()] * 4, "seed"), TypeError),
    (lambda: Tile.t34_to_g(34), ValueError),
    (lambda: Tile.cal_bonus_tiles(["1m"]), TypeError),
    (lambda: ConnectFour().play(99), ValueError),
    (lambda: greedy(None, outcome), TypeError),
    (lambda: greedy(ConnectFour(), None), TypeError),
    (lambda: minimax(ConnectFour(), depth=0), ValueError),
    (lambda: alphabeta(ConnectFour(), seconds="1"), TypeError),
    (lambda: mcts(ConnectFour()), ValueError),
    (lambda: mcts(None, iterations=1), TypeError),
    (lambda: ismcts(ConnectFour(), iterations=1), TypeError),
    (lambda: Hand("3"), TypeError),
    (lambda: Deals([1], []), ValueError),
    (lambda: Deals([1], [1]), TypeError),
    (lambda: Deals([1], [Hand(2)]).sample(Random(0)), ValueError),
]


@pytest.mark.parametrize(("call", "built_in"), BAD_CALLS)
def test_bad_input_raises_our_error_which_is_also_pythons(call, built_in):
    with pytest.raises(MachiyomiError) as caught:
        call()
    assert isinstance(caught.value, built_in)
