"""A practice server on loopback, and a client's games on it."""

import json
from contextlib import contextmanager

from machiyomi.agent.simple import GreedyAgent
from machiyomi.arena.servers.listen import serving
from machiyomi.arena.servers.practice import Club
from machiyomi.game.rules import Rules
from machiyomi.protocols.client import Client
from machiyomi.protocols.connect import Server, play_games


@contextmanager
def practice_server(dialect, folder, seed=0, patience=20, pace=0):
    """Yields its address, and the list to which it adds each result. East games, greedy bots."""
    results = []

    def report(line):
        results.append(json.loads(line))

    club = Club(lambda _: GreedyAgent(), seed, Rules(winds=1), patience, folder, report, pace)
    with serving(club, dialect) as url:
        yield url, results


def play_on(url, agent, folder, games=1, observer=None, patience=20, **settings):
    results = []
    server = Server(url, patience=patience, **settings)
    play_games(Client(agent, observer), server, games, folder, results.append)
    return results
