"""Clients on real sockets: whole games on the practice server, and scripted servers."""

import json
import logging
import signal
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress
from pathlib import Path
from unittest.mock import Mock

import pytest
from typer.testing import CliRunner
from websockets.sync.server import serve

from machiyomi.agent.loading import load_agent
from machiyomi.agent.simple import GreedyAgent, RandomAgent
from machiyomi.arena.play import play_game
from machiyomi.arena.servers import Dialect
from machiyomi.arena.servers.listen import listening
from machiyomi.cli.main import app
from machiyomi.game.errors import MachiyomiError
from machiyomi.game.events import Call, Deal, Discard, Riichi, Win
from machiyomi.game.formats.mjlog import read_mjlog
from machiyomi.game.mjai import read_event
from machiyomi.game.replay import replayed, verify
from machiyomi.game.rules import Rules
from machiyomi.game.tiles import in_order
from machiyomi.game.view import masked
from machiyomi.protocols import tenhou_session
from machiyomi.protocols.client import Client, Decision, GameOver
from machiyomi.protocols.connect import RIICHILAB_TOKEN, TENHOU_ID, Server
from machiyomi.protocols.links import LinkError, TcpLink
from machiyomi.protocols.tenhou import Login, TenhouSession
from machiyomi.protocols.tenhou_wire import XmlCodec
from support.mahjongai_agent import Eager
from support.servers import play_on, practice_server

EXAMPLE = f"{Path(__file__).parents[2]}/docs/examples/cautious.py:Cautious"
GO = '<GO type="0"/><TAIKYOKU oya="0"/>'
INIT = '<INIT seed="0,0,0,1,1,104" ten="250,250,250,250" oya="0" hai="0,4,8,12,17,20,24,28,32,108,109,112,113"/>'  # noqa: E501
END = '<RYUUKYOKU type="yao9" sc="250,0,250,0,250,0,250,0" owari="250,0,250,0,250,0,250,0"/>'


@pytest.fixture(autouse=True)
def _quick_and_anonymous(monkeypatch):
    monkeypatch.setattr(tenhou_session, "RECONNECT_DELAYS", (0.01, 0.1, 1))
    monkeypatch.delenv(TENHOU_ID, raising=False)
    monkeypatch.delenv(RIICHILAB_TOKEN, raising=False)


def events_in(result):
    lines = map(json.loads, Path(result.record).read_text().splitlines())
    return [event for event in map(read_event, lines) if event]


@pytest.mark.parametrize("dialect", Dialect)
@pytest.mark.parametrize(
    "make",
    [lambda: load_agent(EXAMPLE), Eager, RandomAgent],
    ids=["example", "mahjongai", "random"],
)
def test_every_protocol_plays_the_game_that_the_arena_does(dialect, make, tmp_path, caplog):
    with practice_server(dialect, tmp_path, seed=5) as (url, served):
        results = play_on(url, make(), tmp_path, games=2)
    assert [(list(each.scores), each.seat, 0) for each in results] == [
        (each["scores"], each["seat"], each["defaulted"]) for each in served
    ]
    assert not [r for r in caplog.records if r.levelno > logging.INFO and "discarded" not in r.msg]
    game = read_mjlog(Path(served[1]["record"]).read_text())
    assert events_in(results[1]) == [masked(event, 1) for hand in game.hands for event in hand]
    assert results[1].rank == 1 + sum(score > game.final_scores[1] for score in game.final_scores)
    if make is not RandomAgent:
        agents = [GreedyAgent(), make(), GreedyAgent(), GreedyAgent()]
        assert play_game(agents, 6, Rules(winds=1)).hands == game.hands


class Onlooker(list):
    def __call__(self, client, happening):
        self.append((happening, dict(client.shown)))


@pytest.mark.parametrize("dialect", Dialect)
def test_an_observer_sees_each_riichi_discard_and_winning_hand_and_the_end(
    dialect, tmp_path, monkeypatch
):
    pauses, seen = [], Onlooker()
    monkeypatch.setattr("machiyomi.arena.servers.practice.time", Mock(sleep=pauses.append))
    with practice_server(dialect, tmp_path, seed=8, pace=1) as (url, served):
        play_on(url, GreedyAgent(), tmp_path, observer=seen)
    game = read_mjlog(Path(served[0]["record"]).read_text())
    happenings = [happening for happening, _ in seen]
    assert happenings[-1] == GameOver(game.final_scores)
    declarations = [i for i, each in enumerate(happenings) if each == Riichi(0)]
    assert declarations
    for index in declarations:
        declared, _, chosen, discard = happenings[index - 1 : index + 3]
        assert (type(chosen), declared.choice, chosen.choice) == (Decision, Riichi(0), discard)
    winning = [
        tuple(in_order(replayed(hand, game.rules).seats[win.seat].tiles[: -1 if tsumo else None]))
        for hand in game.hands
        for win in hand
        if type(win) is Win
        for tsumo in [win.seat == win.source]
    ]
    assert [shown[each.seat] for each, shown in seen if type(each) is Win] == winning != []
    assert pauses.count(1) == sum(isinstance(each, Discard | Call) for each in happenings)
    assert pauses.count(5) == sum(type(each) is Deal for each in happenings) - 1


