import json
import re
import socket
import subprocess
import sys
import threading
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from machiyomi.agent.bundle import load_bundle
from machiyomi.agent.simple import GreedyAgent
from machiyomi.agent.standard import StandardAgent
from machiyomi.game.errors import MachiyomiError
from machiyomi.game.events import Discard
from machiyomi.game.formats.mjai import write_event
from machiyomi.protocols.client import Client
from machiyomi.viewer.live import Watcher, watching
from support.servers import practice_server


def get(address, path, **headers):
    connection = HTTPConnection(urlsplit(address).netloc, timeout=30)
    connection.request("GET", path, headers=headers)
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
    watcher = Watcher(model or StandardAgent(load_bundle()), "greedy")
    player = Client(GreedyAgent(), watcher)
    player.start_game(1, game.rules, game.names)
    return player, watcher


def test_the_live_view_knows_only_its_seat_and_reads_as_a_review_does(game, reviewed):
    player, watcher = watched_player(game)
    play(player, game.hands[0])
    steps = json.loads(watcher.news("", 0, 0)["review"])["hands"][0]["steps"]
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
    first = watcher.news("", 0, 0)
    assert watcher.news(first["game"], first["seen"], 1) == {"ended": False}
    play(player, game.hands[1][:20])  # The hand again, as after a reconnection.
    assert hands(watcher.news(first["game"], first["seen"], 1)) == hands(first)[1:]
    player.start_game(2, game.rules)
    play(player, game.hands[0][:5])
    assert hands(watcher.news(first["game"], first["seen"], 1)) == hands(first)[:1]


def test_a_broken_hand_does_not_stop_the_view(game):
    player, watcher = watched_player(game)
    not_held = next(tile for tile in range(34) if tile not in game.hands[0][0].hands[1])
    play(player, (game.hands[0][0], Discard(1, not_held, False), *game.hands[1]))
    hands = json.loads(watcher.news("", 0, 0)["review"])["hands"]
    assert len(hands[0]["steps"]) == 1
    assert hands[1]["steps"][-1]["event"]["type"] in ("hora", "ryukyoku")


def test_play_goes_on_while_a_request_is_stuck(game):
    entered, release = threading.Event(), threading.Event()

    class Stuck(StandardAgent):
        def threats(self, seat):
            entered.set()
            release.wait(30)
            return super().threats(seat)

    player, watcher = watched_player(game, Stuck(load_bundle()))
    play(player, game.hands[0][:9])
    assert not entered.is_set(), "with no browser there is no analysis"
    request = threading.Thread(target=watcher.news, args=("", 0, 0))
    request.start()
    assert entered.wait(30)
    play(player, game.hands[0][9:])
    assert request.is_alive()
    release.set()
    request.join()


def test_the_server_answers_its_own_name_only_and_outlasts_a_silent_browser():
    with watching(Client(GreedyAgent()), load_bundle(), "greedy") as address:
        url = urlsplit(address)
        assert url.hostname == "127.0.0.1"
        with socket.create_connection((url.hostname, url.port)):
            assert get(address, "/")[0] == 200
        assert get(address, "/news", Host="elsewhere.test")[0] == 403
        assert get(address, "/news?seen=x")[0] == get(address, "/page.py")[0] == 404
        second = watching(Client(GreedyAgent()), load_bundle(), "greedy", port=url.port)
        with pytest.raises(MachiyomiError, match=f"port {url.port}"), second:
            pass


def test_bot_watch(game):
    command = [sys.executable, "-m", "machiyomi", "bot", "0", "--watch"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, text=True, **pipes) as bot:
        address = re.search(r"http://\S+", bot.stderr.readline()).group()
        print(json.dumps(list(map(write_event, game.hands[0][:2]))), file=bot.stdin, flush=True)
        answer = json.loads(bot.stdout.readline())
        review = json.loads(json.loads(get(address, "/news")[1])["review"])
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
