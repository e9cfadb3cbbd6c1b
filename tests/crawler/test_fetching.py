import gzip
import logging
import os
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from machiyomi.crawler import fetching
from machiyomi.crawler.collections import read_logs
from machiyomi.game.errors import MachiyomiError
from machiyomi.game.formats.tenhou import log_id_in
from machiyomi.game.mjlog_writer import write_mjlog
from support.games import wild_games

ID, SCRAMBLED = "2012090306gm-0089-0000-dc81a77a", "2012090306gm-0089-0000-x666f4d41e26b"
OTHER = "2026010100gm-00a9-0000-0123abcd"


@pytest.fixture
def tenhou(monkeypatch, tmp_path):
    """A loopback server that has one game. Gives the ids that it was asked for."""
    asked, body = [], gzip.compress(write_mjlog(wild_games(25)[0]).encode())

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path.removeprefix("/0/log/?"))
            self.send_response(200 if asked[-1] == ID else 404)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv(fetching.SERVER, f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv(fetching.CACHE, str(tmp_path / "cache"))
        monkeypatch.setattr(fetching, "PAUSE_SECONDS", 0)
        yield asked
        server.shutdown()


def test_a_game_is_fetched_once_however_it_is_named(tenhou, caplog):
    caplog.set_level(logging.INFO, "machiyomi")
    names = [f"https://tenhou.net/0/?log={SCRAMBLED}&tw=2", f"tenhou.net/3/?tw=1&log={ID}&ts=3", ID]
    games = [raw.game() for name in names for raw in read_logs([name])]
    assert games == [wild_games(25)[0]] * 3
    assert [(game.header.log_id, game.header.seat) for game in games] == [
        (ID, s) for s in (2, 1, None)
    ]
    assert tenhou == [ID]
    assert caplog.text.count("Tenhou's terms") == 1


def test_requests_are_paced_and_a_failure_costs_only_its_game(tenhou, monkeypatch):
    monkeypatch.setattr(fetching, "PAUSE_SECONDS", 100)
    monkeypatch.setattr(time, "sleep", (pauses := []).append)
    missing, found = read_logs([OTHER, ID])
    assert (missing.problem, found.problem) == ("cannot be fetched: HTTP 404 Not Found", None)
    assert pauses[-1] > 50


def test_fetching_stops_after_failures_in_a_row(tenhou):
    logs = list(read_logs([f"{OTHER[:-2]}{number:02}" for number in range(12)]))
    assert (len(tenhou), len(logs)) == (10, 12)
    assert "not tried" in logs[-1].problem


def test_a_list_of_links_is_fetched_only_if_it_is_named(tenhou, tmp_path):
    (path := tmp_path / "games.txt").write_text(f"# Mine\nhttps://tenhou.net/0/?log={ID}&tw=3\n")
    (stray,) = read_logs([tmp_path], strays=True)
    assert (stray.stray, tenhou) == (True, [])
    assert "name the file itself" in stray.problem
    assert [raw.source for raw in read_logs([path])] == [f"{ID}&tw=3"]


def test_an_unwritable_cache_costs_only_a_warning(tenhou, tmp_path, caplog):
    (tmp_path / "cache").touch()
    assert next(read_logs([ID])).game() == wild_games(25)[0]
    assert "cannot keep" in caplog.text


def test_a_file_s_name_gives_the_seat_and_is_never_fetched(tenhou, tmp_path):
    (path := tmp_path / f"{SCRAMBLED}&tw=1.mjlog").write_text(write_mjlog(wild_games(25)[0]))
    header = next(read_logs([path])).game().header
    assert (header.log_id, header.seat, str(header.date)) == (ID, 1, "2012-09-03 06:00:00")
    with pytest.raises(MachiyomiError, match="no such file"):
        read_logs([path.name])
    assert tenhou == []


def test_other_links_say_what_to_do(tenhou):
    (raw,) = read_logs(["https://mahjongsoul.game.yo-star.com/?paipu=260101-0123abcd_a1"])
    assert "only after a login" in raw.problem
    with pytest.raises(MachiyomiError, match="not a link to a game on Tenhou"):
        read_logs(["https://tenhou.net/0/?log=2026"])
    assert tenhou == []


def test_an_id_from_before_the_keys_varied():
    assert log_id_in("2009061806gm-00a1-0000-x000000000000") == "2009061806gm-00a1-0000-56789b97"


@pytest.mark.parametrize("line", ["URL={0}", "- [{0}]({0})", "<{0}>", "Last night: {0}."])
def test_a_link_among_other_text_goes_to_its_own_server(tenhou, tmp_path, monkeypatch, line):
    server = os.environ[fetching.SERVER]
    monkeypatch.setenv(fetching.SERVER, f"{server}/elsewhere")
    (path := tmp_path / "games.md").write_text(line.format(f"{server}/0/?log={ID}&tw=3"))
    assert [raw.source for raw in read_logs([path])] == [f"{ID}&tw=3"]
    assert tenhou == [ID]


def test_each_link_on_a_line_is_fetched(tenhou, tmp_path):
    link = os.environ[fetching.SERVER] + "/0/?log="
    (path := tmp_path / "games.md").write_text(f"[One]({link}{ID}&tw=1),[two]({link}{OTHER})")
    assert [raw.source for raw in read_logs([path])] == [f"{ID}&tw=1", OTHER]
