"""A typed position as the page draws it. Nothing that was made up for the models is shown."""

from contextlib import suppress
from dataclasses import replace
from typing import TypedDict

from machiyomi.app.position.fields import Fields
from machiyomi.game.events import SEATS, Call, CallType
from machiyomi.game.mjai import Message, write_event
from machiyomi.game.problems.notation import RiverTile, read_river
from machiyomi.game.problems.phrases import PositionError
from machiyomi.game.problems.problem import Problem
from machiyomi.game.tiles import HIDDEN, NAMES

_TILE_FIELDS = ("hand", "offered", "indicator", "river", "melds", "ankans")


class Thrown(TypedDict):
    name: str
    tsumogiri: bool
    called: bool
    turned: bool


class Player(TypedDict):
    wind: int
    held: list[str]
    drawn: str | None
    river: list[Thrown]
    melds: list[Message]
    riichi: bool


class Picture(TypedDict):
    """The position of viewer/static/position.js."""

    seat: int
    scores: list[int]
    bakaze: str
    kyoku: int
    honba: int
    sticks: int
    tiles_left: int
    indicators: list[str]
    event: Message | None
    players: list[Player]


def tiles_by_field(fields: Fields) -> dict[str, list[Thrown]]:
    """Of each field that can be read, whether or not the whole is possible."""
    tiles = {}
    for name, text in fields.items():
        with suppress(PositionError):
            if name.endswith(_TILE_FIELDS):
                tiles[name] = list(map(_thrown, read_river(text)))
    return tiles


def picture_of(problem: Problem, shows_drawn: bool) -> Picture:
    seat, layout = problem.seat, problem.layout
    table = seat.table
    players = [_player(problem, index) for index in SEATS]
    own = players[seat.index]
    own["held"] = [NAMES[tile] for tile in seat.tiles]
    if shows_drawn and seat.drawn is not None:
        own["drawn"] = own["held"].pop()
    return {
        "seat": seat.index,
        "scores": table.scores,
        "bakaze": "ESWN"[table.round // 4],
        "kyoku": table.round % 4 + 1,
        "honba": table.honba,
        "sticks": table.sticks,
        "tiles_left": table.tiles_left,
        "indicators": [NAMES[tile] for tile in layout.indicators],
        "event": None if layout.offered is None else write_event(table.history[-1]),
        "players": players,
    }


def _player(problem: Problem, index: int) -> Player:
    table, layout = problem.seat.table, problem.layout
    offset = (index - layout.index) % 4
    side = layout.sides[offset]
    river = list(map(_thrown, side.river))
    if layout.offered is not None and offset == layout.source:
        river.append(_thrown(layout.offered))
    if side.riichi is not None and (place := len(side.river) + side.riichi) >= 0:
        river[place]["turned"] = True
    return {
        "wind": table.seat_wind(index),
        "held": [NAMES[HIDDEN]] * (13 - 3 * len(side.melds)),
        "drawn": None,
        "river": river,
        "melds": list(map(_meld, table.melds[index])),
        "riichi": side.riichi is not None,
    }


def _meld(call: Call) -> Message:
    """Unless a river says who gave a meld, that is made up, and a chi must still look right."""
    is_chi = call.type is CallType.CHI
    return write_event(replace(call, source=(call.seat - 1) % 4) if is_chi else call)


def _thrown(each: RiverTile) -> Thrown:
    name = NAMES[each.tile]
    return {"name": name, "tsumogiri": each.tsumogiri, "called": each.called, "turned": False}
