from dataclasses import replace

import pytest

from machiyomi.game.errors import IllegalEventError, MachiyomiError
from machiyomi.game.events import NoWin, Pass, Win
from machiyomi.game.formats import parse_game
from machiyomi.game.formats.tenhou6_writer import write_tenhou6
from machiyomi.game.mjai import write_mjai
from machiyomi.game.mjlog_writer import write_mjlog
from machiyomi.game.progression import next_hand
from machiyomi.game.record import Game, deal_of
from machiyomi.game.replay import replayed, verify
from machiyomi.game.rules import EMA, MAJSOUL, MORTAL, TENHOU, WRC, Rules
from machiyomi.game.scoring import settlement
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
    for words in (
        "mortal,east",
        "majsoul,no-red-fives,no-rob-ankan",
        "tenhou,triple-ron",
        "ema,red-fives,no-renhou,start=25000,uma=30/10/-10/-30",
    ):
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


PINFU = "234m567p345s88s67s"


@pytest.mark.parametrize(
    ("words", "hands", "script", "usual", "changed"),
    [
        ("no-ippatsu", ["123m567p345s88s67s"], "1z>*1z 5s 0ron:1z", 11600, 5800),
        ("no-ura-dora", ["123m567p345s88s67s"], "1z>*1z . . . . 5s 0ron:1m", 11600, 5800),
        ("kiriage-mangan", ["123m567p345s88s67s"], "1z>*1z 5s 0ron:1z", 11600, 12000),
        ("no-kan-dora", ["555z234m567p88s67s"], "5z> ankan:5555z dora:1m 1z 5s 0ron", 6800, 3400),
        ("no-kazoe-yakuman", ["2233445566778m"], "1z>*1z 8m 0ron:1m", 48000, 36000),
        ("no-multiple-yakuman", ["1112555666777z"], "3z 2z 0ron", 144000, 48000),
        ("no-double-wind-four-fu", ["555z234m567p11z67s"], "3z 5s 0ron", 2400, 2000),
        ("renhou", ["", PINFU], "5s 1ron", 2000, 8000),
        ("renhou-yakuman", ["", PINFU], "5s 1ron", 2000, 32000),
    ],
)
def test_what_a_rule_does_to_a_win_and_that_the_error_names_it(
    words, hands, script, usual, changed
):
    games = [under(rules, hands, script).game() for rules in (TENHOU, TENHOU.changed(words))]
    assert [game.hands[0][-1].points for game in games] == [usual, changed]
    with pytest.raises(IllegalEventError, match=f"it replays with --rules {words}$"):
        verify(replace(games[1], rules=TENHOU))


@pytest.mark.parametrize(
    ("words", "hands", "script", "deal"),
    [
        ("no-bankruptcy", [PINFU], "1z>*1z 5s 0ron:1z", {"scores": (500, 49500, 25000, 25000)}),
        ("swap-calls", ["", "234m567p345s88s11z"], "1m 1chi:23m >4m .*69 end", {}),
        ("late-riichi", [PINFU], ".*68 1z>*1z . end", {}),
        ("no-abort-four-winds", [PINFU], "1z 1z 1z 1z 5s> tsumo", {}),
        ("honba=1500", [PINFU], "1z 5s 0ron", {"honba": 2}),
        ("no-ippatsu,no-ura-dora", [PINFU], "1z>*1z 5s 0ron:1m", {}),
        ("no-pao", DRAGONS, f"{FEED} . . . 1z> tsumo", {}),
    ],
)
def test_other_faults_that_only_the_rules_cause(words, hands, script, deal):
    game = under(TENHOU.changed(words), hands, script, **deal).game()
    with pytest.raises(IllegalEventError, match=f"it replays with --rules {words}$"):
        verify(replace(game, rules=TENHOU))


def test_a_damaged_log_is_given_no_rule():
    *play, win = scripted([PINFU], "1z 5s 0ron").game().hands[0]
    with pytest.raises(IllegalEventError, match=r"the replay \(.*\)$"):
        verify(Game(((*play, replace(win, deltas=(100, -100, 0, 0))),), None))


def test_a_double_ron_under_tournament_rules():
    hands, script = ["", PINFU, "234p567m345s88p67s"], "1z . . . 5s 1ron 2ron"
    paid = [win.deltas[0] for win in under(EMA, hands, script, honba=1).replay.results]
    assert paid == [-2300, -2300]
    with pytest.raises(IllegalEventError, match="pay only the first"):
        under(WRC, hands, script)


@pytest.mark.parametrize(
    ("words", "result", "scores", "following"),
    [
        ("", Win(0, 1), (29, 21, 25, 25), (8, 0)),
        ("target=0", Win(0, 1), (29, 21, 25, 25), None),
        ("target=40000", Win(0, 1), (39, 11, 25, 25), (8, 0)),
        ("", Win(3, 1), (25, 15, 25, 35), None),
        ("no-agari-yame", Win(3, 1), (25, 15, 25, 35), (7, 1)),
        ("no-tenpai-yame", NoWin(None, None, (True,) * 4), (25, 15, 25, 35), (7, 1)),
        ("no-tenpai-renchan", NoWin(None, None, (True,) * 4), (35, 15, 25, 25), None),
        ("", Win(3, 1), (51, -1, 25, 25), None),
        ("no-bankruptcy", Win(3, 1), (51, -1, 25, 25), (7, 1)),
    ],
)
def test_how_a_game_ends(words, result, scores, following):
    points = [1000 * score for score in scores]
    assert next_hand(7, 0, [result], points, TENHOU.changed(words)) == following


@pytest.mark.parametrize("words", ["start=10000,no-bankruptcy", "no-bankruptcy,no-agari-yame"])
def test_a_log_shows_how_its_game_starts_and_ends(words):
    games = wild_games(6, f"east,{words}")
    read = [parse_game(write_mjai(replace(game, rules=Rules(winds=1)))) for game in games]
    for game in read:
        verify(game)
        assert sum(settlement.results(game.final_scores, game.rules)) == pytest.approx(0)
        for hand, following in zip(game.hands, [*game.hands[1:], None], strict=True):
            deal, replay = deal_of(hand), replayed(hand, game.rules)
            after = next_hand(
                deal.round, deal.honba, replay.results, replay.closing()[0], game.rules
            )
            assert (after is None) == (following is None)
    assert not all(game.rules.bankruptcy for game in read)


@pytest.mark.parametrize("word", ["start=25050", "start=", "honba=100", "uma=10/5", "uma=a/b/c/d"])
def test_an_amount_that_makes_no_sense_is_refused(word):
    with pytest.raises(MachiyomiError, match=f"'{word}' needs"):
        TENHOU.changed(word)
