"""`machiyomi crawl` against a real HTTP server on loopback."""

import gzip
import itertools
import logging
import sqlite3
import subprocess
import sys
import threading
import time
import zipfile
from contextlib import closing, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from typer.testing import CliRunner

from machiyomi.cli.main import app
from machiyomi.crawler.client import RETRIES, Client
from machiyomi.crawler.collections import read_logs
from machiyomi.crawler.crawl import FAILURES_IN_A_ROW
from machiyomi.crawler.raw import MAX_LOG_BYTES
from machiyomi.game.errors import MachiyomiError
from machiyomi.game.mjlog_writer import write_mjlog
from support.games import simulated_games

RECENT, OLD = "/sc/raw/list.cgi", "/sc/raw/list.cgi?old"
HOURLY, DAILY = "scc2026030910.html.gz", "2026/scc20260101.html.gz"
NEW_SOUTH = [f"2026030910gm-00a9-0000-0000000{n}" for n in (3, 2, 1)]
NEW_EAST, NEW_THREE = "2026030910gm-00e1-0000-00000004", "2026030910gm-00b9-0000-00000005"
OLD_SOUTH = [f"2026010123gm-00a9-0000-0000000{n}" for n in (7, 6)]
ALL = [NEW_EAST, *NEW_SOUTH, *OLD_SOUTH]


def index_page(log_ids):
    line = '10:00 | 30 | 四鳳 | <a href="http://tenhou.net/0/?log={}">牌譜</a> | A(+9)<br>\r\n'
    return gzip.compress("".join(map(line.format, log_ids)).encode())


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        site = self.server
        site.requests.append(self.path)
        site.visits.append((self.client_address, self.headers, time.monotonic()))
        with suppress(ConnectionError):
            if faults := site.faults.get(self.path):
                faults.pop(0)(self)
            elif self.path.startswith("/0/log/?"):
                self.reply(gzip.compress(site.xml), headers={"Content-Encoding": "gzip"})
            elif self.path in (RECENT, OLD):
                names = [name for name in site.pages if ("/" in name) == (self.path == OLD)]
                entries = (f"{{file:'{n}',size:{len(site.pages[n])}}}" for n in names)
                self.reply(f"list([{','.join(entries)}]);".encode())
            else:
                self.reply(site.pages[self.path.removeprefix("/sc/raw/dat/")])

    def reply(self, body=b"", status=200, headers=None):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def drop(self):
        self.close_connection = True

    def cut(self):
        self.reply(self.server.xml[:100], headers={"Content-Length": len(self.server.xml)})
        self.drop()

    def hang(self):
        self.server.hanging.set()
        self.server.finished.wait()
        self.drop()

    def drip(self, start):
        self.wfile.write(start)
        while not self.server.finished.wait(0.05):
            self.wfile.write(b"x")

    def log_message(self, *_):
        pass


class Site(ThreadingHTTPServer):
    def __init__(self, store):
        super().__init__(("127.0.0.1", 0), Handler)
        self.store = store
        self.xml = write_mjlog(simulated_games(1)[0]).encode()
        self.pages = {
            HOURLY: index_page([*NEW_SOUTH, NEW_EAST, NEW_THREE]),
            DAILY: index_page(OLD_SOUTH),
        }
        self.faults, self.requests, self.visits = {}, [], []
        self.hanging, self.finished = threading.Event(), threading.Event()
        url = f"http://127.0.0.1:{self.server_port}"
        self.arguments = ["crawl", "--base-url", url, "--store", str(store), "--pause", "0"]

    def crawl(self, *arguments):
        self.requests.clear()
        self.visits.clear()
        return CliRunner().invoke(app, [*self.arguments, *arguments], catch_exceptions=False)

    def games_asked(self):
        return [path.removeprefix("/0/log/?") for path in self.requests if "/log/" in path]

    def stored(self):
        return {raw.source.rpartition("/")[2]: raw.data for raw in read_logs([self.store])}

    def let_pass(self, minutes):
        with closing(sqlite3.connect(self.store)) as database, database:
            database.execute("UPDATE listings SET asked_at = asked_at - ?", (60 * minutes,))


