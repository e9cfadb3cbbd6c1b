"""What makes a typed position impossible."""

from collections import Counter
from collections.abc import Sequence

from machiyomi.common.translation import N_
from machiyomi.game.problems.layout import Side
from machiyomi.game.problems.phrases import Phrase, PositionError
from machiyomi.game.rules import Rules
from machiyomi.game.tiles import KIND_OF, NAMES, RED_FIVES, Tile

WHOSE = (
    Phrase(N_("your")),
    Phrase(N_("the right player's")),
    Phrase(N_("the opposite player's")),
    Phrase(N_("the left player's")),
)


def check_melds(sides: Sequence[Side]) -> None:
    for whose, side in zip(WHOSE, sides, strict=True):
        if len(side.melds) > 4:
            message = N_("{whose} hand has {count} melds, and four is the most")
            raise PositionError(message, whose=whose, count=len(side.melds))
        if side.riichi is not None and not all(meld.is_ankan for meld in side.melds):
            raise PositionError(N_("{whose} hand is open, so it cannot be in riichi"), whose=whose)
    if sum(len(meld.tiles) == 4 for side in sides for meld in side.melds) > 4:
        raise PositionError(N_("a hand has four kans at most"))


def check_count(tiles: Sequence[Tile], own: Side, offer: Tile | None) -> None:
    melds = len(own.melds)
    if len(tiles) == (wanted := 14 - 3 * melds - (offer is not None)):
        return
    has = (
        N_("{count} tiles"),
        N_("{count} tiles besides 1 meld"),
        N_("{count} tiles besides {melds} melds"),
    )[min(melds, 2)]
    message = N_("the hand has {tiles}, and needs {wanted} to discard from")
    if offer is not None:
        message = N_("the hand has {tiles}, and needs {wanted} when a tile is offered")
    hint = ""
    if offer is None and len(tiles) == wanted - 1:
        hint = "; add the tile drawn, or give another seat's discard as --offered"
    elif 0 < len(tiles) < wanted and (wanted - len(tiles)) % 3 == 0:
        hint = "; give called tiles as --meld"
    held = Phrase(has, count=len(tiles), melds=melds)
    raise PositionError(message, hint, tiles=held, wanted=wanted)


def check_copies(
    tiles: Sequence[Tile], sides: list[Side], shown: list[Tile], offer: Tile | None, rules: Rules
) -> None:
    if len(shown) > 5:
        raise PositionError(N_("{count} dora, and five is the most"), count=len(shown))
    places = {
        N_("{count} in the hand"): tiles,
        N_("{count} in melds"): [t for side in sides for meld in side.melds for t in meld.tiles],
        N_("{count} in rivers"): [t.tile for side in sides for t in side.river if not t.called],
        N_("{count} as a dora indicator"): shown,
        N_("{count} offered"): [] if offer is None else [offer],
    }
    everything = [tile for each in places.values() for tile in each]
    for kind, copies in Counter(KIND_OF[tile] for tile in everything).items():
        if copies > 4:
            counts = {at: [KIND_OF[t] for t in each].count(kind) for at, each in places.items()}
            where = [Phrase(place, count=count) for place, count in counts.items() if count]
            message = N_("{count} copies of {tile} ({where}), and only four exist")
            raise PositionError(message, count=copies, tile=NAMES[kind], where=where)
    for red in RED_FIVES:
        if (copies := everything.count(red)) > rules.red_fives:
            message = N_("{count} red {tile}, and only one exists")
            if not rules.red_fives:
                message = N_("{count} red {tile}, and these rules have no red fives")
            raise PositionError(message, count=copies, tile=NAMES[KIND_OF[red]])
