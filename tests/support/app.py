"""The app as a player runs it, and short games for its library."""

import subprocess
import sys
import time
from dataclasses import replace
from functools import cache

import requests

from machiyomi.agent.simple import GreedyAgent, RandomAgent
from machiyomi.app.library import FILE_NAME, Library
from machiyomi.arena.play import play_game
from machiyomi.game.rules import Rules

PATIENCE = 180  # Only a failure waits this long.
NAMES = ("Me", "<img src=x onerror=alert(1)>", "千早 {0}", "'); DROP TABLE games;--")


@cache
def whole_game(seed=0):
    """An East game in which seat 0 plays at random, so that any bundle finds costly mistakes."""
    agents = [RandomAgent(seed), GreedyAgent(), GreedyAgent(), GreedyAgent()]
    return play_game(agents, seed, Rules(winds=1), NAMES)


def short_game(seed=0, hands=2, **changes):
    game = whole_game(seed)
    return replace(game, hands=game.hands[:hands], final_scores=None, **changes)


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result


def command(home, *options):
    return [sys.executable, "-m", "machiyomi", "app", "--home", str(home), "--no-browser", *options]


class RunningApp:
    def __init__(self, home, **popen):
        self.home, self._popen = home, popen
        self._start()
        self.library = Library(home / FILE_NAME)

    def _start(self):
        self.process = subprocess.Popen(
            command(self.home), stdout=subprocess.PIPE, text=True, **self._popen
        )
        with self.process.stdout:
            self.address = self.process.stdout.readline().strip()
        assert self.address.startswith("http://127.0.0.1:")

    def kill(self):
        self.process.kill()
        self.process.wait()

    def restart(self):
        self.kill()
        self._start()

    def close(self):
        self.kill()
        self.library.close()

    def empty(self):
        until(lambda: self.library.fingerprint)  # The worker has begun.
        self.settle()
        with self.library.database.transaction() as connection:
            for table in ("imports", "games", "watched"):
                connection.execute(f"DELETE FROM {table}")
            connection.execute("DELETE FROM saved WHERE name NOT IN ('address', 'models')")

    def get(self, path, **options):
        return requests.get(self.address + path.lstrip("/"), timeout=PATIENCE, **options)

    def post(self, path, **options):
        return requests.post(self.address + path.lstrip("/"), timeout=PATIENCE, **options)

    def settle(self):
        """Waits until everything is read and analysed."""
        until(lambda: not self.library.imports.waiting())
        until(lambda: not self.library.games.next_to_analyse(0))

    def add(self, text, name="game.mjson"):
        """Gives the game's id."""
        reply = self.post("/imports/file", params={"name": name}, data=text.encode())
        reply.raise_for_status()
        self.settle()
        return self.library.imports.get(int(reply.json()["address"].split("/")[-1])).last_game
