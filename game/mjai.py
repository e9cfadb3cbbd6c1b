"""Translates between events and mjai messages, and writes mjai logs."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Any, TypeAlias

from machiyomi.common.errors import require_type
from machiyomi.game.errors import MachiyomiError, MalformedLogError, UnsupportedGameError
from machiyomi.game.events import (
    DISCARDS,
    DRAWS,
    Call,
    CallType,
    Connection,
    Deal,
    Discard,
    Draw,
    Event,
    NewDora,
    NoWin,
    Pass,
    Reason,
    Riichi,
    RiichiAccepted,
    Scores,
    Win,
)
from machiyomi.game.reading import FAULTS, SCORES, deal_and_draw, fault, scores_in, seat_in, within
from machiyomi.game.record import Game
from machiyomi.game.rules import TENHOU, Rules
from machiyomi.game.tiles import HIDDEN, KIND_OF, NAMES, TILE_NAMED, Tile, in_order

Message: TypeAlias = dict[str, Any]

_WINDS = ("E", "S", "W", "N")
_CALLS = {call.name.lower(): call for call in CallType}
_CONSUMED = dict(zip(CallType, (2, 2, 3, 3, 4), strict=True))
_REASON_NAMES = {
    Reason.EXHAUSTED: "fanpai",
    Reason.NAGASHI_MANGAN: "nagashimangan",
    Reason.NINE_TERMINALS: "kyushukyuhai",
    Reason.FOUR_WINDS: "sufonrenta",
    Reason.FOUR_RIICHI: "suchareach",
    Reason.FOUR_KANS: "sukaikan",
    Reason.TRIPLE_RON: "sanchaho",
    Reason.CHOMBO: "chombo",
}
_REASONS = {name: reason for reason, name in _REASON_NAMES.items()}
_URA_NAMES = ("ura_markers", "uradora_markers", "uradora_marker")


def read_event(message: Message) -> Event | None:
    """None for a message that changes nothing in a hand, such as `start_game` or `none`."""
    if not isinstance(message, dict) or not isinstance(message.get("type"), str):
        raise MalformedLogError("an mjai event is an object with a type")
    try:
        return _read_event(message)
    except UnsupportedGameError:
        raise
    except FAULTS as error:
        raise MalformedLogError(fault(message["type"], error)) from error


def read_events(message: Message) -> list[Event]:
    """As `read_event`, but a dealer who is dealt 14 tiles also draws the last of them."""
    event = read_event(message)
    if type(event) is not Deal or len(dealt := list(message["tehais"][event.dealer])) != 14:
        return [] if event is None else [event]
    if not event.hands[event.dealer]:
        return [event, Draw(event.dealer, HIDDEN)]
    return [*deal_and_draw(event, [TILE_NAMED[name] for name in dealt])]


def write_event(event: Event | Pass) -> Message:
    """An event or a move. mjai has no word for a `Connection`, which becomes `none`."""
    match event:
        case Draw(seat, tile):
            return {"type": "tsumo", "actor": seat, "pai": NAMES[tile]}
        case Discard(seat, tile, tsumogiri):
            return {"type": "dahai", "actor": seat, "pai": NAMES[tile], "tsumogiri": tsumogiri}
        case Call(seat, type_, tile, consumed, source):
            return _present(
                type=type_.name.lower(),
                actor=seat,
                target=None if source == seat else source,
                pai=None if type_ is CallType.ANKAN else NAMES[tile],
                consumed=_names(consumed),
            )
        case Riichi(seat):
            return {"type": "reach", "actor": seat}
        case RiichiAccepted(seat):
            return {"type": "reach_accepted", "actor": seat}
        case NewDora(indicator):
            return {"type": "dora", "dora_marker": NAMES[indicator]}
        case Deal():
            return {
                "type": "start_kyoku",
                "bakaze": _WINDS[event.round // 4],
                "kyoku": event.round % 4 + 1,
                "honba": event.honba,
                "kyotaku": event.sticks,
                "oya": event.dealer,
                "dora_marker": NAMES[event.indicator],
                "scores": list(event.scores),
                "tehais": [_names(hand or (HIDDEN,) * 13) for hand in event.hands],
            }
        case Win(seat, source, tile, deltas, points, ura):
            return _present(
                type="hora",
                actor=seat,
                target=source,
                pai=None if tile is None else NAMES[tile],
                deltas=deltas and list(deltas),
                hora_points=points,
                ura_markers=None if ura is None else _names(ura),
            )
        case NoWin(reason, deltas, tenpai):
            return _present(
                type="ryukyoku",
                reason=reason and _REASON_NAMES[reason],
                deltas=deltas and list(deltas),
                tenpais=tenpai and list(tenpai),
            )
        case Connection() | Pass():
            return {"type": "none"}


def read_line(line: str) -> list[Message]:
    """The messages on a line: one object, an array of them, or none if it is blank."""
    try:
        content = json.loads(line) if line.strip() else []
    except (ValueError, RecursionError) as error:
        raise MalformedLogError(f"not JSON: {error}") from error
    return content if isinstance(content, list) else [content]


def write_mjai(game: Game) -> str:
    require_type(game, Game, "a game")
    return "".join([_line(message) for message in messages(game)])


def _line(message: Message) -> str:
    if message["type"] in ("tsumo", "dahai"):
        return _frequent_line(*message.items())
    return json.dumps(message, ensure_ascii=False) + "\n"


@cache
def _frequent_line(*items: tuple[str, object]) -> str:
    return json.dumps(dict(items)) + "\n"


def messages(game: Game) -> Iterator[Message]:
    yield start_game(game.rules, game.names, game.header.seat if game.one_seat else None)
    for hand in game.hands:
        yield from (write_event(event) for event in hand if type(event) is not Connection)
        yield {"type": "end_kyoku"}
    if game.final_scores is not None:
        yield {"type": "end_game", "scores": list(game.final_scores)}


def write_record(start: Message, events: Sequence[Event], scores: Scores | None = None) -> str:
    """The log of a game as far as it has got, from its `start_game` and its events."""
    lines, played = [start], [event for event in events if type(event) is not Connection]
    for event, following in zip(played, [*played[1:], None], strict=False):
        lines.append(write_event(event))
        if isinstance(event, Win | NoWin) and (following is None or type(following) is Deal):
            lines.append({"type": "end_kyoku"})
    if scores:
        lines.append({"type": "end_game", "scores": scores})
    return "".join(json.dumps(line) + "\n" for line in lines)


def start_game(rules: Rules, names: Sequence[str], seat: int | None) -> Message:
    """`kyoku_first` and `aka_flag` are Mortal's fields; `kuitan` and `ruleset` are ours."""
    message = _present(
        type="start_game",
        id=seat,
        names=list(names),
        kyoku_first=4 if rules.winds == 1 else 0,
        aka_flag=rules.red_fives,
        kuitan=rules.open_tanyao,
    )
    return message if rules == read_rules(message) else message | {"ruleset": rules.words}


