"""The agent of level `search`: where moves are close, roll-outs refine the networks' estimates."""

from collections.abc import Generator, Iterable, Sequence
from contextlib import suppress
from math import inf
from random import Random
from time import monotonic
from typing import TypeAlias
from weakref import WeakKeyDictionary
from zlib import crc32

import numpy as np

from machiyomi.agent.bundle import Bundle
from machiyomi.agent.interface import Decision
from machiyomi.agent.listing import Entry
from machiyomi.agent.lockstep import Seating, follow_with, play_together
from machiyomi.agent.lookahead.worlds import Worlds
from machiyomi.agent.objective import PLACEMENT, Objective
from machiyomi.agent.policy import PolicyAgent
from machiyomi.agent.stakes import LOSS
from machiyomi.agent.valuation import Estimates, Values
from machiyomi.agent.value_agent import ValueAgent, best_first
from machiyomi.features.arrays import Array, group_starts
from machiyomi.game.engine import HandEngine
from machiyomi.game.events import NoWin, Win
from machiyomi.game.seat import Seat
from machiyomi.game.tiles import KIND_OF, mask_of

DEFAULT_SECONDS = 1.0
_CLOSE, _MOST_MOVES = 0.004, 3
"""Moves are searched that cost less than this."""
_DOUBT = 0.012
"""The standard deviation of the error in a gap between two close moves."""
_LEAST_NOISE = 0.1
"""That of a rare event, such as a big win, which a few worlds have yet to show."""
_FIRST_WORLDS, _MOST_WORLDS = 2, 32
_TOGETHER = 16
_Search: TypeAlias = Generator[list[tuple[HandEngine, int]], Array, None]
"""Yields hands to play on, each with the searching seat, and is sent their losses."""


class SearchAgent(ValueAgent):
    """A decision ends at the first of `iterations` roll-outs and `seconds`; with neither, after a
    second. Its `values` are those that it plays by."""

    def __init__(
        self,
        bundle: Bundle,
        iterations: int | None = None,
        seconds: float | None = None,
        seed: int = 0,
        objective: Objective = PLACEMENT,
    ) -> None:
        super().__init__(bundle, True, objective)
        self._policy = PolicyAgent(bundle)
        self._iterations, self._seed = iterations or inf, seed
        self._seconds = seconds or (inf if iterations else DEFAULT_SECONDS)
        self._searched: WeakKeyDictionary[Seat, tuple[object, dict[int, Array]]] = (
            WeakKeyDictionary()
        )

    def value(self, decisions: Sequence[Decision], estimates: Estimates) -> Values:
        values = super().value(decisions, estimates)
        first = group_starts(estimates.forecast.candidates.decision)
        ranked, due = best_first(decisions, values), []
        for (seat, moves), start, entries in zip(decisions, first, ranked, strict=True):
            # One search serves all that is asked of a moment, and the discard after a riichi.
            moment = len(seat.table.history), seat.table.tiles_left
            if self._searched.get(seat, (None,))[0] != moment:
                errors: dict[int, Array] = {}
                self._searched[seat] = moment, errors
                may_finish = any(type(move) in (Win, NoWin) for move in moves)
                if not may_finish and (close := _close(entries, values)):
                    rows = [each.row for each in close]
                    hands = values.measures[rows] - estimates.danger[rows]
                    by_place = {each.row - start: each for each in close}
                    due.append(self._search(seat, by_place, hands, errors))
        # Searches share their batches, unless each has a clock to keep.
        width = _TOGETHER if self._seconds == inf else 1
        for at in range(0, len(due), width):
            self._run(due[at : at + width])
        for (seat, _), start in zip(decisions, first, strict=True):
            for place, error in self._searched[seat][1].items():
                values.measures[start + place] += error
        return values

    def _run(self, searches: Sequence[_Search]) -> None:
        asked = {search: next(search, None) for search in searches}
        while waiting := {search: some for search, some in asked.items() if some is not None}:
            hands = [each for some in waiting.values() for each in some]
            losses = self._play_on(hands)
            parts = np.split(losses, np.cumsum([len(some) for some in waiting.values()]))
            asked = {}
            for search, part in zip(waiting, parts, strict=False):
                with suppress(StopIteration):
                    asked[search] = search.send(part)

    def _play_on(self, hands: Sequence[tuple[HandEngine, int]]) -> Array:
        """(hands, 2): the given seat's expected `PLACE` and `LOSS`, at its next draw."""
        list(play_together(Seating(hand, [self._policy] * 4, pause=me) for hand, me in hands))
        losses, leaves = np.zeros((len(hands), 2)), {}
        for row, (hand, me) in enumerate(hands):
            if hand.results:
                places = self.placement.after(hand.table, hand.results)[me]
                score = np.array(hand.closing()[0][me])
                losses[row] = self.stakes.measures(places, score, hand.table.rules)
            else:
                leaves[row] = hand.seats[me], hand.moves[me]
        if leaves:
            losses[list(leaves)] = self.expectations(list(leaves.values()))
        return losses

    def _search(
        self, seat: Seat, close: dict[int, Entry], estimates: Array, errors: dict[int, Array]
    ) -> _Search:
        """Fills in `errors`, to be added to the values. Every move meets the same worlds, so
        most luck cancels."""
        started = monotonic()
        worlds = Worlds(seat, self.threats(seat))
        random = Random(crc32(b"%d" % self._seed + b"".join(seat.table.rivers) + seat.counts))
        # The risk of each tile itself is known, so only worlds in which all of them pass count.
        thrown = mask_of(
            KIND_OF[each.discard] for each in close.values() if each.discard is not None
        )
        outcomes, drawn, count = [], 0, float(_FIRST_WORLDS)
        while (count := int(min(count, self._iterations / len(close) - drawn))) > 0:
            drawn, began = drawn + count, monotonic()
            some = filter(None, [worlds.draw(random) for _ in range(count)])
            losses = yield [
                (_played(world, seat.index, entry), seat.index)
                for world in some
                if not any(
                    o.waits & thrown for o in world.seats if o.index != seat.index and not o.furiten
                )
                for entry in close.values()
            ]
            outcomes.append(losses.reshape(-1, len(close), 2))
            now = monotonic()
            in_time = (started + self._seconds - now) / max(now - began, 1e-9) * count
            count = min(4 * count, _MOST_WORLDS, in_time)
        gaps = np.concatenate([np.zeros((0, *estimates.shape)), *outcomes]) - estimates
        if len(gaps) < 2:
            return
        gaps -= gaps.mean(1, keepdims=True)
        noise = (gaps.var(0, ddof=1).mean(0) + _LEAST_NOISE**2 / len(gaps)) / len(gaps)
        prior = _DOUBT**2 / 2 * (1 - 1 / len(close))
        errors.update(zip(close, gaps.mean(0) * prior / (prior + noise), strict=True))


def _close(entries: Iterable[Entry], values: Values) -> list[Entry]:
    """The moves worth searching, from all that play on. None, if the decision is clear."""
    whole, loss = [each for each in entries if each.part > 0.5], values.measures[:, LOSS]
    close = [each for each in whole if loss[each.row] < loss[whole[0].row] + _CLOSE]
    return close[:_MOST_MOVES] if len(close) > 1 else []


def _played(world: HandEngine, me: int, entry: Entry) -> HandEngine:
    hand = world.copy()
    hand.step({me: entry.move})
    follow_with(hand, me, entry.move, entry.discard)
    return hand
