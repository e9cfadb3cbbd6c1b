"""Verifies a game, and notes its results and the events from which `turns` makes the other rows."""

import struct
from dataclasses import dataclass, field
from functools import cache
from itertools import chain
from typing import Any, TypeAlias

from machiyomi.features.facts import DORA, option_of
from machiyomi.features.tables.records import (
    CONNECTION,
    DEAL,
    DRAW,
    MORE,
    RESULT,
    RIICHI,
    SEAT,
    TYPE,
)
from machiyomi.game.events import (
    SEATS,
    Call,
    CallType,
    Connection,
    Discard,
    Draw,
    NewDora,
    NoWin,
    Riichi,
    Win,
)
from machiyomi.game.record import Game, Hand
from machiyomi.game.replay import Replay, replays
from machiyomi.game.scoring.value import YAKU_NAMES
from machiyomi.game.scoring.yaku import rule_flags
from machiyomi.game.seat import swap_ban
from machiyomi.game.tiles import RED_FIVES, TILES

Row: TypeAlias = tuple[Any, ...]
"""Values in the order of the table's schema."""

_DRAWS = [[DRAW << TYPE | seat << SEAT | tile for tile in TILES] for seat in SEATS]
_DISCARDS = [
    [[tsumogiri << MORE | seat << SEAT | tile for tile in TILES] for tsumogiri in (0, 1)]
    for seat in SEATS
]
_pack_deal = struct.Struct(f"=14q{DEAL.itemsize - 8 * 14}s").pack


@dataclass
class RowBuffer:
    """Games on their way to becoming columns."""

    games: list[Row] = field(default_factory=list)
    hands: list[Row] = field(default_factory=list)
    wins: list[Row] = field(default_factory=list)
    deals: bytearray = field(default_factory=bytearray)
    """Packed as `DEAL`."""
    events: list[int] = field(default_factory=list)

    def extend(self, other: "RowBuffer") -> None:
        for name, rows in vars(other).items():
            getattr(self, name).extend(rows)


def rows_of(game: Game, source: str) -> RowBuffer:
    """Raises IllegalEventError if the game does not verify."""
    game.require_all_hands()
    game.require_result()
    rows, rules, header = RowBuffer(), game.rules, game.header
    of_play = rules.swap_calls, rules.tiles_for_riichi, rules.abort_four_kans, rules.renhou
    for number, (replay, events) in enumerate(replays(game, lazy=True)):
        deal = replay.deal
        start = (
            game.id,
            number,
            deal.round,
            deal.dealer,
            deal.indicator,
            rule_flags(rules),
            *of_play,
        )
        solvent = [score >= 1000 or not rules.bankruptcy for score in deal.scores]
        rows.deals += _pack_deal(*start, *solvent, bytes(chain(*deal.hands)))
        _play(replay, events, rows.events)
        _note_result(replay, (game.id, number), rows)
    settings = rules.winds, rules.red_fives, rules.open_tanyao
    first = game.id, game.bucket, source, game.names, *settings, len(game.hands), game.final_scores
    about = header.log_id, header.date, header.room, header.dans, header.ratings
    rows.games.append((*first, rules.words, *about))
    return rows


def _play(replay: Replay, events: Hand, codes: list[int]) -> None:
    """Applies a hand's events, and appends each one's code."""
    rules = replay.table.rules
    for event in events:
        if type(event) is Draw:
            replay.draw(event)
            codes.append(_DRAWS[event.seat][event.tile])
        elif type(event) is Discard:
            replay.discard(event)
            codes.append(_DISCARDS[event.seat][event.tsumogiri][event.tile])
        else:
            known = len(replay.table.indicators)
            replay.apply(event)
            if type(event) is Call:
                codes.append(_call_code(event, rules.swap_calls))
            elif type(event) is Riichi:
                codes.append(_code(RIICHI, event.seat))
            elif type(event) is Connection:
                codes.append(_code(CONNECTION, event.seat, more=event.online))
            elif type(event) is NewDora and rules.kan_dora:
                face_up = len(replay.table.indicators) > known
                codes.append(_code(DORA, 0, event.indicator, face_up))
    codes.append(_code(RESULT, 0))


def _code(type_: int, seat: int, tile: int = 0, more: int = 0) -> int:
    return more << MORE | type_ << TYPE | seat << SEAT | tile


@cache
def _call_code(call: Call, swap_calls: bool) -> int:
    """Besides: three bits of its `Option`, whether `consumed` has a red five, and the swap ban."""
    red = max(call.consumed) in RED_FIVES
    banned = swap_ban(call) if call.type <= CallType.PON and not swap_calls else 0
    return _code(call.type, call.seat, call.tile, banned << 4 | red << 3 | option_of(call))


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
    wins = (result for result in replay.results if type(result) is Win)
    for win, value in zip(wins, replay.values, strict=True):
        worth = value.han, value.fu, value.points, [YAKU_NAMES[yaku] for yaku in value.yaku]
        rows.wins.append((*key, win.seat, win.source, win.tile, *worth))
