import json
import random
import re
from dataclasses import replace

import pytest
import riichienv
from jansou.io.mjai import dump_mjai
from jansou.io.mjlog import parse_mjlog

from machiyomi.game.errors import (
    IllegalEventError,
    MachiyomiError,
    MalformedLogError,
    UnsupportedGameError,
)
from machiyomi.game.events import Connection
from machiyomi.game.formats import parse_game
from machiyomi.game.mjai import messages, read_event, write_mjai
from machiyomi.game.mjlog_writer import write_mjlog
from machiyomi.game.replay import replayed, verify
from machiyomi.game.rules import Rules
from machiyomi.game.wall import wall
from support.games import clumped_wall, simulated_games, wild_games


@pytest.fixture(scope="module")
def game():
    return simulated_games(1)[0]


def lines(log):
    return "\n".join(map(json.dumps, log))


def closings(game):
    return [replayed(hand, game.rules).closing() for hand in game.hands]


def length_is_unclear(game):
    """An East game that ends so is taken for a South one."""
    return min(game.final_scores) < 0 or game.hands[-1][0].round == 7


def test_a_game_reads_back_whole(games):
    for game in games:
        hands = tuple(tuple(e for e in hand if type(e) is not Connection) for hand in game.hands)
        read = parse_game(write_mjai(game))
        assert read == replace(game, hands=hands)
        assert [repr(hand[-1]) for hand in read.hands] == [repr(hand[-1]) for hand in hands]
        assert read.id == game.id


@pytest.mark.parametrize(
    "write",
    [
        json.dumps,
        lambda log: json.dumps(log, indent=2),
        lambda log: "\r\n\r\n".join(json.dumps(message, indent=1) for message in log),
        lambda log: lines(log[start : start + 7] for start in range(0, len(log), 7)),
        lambda log: re.sub(r"(\d00)\b", r"\1.0", lines(log)),
        lambda log: lines(log).replace("ura_markers", "uradora_markers"),
        lambda log: lines([{"type": "hello"}, *log[:9], {"type": "chat"}, *log[9:]]),
    ],
    ids=["array", "pretty array", "pretty objects", "batches", "floats", "uradora", "chatter"],
)
def test_any_layout_reads_the_same(game, write):
    assert repr(parse_game(write(list(messages(game))))) == repr(game)


def test_a_log_without_ura_or_kan_indicators_keeps_its_scores(games):
    for game in games:
        log = [m for m in messages(game) if m["type"] != "dora"]
        for message in log:
            message.pop("ura_markers", None)
            message.pop("hora_points", None)
        assert closings(parse_game(lines(log))) == closings(game)


def test_jansou_s_word_on_open_tanyao_is_taken(game):
    text = dump_mjai(parse_mjlog(write_mjlog(game).encode()))
    assert not parse_game(text.replace('"kuitan":true', '"kuitan":false')).rules.open_tanyao


def test_logs_as_jansou_writes_them(games):
    for game in [game for game in games if game.final_scores][::3]:
        read = parse_game(dump_mjai(parse_mjlog(write_mjlog(game).encode())))
        verify(read)
        assert (read.id, read.final_scores) == (game.id, game.final_scores)
        assert read.rules == game.rules or length_is_unclear(read)


@pytest.mark.parametrize(("mode", "winds"), [("4p-red-east", 1), ("4p-red-half", 2)])
def test_logs_as_riichienv_writes_them(mode, winds):
    chance, types = random.Random(0), set()
    for seed in range(8):
        env = riichienv.RiichiEnv(mode, seed=seed, rule=riichienv.GameRule.default_tenhou())
        waiting = env.reset(wall=(clumped_wall if seed else wall)(seed, 0, 0))
        while not env.done():
            offers = {seat: seen.legal_actions() for seat, seen in waiting.items()}
            waiting = env.step({seat: boldest(each, chance) for seat, each in offers.items()})
        read = parse_game(lines(env.mjai_log))
        verify(read)
        assert read.final_scores == tuple(env.scores())
        assert read.rules.winds == winds or length_is_unclear(read)
        types.update(message["type"] for message in env.mjai_log)
    assert types >= {"hora", "ryukyoku", "dora", "kakan", "daiminkan"}


def boldest(actions, chance):
    quiet = riichienv.ActionType.DISCARD, riichienv.ActionType.PASS
    return chance.choice([each for each in actions if each.action_type not in quiet] or actions)