@contextmanager
def bad_line(url, cuts):
    """A relay that passes the server's bytes on in scraps, and hangs up after each of `cuts`."""
    start, port = url.rsplit(":", 1)
    cuts = list(cuts)

    def pump(source, sink, size, left):
        with suppress(OSError):
            while left > 0 and (scrap := source.recv(size)):
                sink.sendall(scrap)
                left -= len(scrap)
        for each in (source, sink):
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)

    def relay():
        with suppress(OSError):
            while True:
                with (
                    listener.accept()[0] as near,
                    socket.create_connection(("127.0.0.1", port)) as far,
                ):
                    for each in (near, far):
                        each.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
                    threading.Thread(target=pump, args=(near, far, 4096, 1e9), daemon=True).start()
                    pump(far, near, 11, cuts.pop(0) if cuts else 1e9)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=relay, daemon=True).start()
        yield f"{start}:{listener.getsockname()[1]}"


@pytest.mark.parametrize("dialect", [Dialect.TENHOU, Dialect.TENHOU_WS])
def test_a_game_survives_dropped_connections(dialect, tmp_path, monkeypatch, caplog):
    monkeypatch.setenv(TENHOU_ID, "ID12345678-secret")
    with (
        practice_server(dialect, tmp_path, seed=1) as (url, served),
        bad_line(url, [1300, 1500, 1700]) as relayed,
    ):
        [result] = play_on(relayed, Eager(), tmp_path, game_type=9)
    warnings = [
        r.msg for r in caplog.records if r.levelno > logging.INFO and "discarded" not in r.msg
    ]
    assert len(warnings) == 3
    assert all("reconnecting" in each for each in warnings)
    assert list(result.scores) == served[0]["scores"]
    assert served[0]["defaulted"] <= 9
    verify(read_mjlog(Path(served[0]["record"]).read_text()))
    assert not any("secret" in path.read_text() for path in tmp_path.iterdir())


def test_frames_may_be_split_or_joined_and_an_empty_read_is_the_end():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        link = TcpLink(socket.create_connection(listener.getsockname()), b"\0")
        with listener.accept()[0] as far:
            far.sendall(b"a\0b\0\xe9\x9b")
            assert [link.receive(5), link.receive(5), link.receive(0)] == ["a", "b", None]
            far.sendall(b"\x80\0")
        assert link.receive(5) == "雀"
        with pytest.raises(LinkError, match="closed"):
            link.receive(5)
        link.close()


