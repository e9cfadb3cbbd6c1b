import json
from dataclasses import replace
from urllib.parse import quote, quote_plus

import pytest

from machiyomi.crawler.collections import read_logs
from machiyomi.game.errors import IllegalEventError, MalformedLogError, UnsupportedGameError
from machiyomi.game.events import Connection
from machiyomi.game.formats import parse_game
from machiyomi.game.formats.tenhou6_writer import write_tenhou6
from machiyomi.game.replay import verify
from support.games import simulated_games
from support.scripts import scripted

LINK = "https://tenhou.net/6/#json="


@pytest.fixture(scope="module")
def game():
    return simulated_games(1)[0]


@pytest.fixture
def document(game):
    return json.loads(write_tenhou6(game))


def a_hand_each(document):
    parts = {key: document[key] for key in ("title", "name", "rule")}
    return [json.dumps(parts | {"log": [hand]}, ensure_ascii=False) for hand in document["log"]]


def test_a_game_reads_back_whole(games):
    for game in games:
        read = parse_game(write_tenhou6(game))
        verify(read)
        assert (read.id, read.final_scores, read.rules) == (game.id, game.final_scores, game.rules)
        assert (read.names, read.header.dans) == (game.names, game.header.dans)


@pytest.mark.parametrize(
    "line",
    [
        str,
        lambda each: LINK + each,
        lambda each: f"{LINK}{quote(each)}&ts=0\r\n",
        lambda each: f'"{LINK}{quote_plus(each)}" a note',
        lambda each: f'{{"is_error": false, "log": {each}}}\ufeff',
    ],
    ids=["documents", "links", "encoded", "form-encoded", "wrapped"],
)
def test_a_hand_a_line(game, document, line):
    text = "\n".join(map(line, a_hand_each(document)))
    assert parse_game(text) == replace(game, final_scores=None)


def test_links_as_arguments_and_hands_that_do_not_follow(game, document, tmp_path):
    links = [LINK + each for each in a_hand_each(document)]
    assert [raw.game().id for raw in read_logs(links)] == [game.id]
    (path := tmp_path / "hands.txt").write_text("\n".join(["My hands", *links[:2], *links[-2:]]))
    first, last = read_logs(tmp_path)
    assert (first.game().hands, last.game().hands) == (game.hands[:2], game.hands[-2:])
    path.write_text("\n".join([*links[:2], links[-2], links[-1][:-99]]))
    with pytest.raises(MalformedLogError, match=r"^South .-.: .*cut short \(line 4\)"):
        list(read_logs(path))[1].game()


def test_links_may_share_a_line_and_pick_a_seat(game, document):
    links = [f"{LINK}{quote(each)}&tw=2" for each in a_hand_each(document)]
    (whole,) = (raw.game() for raw in read_logs(" ".join(links)))
    assert (whole.id, whole.header.seat) == (game.id, 2)
    apart = read_logs([links[-1], links[0].replace("tw=2", "tw=1")])
    assert [raw.game().header.seat for raw in apart] == [2, 1]


@pytest.mark.parametrize("result", [[], [[]], [["不明"]]])
def test_the_last_hand_may_be_unfinished(game, document, result):
    document["log"][-1][16:] = result
    read = parse_game(json.dumps(document))
    assert (read.hands, read.final_scores) == (game.hands[:-1], None)
    assert read.unfinished[:9] == game.hands[-1][:9]


def test_a_call_belongs_to_a_later_discard_of_the_same_tile():
    """Seat 2 lets the first 1z go by, is skipped by seat 3's pon, and takes the second."""
    hands = ["11z1456m1456p145s", "23z2378m2378p236s", "11z2378m2378p237s", "22z1456m1456p146s"]
    game = scripted(hands, "9m>1z 9m>2z 3pon:22z >1m 9p>1z 2pon:11z >2m .*67 end").game()
    assert parse_game(write_tenhou6(game)) == game


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ({"disp": "般東", "aka": 0}, "tenhou,east,no-red-fives,no-open-tanyao"),
        ({"disp": "鳳南喰", "aka51": 1, "aka52": 1, "aka53": 1}, "tenhou"),
        ({"disp": "Gold Room East", "aka": 1}, "majsoul,east"),
        ({"disp": "玉の間南喰赤", "aka": 1}, "majsoul"),
        ({"aka": 1}, "tenhou"),
    ],
)
def test_the_rules_are_read_from_the_label(document, rule, words):
    assert parse_game(json.dumps(document | {"rule": rule})).rules.words == words


def test_disconnections_take_their_place(game, document):
    document["connection"] = [{"what": 0, "log": 1, "who": 3, "step": 2}]
    assert parse_game(json.dumps(document)).hands[1][3] == Connection(3, online=False)


def test_other_games_are_not_supported(document):
    with pytest.raises(UnsupportedGameError, match="red fives"):
        parse_game(json.dumps(document | {"rule": {"aka51": 1, "aka52": 2, "aka53": 1}}))
    document["log"][0][13:16] = [], [], []
    with pytest.raises(UnsupportedGameError, match="three-player"):
        parse_game(json.dumps(document))


@pytest.mark.parametrize(
    ("index", "change", "error", "cause"),
    [
        (5, lambda takes: [10, *takes[1:]], MalformedLogError, "10 is neither a tile nor a call"),
        (8, lambda takes: takes[:2], MalformedLogError, "out of step at seat 1's turn 3"),
        (16, lambda _: [], MalformedLogError, "lacks its result"),
        (1, lambda _: [0] * 4, IllegalEventError, "scores and sticks"),
    ],
)
def test_a_fault_names_its_hand_and_line(document, index, change, error, cause):
    hand = document["log"][2]
    hand[index] = change(hand[index])
    name = f"East {hand[0][0] + 1}-{hand[0][1]}"
    with pytest.raises(error, match=rf"^{name}: .*{cause}.*\(line 3\)$"):
        verify(parse_game("\n".join(a_hand_each(document))))


def test_real_games_are_the_same_as_in_xml_and_are_written_as_tenhou_does(real_data):
    paths = sorted((real_data / "logs/formats/pairs").glob("*.xml"))
    for path in paths:
        xml, theirs = read_logs([path, path.with_suffix(".json")])
        game = xml.game()
        assert theirs.game().hands == game.hands
        if path.name.startswith("pantheon"):
            ours, theirs = json.loads(write_tenhou6(game)), json.loads(theirs.text())
            assert list(map(unordered, ours["log"])) == list(map(unordered, theirs["log"]))
    assert len(paths) > 30


def unordered(hand):
    """Tenhou sorts a hand by tile id, and lists yaku in an order of its own."""
    dealt = [sorted(tiles) for tiles in hand[4:16:3]]
    result = [sorted(map(str, part)) for part in hand[16]]
    return hand[:4], dealt, hand[5:16:3], hand[6:16:3], result
