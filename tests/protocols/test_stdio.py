import io
import json
import subprocess
import sys

import pytest
from golden.probes import BUNDLES
from typer.testing import CliRunner

from machiyomi.agent.simple import GreedyAgent
from machiyomi.cli.main import app
from machiyomi.game.events import Call, CallType, Discard, Draw, NewDora, Riichi, RiichiAccepted
from machiyomi.game.mjai import messages, read_event, write_event
from machiyomi.game.rules import MAJSOUL
from machiyomi.game.tiles import HIDDEN, NAMES, TILE_NAMED
from machiyomi.game.view import masked
from machiyomi.protocols.client import Client
from machiyomi.protocols.mjai import MjaiSession
from machiyomi.protocols.stdio import LONGEST_LINE, answers, lines_of
from support.games import simulated_games
from support.positions import deal

NONE = {"type": "none"}
SCATTERED, TENPAI = "123m 258p 258s 1234z", "123456789m 1122z"


def as_json(item):
    if isinstance(item, list):
        return [as_json(each) for each in item]
    return item if isinstance(item, dict) else write_event(item)


def ask(*lines, seat=0, agent=None):
    """A line is text, a message, an event, or a list of those two."""
    texts = [line if isinstance(line, str) else json.dumps(as_json(line)) for line in lines]
    session = MjaiSession(Client(agent or GreedyAgent()), seat)
    return [json.loads(answer) for answer in answers(session, texts)]


def recorded(seat, game=0, hide=False):
    start, *rest = messages(simulated_games(game + 1)[game])
    if hide:
        rest = [write_event(masked(e, seat)) if (e := read_event(m)) else m for m in rest]
    return [start | {"id": seat}, *rest]


def test_a_recorded_game_gets_its_own_moves_back_whatever_is_visible():
    lines = recorded(2) + recorded(1, game=1)
    replies = ask(*lines, seat=None)
    assert replies == ask(*recorded(2, hide=True), *recorded(1, game=1, hide=True), seat=None)
    checked, seat = 0, None
    for number, line in enumerate(lines):
        seat = line.get("id", seat)
        if line.get("actor") == seat and line["type"] in ("dahai", "reach"):
            assert replies[number - 1] == line
            checked += 1
    assert checked > 100


def test_riichi_takes_two_exchanges_and_keeps_tenpai():
    replies = ask([deal(TENPAI), Draw(0, 33)], [Riichi(0)])
    assert replies == [write_event(Riichi(0)), write_event(Discard(0, 33, True))]


def test_the_bot_names_its_riichi_tile_and_then_discards_that_one():
    class Fickle(GreedyAgent):
        asked = 0

        def choose(self, seat, moves):
            self.asked += 1
            return Riichi(0) if Riichi(0) in moves else moves[self.asked % len(moves)]

    agent = Fickle()
    lines = [[deal("123456789m 1112z"), Draw(0, 33)], Riichi(0)]
    session = MjaiSession(Client(agent), names_riichi_tile=True)
    texts = [json.dumps(as_json(line)) for line in lines]
    reach, discard = map(json.loads, answers(session, texts))
    assert (reach["type"], discard["type"], agent.asked) == ("reach", "dahai", 2)
    assert reach["pai"] == discard["pai"]


def test_an_indicator_after_the_draw_does_not_cost_the_discard():
    kan = Call(0, CallType.DAIMINKAN, 0, (0, 0, 0), 3)
    play = [deal("111m 258p 258s 1234z", 3), Draw(3, HIDDEN), Discard(3, 0, True), kan, Draw(0, 33)]
    assert ask([*play, NewDora(5)])[0]["type"] == "dahai"
    assert [reply["type"] for reply in ask(*play, NewDora(5))[-2:]] == ["dahai", "none"]


def test_a_riichi_tile_is_answered_once():
    play = [deal(TENPAI, 1), Draw(1, HIDDEN), Riichi(1), Discard(1, 27, True), RiichiAccepted(1)]
    assert ask(*play)[-2:] == [{"type": "hora", "actor": 0, "target": 1, "pai": "E"}, NONE]


