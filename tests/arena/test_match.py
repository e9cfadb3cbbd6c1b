import os
import re
import shlex
import sys
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest
from golden.probes import BUNDLES

from machiyomi.agent import bundle
from machiyomi.agent.levels import Level
from machiyomi.agent.lockstep import Seating, play_together
from machiyomi.agent.simple import GreedyAgent
from machiyomi.arena.luck import control as luck
from machiyomi.arena.match import deals
from machiyomi.arena.match.deals import Pairing, play_deals
from machiyomi.arena.match.folder import read_results
from machiyomi.arena.match.run import Match
from machiyomi.arena.match.stats import tallies
from machiyomi.arena.players import entrants, process
from machiyomi.arena.players.entrants import BuiltIn, parse_entrant, play_alike
from machiyomi.game.engine import Engine
from machiyomi.game.errors import MachiyomiError
from machiyomi.game.events import Draw
from machiyomi.game.formats import parse_game
from machiyomi.game.replay import verify
from machiyomi.game.rules import Rules

# Discards every draw, without saying that it is tsumogiri.
BOT = """
import json, sys
for line in sys.stdin:
    last = json.loads(line)[-1]
    if last["type"] == "start_game":
        me = last["id"]
    answer = {"type": "none"}
    if last["type"] == "tsumo":
        answer = {"type": "dahai", "actor": me, "pai": last["pai"]}
        FAULT
    print(json.dumps(answer), flush=True)
"""
# Like Mortal: an event a line, the seat as an argument, and an answer only to a decision.
QUIET_BOT = """
import json, sys
from machiyomi.agent.simple import GreedyAgent
from machiyomi.game import events, view
from machiyomi.game import mjai
mine = view.View(int(sys.argv[1]))
for line in sys.stdin:
    if event := mjai.read_event(json.loads(line)):
        mine.apply(event)
        if isinstance(event, events.Draw | events.Move) and (moves := mine.legal_moves()):
            print(json.dumps(mjai.write_event(GreedyAgent().choose(mine.seat, moves))), flush=True)
"""
AGENT = """
from machiyomi.agent.simple import GreedyAgent
from machiyomi.game.events import *
class Mine(GreedyAgent):
    def choose(self, seat, moves):
        print("thinking")
        FAULT
        return super().choose(seat, moves)
"""


def east_match(folder, challenger, field="greedy", timeout=30, batch=None):
    pairing = Pairing(parse_entrant(challenger), parse_entrant(field), winds=1, timeout=timeout)
    return Match(pairing, folder, batch=batch)


def fault_of(match):
    assert match.play(1) == 1
    (line,) = read_results(match.folder).faults
    return line


def command(folder, source, fault="pass", prefix="mjai"):
    (script := folder / "my bot.py").write_text(source.replace("FAULT", fault))
    return f"{prefix}:{shlex.join([sys.executable, str(script)])}"


def python_class(folder, fault="pass"):
    (folder / "mine.py").write_text(AGENT.replace("FAULT", fault))
    return f"{folder / 'mine.py'}:Mine"


@pytest.fixture(scope="module")
def greedy_game(tmp_path_factory):
    folder = tmp_path_factory.mktemp("match")
    east_match(folder, "greedy").play(1)
    (game,) = read_results(folder).deals[0]
    return game


@pytest.mark.parametrize(
    "name",
    [
        python_class,
        lambda folder: f"mjai:{shlex.quote(sys.executable)} -m machiyomi bot --level greedy",
        lambda folder: command(folder, QUIET_BOT, prefix="mortal") + " {seat}",
    ],
    ids=["class", "mjai", "mortal"],
)
def test_an_agent_plays_the_same_however_it_is_seated(tmp_path, name, greedy_game):
    assert east_match(tmp_path / "out", name(tmp_path)).play(1) == 0
    assert read_results(tmp_path / "out").deals[0] == [greedy_game] * 4


def test_the_challenger_takes_each_seat_in_turn(tmp_path):
    east_match(tmp_path / "out", command(tmp_path, BOT)).play(1)
    games = read_results(tmp_path / "out").deals[0]
    assert [game.riichi[seat] + game.wins[seat] for seat, game in enumerate(games)] == [0] * 4
    assert all(sum(game.wins) for game in games)


@pytest.mark.parametrize(
    ("fault", "report"),
    [
        ("sys.exit(3)", "exited with status 3"),
        ("print('thinking...')", "gave the unreadable answer 'thinking...'"),
        ("answer = []", "gave the unreadable answer '[]': it must be one event"),
        (
            "answer = {'type': 'reach'}",
            """gave the unreadable answer '{"type": "reach"}': reach lacks""",
        ),
        ("answer = {'type': 'none'}", "made the illegal move"),
        ("answer['actor'] = 2", "made the illegal move"),
        ("answer = {'type': 'hora', 'actor': me, 'target': me}", "made the illegal move"),
        ("import time; time.sleep(600)", "stalled: no answer in 1 s"),
    ],
)
def test_a_faulty_bot_is_named_and_its_deal_is_void(tmp_path, fault, report):
    name = command(tmp_path, BOT, fault)
    assert east_match(tmp_path / "out", name, timeout=1 if "sleep" in fault else 30).play(1) == 1
    results = read_results(tmp_path / "out")
    assert not results.deals
    (line,) = results.faults
    assert line.startswith(f"deal 0, challenger in seat 0: challenger {name} {report}")


