"""Reads Mahjong Soul's game records, as the exporters render them in JSON."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cache, partial
from typing import Any, TypeAlias

from machiyomi.game.errors import MalformedLogError, UnsupportedGameError
from machiyomi.game.events import (
    DISCARDS,
    DRAWS,
    SEATS,
    Call,
    CallType,
    Deal,
    Event,
    NewDora,
    NoWin,
    Reason,
    Riichi,
    RiichiAccepted,
    Scores,
    Win,
)
from machiyomi.game.formats.majsoul_rules import rules_of
from machiyomi.game.reading import (
    FAULTS,
    NotJsonError,
    deal_and_draw,
    fault,
    in_turn_order,
    json_values,
    lines_at,
    lines_of_matches,
    located,
    reading,
    scores_in,
    seat_in,
    values_past_breaks,
    winds_shown,
    within,
)
from machiyomi.game.record import Game, Hand, Header, is_finished
from machiyomi.game.rules import Rules
from machiyomi.game.tiles import KIND_OF, RED_OF, Kind, Tile, in_order, parse_tiles

Fields: TypeAlias = dict[str, Any]

UUID = re.compile(r"\d{6}-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
RECORD_NAME = re.compile(r'"name"\s*:\s*"(?:\.lq\.)?Record(\w*)"')
RANKS = ("Novice", "Adept", "Expert", "Master", "Saint", "Celestial")
_ROOMS = {
    **dict.fromkeys((1, 2, 3), "bronze"),
    **dict.fromkeys((4, 5, 6), "silver"),
    **dict.fromkeys((7, 8, 9), "gold"),
    **dict.fromkeys((10, 11, 12), "jade"),
    **dict.fromkeys((15, 16), "throne"),
}
_TILES = {
    name: parse_tiles(name)[0]
    for name in (
        *(f"{n}{suit}" for suit in "mps" for n in range(10)),
        *(f"{n}z" for n in "1234567"),
    )
}
_RIICHI_FLAGS = frozenset(("is_liqi", "is_wliqi", "isLiqi", "isWliqi"))
_CLAIMS = (CallType.CHI, CallType.PON, CallType.DAIMINKAN)
_ABORTS = {
    1: Reason.NINE_TERMINALS,
    2: Reason.FOUR_WINDS,
    3: Reason.FOUR_KANS,
    4: Reason.FOUR_RIICHI,
    5: Reason.TRIPLE_RON,
}


def game_starts(text: str) -> Iterator[int]:
    """The offset of each document. A bare record, which has a name, is none."""
    return (offset for offset, value in values_past_breaks(text) if not _field(value, "name"))


def read_majsoul(text: str, first_line: int = 1) -> Game:
    try:
        values = [value for _, value in json_values(text)]
    except NotJsonError as error:
        begun = RECORD_NAME.findall(text, 0, error.offset).count("NewRound")
        hand = f"hand {begun}" if begun else None
        raise located(error, hand, *lines_at(text, [error.offset], first_line)) from error
    document = values[0] if len(values) == 1 else values  # Or a bare list of records.
    with reading("the header"):
        if len(values) > 1 and "name" not in values[0]:
            raise MalformedLogError("several Mahjong Soul games; `read_logs` tells them apart")
        document = _field(document, "log") or document  # As a converter's server sends it.
        head = _field(document, "head") or _field(document, "meta") or {}
        rules = rules_of(head.get("config") or {})
        final = _final_scores(head)
        records = _records(document)
    find_lines = partial(lines_of_matches, RECORD_NAME, text, first_line)
    hands = _hands(records, rules, find_lines)
    unfinished: Hand = ()
    if hands and not is_finished(hands[-1].events):
        hands, unfinished, final = hands[:-1], tuple(hands[-1].events), None
    if not hands:
        raise MalformedLogError("no finished hand")
    played: tuple[Hand, ...] = tuple(tuple(hand.events) for hand in hands)
    if not head.get("config"):
        rules = replace(rules, winds=winds_shown(played, final))
    with reading("the header"):
        names, header = _players(head)
    lines = partial(find_lines, [hand.places for hand in hands])
    return Game(played, final, rules, names, header, lines, unfinished)


def _hands(
    records: Sequence[Any], rules: Rules, find_lines: Callable[[list[list[int]]], list[list[int]]]
) -> list["_HandReader"]:
    hands: list[_HandReader] = []
    for number, record in enumerate(records):
        name = "a record"
        try:
            name, fields = record["name"].rpartition("Record")[2], record.get("data") or {}
            if name == "NewRound":
                if hands and not is_finished(hands[-1].events):
                    raise MalformedLogError("the hand lacks its result")
                hands.append(_HandReader(fields, rules))
            elif hands:
                hands[-1].read(name, fields)
            elif name == "NewCard":
                raise UnsupportedGameError("a special mode: it has 'NewCard' records")
            else:
                raise MalformedLogError(f"{name[:40]!r} before NewRound")
            hand = hands[-1]
            hand.places += [number] * (len(hand.events) - len(hand.places))
        except UnsupportedGameError:
            raise
        except FAULTS as error:
            is_new = name == "NewRound" and not isinstance(error, MalformedLogError)
            where = f"hand {len(hands) + 1}" if is_new or not hands else hands[-1].deal
            ((line,),) = find_lines([[number]])
            raise located(fault(name, error), where, f"{line}, record {number + 1}") from error
    return hands


class _HandReader:
    def __init__(self, fields: Fields, rules: Rules) -> None:
        if len(fields["scores"]) == 3:
            raise UnsupportedGameError("three-player game")
        dealer = within(SEATS, fields.get("ju", 0), "dealer")
        hands = [[_tile(name) for name in fields[f"tiles{seat}"]] for seat in SEATS]
        if [len(hand) for hand in hands] != [13 + (seat == dealer) for seat in SEATS]:
            raise ValueError("the dealer is dealt 14 tiles, and the others 13")
        indicators = fields.get("doras") or [fields.get("dora")]
        if not indicators[0]:
            raise ValueError("it has no dora indicator")
        if len(indicators) > 1:
            raise UnsupportedGameError("a special mode: several dora from the start")
        self._dealt = hands[dealer]
        self.deal = Deal(
            4 * within(range(4), fields.get("chang", 0), "wind") + dealer,
            within(range(100), fields.get("ben", 0), "honba count"),
            within(range(100), fields.get("liqibang", 0), "stick count"),
            dealer,
            _tile(indicators[0]),
            scores_in(fields["scores"]),
            tuple(map(in_order, hands)),
        )
        self.events: list[Event] = [*deal_and_draw(self.deal, self._dealt)]
        self.places: list[int] = []
        """The number of each event's record."""
        self._rules = rules
        self._indicators = 1
        self._pons: dict[tuple[int, Kind], tuple[Tile, ...]] = {}
        self._turn = dealer
        self._unpaid: int | None = None

    def read(self, name: str, fields: Fields) -> None:
        events = self.events
        if name == "DiscardTile":
            seat, tile = seat_in(fields.get("seat", 0)), _tile(fields["tile"])
            if "doras" in fields:
                self._turn_up(fields["doras"])
            # The dealer's opening discard is never marked, as no tile was seen to be drawn.
            tsumogiri = bool(fields.get("moqie")) or (
                len(events) == 2 and tile == self._dealt[-1] and tile not in self._dealt[:-1]
            )
            if not _RIICHI_FLAGS.isdisjoint(fields) and any(map(fields.get, _RIICHI_FLAGS)):
                events.append(Riichi(seat))
                self._unpaid = seat
            events.append(DISCARDS[seat][tsumogiri][tile])
            self._turn = seat
            return
        if name == "Hule":
            self._wins(fields)
            return
        if self._unpaid is not None and not (name == "LiuJu" and fields.get("type") == 5):
            events.append(RiichiAccepted(self._unpaid))
            self._unpaid = None
        if name == "DealTile":
            if "doras" in fields:
                self._turn_up(fields["doras"])
            events.append(DRAWS[seat_in(fields.get("seat", 0))][_tile(fields["tile"])])
        elif name in ("ChiPengGang", "AnGangAddGang"):
            self._turn = seat_in(fields.get("seat", 0))
            events.append((self._claim if name == "ChiPengGang" else self._kan)(fields))
            self._turn_up(fields.get("doras"))
        elif name == "NoTile":
            events.append(_exhausted(fields))
        elif name == "LiuJu":
            events.append(NoWin(_ABORTS.get(fields.get("type", 0))))
        elif name == "BaBei":
            raise UnsupportedGameError("three-player game")
        else:
            raise UnsupportedGameError(f"a special mode: it has {name[:40]!r} records")

    def _turn_up(self, all_so_far: Sequence[str] | None) -> None:
        new = (all_so_far or ())[self._indicators :]
        self.events += [NewDora(_tile(name)) for name in new]
        self._indicators += len(new)

    def _claim(self, fields: Fields) -> Call:
        seat, type_ = self._turn, _CLAIMS[within(range(3), fields.get("type", 0), "call")]
        tiles = list(zip(map(_tile, fields["tiles"]), map(seat_in, fields["froms"]), strict=True))
        own = in_order(tile for tile, source in tiles if source == seat)
        if len(tiles) != len(own) + 1 or len(own) != 2 + (type_ is CallType.DAIMINKAN):
            raise ValueError("it has the wrong number of tiles")
        tile, source = next(each for each in tiles if each[1] != seat)
        if type_ is CallType.PON:
            self._pons[seat, KIND_OF[tile]] = in_order((*own, tile))
        return Call(seat, type_, tile, own, source)

    def _kan(self, fields: Fields) -> Call:
        seat, tile = self._turn, _tile(fields["tiles"])
        kind = KIND_OF[tile]
        if within(range(2, 4), fields["type"], "kan") == 3:
            fourth = RED_OF.get(kind, kind) if self._rules.red_fives else kind
            return Call(seat, CallType.ANKAN, kind, (kind, kind, kind, fourth), seat)
        if (seat, kind) not in self._pons:
            raise ValueError(f"seat {seat} has no pon to add to")
        return Call(seat, CallType.KAKAN, tile, self._pons[seat, kind], seat)

    def _wins(self, fields: Fields) -> None:
        """A double ron has only the sum of its payments, which the next deal's scores verify."""
        hules, wins = fields["hules"], []
        deltas = scores_in(_field(fields, "delta_scores"))
        for hule in hules:
            seat = seat_in(hule.get("seat", 0))
            self._turn_up(hule.get("doras"))
            ura = tuple(map(_tile, _field(hule, "li_doras") or ()))
            source = seat if hule.get("zimo") else self._turn
            win = Win(seat, source, _tile(_field(hule, "hu_tile")), ura_indicators=ura)
            wins.append(replace(win, deltas=deltas) if len(hules) == 1 else win)
        if not wins:
            raise ValueError("it has no winner")
        if len(self.events) == 2:
            self.events[:] = deal_and_draw(self.deal, self._dealt, wins[0])
        self.events += in_turn_order(wins)


