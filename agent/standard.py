"""The agent that plays with a bundle: the policy discards, and the forests call and declare."""

from collections.abc import Iterator, Sequence
from typing import TypeAlias

import numpy as np

from machiyomi.agent.bundle import Models, in_batches, playing_models
from machiyomi.agent.interface import Decision
from machiyomi.agent.judgement import has_route, is_pointless, should_abort, should_win
from machiyomi.agent.opponents import READING, OpponentModel, Threats, is_calm
from machiyomi.features.arrays import WIDTH, Array
from machiyomi.features.facts import option_of
from machiyomi.features.inputs.choices import FOREST_OF, as_matrix, call_inputs, riichi_inputs
from machiyomi.features.inputs.discards import discard_inputs
from machiyomi.features.inputs.positions import Positions
from machiyomi.features.inputs.risks import Risks
from machiyomi.game.events import Call, Discard, Move, NoWin, Pass, Riichi, Win
from machiyomi.game.seat import Seat
from machiyomi.game.table import Phase
from machiyomi.game.tiles import KIND_OF, RED_FIVES, Tile

Shares: TypeAlias = dict[int, float]
"""By a move's place in the list of legal moves. Those left out have none."""


class StandardAgent:
    """One agent serves any number of games and seats, and no answer depends on its batch.

    With `defence` off, every decision is told that nobody is tenpai; nothing else changes.
    """

    MODELS = playing_models(2)
    """Those that it needs. A bundle without one is refused before any move."""

    def __init__(self, models: Models, defence: bool = True) -> None:
        self._models = models
        self._opponents = OpponentModel(models)
        self._defence = defence
        for name in self.MODELS:
            models[name]

    def choose(self, seat: Seat, moves: Sequence[Move]) -> Move:
        return self.choose_batch([(seat, moves)])[0]

    def choose_batch(self, decisions: Sequence[Decision]) -> list[Move]:
        return [
            moves[max(sorted(shares), key=shares.__getitem__)]
            for (_, moves), shares in zip(decisions, self._shares(decisions), strict=True)
        ]

    def weigh(self, seat: Seat, moves: Sequence[Move]) -> dict[Move, float]:
        """A preference for each move, summing to 1.

        Where a forest turns a call or riichi down, but not by enough to outweigh each single
        discard, its share is trimmed so that the largest preference is still the move played.
        """
        return self.weigh_batch([(seat, moves)])[0]

    def weigh_batch(self, decisions: Sequence[Decision]) -> list[dict[Move, float]]:
        return [
            {move: shares.get(place, 0.0) for place, move in enumerate(moves)}
            for (_, moves), shares in zip(decisions, self._shares(decisions), strict=True)
        ]

    def threats(self, seat: Seat) -> Threats:
        """What the opponent model says, whether or not the agent defends."""
        return self.threats_batch([seat])[0]

    def threats_batch(self, seats: Sequence[Seat]) -> list[Threats]:
        return self._opponents.read_batch(seats)

    def discard_preferences(self, seat: Seat) -> dict[Tile, float]:
        """Sums to 1 over the legal discards; empty unless the seat holds a tile to discard."""
        return self.discard_preferences_batch([seat])[0]

    def discard_preferences_batch(self, seats: Sequence[Seat]) -> list[dict[Tile, float]]:
        acting = {
            row: seat.discards()
            for row, seat in enumerate(seats)
            if seat.table.phase is Phase.ACT and seat.table.turn == seat.index
        }
        weighed = self.weigh_batch([(seats[row], discards) for row, discards in acting.items()])
        preferences: list[dict[Tile, float]] = [{} for _ in seats]
        for (row, discards), weights in zip(acting.items(), weighed, strict=True):
            for move in discards:
                preferences[row][move.tile] = preferences[row].get(move.tile, 0.0) + weights[move]
        return preferences

    def readings(self, seats: Sequence[Seat]) -> Array:
        """(seats, 3, READING): the LSTM's, of right, across and left; zeros without defence."""
        if not self._defence:
            return np.zeros((len(seats), 3, READING), np.float32)
        return self._opponents.readings(seats)

    def risks(self, seats: Sequence[Seat], positions: Positions) -> Risks:
        """What decisions are given: none without defence, or where the position `is_calm`."""
        if not self._defence or not len(tense := np.flatnonzero(~is_calm(positions))):
            return Risks.none(len(seats))
        risks = self._opponents.risks([seats[row] for row in tense.tolist()], positions.only(tense))
        return risks if len(tense) == len(seats) else risks.placed(tense, len(seats))

    def forest_chances(
        self, decisions: Sequence[Decision], positions: Positions, risks: Risks
    ) -> list[Shares]:
        """The chance of riichi and of each of `sensible_calls` that `has_route`."""
        chances: list[Shares] = [{} for _ in decisions]
        asked: list[tuple[int, int, int, int]] = []
        declaring: dict[int, int] = {}
        for row, (seat, moves) in enumerate(decisions):
            types = list(map(type, moves))
            if Call in types:
                for place, call in sensible_calls(seat, moves).items():
                    tile = KIND_OF[call.tile] if call.source == call.seat else call.tile
                    asked.append((row, tile, option_of(call), place))
            if Riichi in types:
                declaring[row] = types.index(Riichi)
        if asked:
            rows, tiles, options, _ = np.array(asked).T
            columns = call_inputs(positions, risks, rows, tiles, options)
            matrix, forests = (
                as_matrix(columns),
                np.where(has_route(columns), FOREST_OF[options], ""),
            )
            for name in sorted(set(forests.tolist()) - {""}):
                each = np.flatnonzero(forests == name)
                answers = in_batches(self._models[name], matrix[each])[0][:, 0].tolist()
                for index, chance in zip(each.tolist(), answers, strict=True):
                    row, _, _, place = asked[index]
                    chances[row][place] = chance
        if declaring:
            rows = np.array(list(declaring))
            matrix = as_matrix(riichi_inputs(positions.only(rows), risks[rows]))
            answers = in_batches(self._models["riichi"], matrix)[0][:, 0].tolist()
            for (row, place), chance in zip(declaring.items(), answers, strict=True):
                chances[row][place] = chance
        return chances

    def _shares(self, decisions: Sequence[Decision]) -> list[Shares]:
        ruled = [by_rule(seat, moves) for seat, moves in decisions]
        open_ = [each for each, place in zip(decisions, ruled, strict=True) if place is None]
        judged = iter(self._judge(open_) if open_ else ())
        return [next(judged) if place is None else {place: 1.0} for place in ruled]

    def _judge(self, decisions: Sequence[Decision]) -> list[Shares]:
        seats = [seat for seat, _ in decisions]
        positions = Positions.of_seats(seats)
        risks = self.risks(seats, positions)
        chances = self.forest_chances(decisions, positions, risks)
        quiet = self._policy_shares(decisions, positions, risks)
        return list(map(_mix, (moves for _, moves in decisions), chances, quiet))

    def _policy_shares(
        self, decisions: Sequence[Decision], positions: Positions, risks: Risks
    ) -> list[Shares]:
        """Over the discards; empty where there are none."""
        by_kind = [discards_by_kind(moves) for _, moves in decisions]
        asked = [row for row, places in enumerate(by_kind) if len(places) > 1]
        found: Iterator[float] = iter(())
        if asked:
            rows = np.array(asked)
            inputs = discard_inputs(positions.only(rows), risks[rows])
            scores = np.zeros((len(positions), WIDTH))
            scores[rows[:, None], inputs.kinds] = in_batches(
                self._models["policy"], *inputs, most=64
            )[0]
            legal = np.array([WIDTH * row + kind for row in asked for kind in by_kind[row]])
            logits = np.full(scores.shape, -np.inf)
            logits.put(legal, scores.take(legal))
            weights = np.exp(logits[rows] - logits[rows].max(1, keepdims=True))
            scores[rows] = weights / weights.sum(1, keepdims=True)
            found = iter(scores.take(legal).tolist())
        return [
            dict(zip(places.values(), found if len(places) > 1 else [1.0], strict=False))
            for places in by_kind
        ]


