"""Asks two agents at every decision of recorded games, and prices the moves where they differ."""

import heapq
import os
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path

from machiyomi.agent.interface import Decision, choose_batch
from machiyomi.agent.values import MoveValue, value_of
from machiyomi.analysis.advice import NEAR_TIE, advise
from machiyomi.analysis.coach.figures import KINDS
from machiyomi.analysis.coach.games import valuing_model
from machiyomi.analysis.decisions import Json, Valuer, plain, write_advice
from machiyomi.arena.players.entrants import BuiltIn, Entrant
from machiyomi.arena.players.process import BotError, ProcessPlayer
from machiyomi.common import intervals
from machiyomi.common.progress import progress
from machiyomi.common.workers import ordered_map
from machiyomi.crawler.collections import RawLog
from machiyomi.features.inputs.history import snapshot
from machiyomi.game.errors import MachiyomiError
from machiyomi.game.events import SEATS, Call, Discard, Draw, Move, Riichi
from machiyomi.game.record import Game, deal_of, hand_name
from machiyomi.game.replay import verify
from machiyomi.game.seat import Seat
from machiyomi.game.view import View, masked
from machiyomi.logs.games import Skipped, cause, distinct_games
from machiyomi.viewer.cards import picture

_MOST_FAULTS = 3
"""Games in a row, after which an agent is taken to be broken."""


@dataclass(frozen=True)
class Comparison:
    a: Entrant
    b: Entrant
    bundle: Path | None = None
    """The judge."""
    seat: int | None = None
    top: int = 50
    timeout: float = 10


def compare(
    comparison: Comparison,
    logs: Sequence[str | Path],
    rules: str | None = None,
    games: int | None = None,
    jobs: int = 1,
    page: Path | None = None,
) -> Json:
    valuing_model(comparison.bundle)
    for entrant in (comparison.a, comparison.b):
        if isinstance(entrant, BuiltIn):  # A fault in its bundle is not a log's.
            entrant.shared_agent()
    skipped, records, positions, faults = Skipped(), list[Json](), list[Json](), 0
    raws = (raw for raw, _ in islice(distinct_games(logs, rules, skipped, page), games))
    for record in progress(ordered_map(partial(_compared, comparison), raws, jobs), "games"):
        faults = faults + 1 if "fault" in record else 0
        if reason := record.get("skipped") or record.get("fault"):
            if faults == _MOST_FAULTS:
                skipped.add(record["source"], f"{reason}; no later game was tried")
                break
            skipped.add(record["source"], reason)
            continue
        found = positions + record.pop("positions")
        positions = heapq.nlargest(comparison.top, found, key=lambda each: each["cost"])
        records.append(record)
    if not records:
        raise MachiyomiError(f"no game in {', '.join(map(str, logs))} could be compared")
    return {
        "a": comparison.a.name,
        "b": comparison.b.name,
        "games": len(records),
        "decisions": sum(record["decisions"] for record in records),
        **_figures(records, KINDS),
        "kinds": {kind: _figures(records, [kind]) for kind in KINDS},
        "positions": positions,
        "skipped": skipped.count,
        "first_skipped": skipped.first,
    }


def files_of(entrant: Entrant) -> list[Path | str | None]:
    """Those that its name mentions."""
    if isinstance(entrant, BuiltIn):
        return [entrant.bundle]
    module = entrant.name.rpartition(":")[0].replace(".", "/") + ".py"
    return [entrant.source, *filter(os.path.isfile, entrant.command or [module])]


def _figures(records: list[Json], kinds: Sequence[str]) -> Json:
    """`gain` is the placement a game that A's moves gain over B's, for one seat."""

    def total(record: Json, name: str) -> float:
        return float(sum(record["kinds"][kind][name] for kind in kinds))

    gains = [total(record, "gain") / record["seats"] for record in records]
    gain, low, high = intervals.mean(gains).rounded(4)
    interval = None if low is None else [low, high]
    names = ("differences", "a_better", "b_better")
    counts = {name: round(sum(total(record, name) for record in records)) for name in names}
    return counts | {"gain": gain, "interval": interval}


