"""Reads a whole mjai log, in any program's dialect, with all four hands shown or only one."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, partial
from itertools import pairwise
from typing import Any, cast

from machiyomi.game.errors import IllegalEventError, MalformedLogError
from machiyomi.game.events import (
    DISCARDS,
    DRAWS,
    SEATS,
    Call,
    Deal,
    Discard,
    Draw,
    Event,
    NewDora,
    NoWin,
    RiichiAccepted,
    Scores,
    Win,
)
from machiyomi.game.mjai import Message, read_events, read_rules, write_event
from machiyomi.game.reading import (
    FAULTS,
    NotJsonError,
    deal_and_draw,
    in_turn_order,
    json_values,
    lines_at,
    located,
    reading,
    scores_in,
    values_past_breaks,
    winds_shown,
)
from machiyomi.game.record import Game, Hand, Header
from machiyomi.game.replay import replayed, verify
from machiyomi.game.rules import MORTAL, TENHOU, Rules
from machiyomi.game.scoring import settlement
from machiyomi.game.tiles import HIDDEN
from machiyomi.game.view import masked, needs_draw

_WITHOUT_EVENT = ("start_game", "end_kyoku", "end_game", "none")
_RED_FIVE = re.compile(r'"5[mps]r"')
_LISTS = ("mjai_log", "events", "log")
_WRAPPED = re.compile(rf'"(?:{"|".join(_LISTS)})"\s*:\s*(?=\[\s*\{{)')
_FIRST_SCORES = [25000] * 4
_BLANK = object()


@dataclass
class _Hand:
    opening: Message
    events: list[Event] = field(default_factory=list)
    """The play, without the results."""
    places: list[int] = field(default_factory=list)
    """The number of each event's message, and then of each result's."""
    riichi: list[int] = field(default_factory=list)
    """The seats that paid a stick."""
    results: list[Win | NoWin] = field(default_factory=list)
    scores: list[Scores | None] = field(default_factory=list)
    """What each result gives as the scores after it."""

    @property
    def deal(self) -> Deal:
        return cast(Deal, self.events[0])


def game_starts(text: str) -> Iterator[int]:
    """The offset of the first message, of each `start_game` that comes after some play, and of
    each document that holds a game's events."""
    played = None
    for offset, message in values_past_breaks(text):
        name = message.get("type") if isinstance(message, dict) else None
        wraps = isinstance(message, dict) and name is None and not message.keys().isdisjoint(_LISTS)
        is_cut_wrapper = message is None and _WRAPPED.search(text, offset, offset + 200)
        if played is None or (played and name == "start_game") or wraps or is_cut_wrapper:
            yield offset
            played = False
        played = played or wraps or name == "start_kyoku"


def read_mjai(text: str, words: str | None = None, first_line: int = 1) -> Game:
    """A log of JSON objects or arrays of them, laid out in any way. It counts as finished if it
    has `end_game`. A type that mjai lacks is passed over, unless the game fails without it.

    Amounts that the log leaves out are worked out, under its rules as `words` change them.
    """
    events, first_line, reviewed_seat = _unwrapped(text, first_line)
    if events is not text and sum(1 for _ in game_starts(text)) > 1:
        raise MalformedLogError("several mjai games; `read_logs` tells them apart")
    log = _Log(events, first_line)
    try:
        log.read()
        game = log.game(words)
        if log.unknown:
            verify(game)
    except (MalformedLogError, IllegalEventError) as error:
        named = [f"{name[:40]!r} (line {log.place(at)})" for name, at in log.unknown.items()]
        if not named:
            raise
        cause = f"{error}; unknown event types were passed over: {', '.join(named)}"
        raise type(error)(cause) from error
    return game if game.one_seat else replace(game, header=Header(seat=reviewed_seat))


def _unwrapped(text: str, first_line: int) -> tuple[str, int, int | None]:
    """The events, their first line and the seat that was reviewed, if they are an array in a
    document, as in Mortal's report."""
    with suppress(NotJsonError, StopIteration, *FAULTS):
        document = next(json_values(text))[1]
        if "type" not in document and (found := _WRAPPED.search(text)):
            _, end = json.JSONDecoder().raw_decode(text, found.end())
            first_line += text.count("\n", 0, found.end())
            seat = document.get("player_id")
            return text[found.end() : end], first_line, int(seat) if seat in SEATS else None
    return text, first_line, None


