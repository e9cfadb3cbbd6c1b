"""A game on riichienv, with our walls, events and moves: the oracle of our own engine."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from typing import Any

import riichienv
from riichienv import ActionType

from machiyomi.game import engine
from machiyomi.game.events import (
    Call,
    CallType,
    Deal,
    Discard,
    Event,
    Move,
    NoWin,
    Pass,
    Reason,
    Riichi,
    Scores,
    Win,
)
from machiyomi.game.mjai import read_event
from machiyomi.game.record import Game, Hand
from machiyomi.game.replay import replayed
from machiyomi.game.rules import Rules
from machiyomi.game.tiles import Tile, TileId, in_order, tile_of_id

_MODES = {1: "4p-red-east", 2: "4p-red-half"}
_CALLS = {int(getattr(ActionType, call.name)): call for call in CallType}
_DISCARD, _RIICHI, _PASS = int(ActionType.DISCARD), int(ActionType.RIICHI), int(ActionType.PASS)
_ABORT = int(ActionType.KYUSHU_KYUHAI)
_REASONS = {
    "exhaustive_draw": Reason.EXHAUSTED,
    "nagashimangan": Reason.NAGASHI_MANGAN,
    "kyushu_kyuhai": Reason.NINE_TERMINALS,
    "sufuurenta": Reason.FOUR_WINDS,
    "suucha_riichi": Reason.FOUR_RIICHI,
    "suukansansen": Reason.FOUR_KANS,
    "sanchaho": Reason.TRIPLE_RON,
}
_TILE_OF: tuple[Tile, ...] = tuple(map(tile_of_id, range(136)))


class RiichienvEngine:
    """One game under Tenhou's rules. While any seat is `waiting`, `step` takes a move for each.

    Every hand is also proved by `Replay` as it ends, which fills in what riichienv leaves out.
    """

    def __init__(self, seed: int, rules: Rules, start: tuple | None = None) -> None:
        self.seed = seed
        self.rules = rules
        self.final_scores: Scores | None = None
        self._env: Any = riichienv.RiichiEnv(
            _MODES[rules.winds], seed=0, rule=riichienv.GameRule.default_tenhou()
        )
        self._actions: dict[int, list[Any]] = {}
        self._hands: list[Hand] = []
        self._hand: list[Event] = []
        self._unread: list[Event] = []
        if start:
            round_, honba, sticks, scores = start
            self._env.reset(round_ % 4, None, round_ // 4, list(scores), honba, sticks)
        self._deal()

    @property
    def waiting(self) -> tuple[int, ...]:
        """The seats that must move; none once the game is over."""
        return tuple(sorted(self._actions))

    def legal_moves(self, seat: int) -> list[Move]:
        """riichienv's own list; empty for a seat that is not waiting."""
        actions = self._actions.get(seat, ())
        return list(dict.fromkeys(self._move(seat, action) for action in actions))

    def new_events(self) -> list[Event]:
        """What has happened since the last call, unmasked. A result and the next hand's `Deal`
        come together."""
        events, self._unread = self._unread, []
        return events

    def step(self, moves: Mapping[int, Move]) -> None:
        """Play a move for each waiting seat. Of competing claims, the rules pick one."""
        # riichienv would turn an illegal action into a penalty and play on.
        actions = {seat: self._action(seat, moves.get(seat)) for seat in {*self._actions, *moves}}
        if not actions:
            return
        events = self._observe(self._env.step(actions))
        results = [event for event in events if type(event) is Win or type(event) is NoWin]
        if not results:
            self._record(events)
            return
        # Anything later is from a hand that riichienv has dealt itself.
        self._record(events[: events.index(results[0])])
        self._record(replayed((*self._hand, *results), self.rules).results)
        self._hands.append(tuple(self._hand))
        if self._env.done():
            self.final_scores, self._actions = tuple(self._env.scores()), {}
        else:
            self._deal()

    def game(self, names: Sequence[str] = ("", "", "", "")) -> Game:
        """The hands finished so far."""
        return Game(tuple(self._hands), self.final_scores, self.rules, tuple(names))

    def _deal(self) -> None:
        env = self._env
        dealer, wind, honba, sticks = env.oya, env.round_wind, env.honba, env.riichi_sticks
        tiles = engine.wall(self.seed, 4 * wind + dealer, honba)
        self._lines_read, self._lines_sent = 0, [0] * 4
        deal, draw = self._observe(env.reset(dealer, tiles, wind, env.scores(), honba, sticks))
        assert type(deal) is Deal
        hands = env.hands
        hands[dealer].remove(self._drawn)
        self._hand = []
        dealt = tuple(in_order(_TILE_OF[each] for each in hand) for hand in hands)
        self._record((replace(deal, hands=dealt), draw))

    def _observe(self, observations: Mapping[int, Any]) -> list[Event]:
        """Note the legal actions, and return the new events.

        The unmasked log can only be read whole. A waiting seat's masked one does as well, since
        the only new draw in it is that seat's own.
        """
        self._drawn: TileId | None = self._env.drawn_tile
        self._actions = {seat: seen.legal_actions() for seat, seen in observations.items()}
        events: list[Event] = []
        for seat, seen in (observations or self._env.get_observations([0])).items():
            lines = seen.new_events()
            events += filter(None, map(_event, lines[self._lines_read - self._lines_sent[seat] :]))
            self._lines_read = self._lines_sent[seat] = self._lines_sent[seat] + len(lines)
        return events

    def _record(self, events: Sequence[Event]) -> None:
        self._hand += events
        self._unread += events

    def _action(self, seat: int, move: Move | None) -> Any:
        actions = self._actions.get(seat, ())
        if type(move) is Discard:  # Nearly every move, so the other tiles are not translated.
            ids = _ids_of(move.tile)
            actions = [action for action in actions if action.tile in ids]
        for action in reversed(actions):
            if self._move(seat, action) == move:
                return action
        raise engine.IllegalMoveError(seat, move)

    def _move(self, seat: int, action: Any) -> Move:
        type_ = int(action.action_type)
        if type_ == _DISCARD:
            return _discard(seat, action.tile, action.tile == self._drawn)
        if type_ == _PASS:
            return Pass(seat)
        if type_ == _RIICHI:
            return Riichi(seat)
        if type_ == _ABORT:
            return NoWin(Reason.NINE_TERMINALS)
        turn = self._env.current_player
        if type_ not in _CALLS:
            return Win(seat, turn)
        call = _CALLS[type_]
        tile = action.tile // 4 if call is CallType.ANKAN else _TILE_OF[action.tile]
        return Call(seat, call, tile, in_order(_TILE_OF[i] for i in action.consume_tiles), turn)


@lru_cache(maxsize=1 << 12)
def _event(line: str) -> Event | None:
    message = json.loads(line)
    if message["type"] == "ryukyoku":
        return NoWin(_REASONS[message["reason"]], tuple(message["deltas"]))
    return read_event(message)


@cache
def _discard(seat: int, tile_id: TileId, tsumogiri: bool) -> Discard:
    return Discard(seat, _TILE_OF[tile_id], tsumogiri)


@cache
def _ids_of(tile: Tile) -> frozenset[TileId]:
    return frozenset(each for each in range(136) if _TILE_OF[each] == tile)