@pytest.mark.parametrize(
    ("fault", "report"),
    [
        ("1 / 0", "failed: ZeroDivisionError"),
        ("return None", "failed: choose returned None"),
        ("return Win(seat.index, seat.index)", "made the illegal move"),
        ("seat.tiles[:] = [34] * 14; return Discard(0, 34, False)", "made the illegal move"),
        ("import no_such_module", "failed: ModuleNotFoundError"),
    ],
)
def test_a_faulty_class_is_named(tmp_path, fault, report):
    name = python_class(tmp_path, fault)
    assert f"challenger {name} {report}" in fault_of(east_match(tmp_path / "out", name))


def test_a_fault_is_placed_and_explained_and_its_game_is_kept(tmp_path):
    fault = "n = globals().get('n', 0) + 1; answer['type'] = 'reach' if n == 3 else 'dahai'"
    line = fault_of(east_match(tmp_path / "out", command(tmp_path, BOT, fault)))
    assert re.search(r'"reach".*: no discard would leave it tenpai .*, in East 1-0, turn 3, ', line)
    game = parse_game(Path(line.rpartition(" is in ")[2]).read_text("utf-8"))
    verify(game)
    assert game.header.seat == 0
    assert [type(event) is Draw and event.seat == 0 for event in game.hands[0]].count(True) == 3


@pytest.mark.posix
def test_a_bot_that_never_reads_is_killed_with_its_children(tmp_path, monkeypatch):
    monkeypatch.setattr(process, "START_SECONDS", 0)
    os.mkfifo(held := tmp_path / "held")
    reader = os.open(held, os.O_RDONLY | os.O_NONBLOCK)
    name = f"mjai:sh -c 'exec 3>{held}; echo up >&3; sleep 600 & sleep 600'"
    fault = fault_of(east_match(tmp_path / "out", "greedy", name, timeout=1))
    assert f"field {name} stalled" in fault
    os.set_blocking(reader, True)
    with os.fdopen(reader) as file:
        assert file.read() == "up\n"  # The end comes only once every holder of the pipe is dead.


def test_a_broken_bot_stops_the_match_and_a_rerun_tries_its_deals_again(tmp_path):
    with pytest.raises(MachiyomiError, match="3 void deals in a row: deal 2"):
        east_match(tmp_path / "out", command(tmp_path, BOT, "sys.exit(1)")).play(100)
    assert east_match(tmp_path / "out", command(tmp_path, BOT)).play(1) == 0
    results = read_results(tmp_path / "out")
    assert (list(results.deals), len(results.faults)) == ([0], 3)


@pytest.mark.parametrize(
    ("choose", "report"),
    [
        (lambda *_: 1 / 0, "crashed: ZeroDivisionError"),
        (lambda *_: "x", "made the illegal move 'x': that is not a move"),
    ],
)
def test_a_built_in_agent_is_named_too(tmp_path, monkeypatch, choose, report):
    monkeypatch.setattr(GreedyAgent, "choose", choose)
    assert f"field greedy {report}" in fault_of(east_match(tmp_path, "random", "greedy"))


def test_playing_alike_saves_games_and_changes_no_figure(tmp_path, monkeypatch):
    east_match(tmp_path / "once", "greedy").play(1)
    monkeypatch.setattr(deals, "play_alike", lambda *_: False)
    east_match(tmp_path / "all", "greedy").play(1)
    once, in_full = read_results(tmp_path / "once"), read_results(tmp_path / "all")
    assert (len(once.deals[0]), len(in_full.deals[0])) == (1, 4)
    for field in (False, True):
        assert (tallies(once, field) == tallies(in_full, field)).all()


def test_no_game_depends_on_the_batch_and_games_that_run_alike_share_decisions(monkeypatch):
    asked = []

    class Counted(GreedyAgent):
        def choose_batch(self, decisions):
            asked.append(len(decisions))
            return [self.choose(*decision) for decision in decisions]

    class Shy(GreedyAgent):
        def choose(self, seat, moves):
            return super().choose(seat, moves[1:] if seat.table.round == 2 and moves[1:] else moves)

        choose_batch = Counted.choose_batch

    def make_agent(level, bundle, defence, seed, **bounds):
        return Counted() if defence else Shy()

    monkeypatch.setattr(entrants, "make_agent", make_agent)
    monkeypatch.setattr(BuiltIn, "checksum", lambda self: None)
    pair = BuiltIn("shy", Level.STANDARD, defence=False), BuiltIn("counted", Level.STANDARD)
    narrow, wide = (dict(play_deals(Pairing(*pair, winds=1), range(3), width)) for width in (1, 2))
    assert narrow == wide
    assert max(asked) > 4
    asked.clear()
    ((_, shared),) = play_deals(Pairing(*pair, winds=1), [0], 1)
    work, agents = sum(asked), [Counted()] * 3
    apart = [
        Seating(Engine(0, Rules(winds=1)), [*agents[:seat], Shy(), *agents[seat:]])
        for seat in range(4)
    ]
    list(play_together(apart))
    assert [game.hands for game in shared] == [each.engine.game().hands for each in apart]
    assert work < 0.8 * (sum(asked) - work)


