"""What a move leads to: the rest of its hand, played out by agents on a reshuffled wall."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from machiyomi.agent.interface import Agent, choose_batch
from machiyomi.agent.lockstep import WIDTH, Seating, Watcher, follow_with, play_together
from machiyomi.agent.placement import PLACES, PlacementModel
from machiyomi.features.arrays import Array
from machiyomi.game.engine import HandEngine
from machiyomi.game.events import Move, NoWin, Scores, Win
from machiyomi.game.tiles import Tile


class Rollout(NamedTuple):
    """Roll-outs of one position with one `seed` have the same wall, whatever their moves."""

    position: HandEngine
    """It is left as it is. Take it from a game in play with `copy`."""
    seat: int
    move: Move
    seed: int
    discard: Tile | None = None
    """After a riichi, chi or pon; None leaves it to the agent."""


class Ending(NamedTuple):
    results: tuple[Win | NoWin, ...]
    scores: Scores
    """Once the hand is paid. Sticks that are left over are not in them, even at a game's end."""
    sticks: int
    following: tuple[int, int] | None
    """The next hand's round and honba, or None if the game is over. Its dealer is `round % 4`."""

    @classmethod
    def of(cls, hand: HandEngine) -> "Ending":
        return cls(tuple(hand.results), *hand.closing(), hand.following())


def placements_after(
    placement: PlacementModel, endings: Sequence[Ending], seats: Sequence[int]
) -> Array:
    """Of one seat after each ending, in South games."""
    rounds = np.array([each.following[0] if each.following else -1 for each in endings])
    scores, sticks = np.array([e.scores for e in endings]), np.array([e.sticks for e in endings])
    chances = placement.ranks_batch(scores, rounds, sticks)
    placements: Array = chances[np.arange(len(endings)), seats] @ PLACES
    return placements


def roll_out(
    agent: Agent,
    rollouts: Iterable[Rollout],
    width: int = WIDTH,
    watch: Watcher[HandEngine] | None = None,
) -> list[Ending]:
    """The ending of each, with `agent` in all four seats. Every seat keeps its true tiles.

    `watch` sees a roll-out's number as its seating's `tag`.
    """
    endings = {}
    for seating in play_together(_started(agent, list(rollouts)), width, watch):
        endings[seating.tag] = Ending.of(seating.engine)
    return [endings[number] for number in range(len(endings))]


def _started(agent: Agent, rollouts: Sequence[Rollout]) -> Iterator[Seating[HandEngine]]:
    # Other seats that may claim the same tile decide once for all of a position's roll-outs.
    rivals = dict.fromkeys(
        (each.position, seat)
        for each in rollouts
        for seat in each.position.moves
        if seat != each.seat
    )
    decisions = [(hand.seats[seat], hand.moves[seat]) for hand, seat in rivals]
    claims = dict(zip(rivals, choose_batch(agent, decisions) if rivals else (), strict=True))
    for number, (position, seat, move, seed, discard) in enumerate(rollouts):
        hand = position.copy()
        hand.wall.reshuffle(seed)
        others = {other: claims[position, other] for other in position.moves if other != seat}
        hand.step({**others, seat: move})
        follow_with(hand, seat, move, discard)
        yield Seating(hand, [agent] * 4, number)
