"""Feature versions 1 and 2 value no moves: a policy discards, and the forests call and declare."""

from collections.abc import Iterator, Sequence
from typing import TypeAlias

import numpy as np

from machiyomi.agent.bundle import Models, in_batches
from machiyomi.agent.interface import Decision
from machiyomi.agent.legacy.discards import discard_inputs
from machiyomi.agent.legacy.judgement import has_route, is_pointless, should_abort, should_win
from machiyomi.agent.standard import StandardAgent
from machiyomi.features.arrays import WIDTH
from machiyomi.features.facts import option_of
from machiyomi.features.inputs.choices import FOREST_OF, as_matrix, call_inputs, riichi_inputs
from machiyomi.features.inputs.positions import Positions
from machiyomi.features.inputs.risks import Risks
from machiyomi.game.events import Call, Discard, Move, NoWin, Pass, Riichi, Win
from machiyomi.game.seat import Seat
from machiyomi.game.tiles import KIND_OF, RED_FIVES, Tile

Shares: TypeAlias = dict[int, float]
"""By a move's place in the list of legal moves. Those left out have none."""


class ImitationAgent(StandardAgent):
    def __init__(self, models: Models, defence: bool = True) -> None:
        super().__init__(models, defence)
        self._models = models

    def choose_batch(self, decisions: Sequence[Decision]) -> list[Move]:
        return [
            moves[max(sorted(shares), key=shares.__getitem__)]
            for (_, moves), shares in zip(decisions, self._shares(decisions), strict=True)
        ]

    def weigh_batch(self, decisions: Sequence[Decision]) -> list[dict[Move, float]]:
        """Where a forest turns a call or riichi down, but not by enough to outweigh each single
        discard, its share is trimmed so that the largest preference is still the move played."""
        return [
            {move: shares.get(place, 0.0) for place, move in enumerate(moves)}
            for (_, moves), shares in zip(decisions, self._shares(decisions), strict=True)
        ]

    def _tile_preferences(self, seats: Sequence[Seat]) -> list[dict[Tile, float]]:
        decisions = [(seat, seat.discards()) for seat in seats]
        preferences: list[dict[Tile, float]] = [{} for _ in seats]
        weighed = self.weigh_batch(decisions)
        for shares, (_, discards), weights in zip(preferences, decisions, weighed, strict=True):
            for move in discards:
                shares[move.tile] = shares.get(move.tile, 0.0) + weights[move]
        return preferences

    def _forest_chances(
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
        risks = self.reader.verdict(seats, positions)
        chances = self._forest_chances(decisions, positions, risks)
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
