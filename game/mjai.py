"""Translates between events and mjai messages, and reads and writes mjai logs."""

import json
from collections.abc import Iterator
from typing import Any, TypeAlias

from machiyomi.game import settlement
from machiyomi.game.errors import MalformedLogError, UnsupportedGameError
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
from machiyomi.game.replay import replayed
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
    """A log of JSON lines. It counts as finished if it has `end_game`."""
    start: Message = {}
    hands: list[list[Event]] = []
    finished = False
    for number, line in enumerate(text.split("\n"), 1):
        try:
            for message in read_line(line):
                event = read_event(message)
                if message["type"] == "start_game":
                    if hands:
                        raise MalformedLogError("a second game starts; keep one game a file")
                    start = message
                finished |= message["type"] == "end_game"
                if type(event) is Deal:
                    hands.append([])
                if event is not None:
                    if not hands:
                        raise MalformedLogError(f"{message['type']} before start_kyoku")
                    hands[-1].append(event)
        except MalformedLogError as error:
            raise MalformedLogError(f"line {number}: {error}") from error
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
    return "".join(json.dumps(message, ensure_ascii=False) + "\n" for message in messages(game))


def messages(game: Game) -> Iterator[Message]:
    yield {"type": "start_game", "names": list(game.names), **write_rules(game.rules)}
    for hand in game.hands:
        yield from (write_event(event) for event in hand if type(event) is not Connection)
        yield {"type": "end_kyoku"}
    if game.final_scores is not None:
        yield {"type": "end_game", "scores": list(game.final_scores)}


def write_rules(rules: Rules) -> Message:
    """Fields for `start_game`. `kyoku_first` and `aka_flag` are Mortal's; `kuitan` is ours."""
    first = 4 if rules.winds == 1 else 0
    return {"kyoku_first": first, "aka_flag": rules.red_fives, "kuitan": rules.open_tanyao}


def read_rules(start_game: Message) -> Rules:
    """Without a word on them: a South game with red fives and open tanyao."""
    east_only = start_game.get("kyoku_first") == 4 or start_game.get("gametype") == "tonpu"
    flags = (start_game.get(flag) is not False for flag in ("aka_flag", "kuitan"))
    return Rules(next(flags), next(flags), 1 if east_only else 2)


def _rules(start: Message, hands: tuple[Hand, ...], finished: bool) -> Rules:
    """What `start_game` says, and where it is silent, what the play shows."""
    dealt = {tile for hand in hands for tiles in deal_of(hand).hands for tile in tiles}
    dealt.update(event.tile for hand in hands for event in hand if type(event) is Draw)
    shown: Message = {"aka_flag": not dealt.isdisjoint(RED_FIVES) or len(hands) < 3}
    if finished and deal_of(hands[-1]).round < 7:
        # A South game stops this early only when somebody is bankrupt.
        scores, _ = replayed(hands[-1], read_rules(start)).closing()
        shown["kyoku_first"] = 4 if min(scores) >= 0 else 0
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
            return Win(
                _seat(message["actor"]),
                _seat(message["target"]),
                _tile(message["pai"]) if message.get("pai") else None,
                _scores(message["deltas"]) if message.get("deltas") else None,
                message.get("hora_points"),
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
    if len(hands) == 3:
        raise UnsupportedGameError("three-player game")
    if len(hands) != 4:
        raise ValueError("four hands are needed")
    return Deal(
        4 * _WINDS.index(message["bakaze"]) + _within(range(1, 5), message["kyoku"], "kyoku") - 1,
        _within(range(100), message["honba"], "honba"),
        _within(range(100), message.get("kyotaku", 0), "kyotaku"),
        _seat(message["oya"]),
        _tile(message["dora_marker"]),
        _scores(message["scores"]),
        tuple(() if HIDDEN in hand else in_order(hand) for hand in hands),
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
    tile = TILE_NAMED.get(name)
    if tile is None or (tile == HIDDEN and not may_hide):
        raise ValueError(f"{name!r} is not a tile")
    return tile


def _seat(value: object) -> int:
    return _within(SEATS, value, "seat")


def _within(allowed: range, value: object, what: str) -> int:
    if type(value) is not int or value not in allowed:
        raise ValueError(f"{value!r} is not a {what}")
    return value


def _scores(values: list[object]) -> Scores:
    if len(values) != 4:
        raise ValueError("four scores are needed")
    return tuple(_within(range(-(10**9), 10**9), value, "score") for value in values)


def _names(tiles: tuple[Tile, ...]) -> list[str]:
    return [NAMES[tile] for tile in tiles]


def _present(**fields: object) -> Message:
    return {name: value for name, value in fields.items() if value is not None}
