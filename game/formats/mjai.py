"""Translates between events and mjai messages, and reads and writes mjai logs."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Any, TypeAlias

from machiyomi.game import settlement
from machiyomi.game.errors import (
    IllegalEventError,
    MachiyomiError,
    MalformedLogError,
    UnsupportedGameError,
)
from machiyomi.game.events import (
    SEATS,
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
    Rules,
    Scores,
    Win,
)
from machiyomi.game.record import Game, Hand, deal_of
from machiyomi.game.replay import replayed, verify
from machiyomi.game.rules import TENHOU
from machiyomi.game.tiles import HIDDEN, KIND_OF, NAMES, RED_FIVES, TILE_NAMED, Tile, in_order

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
}
_REASONS = {name: reason for reason, name in _REASON_NAMES.items()}
_SCORES = range(-(10**9), 10**9)
_WITHOUT_EVENT = ("start_game", "end_kyoku", "end_game", "none")
_NOT_BLANK = re.compile(r"\S")


def read_event(message: Message) -> Event | None:
    """None for a message that changes nothing in a hand, such as `start_game` or `none`."""
    if not isinstance(message, dict) or not isinstance(message.get("type"), str):
        raise MalformedLogError("an mjai event is an object with a type")
    try:
        return _read_event(message)
    except UnsupportedGameError:
        raise
    except KeyError as error:
        raise MalformedLogError(f"{message['type']} lacks {error}") from error
    except (TypeError, ValueError) as error:
        raise MalformedLogError(f"cannot read {message['type']}: {error}") from error


def read_events(message: Message) -> list[Event]:
    """As `read_event`, but a dealer who is dealt 14 tiles also draws the last of them."""
    event = read_event(message)
    if type(event) is not Deal or len(dealt := message["tehais"][event.dealer]) != 14:
        return [] if event is None else [event]
    hands = list(event.hands)
    *held, drawn = (TILE_NAMED[name] if hands[event.dealer] else HIDDEN for name in dealt)
    hands[event.dealer] = () if drawn == HIDDEN else in_order(held)
    return [replace(event, hands=tuple(hands)), Draw(event.dealer, drawn)]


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


def read_mjai(text: str) -> Game:
    """A log of JSON objects or arrays of them, laid out in any way. It counts as finished if it
    has `end_game`. A type that mjai lacks is passed over, unless the game fails without it."""
    start: Message = {}
    hands: list[list[Event]] = []
    finished = False
    unknown: dict[str, str] = {}  # The first few such types, and where each first stands.
    for offset, item, message in _messages_in(text):
        try:
            event = read_event(message)
            if event is not None:
                if type(event) is Deal:
                    hands.append([])
                elif not hands:
                    raise MalformedLogError(f"{message['type']} before start_kyoku")
                hands[-1].append(event)
            elif message["type"] == "start_game":
                if hands:
                    raise MalformedLogError("a second game starts; keep one game a file")
                start = message
            elif message["type"] == "end_game":
                finished = True
            elif message["type"] not in (*_WITHOUT_EVENT, *unknown) and len(unknown) < 5:
                unknown[message["type"]] = _place(text, offset, item)
        except MalformedLogError as error:
            cause = f"{_place(text, offset, item)}: {error}"
            raise MalformedLogError(cause + _passed_over(unknown)) from error
    try:
        game = _game(start, hands, finished)
        if unknown:
            verify(game)
    except (MalformedLogError, IllegalEventError) as error:
        raise type(error)(f"{error}{_passed_over(unknown)}") from error
    return game


def _messages_in(text: str) -> Iterator[tuple[int, int, Message]]:
    """Each message, after the offset of its JSON value and its number in that array, or 0."""
    decode, end = json.JSONDecoder().raw_decode, 0
    while found := _NOT_BLANK.search(text, end):
        offset = found.start()
        try:
            content, end = decode(text, offset)
        except (ValueError, RecursionError) as error:
            raise MalformedLogError(f"{_place(text, offset)}: not JSON: {error}") from error
        numbered = enumerate(content, 1) if isinstance(content, list) else [(0, content)]
        for item, message in numbered:
            yield offset, item, message


def _place(text: str, offset: int, item: int = 0) -> str:
    line = text.count("\n", 0, offset) + 1
    return f"event {item} of the array at line {line}" if item else f"line {line}"


def _passed_over(unknown: dict[str, str]) -> str:
    named = [f"{name[:40]!r} ({place})" for name, place in unknown.items()]
    return f"; unknown event types were passed over: {', '.join(named)}" if named else ""


def _game(start: Message, hands: list[list[Event]], finished: bool) -> Game:
    if hands and not isinstance(hands[-1][-1], Win | NoWin):
        hands.pop()
        finished = False
    if not hands or not all(isinstance(hand[-1], Win | NoWin) for hand in hands):
        raise MalformedLogError("a hand lacks its result" if hands else "no finished hand")
    played = tuple(map(_in_tenhou_order, hands))
    rules = _rules(start, played, finished)
    final = settlement.final_scores(*replayed(played[-1], rules).closing()) if finished else None
    names = start.get("names")
    if not isinstance(names, list) or len(names) != 4:
        return Game(played, final, rules)
    return Game(played, final, rules, tuple(map(str, names)))


def read_line(line: str) -> list[Message]:
    """The messages on a line: one object, an array of them, or none if it is blank."""
    try:
        content = json.loads(line) if line.strip() else []
    except (ValueError, RecursionError) as error:
        raise MalformedLogError(f"not JSON: {error}") from error
    return content if isinstance(content, list) else [content]


def write_mjai(game: Game) -> str:
    return "".join([_line(message) for message in messages(game)])


def _line(message: Message) -> str:
    if message["type"] in ("tsumo", "dahai"):
        return _frequent_line(*message.items())
    return json.dumps(message, ensure_ascii=False) + "\n"


@cache
def _frequent_line(*items: tuple[str, object]) -> str:
    return json.dumps(dict(items)) + "\n"


def messages(game: Game) -> Iterator[Message]:
    yield {"type": "start_game", "names": list(game.names), **write_rules(game.rules)}
    for hand in game.hands:
        yield from (write_event(event) for event in hand if type(event) is not Connection)
        yield {"type": "end_kyoku"}
    if game.final_scores is not None:
        yield {"type": "end_game", "scores": list(game.final_scores)}


def write_rules(rules: Rules) -> Message:
    """Fields for `start_game`. `kyoku_first` and `aka_flag` are Mortal's; the others are ours."""
    first = 4 if rules.winds == 1 else 0
    fields = {"kyoku_first": first, "aka_flag": rules.red_fives, "kuitan": rules.open_tanyao}
    return fields if rules == read_rules(fields) else fields | {"ruleset": rules.words}


