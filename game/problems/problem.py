"""A typed position, such as a what-would-you-discard problem, as a seat with its legal moves."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from machiyomi.game.errors import MachiyomiError
from machiyomi.game.events import SEATS, Deal, Move, Scores
from machiyomi.game.hand import acceptance_without, shanten
from machiyomi.game.problems.notation import (
    WIND_NAMES,
    read_melds,
    read_round,
    read_scores,
    read_side,
    read_tile,
    read_tiles,
    read_wind,
    shorthand,
)
from machiyomi.game.problems.staging import Layout, Side, stage
from machiyomi.game.record import hand_name
from machiyomi.game.rules import TENHOU, Rules
from machiyomi.game.seat import Seat
from machiyomi.game.tiles import DORA_OF, KIND_OF, NAMES, RED_FIVES, Tile, count_kinds, in_order

USUAL_TURN, LAST_TURN = 6, 18
_WHOSE = ("your", "the right player's", "the opposite player's", "the left player's")


@dataclass(frozen=True)
class Problem:
    seat: Seat
    moves: list[Move]
    assumptions: list[str]
    """The table as it was understood, and what was made up, in sentences."""


def pose(
    hand: str,
    *,
    melds: Sequence[str] = (),
    ankans: Sequence[str] = (),
    dora: str = "",
    indicators: str = "",
    seat: str = "S",
    round: str = "E1",
    sticks: int = 0,
    scores: str | None = None,
    turn: int | None = None,
    drawn: str | None = None,
    offered: str | None = None,
    source: str = "left",
    rivers: Sequence[str] = (),
    riichi: Sequence[str] = (),
    rules: Rules = TENHOU,
) -> Problem:
    """The arguments are the options of `machiyomi advise`, as docs/coach.md describes them.

    A meld, ankan or river is one's own unless it starts with a seat, as in `right:1m 9p E`.
    A riichi is a seat, or a seat and the place of the riichi tile in its river: `right:6`.
    """
    wind, (number, honba) = read_wind(seat), read_round(round)
    if number >= 4 * (rules.winds + 1):
        raise MachiyomiError(f"an East game never reaches {round}")
    sides = _sides(wind, melds, ankans, rivers, riichi)
    shown = [DORA_OF.index(KIND_OF[tile]) for tile in read_tiles(dora)] + read_tiles(indicators)
    tiles, offer = in_order(read_tiles(hand)), None if offered is None else read_tile(offered)
    giver = 0 if offer is None else read_side(source, wind)
    if offer is not None and not giver:
        raise MachiyomiError("the offered tile must come from another seat")
    _check_count(tiles, sides[0], offer)
    _check_copies(tiles, sides, shown, offer, rules)

    now = read_scores(scores) if scores is not None else None
    dealer = number % 4
    me = (dealer + wind) % 4
    staked = [1000 * (sides[(each - me) % 4].riichi is not None) for each in SEATS]
    at_deal: Scores = tuple(now[(s - dealer) % 4] + staked[s] if now else 25000 for s in SEATS)
    layout = Layout(
        Deal(number, honba, sticks, dealer, 0, at_deal, ((),) * 4),
        *(rules, me, _turn(turn, wind, sides, giver), tiles, sides, shown, offer, giver),
    )
    staged = [stage(layout, tile) for tile in _possible_draws(layout, drawn)]
    own = max(staged, key=lambda each: value.points if (value := each.win_value()) else 0)
    if not (moves := own.legal_moves()):
        raise MachiyomiError(f"there is nothing to decide: {_why_no_move(own, layout)}")
    notes = _assumptions(layout, own)
    if drawn is None and own.drawn is not None and own.win_value():
        notes.append(f"The tile drawn is {NAMES[own.drawn]}, with which the hand pays most.")
    return Problem(own, moves, notes)


def _sides(
    wind: int,
    melds: Sequence[str],
    ankans: Sequence[str],
    rivers: Sequence[str],
    riichi: Sequence[str],
) -> list[Side]:
    sides = [Side() for _ in SEATS]

    def owned(texts: Sequence[str]) -> list[tuple[Side, str]]:
        parts = (text.replace("\uff1a", ":").replace("=", ":").rpartition(":") for text in texts)
        return [(sides[read_side(who, wind) if who else 0], what) for who, _, what in parts]

    for side, text in owned(melds):
        side.melds += [(meld, False) for meld in read_melds(text)]
    for side, text in owned(ankans):
        tiles = in_order(read_tiles(text))
        if len(tiles) not in (1, 4) or len({KIND_OF[tile] for tile in tiles}) > 1:
            raise MachiyomiError(f"{text!r} is not an ankan: give its tile, or all four")
        side.melds.append(((KIND_OF[tiles[0]],) * (4 - len(tiles)) + tiles, True))
    for side, text in owned(rivers):
        side.river += read_tiles(text)
    for text in riichi:
        who, _, place = text.replace("\uff1a", ":").replace("=", ":").partition(":")
        side = sides[read_side(who, wind)]
        if place and not (place.strip().isdecimal() and 1 <= int(place) <= len(side.river)):
            raise MachiyomiError(
                f"riichi {text}: that river has {len(side.river)} tiles, so no tile number {place}"
            )
        side.riichi = int(place) - 1 - len(side.river) if place else -1
    for whose, side in zip(_WHOSE, sides, strict=True):
        if len(side.melds) > 4:
            raise MachiyomiError(f"{whose} hand has {len(side.melds)} melds, and four is the most")
        if side.riichi is not None and not all(closed for _, closed in side.melds):
            raise MachiyomiError(f"{whose} hand is open, so it cannot be in riichi")
    if sum(len(meld) == 4 for side in sides for meld, _ in side.melds) > 4:
        raise MachiyomiError("a hand has four kans at most")
    return sides


def _check_count(tiles: Sequence[Tile], own: Side, offer: Tile | None) -> None:
    count = len(own.melds)
    if len(tiles) != (wanted := 14 - 3 * count - (offer is not None)):
        melds = f" besides {count} meld{'s' * (count > 1)}" if count else ""
        purpose = "to discard from" if offer is None else "when a tile is offered"
        hint = ""
        if offer is None and len(tiles) == wanted - 1:
            hint = "; add the tile drawn, or give another seat's discard as --offered"
        elif 0 < len(tiles) < wanted and (wanted - len(tiles)) % 3 == 0:
            hint = "; give called tiles as --meld"
        raise MachiyomiError(
            f"the hand has {len(tiles)} tiles{melds}, and needs {wanted} {purpose}{hint}"
        )


def _check_copies(
    tiles: Sequence[Tile], sides: list[Side], shown: list[Tile], offer: Tile | None, rules: Rules
) -> None:
    if len(shown) > 5:
        raise MachiyomiError(f"{len(shown)} dora, and five is the most")
    places = {
        "in the hand": tiles,
        "in melds": [tile for side in sides for meld, _ in side.melds for tile in meld],
        "in rivers": [tile for side in sides for tile in side.river],
        "as a dora indicator": shown,
        "offered": [] if offer is None else [offer],
    }
    everything = [tile for each in places.values() for tile in each]
    for kind, copies in Counter(KIND_OF[tile] for tile in everything).items():
        if copies > 4:
            counts = {
                place: [KIND_OF[t] for t in each].count(kind) for place, each in places.items()
            }
            where = ", ".join(f"{count} {place}" for place, count in counts.items() if count)
            raise MachiyomiError(f"{copies} copies of {NAMES[kind]} ({where}), and only four exist")
    for red in RED_FIVES:
        if (copies := everything.count(red)) > rules.red_fives:
            limit = "only one exists" if rules.red_fives else "these rules have no red fives"
            raise MachiyomiError(f"{copies} red {NAMES[KIND_OF[red]]}, and {limit}")


def _turn(given: int | None, wind: int, sides: list[Side], giver: int) -> int:
    """The turn about to be played: one more than the seat's discards."""
    own = sides[0]
    giver_plays_later = 0 < giver < 4 - wind
    least = max(len(own.river), len(own.melds), own.riichi is not None, giver_plays_later)
    # A seat that plays earlier in the round has had one turn more, but for an offered tile.
    implied = [
        len(side.river) + (wind + offset < 4) + (0 < giver <= offset)
        for offset, side in enumerate(sides)
        if side.river and (offset == 0 or not own.river)
    ]
    turn = max(least + 1, min(max(implied, default=USUAL_TURN), LAST_TURN))
    if given is not None:
        if not 1 <= given <= LAST_TURN:
            raise MachiyomiError(f"turn {given}: a hand has turns 1 to {LAST_TURN}")
        if given <= least:
            raise MachiyomiError(f"turn {given} is too early: this is turn {least + 1} or later")
        turn = given
    for whose, side in zip(_WHOSE, sides, strict=True):
        if len(side.river) > min(turn, LAST_TURN) + 4:  # Calls can put a seat that far ahead.
            raise MachiyomiError(
                f"{whose} river has {len(side.river)} tiles, too many for turn {turn}"
            )
    return turn


