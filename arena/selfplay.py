"""Self-play that measures things: what moves cost, and which of two agents is the stronger.

Both score a hand by the expected placement at its end, which is far less noisy than a final rank.
"""

from collections.abc import Iterable, Sequence
from random import Random
from typing import NamedTuple

import numpy as np

from machiyomi.agent.interface import Agent
from machiyomi.agent.placement import PLACES
from machiyomi.agent.value_agent import ValueAgent
from machiyomi.agent.values import MoveValue
from machiyomi.arena.lockstep import Seating, play_together
from machiyomi.arena.rollouts import Ending, Rollout, roll_out
from machiyomi.features.arrays import Array
from machiyomi.game.engine import Engine, HandEngine
from machiyomi.game.events import SEATS, Deal, Discard, Move, NoWin, Pass, Riichi, Win
from machiyomi.game.wall import wall

_RIICHI_RATE, _CALL_RATE, _THREAT_RATE, _DISCARD_RATE = 0.8, 0.1, 0.12, 0.04
"""The shares of decisions that are played out, which give each situation about as many."""


class Trials(NamedTuple):
    """A row for each move that was played out. A position's rows are together, the bot's first."""

    game: Array
    position: Array
    situation: Array
    terms: Array
    """Those of its cost, which do not depend on the weights."""
    placement: Array
    """The seat's expected placement once the hand was over."""


def try_moves(agent: ValueAgent, seeds: Sequence[int]) -> Trials:
    """Play a game for each seed, and at some of its decisions play out up to three moves."""
    randoms, taken = [Random(seed) for seed in seeds], []

    def take(_: Agent, batch: Sequence[tuple[Seating[Engine], int]], __: Sequence[Move]) -> None:
        for seating, seat in batch:
            if randoms[seating.tag].random() < _rate(seating.hand, seat):
                taken.append((seating.tag, seat, seating.hand.copy()))

    games = (Seating(Engine(seed), [agent] * 4, game) for game, seed in enumerate(seeds))
    list(play_together(games, watch=take))
    taken.sort(key=lambda each: each[0])
    appraisal, valued = agent.values_by_row([(h.seats[s], h.moves[s]) for _, s, h in taken])
    rows, rollouts = [], []
    for (game, seat, hand), values in zip(taken, valued, strict=True):
        by_row = {row: value for (row, _), value in reversed(values.items())}
        shuffle = randoms[game].getrandbits(64)
        for row in _picked(by_row, next(iter(values))[0], randoms[game]):
            move, tile = by_row[row].move, by_row[row].discard
            declared = type(move) is Riichi and tile is not None
            discard = Discard(seat, tile or 0, tile == hand.seats[seat].drawn) if declared else None
            rows.append(row)
            rollouts.append(Rollout(hand, seat, move, shuffle, discard))
    placements = _placements(agent, roll_out(agent, rollouts))
    position = appraisal.decision[rows]
    return Trials(
        np.array([seeds[game] for game, _, _ in taken])[position],
        position,
        appraisal.situation[rows],
        appraisal.terms()[rows].astype(np.float32),
        placements[np.arange(len(rows)), [each.seat for each in rollouts]],
    )


def hand_match(challenger: Agent, field: ValueAgent, seeds: Sequence[int]) -> Array:
    """For each seed: the placement that `challenger` gains in a game against three of `field`.

    The field plays a game. Each of its hands is then played four more times from the same scores,
    with the challenger in each seat, and the hands' gains are summed.
    """
    games = (Seating(Engine(seed), [field] * 4, game) for game, seed in enumerate(seeds))
    hands = [
        Seating(
            _dealt_again(seeds[each.tag], hand[0], each.engine),
            [challenger if other == seat else field for other in SEATS],
            (each.tag, seat),
        )
        for each in play_together(games)
        for hand in each.engine.game().hands
        for seat in SEATS
    ]
    list(play_together(hands))
    game, seat = np.array([each.tag for each in hands]).T
    placements = _placements(field, [Ending.of(each.engine) for each in hands])
    # Four equal agents would share 1 + 2 + 3 + 4.
    return np.bincount(game, 2.5 - placements[np.arange(len(hands)), seat]) / 4


def _dealt_again(seed: int, deal: object, engine: Engine) -> HandEngine:
    assert isinstance(deal, Deal)
    counters = deal.round, deal.honba
    return HandEngine(wall(seed, *counters), *counters, deal.sticks, deal.scores, engine.rules)


def _rate(hand: HandEngine, seat: int) -> float:
    types = set(map(type, hand.moves[seat]))
    if len(hand.moves[seat]) == 1 or types & {Win, NoWin} or hand.table.declaring == seat:
        return 0
    if Riichi in types or Pass in types:
        return _RIICHI_RATE if Riichi in types else _CALL_RATE
    return _THREAT_RATE if any(hand.table.riichi) else _DISCARD_RATE


def _picked(values: dict[int, MoveValue], best: int, random: Random) -> Iterable[int]:
    """The best move, a plausible rival, and any other: near-ties and blunders both need a price."""
    others = sorted(values.keys() - {best})
    # Where there is a riichi or a call to choose, the rival is on the other side of that choice.
    rivals = [row for row in others if type(values[row].move) is not type(values[best].move)]
    if not (rivals := rivals or others):
        return [best]
    (rival,) = random.choices(rivals, [values[row].preference ** 0.7 + 1e-9 for row in rivals])
    others.remove(rival)
    return [best, rival, *random.sample(others, min(len(others), 1))]


def _placements(agent: ValueAgent, endings: Sequence[Ending]) -> Array:
    """(endings, 4) in South games."""
    rounds = np.array([each.following[0] if each.following else -1 for each in endings])
    scores, sticks = np.array([e.scores for e in endings]), np.array([e.sticks for e in endings])
    chances = agent.placement.ranks_batch(scores, rounds, sticks, np.full(len(endings), 2))
    placements: Array = chances @ PLACES
    return placements