class _Log:
    def __init__(self, text: str, first_line: int) -> None:
        self._text, self._first_line = text, first_line
        self._start: Message = {}
        self._end: Message | None = None
        self._hands: list[_Hand] = []
        self.unknown: dict[str, int] = {}
        """The first few such types, and the number of the first message of each."""

    def read(self) -> None:
        number = 0
        try:
            for plays, message in _messages(self._text):
                if self._hands and not self._hands[-1].results:
                    self._hands[-1].events += plays
                    self._hands[-1].places += range(number, number + len(plays))
                elif plays:
                    self._take_at(write_event(plays[0]), number)  # It is out of place.
                number += len(plays)
                if message is not _BLANK:
                    self._take_at(message, number)
                    number += 1
        except NotJsonError as error:
            (line,) = lines_at(self._text, [error.offset], self._first_line)
            raise located(error, self._last_deal(), line) from error

    def place(self, number: int) -> str:
        """A message's line, and its number too if it shares the line."""
        lines = _message_lines(self._text, self._first_line)
        is_alone = lines.count(lines[number]) == 1
        return str(lines[number]) if is_alone else f"{lines[number]}, event {number + 1}"

    def _last_deal(self) -> Deal | None:
        return self._hands[-1].deal if self._hands else None

    def _take_at(self, message: Any, number: int) -> None:
        is_deal = isinstance(message, dict) and message.get("type") == "start_kyoku"
        try:
            self._take(message, number, is_deal)
        except MalformedLogError as error:
            hand = f"hand {len(self._hands) + 1}" if is_deal else self._last_deal()
            raise located(error, hand, self.place(number)) from error

    def _take(self, message: Any, number: int, is_deal: bool) -> None:
        lacks_scores = is_deal and not message.get("scores")
        events = read_events(message | {"scores": _FIRST_SCORES} if lacks_scores else message)
        name = message["type"]
        if is_deal:
            self._hands.append(_Hand(message, events, [number] * len(events)))
        elif events:
            if not self._hands:
                raise MalformedLogError(f"{name} before start_kyoku")
            hand, event = self._hands[-1], events[0]
            hand.places.append(number)
            if isinstance(event, Win | NoWin):
                hand.results.append(event)
                with reading(name):
                    scores = message.get("scores")
                    hand.scores.append(scores_in(scores) if scores else None)
            elif hand.results:
                raise MalformedLogError("play goes on after the result")
            elif type(event) is NewDora and type(hand.events[-1]) is Discard:
                # Engines differ on when they announce an open kan's indicator.
                hand.events.insert(-1, event)
                hand.places[-2:] = number, hand.places[-2]
            else:
                if type(event) is Discard and "tsumogiri" not in message:
                    takes = [e for e in hand.events[-5:] if type(e) in (Draw, Call)]
                    event = replace(event, tsumogiri=takes[-1:] == [Draw(event.seat, event.tile)])
                hand.events.append(event)
                if type(event) is RiichiAccepted:
                    hand.riichi.append(event.seat)
        elif name == "start_game":
            if self._hands:
                raise MalformedLogError("a second game starts")
            self._start = message
        elif name == "end_game":
            self._end = message
        elif name not in _WITHOUT_EVENT and len(self.unknown) < 5:
            self.unknown.setdefault(name, number)

    def game(self, words: str | None) -> Game:
        hands, end = self._hands, self._end
        seat = self._only_seat() if hands else None
        is_cut = bool(seat is None and hands and not hands[-1].results)
        end = None if is_cut else end
        if len(hands) == is_cut:
            raise MalformedLogError("no finished hand")
        for hand in hands:
            self._mend(hand, seat)
        stated = None
        with suppress(*FAULTS):
            stated = scores_in(end["scores"]) if end else None
        rules = self._rules(hands)
        if not hands[0].opening.get("scores"):
            # The first scores that are told give the start, but for the sticks on the table.
            told = next(filter(None, [*(s for hand in hands for s in hand.scores), stated]), None)
            rules = replace(rules, start=round(sum(told) / 20_000) * 5000) if told else rules
        rules = rules.changed(words)
        played, final = _paid(hands, rules, end is not None, stated, self.place)
        played, unfinished = (played[:-1], played[-1]) if is_cut else (played, ())
        if read_rules(self._start, Rules(winds=0)).winds == 0:
            rules = replace(rules, winds=winds_shown(played, final)).changed(words)
        names = self._start.get("names")
        names = names if isinstance(names, list) and len(names) == 4 else [""] * 4
        lines = partial(_lines, self._text, self._first_line, [hand.places for hand in hands])
        header = Header(seat=seat)
        return Game(played, final, rules, tuple(map(str, names)), header, lines, unfinished)

    def _only_seat(self) -> int | None:
        first = self._hands[0]
        shown = [seat for seat, tiles in enumerate(first.deal.hands) if tiles]
        if not shown:
            raise located("every hand is hidden", "hand 1", self.place(first.places[0]))
        stated = self._start.get("id")
        return None if len(shown) == 4 else int(stated) if stated in shown else shown[0]

    def _mend(self, hand: _Hand, seat: int | None) -> None:
        """Make the opening the usual one, and hide whatever `seat` is not shown."""
        events, deal = hand.events, hand.deal
        dealer, wanted = deal.dealer, SEATS if seat is None else [seat]
        fault = None if all(deal.hands[each] for each in wanted) else "tiles are hidden"
        if fault or (seat is None and not hand.results and hand is not self._hands[-1]):
            cause = fault or "the hand lacks its result"
            raise located(cause, deal, self.place(hand.places[0 if fault else -1]))
        second = next(iter([*events[1:2], *hand.results]), None)
        if type(second) is Draw and len(hand.opening["tehais"][dealer]) == 14:
            third = next((e for e in (*events[2:4], *hand.results) if hasattr(e, "tile")), None)
            dealt = [*deal.hands[dealer], second.tile]
            if type(third) is Draw and third.seat == dealer:  # It is sent as a draw as well.
                del events[2], hand.places[2]
                third = Discard(dealer, third.tile, tsumogiri=True)
            if deal.hands[dealer]:
                events[:2] = deal_and_draw(deal, dealt, third)
        elif second and dealer not in wanted and needs_draw(second, dealer):
            events.insert(1, Draw(dealer, HIDDEN))
            hand.places.insert(1, hand.places[0])
        if seat is not None:
            events[:] = [masked(event, seat) for event in events]

    def _rules(self, hands: Sequence[_Hand]) -> Rules:
        """What `start_game` says, and where it is silent, what the play shows."""
        start = self._start
        shown = MORTAL if isinstance(start.get("seed"), list) else TENHOU  # As its arena writes it.
        is_telling = len(hands) > 2 and all(hands[0].deal.hands)
        if is_telling and "aka_flag" not in start and not _RED_FIVE.search(self._text):
            shown = shown.changed("no-red-fives")
        if any(len(hand.results) == 3 for hand in hands):
            shown = shown.changed("triple-ron")
        if isinstance(stated := start.get("rules"), dict):
            # jansou's. Its `game_length` is no guide: it says South of any converted log.
            start = {"kuitan": stated.get("kuitan")} | start
        return read_rules(start, shown)