def test_keep_alives_go_on_after_a_reconnect_and_a_bad_frame(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(XmlCodec, "seconds_between_keep_alives", 0.01)
    heard = []

    def server(link):
        heard.append([link.receive(5)])
        link.send(GO + INIT if len(heard) == 1 else "<oops")
        while heard[-1].count("<Z />") < 2:
            heard[-1].append(link.receive(5))
        if len(heard) == 2:
            link.send(END)
            while link.receive(5) != "<BYE/>":
                pass

    with listening(server, b"\0", "127.0.0.1", 0) as port:
        [result] = play_on(f"tenhou://127.0.0.1:{port}", GreedyAgent(), tmp_path)
    assert result.scores == (25000,) * 4
    assert [(each[0][:5], each[-1]) for each in heard] == [("<HELO", "<Z />")] * 2
    assert "message 1: not well-formed XML" in caplog.text


def test_a_game_that_cannot_be_finished_is_still_saved(tmp_path):
    frames = [GO + INIT, "<HELO/>"]

    def server(link):
        link.send(frames.pop(0))
        while link.receive(60) != "<NEXTREADY/>":
            pass

    with (
        listening(server, b"\0", "127.0.0.1", 0) as port,
        pytest.raises(MachiyomiError, match="no longer has the game"),
    ):
        play_on(f"tenhou://127.0.0.1:{port}", GreedyAgent(), tmp_path)
    [record] = tmp_path.iterdir()
    types = [json.loads(line)["type"] for line in record.read_text().splitlines()]
    assert types == ["start_game", "start_kyoku"]


@pytest.mark.parametrize(("moves_on", "attempts"), [(False, 4), (True, 10)])
def test_reconnecting_after_silence_ends_unless_play_moves_on(monkeypatch, moves_on, attempts):
    monkeypatch.setattr(tenhou_session, "RECONNECT_DELAYS", (0, 0, 0))
    dialled = []

    def dial():
        honba = len(dialled) if moves_on else 0
        snapshot = INIT.replace('INIT seed="0,0', f'REINIT seed="0,{honba}')
        frames = [GO + snapshot if len(dialled) < 7 else None]
        dialled.append(Mock(receive=lambda _: frames.pop() if frames else None))
        assert len(dialled) < 20
        return dialled[-1]

    session = TenhouSession(Client(GreedyAgent()), XmlCodec(), Login())
    with pytest.raises(LinkError, match="silent"):
        tenhou_session.play_tenhou(session, dial, patience=0)
    assert len(dialled) == attempts


def test_the_token_is_sent_but_never_shown_and_no_browser_is_imitated(
    tmp_path, monkeypatch, caplog
):
    monkeypatch.setenv(RIICHILAB_TOKEN, "hunter2\n")
    headers = {}

    def server(connection):
        headers.update(connection.request.headers)
        connection.send(json.dumps({"type": "action_ack", "status": "rejected", "by": "hunter2"}))
        connection.send(json.dumps({"type": "error", "message": "hunter2 has expired"}))

    with serve(server, "127.0.0.1", 0) as listener:
        threading.Thread(target=listener.serve_forever, daemon=True).start()
        url = f"ws://127.0.0.1:{listener.socket.getsockname()[1]}/ws/validate"
        with pytest.raises(MachiyomiError, match=f"{RIICHILAB_TOKEN} has expired"):
            play_on(url, GreedyAgent(), tmp_path, headers={"X-Team": "7"})
    assert (headers["authorization"], headers["x-team"]) == ("Bearer hunter2", "7")
    assert headers["user-agent"].startswith("machiyomi/")
    assert "origin" not in headers
    assert "rejected" in caplog.text
    assert "hunter2" not in caplog.text


@pytest.mark.parametrize(
    "url", ["", "http://h", "tenhou://", "tenhou://h", "mjsonp://h:x", "ws://["]
)
def test_there_is_no_default_host(url):
    with pytest.raises(MachiyomiError, match="the address must be"):
        Server(url)


@pytest.mark.parametrize("dialect", [Dialect.TENHOU, Dialect.RIICHILAB])
def test_the_server_plays_for_a_visitor_who_breaks_the_rules(
    dialect, tmp_path, monkeypatch, caplog
):
    monkeypatch.setattr("machiyomi.protocols.tenhou.TenhouSession._discard_id", lambda *_: 999)
    monkeypatch.setattr("machiyomi.protocols.mjai.write_move", lambda *_: {"type": "kita"})
    with practice_server(dialect, tmp_path) as (url, served):
        play_on(url, GreedyAgent(), tmp_path)
    assert served[0]["defaulted"] == caplog.text.count("may not play") > 20


def test_the_server_refuses_rules_that_it_lacks(tmp_path):
    with (
        practice_server(Dialect.TENHOU, tmp_path) as (url, _),
        pytest.raises(MachiyomiError, match="red fives"),
    ):
        play_on(url, GreedyAgent(), tmp_path, game_type=2)


NO_COMPILER_ONCE_JOINED = """
import os, sys
from numba.core.dispatcher import Dispatcher
from machiyomi.cli.main import main

def hook(event, _):
    if event == "socket.connect":
        Dispatcher.compile = lambda *_: os._exit(3)  # It also loads what is cached.

sys.addaudithook(hook)
main()
"""


def test_the_commands_play_a_game_and_compile_nothing_once_joined(tmp_path):
    hosting = [sys.executable, "-m", "machiyomi", "serve", "--port", "0", "--level", "greedy"]
    with subprocess.Popen(hosting, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().strip()
            assert url.startswith("tenhou://127.0.0.1:")
            joining = [sys.executable, "-c", NO_COMPILER_ONCE_JOINED, "connect", url]
            result = json.loads(subprocess.check_output(joining, cwd=tmp_path))
            assert result["scores"] == json.loads(server.stdout.readline())["scores"]
        finally:
            server.terminate()
    assert (tmp_path / result["record"]).is_file()


@pytest.mark.posix
def test_ctrl_c_ends_serve_with_a_visitor_connected(monkeypatch):
    main, visitors = threading.main_thread().ident, []

    def visit(url, **_):
        visitors.append(socket.create_connection(("127.0.0.1", int(url.rpartition(":")[2]))))
        visitors[0].recv(1000)
        threading.Timer(0.05, signal.pthread_kill, (main, signal.SIGINT)).start()

    monkeypatch.setattr("machiyomi.cli.serve.print", visit, raising=False)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    done = CliRunner().invoke(app, "serve --port 0 --level greedy --protocol mjsonp")
    signal.signal(signal.SIGINT, before)
    with visitors[0] as visitor:
        assert (done.exit_code, visitor.recv(1000)) == (0, b"")
