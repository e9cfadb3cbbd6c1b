"""Small samples of games that hold the rare events, simulated or real."""

from dataclasses import replace
from functools import cache
from itertools import islice

from machiyomi.arena.simulate import simulated_game
from machiyomi.crawler.collections import read_logs
from machiyomi.game.events import Call, CallType
from support.games import wild_games


def sample(request):
    """For a fixture whose `params` are "simulated" and "real"."""
    if request.param == "real":
        return real_games(request.getfixturevalue("real_data"))
    return [_varied_game(), *wild_games(25)]


@cache
def _varied_game():
    return simulated_game(0, 0)


@cache
def real_games(real_data):
    odd = [log for log in read_logs([real_data / "logs/odd"]) if "three-player" not in log.source]
    usual = islice(read_logs([real_data / "logs/train/south-11.tar.xz"]), 5)
    return [log.game() for log in (*usual, *odd) if not log.source.endswith(".tsv")]


def telling_hands(games, each=2):
    """One-hand games: the first few hands, and a few with each kind of kan."""
    alone = [replace(g, hands=(hand,), final_scores=None) for g in games for hand in g.hands]
    chosen = alone[: 3 * each]
    for kan in (CallType.DAIMINKAN, CallType.KAKAN, CallType.ANKAN):
        with_kan = (g for g in alone if any(type(e) is Call and e.type is kan for e in g.hands[0]))
        chosen += islice((game for game in with_kan if game not in chosen), each)
    return chosen