def _paid(
    hands: Sequence[_Hand],
    rules: Rules,
    finished: bool,
    stated: Scores | None,
    place: Callable[[int], str],
) -> tuple[tuple[Hand, ...], Scores | None]:
    """The hands with their scores and payments, and the final scores; `stated` is `end_game`'s."""
    played: list[Hand] = []
    scores: Scores = (rules.start,) * 4
    sticks, is_known = 0, True
    guessed: _Hand | None = None  # The first of the hands whose starting scores are not known.
    for hand, following in zip(hands, [*hands[1:], None], strict=True):
        deal = hand.deal
        guessed = None if is_known or hand.opening.get("scores") else guessed or hand
        if not hand.opening.get("scores"):
            deal = replace(deal, scores=scores)
        if "kyotaku" not in hand.opening:
            deal = replace(deal, sticks=sticks)
        scores = tuple([deal.scores[seat] - 1000 * hand.riichi.count(seat) for seat in SEATS])
        sticks = deal.sticks + len(hand.riichi)
        after = None if guessed else stated
        if following:
            after = following.deal.scores * bool(following.opening.get("scores"))
        results = _with_deltas(hand, scores, sticks, after)
        played.append((deal, *hand.events[1:], *results))
        is_known = bool(results)
        if any(result.deltas is None for result in results):
            is_known = not any(_lacks_ura(result, hand.riichi) for result in results)
            with suppress(IllegalEventError):  # It is for `verify` to say what and where.
                results = replayed(played[-1], replace(rules, bankruptcy=False)).results
        for result in results:
            is_known = is_known and result.deltas is not None
            scores = tuple(map(sum, zip(scores, result.deltas or (0,) * 4, strict=True)))
            sticks *= type(result) is not Win
        is_known = is_known and not guessed
    closing = settlement.final_scores(scores, sticks, rules)
    if guessed and stated not in (None, scores, closing):
        cause = "start_kyoku has no scores, and the hand before does not show what was paid"
        raise located(cause, guessed.deal, place(guessed.places[0]))
    final = closing if finished and is_known else None
    # Some programs leave the last sticks on the table.
    return tuple(played), final if stated is None or (final and stated == scores) else stated