def read_rules(start: Message, default: Rules = TENHOU) -> Rules:
    """`default`, changed by whatever `start_game` says."""
    words = start.get("ruleset")
    try:
        rules = default.changed(words if isinstance(words, str) else None)
    except MachiyomiError as error:
        raise MalformedLogError(f"cannot read start_game: {error}") from error
    first, length = start.get("kyoku_first"), start.get("gametype")
    if first == 4 or length == "tonpu":
        rules = replace(rules, winds=1)
    elif first == 0 or length == "tonnan":
        rules = replace(rules, winds=2)
    red_fives, open_tanyao = start.get("aka_flag"), start.get("kuitan")
    return replace(
        rules,
        red_fives=red_fives if type(red_fives) is bool else rules.red_fives,
        open_tanyao=open_tanyao if type(open_tanyao) is bool else rules.open_tanyao,
    )


def _read_event(message: Message) -> Event | None:
    match message["type"]:
        case "tsumo":
            return DRAWS[seat_in(message["actor"])][_tile(message["pai"], may_hide=True)]
        case "dahai":
            tile = _tile(message["pai"])
            return DISCARDS[seat_in(message["actor"])][bool(message.get("tsumogiri"))][tile]
        case "reach":
            return Riichi(seat_in(message["actor"]))
        case "reach_accepted":
            return RiichiAccepted(seat_in(message["actor"]))
        case "dora":
            return NewDora(_tile(message["dora_marker"]))
        case "start_kyoku":
            return _read_deal(message)
        case "hora":
            ura = next((message[name] for name in _URA_NAMES if name in message), None)
            points = message.get("hora_points")
            return Win(
                seat_in(message["actor"]),
                seat_in(message["target"]),
                _tile(message["pai"]) if message.get("pai") else None,
                scores_in(message["deltas"]) if message.get("deltas") else None,
                None if points is None else within(SCORES, points, "score"),
                None if ura is None else tuple(map(_tile, [ura] if type(ura) is str else ura)),
                _shown_hand(message) if "hora_tehais" in message else None,
            )
        case "ryukyoku":
            tenpai = message.get("tenpais") or ()
            return NoWin(
                _reason(message),
                scores_in(message["deltas"]) if message.get("deltas") else None,
                tuple(map(bool, tenpai)) if len(tenpai) == 4 else None,
            )
        case "nukidora" | "kita":
            raise UnsupportedGameError("three-player game")
        case name if name in _CALLS:
            return _read_call(_CALLS[name], message)
    return None


