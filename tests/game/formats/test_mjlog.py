import random
import re
from dataclasses import replace

import pytest

from machiyomi.game.errors import (
    IllegalEventError,
    MachiyomiError,
    MalformedLogError,
    UnsupportedGameError,
)
from machiyomi.game.events import CallType, Connection
from machiyomi.game.formats import parse_game
from machiyomi.game.formats.mjlog import decode_call, meld_ids
from machiyomi.game.formats.tenhou import rules_of
from machiyomi.game.mjlog_writer import write_mjlog
from machiyomi.game.replay import verify
from machiyomi.game.rules import Rules
from support.games import simulated_games, wild_games

TAG = re.compile(r"<[A-Z][^>]*/>")


@pytest.fixture(scope="module")
def game():
    return simulated_games(1)[0]


@pytest.fixture(scope="module")
def xml(game):
    return write_mjlog(game)


def play(game):
    """Everything, outcomes included, but who was connected."""
    hands = [[event for event in hand if type(event) is not Connection] for hand in game.hands]
    return repr((hands, game.final_scores, game.rules, game.names))


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (33391, (CallType.CHI, 56, [49, 55])),
        (47626, (CallType.PON, 125, [126, 127])),
        (38515, (CallType.KAKAN, 103, [100, 101, 102])),
        (6144, (CallType.ANKAN, 24, [25, 26, 27])),
        (6401, (CallType.DAIMINKAN, 25, [24, 26, 27])),
    ],
)
def test_meld_codes(code, expected):
    assert meld_ids(code) == expected


def test_a_call_knows_its_source_and_its_red_five():
    assert decode_call(1, 33391, True).source == 0
    assert decode_call(2, 16 << 8, True).consumed == (4, 4, 4, 34)
    assert decode_call(2, 16 << 8, False).consumed == (4, 4, 4, 4)


def test_rule_bits():
    assert rules_of(169) == Rules(True, True, 2)
    assert rules_of(225) == Rules(True, True, 1)
    assert rules_of(0x0F) == Rules(False, False, 2)


@pytest.mark.parametrize(
    "change",
    [
        lambda xml: re.sub(r'( owari="[^"]*")', r"\1\1", xml),
        lambda xml: xml.replace("/><", "/>\r\n  <"),
        lambda xml: '\n<?xml version="1.0" encoding="Shift_JIS"?><!-- saved -->' + xml,
        lambda xml: re.sub(r'(<REACH who="\d") ten="[^"]*"', r"\1", xml),
        lambda xml: re.sub(r'(sc="[^"]*)"', r'\1,0,1,0,-1,0,0,0,0"', xml),
        lambda xml: re.sub(r'(<REACH[^>]*step="1"/>)(<[DEFG]\d+/>)', r"\2\1", xml),
        lambda xml: re.sub(r'(<REACH[^>]*step="1"/>)(<[DEFG]\d+/>)', r'\2<BYE who="1"/>\1', xml),
    ],
    ids=["repeated", "pretty", "prolog", "no ten", "chips", "late riichi", "late riichi and BYE"],
)
def test_the_format_s_oddities_change_nothing(game, xml, change):
    assert change(xml) != xml
    assert play(parse_game(change(xml))) == play(game)


@pytest.mark.parametrize("tag", ['<BYE who="2"/>', '<UN n2="%41"/>'])
def test_a_player_may_leave_or_return_after_any_tag(tag):
    game = next(g for g in wild_games(25) if has_double_ron(g))
    read = parse_game(TAG.sub(lambda match: match[0] + tag, write_mjlog(game)))
    verify(read)
    assert play(read) == play(game)
    assert (read.id, read.win_count) == (game.id, game.win_count)
    assert Connection(2, online="UN" in tag) in read.hands[0]


def has_double_ron(game):
    return any(type(hand[-1]) is type(hand[-2]) for hand in game.hands)


def test_an_unfinished_game_keeps_its_finished_hands(game, xml):
    last_hand = xml.rindex("<INIT")
    for cut in (last_hand, xml.index("/><", last_hand + 600) + 2):
        read = parse_game(xml[:cut] + "</mjloggm>")
        assert read == replace(game, hands=game.hands[:-1], final_scores=None)
        assert read.bucket == game.bucket
        assert read.id != game.id