def by_rule(seat: Seat, moves: Sequence[Move]) -> int | None:
    """The place of the move to play, if no model need be asked."""
    if len(moves) == 1:
        return 0
    types = list(map(type, moves))
    if Win in types and should_win(seat):
        return types.index(Win)
    if NoWin in types and not seat.win_value() and should_abort(seat):
        return types.index(NoWin)
    if Discard in types or sensible_calls(seat, moves):
        return None
    return types.index(Pass) if Pass in types else 0


def sensible_calls(seat: Seat, moves: Sequence[Move]) -> dict[int, Call]:
    """By place, a call for each option; none if all are pointless.

    Where a call can be made with a red five or a plain one, the red is safest in the meld.
    """
    calls = [(place, move) for place, move in enumerate(moves) if type(move) is Call]
    if not calls or all(is_pointless(seat, call) for _, call in calls):
        return {}
    calls.sort(key=lambda each: max(each[1].consumed) in RED_FIVES)
    return dict({(option_of(call), call.tile): (place, call) for place, call in calls}.values())


def discards_by_kind(moves: Sequence[Move]) -> dict[int, int]:
    """The place of one move for each kind: a plain five before a red, and tsumogiri if it can."""
    places: dict[int, int] = {}
    for place, move in enumerate(moves):
        if type(move) is Discard:
            rival = moves[places.setdefault(kind := KIND_OF[move.tile], place)]
            if rival is not move and type(rival) is Discard and _rank(move) > _rank(rival):
                places[kind] = place
    return places


def _rank(discard: Discard) -> tuple[bool, bool]:
    return discard.tile not in RED_FIVES, discard.tsumogiri


def _mix(moves: Sequence[Move], chances: Shares, quiet: Shares) -> Shares:
    """Gives the forests' moves their chances, and what is left to the discards or the pass."""
    if not quiet:
        quiet = {place: 1.0 for place, move in enumerate(moves) if type(move) is Pass}
    if not chances:
        return quiet or {0: 1.0}
    bold = {place: chance for place, chance in chances.items() if type(moves[place]) is Call}
    if len(bold) < len(chances) and sum(bold.values()) <= 0.5:
        bold = {place: chance for place, chance in chances.items() if place not in bold}
    chance = min(sum(bold.values()), 1)
    quiet = {place: (1 - chance) * share for place, share in quiet.items()}
    played, other = (bold, quiet) if chance > 0.5 or not quiet else (quiet, bold)
    ceiling = 0.999 * max(played.values())
    shares = played | {place: min(share, ceiling) for place, share in other.items()}
    total = sum(shares.values())
    return {place: share / total for place, share in shares.items()} if total else {0: 1.0}