def _possible_draws(layout: Layout, drawn: str | None) -> Sequence[Tile | None]:
    """They depend on the tiles alone, so that the order of typing changes nothing."""
    tiles, counts = layout.tiles, count_kinds(layout.tiles)
    in_riichi = layout.sides[0].riichi is not None
    if layout.offered is not None:
        if drawn is not None:
            raise MachiyomiError("give a tile drawn or a tile offered, not both")
        if in_riichi and shanten(counts):
            raise MachiyomiError("the hand is not tenpai, so it cannot be in riichi")
        return [None]
    if drawn is not None:
        if (tile := read_tile(drawn)) not in tiles:
            raise MachiyomiError(f"the tile drawn, {NAMES[tile]}, must be among the hand's tiles")
        if in_riichi and acceptance_without(counts, KIND_OF[tile])[0]:
            raise MachiyomiError("the hand was not tenpai, so it cannot be in riichi")
        return [tile]
    if in_riichi:
        raise MachiyomiError("a hand in riichi needs its tile drawn: give --drawn")
    if shanten(counts) < 0:
        return in_order(set(tiles))
    return [max(tiles, key=lambda tile: acceptance_without(counts, KIND_OF[tile])[0])]


def _why_no_move(own: Seat, layout: Layout) -> str:
    assert layout.offered is not None
    name = NAMES[layout.offered]
    if own.waits >> KIND_OF[layout.offered] & 1:
        return f"{name} completes the hand, but " + (
            "it is furiten" if own.furiten else "with no yaku"
        )
    side = "" if layout.source == 3 else " (only the left player's tile can be taken for a chi)"
    return f"the hand can neither call nor win on {name}{side}"