def test_a_crash_in_a_batch_voids_only_the_deal_that_caused_it(monkeypatch):
    cursed = Engine(1).hand.seats[0].tiles

    def choose(self, seat, moves):
        return 1 / 0 if seat.tiles == cursed else moves[0]

    monkeypatch.setattr(GreedyAgent, "choose", choose)
    pairing = Pairing(parse_entrant("greedy"), parse_entrant("greedy"), winds=1)
    ended = dict(play_deals(pairing, range(3), 3))
    assert [type(ended[deal]) for deal in range(3)] == [list, deals.Fault, list]


@pytest.mark.parametrize(
    ("text", "words", "systems"),
    [
        (r"python C:\bots\bot.py", ["python", r"C:\bots\bot.py"], (True, False)),
        (r'"C:\Program Files\a.exe" .\x', [r"C:\Program Files\a.exe", r".\x"], (True, False)),
        (r"py \\host\share\{seat}.py", ["py", r"\\host\share\{seat}.py"], (True, False)),
        (r'bot "C:\my models\" D:\ x', ["bot", "C:\\my models\\", "D:\\", "x"], (True,)),
        (r'my\ bot "a \"b\"" c\\d', ["my bot", 'a "b"', r"c\d"], (False,)),
    ],
)
def test_a_command_keeps_the_backslashes_of_its_paths(text, words, systems):
    for windows in systems:
        assert entrants.split_command(text, windows) == words


def test_without_process_groups_a_stalled_bot_is_killed_as_a_tree(tmp_path, monkeypatch):
    commands = []
    monkeypatch.delattr(os, "killpg", raising=False)
    monkeypatch.setattr(process.subprocess, "run", lambda command, **_: commands.append(command))
    bot = process._Process([sys.executable, "-c", "import time; time.sleep(600)"], None)
    bot.kill()
    assert commands == [["taskkill", "/T", "/F", "/PID", str(bot.pid)]]


def test_two_bundles_without_values_are_spared_the_measuring_of_luck():
    old = parse_entrant(str(BUNDLES[2]))
    others = old, parse_entrant("greedy"), parse_entrant("standard")
    assert [entrants.measures_luck((old, other)) for other in others] == [False, True, True]


def test_a_remote_worker_measures_luck_with_its_own_packaged_bundle(tmp_path, monkeypatch):
    used, theirs = [], tmp_path / "theirs.zip"
    monkeypatch.setattr(luck, "luck_by", lambda path: used.append(path) or (lambda _: [0.0] * 4))

    def elsewhere(work, tasks, *_):
        monkeypatch.setattr(bundle, "PACKAGED", theirs)
        return map(work, tasks)

    monkeypatch.setattr("machiyomi.arena.match.run.ordered_map", elsewhere)
    replace(east_match(tmp_path / "out", "greedy", "random"), luck=True, scheduler="far").play(1)
    assert used == [theirs]


def test_a_match_that_is_decided_early_has_started_few_other_deals(tmp_path, monkeypatch):
    seeds = set()
    monkeypatch.setattr("machiyomi.arena.match.run.gain_from_batches", lambda *_: True)
    monkeypatch.setattr(deals, "_FIRST_WIDTH", 2)
    monkeypatch.setattr(deals, "Engine", lambda seed, rules: seeds.add(seed) or Engine(seed, rules))
    east_match(tmp_path, "greedy").play(100, until=SimpleNamespace(add=lambda _: True))
    assert list(read_results(tmp_path).deals) == [0]
    assert 2 <= len(seeds) < 6


def test_names_of_agents(tmp_path):
    for name in ("a.zip", "copy.zip", "b.zip"):
        (tmp_path / name).write_text("b" if name == "b.zip" else "a")
    blind = parse_entrant(f"{tmp_path}/a.zip:no-defence")
    assert (blind.level, blind.bundle, blind.defence) == (Level.STANDARD, tmp_path / "a.zip", False)
    assert parse_entrant("standard:no-defence").defence is False
    a, copy, b = (parse_entrant(f"{tmp_path}/{name}.zip") for name in ("a", "copy", "b"))
    assert [play_alike(a, other) for other in (copy, b, blind)] == [True, False, False]
    assert not play_alike(parse_entrant("random"), parse_entrant("random"))


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("gready", "is not an agent"),
        ("greedy:no-defence", "is not an agent"),
        ("absent.zip", "no such file"),
        ("absent.py:Mine", "no such file"),
        ("mjai:", "no such program"),
        ("mjai:no-such-program --fast", "no such program"),
        ("mjai:sh 'open", "No closing quotation"),
    ],
)
def test_a_bad_name_is_explained(name, cause):
    with pytest.raises(MachiyomiError, match=cause):
        parse_entrant(name)
