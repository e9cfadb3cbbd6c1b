"""A typed position, such as a what-would-you-discard problem, as a seat with its legal moves."""

from collections.abc import Sequence
from dataclasses import dataclass

from machiyomi.common.translation import N_
from machiyomi.game.events import SEATS, Deal, Move
from machiyomi.game.hand import acceptance_without, shanten
from machiyomi.game.problems.checks import WHOSE, check_copies, check_count, check_melds
from machiyomi.game.problems.layout import Layout, Meld, Side, match_claims
from machiyomi.game.problems.notation import (
    WIND_NAMES,
    RiverTile,
    read_ankan,
    read_melds,
    read_river,
    read_round,
    read_scores,
    read_side,
    read_tile,
    read_tiles,
    read_wind,
    shorthand,
)
from machiyomi.game.problems.phrases import Phrase, PositionError
from machiyomi.game.problems.staging import stage
from machiyomi.game.record import hand_name
from machiyomi.game.rules import TENHOU, Rules
from machiyomi.game.seat import Seat
from machiyomi.game.tiles import DORA_OF, KIND_OF, NAMES, Tile, count_kinds, in_order

USUAL_TURN, LAST_TURN = 6, 18


@dataclass(frozen=True)
class Problem:
    seat: Seat
    moves: list[Move]
    layout: Layout
    understood: list[str]
    """The table as it was read, in sentences."""
    made_up: list[Phrase]
    """What stands in for all that was not given."""

    @property
    def assumptions(self) -> list[str]:
        return self.understood + [each.worded() for each in self.made_up]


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
    just_called: bool = False,
) -> Problem:
    """The arguments are the options of `machiyomi advise`, as docs/coach.md describes them.

    A meld, ankan or river is one's own unless it starts with a seat, as in `right:1m 9p E`.
    A riichi is a seat, or a seat and the place of the riichi tile in its river: `right:6`.
    """
    wind, (number, honba) = read_wind(seat), read_round(round)
    if number >= 4 * (rules.winds + 1):
        raise PositionError(N_("an East game never reaches {round}"), round=round)
    shown = [DORA_OF.index(KIND_OF[tile]) for tile in read_tiles(dora)] + read_tiles(indicators)
    tiles, offer = (
        in_order(read_tiles(hand)),
        None if offered is None else read_tile(offered.strip("' ")),
    )
    giver = 0 if offer is None else read_side(source, wind)
    if offer is not None and not giver:
        raise PositionError(N_("the offered tile must come from another seat"))
    sides = _sides(wind, giver, melds, ankans, rivers, riichi)
    check_melds(sides)
    check_count(tiles, sides[0], offer)
    check_copies(tiles, sides, shown, offer, rules)
    if (claims := match_claims(sides)) is None:
        raise PositionError(N_("a discard is marked as called, but no meld can have taken it"))

    now = read_scores(scores) if scores is not None else None
    dealer = number % 4
    me = (dealer + wind) % 4
    staked = [1000 * bool(sides[(each - me) % 4].riichi) for each in SEATS]
    at_deal = tuple(now[(s - dealer) % 4] + staked[s] if now else rules.start for s in SEATS)
    just_called = just_called and offer is None
    layout = Layout(
        deal=Deal(number, honba, sticks, dealer, 0, at_deal, ((),) * 4),
        rules=rules,
        index=me,
        turn=_turn(turn, wind, sides, giver, just_called),
        tiles=tiles,
        sides=sides,
        claims=claims,
        indicators=shown,
        offered=None if offer is None else RiverTile(offer, "'" in (offered or "")),
        source=giver,
        just_called=just_called,
    )
    staged = [stage(layout, tile) for tile in _possible_draws(layout, drawn)]
    own = max(staged, key=lambda each: value.points if (value := each.win_value()) else 0)
    if not (moves := own.legal_moves()):
        raise PositionError(N_("there is nothing to decide: {why}"), why=_why_no_move(own, layout))
    made_up = _made_up(layout, own)
    if drawn is None and own.drawn is not None and own.win_value():
        message = N_("The tile drawn is {tile}, with which the hand pays most.")
        made_up.append(Phrase(message, tile=NAMES[own.drawn]))
    return Problem(own, moves, layout, _understood(layout, own), made_up)