def read_rules(start_game: Message, default: Rules = TENHOU) -> Rules:
    """`default`, changed by whatever `start_game` says."""
    words = start_game.get("ruleset")
    try:
        rules = default.changed(words if isinstance(words, str) else None)
    except MachiyomiError as error:
        raise MalformedLogError(f"cannot read start_game: {error}") from error
    first, length = start_game.get("kyoku_first"), start_game.get("gametype")
    if first == 4 or length == "tonpu":
        rules = replace(rules, winds=1)
    elif first == 0 or length == "tonnan":
        rules = replace(rules, winds=2)
    red_fives, open_tanyao = start_game.get("aka_flag"), start_game.get("kuitan")
    return replace(
        rules,
        red_fives=red_fives if type(red_fives) is bool else rules.red_fives,
        open_tanyao=open_tanyao if type(open_tanyao) is bool else rules.open_tanyao,
    )


def _rules(start: Message, hands: tuple[Hand, ...], finished: bool) -> Rules:
    """What `start_game` says, and where it is silent, what the play shows."""
    dealt = {tile for hand in hands for tiles in deal_of(hand).hands for tile in tiles}
    dealt.update(event.tile for hand in hands for event in hand if type(event) is Draw)
    shown: Message = {"aka_flag": not dealt.isdisjoint(RED_FIVES) or len(hands) < 3}
    if finished and deal_of(hands[-1]).round < 7:
        # A South game stops this early only when somebody is bankrupt.
        scores, _ = replayed(hands[-1], read_rules(start)).closing()
        shown["kyoku_first"] = 4 if min(scores) >= 0 else 0
    if isinstance(stated := start.get("rules"), dict):
        # jansou's. Its `game_length` is no guide: it says South of any converted log.
        shown["kuitan"] = stated.get("kuitan")
    return read_rules(shown | start)