def _reason(ryukyoku: Message) -> Reason | None:
    """RiichiLab ends a hand with an error in words, or with the seats that are `penalized`."""
    name = ryukyoku.get("reason") or ""
    if name.startswith("Error:") or any(ryukyoku.get("penalized") or ()):
        return Reason.CHOMBO
    return _REASONS.get(name)


def _read_deal(message: Message) -> Deal:
    hands = [[_tile(name, may_hide=True) for name in hand] for hand in message["tehais"]]
    shown = tuple(() if HIDDEN in hand else in_order(hand) for hand in hands)
    # Some three-player logs pad the table with a fourth hand that is blank.
    is_padded = list(map(bool, shown)) == [True, True, True, False]
    if len(shown) == 3 or is_padded or message.get("scores") == [35000, 35000, 35000, 0]:
        raise UnsupportedGameError("three-player game")
    if len(shown) != 4:
        raise ValueError("four hands are needed")
    if not message.get("dora_marker"):
        raise ValueError("it has no dora indicator")
    if message["bakaze"] not in _WINDS:
        raise ValueError(f"{message['bakaze']!r} is not a wind")
    return Deal(
        4 * _WINDS.index(message["bakaze"]) + within(range(1, 5), message["kyoku"], "kyoku") - 1,
        within(range(100), message["honba"], "honba"),
        within(range(100), message.get("kyotaku", 0), "kyotaku"),
        seat_in(message["oya"]),
        _tile(message["dora_marker"]),
        scores_in(message["scores"]),
        shown,
    )


def _read_call(type_: CallType, message: Message) -> Call:
    seat, consumed = seat_in(message["actor"]), in_order(map(_tile, message["consumed"]))
    if len(consumed) != _CONSUMED[type_]:
        raise ValueError(f"it consumes {_CONSUMED[type_]} tiles")
    if type_ is CallType.ANKAN:
        return Call(seat, type_, KIND_OF[consumed[0]], consumed, seat)
    source = seat if type_ is CallType.KAKAN else seat_in(message["target"])
    return Call(seat, type_, _tile(message["pai"]), consumed, source)


def _tile(name: str, may_hide: bool = False) -> Tile:
    tile = TILE_NAMED.get(name) if isinstance(name, str) else None
    if tile is None or (tile == HIDDEN and not may_hide):
        raise ValueError(f"{name!r} is not a tile")
    return tile


def _shown_hand(message: Message) -> tuple[Tile, ...] | None:
    """Programs differ on whether `hora_tehais` has the winning tile."""
    with suppress(*FAULTS):
        tiles = list(map(_tile, message["hora_tehais"]))
        if len(tiles) % 3 == 2:
            tiles.remove(_tile(message["pai"]))
        return in_order(tiles) or None
    return None


def _names(tiles: tuple[Tile, ...]) -> list[str]:
    return [NAMES[tile] for tile in tiles]


def _present(**fields: object) -> Message:
    return {name: value for name, value in fields.items() if value is not None}
