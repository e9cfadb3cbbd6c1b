"""Prices the moves in which two agents differ, over recorded games."""

import heapq
import os
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Literal, NamedTuple, TypedDict

from machiyomi.agent.values import MoveValue, value_of
from machiyomi.analysis.asking import Asked, Chosen, choices_of, decisions_in
from machiyomi.analysis.candidates import candidates
from machiyomi.analysis.cards import picture
from machiyomi.analysis.coach.games import reviewed, valuing_model
from machiyomi.analysis.coach.report import ends_of
from machiyomi.analysis.coach.schema import Position
from machiyomi.analysis.decisions import Valuer, is_choice, plain
from machiyomi.analysis.kept_up import choice_of
from machiyomi.analysis.schema import NEAR_TIE, Candidate, CostKind, Review
from machiyomi.analysis.wording import log_title
from machiyomi.arena.players.entrants import BuiltIn, Entrant
from machiyomi.arena.players.process import BotError
from machiyomi.common import intervals
from machiyomi.common.errors import MachiyomiError
from machiyomi.common.progress import progress
from machiyomi.common.workers import ordered_map
from machiyomi.crawler.raw import RawLog
from machiyomi.features.inputs.history import snapshot
from machiyomi.game.events import SEATS
from machiyomi.game.record import Game
from machiyomi.logs.games import Skipped, cause, distinct_games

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


class Difference(Position):
    better: Literal["a", "b"]
    a: Candidate
    b: Candidate


class Gain(TypedDict):
    differences: int
    a_better: int
    b_better: int
    gain: float
    """The placement a game that A's moves gain over B's, for one seat."""
    interval: list[float] | None


class Compared(Gain):
    a: str
    b: str
    games: int
    decisions: int
    kinds: dict[CostKind, Gain]
    positions: list[Difference]
    skipped: int
    first_skipped: list[dict[str, str]]


class _Game(NamedTuple):
    decisions: int
    seats: int
    gains: list[tuple[CostKind, float]]
    """A's over B's, at each difference."""


class _Failure(NamedTuple):
    reason: str
    of_an_agent: bool


def compare(
    comparison: Comparison,
    logs: Sequence[str | Path],
    rules: str | None = None,
    games: int | None = None,
    jobs: int = 1,
    outputs: Sequence[Path] = (),
) -> tuple[Compared, dict[str, RawLog]]:
    """Also returns, by source, the logs that the positions are from. Their `page` is left empty.

    `outputs` may lie among the logs.
    """
    valuing_model(comparison.bundle)
    for entrant in (comparison.a, comparison.b):
        if isinstance(entrant, BuiltIn):  # A fault in its bundle is not a log's.
            entrant.shared_agent()
    skipped, faults = Skipped(), 0
    compared, positions, shown = list[_Game](), list[Difference](), dict[str, RawLog]()
    raws = (raw for raw, _ in distinct_games(logs, rules, skipped, *outputs, most=games, jobs=jobs))
    for raw, result in progress(ordered_map(partial(_compared, comparison), raws, jobs), "games"):
        if isinstance(result, _Failure):
            faults = faults + 1 if result.of_an_agent else 0
            if faults == _MOST_FAULTS:
                skipped.add(raw.source, f"{result.reason}; no later game was tried")
                break
            skipped.add(raw.source, result.reason)
            continue
        faults, (game, found) = 0, result
        compared.append(game)
        positions = heapq.nlargest(comparison.top, positions + found, key=lambda e: e["cost"])
        shown = {each["source"]: shown.get(each["source"], raw) for each in positions}
    if not compared:
        raise MachiyomiError(f"no game in {', '.join(map(str, logs))} could be compared")
    report: Compared = {
        "a": comparison.a.name,
        "b": comparison.b.name,
        "games": len(compared),
        "decisions": sum(game.decisions for game in compared),
        **_gain(compared, list(CostKind)),
        "kinds": {kind: _gain(compared, [kind]) for kind in CostKind},
        "positions": positions,
        "skipped": skipped.count,
        "first_skipped": skipped.first,
    }
    return report, shown


def replay(bundle: Path | None, task: tuple[RawLog, list[int]]) -> Review:
    """The review of a log for those seats."""
    raw, seats = task
    return reviewed(raw.game(), seats, bundle, title=log_title(raw.source))