def test_an_open_kan_s_indicator_may_follow_its_discard():
    moved = 0
    for game in wild_games(25):
        log = list(messages(game))
        for index in range(len(log) - 1, 0, -1):
            if (log[index - 1]["type"], log[index]["type"]) == ("dora", "dahai"):
                log[index - 1 : index + 1] = log[index], log[index - 1]
                moved += 1
        assert parse_game(lines(log)) == game
    assert moved > 5


def test_an_unfinished_game_keeps_its_finished_hands(game):
    log = list(messages(game))
    assert parse_game(lines(log[:-1])) == replace(game, final_scores=None)
    assert parse_game(lines(log[:-9])) == replace(game, hands=game.hands[:-1], final_scores=None)


def test_rules_that_the_log_does_not_state_are_read_off_the_play(game):
    log = lines([{"type": "start_game"}, *list(messages(game))[1:]])
    assert parse_game(log).rules == Rules()
    plain = re.sub(r'"(5[mps])r"', r'"\1"', log[: log.rindex("\n")])
    assert parse_game(plain).rules == Rules(red_fives=False)


@pytest.mark.parametrize("fourth", [[], [[]], [["?"] * 13]])
def test_three_players_are_not_supported(game, fourth):
    start, deal, *rest = messages(game)
    with pytest.raises(UnsupportedGameError, match="three-player"):
        parse_game(lines([start, deal | {"tehais": deal["tehais"][:3] + fourth}, *rest]))


@pytest.mark.parametrize(
    ("type_", "error"),
    [("dahai", IllegalEventError), ("hora", MalformedLogError), ("start_kyoku", MalformedLogError)],
)
def test_an_unknown_event_is_named_in_the_error_that_follows_from_it(game, type_, error):
    log = list(messages(game))
    index = next(n for n, message in enumerate(log) if message["type"] == type_)
    log[index]["type"] = "mystery"
    with pytest.raises(error, match=rf"'mystery' \(line {index + 1}\)"):
        parse_game(lines(log))


@pytest.mark.parametrize(
    ("line", "change", "message"),
    [
        (2, {"bakaze": "X"}, "hand 1: cannot read start_kyoku: 'X' is not a wind"),
        (2, {"kyoku": 0}, "0 is not a kyoku"),
        (2, {"scores": [25000] * 3}, "four scores"),
        (2, {"scores": [25000.5] * 4}, "25000.5 is not a score"),
        (2, {"dora_marker": "?"}, r"'\?' is not a tile"),
        (3, {"pai": "0m"}, "East 1-0: cannot read tsumo: '0m' is not a tile"),
        (3, {"actor": True}, "True is not a seat"),
        (3, {"type": "pon"}, "East 1-0: pon lacks 'consumed'"),
        (3, {"type": None}, "an object with a type"),
        (9, {"type": "start_game"}, "a second game"),
    ],
)
def test_a_malformed_event_is_named_with_its_place(game, line, change, message):
    log = list(messages(game))
    log[line - 1] |= change
    with pytest.raises(MalformedLogError, match=rf"{message}.*\(line {line}\)$"):
        parse_game(lines(log))
    with pytest.raises(MalformedLogError, match=rf"\(line 1, event {line}\)$"):
        parse_game(json.dumps(log))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"type": "start_game"}\n{"type": ', r"not JSON: it is cut short \(line 2\)"),
        ('{"type": "start_game", "names": ' + "[" * 10**5, "too deep"),
        ("[]", "not a log: JSON"),
    ],
    ids=["cut", "deep", "bare"],
)
def test_text_that_is_no_log(text, message):
    with pytest.raises(MalformedLogError, match=message):
        parse_game(text)


def test_messages_that_change_nothing_are_no_event():
    assert [read_event({"type": name}) for name in ("none", "end_kyoku", "new")] == [None] * 3


def test_no_damage_gives_more_than_a_one_line_error():
    chance, refused = random.Random(0), 0
    logs = [list(messages(replace(game, hands=game.hands[:1]))) for game in wild_games(25)]
    junk = [None, True, -1, 0, 3, 1e400, 10**30, "", "a\nb", "?", "5mr", [], {}, ["E"] * 4, [[]]]
    for _ in range(400):
        log = list(chance.choice(logs))
        type_ = chance.choice(sorted({message["type"] for message in log}))
        index = chance.choice([n for n, message in enumerate(log) if message["type"] == type_])
        if chance.random() < 0.7:
            log[index] = log[index] | {chance.choice(list(log[index])): chance.choice(junk)}
        else:
            log[index] = chance.choice([*junk, *log])
        try:
            verify(parse_game(json.dumps(log)))
        except MachiyomiError as error:
            refused += len(str(error).splitlines()) == 1 or pytest.fail(str(error))
    assert refused > 240