def _exhausted(fields: Fields) -> NoWin:
    payments = [_field(each, "delta_scores") or [0] * 4 for each in fields.get("scores") or ()]
    deltas = scores_in([sum(each[seat] for each in payments) for seat in SEATS])
    tenpai = tuple(bool(player.get("tingpai")) for player in fields.get("players") or ())
    reason = Reason.NAGASHI_MANGAN if fields.get("liujumanguan") else Reason.EXHAUSTED
    return NoWin(reason, deltas, tenpai if len(tenpai) == 4 else None)


def _records(document: Any) -> list[Any]:
    """Down through any `data` to a list of `actions` or of `records`."""
    while isinstance(document, dict):
        if actions := document.get("actions"):
            results = [action["result"] for action in actions if action.get("result")]
            document = [each for each in results if _field(each, "name") != ""]
        else:
            document = document.get("records") or document.get("data")
    if not document:
        raise MalformedLogError("a Mahjong Soul header without the game's records")
    if not isinstance(document, list) or not isinstance(document[0], dict):
        raise MalformedLogError("the Mahjong Soul records are still encoded; export them as JSON")
    return document


def _final_scores(head: Fields) -> Scores | None:
    players = (head.get("result") or {}).get("players") or ()
    if len(players) == 3:
        raise UnsupportedGameError("three-player game")
    scores = {each.get("seat", 0): _field(each, "part_point_1") or 0 for each in players}
    return scores_in([scores[seat] for seat in SEATS]) if players else None


