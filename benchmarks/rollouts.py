"""The speed of level `search`, and how like real play its worlds and roll-outs are.

python benchmarks/rollouts.py [LOGS] [--games 8] [--bundle B] [--iterations 1000]

It takes every seventh discard of the games in LOGS, or else of simulated games. Speeds are in CPU
time. Intervals are 95%, over games.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from random import Random
from time import monotonic, process_time

import numpy as np

from machiyomi.agent.bundle import load_bundle
from machiyomi.agent.lookahead.agent import SearchAgent
from machiyomi.agent.lookahead.records import NOBODY
from machiyomi.agent.lookahead.worlds import NoWorldError, Worlds
from machiyomi.agent.simple import GreedyAgent
from machiyomi.arena.play import play_game
from machiyomi.arena.simulate import simulated_game
from machiyomi.crawler.collections import read_logs
from machiyomi.game.events import Discard, Win
from machiyomi.game.record import Game
from machiyomi.game.replay import Replay, replayed, replays
from machiyomi.game.seat import Seat
from machiyomi.game.table import OTHERS
from machiyomi.game.tiles import KIND_OF

WORLDS, STRIDE, TIME_LIMIT = 30, 7, 0.1
Figures = dict[str, list[float]]


def decisions(game: Game) -> Iterator[tuple[Replay, Replay, Discard]]:
    """The hand so far, the hand as it ended, and the discard that came next."""
    discards = 0
    for hand, (replay, events) in zip(game.hands, replays(game), strict=True):
        ended = replayed(hand, game.rules)
        for event in events:
            if type(event) is Discard and not replay.table.riichi[event.seat]:
                discards += 1
                if discards % STRIDE == 0:
                    yield replay, ended, event
            replay.apply(event)


def compare(
    agent: SearchAgent, now: Replay, ended: Replay, discard: Discard, figures: Figures
) -> None:
    me, rng = discard.seat, Random(len(now.table.history))
    threats = agent.threats(now.seats[me])
    play = KIND_OF[discard.tile], now.table.declaring == me
    worlds = Worlds(now.seats[me], threats)
    started = process_time()
    drawn = [worlds.draw(rng) for _ in range(WORLDS)]
    halfway = process_time()
    for world in drawn:
        worlds.roll_out(world, *play)
    figures["µs a roll-out"].append(1e6 * (process_time() - halfway) / WORLDS)
    figures["µs a world"].append(1e6 * (halfway - started) / WORLDS)

    def note(source: str, winner: int, loser: int, riichi: int, opened: int, won: float) -> None:
        outcome = {
            "the seat wins": winner == me,
            "the seat deals in": loser == me,
            "nobody wins": winner == NOBODY,
            "seats in riichi at the end": riichi,
            "open seats at the end": opened,
        }
        for name, figure in (outcome | ({"the winner's gain": won} if won else {})).items():
            figures[f"{name}, {source}"].append(figure)

    end = worlds.current
    for _ in range(WORLDS):
        world = worlds.draw(rng)
        figures["an opponent's shanten, rolled"] += [end.players[s]["shanten"] for s in OTHERS[me]]
        worlds.roll_out(world, *play)
        seats, winner = end.players, end.winner
        won = 0 if winner == NOBODY else seats["score"][winner] - now.table.scores[winner]
        note("rolled", winner, end.loser, sum(seats["riichi"] > 0), sum(~seats["closed"]), won)
    figures["an opponent's shanten, logged"] += [now.seats[s].shanten for s in OTHERS[me]]
    result, table = ended.results[0], ended.table
    winner, loser, won = NOBODY, NOBODY, 0
    if type(result) is Win:
        winner, loser = result.seat, NOBODY if result.source == result.seat else result.source
        won = ended.closing()[0][winner] - now.table.scores[winner]
    note("logged", winner, loser, sum(table.riichi), 4 - sum(table.closed), won)


def search(agent: SearchAgent, timed: SearchAgent, seat: Seat, figures: Figures) -> None:
    moves = seat.legal_moves()
    weights = agent.weigh(seat, moves)
    started = process_time()
    verdict = agent.verdict(seat, moves)
    spent = process_time() - started
    figures["ms a decision"].append(1000 * spent)
    figures["share searched"].append(bool(verdict.placements))
    figures["share overruled"].append(weights[verdict.move] < max(weights.values()))
    if verdict.placements:
        figures["iterations a search"].append(verdict.iterations)
        figures["iterations a second"].append(verdict.iterations / spent)
        if len(figures["iterations a search"]) <= 3:
            started = monotonic()
            timed.choose(seat, moves)
            figures["time"].append((monotonic() - started) / TIME_LIMIT)


def microseconds(work: Callable[[], int]) -> float:
    started = process_time()
    count = work()
    return 1e6 * (process_time() - started) / count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("logs", type=Path, nargs="?")
    parser.add_argument("--games", type=int, default=8)
    parser.add_argument("--bundle", type=Path)
    parser.add_argument("--iterations", type=int, default=1000, help="0 leaves out the searches")
    arguments = parser.parse_args()
    games = (simulated_game(0, number) for number in range(arguments.games))
    if arguments.logs:
        games = (log.game() for log in islice(read_logs([arguments.logs]), arguments.games))
    bundle = load_bundle(arguments.bundle)
    agent = SearchAgent(bundle, arguments.iterations)
    timed = SearchAgent(bundle, seconds=TIME_LIMIT)

    by_game: Figures = defaultdict(list)
    times, positions, failures = [], 0, 0
    for game in games:
        figures: Figures = defaultdict(list)
        for now, ended, discard in decisions(game):
            positions += 1
            try:
                compare(agent, now, ended, discard, figures)
            except NoWorldError:
                failures += 1
            if arguments.iterations:
                search(agent, timed, now.seats[discard.seat], figures)
        times += figures.pop("time", [])
        for name, values in figures.items():
            by_game[name].append(float(np.mean(values)))

    print(f"{positions:,} positions of {arguments.games} games; no world was found in {failures}")
    for name, means in sorted(by_game.items()):
        error = 1.96 * np.std(means, ddof=1) / np.sqrt(len(means))
        print(f"{name}: {np.mean(means):,.3f} +- {error:,.3f}")
    rollout = np.mean(by_game["µs a roll-out"])
    hand = microseconds(lambda: len(play_game([GreedyAgent()] * 4, 0).hands))
    print(f"{1e6 / rollout:,.0f} roll-outs a second; {hand / rollout:,.0f} for a greedy arena hand")
    if times:
        print(f"Slowest of {len(times)} searches limited to {TIME_LIMIT} s: {max(times):.3f} of it")


if __name__ == "__main__":
    main()
