import json
from dataclasses import replace
from datetime import datetime

import pytest

from machiyomi.game.errors import IllegalEventError, MalformedLogError, UnsupportedGameError
from machiyomi.game.events import Reason
from machiyomi.game.formats import parse_game
from machiyomi.game.record import Header
from machiyomi.game.replay import replayed, verify
from machiyomi.game.rules import MAJSOUL
from support.games import simulated_games, wild_games
from support.majsoul import UUID, majsoul_text
from support.scripts import scripted


@pytest.fixture(scope="module")
def game():
    return simulated_games(1)[0]


TOURNAMENT = {
    "dora_count": 3,
    "shiduan": 1,
    "init_point": 25000,
    "fandian": 30000,
    "liqibang_value": 1000,
    "changbang_value": 300,
    "jingsuanyuandian": 25000,
    "noting_fafu_1": 1000,
    "noting_fafu_2": 1500,
    "noting_fafu_3": 3000,
    "shunweima_2": 5,
    "shunweima_3": -5,
    "shunweima_4": -15,
    "can_jifei": True,
    **{
        f"have_{name}": True
        for name in (
            *("liujumanguan", "biao_dora", "gang_biao_dora", "li_dora", "gang_li_dora", "yifa"),
            *("sifenglianda", "sigangsanle", "sijializhi", "jiuzhongjiupai", "nanruxiru"),
            *("helelianzhuang", "helezhongju", "tingpailianzhuang", "tingpaizhongju"),
        )
    },
}
"""A tournament's `detail_rule`, with the rules of the ranked rooms."""


def friendly(game, mode=2, **detail):
    config = {"category": 1, "mode": {"mode": mode, "detail_rule": {"fanfu": 1} | detail}}
    return parse_game(majsoul_text(game, "flat", config))


@pytest.mark.parametrize("layout", ["actions", "older", "flat"])
def test_each_layout_gives_the_game(layout):
    for game in [*simulated_games(1), *wild_games(25)]:
        if any(getattr(hand[-1], "reason", None) is Reason.TRIPLE_RON for hand in game.hands):
            continue
        read = parse_game(majsoul_text(game, layout), "tenhou")
        verify(read)
        assert (read.id, read.final_scores, read.names) == (game.id, game.final_scores, game.names)


def test_a_server_s_reply_with_blank_results(game):
    text = majsoul_text(game).replace('"result": ""', '"result": {"name": "", "data": ""}')
    assert parse_game(f'{{"log": {text}}}').id == game.id


def test_the_header(game):
    read = parse_game(majsoul_text(game))
    dans, points = ("Master 1", "Master 2", "Master 3", "Master 1"), (0, 100, 200, 300)
    assert read.header == Header(UUID, datetime(2026, 1, 1, 9), "jade", dans, points)
    assert read.rules == MAJSOUL


def test_a_friendly_room_has_its_own_rules(game):
    assert friendly(game, dora_count=3, shiduan=1).rules == MAJSOUL
    assert friendly(game, mode=1).rules.words == "majsoul,east,no-red-fives,no-open-tanyao"


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"mode": 12}, "three-player game"),
        ({"xuezhandaodi": 1}, "a special mode: 'xuezhandaodi'"),
        ({"dora3_mode": 1}, "a special mode: 'dora3Mode'"),
        ({"dora_count": 4}, "4 red fives"),
        ({"fanfu": 2}, "a win needs 2 han"),
        ({"liqibang_value": 2000}, "not supported: a riichi stick of 2000 points"),
        (TOURNAMENT | {"noting_fafu_1": 0}, "not supported: a noten payment of 0 points"),
        (TOURNAMENT | {"have_biao_dora": False}, "not supported: no dora"),
    ],
)
def test_other_games_are_not_supported(game, settings, cause):
    with pytest.raises(UnsupportedGameError, match=cause):
        friendly(game, **settings)


def test_a_dealer_s_first_draw_is_the_tile_that_it_wins_on():
    game = scripted(["123m456p789s1122z"], "2z> tsumo").game()
    document = json.loads(majsoul_text(game, "flat"))
    document["records"][0]["data"]["tiles0"].sort()
    read = parse_game(json.dumps(document))
    assert read.hands == game.hands
    assert replayed(read.hands[0], read.rules).results[0].points == 48000


def test_a_fault_names_its_hand_and_line(game):
    lines = majsoul_text(replace(game, hands=game.hands[:2]), "flat", indent=1).split("\n")
    at = [n for n, line in enumerate(lines) if "RecordDiscardTile" in line][-1]
    seat, tile = (next(n for n in range(at, at + 9) if key in lines[n]) for key in ("data", "tile"))
    lines[tile] = '"tile": "8z",'
    with pytest.raises(MalformedLogError, match=rf"^East .-.: .*'8z' is not .*\(line {at + 1},"):
        parse_game("\n".join(lines))
    with pytest.raises(MalformedLogError, match=rf"^hand 2: .*cut short \(line {seat}\)"):
        parse_game("\n".join(lines[:seat]))
    lines[tile] = '"tile": "1z", "moqie": true, "isLiqi": true, "seat": 0, "doras": [],'
    with pytest.raises(IllegalEventError, match=rf"^East .-.: .*\(line {at + 1}\)"):
        verify(parse_game("\n".join(lines)))


@pytest.mark.parametrize(("data", "cause"), [("Chg=", "still encoded"), ("", "without the game's")])
def test_a_record_that_was_not_decoded(game, data, cause):
    with pytest.raises(MalformedLogError, match=cause):
        parse_game(json.dumps(json.loads(majsoul_text(game)) | {"data": data}))


@pytest.mark.parametrize("layout", ["flat", "actions"])
@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({}, ""),
        ({"have_toutiao": True, "enable_shiti": 1}, "head-bump,swap-calls"),
        ({"have_yifa": False, "have_li_dora": False}, "no-ippatsu,no-ura-dora"),
        ({"disable_angang_guoshi": 1, "enable_renhe": 2}, "no-rob-ankan,renhou-yakuman"),
        ({"changbang_value": 1500, "have_nanruxiru": False}, "honba=1500,target=0"),
        ({"jingsuanyuandian": 30000, "shunweima_2": 10}, "uma=25/5/-10/-20"),
    ],
)
def test_a_tournament_s_detailed_rules(game, layout, changes, words):
    config = {"category": 4, "mode": {"mode": 2, "detail_rule": TOURNAMENT | changes}}
    first_hand = replace(game, hands=game.hands[:1], final_scores=None)
    assert parse_game(majsoul_text(first_hand, layout, config)).rules == MAJSOUL.changed(words)


def test_a_friendly_room_s_unset_switches_are_not_read_as_off(game):
    blanks = dict.fromkeys([*TOURNAMENT, "have_zimosun"], 0) | {"dora_count": 3, "shiduan": 1}
    config = {"category": 1, "mode": {"mode": 2, "detail_rule": blanks}}
    assert parse_game(majsoul_text(game, "actions", config)).rules == MAJSOUL