def _in_tenhou_order(events: list[Event]) -> Hand:
    """Engines differ on when they announce an open kan's indicator, and on a double ron's order."""
    for index in range(1, len(events)):
        before, event = events[index - 1 : index + 1]
        if type(before) is Discard and type(event) is NewDora:
            events[index - 1 : index + 1] = event, before
        elif type(before) is Win and type(event) is Win:
            wins = sorted((before, event), key=lambda win: (win.seat - win.source) % 4)
            events[index - 1 : index + 1] = wins
    return tuple(events)


def _read_event(message: Message) -> Event | None:
    match message["type"]:
        case "tsumo":
            return Draw(_seat(message["actor"]), _tile(message["pai"], may_hide=True))
        case "dahai":
            tile = _tile(message["pai"])
            return Discard(_seat(message["actor"]), tile, bool(message.get("tsumogiri")))
        case "reach":
            return Riichi(_seat(message["actor"]))
        case "reach_accepted":
            return RiichiAccepted(_seat(message["actor"]))
        case "dora":
            return NewDora(_tile(message["dora_marker"]))
        case "start_kyoku":
            return _read_deal(message)
        case "hora":
            ura = message.get("ura_markers", message.get("uradora_markers"))
            points = message.get("hora_points")
            return Win(
                _seat(message["actor"]),
                _seat(message["target"]),
                _tile(message["pai"]) if message.get("pai") else None,
                _scores(message["deltas"]) if message.get("deltas") else None,
                None if points is None else _within(_SCORES, points, "score"),
                None if ura is None else tuple(map(_tile, ura)),
            )
        case "ryukyoku":
            return NoWin(
                _REASONS.get(message.get("reason", "")),
                _scores(message["deltas"]) if message.get("deltas") else None,
                tuple(map(bool, message["tenpais"])) if message.get("tenpais") else None,
            )
        case "nukidora" | "kita":
            raise UnsupportedGameError("three-player game")
        case name if name in _CALLS:
            return _read_call(_CALLS[name], message)
    return None


def _read_deal(message: Message) -> Deal:
    hands = [[_tile(name, may_hide=True) for name in hand] for hand in message["tehais"]]
    shown = tuple(() if HIDDEN in hand else in_order(hand) for hand in hands)
    # Some three-player logs pad the table with a fourth hand that is blank.
    if len(shown) == 3 or list(map(bool, shown)) == [True, True, True, False]:
        raise UnsupportedGameError("three-player game")
    if len(shown) != 4:
        raise ValueError("four hands are needed")
    if message["bakaze"] not in _WINDS:
        raise ValueError(f"{message['bakaze']!r} is not a wind")
    return Deal(
        4 * _WINDS.index(message["bakaze"]) + _within(range(1, 5), message["kyoku"], "kyoku") - 1,
        _within(range(100), message["honba"], "honba"),
        _within(range(100), message.get("kyotaku", 0), "kyotaku"),
        _seat(message["oya"]),
        _tile(message["dora_marker"]),
        _scores(message["scores"]),
        shown,
    )


def _read_call(type_: CallType, message: Message) -> Call:
    seat, consumed = _seat(message["actor"]), in_order(map(_tile, message["consumed"]))
    if len(consumed) != _CONSUMED[type_]:
        raise ValueError(f"it consumes {_CONSUMED[type_]} tiles")
    if type_ is CallType.ANKAN:
        return Call(seat, type_, KIND_OF[consumed[0]], consumed, seat)
    source = seat if type_ is CallType.KAKAN else _seat(message["target"])
    return Call(seat, type_, _tile(message["pai"]), consumed, source)


def _tile(name: str, may_hide: bool = False) -> Tile:
    tile = TILE_NAMED.get(name) if isinstance(name, str) else None
    if tile is None or (tile == HIDDEN and not may_hide):
        raise ValueError(f"{name!r} is not a tile")
    return tile


def _seat(value: object) -> int:
    return _within(SEATS, value, "seat")


def _within(allowed: range, value: object, what: str) -> int:
    if type(value) is float and value.is_integer():
        value = int(value)
    if type(value) is not int or value not in allowed:
        raise ValueError(f"{value!r} is not a {what}")
    return value


def _scores(values: list[object]) -> Scores:
    if len(values) != 4:
        raise ValueError("four scores are needed")
    return tuple(_within(_SCORES, value, "score") for value in values)


def _names(tiles: tuple[Tile, ...]) -> list[str]:
    return [NAMES[tile] for tile in tiles]


def _present(**fields: object) -> Message:
    return {name: value for name, value in fields.items() if value is not None}