def _sides(
    wind: int,
    giver: int,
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
        side.melds += [Meld(tiles, is_ankan=False) for tiles in read_melds(text)]
    for side, text in owned(ankans):
        side.melds.append(Meld(read_ankan(text), is_ankan=True))
    for side, text in owned(rivers):
        side.river += read_river(text)
    for text in riichi:
        who, _, place = text.replace("\uff1a", ":").replace("=", ":").partition(":")
        side = sides[offset := read_side(who, wind)]
        thrown = len(side.river) + (0 < offset == giver)
        if place and not (place.strip().isdecimal() and 1 <= int(place) <= thrown):
            message = N_("{whose} river has {count} tiles, so no tile number {place} for a riichi")
            raise PositionError(message, whose=WHOSE[offset], count=len(side.river), place=place)
        side.riichi = int(place) - 1 - len(side.river) if place else -1
    return sides


def _turn(given: int | None, wind: int, sides: list[Side], giver: int, just_called: bool) -> int:
    """The turn about to be played: one more than the seat's discards."""
    own = sides[0]
    # Only a call can bring the turn to a later seat before the seat's own first.
    has_calls = any(each.called for side in sides for each in side.river)
    giver_plays_later = 0 < giver < 4 - wind and not has_calls
    least = max(len(own.river), len(own.melds) - just_called, bool(own.riichi), giver_plays_later)
    # A seat that plays earlier in the round has had one turn more, but for an offered tile.
    implied = [
        len(side.river) + (wind + offset < 4) + (0 < giver <= offset)
        for offset, side in enumerate(sides)
        if side.river and (offset == 0 or not own.river)
    ]
    turn = max(least + 1, min(max(implied, default=USUAL_TURN), LAST_TURN))
    if given is not None:
        if not 1 <= given <= LAST_TURN:
            message = N_("turn {turn}: a hand has turns 1 to {last}")
            raise PositionError(message, turn=given, last=LAST_TURN)
        if given <= least:
            message = N_("turn {turn} is too early: this is turn {least} or later")
            raise PositionError(message, turn=given, least=least + 1)
        turn = given
    for whose, side in zip(WHOSE, sides, strict=True):
        if len(side.river) > min(turn, LAST_TURN) + 4:  # Calls can put a seat that far ahead.
            message = N_("{whose} river has {count} tiles, too many for turn {turn}")
            raise PositionError(message, whose=whose, count=len(side.river), turn=turn)
    return turn


def _possible_draws(layout: Layout, drawn: str | None) -> Sequence[Tile | None]:
    """They depend on the tiles alone, so that the order of typing changes nothing."""
    tiles, counts = layout.tiles, count_kinds(layout.tiles)
    in_riichi = layout.sides[0].riichi is not None
    if layout.just_called:
        return [None]
    if layout.offered is not None:
        if drawn is not None:
            raise PositionError(N_("give a tile drawn or a tile offered, not both"))
        if in_riichi and shanten(counts):
            raise PositionError(N_("the hand is not tenpai, so it cannot be in riichi"))
        return [None]
    if drawn is not None:
        if (tile := read_tile(drawn)) not in tiles:
            message = N_("the tile drawn, {tile}, must be among the hand's tiles")
            raise PositionError(message, tile=NAMES[tile])
        if in_riichi and acceptance_without(counts, KIND_OF[tile])[0]:
            raise PositionError(N_("the hand was not tenpai, so it cannot be in riichi"))
        return [tile]
    if in_riichi:
        raise PositionError(N_("a hand in riichi needs its tile drawn"), ": give --drawn")
    if shanten(counts) < 0:
        return in_order(set(tiles))
    return [max(tiles, key=lambda tile: acceptance_without(counts, KIND_OF[tile])[0])]


def _why_no_move(own: Seat, layout: Layout) -> Phrase:
    if layout.offered is None:
        return Phrase(N_("that call leaves no tile that may be discarded"))
    if not own.waits >> KIND_OF[layout.offered.tile] & 1:
        message = N_("the hand can neither call nor win on {tile}")
        if layout.source != 3:
            message = N_(
                "the hand can neither call nor win on {tile} "
                "(only the left player's tile can be taken for a chi)"
            )
    elif own.furiten:
        message = N_("{tile} completes the hand, but it is furiten")
    else:
        message = N_("{tile} completes the hand, but with no yaku")
    return Phrase(message, tile=NAMES[layout.offered.tile])


def _understood(layout: Layout, own: Seat) -> list[str]:
    table = own.table
    scores = (f"{WIND_NAMES[w]} {table.scores[(table.dealer + w) % 4]:,}" for w in SEATS)
    notes = [
        f"{hand_name(table.deal)}, {WIND_NAMES[table.seat_wind(own.index)]} seat, turn "
        f"{layout.turn}, {table.tiles_left} tiles left in the wall, rules {table.rules.words}.",
        f"Scores: {', '.join(scores)}. Riichi sticks on the table: {table.sticks}.",
    ]
    if dora := " ".join(NAMES[DORA_OF[tile]] for tile in layout.indicators):
        notes.append(
            f"Dora {dora}, with indicator {' '.join(NAMES[t] for t in layout.indicators)}."
        )
    if layout.offered is not None:
        notes.append(f"{NAMES[layout.offered.tile]} is {WHOSE[layout.source].worded()} discard.")
    for owner, side in zip(WHOSE, layout.sides, strict=True):
        whose = owner.worded().capitalize()
        if side.melds:
            notes.append(f"{whose} melds: {', '.join(shorthand(m.tiles) for m in side.melds)}.")
        if side.riichi and side.river:
            tile = NAMES[side.river[side.riichi].tile]
            notes.append(f"{whose} riichi was declared on {tile}, and paid for.")
    return notes


def _made_up(layout: Layout, own: Seat) -> list[Phrase]:
    sides = layout.sides
    thrown = [len(own.table.rivers[(own.index + n) % 4]) - (0 < n == layout.source) for n in SEATS]
    is_filled = [count > len(side.river) for count, side in zip(thrown, sides, strict=True)]
    holds = {
        N_("The dora is of no use to this hand."): not layout.indicators,
        N_("Your own discards, where not given, have nothing to do with this hand."): is_filled[0],
        N_("The others' unknown discards are typical ones, and make no tile safe."): any(
            is_filled[1:]
        ),
        N_("A riichi with no river is new."): any(s.riichi and not s.river for s in sides[1:]),
        N_("Each river ends with its latest tile. Until riichi, all but those marked ' came from "
           "the hand."): any(side.river for side in sides[1:]),
        N_("Every tile that was not given counts as unseen."): True,
    }  # fmt: skip
    return [Phrase(message) for message, is_so in holds.items() if is_so]