@pytest.fixture
def site(tmp_path):
    with Site(tmp_path / "logs.db") as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.finished.set()
        server.shutdown()


def test_a_crawl_is_polite_and_its_store_works_as_logs(site):
    result = site.crawl("--pause", "0.02")
    assert (result.exit_code, result.stdout) == (0, "6 fetched; 6 stored, 0 pending, 0 failed\n")
    assert site.games_asked() == ALL
    assert site.stored() == dict.fromkeys(ALL, site.xml)
    addresses, headers, times = zip(*site.visits, strict=True)
    assert len(set(addresses)) == 1
    assert all(h["User-Agent"].startswith("machiyomi/") for h in headers)
    assert all(h["Accept-Encoding"] == "gzip" for h in headers)
    assert all(later - earlier >= 0.02 for earlier, later in itertools.pairwise(times))
    assert not list(site.store.parent.glob("*-wal"))


def test_terms_are_stated_on_the_first_run_only(site, caplog):
    caplog.set_level(logging.INFO, "machiyomi")
    site.crawl("--limit", "1")
    site.crawl("--limit", "1")
    assert caplog.text.count("redistribute") == caplog.text.count("current year") == 1


def test_listings_wait_twenty_minutes_and_unchanged_pages_are_skipped(site):
    site.crawl()
    late = "2026030910gm-00a9-0000-00000009"
    site.pages[HOURLY] = index_page([*NEW_SOUTH, late, NEW_EAST, NEW_THREE])
    site.let_pass(19)
    assert site.crawl().exit_code == 0
    assert site.requests == []
    site.let_pass(1)
    site.crawl()
    assert site.requests == [RECENT, OLD, f"/sc/raw/dat/{HOURLY}", f"/0/log/?{late}"]


@pytest.mark.parametrize(
    ("options", "games", "pages"),
    [
        ("--length east", [NEW_EAST], 2),
        ("--length south --limit 4", [*NEW_SOUTH, OLD_SOUTH[0]], 2),
        ("--limit 2", ALL[:2], 1),
        ("--since 2026-03-09", ALL[:4], 1),
        ("--since 2026-01-01 --until 2026-01-01", OLD_SOUTH, 1),
        ("--until 2025-12-31", [], 0),
    ],
)
def test_filters_and_a_wider_crawl_afterwards(site, options, games, pages):
    site.crawl(*options.split())
    assert site.games_asked() == games
    assert sum("/dat/" in path for path in site.requests) == pages
    site.crawl()
    assert site.games_asked() == [game for game in ALL if game not in games]


def test_ids_and_links_fetch_only_those_games_once(site):
    tournament = "2026010100gm-0009-12345-0123abcd"
    site.crawl(f"https://tenhou.net/0/?log={tournament}&tw=1", tournament)
    assert site.requests == [f"/0/log/?{tournament}"]
    site.crawl(tournament)
    assert site.requests == []
    with pytest.raises(MachiyomiError, match="'nonsense' is not a log id"):
        site.crawl(NEW_EAST, "nonsense")
    assert site.requests == []


def test_a_yearly_index_zip(site, tmp_path):
    with zipfile.ZipFile(path := tmp_path / "scraw2026.zip", "w") as archive:
        archive.writestr(DAILY, index_page(OLD_SOUTH))
        archive.writestr("2026/scc20260309.html", gzip.decompress(index_page([NEW_EAST])))
        archive.writestr("2026/scc20260310.html.gz", index_page(NEW_SOUTH)[:-20])
        archive.writestr("2026/sca20260309.log.gz", index_page(NEW_SOUTH))
    site.crawl("--index", str(path))
    assert site.requests == [f"/0/log/?{game}" for game in (NEW_EAST, *OLD_SOUTH)]
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(MachiyomiError, match=r"scraw2026\.zip: cannot be read"):
        site.crawl("--index", str(path))


