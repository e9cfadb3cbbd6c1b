"""Problems made in Tenhou's editor, and the ways in which people save its links."""

import json
import re
from dataclasses import replace
from urllib.parse import quote

import pytest

from machiyomi.crawler.collections import read_logs
from machiyomi.game.errors import MalformedLogError, UnsupportedGameError
from machiyomi.game.events import Discard
from machiyomi.game.formats import parse_game
from machiyomi.game.formats.tenhou6_writer import write_tenhou6
from machiyomi.game.mjlog_writer import write_mjlog
from machiyomi.game.record import Game
from machiyomi.game.replay import verify
from support.games import simulated_games
from support.scripts import scripted


@pytest.fixture
def problem():
    events = scripted(["123m456p789s1122z"], "3z . . . 4z>1z . . . 5z>").events
    return Game((tuple(events),), None)


@pytest.fixture
def game():
    whole = simulated_games(1)[0]
    return replace(whole, hands=whole.hands[:3], final_scores=None)


def links(game, encode=quote):
    documents = (write_tenhou6(replace(game, hands=(hand,))).strip() for hand in game.hands)
    return [f"https://tenhou.net/6/#json={encode(each)}&tw=2" for each in documents]


def read(tmp_path, text, encoding="utf-8"):
    (path := tmp_path / "links.txt").write_text(text, encoding)
    return [raw.game() for raw in read_logs(path)]


def test_a_hand_without_a_result_is_a_problem(problem):
    verify(read := parse_game(write_tenhou6(problem)))
    assert (read.hands, read.is_problem) == (problem.hands, True)
    with pytest.raises(UnsupportedGameError, match="a problem"):
        write_mjlog(read)


def test_the_same_tiles_with_another_dora_are_another_problem(problem):
    document = json.loads(write_tenhou6(problem))
    document["log"][0][2] = [38]
    assert parse_game(json.dumps(document)).id != problem.id


@pytest.mark.parametrize("placeholder", [[11] * 13, [0] * 13, []])
def test_placeholder_hands_leave_one_seat_s_view(problem, placeholder):
    document = json.loads(write_tenhou6(problem))
    (entry,) = document["log"]
    for dealt in (7, 10, 13):
        entry[dealt : dealt + 3] = placeholder, [11, 11], entry[dealt + 1]
    verify(read := parse_game(json.dumps(document)))
    assert (read.one_seat, read.header.seat) == (True, 0)
    thrown = [[e.tile for e in each.hands[0] if type(e) is Discard] for each in (read, problem)]
    assert thrown[0] == thrown[1]
    entry[4] = [11] * 13
    with pytest.raises(MalformedLogError, match="every seat has a placeholder"):
        parse_game(json.dumps(document))


@pytest.mark.parametrize("encode", [quote, str])
@pytest.mark.parametrize(
    ("title", "line"),
    [
        ("[Club final]", "{0}"),
        ("# 決勝", "- [A hand]({0})"),
        ("", "[{0}]({0})"),
        ("", "<{0}>"),
        ("<!-- Week 3 -->", "{0}"),
        ("[InternetShortcut]", "URL={0}"),
        ("[{000214A0-0000-0000-C000-000000000046}]\nProp3=19,11\n[InternetShortcut]", "URL={0}"),
        ("Each pasted twice", "{0}\n{0}"),
    ],
)
def test_links_among_other_text(tmp_path, game, title, line, encode):
    (found,) = read(tmp_path, "\n".join([title, *map(line.format, links(game, encode))]))
    assert (found, found.header.seat) == (game, 2)


def test_shift_jis_is_refused_with_the_cause(tmp_path, game):
    with pytest.raises(MalformedLogError, match="Shift-JIS"):
        read(tmp_path, links(game, str)[0], "cp932")
    with pytest.raises(MalformedLogError, match="Shift-JIS"):
        read(tmp_path, links(game, lambda text: quote(text, encoding="cp932"))[0])
    argument = links(game, str)[0].encode("cp932").decode(errors="surrogateescape")
    with pytest.raises(MalformedLogError, match="Shift-JIS"):
        next(read_logs([argument])).game()


def test_a_name_that_is_not_utf_8_keeps_its_bytes(game):
    xml = re.sub('n0="[^"]*"', 'n0="%93%8C"', write_mjlog(game))
    assert parse_game(xml).names[0] == r"\x93\x8c"


def test_a_tournament_lobby_s_rule_is_a_list(game):
    document = json.loads(write_tenhou6(game)) | {"rule": ["0", "0", "0005", "0", "0"]}
    assert parse_game(json.dumps(document)).rules.words == "tenhou,east,no-open-tanyao"


def test_a_hand_without_an_indicator_says_so(game):
    document = json.loads(write_tenhou6(game))
    document["log"][0][2] = []
    with pytest.raises(MalformedLogError, match=r"^East 1-0: .* no dora indicator"):
        parse_game(json.dumps(document))


@pytest.mark.parametrize(
    ("document", "name"),
    [
        ({"code": 0, "data": {"handRecord": []}}, "a Riichi City record"),
        ({"qijia": 0, "log": [[{"qipai": {}}]]}, "a Majiang"),
        ({"mjshead": {"uuid": "260101-0"}, "mjslog": [{}]}, "a Mahjong Soul dump"),
    ],
)
def test_other_programs_records_are_named(document, name):
    with pytest.raises(MalformedLogError, match=f"^{name}"):
        parse_game(json.dumps(document))


def test_a_converter_may_keep_mahjong_soul_s_record_beside_its_own(game):
    document = {"mjshead": {"uuid": "260101-0"}, "mjslog": []} | json.loads(write_tenhou6(game))
    assert parse_game(json.dumps(document)) == game


def test_json_in_a_code_fence_is_refused_with_the_cause(game):
    with pytest.raises(MalformedLogError, match="a code fence"):
        parse_game(f"```json\n{write_tenhou6(game)}```")