def files_of(entrant: Entrant) -> list[Path | str | None]:
    """Those that its name mentions."""
    if isinstance(entrant, BuiltIn):
        return [entrant.bundle]
    module = entrant.name.rpartition(":")[0].replace(".", "/") + ".py"
    return [entrant.source, *filter(os.path.isfile, entrant.command or [module])]


def _gain(games: list[_Game], kinds: Sequence[CostKind]) -> Gain:
    by_game = [[gain for kind, gain in game.gains if kind in kinds] for game in games]
    sums = [sum(gains) / game.seats for gains, game in zip(by_game, games, strict=True)]
    every = [gain for gains in by_game for gain in gains]
    return {
        "differences": len(every),
        "a_better": sum(gain >= NEAR_TIE for gain in every),
        "b_better": sum(gain <= -NEAR_TIE for gain in every),
        "gain": round(fmean(sums), 4),
        "interval": ends_of(intervals.mean(sums)),
    }


def _compared(
    comparison: Comparison, raw: RawLog
) -> tuple[RawLog, tuple[_Game, list[Difference]] | _Failure]:
    try:
        return raw, _compare_game(comparison, raw.game(), raw.source)
    except BotError as error:
        return raw, _Failure(str(error), of_an_agent=True)
    except Exception as error:
        return raw, _Failure(cause(error), of_an_agent=False)


def _compare_game(
    comparison: Comparison, game: Game, source: str
) -> tuple[_Game, list[Difference]]:
    seats = [game.header.seat or 0] if game.one_seat else list(SEATS)
    if comparison.seat is not None:
        if comparison.seat not in seats:
            raise MachiyomiError(f"it shows only the tiles of seat {seats[0]}")
        seats = [comparison.seat]
    asked = [e._replace(seat=snapshot(e.seat)) for s in seats for e in decisions_in(game, s)]
    first, second = (
        choices_of(entrant, game, seats, asked, comparison.timeout)
        for entrant in (comparison.a, comparison.b)
    )
    # The tile of a recorded riichi belongs to the decision before it.
    whole = [row for row, each in enumerate(asked) if each.seat.table.declaring is None]
    rows = [row for row in whole if _differ(first[row], second[row])]
    judge = valuing_model(comparison.bundle)
    assert isinstance(judge, Valuer)
    valued = judge.values_batch([(asked[row].seat, asked[row].moves) for row in rows])

    gains, positions, charged = [], [], set[Hashable]()
    for row, values in zip(rows, valued, strict=True):
        found = _difference(source, asked[row], values, first[row], second[row])
        sign = 1 if found["better"] == "a" else -1
        kept = choice_of(*(found["a"], found["b"])[::sign])
        choice = found["hand"], found["seat"], sign, kept, found["cost"] >= NEAR_TIE
        is_kept_up = kept is not None and choice in charged
        charged.add(choice)
        gains.append((found["kind"], 0.0 if is_kept_up else sign * found["cost"]))
        positions += [] if is_kept_up else [found]
    decisions = sum(is_choice(asked[row].moves) for row in whole)
    costliest = heapq.nlargest(comparison.top, positions, key=lambda each: each["cost"])
    return _Game(decisions, len(seats), gains), costliest


def _differ(first: Chosen, second: Chosen) -> bool:
    tiles = {first.riichi_tile, second.riichi_tile} - {None}
    return plain(first.move) != plain(second.move) or len(tiles) > 1


def _difference(
    source: str, asked: Asked, values: list[MoveValue], first: Chosen, second: Chosen
) -> Difference:
    a, b = value_of(values, *first), value_of(values, *second)
    a_is_better = a.cost <= b.cost
    better, worse = (a, b) if a_is_better else (b, a)
    pair = replace(better, cost=0.0), replace(worse, cost=worse.cost - better.cost)
    # The riskiest move tells whether there is a threat, and so the kind of the decision.
    riskiest = max(values, key=lambda value: value.risk)
    best, other, _ = candidates(asked.seat, [*pair, riskiest])
    return {
        "source": source,
        "page": "",
        "hand": asked.hand,
        "step": asked.step,
        "seat": asked.seat.index,
        "cost": other["cost"],
        "kind": other["cost_kind"],
        "better": "a" if a_is_better else "b",
        "why": other["why"],
        "reason": other["reason"],
        "a": best if a_is_better else other,
        "b": other if a_is_better else best,
        "position": picture(asked.seat),
    }
