import json
import re
import signal
import socket
import subprocess
import sys
import threading
from functools import partial
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from machiyomi.agent.legacy.imitation import ImitationAgent
from machiyomi.agent.simple import GreedyAgent
from machiyomi.analysis.analyst import make_model
from machiyomi.game.errors import MachiyomiError
from machiyomi.game.events import Discard
from machiyomi.game.mjai import write_event
from machiyomi.protocols.client import Client
from machiyomi.viewer import watch
from machiyomi.viewer.live import Known, Watcher
from machiyomi.viewer.watch import watching
from support.servers import practice_server
from support.values import old_bundle


def get(address, path, method="GET", **headers):
    connection = HTTPConnection(urlsplit(address).netloc, timeout=30)
    connection.request(method, path, headers=headers)
    reply = connection.getresponse()
    status, body = reply.status, reply.read()
    connection.close()
    return status, body


def play(player, events):
    for event in events:
        player.observe(event)
        if moves := player.legal_moves():
            player.decide(moves)


def watched_player(game, model=None):
    watcher = Watcher(model or make_model(), "standard")
    player = Client(GreedyAgent(), watcher)
    player.start_game(1, game.rules, game.names)
    return player, watcher


def greedy_watcher():
    return Watcher(ImitationAgent(old_bundle()), "greedy")


def test_the_live_view_knows_only_its_seat_and_reads_as_a_review_does(game, reviewed):
    player, watcher = watched_player(game)
    play(player, game.hands[0])
    steps = json.loads(watcher.news({})["review"])["hands"][0]["steps"]
    assert [set(hand) == {"?"} for hand in steps[0]["event"]["tehais"]] == [True, False, True, True]
    for step, later in zip(steps, reviewed[1]["hands"][0]["steps"], strict=True):
        event = step["event"]
        assert event["type"] != "tsumo" or (event["pai"] == "?") == (event["actor"] != 1)
        assert [bool(truth) for truth in step["truth"]] == [False, True, False, False]
        assert [step["readings"][seat] for seat in (0, 2, 3)] == [None] * 3
        if later["readings"][1]:
            expected = pytest.approx(later["readings"][1]["tenpai"], abs=2e-5)
            assert step["readings"][1]["tenpai"] == expected


def test_news_holds_only_what_the_page_lacks(game):
    player, watcher = watched_player(game)

    def hands(news):
        return [hand["name"] for hand in json.loads(news["review"])["hands"]]

    play(player, (*game.hands[0], *game.hands[1][:9]))
    first = watcher.news({})
    known = {first["game"]: Known(first["seen"], 1)}
    assert watcher.news(known) is None
    play(player, game.hands[1][:20])  # The hand again, as after a reconnection.
    player.start_game(2, game.rules)
    play(player, game.hands[0][:5])
    rest = watcher.news(known)
    assert (rest["game"], hands(rest)) == (first["game"], hands(first)[1:])
    known[rest["game"]] = Known(rest["seen"], 1)
    for second in (watcher.news(known), watcher.news({})):
        assert (second["number"], hands(second)) == (2, hands(first)[:1])


def test_a_broken_hand_does_not_stop_the_view(game):
    player, watcher = watched_player(game)
    not_held = next(tile for tile in range(34) if tile not in game.hands[0][0].hands[1])
    play(player, (game.hands[0][0], Discard(1, not_held, False), *game.hands[1]))
    hands = json.loads(watcher.news({})["review"])["hands"]
    assert len(hands[0]["steps"]) == 1
    assert hands[1]["steps"][-1]["event"]["type"] in ("hora", "ryukyoku")


def test_play_goes_on_while_a_request_is_stuck(game):
    entered, release = threading.Event(), threading.Event()

    class Stuck(ImitationAgent):
        def threats_batch(self, seats):
            entered.set()
            release.wait(30)
            return super().threats_batch(seats)

    player, watcher = watched_player(game, Stuck(old_bundle()))
    play(player, game.hands[0][:9])
    assert not entered.is_set(), "with no browser there is no analysis"
    request = threading.Thread(target=watcher.news, args=({},))
    request.start()
    assert entered.wait(30)
    play(player, game.hands[0][9:])
    assert request.is_alive()
    release.set()
    request.join()


def test_the_server_answers_its_own_name_only_and_outlasts_a_silent_browser():
    with watching(Client(GreedyAgent()), greedy_watcher()) as address:
        url = urlsplit(address)
        assert url.hostname == "127.0.0.1"
        with socket.create_connection((url.hostname, url.port)):
            assert get(address, "/")[0] == get(address, "/goodbye", "POST")[0] == 200
        assert get(address, "/news", Host="elsewhere.test")[0] == 403
        assert get(address, "/page.py")[0] == 404
        second = watching(Client(GreedyAgent()), greedy_watcher(), port=url.port)
        with pytest.raises(MachiyomiError, match=f"port {url.port}"), second:
            pass


def test_a_page_that_vanishes_does_not_keep_the_server_up(monkeypatch):
    monkeypatch.setattr(watch, "_SILENT_SECONDS", 0.1)
    with watching(Client(GreedyAgent()), greedy_watcher()) as address:
        assert json.loads(get(address, "/news?page=gone")[1]) == {"ended": False}
    with pytest.raises(ConnectionError):
        get(address, "/")


@pytest.mark.posix
def test_bot_watch_stays_until_it_is_interrupted(game):
    command = [sys.executable, "-m", "machiyomi", "bot", "0", "--watch-stay"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    interruptible = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, text=True, preexec_fn=interruptible, **pipes) as bot:
        try:
            print(json.dumps(list(map(write_event, game.hands[0][:2]))), file=bot.stdin)
            bot.stdin.close()
            answer = json.loads(bot.stdout.readline())
            stays = next(line for line in bot.stderr if "until Ctrl-C" in line)
            news = get(re.search(r"http://\S+", stays).group(), "/news")[1]
        finally:
            bot.send_signal(signal.SIGINT)
    review = json.loads(json.loads(news)["review"])
    decision = review["hands"][0]["steps"][1]["readings"][0]["decision"]
    assert decision["candidates"][decision["bot"]]["move"]["pai"] == answer["pai"]
    assert bot.returncode == 0


def test_connect_watch(tmp_path):
    with practice_server("mjsonp", tmp_path) as (url, _):
        options = [url, "--watch", "--level", "greedy", "--records", tmp_path]
        command = [sys.executable, "-m", "machiyomi", "connect", *options]
        done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "watch the game at http://127.0.0.1:" in done.stderr
    assert json.loads(done.stdout)["rank"] in range(1, 5)