def _players(head: Fields) -> tuple[tuple[str, ...], Header]:
    """A seat without an account is one of the site's computer players."""
    by_seat = {account.get("seat", 0): account for account in head.get("accounts") or ()}
    accounts = [by_seat.get(seat, {}) for seat in SEATS]
    config, uuid = head.get("config") or {}, head.get("uuid")
    room = {1: "friendly", 4: "tournament"}.get(config.get("category", 0))
    header = Header(
        uuid and str(uuid), room=_ROOMS.get(_field(config.get("meta"), "mode_id"), room)
    )
    with suppress(*FAULTS):
        seconds = int(_field(head, "start_time"))
        header = replace(header, date=datetime(1970, 1, 1, 9) + timedelta(seconds=seconds))
    with suppress(*FAULTS):
        levels = [account["level"] for account in accounts]
        ranks = [divmod(level["id"] % 10000, 100) for level in levels]
        header = replace(
            header,
            dans=tuple(f"{RANKS[min(rank, 6) - 1]} {stars}" for rank, stars in ranks),
            ratings=tuple(float(level.get("score", 0)) for level in levels),
        )
    return tuple(str(account.get("nickname", "")) for account in accounts), header


def _field(fields: Any, name: str) -> Any:
    """None if it is absent. Exporters spell a name in snake case or in camel case."""
    return fields.get(name, fields.get(_camel(name))) if isinstance(fields, dict) else None


@cache
def _camel(name: str) -> str:
    first, *others = name.split("_")
    return first + "".join(map(str.capitalize, others))


def _tile(name: str) -> Tile:
    if name not in _TILES:
        raise ValueError(f"{name!r} is not a tile")
    return _TILES[name]
