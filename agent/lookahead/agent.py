"""The agent of level `search`: the standard agent, overruled when roll-outs clearly disagree."""

from collections.abc import Mapping, Sequence
from math import hypot, log
from random import Random
from statistics import fmean
from time import monotonic
from typing import NamedTuple, Self
from zlib import crc32

from machiyomi.agent.bundle import Models
from machiyomi.agent.lookahead.hands import shanten_lookup
from machiyomi.agent.lookahead.placement import placement_weights
from machiyomi.agent.lookahead.worlds import NoWorldError, Worlds
from machiyomi.agent.standard import StandardAgent
from machiyomi.game.events import Discard, Move, Riichi
from machiyomi.game.hand import acceptance_without, shanten
from machiyomi.game.seat import Seat
from machiyomi.game.tiles import KIND_OF, TERMINALS_AND_HONOURS, Kind
from machiyomi.search.mcts import MoveStats, ismcts

DEFAULT_SECONDS = 1.0
_SURE, _PLAUSIBLE, _MOST_RIVALS = 0.9, 0.08, 3
_RISKY = 0.02
"""From this chance of dealing in, the safest tile is a rival even if the policy shuns it."""
_MARGIN, _MARGIN_A_NAT = 0.005, 0.01
"""A rival must gain this much placement, and more for each factor e by which it is less liked."""
_ERRORS, _FINE = 2.0, 0.002
"""The standard errors by which it must clear that, and one too small to be worth reducing."""
_EXPLORATION = 1.0


class Verdict(NamedTuple):
    move: Move
    placements: dict[Move, float]
    iterations: int = 0


class SearchAgent(StandardAgent):
    """A decision ends at the first of `iterations` and `seconds`; with neither, after a second.

    `weigh` and `discard_preferences` remain the policy's, which `choose` may overrule.
    """

    def __init__(
        self,
        models: Models,
        iterations: int | None = None,
        seconds: float | None = None,
        seed: int = 0,
    ) -> None:
        super().__init__(models)
        self._iterations, self._seed = iterations, seed
        self._seconds = DEFAULT_SECONDS if seconds is None and iterations is None else seconds
        self._last: tuple[object, Verdict] | None = None
        shanten_lookup()  # Built now, off the move clock.
        placement_weights()

    def choose(self, seat: Seat, moves: Sequence[Move]) -> Move:
        return self.verdict(seat, moves).move

    def estimates(self, seat: Seat, moves: Sequence[Move]) -> dict[Move, float]:
        """The expected final placement, 1 to 4, of each move searched; empty if it was clear."""
        return dict(self.verdict(seat, moves).placements)

    def verdict(self, seat: Seat, moves: Sequence[Move]) -> Verdict:
        """The last is remembered, so that `choose` and `estimates` share one search."""
        position = seat, len(seat.table.history), seat.table.tiles_left, tuple(moves)
        if self._last is None or self._last[0] != position:
            self._last = position, self._search(seat, moves)
        return self._last[1]

    def _search(self, seat: Seat, moves: Sequence[Move]) -> Verdict:
        started = monotonic()
        weights = self.weigh(seat, moves)
        favourite = max(moves, key=weights.__getitem__)
        if not (rivals := self._rivals(seat, weights, favourite)):
            return Verdict(favourite, {})
        plays = {move: _play_of(seat, move, weights) for move in (favourite, *rivals)}
        liking = {move: max(weights[move] / weights[favourite], 1e-4) for move in rivals}
        trials = _Trials(Worlds(seat, self.threats(seat)), plays, liking)
        try:
            estimate = ismcts(
                trials.begin,
                iterations=self._iterations,
                seconds=self._seconds and self._seconds - (monotonic() - started),
                seed=crc32(b"%d" % self._seed + b"".join(seat.table.rivers) + seat.counts),
                priors=lambda _: trials.priors,
                exploration=_EXPLORATION,
                until=trials.settled,
            )
        except NoWorldError:
            return Verdict(favourite, {})
        tried = {move: stats for move, stats in estimate.moves.items() if stats.visits}
        if not tried:
            return Verdict(favourite, {})
        surplus = {move: trials.bounds(move, stats)[0] for move, stats in tried.items()}
        best, usual = max(surplus, key=surplus.__getitem__), fmean(trials.baselines)
        placements = {move: min(max(usual - stats.value, 1), 4) for move, stats in tried.items()}
        move = best if surplus[best] > 0 else favourite
        return Verdict(move, {favourite: usual, **placements}, estimate.iterations)

    def _rivals(self, seat: Seat, weights: Mapping[Move, float], favourite: Move) -> Sequence[Move]:
        """The moves worth testing against the policy's. None, if the decision is clear."""
        if not isinstance(favourite, Discard | Riichi) or weights[favourite] >= _SURE:
            return []
        if sum(seat.counts[kind] > 0 for kind in TERMINALS_AND_HONOURS) >= 10:
            return []  # The roll-outs do not know thirteen orphans.
        risks = self.threats(seat).ron.sum(0)
        liked = [m for m, weight in weights.items() if weight and isinstance(m, Discard | Riichi)]
        liked.sort(key=lambda move: -weights[move])
        risk = {move: risks[_play_of(seat, move, weights)[0]] for move in liked}
        if shanten(seat.counts) >= 3 and max(risk.values()) < _RISKY:
            return []  # So far from a win or a threat, noise drowns every difference.
        rivals = [m for m in liked if m != favourite and weights[m] >= _PLAUSIBLE][:_MOST_RIVALS]
        safest = min(liked, key=risk.__getitem__)
        if min(risk[move] for move in (favourite, *rivals)) >= _RISKY + risk[safest]:
            rivals.append(safest)
        return rivals


