"""A decision cut out of its game: the position and two moves."""

from collections.abc import Iterable

from machiyomi.analysis.coach.schema import Card, GameRecord, Picture
from machiyomi.analysis.schema import Review
from machiyomi.game.events import SEATS
from machiyomi.game.mjai import read_event
from machiyomi.game.problems.notation import SIDE_NAMES, WIND_NAMES
from machiyomi.game.record import hand_name
from machiyomi.game.seat import Seat
from machiyomi.game.tiles import DORA_OF, NAMES, TILE_NAMED, Tile, in_order
from machiyomi.game.view import View


def cards_of(review: Review, record: GameRecord) -> list[Card]:
    """Of the record's costliest moves. `page`, `source` and `date` are left empty."""
    return [
        _card(review, move["hand"], move["step"], record["seat"]) for move in record["costliest"]
    ]


def _card(review: Review, hand: int, step: int, seat: int) -> Card:
    steps = review["hands"][hand]["steps"][: step + 1]
    view, now = View(seat), steps[-1]
    for event in filter(None, (read_event(each["event"]) for each in steps)):
        view.apply(event)
    reading = now["readings"][seat]
    assert view.seat and reading  # noqa: PT018
    # New dora and riichi sticks are no steps of their own.
    view.seat.table.indicators = [TILE_NAMED[name] for name in now["indicators"]]
    view.seat.table.scores = now["scores"]
    decision = reading["decision"]
    played = decision["candidates"][decision["played"] or 0]
    return {
        "source": "",
        "page": "",
        "date": None,
        "hand": hand,
        "step": step,
        "seat": seat,
        "cost": played["cost"],
        "kind": played["cost_kind"],
        "why": played["why"],
        "reason": played["reason"],
        "played": played,
        "best": decision["candidates"][0],
        "position": picture(view.seat),
    }


def picture(seat: Seat) -> Picture:
    table, acting = seat.table, seat.table.turn == seat.index
    held = seat.tiles if seat.drawn is None else seat.tiles[:-1]
    return {
        "hand_name": hand_name(table.deal),
        "round": table.round,
        "honba": table.honba,
        "turn": len(table.rivers[seat.index]) + 1,
        "tiles_left": table.tiles_left,
        "dora": _names(DORA_OF[tile] for tile in table.indicators),
        "tiles": _names(in_order(held)),
        "drawn": None if seat.drawn is None else NAMES[seat.drawn],
        "offered": None if acting or table.offered is None else NAMES[table.offered],
        "source": None if acting else SIDE_NAMES[(table.turn - seat.index) % 4],
        "seats": [
            {
                "wind": WIND_NAMES[table.seat_wind(each)],
                "score": table.scores[each],
                "river": _names(table.rivers[each]),
                "called": [
                    n for n in range(len(table.rivers[each])) if table.called_away[each] >> n & 1
                ],
                "riichi": table.riichi_turn[each],
                "melds": [_names(meld.tiles) for meld in table.melds[each]],
            }
            for each in ((seat.index + offset) % 4 for offset in SEATS)
        ],
    }


def _names(tiles: Iterable[Tile]) -> list[str]:
    return [NAMES[tile] for tile in tiles]