FAULTS = {
    "HTTP 404 Not Found": lambda h: h.reply(status=404),
    "HTTP 503 Service Unavailable": lambda h: h.reply(status=503),
    "an HTML page in place of the log": lambda h: h.reply(b"<html>No mjlog <mjloggm></html>"),
    "not an mjlog": lambda h: h.reply(b"INVALID PATH"),
    "empty reply": lambda h: h.reply(),
    "reply cut short": Handler.cut,
    "log cut short": lambda h: h.reply(h.server.xml[:-20]),
    "reply cannot be read": lambda h: h.reply(gzip.compress(h.server.xml)[:-20]),
    "no finished hand": lambda h: h.reply(b"<mjloggm></mjloggm>"),
    "larger than": lambda h: h.reply(b" " * (MAX_LOG_BYTES + 1)),
    "does not replay": lambda h: h.reply(h.server.xml.replace(b'ten="250,250', b'ten="240,260', 1)),
    "a redirect to an address": lambda h: h.reply(status=302, headers={"Location": "/\xff\xfe"}),
    "connection dropped": Handler.drop,
    "timed out": Handler.hang,
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_fault_is_recorded_never_stored_and_retried(site, cause):
    victim = NEW_SOUTH[0]
    site.faults[f"/0/log/?{victim}"] = [FAULTS[cause]] * (RETRIES + 1)
    site.crawl("--timeout", "0.5" if cause == "timed out" else "30")
    assert set(site.stored()) == set(ALL) - {victim}
    assert site.crawl("--status").stdout.startswith(
        f"5 stored, 0 pending, 1 failed\n{victim}: {cause}"
    )
    assert site.requests == []
    site.faults.clear()
    site.crawl()
    assert site.games_asked() == [victim]
    assert site.stored()[victim] == site.xml


@pytest.mark.parametrize("start", [b"X-Slow: ", b"Content-Length: 99999\r\n\r\n"])
def test_a_reply_that_drips_has_a_deadline(site, start):
    site.faults[f"/0/log/?{NEW_EAST}"] = [lambda h: h.drip(b"HTTP/1.1 200 OK\r\n" + start)] * 4
    assert site.crawl(NEW_EAST, "--timeout", "0.3").exit_code == 1
    assert site.crawl("--status").stdout.endswith(f"{NEW_EAST}: timed out\n")


@pytest.mark.parametrize(
    ("damage", "headers"),
    [
        (lambda page: page[:-12], {"Content-Encoding": "gzip"}),
        (lambda page: page[:-12], {}),
        (lambda page: gzip.decompress(page)[:200], {}),
        (lambda _: b"\r\n", {}),
        (lambda _: gzip.compress(b"\r\n"), {"Content-Encoding": "gzip"}),
    ],
    ids=["labelled gzip", "gzip", "text", "CRLF", "gzip of CRLF"],
)
def test_a_page_that_is_not_whole_is_read_again(site, damage, headers):
    body = damage(site.pages[HOURLY])
    site.faults[f"/sc/raw/dat/{HOURLY}"] = [lambda h: h.reply(body, headers=headers)]
    site.crawl()
    assert f"{HOURLY}: " in site.crawl("--status").stdout
    site.crawl()
    assert site.crawl("--status").stdout == "6 stored, 0 pending, 0 failed\n"


def test_an_hour_without_games_is_no_failure(site):
    site.pages = {HOURLY: index_page([])}
    assert site.crawl().exit_code == 0
    assert site.crawl().exit_code == 0
    assert site.requests == []


def test_a_failed_listing_is_reported_until_it_may_be_read_again(site, caplog):
    site.faults = {path: [lambda h: h.reply(status=500)] * 4 for path in (RECENT, OLD)}
    site.crawl()
    caplog.clear()
    assert site.crawl().exit_code == 1
    assert site.requests == []
    assert "failed last time (HTTP 500 Internal Server Error), and may be read" in caplog.text


def test_retries_back_off_and_honour_retry_after(site):
    busy = [Handler.drop, lambda h: h.reply(status=500)]
    busy.append(lambda h: h.reply(status=429, headers={"Retry-After": 1}))
    site.faults[f"/0/log/?{NEW_EAST}"] = busy
    site.crawl(NEW_EAST, "--pause", "0.05")
    times = [visit[2] for visit in site.visits]
    waits = [later - earlier for earlier, later in itertools.pairwise(times)]
    assert all(wait >= least for wait, least in zip(waits, (0.05, 0.1, 1), strict=True))
    assert list(site.stored()) == [NEW_EAST]


def test_redirects_and_unlabelled_gzip(site):
    site.faults[f"/0/log/?{NEW_EAST}"] = [lambda h: h.reply(b"Moved", 302, {"Location": "/x"})]
    site.faults["/x"] = [lambda h: h.reply(gzip.compress(site.xml))]
    site.crawl(NEW_EAST)
    assert site.stored() == {NEW_EAST: site.xml}


def test_a_bad_listing_or_page_is_recorded_and_read_later(site):
    maintenance = [lambda h: h.reply(b"<html>Maintenance</html>")]
    site.faults = {OLD: maintenance[:], f"/sc/raw/dat/{HOURLY}": maintenance[:]}
    assert site.crawl().exit_code == 1
    assert site.crawl("--status").stdout.splitlines()[1:] == [
        f"{OLD}: not a whole listing",
        f"{HOURLY}: not an index page",
    ]
    site.let_pass(20)
    site.crawl()
    assert site.crawl("--status").stdout == "6 stored, 0 pending, 0 failed\n"


def test_a_run_of_failures_stops_the_crawl_with_advice(site):
    games = [f"2026030910gm-00a9-0000-{n:08x}" for n in range(FAILURES_IN_A_ROW + 5)]
    site.faults = {f"/0/log/?{game}": [FAULTS["HTTP 404 Not Found"]] for game in games}
    with pytest.raises(MachiyomiError, match=r"in a row \(the last: HTTP 404.*try again"):
        site.crawl(*games)
    assert site.games_asked() == games[:FAILURES_IN_A_ROW]
    site.faults.clear()
    site.crawl(*games)
    assert set(site.stored()) == set(games)


def test_a_game_that_keeps_failing_rests_until_asked_for(site):
    site.faults[f"/0/log/?{NEW_EAST}"] = [FAULTS["HTTP 404 Not Found"]] * 3
    for _ in range(4):
        site.crawl()
    assert site.requests == []
    site.crawl("--retry-failed")
    assert set(site.stored()) == set(ALL)


def test_a_second_crawler_is_refused_and_a_killed_one_resumes(site):
    site.faults[f"/0/log/?{ALL[3]}"] = [Handler.hang]
    with subprocess.Popen([sys.executable, "-m", "machiyomi", *site.arguments]) as first:
        try:
            assert site.hanging.wait(60)
            with pytest.raises(MachiyomiError, match="another crawler"):
                site.crawl()
            assert site.requests == []
            assert site.crawl("--status").stdout == "3 stored, 3 pending, 0 failed\n"
        finally:
            first.kill()
    assert set(site.stored()) == set(ALL[:3])
    site.crawl()
    assert site.requests == [f"/0/log/?{game}" for game in ALL[3:]]
    assert site.stored() == dict.fromkeys(ALL, site.xml)


def test_another_program_s_database_is_left_alone(site):
    sqlite3.connect(site.store).execute("CREATE TABLE logs (id, log)").connection.close()
    before = site.store.read_bytes()
    with pytest.raises(MachiyomiError, match="is not a machiyomi store"):
        site.crawl()
    assert site.store.read_bytes() == before


def test_only_a_local_server_may_be_hurried():
    with pytest.raises(MachiyomiError, match="at least 1 s"):
        Client("https://example.invalid", pause=0.5, timeout=1)


def test_real_index_pages(site, real_data):
    names = ("scc2021070600.html.gz", "2022/scc20221219.html.gz")
    site.pages = {n: (real_data / "index" / n.rpartition("/")[2]).read_bytes() for n in names}
    assert site.crawl().stdout == "421 fetched; 421 stored, 0 pending, 0 failed\n"


@pytest.mark.parametrize("address", ["127.0.0.1", "ftp://127.0.0.1", "http://[::1"])
def test_a_base_url_that_is_none_is_refused(address):
    with pytest.raises(MachiyomiError, match="not an http or https address"):
        Client(address, pause=1, timeout=1)
