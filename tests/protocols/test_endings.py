"""However a game on a server ends, what is reported is true and nothing is lost."""

import errno
import json
import signal
import threading
from contextlib import contextmanager

import pytest
from typer.testing import CliRunner

from machiyomi.agent.simple import GreedyAgent
from machiyomi.arena.servers.listen import listening
from machiyomi.cli.main import app
from machiyomi.game.errors import MachiyomiError
from machiyomi.game.events import Discard, Draw, Riichi, RiichiAccepted
from machiyomi.game.mjai import write_event
from machiyomi.game.tiles import HIDDEN
from machiyomi.protocols import mjai_clients
from machiyomi.protocols.client import Client
from machiyomi.protocols.connect import Server, play_games
from support.positions import deal
from support.servers import play_on

HELLO, END = {"type": "hello"}, {"type": "end_game"}
START = [{"type": "start_game", "id": 0}, write_event(deal("123m 258p 258s 1234z", 1))]
TURN = [write_event(Draw(1, HIDDEN)), write_event(Discard(1, 33, True))]
RIICHI = [TURN[0], write_event(Riichi(1)), TURN[1]]
WIN = {"type": "hora", "actor": 2, "target": 1, "deltas": [0, -8000, 8000, 0]}
AFTER_WIN = (25000, 17000, 33000, 25000)
GAME = [*START, *TURN, WIN, END]


@contextmanager
def scripted(scheme, *scripts):
    """A server that sends the next script to each visitor. A step may be text or a function."""
    left = list(scripts)

    def host(link):
        for step in left.pop(0):
            if callable(step):
                step()
                continue
            link.send(step if isinstance(step, str) else json.dumps(step))
            if scheme == "mjsonp":
                link.receive(20)
        link.receive(20)

    with listening(host, b"\n" if scheme == "mjsonp" else None, "127.0.0.1", 0) as port:
        yield f"{scheme}://127.0.0.1:{port}"


@pytest.mark.parametrize(
    ("ending", "scores"),
    [
        ([*TURN, WIN, END], AFTER_WIN),
        (["{oops", *TURN, WIN, END], AFTER_WIN),
        ([*TURN, "{oops", END | {"scores": AFTER_WIN}], AFTER_WIN),
        (
            [*RIICHI, write_event(RiichiAccepted(1)), {"type": "ryukyoku", "deltas": [0] * 4}, END],
            (26000, 24000, 25000, 25000),
        ),
        ([*TURN, "{oops", END], None),
        ([*TURN, WIN | {"actor": 9}, END], None),
        ([*TURN, WIN, WIN | {"actor": 9}, END], None),
        ([*TURN, {"type": "hora", "actor": 2, "target": 1}, END], None),
        ([*RIICHI, "{oops", *TURN, WIN, END], None),
    ],
    ids=["plain", "noise", "stated", "stick", "not JSON", "bad win", "bad second win", "bare win",
         "lost stick"],
)  # fmt: skip
def test_final_scores_are_right_or_absent(ending, scores, tmp_path, caplog):
    with scripted("mjsonp", [HELLO, *START, *ending]) as url:
        [result] = play_on(url, GreedyAgent(), tmp_path)
    assert result.scores == scores
    assert (result.rank is None) == (scores is None) == ("scores are unknown" in caplog.text)


@pytest.mark.posix
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_leaves_a_record(name, tmp_path):
    number, main = getattr(signal, name), threading.main_thread().ident
    before = signal.signal(number, signal.SIG_DFL)
    with scripted("mjsonp", [HELLO, *START, lambda: signal.pthread_kill(main, number)]) as url:
        options = ["connect", url, "--level", "greedy", "--east", "--records", str(tmp_path)]
        done = CliRunner().invoke(app, options)
    assert signal.signal(number, before) == signal.SIG_DFL
    assert done.exit_code == 128 + number
    [record] = tmp_path.iterdir()
    assert json.loads(done.stdout)["record"] == str(record)
    start, hand = map(json.loads, record.read_text().splitlines())
    assert (start["kyoku_first"], hand) == (4, START[1])


def test_the_scores_are_reported_even_if_the_record_cannot_be_written(tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("pathlib.Path.write_bytes", full)
    results = []
    with (
        scripted("mjsonp", [HELLO, *GAME]) as url,
        pytest.raises(MachiyomiError, match=r"seat0\.jsonl: No space left"),
    ):
        play_games(Client(GreedyAgent()), Server(url), 1, tmp_path, results.append)
    assert [(each.scores, each.rank, each.record) for each in results] == [(AFTER_WIN, 2, None)]


def test_a_server_that_never_says_hello_is_given_up_on(tmp_path):
    with scripted("mjsonp", []) as url, pytest.raises(MachiyomiError, match="did not say hello"):
        play_on(url, GreedyAgent(), tmp_path, patience=0.1)


def test_a_busy_room_is_tried_again_until_the_timeout(tmp_path, monkeypatch):
    monkeypatch.setattr(mjai_clients, "SECONDS_BETWEEN_JOINS", 0.05)
    busy = [HELLO, {"type": "error", "message": "The room is busy. Retry after a while."}]
    with scripted("mjsonp", [HELLO, *GAME], busy, busy, [HELLO, *GAME]) as url:
        results = play_on(url, GreedyAgent(), tmp_path, games=2)
    assert [each.scores for each in results] == [AFTER_WIN] * 2
    with (
        scripted("mjsonp", *[busy] * 50) as url,
        pytest.raises(MachiyomiError, match="stayed busy"),
    ):
        play_on(url, GreedyAgent(), tmp_path, patience=1)


@pytest.mark.parametrize("game", [GAME, [*GAME, {"type": "action_ack"}], GAME[:-1]])
def test_a_failed_validation_is_an_error_and_the_game_is_kept(game, tmp_path):
    verdict = {"type": "validation_result", "passed": True}
    with scripted("ws", [*game, verdict], [*game, verdict | {"passed": False}]) as url:
        assert play_on(url, GreedyAgent(), tmp_path)[0].scores == AFTER_WIN
        with pytest.raises(MachiyomiError, match="failed validation"):
            play_on(url, GreedyAgent(), tmp_path)
    assert len(list(tmp_path.iterdir())) == 2
