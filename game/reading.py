"""What the readers of logs share: JSON by line, checked numbers, and saying where a fault is."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import pairwise
from typing import Any

from machiyomi.game.errors import MachiyomiError, MalformedLogError
from machiyomi.game.events import SEATS, Deal, Discard, Draw, Event, Scores, Win
from machiyomi.game.record import Hand, deal_of, hand_name
from machiyomi.game.tiles import Tile, in_order

SCORES = range(-(10**9), 10**9)
FAULTS = (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, RecursionError)
"""What JSON of the wrong shape raises in a reader."""
_VALUE_START = re.compile(r"[^\s,\[\]\ufeff]")
"""Files that were joined keep their byte-order marks."""
_MOST_BREAKS = 100


class NotJsonError(MalformedLogError):
    def __init__(self, cause: str, offset: int = 0, start: int | None = None) -> None:
        super().__init__(cause)
        self.offset = offset
        self.start = start
        """Of the broken value; None if only an array's end is missing."""


def json_values(text: str, start: int = 0) -> Iterator[tuple[int, Any]]:
    """Each value that stands alone or in an array, after its offset."""
    decode, end = json.JSONDecoder().raw_decode, start
    while found := _VALUE_START.search(text, end):
        offset = found.start()
        try:
            value, end = decode(text, offset)
        except json.JSONDecodeError as error:
            stop = max(offset, len(text[: error.pos].rstrip()))
            is_cut = not text[error.pos :].strip() or error.msg.startswith("Unterminated")
            cause = "it is cut short" if is_cut else error.msg.removesuffix(" at")
            raise NotJsonError(f"not JSON: {cause}", stop, offset) from error
        except (ValueError, RecursionError) as error:
            raise NotJsonError(
                "not JSON: too deep, or a number too long", offset, offset
            ) from error
        yield offset, value
    if text.lstrip().startswith("[") and not text.rstrip().endswith("]"):
        raise NotJsonError("not JSON: it is cut short", end)


def values_past_breaks(text: str) -> Iterator[tuple[int, Any]]:
    """As `json_values`, but a broken value is None, and the next line that opens one follows."""
    start = 0
    for _ in range(_MOST_BREAKS):
        try:
            yield from json_values(text, start)
        except NotJsonError as error:
            if error.start is not None:
                yield error.start, None
                if start := text.find("\n{", error.start) + 1:
                    continue
        return


def lines_at(text: str, offsets: Sequence[int], first_line: int = 1) -> list[int]:
    """The line of each of the rising `offsets`."""
    lines, line, last = [], first_line, 0
    for offset in offsets:
        line += text.count("\n", last, offset)
        lines.append(line)
        last = offset
    return lines


def lines_of_matches(
    pattern: re.Pattern[str], text: str, first_line: int, places: Sequence[Sequence[int]]
) -> list[list[int]]:
    """For each hand, the lines of the matches whose numbers are its `places`."""
    starts = [found.start() for found in pattern.finditer(text)]
    lines = lines_at(text, starts, first_line) or [first_line]
    return [[lines[min(number, len(lines) - 1)] for number in hand] for hand in places]


def parts_from(text: str, starts: Sequence[int]) -> list[tuple[int, str]]:
    """The first line and the text of each part, if there are several; otherwise nothing."""
    parts = [text[start:end] for start, end in pairwise([*starts, len(text)])]
    return list(zip(lines_at(text, starts), parts, strict=True)) if len(parts) > 1 else []


def located(cause: object, hand: Deal | str | None, line: object) -> MalformedLogError:
    name = hand_name(hand) if isinstance(hand, Deal) else hand
    return MalformedLogError(f"{name}: {cause} (line {line})" if name else f"{cause} (line {line})")


def fault(what: str, error: Exception) -> str:
    """The words for one of `FAULTS`, met while reading `what`."""
    if isinstance(error, MalformedLogError):
        return str(error)
    if isinstance(error, KeyError):
        return f"{what} lacks {error}"
    cause = str(error)[:200] if isinstance(error, ValueError) else "it has the wrong shape"
    return f"cannot read {what}: {cause}"


@contextmanager
def reading(what: str) -> Iterator[None]:
    try:
        yield
    except MachiyomiError:
        raise
    except FAULTS as error:
        raise MalformedLogError(fault(what, error)) from error


def within(allowed: range, value: object, what: str) -> int:
    if type(value) is float and value.is_integer():
        value = int(value)
    if type(value) is not int or value not in allowed:
        raise ValueError(f"{value!r} is not a {what}")
    return value


def seat_in(value: object) -> int:
    return within(SEATS, value, "seat")


def scores_in(values: Sequence[object]) -> Scores:
    if len(values) != 4:
        raise ValueError("four scores are needed")
    return tuple([within(SCORES, value, "score") for value in values])


def in_turn_order(wins: Sequence[Win]) -> list[Win]:
    return sorted(wins, key=lambda win: (win.seat - win.source) % 4)


def deal_and_draw(
    deal: Deal, dealt: Sequence[Tile], first: Event | None = None
) -> tuple[Deal, Draw]:
    """Of a dealer's 14 tiles the last counts as drawn, unless its `first` move tells."""
    tells = type(first) is Win or (type(first) is Discard and first.tsumogiri)
    tile = getattr(first, "tile", None) if tells else None
    drawn = tile if tile is not None and tile in dealt else dealt[-1]
    held = list(dealt)
    held.remove(drawn)
    hands = tuple(in_order(held) if seat == deal.dealer else deal.hands[seat] for seat in SEATS)
    return replace(deal, hands=hands), Draw(deal.dealer, drawn)


def winds_shown(hands: Sequence[Hand], final_scores: Scores | None) -> int:
    """The length of a game that states none. South games stop early only for bankruptcy."""
    last = deal_of(hands[-1])
    if final_scores is None or min(final_scores) < 0 <= min(last.scores):
        return 2
    return 1 if last.round < 7 else 2