@pytest.mark.parametrize(
    ("old", "new"), [(r'<GO type="\d+"', '<GO type="185"'), (r'hai3="[^"]*"', 'hai3=""')]
)
def test_three_players_are_not_supported(xml, old, new):
    with pytest.raises(UnsupportedGameError, match="three-player"):
        parse_game(re.sub(old, new, xml))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (r"(?s).+", " \n", "empty"),
        (r"(?s).+", "404 Not Found", "not a log: plain text"),
        (r"(?s).+", "<html><body>Not Found</body></html>", "not a log: a web page"),
        (r"(?s).+", "<project/>", "not a log: XML, but not an mjlog"),
        (r"<GO ", lambda _: "<GO " + "".join(f'a{n}="" ' for n in range(50_000)), "100 attributes"),
        (r"(?s).+", "<mjloggm/>", "no finished hand"),
        (r"(?s).{300}</mjloggm>", "<T</mjloggm>", r"^South .-.: damaged or cut short"),
        (r"^", '<!DOCTYPE mjloggm [<!ENTITY a "b">]>', "DOCTYPE"),
        (r"<T\d+/>", "<T136/>", r"^East 1-0: cannot read <T136>: .* \(line 1\)$"),
        (r' oya="0" hai0', " hai0", "<INIT> lacks 'oya'"),
        (r'hai0="\d+', 'hai0="136', "'136' is not a tile id"),
        (r'<INIT seed="0', '<INIT seed="16', "16 is not a round"),
        (r'(<INIT seed="[^"]*),\d+', r"\1", "no dora indicator"),
        (r'ten="250,', 'ten="', "four scores"),
        (r'fromWho="\d"', 'fromWho="4"', "4 is not a seat"),
        (r'machi="\d+"', 'machi=""', "cannot read <AGARI>"),
        (r'step="1"', 'step="3"', "3 is not a step"),
        (r"<RYUUKYOKU|<AGARI", '<RYUUKYOKU type="new"', "'new' is not a kind of draw"),
        (r"<T\d+/>", '<N who="0" m="64519"/>', "64519 is not a meld code"),
        (r"<T\d+/>", "<UN/>", "names nobody"),
        (r"<(AGARI|RYUUKYOKU)[^>]*/>", "", "lacks its <INIT> or its result"),
        (r"<INIT[^>]*/>", "", "lacks its <INIT> or its result"),
    ],
)
def test_a_malformed_log_says_what_is_wrong(xml, old, new, message):
    with pytest.raises(MalformedLogError, match=message):
        parse_game(re.sub(old, new, xml, count=1))


@pytest.mark.parametrize("lost", [3, 10, 300, 301, 4000])
def test_a_log_that_is_cut_off_gives_the_hands_that_it_has(xml, lost):
    whole, cut = parse_game(xml), parse_game(xml[:-lost])
    verify(cut)
    count = len(cut.hands)
    assert cut.hands == whole.hands[:count]
    if lost > len("</mjloggm>"):
        assert cut.final_scores is None
        assert cut.unfinished == whole.hands[count][: len(cut.unfinished)]


def test_an_illegal_move_is_named_with_its_hand_and_line(xml):
    lines = ["", *xml.replace("><", ">\n<").split("\n")]
    second = [at for at, line in enumerate(lines) if line.startswith("<INIT")][1]
    lines[second:second] = ['<BYE who="1"/>']
    del lines[second + 3]
    with pytest.raises(IllegalEventError, match=rf"^East .-.: .*\(line {second + 4}\)$"):
        verify(parse_game("\n".join(lines)))


def test_no_damage_gives_more_than_a_one_line_error():
    chance, refused = random.Random(0), 0
    logs = [write_mjlog(replace(g, hands=g.hands[:1], final_scores=None)) for g in wild_games(25)]
    junk = ["", "-1", "0", "3", "52", "135", "9" * 30, "x", "&#10;", "1,2", '"', "<", "<!--\n--\n"]
    for _ in range(500):
        xml = chance.choice(logs)
        spot = chance.choice(list(re.finditer(chance.choice([r"\d+", r'(?<==")[^"]*', TAG]), xml)))
        new = chance.choice(TAG.findall(chance.choice(logs)) if spot[0][:1] == "<" else junk)
        try:
            verify(parse_game(xml[: spot.start()] + new + xml[spot.end() :]))
        except MachiyomiError as error:
            refused += len(str(error).splitlines()) == 1 or pytest.fail(str(error))
    assert refused > 300
