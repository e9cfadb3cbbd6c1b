"""However a JSON log is damaged, it is either sound or refused in one line."""

import json
import random
from dataclasses import replace

import pytest

from machiyomi.crawler.collections import read_logs
from machiyomi.game.errors import MachiyomiError
from machiyomi.game.formats import parse_game
from machiyomi.game.formats.tenhou6_writer import write_tenhou6
from machiyomi.game.mjai import messages, write_mjai
from machiyomi.game.record import Header
from machiyomi.game.replay import verify
from machiyomi.game.rules import TENHOU
from machiyomi.game.view import masked
from support.games import wild_games
from support.majsoul import majsoul_text

JUNK = [None, True, -1, 0, 3, 60, 47, 1e400, 10**30, "", "a\nb", "?", "0m", "r60", "k11111111"]
JUNK += ["c111213", "11a", [], {}, [[]], [0] * 4, ["1z"] * 4]
ATTEMPTS = 600


def one_seat(game):
    hands = tuple(tuple(masked(event, 1) for event in hand) for hand in game.hands)
    return json.dumps(list(messages(replace(game, hands=hands, header=Header(seat=1)))))


def majsoul(game):
    return majsoul_text(game, "flat")


WRITERS = [write_tenhou6, majsoul, one_seat]


def damaged(text, chance):
    if chance.random() < 0.15:
        at = chance.randrange(len(text))
        return text[:at] + chance.choice(["", "\n", text[at + chance.randrange(1, 40) :]])
    parent = document = json.loads(text)
    while True:
        keys = list(parent) if isinstance(parent, dict) else range(len(parent))
        nested = [key for key in keys if parent[key] and isinstance(parent[key], dict | list)]
        if not nested or chance.random() < 0.2:
            break
        parent = parent[chance.choices(nested, [len(str(parent[k])) ** 0.5 for k in nested])[0]]
    key = chance.choice(keys)
    if chance.random() < 0.25:
        del parent[key]
    else:
        parent[key] = chance.choice([*JUNK, *(parent[chance.choice(keys)] for _ in range(9))])
    return json.dumps(document)


@pytest.mark.parametrize("write", WRITERS)
def test_no_damage_gives_more_than_a_one_line_error(write):
    games = [replace(game, hands=game.hands[:1], final_scores=None) for game in wild_games(25)]
    texts = [
        write(game) for game in games if getattr(game.hands[0][-1], "reason", 0) != "triple_ron"
    ]
    chance, refused = random.Random(0), 0
    for _ in range(ATTEMPTS):
        try:
            verify(parse_game(damaged(chance.choice(texts), chance), TENHOU.words))
        except MachiyomiError as error:
            refused += len(str(error).splitlines()) == 1 or pytest.fail(str(error))
    assert refused > ATTEMPTS // 3


@pytest.mark.parametrize("write", [write_tenhou6, majsoul, write_mjai])
def test_a_broken_game_costs_no_other_in_its_file(write, tmp_path):
    games = wild_games(25)[:3]
    first, second, third = (write(game).rstrip() for game in games)
    cut = second[: second.index(",", len(second) // 2) + 1]
    (path := tmp_path / "games&tw=3.json").write_text(f"{first}\n{cut}\n{third}", "utf-8")
    before, broken, after = read_logs(path, "tenhou")
    assert [before.game().id, after.game().id] == [games[0].id, games[2].id]
    assert after.game().header.seat == 3
    line = len(f"{first}\n{cut}".splitlines())
    with pytest.raises(MachiyomiError, match=rf"cut short \(line {line}\)"):
        broken.game()


@pytest.mark.parametrize("write", WRITERS)
def test_deep_nesting_is_refused(write):
    text = (
        write(wild_games(25)[0]).replace(":[", ":" + "[" * 10**5).replace(": [", ":" + "[" * 10**5)
    )
    with pytest.raises(MachiyomiError, match="too deep"):
        parse_game(text[: 4 << 20])