@pytest.mark.parametrize(
    "line",
    ["{oops", "7", "[null]", "[" * 5000, '{"type":"dahai"}', '{"type":"start_game","id":9}',
     '{"type":"tsumo","actor":0,"pai":"9z"}', '{"type":"tsumo","actor":0,"pai":[]}',
     '{"type":"nukidora"}', '{"type":"start_kyoku","tehais":3}'],
    ids=lambda line: line[:40],
)  # fmt: skip
def test_a_malformed_line_is_named_and_play_goes_on(line, caplog):
    _, reply, after = ask(deal(SCATTERED), line, Draw(0, 33))
    assert reply["type"] == "none"
    assert reply["error"].startswith("line 2: ")
    assert reply["error"] in caplog.text
    assert after["type"] == "dahai"


@pytest.mark.parametrize("seat", [None, 3])
def test_a_process_started_mid_game_picks_up_at_the_next_hand(seat):
    lines = recorded(3, hide=True)
    second = [n for n, line in enumerate(lines) if line["type"] == "start_kyoku"][1]
    late = ask(*lines[4:], seat=seat)
    assert late[second - 4 :] == ask(*lines)[second:]
    for line, reply in zip(lines[4:second], late, strict=False):
        own_draw = line["type"] == "tsumo" and line["actor"] == 3
        assert reply == (line | {"type": "dahai", "tsumogiri": True} if own_draw else NONE)


def test_an_impossible_event_loses_only_that_hand(caplog):
    replies = ask(deal(SCATTERED), Discard(0, 33, False), Draw(0, 4), deal(TENPAI), Draw(0, 27))
    assert replies[2] == write_event(Discard(0, 4, True))
    assert replies[4]["type"] == "hora"
    assert "seat 0 discards without a tile to spare" in caplog.text


def test_listed_actions_are_obeyed():
    def reply(hand, tile, **hints):
        return ask(deal(hand), write_event(Draw(0, TILE_NAMED[tile])) | hints)[-1]

    assert reply(TENPAI, "C")["type"] == "reach"
    assert reply(TENPAI, "C", possible_actions=[])["type"] == "dahai"
    assert reply(TENPAI, "C", possible_actions=[], cannot_dahai=["C"])["pai"] != "C"
    only = {"type": "dahai", "actor": 0, "pai": "2m"}
    assert reply(SCATTERED, "C", possible_actions=[only]) == only | {"tsumogiri": False}
    assert reply(SCATTERED, "C", possible_actions=[{"type": "hora"}]) == {"type": "hora"}


def test_scores_carry_over_for_a_server_that_leaves_them_out():
    start = {name: value for name, value in write_event(deal(TENPAI)).items() if name != "scores"}
    win = {"type": "hora", "actor": 1, "target": 2, "deltas": [0, 3000, -2000, 0]}
    session = MjaiSession(Client(GreedyAgent()))
    for message in (start, write_event(RiichiAccepted(3)), win, start):
        session.receive(message)
    assert session.client.seat.table.scores == [25000, 28000, 23000, 24000]


def test_sticks_carry_over_too():
    start = {k: v for k, v in write_event(deal(TENPAI)).items() if k not in ("scores", "kyotaku")}
    session = MjaiSession(Client(GreedyAgent()))
    draw = {"type": "ryukyoku", "deltas": [0] * 4}
    for message in (start, write_event(RiichiAccepted(3)), draw, start):
        session.receive(message)
    assert session.client.seat.table.sticks == 1


@pytest.mark.parametrize("opening", [[Draw(1, HIDDEN)], []], ids=["sent", "never sent"])
def test_the_last_discard_is_known_with_or_without_the_opening_draw(opening):
    """The hand has no yaku but the last tile's."""
    junk = [tile for tile in range(34) if tile not in (9, 22, 25, 29)] * 3
    play = [deal("123m 11p 123s 67s 333z", 1), *opening, Discard(1, junk.pop(), True)]
    for turn in range(2, 71):
        seat, tile = turn % 4, 22 if turn == 70 else junk.pop(0)
        play += [Draw(seat, tile if seat == 0 else HIDDEN), Discard(seat, tile, True)]
    assert ask(play) == [{"type": "hora", "actor": 0, "target": 2, "pai": "5s"}]