def _assumptions(layout: Layout, own: Seat) -> list[str]:
    table, sides = own.table, layout.sides
    scores = (f"{WIND_NAMES[w]} {table.scores[(table.dealer + w) % 4]:,}" for w in SEATS)
    dora = " ".join(NAMES[DORA_OF[tile]] for tile in layout.indicators)
    notes = [
        f"{hand_name(table.deal)}, {WIND_NAMES[table.seat_wind(own.index)]} seat, turn "
        f"{layout.turn}, {table.tiles_left} tiles left in the wall, rules {table.rules.words}.",
        f"Scores: {', '.join(scores)}. Riichi sticks on the table: {table.sticks}.",
        f"Dora {dora}, with indicator {' '.join(NAMES[tile] for tile in layout.indicators)}."
        if dora
        else "The dora is of no use to this hand.",
    ]
    if layout.offered is not None:
        notes.append(f"{NAMES[layout.offered]} is {_WHOSE[layout.source]} discard.")
    for offset, (whose, side) in enumerate(zip(_WHOSE, sides, strict=True)):
        index, whose = (own.index + offset) % 4, whose.capitalize()
        if side.melds:
            notes.append(f"{whose} melds: {', '.join(shorthand(meld) for meld, _ in side.melds)}.")
        if side.riichi is not None and side.river:
            tile = NAMES[side.river[side.riichi]]
            notes.append(f"{whose} riichi was declared on {tile}, and paid for.")
        if offset and not side.river and table.riichi[index]:
            notes.append(f"{whose} riichi is new, and that river makes none of your tiles safer.")
    if len(table.rivers[own.index]) > len(sides[0].river):
        notes.append("Your own discards, where not given, have nothing to do with this hand.")
    if any(side.river for side in sides[1:]):
        notes.append(
            "Each river ends with its latest tile, and all came from the hand until riichi."
        )
    if any(len(table.rivers[(own.index + n) % 4]) > len(sides[n].river) for n in (1, 2, 3)):
        notes.append("The others' unknown discards are typical ones, and make no tile safe.")
    notes.append("Every tile that was not given counts as unseen.")
    return notes
