"""`machiyomi app` as a process: who is let in, and what survives."""

import socket
import subprocess
import sys
import zipfile
from contextlib import contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit

import psutil
import pytest
from golden.probes import BUNDLES

from machiyomi.app.library.imports import LARGEST_UPLOAD
from machiyomi.game.mjai import write_mjai
from support.app import PATIENCE, command, short_game, until


def test_the_pages_import_no_compiled_code():
    code = "import sys, machiyomi.cli.main, machiyomi.app.launch; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_it_listens_on_loopback_alone(app):
    sockets = psutil.Process(app.process.pid).net_connections()
    assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.com"},
        {"Origin": "https://example.com"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_another_site_changes_nothing_and_reads_nothing(app, headers):
    assert app.post("/settings", data={"names": "Them"}, headers=headers).status_code == 403
    assert app.get("/games/list", headers=headers).status_code == 403
    assert app.library.settings.names == ()


def test_a_link_from_another_site_does_not_start_to_play_on(app):
    def follow(site):
        headers = {"Sec-Fetch-Site": site, "Sec-Fetch-Dest": "document", "Accept": "text/html"}
        return app.get("/play/?game=1&hand=0&step=1&seat=0", headers=headers, allow_redirects=False)

    assert follow("cross-site").headers["Location"] == "/games/1"
    assert follow("same-origin").status_code == 200


@pytest.mark.parametrize("path", ["/games/x", "/position/?game=1&hand=0&step=1&seat=0"])
def test_a_stale_address_is_explained_in_the_players_language(app, path):
    assert not app.get(path, headers={"Accept-Language": "ja"}).json()["error"].isascii()


def test_an_upload_that_is_too_large_is_refused_before_it_is_sent(app):
    connection = HTTPConnection(urlsplit(app.address).netloc, timeout=PATIENCE)
    connection.request("POST", "/imports/file", headers={"Content-Length": LARGEST_UPLOAD + 1})

    assert connection.getresponse().status == 413
    connection.close()
    assert list(app.home.glob("inbox/*")) == []


def test_an_upload_that_breaks_off_leaves_nothing(app):
    address = urlsplit(app.address)
    with socket.create_connection((address.hostname, address.port)) as connection:
        head = (
            f"POST /imports/file HTTP/1.1\r\nHost: {address.netloc}\r\nContent-Length: 99\r\n\r\n"
        )
        connection.sendall(head.encode() + b"<mjloggm")
        until(lambda: list(app.home.glob("inbox/*")))

    until(lambda: not list(app.home.glob("inbox/*")))
    assert app.library.database.value("SELECT count(*) FROM imports") == 0


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/games/1", 404),
        (f"/games/{10**30}", 400),
        ("/games/x/log", 400),
        ("/imports/1", 404),
        ("/drills/other", 404),
        ("/drills/mistakes/next?kind=waits", 404),
        ("/progress?since=soon", 400),
        ("/?page=-1", 400),
        ("/?page=99&sort=x&q=%25", 200),
        ("/static/..%2flibrary%2fschema.sql", 404),
    ],
)
def test_odd_addresses(app, path, status):
    assert app.get(path).status_code == status


def test_a_second_app_on_the_same_home_points_to_the_first(app):
    second = subprocess.run(command(app.home), capture_output=True, text=True, timeout=PATIENCE)

    assert second.returncode == 1
    assert f"already running on {app.home}, at {app.address}" in second.stderr
    assert app.get("/").ok


def test_a_game_that_was_accepted_outlives_a_kill(app):
    address = app.address
    children = psutil.Process(app.process.pid).children()
    for child in children:
        child.suspend()
    reply = app.post("/imports/file", data=write_mjai(short_game(hands=1)).encode())
    for child in children:
        child.kill()
    assert app.library.games.all() == []
    app.restart()
    app.settle()

    assert app.address == address
    assert app.get(reply.json()["address"]).url == f"{address}games/{app.library.games.all()[0].id}"


@pytest.mark.skipif(
    not hasattr(psutil, "RLIMIT_FSIZE"), reason="needs a limit on a running process"
)
def test_a_disk_that_fills_up_is_named_and_the_work_goes_on_after_it(app):
    server, log = psutil.Process(app.process.pid), write_mjai(short_game(hands=1)).encode()
    usual = server.rlimit(psutil.RLIMIT_FSIZE)

    @contextmanager
    def full_for(processes):
        for process in processes:
            process.rlimit(psutil.RLIMIT_FSIZE, (100, usual[1]))
        try:
            yield
        finally:
            for process in processes:
                process.rlimit(psutil.RLIMIT_FSIZE, usual)

    with full_for([server]):
        replies = app.post("/imports/file", data=log), app.post("/settings", data={"names": "Me"})
        assert [reply.status_code for reply in replies] == [507, 507]
        assert "Your library is as it was" in replies[0].json()["error"]
    assert list(app.home.glob("inbox/*")) == []

    with full_for(server.children()):
        app.post("/imports/file", data=log)
        until(lambda: "The work is held up" in app.get("/").text)
    app.settle()
    assert [entry.problem for entry in app.library.games.all()] == [None]


def test_a_bundle_that_cannot_be_used_stops_the_app_and_is_named(tmp_path):
    with zipfile.ZipFile(bundle := tmp_path / "other.zip", "w") as archive:
        archive.writestr("notes.txt", "")

    for path in (bundle, tmp_path / "missing.zip", BUNDLES[2]):
        arguments = command(tmp_path, "--bundle", str(path))
        done = subprocess.run(arguments, capture_output=True, text=True, timeout=PATIENCE)
        assert done.returncode == 1
        assert done.stderr.splitlines()[-1].startswith(f"machiyomi: {path}")