def _compared(comparison: Comparison, raw: RawLog) -> Json:
    try:
        game = raw.game()
        verify(game)
        return _compare_game(comparison, game, raw.source)
    except BotError as error:
        return {"source": raw.source, "fault": str(error)}
    except Exception as error:
        return {"source": raw.source, "skipped": cause(error)}


def _compare_game(comparison: Comparison, game: Game, source: str) -> Json:
    seats = [game.header.seat or 0] if game.one_seat else list(SEATS)
    if comparison.seat is not None:
        if comparison.seat not in seats:
            raise MachiyomiError(f"it shows only the tiles of seat {seats[0]}")
        seats = [comparison.seat]
    decisions = [(snapshot(own), moves) for s in seats for own, moves in _decisions(game, s)]
    first, second = (
        _choices(entrant, game, seats, decisions, comparison.timeout)
        for entrant in (comparison.a, comparison.b)
    )
    rows = [row for row, move in enumerate(first) if plain(move) != plain(second[row])]
    judge = valuing_model(comparison.bundle)
    assert isinstance(judge, Valuer)
    kinds = {
        kind: dict.fromkeys(("differences", "a_better", "b_better", "gain"), 0.0) for kind in KINDS
    }
    positions = []
    for row, values in zip(rows, judge.values_batch([decisions[r] for r in rows]), strict=True):
        found = _difference(decisions[row][0], values, first[row], second[row])
        totals, better = kinds[found["kind"]], found["better"]
        totals["differences"] += 1
        totals[f"{better}_better"] += found["cost"] >= NEAR_TIE
        totals["gain"] += found["cost"] if better == "a" else -found["cost"]
        positions.append({"source": source, **found})
    return {
        "decisions": sum(len(set(map(plain, moves))) > 1 for _, moves in decisions),
        "seats": len(seats),
        "kinds": kinds,
        "positions": heapq.nlargest(comparison.top, positions, key=lambda each: each["cost"]),
    }


def _decisions(game: Game, seat: int, player: ProcessPlayer | None = None) -> Iterator[Decision]:
    """The game goes on as it was recorded, whatever is chosen. `player` is told of each event."""
    view = View(seat, game.rules)
    for event in (masked(event, seat) for hand in game.hands for event in hand):
        view.apply(event)
        if player:
            player.see(event)
        if isinstance(event, Draw | Discard | Call | Riichi) and (moves := view.legal_moves()):
            assert view.seat
            yield view.seat, moves


def _choices(
    entrant: Entrant, game: Game, seats: list[int], decisions: list[Decision], timeout: float
) -> list[Move]:
    if isinstance(entrant, BuiltIn):
        with entrant.agent(game.id, timeout) as agent:
            return choose_batch(agent, decisions)
    choices: list[Move] = []
    with closing(entrant.player(timeout)) as player:
        try:
            for seat in seats:
                player.start(seat, game.rules)
                choices.extend(player.move() for _ in _decisions(game, seat, player))
                player.finish(game.final_scores or deal_of(game.hands[-1]).scores)
        except BotError as error:
            own, _ = decisions[min(len(choices), len(decisions) - 1)]
            turn = len(own.table.rivers[own.index]) + 1
            where = f"{hand_name(own.table.deal)}, seat {own.index}, turn {turn}"
            raise BotError(f"{where}: {entrant.name} {error}") from error
    return choices


def _difference(seat: Seat, values: list[MoveValue], first: Move, second: Move) -> Json:
    ours = {"a": value_of(values, first), "b": value_of(values, second)}
    better, worse = sorted(ours, key=lambda whose: ours[whose].cost)
    cost = ours[worse].cost - ours[better].cost
    # The riskiest move tells whether there is a threat, and so the kind of the decision.
    riskiest = max(values, key=lambda value: value.risk)
    pair = replace(ours[better], cost=0.0), replace(ours[worse], cost=cost)
    best, other, _ = advise(seat, [*pair, riskiest])
    moves = {better: write_advice(best), worse: write_advice(other)}
    return {
        "seat": seat.index,
        "cost": round(cost, 4),
        "kind": other.kind.value,
        "better": better,
        "reason": other.reason,
        "a": moves["a"],
        "b": moves["b"],
        "position": picture(seat),
    }