def test_a_dealer_may_be_dealt_fourteen_tiles():
    start = write_event(deal(TENPAI))
    start["tehais"][0].append("E")
    assert ask(start)[0]["type"] == "hora"


def test_east_and_rules_override_start_game(monkeypatch):
    seen = []
    monkeypatch.setattr(GreedyAgent, "choose", lambda _, s, m: seen.append(s.table.rules) or m[-1])
    line = as_json([{"type": "start_game", "aka_flag": False}, deal(SCATTERED), Draw(0, 33)])
    options = ["bot", "--level", "greedy", "--east", "--rules", "majsoul"]
    CliRunner().invoke(app, options, json.dumps(line), catch_exceptions=False)
    assert seen == [MAJSOUL.changed("east,no-red-fives")]


def test_a_line_that_is_too_long_gets_one_answer_and_is_never_held():
    after = json.dumps(as_json([deal(SCATTERED), Draw(0, 33)])).encode()
    lines = list(lines_of(io.BytesIO(b"x" * (2 * LONGEST_LINE + 5) + b"\n" + after)))
    assert lines == [None, after.decode()]
    first, second = map(json.loads, answers(MjaiSession(Client(GreedyAgent())), lines))
    assert first == NONE | {"error": "line 1: longer than 4 MiB"}
    assert second["type"] == "dahai"


def run_bot(*arguments, text):
    command = [sys.executable, "-m", "machiyomi", "bot", *arguments]
    done = subprocess.run(command, input=text, capture_output=True, check=True)
    return [json.loads(line) for line in done.stdout.splitlines()], done.stderr.decode()


def test_the_command_keeps_stdout_for_answers(tmp_path):
    source = "class Loud:\n    def choose(self, seat, moves):\n        print('hmm')\n"
    (tmp_path / "loud.py").write_text(source + "        return moves[-1]\n")
    line = json.dumps(as_json([{"type": "start_game"}, deal(SCATTERED), Draw(0, 33)])).encode()
    text = b"\xef\xbb\xbf" + line + b"\r\n\xff\xfe\n\n"
    replies, log = run_bot("0", "--agent", f"{tmp_path}/loud.py:Loud", text=text)
    assert [reply["type"] for reply in replies] == ["dahai", "none", "none"]
    assert "hmm" in log
    assert "line 2: not JSON" in log


def explained(lines, *options):
    text = "\n".join(json.dumps(as_json(line)) for line in lines)
    arguments = ["bot", "--explain", *map(str, options)]
    done = CliRunner().invoke(app, arguments, text, catch_exceptions=False)
    return [json.loads(line) for line in done.stdout.splitlines()]


def first_hand(seat):
    lines = recorded(seat)
    return lines[: lines.index({"type": "end_kyoku"}) + 1]


def as_mortal(meta):
    """Each action's Q value, read as MahjongCopilot reads it."""
    actions = [*NAMES[:34], "5mr", "5pr", "5sr", "reach", "chi_low", "chi_mid", "chi_high"]
    actions += ["pon", "kan", "hora", "ryukyoku", "none"]
    listed = [name for bit, name in enumerate(actions) if meta["mask_bits"] >> bit & 1]
    return dict(zip(listed, meta["q_values"], strict=True))


def test_meta_has_mortals_q_values():
    hand = "1246m 0556p 123s 55z"
    replies = explained([[deal(hand, 3), Draw(3, HIDDEN)], Discard(3, 2, True), Draw(0, 33)])
    waiting, call, turn = (as_mortal(reply["meta"]) for reply in replies)
    assert (waiting, set(call)) == ({}, {"chi_mid", "chi_high", "none"})
    assert {"5p", "5pr", "C"} < set(turn)
    assert max(turn, key=turn.get) == replies[-1]["pai"]


