"""Times the app as a player meets it, beside its targets.

python benchmarks/app.py LOGS [--games 1000] [--drops 5] [--moves 40] [--warm]

The first start compiles into an empty cache, unless --warm. All the games are imported, but only
those that the import leaves time for are analysed: the rest of the library gets copies of their
analyses, which weigh as much.
"""

import argparse
import io
import os
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from typing import Any

import psutil
import requests

from machiyomi.app.library import FILE_NAME, Library
from machiyomi.crawler.collections import read_logs

PAGE = {"Accept": "text/html"}
HAND = "234m 0567p 3468s 11z"
DRAWS = ("1m", "5m", "9m", "2p", "8p", "2s", "5s", "7s", "1z", "5z")
COPYING = (
    """UPDATE games SET analysed = revision, (cost, mistakes, record) =
       (SELECT cost, mistakes, record FROM games WHERE id = :model) WHERE id = :game""",
    "REPLACE INTO reviews SELECT :game, made_with, data FROM reviews WHERE game = :model",
    "INSERT INTO pictures SELECT :game, hand, step, data FROM pictures WHERE game = :model",
)


class App:
    def __init__(self, home: Path, environment: dict[str, str]) -> None:
        began = time.perf_counter()
        command = [sys.executable, "-m", "machiyomi", "app", "--no-browser", "--home", str(home)]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment)
        assert self.process.stdout
        self.address = self.process.stdout.readline().strip().rstrip("/")
        self.session = requests.Session()
        self.ask("GET", "/")
        self.first_page = time.perf_counter() - began
        self.library = Library(home / FILE_NAME)
        self.most_bytes = 0

    def close(self) -> None:
        self.process.terminate()
        self.process.wait()
        self.library.close()

    def ask(self, method: str, path: str, **options: Any) -> requests.Response:
        reply = self.session.request(method, self.address + path, timeout=600, **options)
        reply.raise_for_status()
        return reply

    def wait_for(self, path: str) -> None:
        while 'id="waiting"' in self.ask("GET", path, headers=PAGE).text:
            time.sleep(0.05)

    def upload(self, name: str, data: bytes) -> str:
        return str(
            self.ask("POST", "/imports/file", params={"name": name}, data=data).json()["address"]
        )

    def note_memory(self) -> None:
        server = psutil.Process(self.process.pid)
        used = sum(each.memory_info().rss for each in (server, *server.children()))
        self.most_bytes = max(self.most_bytes, used)


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def report(name: str, times: list[float], target: float | None = None) -> None:
    figures = f"{1000 * median(times):8.0f} {1000 * max(times):8.0f} {len(times):5}"
    print(f"{name:44}{figures}" + (f" {1000 * target:8.0f}" if target else ""), flush=True)


def moves(app: App) -> Iterator[tuple[float, int]]:
    """For each move of a player who takes the first option: its time, and the bots' turns in it."""
    while True:
        app.ask("DELETE", "/play/game")
        view = app.ask("POST", "/play/game", params={"level": "standard"}).json()
        while view["options"]:
            began, known = time.perf_counter(), len(view["steps"])
            move = {"moment": view["moment"], "option": 0}
            view = app.ask("POST", "/play/game/move", params=move).json()
            spent = time.perf_counter() - began
            events = [step["event"] for step in view["steps"][known:]]
            yield spent, sum(e["type"] == "dahai" and e["actor"] != view["seat"] for e in events)


@contextmanager
def playing(app: App, name: str) -> Iterator[Callable[[], None]]:
    """Yields a function that makes a move. The times are reported at the end."""
    made, game = [], moves(app)
    yield lambda: made.append(next(game))
    report(f"a bot's turn{name}", [spent / turns for spent, turns in made if turns], 0.05)
    report(f"a move and the bots' replies{name}", [spent for spent, _ in made])


def archive_of(logs: list[bytes]) -> bytes:
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for number, log in enumerate(logs):
            archive.writestr(f"game-{number}&tw=0.log", log)
    return data.getvalue()


def copy_analyses(library: Library) -> int:
    """To the games that wait for one. Gives the number that have their own."""
    entries = library.games.all()
    analysed = [entry.id for entry in entries if entry.cost is not None]
    waiting = [entry.id for entry in entries if entry.cost is None]
    with library.database.transaction() as connection:
        for game, model in zip(waiting, cycle(analysed)):
            for statement in COPYING:
                connection.execute(statement, {"game": game, "model": model})
            library.cards.set_prompts(game, library.cards.of_game(model))
    return len(analysed)


def first_run(app: App, dropped: list[bytes], rest: list[bytes], move_count: int) -> None:
    report("the first page, on the first start", [app.first_page], 2)
    report("then until the bot is ready", [seconds(partial(app.wait_for, "/play/"))])

    def review(name: str, log: bytes) -> float:
        return seconds(lambda: app.wait_for(app.upload(name, log)))

    *own, unknown = dropped
    report("a dropped game, until its review", [review("game&tw=0.log", log) for log in own], 3)
    report("the same, of all four seats", [review("game.log", unknown)], 3)

    def edit(drawn: str) -> None:
        position = {"hand": f"{HAND} {drawn}", "indicator": "3s"}
        assert app.ask("GET", "/position/answer", params=position).json()["moves"]

    report("an edited position", [seconds(partial(edit, drawn)) for drawn in DRAWS], 0.2)
    with playing(app, "") as move:
        for _ in range(move_count):
            move()

    began = time.perf_counter()
    app.upload("games.zip", archive_of(rest))
    with playing(app, ", importing") as move:
        for _ in range(move_count):
            move()
            app.note_memory()
    while app.library.imports.waiting():
        app.note_memory()
        time.sleep(0.2)
    report(f"importing {len(rest):,} games", [time.perf_counter() - began])


def full_library(app: App) -> None:
    report("the first page, on a later start", [app.first_page], 2)
    app.wait_for("/play/")
    count = len(app.library.games.all())
    pages = {"the list": "/", "a search": "/?q=a&sort=cost", "progress": "/progress"}
    for name, path in (pages | {"drills": "/drills", "a review": "/games/1"}).items():
        times = [seconds(partial(app.ask, "GET", path)) for _ in range(5)]
        report(f"{name}, with {count:,} games", times, 1 if name in pages else None)
        app.note_memory()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("logs")
    parser.add_argument("--games", type=int, default=1000)
    parser.add_argument("--drops", type=int, default=5)
    parser.add_argument("--moves", type=int, default=40)
    parser.add_argument("--warm", action="store_true")
    arguments = parser.parse_args()
    logs = [raw.data for raw in islice(read_logs([arguments.logs]), arguments.games)]
    split = arguments.drops + 1

    print(f"{'milliseconds':44}{'median':>8} {'longest':>8} {'count':>5} {'target':>8}")
    with tempfile.TemporaryDirectory() as folder:
        home, environment = Path(folder, "home"), dict(os.environ)
        if not arguments.warm:
            environment["NUMBA_CACHE_DIR"] = str(Path(folder, "compiled"))
        with closing(App(home, environment)) as first:
            first_run(first, logs[:split], logs[split:], arguments.moves)
        with closing(Library(home / FILE_NAME)) as library:
            analysed = copy_analyses(library)
            size = library.database.value("PRAGMA page_count")
            size *= library.database.value("PRAGMA page_size")
        with closing(App(home, environment)) as second:
            full_library(second)
        most = max(first.most_bytes, second.most_bytes)
        print(f"memory of all its processes: at most {most / 1e6:.0f} MB")
        print(f"the library: {size / 1e6:.0f} MB; {analysed} games had an analysis of their own")


if __name__ == "__main__":
    main()
