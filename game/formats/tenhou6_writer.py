"""Writes tenhou.net/6 JSON, which Tenhou's viewer and most reviewers open."""

import json
from collections.abc import Iterable
from typing import Any

from machiyomi.common.errors import require_type
from machiyomi.game.events import (
    SEATS,
    Call,
    CallType,
    Discard,
    Draw,
    NewDora,
    NoWin,
    Reason,
    Riichi,
    Win,
)
from machiyomi.game.formats import tenhou, tenhou6, tenhou6_hand
from machiyomi.game.formats.tenhou6_hand import CODES
from machiyomi.game.record import Game, Hand
from machiyomi.game.replay import Replay, replayed
from machiyomi.game.rules import Rules
from machiyomi.game.scoring import settlement
from machiyomi.game.scoring.value import Value
from machiyomi.game.tiles import KIND_OF, Tile

_YAKU = (
    *("門前清自摸和", "立直", "一発", "槍槓", "嶺上開花", "海底摸月", "河底撈魚", "平和"),
    *(
        "断幺九",
        "一盃口",
        *(f"{whose} {wind}" for whose in ("自風", "場風") for wind in "東南西北"),
    ),
    *("役牌 白", "役牌 發", "役牌 中", "両立直", "七対子", "混全帯幺九", "一気通貫", "三色同順"),
    *("三色同刻", "三槓子", "対々和", "三暗刻", "小三元", "混老頭", "二盃口", "純全帯幺九"),
    *("混一色", "清一色", "人和", "天和", "地和", "大三元", "四暗刻", "四暗刻単騎", "字一色"),
    *("緑一色", "清老頭", "九蓮宝燈", "純正九蓮宝燈", "国士無双", "国士無双\uff11\uff13面"),
    *("大四喜", "小四喜", "四槓子", "ドラ", "裏ドラ", "赤ドラ"),
)
"""By Tenhou's number."""
_LIMITS = ("", "満貫", "跳満", "倍満", "三倍満", "役満")


def write_tenhou6(game: Game) -> str:
    """The game as one line. An illegal game raises IllegalEventError."""
    require_type(game, Game, "a game")
    game.require_all_hands()
    rules = game.rules
    room, dans, ratings, sexes = tenhou.lobby_of(game.header)
    document = {
        "ver": 2.3,
        "ref": game.header.log_id or "",
        "title": ["", ""],
        "name": game.names,
        "rule": tenhou6.rule_of(rules, room),
        "ratingc": "PF4",
        "lobby": 0,
        "dan": [tenhou6.DAN_NAMES[dan] for dan in dans],
        "rate": ratings,
        "sx": sexes,
        "log": [_hand(hand, rules) for hand in game.hands],
    }
    if (final := game.final_scores) is not None:
        pairs = zip(final, settlement.results(final, rules), strict=True)
        document["sc"] = [each for pair in pairs for each in pair]
    return json.dumps(document, ensure_ascii=False, separators=(",", ":")) + "\n"


def _hand(hand: Hand, rules: Rules) -> list[Any]:
    replay = replayed(hand, rules)
    deal, indicators, declares = replay.deal, [replay.deal.indicator], False
    takes: list[list[int | str]] = [[] for _ in SEATS]
    discards: list[list[int | str]] = [[] for _ in SEATS]
    pons: dict[int, Call] = {}
    for event in hand:
        match event:
            case Draw(seat, tile):
                takes[seat].append(CODES[tile])
            case Riichi():
                declares = True
            case Discard(seat, tile, tsumogiri):
                code = tenhou6_hand.TSUMOGIRI if tsumogiri else CODES[tile]
                discards[seat].append(f"r{code}" if declares else code)
                declares = False
            case Call(seat, CallType.KAKAN, tile):
                discards[seat].append(_call(event, pons[KIND_OF[tile]].source))
            case Call(seat, CallType.ANKAN):
                discards[seat].append(_call(event, seat))
            case Call(seat, type_, tile, _, source):
                takes[seat].append(_call(event, source))
                if type_ is CallType.PON:
                    pons[KIND_OF[tile]] = event
                elif type_ is CallType.DAIMINKAN:
                    discards[seat].append(tenhou6_hand.OPEN_KAN)
            case NewDora(indicator):
                indicators.append(indicator)
    shown = (each.ura_indicators or () for each in replay.results if type(each) is Win)
    ura = max(shown, key=len, default=())
    seats = [part for s in SEATS for part in (_codes(deal.hands[s]), takes[s], discards[s])]
    start = [deal.round, deal.honba, deal.sticks]
    return [start, deal.scores, _codes(indicators), _codes(ura), *seats, _result(replay)]


def _call(call: Call, source: int) -> str:
    """`source` is that of the pon, for a kakan."""
    others, tile, place = list(call.consumed), call.tile, (call.seat - source - 1) % 4
    if call.type is CallType.ANKAN:
        tile = others.pop()
    elif call.type is CallType.DAIMINKAN and place == 2:
        place = 3
    parts = list(map(str, _codes(others)))
    parts.insert(place, f"{tenhou6_hand.LETTERS[call.type]}{CODES[tile]}")
    return "".join(parts)


def _result(replay: Replay) -> list[Any]:
    if not replay.results:
        return [tenhou6_hand.UNDECIDED]
    first = replay.results[0]
    if type(first) is NoWin:
        assert first.reason
        if first.reason is Reason.EXHAUSTED and not any(first.deltas or ()):
            return [
                tenhou6_hand.ALL_TENPAI if any(first.tenpai or ()) else tenhou6_hand.NONE_TENPAI
            ]
        is_paid = first.tenpai or first.reason is Reason.CHOMBO
        return [tenhou6_hand.REASON_NAMES[first.reason], *([first.deltas] if is_paid else [])]
    result: list[Any] = [tenhou6_hand.WON]
    for win, value in zip(replay.results, replay.values, strict=True):
        assert type(win) is Win
        liable = settlement.liable_seat(replay.table, win.seat)
        seats = win.seat, win.source, win.seat if liable is None else liable
        yaku = [
            f"{_YAKU[each]}({'役満' if each in tenhou.YAKUMAN else f'{han}飜'})"
            for each, han in tenhou.han_by_yaku(replay.seats[win.seat], win, value).items()
        ]
        result += win.deltas, [*seats, _worth(value, win.seat == replay.table.dealer), *yaku]
    return result


def _worth(value: Value, dealer: bool) -> str:
    size = _LIMITS[tenhou.limit_of(value, dealer)] or f"{value.fu}符{value.han}飜"
    if not value.from_others:
        return f"{size}{value.points}点"
    each = f"{size}{value.from_others}"
    return f"{each}点∀" if dealer else f"{each}-{value.from_dealer}点"


def _codes(tiles: Iterable[Tile]) -> list[int]:
    return [CODES[tile] for tile in tiles]
