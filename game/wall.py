"""A hand's 136 tiles: how they are shuffled, dealt and drawn."""

import random
import struct
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from hashlib import shake_256
from itertools import count, cycle
from typing import Self

from machiyomi.game.events import SEATS, Call, CallType, Draw, NewDora, Win
from machiyomi.game.record import Hand, deal_of
from machiyomi.game.rules import Rules
from machiyomi.game.tiles import HIDDEN, Tile, TileId, in_order, tile_of_id

_TILE_OF = [[tile_of_id(each, red_fives) for each in range(136)] for red_fives in (False, True)]
# Places in the wall. Replacement tiles and indicators are counted back from its end.
_FIRST_DRAW, _REPLACEMENT, _INDICATOR, _URA_INDICATOR = 52, 135, 131, 130
_LIVE_TILES = 70


def wall(seed: int, round_: int, honba: int) -> list[TileId]:
    """A hand's tiles in the order dealt. The round fixes the dealer, so whatever was played
    before, the same seat gets the same tiles."""
    keys = struct.unpack("<136Q", shake_256(f"{seed} {round_} {honba}".encode()).digest(8 * 136))
    return sorted(range(136), key=keys.__getitem__)


def wall_of(hand: Hand, rules: Rules, spare: Sequence[TileId] = range(136)) -> list[TileId]:
    """A wall on which a logged hand plays as it did. Tiles that it never showed keep the order
    that they have in `spare`, a whole set."""
    deal = deal_of(hand)
    tiles = {_INDICATOR: deal.indicator}
    for places, held in zip(_dealt_places(deal.dealer), deal.hands, strict=True):
        tiles.update(zip(places, held, strict=True))
    draws, replacements = count(_FIRST_DRAW), count(_REPLACEMENT, -1)
    indicators, after_kan = count(_INDICATOR - 2, -2), False
    for event in hand:
        if type(event) is Call:
            after_kan = event.type > CallType.PON
        elif type(event) is Draw:
            tiles[next(replacements if after_kan else draws)], after_kan = event.tile, False
        elif type(event) is NewDora:
            tiles[next(indicators)] = event.indicator
        elif type(event) is Win:
            tiles.update(zip(count(_URA_INDICATOR, -2), event.ura_indicators or ()))
    unused, tile_of = list(spare), _TILE_OF[rules.red_fives]
    ids = {}
    for place, tile in tiles.items():
        ids[place] = next(each for each in unused if tile_of[each] == tile)
        unused.remove(ids[place])
    return [ids[place] if place in ids else unused.pop() for place in range(136)]


@dataclass
class Wall:
    """The tiles in the order dealt, and how many of each sort have been taken."""

    tiles: list[Tile]
    draws: int = 0
    replacements: int = 0
    indicators: int = 0
    owners: list[int] = field(default_factory=list)
    """On a reshuffled or imagined wall: for each live tile left, the seat that it is kept for."""

    @classmethod
    def of_ids(cls, ids: Sequence[TileId], red_fives: bool) -> Self:
        return cls([_TILE_OF[red_fives][each] for each in ids])

    @classmethod
    def imagined(
        cls, rest: Sequence[Tile], draws: int, replacements: int, indicators: Sequence[Tile]
    ) -> Self:
        """With `rest` in order in the places that nobody has seen. Tiles taken are hidden."""
        made = cls([HIDDEN] * 136, draws, replacements, len(indicators))
        for place, tile in zip(count(_INDICATOR, -2), indicators):
            made.tiles[place] = tile
        # A position that was typed has more unseen tiles than a wall has room for.
        for place, tile in zip(made._unseen(), cycle(rest)):
            made.tiles[place] = tile
        made._share_out()
        return made

    def __iter__(self) -> Iterator[Tile]:
        return iter(self.tiles)

    def hands(self, dealer: int) -> tuple[tuple[Tile, ...], ...]:
        return tuple(in_order([self.tiles[at] for at in each]) for each in _dealt_places(dealer))

    def draw(self, seat: int) -> Tile:
        place = _FIRST_DRAW + self.draws
        if owners := self.owners:
            ahead = owners.index(seat) if seat in owners else len(owners) - 1
            del owners[ahead]
            self.tiles.insert(place, self.tiles.pop(place + ahead))
        self.draws += 1
        return self.tiles[place]

    def draw_replacement(self) -> Tile:
        self.replacements += 1
        return self.tiles[_REPLACEMENT - self.replacements + 1]

    def turn_indicator(self) -> Tile:
        self.indicators += 1
        return self.tiles[_INDICATOR - 2 * (self.indicators - 1)]

    def ura_indicators(self) -> tuple[Tile, ...]:
        """Those under the indicators that have been turned."""
        return tuple(self.tiles[_URA_INDICATOR - 2 * each] for each in range(self.indicators))

    def reshuffle(self, seed: int) -> None:
        """Shuffle the tiles that nobody has seen, those of the dead wall included."""
        places = self._unseen()
        tiles = sorted(self.tiles[place] for place in places)
        random.Random(seed).shuffle(tiles)
        for place, tile in zip(places, tiles, strict=True):
            self.tiles[place] = tile
        self._share_out()

    def _share_out(self) -> None:
        """Give each seat draws of its own, which no call shifts. On a shuffled wall this changes
        no chance, and two plays of it stay more alike."""
        self.owners = [each % 4 for each in range(_LIVE_TILES - self.draws)]

    def _unseen(self) -> list[int]:
        shown = range(_INDICATOR, _INDICATOR - 2 * self.indicators, -2)
        left = range(_FIRST_DRAW + self.draws, _REPLACEMENT + 1 - self.replacements)
        return [place for place in left if place not in shown]


@cache
def _dealt_places(dealer: int) -> list[list[int]]:
    """By seat. From the dealer on, each takes four tiles three times, and then one."""
    turns = [(seat - dealer) % 4 for seat in SEATS]
    return [[*(each for each in range(48) if each // 4 % 4 == turn), 48 + turn] for turn in turns]
