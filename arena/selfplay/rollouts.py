"""What a move leads to: the rest of its hand, played out by agents on a reshuffled wall."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from machiyomi.agent.interface import Agent, choose_batch
from machiyomi.arena.lockstep import WIDTH, Seating, Watcher, play_together
from machiyomi.game.engine import HandEngine
from machiyomi.game.events import Discard, Move, NoWin, Scores, Win


class Rollout(NamedTuple):
    """Roll-outs of one position with one `seed` have the same wall, whatever their moves."""

    position: HandEngine
    """It is left as it is. Take it from a game in play with `copy`."""
    seat: int
    move: Move
    seed: int
    discard: Discard | None = None
    """After `Riichi`; None leaves it to the agent."""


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
        if discard:
            hand.step({seat: discard})
        yield Seating(hand, [agent] * 4, number)