def test_explain_adds_meta_to_every_answer_in_a_hand(caplog):
    lines = first_hand(1)
    replies = explained(lines, "--bundle", BUNDLES[2])
    assert not caplog.text
    assert ["meta" in reply for reply in replies] == [False, *[True] * (len(lines) - 2), False]
    for line, reply in zip(lines[1:-1], replies[1:-1], strict=True):
        meta = reply["meta"]
        assert [len(meta[key]) for key in ("tenpai", "value")] == [4, 4]
        assert [len(row) for row in meta["ron"]] == [34] * 4
        assert not any([meta["tenpai"][1], meta["value"][1], *meta["ron"][1]])
        holds = line.get("actor") == 1 and line["type"] in ("tsumo", "reach", "chi", "pon")
        assert ("discard" in meta) == holds
        assert "moves" not in meta
        if holds:
            assert sum(meta["discard"].values()) == pytest.approx(1)
        if reply["type"] == "dahai":
            assert reply["pai"] == max(meta["discard"], key=meta["discard"].get)
            assert as_mortal(meta)[reply["pai"]] == max(meta["q_values"])


def test_the_move_played_is_the_first_of_those_explained(caplog):
    replies = explained(first_hand(1))
    assert not caplog.text
    decided = [reply for reply in replies if "moves" in reply.get("meta", ())]
    assert all(reply in decided for reply in replies if reply["type"] != "none")
    assert len(decided) > 5
    for reply in decided:
        meta = reply.pop("meta")
        best = meta["moves"][0]
        assert reply.items() <= best["move"].items()
        assert sum(each["preference"] for each in meta["moves"]) == pytest.approx(1)
        for each in meta["moves"]:
            assert " ".join(each) == "move preference placement cost points win deal_in"
            assert each["cost"] == pytest.approx(each["placement"] - best["placement"], abs=1e-6)
            assert each["cost"] >= 0


def test_every_kind_of_move_is_explained_in_mjai():
    def moves(*lines):
        found = explained(lines)[-1]["meta"]["moves"]
        return sorted((each["move"]["type"], each["move"].get("pai", "")) for each in found)

    own = moves(deal("123456789m 1112z"), Draw(0, 27))
    assert [each for each in own if each[0] != "dahai"] == [("ankan", ""), ("reach", "E")]
    assert len(own) == 2 + 11
    own = moves(deal("123456789m 1112z"), Draw(0, 33))
    assert own[-2:] == [("reach", "C"), ("reach", "S")]
    offered = moves(deal(TENPAI, 3), Draw(3, HIDDEN), Discard(3, 27, True))
    assert offered == [("hora", "E"), ("none", ""), ("pon", "E")]
    assert ("ryukyoku", "") in moves(deal("19m 19p 159s 123455z"), Draw(0, 1))
    allowed = [{"type": "dahai", "pai": name} for name in ("2m", "C")]
    draw = write_event(Draw(0, 33)) | {"possible_actions": allowed}
    assert moves(deal(SCATTERED), draw) == [("dahai", "2m"), ("dahai", "C")]


def test_the_objective_ranks_the_moves():
    lines = deal(TENPAI), Draw(0, 27)
    assert explained(lines, "--objective", "phoenix:7")[-1]["type"] == "hora"
    assert explained(lines, "--objective", "0,0,0,1")[-1]["type"] != "hora"


@pytest.mark.parametrize("command", ["bot", "connect mjsonp://127.0.0.1:1", "serve --port 0"])
def test_an_objective_is_never_silently_ignored(command):
    others = [["--level", "greedy"], ["--bundle", str(BUNDLES[2])]]
    for other in others + [["--agent", "a:B"]] * ("serve" not in command):
        done = CliRunner().invoke(app, [*command.split(), "--objective", "phoenix:7", *other])
        assert "objective" in str(done.exception)


def test_the_bot_starts_no_blas_threads(monkeypatch):
    monkeypatch.delenv("OPENBLAS_NUM_THREADS", raising=False)
    program = (
        "import atexit; from threadpoolctl import threadpool_info as pools;"
        "atexit.register(lambda: print(*{pool['num_threads'] for pool in pools()}));"
        "from machiyomi.cli.main import main; main()"
    )
    assert (
        subprocess.check_output([sys.executable, "-c", program, "bot"], input=b"").strip() == b"1"
    )
