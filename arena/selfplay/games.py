"""Self-play that measures things: what moves cost, and which of two agents is the stronger.

Both score a hand by the expected placement at its end, which is far less noisy than a final rank.
"""

from collections.abc import Iterable, Sequence
from random import Random
from typing import NamedTuple

import numpy as np

from machiyomi.agent.interface import Agent, choose_batch
from machiyomi.agent.placement import PLACES
from machiyomi.agent.value_agent import ValueAgent
from machiyomi.agent.values import MoveValue
from machiyomi.arena.lockstep import Seating, play_together
from machiyomi.arena.selfplay.rollouts import Ending, Rollout, roll_out
from machiyomi.features.arrays import Array
from machiyomi.game.engine import Engine, HandEngine
from machiyomi.game.events import SEATS, Discard, Move, NoWin, Pass, Riichi, Win

_RIICHI_RATE, _CALL_RATE, _THREAT_RATE, _DISCARD_RATE = 0.35, 0.13, 0.1, 0.06
"""The shares of decisions that are played out, highest where decisions are rare."""
_HORIZON = 15
"""Tiles drawn, or about four turns, before the networks value a roll-out."""


class Trials(NamedTuple):
    """A row for each move that was played out. A position's rows are together, the bot's first."""

    game: Array
    position: Array
    situation: Array
    terms: Array
    """Those of its cost, which do not depend on the weights."""
    placement: Array
    """The seat's expected placement once the hand was over."""
    early: Array
    """The same at its first choice past the horizon, if it had one. It is far less noisy."""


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
            rows.append(row)
            rollouts.append(rollout_of(hand, seat, by_row[row], shuffle))
    position = appraisal.decision[rows]
    return Trials(
        np.array([seeds[game] for game, _, _ in taken])[position],
        position,
        appraisal.situation[rows],
        appraisal.terms()[rows].astype(np.float32),
        *_played_out(agent, rollouts),
    )


def hand_match(challenger: Agent, field: ValueAgent, seeds: Sequence[int]) -> Array:
    """For each seed: the placement that `challenger` gains in a game against three of `field`.

    The field plays a game. Wherever the challenger would first have moved otherwise in a hand, it
    takes that seat and the hand is finished again. The gains are averaged over the four seats.
    """
    forks: dict[tuple[HandEngine, int], Seating[HandEngine]] = {}

    def fork(_: Agent, batch: Sequence[tuple[Seating[Engine], int]], moves: Sequence[Move]) -> None:
        pairs = zip(batch, moves, strict=True)
        alike = [(each, s, move) for (each, s), move in pairs if (each.hand, s) not in forks]
        decisions = [(each.hand.seats[s], each.hand.moves[s]) for each, s, _ in alike]
        for (each, seat, move), own in zip(alike, choose_batch(challenger, decisions), strict=True):
            if own != move:
                agents = [challenger if other == seat else field for other in SEATS]
                forks[each.hand, seat] = Seating(each.hand.copy(), agents, each.tag)

    games = (Seating(Engine(seed), [field] * 4, game) for game, seed in enumerate(seeds))
    list(play_together(games, watch=fork))
    if not list(play_together(forks.values())):
        return np.zeros(len(seeds))
    seats = [seat for _, seat in forks]
    gains = placements_after(field, [Ending.of(hand) for hand, _ in forks], seats)
    gains -= placements_after(field, [Ending.of(each.engine) for each in forks.values()], seats)
    return np.bincount([each.tag for each in forks.values()], gains, len(seeds)) / 4


def rollout_of(hand: HandEngine, seat: int, value: MoveValue, seed: int) -> Rollout:
    """A riichi brings the discard that it was valued with."""
    if type(value.move) is not Riichi or (tile := value.discard) is None:
        return Rollout(hand, seat, value.move, seed)
    discard = Discard(seat, tile, tile == hand.seats[seat].drawn)
    return Rollout(hand, seat, value.move, seed, discard)


def placements_after(agent: ValueAgent, endings: Sequence[Ending], seats: Sequence[int]) -> Array:
    """Of one seat after each ending, in South games."""
    rounds = np.array([each.following[0] if each.following else -1 for each in endings])
    scores, sticks = np.array([e.scores for e in endings]), np.array([e.sticks for e in endings])
    chances = agent.placement.ranks_batch(scores, rounds, sticks, np.full(len(endings), 2))
    placements: Array = chances[np.arange(len(endings)), seats] @ PLACES
    return placements


def _played_out(agent: ValueAgent, rollouts: Sequence[Rollout]) -> tuple[Array, Array]:
    """`Trials.placement` and `Trials.early`."""
    early = np.full(len(rollouts), np.nan)

    def value(_: Agent, batch: Sequence[tuple[Seating[HandEngine], int]], __: object) -> None:
        due = {
            each.tag: (each.hand.seats[seat], each.hand.moves[seat])
            for each, seat in batch
            if seat == rollouts[each.tag].seat
            and rollouts[each.tag].position.table.tiles_left - each.hand.table.tiles_left
            >= _HORIZON
            and np.isnan(early[each.tag])
        }
        if due:
            early[list(due)] = agent.expected_losses(list(due.values()))[:, 0]

    endings = roll_out(agent, rollouts, watch=value)
    final = placements_after(agent, endings, [each.seat for each in rollouts])
    return final, np.where(np.isnan(early), final, early)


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
