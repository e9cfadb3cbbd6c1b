"""Pages without scripts, made of cards: a position, two moves side by side, and the reason."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape

from machiyomi.analysis.advice import CostKind
from machiyomi.analysis.decisions import Json
from machiyomi.analysis.reasons import tile_name
from machiyomi.game.events import SEATS
from machiyomi.game.problems.notation import WIND_NAMES
from machiyomi.game.record import hand_name
from machiyomi.game.seat import Seat
from machiyomi.game.tiles import DORA_OF, NAMES, TILE_NAMED, Tile, in_order
from machiyomi.viewer.page import read_part

KIND_NAMES = {
    CostKind.EFFICIENCY.value: "Efficiency",
    CostKind.PUSH_FOLD.value: "Push or fold",
    CostKind.SAFE_TILE.value: "Choice of safe tile",
    CostKind.RIICHI.value: "Riichi",
    CostKind.CALLS.value: "Calls",
    CostKind.LAST_HANDS.value: "The last hands",
}
_SIDES = ("", "right", "across", "left")
_VERBS = {"dahai": "Cut", "reach": "Riichi", "chi": "Chi", "pon": "Pon", "none": "Pass"}
_VERBS |= {"ryukyoku": "Abort"} | dict.fromkeys(("daiminkan", "kakan", "ankan"), "Kan")


class Markup(str):
    """Text that is HTML already. `tag` escapes any other."""


def tag(name: str, *children: object, **attributes: object) -> Markup:
    """`name` may carry classes, as in `td.muted`. Lists are flattened, and None is left out."""
    name, *classes = name.split(".")
    attributes = {"class": " ".join(classes) or None} | attributes
    written = "".join(
        f' {key.replace("_", "-")}="{escape(str(value))}"'
        for key, value in attributes.items()
        if value is not None
    )
    return Markup(f"<{name}{written}>{_joined(children)}</{name}>")


def _joined(child: object) -> str:
    if isinstance(child, Iterable) and not isinstance(child, str):
        return "".join(map(_joined, child))
    return child if isinstance(child, Markup) else "" if child is None else escape(str(child))


def static_page(title: str, *sections: object) -> str:
    head = Markup(
        '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
        '<meta name="color-scheme" content="dark"><link rel="icon" href="data:,">'
    )
    style, art = Markup(read_part("cards.css")), Markup(read_part("templates/tiles.svg"))
    head = tag("head", head, tag("title", f"{title} · machiyomi"), tag("style", style))
    return "<!doctype html>\n" + tag(
        "html", head, tag("body", art, tag("main", sections)), lang="en"
    )


def grid(
    headings: Sequence[object], rows: Iterable[Sequence[object]], name: str = "table"
) -> Markup:
    """A table whose first column names the rows."""
    body = (
        tag("tr", tag("th", first, scope="row"), (tag("td", cell) for cell in cells))
        for first, *cells in rows
    )
    head = tag("thead", tag("tr", (tag("th", each, scope="col") for each in headings)))
    return tag(name, head, tag("tbody", body))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def picture(seat: Seat) -> Json:
    """What the seat sees, as plain data. `seats` go round the table from the seat itself."""
    table, acting = seat.table, seat.table.turn == seat.index
    held = seat.tiles if seat.drawn is None else seat.tiles[:-1]
    return {
        "hand_name": hand_name(table.deal),
        "turn": len(table.rivers[seat.index]) + 1,
        "tiles_left": table.tiles_left,
        "dora": _names(DORA_OF[tile] for tile in table.indicators),
        "tiles": _names(in_order(held)),
        "drawn": None if seat.drawn is None else NAMES[seat.drawn],
        "offered": None if acting or table.offered is None else NAMES[table.offered],
        "source": None if acting else _SIDES[(table.turn - seat.index) % 4],
        "seats": [
            {
                "wind": WIND_NAMES[table.seat_wind(each)],
                "score": table.scores[each],
                "river": _names(table.rivers[each]),
                "riichi": table.riichi_turn[each],
                "melds": [_names(meld.tiles) for meld in table.melds[each]],
            }
            for each in ((seat.index + offset) % 4 for offset in SEATS)
        ],
    }


def _names(tiles: Iterable[Tile]) -> list[str]:
    return [NAMES[tile] for tile in tiles]


def card(found: Json, moves: Mapping[str, Json], source: object) -> Markup:
    """`found` has `cost`, `kind`, `reason` and a `picture` as `position`. `moves` are candidates
    of a review, by whose they are."""
    position = found["position"]
    wall = counted(position["tiles_left"], "tile")
    where = f"{position['hand_name']}, turn {position['turn']}, {wall} left"
    if position["offered"]:
        extra = tag(
            "span.apart", tag("small", f"from {position['source']}"), _tile(position["offered"])
        )
    else:
        extra = tag("span.apart", position["drawn"] and _tile(position["drawn"]))
    return tag(
        "article.card",
        tag(
            "header",
            tag("b.cost", f"{found['cost']:.2f}", title="Placement lost"),
            tag(f"span.kind.{found['kind']}", KIND_NAMES[found["kind"]]),
            tag("span.source", source),
        ),
        tag(
            "div.felt",
            tag("p.where", where, tag("span", "Dora ", _tiles(position["dora"]))),
            (_river(position["seats"][side], _SIDES[side]) for side in (3, 2, 1, 0)),
            tag("p.hand", map(_tile, position["tiles"]), extra),
        ),
        tag("div.verdict", tag("p.reason", found["reason"]), _side_by_side(moves)),
    )


def _river(seat: Json, side: str) -> Markup:
    river = (_tile(name, turn == seat["riichi"]) for turn, name in enumerate(seat["river"]))
    return tag(
        "p.river",
        tag(
            "span.who",
            tag("b", f"{side.capitalize() or 'Self'} {seat['wind'][0]}"),
            f" {seat['score']:,} ",
            None if seat["riichi"] is None else tag("mark", "Riichi"),
        ),
        tag("span.tiles", river, (tag("span.meld", map(_tile, meld)) for meld in seat["melds"])),
    )


def _side_by_side(moves: Mapping[str, Json]) -> Markup:
    figures = list(moves.values())
    hands = [move["hand"] for move in figures]
    rows: list[list[object]] = [
        ["Move", *map(_move, figures)],
        ["Final place", *(f"{move['placement']:.2f}" for move in figures)],
        ["Wins", *(f"{move['win']:.0%}" for move in figures)],
        ["Hand value", *(f"{round(move['win_points'], -2):,}" for move in figures)],
        ["Risk now", *(f"{move['risk']:.1%}" for move in figures)],
        ["Hand", *(hand and _progress(hand) for hand in hands)],
        ["Yaku", *(hand and hand_words(hand) for hand in hands)],
    ]
    return grid(["", *(tag("bdi", whose) for whose in moves)], rows, "table.moves")


def _progress(hand: Json) -> list[object]:
    stage = f"{hand['shanten']}-shanten" if hand["shanten"] else "Tenpai"
    useful = _tiles(hand["useful"]) if hand["shanten"] < 2 else None
    return [tag("div", f"{stage}, {counted(hand['acceptance'], 'tile')}"), useful]


def hand_words(hand: Json) -> str:
    """Its yaku and dora, and what would stop a ron."""
    words = [name.lower() for name in hand["yaku"]]
    words += [f"{hand['dora']} dora"] * bool(hand["dora"])
    return ", ".join(words + ["no yaku"] * hand["yakuless"] + ["furiten"] * hand["furiten"])


def _move_parts(candidate: Json) -> list[str | list[str]]:
    """Words, and lists of tiles."""
    move, discard = candidate["move"], candidate.get("discard")
    if move["type"] == "hora":
        return ["Win"]
    verb = _VERBS[move["type"]]
    if verb in ("Chi", "Pon"):
        return [verb, move["consumed"], "cut", [discard]] if discard else [verb, move["consumed"]]
    shown = move["consumed"][0] if verb == "Kan" else discard or move.get("pai")
    return [verb, [shown]] if shown else [verb]


def move_words(candidate: Json) -> str:
    """Such as 'Cut 5p', 'Riichi C' or 'Chi 3m 4m cut E'."""
    return " ".join(
        part if type(part) is str else " ".join(part) for part in _move_parts(candidate)
    )


def _move(candidate: Json) -> Markup:
    parts = _move_parts(candidate)
    return tag(
        "span.move", (tag("span", each) if type(each) is str else _tiles(each) for each in parts)
    )


def _tiles(names: Iterable[str]) -> Markup:
    return tag("span.tiles", map(_tile, names))


def _tile(name: str, marked: bool = False) -> Markup:
    return tag(
        "svg.tile.declared" if marked else "svg.tile",
        tag("use", href=f"#tile-{name}"),
        viewBox="0 0 60 80",
        role="img",
        aria_label=tile_name(TILE_NAMED[name]),
    )