def _lacks_ura(result: Win | NoWin, riichi: Sequence[int]) -> bool:
    """Whether the result's amount is anyone's guess."""
    if type(result) is not Win or result.seat not in riichi:
        return False
    return not (result.ura_indicators or result.points or result.deltas)


def _with_deltas(
    hand: _Hand, before: Scores, sticks: int, after: Scores | None
) -> list[Win | NoWin]:
    """The results in Tenhou's order, with the payments that any scores after them imply."""
    results, told = hand.results, hand.scores
    wins = [result for result in results if type(result) is Win]
    if len(results) == 1:
        # The scores that follow a draw may include the last sticks.
        later = told[0] or (after if wins else None)
        if results[0].deltas is not None or not later:
            return results
        return [replace(results[0], deltas=tuple(map(int.__sub__, later, before)))]
    if len(wins) < len(results):
        return results
    # Whether a double ron's scores are running totals differs, but not what its winners gain.
    own = {win.seat: later or after for win, later in zip(wins, told, strict=True)}
    paid: list[Win | NoWin] = []
    for win in in_turn_order(wins):
        if win.deltas is None and (later := own[win.seat]):
            deltas = [0] * 4
            deltas[win.seat] = later[win.seat] - before[win.seat]
            deltas[win.source] = 1000 * sticks * (not paid) - deltas[win.seat]
            lost = [s for s in SEATS if later[s] < before[s]]
            win = replace(win, deltas=tuple(deltas)) if lost == [win.source] else win
        paid.append(win)
    return paid


def _messages(text: str) -> Iterable[tuple[Sequence[Event], Any]]:
    """Each message, after the draws and discards before it that were known by their spelling."""
    lines = [*text.split("\n"), ""]
    plays: list[Any] = list(map(_plays().get, lines))
    if any(plays):
        others = [at for at, play in enumerate(plays) if play is None]
        with suppress(ValueError, RecursionError):
            messages = [json.loads(lines[at]) if lines[at].strip() else _BLANK for at in others]
            if list not in map(type, messages):
                runs = (plays[last + 1 : at] for last, at in pairwise([-1, *others]))
                return zip(runs, messages, strict=True)
    return (((), message) for _, message in json_values(text))


@cache
def _plays() -> dict[str, Event]:
    events: list[Event] = [draw for draws in DRAWS for draw in draws]
    events += [discard for seat in DISCARDS for discards in seat for discard in discards]
    return {
        json.dumps(write_event(event), separators=separators, sort_keys=sort_keys): event
        for event in events
        for separators in ((",", ":"), (", ", ": "))
        for sort_keys in (False, True)
    }


def _message_lines(text: str, first_line: int) -> list[int]:
    offsets = []
    with suppress(NotJsonError):
        for offset, _ in json_values(text):
            offsets.append(offset)
    return lines_at(text, offsets, first_line)


def _lines(text: str, first_line: int, places: Sequence[Sequence[int]]) -> list[list[int]]:
    lines = _message_lines(text, first_line)
    return [[lines[number] for number in hand] for hand in places]
