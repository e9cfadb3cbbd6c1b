"""Walks a game's replay and notes every decision in it, the declined ones too."""

import struct
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np

from machiyomi.features.facts import action_bytes, option_of, situation
from machiyomi.features.tables.labels import TruthList
from machiyomi.game.events import (
    Call,
    CallType,
    Connection,
    Discard,
    Draw,
    Event,
    NewDora,
    NoWin,
    Riichi,
    RiichiAccepted,
    Win,
)
from machiyomi.game.record import Game, Hand
from machiyomi.game.replay import Replay, replays
from machiyomi.game.seat import Seat
from machiyomi.game.table import OTHERS
from machiyomi.game.tiles import EAST, KIND_OF

Row: TypeAlias = tuple[Any, ...]
"""Values in the order of the table's schema."""

_DISCARD_FIELDS = {
    "game": "q",
    "hand": "h",
    "step": "h",
    "seat": "b",
    "turn": "b",
    "tiles_left": "b",
    "tiles": "15p",
    "drawn": "b",
    "banned": "q",
    "right_safe": "q",
    "across_safe": "q",
    "left_safe": "q",
    "online": "?",
    "tile": "b",
    "tsumogiri": "?",
    "shanten": "b",
    "was_riichi": "4s",
    "riichi": "?",
    "closed": "4s",
    "truths": "4i",
}
_pack_discard = struct.Struct("<" + "".join(_DISCARD_FIELDS.values())).pack
_NUMPY_FORMS = {"15p": "15b", "4s": "4?"}
DISCARD_RECORD = np.dtype([(k, _NUMPY_FORMS.get(v, v)) for k, v in _DISCARD_FIELDS.items()])
"""`tiles` starts with its length. Fields of four are by seat, and `truths` index a TruthList."""


@dataclass
class Rows:
    """Discards are most of the work, so their rows are packed as `DISCARD_RECORD`."""

    games: list[Row] = field(default_factory=list)
    hands: list[Row] = field(default_factory=list)
    wins: list[Row] = field(default_factory=list)
    discards: list[bytes] = field(default_factory=list)
    calls: list[Row] = field(default_factory=list)
    riichi: list[Row] = field(default_factory=list)
    actions: list[bytearray] = field(default_factory=list)
    """One entry a hand."""

    def extend(self, other: "Rows") -> None:
        for name, rows in vars(other).items():
            getattr(self, name).extend(rows)


def rows_of(game: Game, source: str, truths: TruthList) -> Rows:
    """Raises IllegalEventError if the game does not verify."""
    rows, online, rules = Rows(), [True] * 4, game.rules
    for number, (replay, events) in enumerate(replays(game)):
        truths.start_hand()
        _walk(replay, events, (game.id, number), online, truths, rows)
        _note_result(replay, (game.id, number), rows)
    settings = rules.winds, rules.red_fives, rules.open_tanyao
    rows.games.append(
        (game.id, game.bucket, source, game.names, *settings, len(game.hands), game.final_scores)
    )
    return rows


def _walk(
    replay: Replay, events: Hand, key: Row, online: list[bool], truths: TruthList, rows: Rows
) -> None:
    table, seats, truth = replay.table, replay.seats, truths.index_of
    (game, hand), (s0, s1, s2, s3) = key, seats
    opponents = [[seats[other] for other in others] for others in OTHERS]
    for index, event in enumerate(events):
        if type(event) is Discard:
            me, tile = event.seat, event.tile
            seat = seats[me]
            seen, was_riichi, declaring = situation(seat), bytes(table.riichi), table.declaring
            # Labels come after the discard, which turns an open kan's indicator that a ron counts.
            replay.apply(event)
            rows.discards.append(
                _pack_discard(
                    game, hand, *seen, online[me], tile, event.tsumogiri, seat.shanten,
                    was_riichi, declaring == me, bytes(table.closed),
                    s0.waits and truth(s0), s1.waits and truth(s1),
                    s2.waits and truth(s2), s3.waits and truth(s3),
                )
            )  # fmt: skip
            kind = KIND_OF[tile]
            may_chi = kind < EAST
            for other in opponents[me]:
                if (may_chi or other.counts[kind] > 1) and (calls := other.claims()):
                    answer, present = _next_choice(events, index, other.index, online)
                    rows.calls.append(key + _call_row(other, calls, answer, present))
                may_chi = False
            continue
        replay.apply(event)
        if type(event) is Draw:
            seat = seats[event.seat]
            for kan in seat.kans():
                answer, present = _next_choice(events, index, event.seat, online)
                rows.calls.append(key + _call_row(seat, [kan], answer, present))
            if seat.shanten < 2 and seat.can_riichi():
                answer, present = _next_choice(events, index, event.seat, online)
                choice = type(answer) is Riichi, not isinstance(answer, Riichi | Discard)
                rows.riichi.append((*key, *situation(seat), present, *choice))
        elif type(event) is Connection:
            online[event.seat] = event.online


def _next_choice(
    events: Hand, index: int, seat: int, online: list[bool]
) -> tuple[Event | None, bool]:
    """What settled the decision that `events[index]` opened, and whether `seat` was there then."""
    present = online[seat]
    for later in range(index + 1, len(events)):
        event = events[later]
        if type(event) is Connection:
            present = event.online if event.seat == seat else present
        elif type(event) is not NewDora and type(event) is not RiichiAccepted:
            return event, present
    return None, present


def _call_row(seat: Seat, calls: list[Call], answer: Event | None, online: bool) -> Row:
    first = calls[0]
    own_turn = first.source == seat.index
    options = 0
    for call in calls:
        options |= 1 << option_of(call)
    choice, preempted = -1, type(answer) is Win or type(answer) is NoWin
    if type(answer) is Call:
        if answer in calls:
            choice = option_of(answer)
        else:
            # A pon outranks a chi, so a seat that loses the tile to a chi did decline it.
            preempted = answer.type is not CallType.CHI
    tile = KIND_OF[first.tile] if own_turn else first.tile
    return *situation(seat), online, tile, first.source, options, choice, preempted


def _note_result(replay: Replay, key: Row, rows: Rows) -> None:
    deal, table, first = replay.deal, replay.table, replay.results[0]
    if isinstance(first, NoWin):
        outcome = str(first.reason)
    else:
        outcome = "tsumo" if first.seat == first.source else "ron"
    deltas = [
        after - before for after, before in zip(replay.closing()[0], deal.scores, strict=True)
    ]
    opened = [not closed for closed in table.closed]
    counters = deal.round, deal.honba, deal.sticks, deal.dealer
    rows.hands.append((*key, *counters, deal.scores, outcome, deltas, table.riichi, opened))
    rows.actions.append(action_bytes(table))
    wins = (result for result in replay.results if type(result) is Win)
    for win, value in zip(wins, replay.values, strict=True):
        rows.wins.append((*key, win.seat, win.source, win.tile, value.han, value.fu, value.points))
