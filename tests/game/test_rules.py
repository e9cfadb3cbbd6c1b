from dataclasses import replace

import pytest

from machiyomi.game.errors import IllegalEventError, MachiyomiError
from machiyomi.game.events import NoWin, Pass, Win
from machiyomi.game.formats import parse_game
from machiyomi.game.formats.tenhou6_writer import write_tenhou6
from machiyomi.game.mjai import write_mjai
from machiyomi.game.mjlog_writer import write_mjlog
from machiyomi.game.record import deal_of
from machiyomi.game.replay import verify
from machiyomi.game.rules import MAJSOUL, MORTAL, TENHOU, Rules
from support.games import wild_games
from support.scripts import scripted

ORPHANS = "19m19p19s1234566z"
DRAGONS = ["", "556677z1122z123m", "", ""]
FEED = "5z 1pon:55z >1m 6z 1pon:66z >2m 7z 1pon:77z >3m"


def under(rules, hands, script, **deal):
    fields = {name: getattr(rules, name) for name in Rules.__slots__}
    return scripted(hands, script, **deal, **fields)


@pytest.mark.parametrize(
    ("hands", "script", "tenhou", "majsoul", "mortal"),
    [
        (["", "111m444p777s222z3z"], "3z 1ron", 32000, 64000, 32000),
        (["", "19m19p19s1234567z"], "3z 1ron", 32000, 64000, 32000),
        (["111m444p777s2233z"], "3z> tsumo", 96000, 96000, 48000),
    ],
)
def test_yakuman_by_site(hands, script, tenhou, majsoul, mortal):
    paid = [under(r, hands, script).replay.results[0].points for r in (TENHOU, MAJSOUL, MORTAL)]
    assert paid == [tenhou, majsoul, mortal]


def test_pao_covers_the_whole_hand_or_only_its_yakuman():
    script = f"{FEED} . . . 1z> tsumo"
    assert under(TENHOU, DRAGONS, script).replay.results[0].deltas == (0, 64000, -64000, 0)
    shared = (-16000, 64000, -40000, -8000)
    assert under(MAJSOUL, DRAGONS, script).replay.results[0].deltas == shared


def test_thirteen_orphans_rob_an_ankan_only_where_the_rules_say():
    hands, kan = ["777z234m567p2345s", ORPHANS], "7z> ankan:7777z"
    assert under(TENHOU, hands, kan).seen_by(1).legal_moves() == []
    assert under(MAJSOUL, hands, kan).seen_by(1).legal_moves() == [Win(1, 0), Pass(1)]
    game = under(MAJSOUL, hands, f"{kan} 1ron").game()
    with pytest.raises(IllegalEventError, match="not on offer"):
        verify(replace(game, rules=TENHOU))
    for write in (write_mjai, write_mjlog, write_tenhou6):
        verify(read := parse_game(write(game)))
        assert read == game


def test_words_give_back_their_rules():
    for words in ("mortal,east", "majsoul,no-red-fives,no-rob-ankan", "tenhou,triple-ron"):
        assert TENHOU.changed(words).words == words
    with pytest.raises(MachiyomiError, match="'tenho' is not a rule; choose from tenhou"):
        TENHOU.changed("tenho")


@pytest.mark.parametrize(
    "words", ["m-league,east", "wrc,east", "ema,east,swap-calls,no-kan-dora,no-ippatsu"]
)
def test_the_engine_plays_tournament_rules_and_every_format_keeps_them(words):
    games = wild_games(6, words)
    assert any(min(deal_of(hand).scores) < 0 for game in games for hand in game.hands)
    for game in games:
        assert deal_of(game.hands[-1]).round == 3
        assert {e.reason for hand in game.hands for e in hand if type(e) is NoWin} <= {"exhausted"}
        verify(game)
    for write in (write_mjai, write_mjlog, write_tenhou6):
        verify(read := parse_game(write(games[0])))
        assert (read.id, read.rules) == (games[0].id, games[0].rules)
