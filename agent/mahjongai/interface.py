"""MahjongAI's base class for agents, as an `Agent`."""

import logging
from collections.abc import Sequence
from typing import Any

from machiyomi.agent.mahjongai.mirror import MELD_TYPES, Mirror
from machiyomi.agent.mahjongai.table import GameTable, MainPlayer, OpponentPlayer
from machiyomi.agent.simple import GreedyAgent
from machiyomi.common.errors import BadValueError
from machiyomi.game.events import Call, CallType, Discard, Move, NoWin, Pass, Riichi, Win
from machiyomi.game.seat import Seat
from machiyomi.game.tiles import KIND_OF, NAMES, TileId, in_order

log = logging.getLogger(__name__)


class Client:
    """What agents use of `thclient`."""

    drawer = None

    def both_log(self, message: object) -> None:
        log.info(message)


class AIInterface(MainPlayer):
    """Subclasses write the first four methods. Wins and nine terminals are taken unasked."""

    opponent_class: type[OpponentPlayer] = OpponentPlayer
    thclient = Client()
    __turns: "_Turns | None" = None

    def to_discard_tile(self) -> TileId:
        raise NotImplementedError("to_discard_tile")

    def should_call_kan(self, tile136: TileId, from_opponent: bool) -> tuple[Any, Any]:
        raise NotImplementedError("should_call_kan")

    def try_to_call_meld(self, tile136: TileId, might_call_chi: bool) -> tuple[Any, Any]:
        raise NotImplementedError("try_to_call_meld")

    def can_call_reach(self) -> tuple[bool, TileId]:
        raise NotImplementedError("can_call_reach")

    def handle_opponent_discard(self, opp_seat: int) -> None:
        """Called for each discard in order, just before the agent's next decision."""

    def log_opponents_prediction(self) -> None:
        """Called before `to_discard_tile`."""

    def show_riichi_waiting(self) -> None:
        """Called on each draw in riichi."""

    def choose(self, seat: Seat, moves: Sequence[Move]) -> Move:
        if self.__turns is None:
            GameTable(self, [self.opponent_class(index, 0) for index in (1, 2, 3)])
        if self.__turns is None or self.__turns.mirror.seat is not seat:
            self.__turns = _Turns(self, Mirror(seat, self.game_table, self.handle_opponent_discard))
        return self.__turns.choose(moves)


class _Turns:
    """Asks an agent its questions in MahjongAI's order. What the rules forbid is declined."""

    def __init__(self, agent: AIInterface, mirror: Mirror) -> None:
        self.agent, self.mirror, self.seat = agent, mirror, mirror.seat
        self._riichi_id: TileId | None = None

    def choose(self, moves: Sequence[Move]) -> Move:
        self.mirror.catch_up()
        seat, table = self.seat, self.seat.table
        if ending := next((move for move in moves if isinstance(move, Win | NoWin)), None):
            return ending
        if table.turn != seat.index:
            return self._claim(moves)
        if table.riichi[seat.index]:
            self.agent.show_riichi_waiting()
            return next(move for move in moves if type(move) is Discard)
        if seat.drawn is not None and table.declaring is None:
            wanted, tile_id = self.agent.can_call_reach()
            if wanted and Riichi(seat.index) in moves:
                self._riichi_id = tile_id
                return Riichi(seat.index)
            self.agent.called_reach = False
            if kan := self._kan(moves, self.mirror.hand[-1], from_opponent=False):
                return kan
        return self._discard(moves)

    def _claim(self, moves: Sequence[Move]) -> Move:
        mirror, calls = self.mirror, [move for move in moves if type(move) is Call]
        has_kan = any(call.type is CallType.DAIMINKAN for call in calls)
        if has_kan and (kan := self._kan(moves, mirror.last_discard, from_opponent=True)):
            return kan
        mirror.hand_out()
        from_left = (self.seat.table.turn + 1) % 4 == self.seat.index
        meld, _ = self.agent.try_to_call_meld(mirror.last_discard, from_left)
        if meld:
            mirror.named = meld.tiles
            tiles = in_order(map(mirror.tile, meld.tiles))
            for call in calls:
                if MELD_TYPES[call.type] == meld.type and call.tiles == tiles:
                    return call
        return Pass(self.seat.index)

    def _kan(self, moves: Sequence[Move], tile_id: TileId, from_opponent: bool) -> Call | None:
        self.mirror.hand_out()
        type_, tile_id = self.agent.should_call_kan(tile_id, from_opponent)
        kans = (move for move in moves if type(move) is Call and MELD_TYPES[move.type] == type_)
        return next((kan for kan in kans if KIND_OF[kan.tile] == tile_id // 4), None)

    def _discard(self, moves: Sequence[Move]) -> Move:
        mirror, seat = self.mirror, self.seat
        mirror.hand_out()
        self.agent.log_opponents_prediction()
        wanted = self.agent.to_discard_tile()
        if wanted not in mirror.hand:
            raise BadValueError(f"to_discard_tile returned {wanted!r}, which is not in tiles136")
        for tile_id in (wanted, self._riichi_id):
            if tile_id is not None and tile_id in mirror.hand:
                tsumogiri = seat.drawn is not None and tile_id == mirror.hand[-1]
                if (discard := Discard(seat.index, mirror.tile(tile_id), tsumogiri)) in moves:
                    mirror.named = (tile_id,)
                    return discard
        log.warning("%s may not be discarded now; choosing another", NAMES[mirror.tile(wanted)])
        return GreedyAgent().choose(seat, [move for move in moves if type(move) is Discard])
