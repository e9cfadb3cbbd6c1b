"""Draws whole worlds from what one seat has seen and what its opponent model believes."""

from itertools import chain
from random import Random

from machiyomi.agent.lookahead.beliefs import beliefs_of
from machiyomi.agent.lookahead.dealing import deal_hands
from machiyomi.agent.lookahead.hands import HONOUR_KEY, shanten_lookup, take
from machiyomi.agent.lookahead.placement import placement_weights
from machiyomi.agent.lookahead.records import (
    NOBODY,
    ORPHANS,
    UNSTATED,
    WORLD,
    Player,
    World,
    record,
)
from machiyomi.agent.lookahead.rollout import roll_out
from machiyomi.agent.opponents import Threats
from machiyomi.game.events import SEATS, Call, CallType
from machiyomi.game.seat import Seat
from machiyomi.game.table import OTHERS
from machiyomi.game.tiles import DORA_OF, KIND_OF, RED_FIVES, RED_OF, Kind
from machiyomi.search.deals import Deals, Hand

_MENACING = 0.6
"""From this chance of tenpai on, the roll-outs defend against a seat."""


class NoWorldError(Exception):
    """The unseen tiles would not make the hands that the beliefs ask for."""


class Worlds:
    """For one decision of a seat that holds a tile to discard. A world is a `WORLD`'s bytes."""

    def __init__(self, seat: Seat, threats: Threats) -> None:
        self._lookup, self._weights = shanten_lookup(), placement_weights()
        self._beliefs = beliefs_of(seat, threats)
        self._memory = bytearray(WORLD.itemsize)
        self.current: World = record(WORLD, self._memory)
        """The world last drawn, or the end of the last roll-out."""
        write_seen(self.current, seat)
        for other in OTHERS[seat.index]:
            self.current.players[other]["menacing"] = self._beliefs.tenpai[other] >= _MENACING
        unseen = unseen_tiles(seat)
        sizes = [13 - 3 * len(seat.table.melds[other]) for other in OTHERS[seat.index]]
        self._deals = Deals(unseen, [Hand(size) for size in (*sizes, sum(unseen) - sum(sizes))])
        self.current.wall_size = sum(unseen)
        self._wall = self.current.wall[: sum(unseen)].data
        self._seen = bytes(self._memory)

    def draw(self, rng: Random) -> bytes:
        self._memory[:] = self._seen
        self._wall.cast("B")[:] = bytes(chain(*self._deals.sample(rng)))
        if not deal_hands(self._lookup, self._beliefs, self.current, rng.getrandbits(32)):
            raise NoWorldError
        return bytes(self._memory)

    def roll_out(self, world: bytes, kind: Kind, riichi: bool) -> float:
        """The seat's expected placement at the end of the hand, if it discards `kind` now."""
        self._memory[:] = world
        return roll_out(self._lookup, self._weights, self.current, kind, riichi)


def unseen_tiles(seat: Seat) -> list[int]:
    """Copies of each of the 37 tiles: a red five is counted apart from the plain ones."""
    table, unseen = seat.table, [*seat.unseen(), 0, 0, 0]
    melded = (meld.tiles for melds in table.melds for meld in melds)
    seen = set(chain(seat.tiles, table.indicators, *table.rivers, *melded))
    for five, red in RED_OF.items():
        if table.rules.red_fives and red not in seen and unseen[five]:
            unseen[five] -= 1
            unseen[red] = 1
    return unseen


def write_seen(world: World, seat: Seat) -> None:
    """Fills an empty world with all that the seat sees."""
    table = seat.table
    world.me, world.dealer, world.tiles_left = seat.index, table.dealer, table.tiles_left
    world.hands_left = 4 * table.rules.winds - table.round
    world.honba, world.sticks = table.honba, table.sticks
    world.open_tanyao, world.indicators = table.rules.open_tanyao, len(table.indicators)
    world.winner = world.loser = NOBODY
    world.visible = table.visible()
    for indicator in table.indicators:
        world.dora[DORA_OF[indicator]] += 1
    for index in SEATS:
        player = world.players[index]
        player["keys"][3], player["stated_han"], player["nerve"] = HONOUR_KEY, UNSTATED, 1
        player["score"], player["closed"] = table.scores[index], table.closed[index]
        player["riichi"] = table.riichi[index] + table.double_riichi[index]
        player["ippatsu"] = table.ippatsu[index]
        player["discarded"], player["passed"] = table.discarded[index], table.passed[index]
        for honour in table.value_honours(index):
            player["honours"][honour] += 1
        for meld in table.melds[index]:
            _write_meld(player, meld)
    for tile in seat.tiles:
        take(world.players[seat.index], tile)


def _write_meld(player: Player, meld: Call) -> None:
    low = KIND_OF[meld.tiles[0]]
    for tile in meld.tiles:
        player["melded"][KIND_OF[tile]] += 1
        player["meld_kinds"] |= 1 << KIND_OF[tile]
        player["meld_reds"] += tile in RED_FIVES
    player["melds"] += 1
    if meld.type is CallType.CHI:
        player["meld_runs"] |= 1 << low
        return
    player["meld_triplets"] |= 1 << low
    player["ankans"] += meld.type is CallType.ANKAN
    fu = {CallType.PON: 2, CallType.ANKAN: 16}.get(meld.type, 8)
    player["meld_fu"] += fu << (ORPHANS >> low & 1)
