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
from machiyomi.game.scoring import YAKU_NAMES
from machiyomi.game.seat import Seat
from machiyomi.game.table import OTHERS
from machiyomi.game.tiles import EAST, KIND_OF

Row: TypeAlias = tuple[Any, ...]
"""Values in the order of the table's schema."""

# Decisions are most of the work, so their rows are packed as bytes, a group of fields at a time.
# `tiles` starts with its length, fields of four are by seat, and `truths` index a TruthList.
_SITUATION = {"step": "h", "seat": "b", "turn": "b", "tiles_left": "b", "tiles": "15p"}
_SITUATION |= {"drawn": "b", "banned": "q", "right_safe": "q", "across_safe": "q", "left_safe": "q"}
_KEY = {"game": "q", "hand": "h", "online": "?"}
_DISCARD = {"tile": "b", "tsumogiri": "?", "shanten": "b", "riichi": "?", "truths": "4i"}
_SEATS = {"in_riichi": "4?", "closed": "4?"}
_CALL = {"tile": "b", "source": "b", "options": "b", "choice": "b", "preempted": "?"}
_RIICHI = {"declared": "?", "preempted": "?"}

RECORDS = {
    table: np.dtype([(name, form.replace("p", "b")) for name, form in fields.items()])
    for table, fields in {
        "discards": _SITUATION | _KEY | _DISCARD | _SEATS,
        "calls": _SITUATION | _KEY | _CALL,
        "riichi": _SITUATION | _KEY | _RIICHI,
    }.items()
}
_pack_situation, _pack_discard, _pack_call, _pack_riichi = (
    struct.Struct("=" + "".join(fields.values())).pack
    for fields in (_SITUATION, _KEY | _DISCARD, _KEY | _CALL, _KEY | _RIICHI)
)


@dataclass
class RowBuffer:
    """Rows on their way to becoming columns. Those of decisions are packed as `RECORDS`."""

    games: list[Row] = field(default_factory=list)
    hands: list[Row] = field(default_factory=list)
    wins: list[Row] = field(default_factory=list)
    discards: bytearray = field(default_factory=bytearray)
    calls: bytearray = field(default_factory=bytearray)
    riichi: bytearray = field(default_factory=bytearray)
    actions: list[bytearray] = field(default_factory=list)
    """One entry a hand."""

    def extend(self, other: "RowBuffer") -> None:
        for name, rows in vars(other).items():
            getattr(self, name).extend(rows)


def rows_of(game: Game, source: str, truths: TruthList) -> RowBuffer:
    """Raises IllegalEventError if the game does not verify."""
    game.require_all_hands()
    rows, online, rules, header = RowBuffer(), [True] * 4, game.rules, game.header
    for number, (replay, events) in enumerate(replays(game)):
        truths.start_hand()
        _walk(replay, events, game.id, number, online, truths, rows)
        _note_result(replay, (game.id, number), rows)
    settings = rules.winds, rules.red_fives, rules.open_tanyao
    first = game.id, game.bucket, source, game.names, *settings, len(game.hands), game.final_scores
    about = header.log_id, header.date, header.room, header.dans, header.ratings
    rows.games.append((*first, rules.words, *about))
    return rows


def _walk(
    replay: Replay,
    events: Hand,
    game: int,
    hand: int,
    online: list[bool],
    truths: TruthList,
    rows: RowBuffer,
) -> None:
    table, seats, apply, discards = replay.table, replay.seats, replay.apply, rows.discards
    opponents = [[seats[other] for other in others] for others in OTHERS]
    truth, flags = [0] * 4, b""
    # A draw or a discard changes only its own seat's truth. Any other event may change them all.
    all_changed = True

    def note_call(seat: Seat, calls: list[Call]) -> None:
        answer, present = _next_choice(events, index, seat.index, online)
        rows.calls += _pack_situation(*situation(seat))
        rows.calls += _pack_call(game, hand, present, *_call_fields(calls, answer))

    for index, event in enumerate(events):
        if type(event) is Draw:
            apply(event)
            seat = seats[event.seat]
            for kan in seat.kans():
                note_call(seat, [kan])
            if seat.shanten < 2 and seat.can_riichi():
                answer, present = _next_choice(events, index, event.seat, online)
                choice = type(answer) is Riichi, not isinstance(answer, Riichi | Discard)
                rows.riichi += _pack_situation(*situation(seat))
                rows.riichi += _pack_riichi(game, hand, present, *choice)
        elif type(event) is Discard:
            me, tile = event.seat, event.tile
            seat, declares = seats[me], table.declaring == me
            discards += _pack_situation(*situation(seat))
            # Labels come after the discard, which turns an open kan's indicator that a ron counts.
            apply(event)
            if all_changed or not table.tiles_left:
                truth = [each.waits and truths.index_of(each) for each in seats]
                flags, all_changed = bytes(table.riichi + table.closed), False
            else:
                truth[me] = seat.waits and truths.index_of(seat)
            t0, t1, t2, t3 = truth
            discards += _pack_discard(
                game,
                hand,
                online[me],
                tile,
                event.tsumogiri,
                seat.shanten,
                declares,
                t0,
                t1,
                t2,
                t3,
            )
            discards += flags
            # Asking a seat is slow, and most hold nothing that goes with the tile.
            kind = KIND_OF[tile]
            right, across, left = opponents[me]
            held = right.counts
            near = kind < EAST and (held[kind - 1] or held[kind + 1])
            if (near or held[kind] > 1) and (calls := right.claims()):
                note_call(right, calls)
            if across.counts[kind] > 1 and (calls := across.claims()):
                note_call(across, calls)
            if left.counts[kind] > 1 and (calls := left.claims()):
                note_call(left, calls)
        else:
            apply(event)
            all_changed = True
            if type(event) is Connection:
                online[event.seat] = event.online


def _next_choice(
    events: Hand, index: int, seat: int, online: list[bool]
) -> tuple[Event | None, bool]:
    """What settled the decision that `events[index]` opened, and whether `seat` was there then."""
    present = online[seat]
    while (index := index + 1) < len(events):
        event = events[index]
        if type(event) is Connection:
            present = event.online if event.seat == seat else present
        elif type(event) is not NewDora and type(event) is not RiichiAccepted:
            return event, present
    return None, present


def _call_fields(calls: list[Call], answer: Event | None) -> tuple[int, int, int, int, bool]:
    first = calls[0]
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
    tile = KIND_OF[first.tile] if first.source == first.seat else first.tile
    return tile, first.source, options, choice, preempted


def _note_result(replay: Replay, key: Row, rows: RowBuffer) -> None:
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
        worth = value.han, value.fu, value.points, [YAKU_NAMES[yaku] for yaku in value.yaku]
        rows.wins.append((*key, win.seat, win.source, win.tile, *worth))