def _play_of(seat: Seat, move: Move, weights: Mapping[Move, float]) -> tuple[Kind, bool]:
    """The kind to discard and whether it is a riichi, which takes the best-liked tile it can."""
    if type(move) is Discard:
        return KIND_OF[move.tile], seat.table.declaring == seat.index
    kinds = {m: KIND_OF[m.tile] for m in weights if type(m) is Discard}
    ready = [m for m, kind in kinds.items() if acceptance_without(seat.counts, kind)[0] == 0]
    return kinds[max(ready, key=weights.__getitem__)], True


class _Trials:
    """The decision as a game for `ismcts`: one move, a rival, and then a roll-out.

    Every rival's nth visit is to the nth world, and earns the placement that it gains there over
    the favourite. Most of a roll-out's luck is the same for both, and so cancels.
    """

    player = 0

    def __init__(
        self, worlds: Worlds, plays: Mapping[Move, tuple[Kind, bool]], liking: Mapping[Move, float]
    ) -> None:
        """`plays` begins with the favourite. `liking` is each rival's weight over that one's."""
        self._worlds, self._plays, self._usual = worlds, plays, next(iter(plays.values()))
        self._rivals, self._visits = list(liking), dict.fromkeys(liking, 0)
        self._margins = {m: _MARGIN - _MARGIN_A_NAT * log(share) for m, share in liking.items()}
        self._drawn: list[bytes] = []
        self.baselines: list[float] = []
        """The favourite's placement in each world."""
        # Half is shared out evenly, or an unloved safe tile would never get its hearing.
        total = sum(liking.values())
        self.priors = [(share / total + 1 / len(liking)) / 2 for share in liking.values()]

    def begin(self, rng: Random) -> Self:
        self._rng, self._moves = rng, self._rivals
        return self

    def moves(self) -> list[Move]:
        return self._moves

    def play(self, move: Move) -> Self:
        nth = self._visits[move]
        self._visits[move] = nth + 1
        if nth == len(self._drawn):
            self._drawn.append(self._worlds.draw(self._rng))
            self.baselines.append(self._worlds.roll_out(self._drawn[nth], *self._usual))
        placement = self._worlds.roll_out(self._drawn[nth], *self._plays[move])
        self._gain, self._moves = self.baselines[nth] - placement, []
        return self

    def rewards(self) -> tuple[float]:
        return (self._gain,)

    def bounds(self, move: Move, stats: MoveStats) -> tuple[float, float]:
        """The least and the most by which a rival that was tried may beat its margin."""
        # The second term stands for a rare disaster, such as a deal-in, that has yet to turn up.
        doubt = _ERRORS * hypot(stats.error, 1 / stats.visits)
        surplus = stats.value - self._margins[move]
        return surplus - doubt, surplus + doubt

    def settled(self, moves: Mapping[Move, MoveStats]) -> bool:
        """Whether every rival is known to fall short, or else known too closely to matter."""
        if len(self._drawn) < 64 or not all(stats.visits for stats in moves.values()):
            return False
        bounds = (self.bounds(move, stats) for move, stats in moves.items())
        return all(most < 0 or most - least < 2 * _ERRORS * _FINE for least, most in bounds)
