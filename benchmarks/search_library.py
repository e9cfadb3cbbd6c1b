"""What alpha-beta saves, how deep and how punctual the timed searches are, and what deals cost.

python benchmarks/search_library.py
"""

from collections.abc import Callable
from functools import partial
from random import Random
from statistics import median
from time import perf_counter, process_time
from timeit import repeat
from typing import Any

from machiyomi.search.connect4 import ConnectFour, scoreboard
from machiyomi.search.deals import Deals, Hand
from machiyomi.search.kalah import Kalah, store_lead
from machiyomi.search.mcts import mcts
from machiyomi.search.minimax import alphabeta, minimax
from machiyomi.search.state import State

GAMES: list[tuple[str, State[int], Callable[[Any], float], int]] = [
    ("Connect Four", ConnectFour(), scoreboard, 5),
    ("Kalah", Kalah(), store_lead, 4),
]


def opening(state: State[int], seed: int) -> State[int]:
    rng = Random(seed)
    for _ in range(6):
        state = state.play(rng.choice(state.moves()))
    return state


def spread(values: list[float], digits: int = 1) -> str:
    return f"{median(values):.{digits}f} ({min(values):.{digits}f} to {max(values):.{digits}f})"


def cpu_seconds(work: Callable[[], object], number: int) -> list[float]:
    return [total / number for total in repeat(work, timer=process_time, repeat=5, number=number)]


def pruning() -> None:
    for name, start, evaluate, depth in GAMES:
        ratios = []
        for seed in range(20):
            plain = minimax(opening(start, seed), evaluate, depth=depth)
            pruned = alphabeta(opening(start, seed), evaluate, depth=depth)
            assert (plain.move, plain.value) == (pruned.move, pruned.value)
            ratios.append(plain.nodes / pruned.nodes)
        print(f"{name}, depth {depth}: minimax visits {spread(ratios)} times alpha-beta's nodes")


def timed() -> None:
    for name, start, evaluate, _ in GAMES:
        depths: list[float] = []
        expert, tree = [], []
        for seed in range(3):
            began = perf_counter()
            depths.append(alphabeta(opening(start, seed), evaluate, seconds=1.2).depth)
            between = perf_counter()
            mcts(opening(start, seed), seconds=0.5)
            expert.append((between - began) / 1.2)
            tree.append((perf_counter() - between) / 0.5)
        print(
            f"{name}: the expert reaches depth {spread(depths, 0)}; time taken over time allowed "
            f"is {spread(expert, 3)} for alpha-beta and {spread(tree, 3)} for MCTS"
        )


def deals() -> None:
    rng = Random(0)
    tiles = rng.sample([tile // 4 for tile in range(136)], 95)
    unseen = [tiles.count(kind) for kind in range(34)]
    shuffle = median(cpu_seconds(partial(rng.shuffle, tiles), 200))
    print(f"Shuffling the 95 tiles takes {shuffle * 1e6:.0f} us")
    for name, hands in {
        "no constraint": [Hand(13)] * 3,
        "8 kinds barred from each hand": [Hand(13, rng.sample(range(34), 8)) for _ in range(3)],
        "at most 2 of any kind": [Hand(13, limits=dict.fromkeys(range(34), 2))] * 3,
    }.items():
        build = partial(Deals, unseen, [*hands, Hand(56)])
        counting = [seconds * 1e3 for seconds in cpu_seconds(build, 1)]
        sampling = [seconds / shuffle for seconds in cpu_seconds(partial(build().sample, rng), 200)]
        print(f"{name}: counted in {spread(counting)} ms, a sample is {spread(sampling)} shuffles")


if __name__ == "__main__":
    print("Each figure is a median (least to greatest).")
    pruning()
    timed()
    deals()
