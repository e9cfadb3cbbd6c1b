"""Keeps MahjongAI's table in step with a `Seat`, giving each tile an id as it appears."""

from collections.abc import Callable, Collection

from machiyomi.agent.mahjongai.table import GameTable
from machiyomi.agent.mahjongai.tiles import Meld
from machiyomi.game.events import Call, CallType, Discard, NewDora
from machiyomi.game.scoring.settlement import ranks
from machiyomi.game.seat import Seat
from machiyomi.game.tiles import Tile, TileId, tile_of_id

MELD_TYPES = dict(
    zip(CallType, (Meld.CHI, Meld.PON, Meld.KAN, Meld.CHANKAN, Meld.KAN), strict=True)
)


class Mirror:
    """One hand. `on_discard` is given the relative seat after each opponent's discard."""

    def __init__(self, seat: Seat, theirs: GameTable, on_discard: Callable[[int], object]) -> None:
        self.seat, self.theirs, self._on_discard = seat, theirs, on_discard
        self.hand: list[TileId] = []
        """A drawn tile is last."""
        self.last_discard: TileId = -1
        self.named: Collection[TileId] = ()
        """The copies that the agent asked to play."""
        self._unused = list(range(136))
        self._steps = 0
        table = seat.table
        theirs.round_number, theirs.honba_sticks = table.round, table.honba
        theirs.dealer_seat = self._relative(table.dealer)
        theirs.open_tanyao, theirs.aka_dora = table.rules.open_tanyao, table.rules.red_fives
        theirs.bonus_indicator, theirs.revealed_tiles = [], [0] * 34
        for player in theirs.players:
            player.dealer_seat = theirs.dealer_seat
            player.init_state()

    def catch_up(self) -> None:
        table, theirs = self.seat.table, self.theirs
        theirs.reach_sticks, theirs.count_remaining_tiles = table.sticks, table.tiles_left
        for index, place in enumerate(ranks(table.scores)):
            player = theirs.players[self._relative(index)]
            player.score, player.tmp_rank = table.scores[index], 3 - place
        if not self._steps:
            self._fill_hand(self.seat.tiles if self.seat.drawn is None else self.seat.tiles[:-1])
        for action in table.history[self._steps :]:
            self._steps += 1
            if isinstance(action, NewDora):
                theirs.bonus_indicator.append(self._show(action.indicator, None))
            elif isinstance(action, Discard):
                self._discard(action)
            else:
                self._call(action)
        self._fill_hand(self.seat.tiles)
        if self.seat.drawn is not None:
            theirs.bot.last_draw = self.hand[-1]

    def hand_out(self) -> None:
        """Agents remove tiles from their list, so each question gets a fresh one."""
        self.theirs.bot.tiles136 = sorted(self.hand)

    def tile(self, tile_id: TileId) -> Tile:
        return tile_of_id(tile_id, self.seat.table.rules.red_fives)

    def _discard(self, discard: Discard) -> None:
        index, theirs = self._relative(discard.seat), self.theirs
        player = theirs.players[index]
        self.last_discard = self._show(discard.tile, discard.seat)
        declares = self.seat.table.riichi_turn[discard.seat] == len(player.discard136)
        player.discard_tile(self.last_discard)
        if declares:
            player.call_reach()
        for opponent in theirs.opponents:
            if opponent is player or opponent.reach_status:
                opponent.add_safe_tile(self.last_discard // 4)
        if index:
            theirs.opponents[index - 1].discard_types.append(int(discard.tsumogiri))
            self.hand_out()
            self._on_discard(index)

    def _call(self, call: Call) -> None:
        index = self._relative(call.seat)
        player, source = self.theirs.players[index], (call.source - call.seat) % 4
        if call.type is CallType.KAKAN:
            called = self._show(call.tile, call.seat)
            pon = next(meld for meld in player.meld136 if meld.tiles_34 == [called // 4] * 3)
            ids, source = pon.tiles, pon.from_whom or 0
        else:
            ids = [self._show(tile, call.seat) for tile in call.consumed]
            called = self.last_discard if source else ids[0]
        tiles = sorted({called, *ids})
        player.call_meld(Meld(MELD_TYPES[call.type], tiles, bool(source), called, source, index))

    def _show(self, tile: Tile, holder: int | None) -> TileId:
        """The id of a tile that comes into view."""
        own = self.hand if holder == self.seat.index else []
        held = [each for each in own if self.tile(each) == tile]
        if held:
            tile_id = min(held, key=lambda each: each not in self.named)
            self.hand.remove(tile_id)
        else:
            tile_id = self._new_id(tile)
        self.theirs.revealed_tiles[tile_id // 4] += 1
        return tile_id

    def _fill_hand(self, tiles: bytearray) -> None:
        """Add ids for the tiles that have none."""
        missing = list(tiles)
        for tile_id in self.hand:
            missing.remove(self.tile(tile_id))
        self.hand += map(self._new_id, missing)
        self.hand_out()

    def _new_id(self, tile: Tile) -> TileId:
        return self._unused.pop(list(map(self.tile, self._unused)).index(tile))

    def _relative(self, seat: int) -> int:
        return (seat - self.seat.index) % 4
