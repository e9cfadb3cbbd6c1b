"""Plays games under Tenhou's rules: it deals, asks the seats for their moves, and settles."""

import copy
import random
import struct
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from hashlib import shake_256
from itertools import count, cycle
from typing import Self, TypeVar

from machiyomi.game import settlement
from machiyomi.game.errors import MachiyomiError, UnsupportedGameError
from machiyomi.game.events import (
    DRAWS,
    SEATS,
    Call,
    CallType,
    Deal,
    Discard,
    Draw,
    Event,
    Move,
    NewDora,
    NoWin,
    Pass,
    Reason,
    Riichi,
    RiichiAccepted,
    Rules,
    Scores,
    Win,
)
from machiyomi.game.hand import RUNS_THROUGH
from machiyomi.game.progression import next_hand
from machiyomi.game.record import Game, Hand, deal_of
from machiyomi.game.seat import Seat
from machiyomi.game.table import OTHERS, Table
from machiyomi.game.tiles import (
    EAST,
    HIDDEN,
    KIND_OF,
    NORTH,
    Tile,
    TileId,
    in_order,
    tile_of_id,
)

T = TypeVar("T")
_TILE_OF = [[tile_of_id(each, red_fives) for each in range(136)] for red_fives in (False, True)]
_CLAIMANTS = [
    [[(seat, runs * (seat == others[0])) for seat in sorted(others)] for runs in RUNS_THROUGH]
    for others in OTHERS
]
"""By discarder and kind: each other seat, with the pairs of kinds that it could chi with."""
# Places in the wall. Replacement tiles and indicators are counted back from its end.
_FIRST_DRAW, _REPLACEMENT, _INDICATOR, _URA_INDICATOR = 52, 135, 131, 130


class IllegalMoveError(MachiyomiError, ValueError):
    """A move that is not open to `seat`. The game stands as it did."""

    def __init__(self, seat: int, move: object) -> None:
        super().__init__(seat, move)
        self.seat, self.move = seat, move

    def __str__(self) -> str:
        if self.move is None:
            return f"seat {self.seat} must move"
        return f"seat {self.seat} may not play {self.move!r}"


def wall(seed: int, round_: int, honba: int) -> list[TileId]:
    """A hand's tiles in the order dealt. The round fixes the dealer, so whatever was played
    before, the same seat gets the same tiles."""
    keys = struct.unpack("<136Q", shake_256(f"{seed} {round_} {honba}".encode()).digest(8 * 136))
    return sorted(range(136), key=keys.__getitem__)


def wall_of(hand: Hand, rules: Rules) -> list[TileId]:
    """A wall on which a logged hand plays as it did. Tiles that it never showed are in order."""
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
    unused, tile_of = list(range(136)), _TILE_OF[rules.red_fives]
    ids = {}
    for place, tile in tiles.items():
        ids[place] = next(each for each in unused if tile_of[each] == tile)
        unused.remove(ids[place])
    return [ids[place] if place in ids else unused.pop() for place in range(136)]


def dealt_hands(tiles: Sequence[Tile], dealer: int) -> tuple[tuple[Tile, ...], ...]:
    return tuple(in_order([tiles[place] for place in places]) for places in _dealt_places(dealer))


@cache
def _dealt_places(dealer: int) -> list[list[int]]:
    """By seat. From the dealer on, each takes four tiles three times, and then one."""
    turns = [(seat - dealer) % 4 for seat in SEATS]
    return [[*(each for each in range(48) if each // 4 % 4 == turn), 48 + turn] for turn in turns]


class HandEngine:
    """One hand. While any seat has `moves`, `step` takes one for each; then there are `results`.

    The four `seats` share one `table`, which holds nothing that is hidden from any of them.
    """

    def __init__(
        self,
        ids: Sequence[TileId],
        round_: int,
        honba: int,
        sticks: int,
        scores: Scores,
        rules: Rules,
    ) -> None:
        self.wall = tiles = [_TILE_OF[rules.red_fives][each] for each in ids]
        dealer = round_ % 4
        public = Deal(round_, honba, sticks, dealer, tiles[_INDICATOR], scores, ((),) * 4)
        hands = dealt_hands(tiles, dealer)
        self.table = Table(public, rules)
        self.seats = [Seat(self.table, seat, hands[seat]) for seat in SEATS]
        self.events: list[Event] = [replace(public, hands=hands)]
        """Unmasked."""
        self.moves: dict[int, list[Move]] = {}
        """The legal moves of each seat that must move, in seat order."""
        self.results: list[Win | NoWin] = []
        self._next = _FIRST_DRAW
        self._replacements = 0
        self._indicators = 1
        self._unpaid_riichi = False
        self._draw(dealer)

    @classmethod
    def imagined(
        cls, seat: Seat, hands: Mapping[int, Sequence[Tile]], rest: Sequence[Tile]
    ) -> Self:
        """A seat's decision, were the others' tiles `hands` and the unseen ones `rest`, in order.

        Only that seat is asked for this move. `events` begin here.
        """
        hand, own = cls.__new__(cls), object.__new__(Seat)
        hand.table = table = object.__new__(Table)
        vars(table).update(vars(seat.table))
        vars(own).update(vars(seat))
        hand.seats = [own if s == seat.index else Seat.holding(table, s, hands[s]) for s in SEATS]
        hand._indicators, hand._replacements = len(table.indicators), sum(table.kans)
        hand._replacements -= table.replacement_turn and table.offered is not None
        hand._next = _FIRST_DRAW + 70 - table.tiles_left - hand._replacements
        # A position that was typed has more unseen tiles than a wall has room for.
        tiles, hand.wall = cycle(rest), [HIDDEN] * 136
        shown = range(_INDICATOR, _INDICATOR - 2 * hand._indicators, -2)
        for place in range(hand._next, _REPLACEMENT + 1 - hand._replacements):
            hand.wall[place] = (
                table.indicators[shown.index(place)] if place in shown else next(tiles)
            )
        hand._unpaid_riichi = table.riichi[table.turn] and (
            table.scores[table.turn] == table.deal.scores[table.turn]
        )
        hand.events, hand.results, hand.moves = [], [], {seat.index: seat.legal_moves()}
        return hand.copy()

    def step(self, chosen: Mapping[int, Move]) -> None:
        """Play a move for each waiting seat. Of competing claims, the rules pick one."""
        moves = self.moves
        for seat in chosen:
            if seat not in moves:
                raise IllegalMoveError(seat, chosen[seat])
        played = [_among(legal, seat, chosen.get(seat)) for seat, legal in moves.items()]
        if self.table.turn in moves:
            self._act(played[0])
        elif played:
            self._claim(played)

    def closing(self) -> tuple[Scores, int]:
        """The scores and the sticks on the table once the hand is paid."""
        scores = self.table.scores
        for result in self.results:
            scores = [a + b for a, b in zip(scores, result.deltas or (), strict=True)]
        return tuple(scores), 0 if type(self.results[0]) is Win else self.table.sticks

    def following(self) -> tuple[int, int] | None:
        """The next hand's round and honba, or None if this one has ended the game."""
        table = self.table
        return next_hand(
            table.round, table.honba, self.results, self.closing()[0], table.rules.winds
        )

    def copy(self) -> Self:
        """The same position, to be played on apart."""
        twin = _copied(self)
        twin.table = _copied(self.table)
        twin.table.melds = [melds.copy() for melds in self.table.melds]
        twin.seats = [_copied(seat) for seat in self.seats]
        for seat in twin.seats:
            seat.table = twin.table
        return twin

    def reshuffle(self, seed: int) -> None:
        """Shuffle the tiles that nobody has seen: the rest of the wall, the dead wall included."""
        shown = range(_INDICATOR, _INDICATOR - 2 * self._indicators, -2)
        unseen = range(self._next, _REPLACEMENT + 1 - self._replacements)
        places = [place for place in unseen if place not in shown]
        tiles = sorted(self.wall[place] for place in places)
        random.Random(seed).shuffle(tiles)
        for place, tile in zip(places, tiles, strict=True):
            self.wall[place] = tile

    def _act(self, move: Move) -> None:
        seat = self.seats[self.table.turn]
        if type(move) is Discard:
            if self.table.replacement_turn:
                self._turn_indicators(sum(self.table.kans))
            self._unpaid_riichi = self.table.declaring is not None
            self._play(move, seat)
            self._offer()
        elif type(move) is Riichi:
            self._announce(move)
            self.moves = {seat.index: seat.legal_moves()}
        elif type(move) is Call:
            self._play(move, seat)
            if move.type is CallType.KAKAN:
                self._turn_indicators(sum(self.table.kans) - 1)
                self._offer()
            else:
                self._turn_indicators(sum(self.table.kans))
                self._draw(seat.index)
        elif type(move) is Win:
            self._win([seat.index])
        else:
            self._abort(Reason.NINE_TERMINALS)

    def _offer(self) -> None:
        table = self.table
        assert table.offered is not None
        turn, kind = table.turn, KIND_OF[table.offered]
        self.moves = {}
        for index, runs in _CLAIMANTS[turn][kind]:
            seat = self.seats[index]
            counts = seat.counts
            # Most seats have no use for most tiles, and this spares asking them.
            may_want = counts[kind] >= 2 or seat.waits >> kind & 1
            for low, high in runs:
                may_want = may_want or (counts[low] and counts[high])
            if may_want and (moves := seat.legal_moves()):
                self.moves[index] = moves
        if not self.moves:
            self._go_on(None)

    def _claim(self, played: list[Move]) -> None:
        claims = [move for move in played if type(move) is not Pass]
        winners = [move.seat for move in claims if type(move) is Win]
        if len(winners) == 3 and not self.table.rules.triple_ron:
            self._abort(Reason.TRIPLE_RON)
        elif winners:
            self._win([seat for seat in OTHERS[self.table.turn] if seat in winners])
        else:
            calls = [move for move in claims if type(move) is Call]
            self._go_on(max(calls, key=lambda call: call.type) if calls else None)

    def _go_on(self, call: Call | None) -> None:
        """Nobody has won on the tile on offer."""
        table = self.table
        if table.replacement_turn:
            self._draw(table.turn)
            return
        if self._unpaid_riichi:
            self._unpaid_riichi = False
            self._announce(RiichiAccepted(table.turn))
        if call:
            seat = self.seats[call.seat]
            self._play(call, seat)
            if call.type is CallType.DAIMINKAN:
                self._draw(call.seat)
            else:
                self.moves = {call.seat: seat.legal_moves()}
        elif table.tiles_left == 66 and _four_winds(table):
            self._abort(Reason.FOUR_WINDS)
        elif False not in table.riichi:
            self._abort(Reason.FOUR_RIICHI)
        elif self._replacements == 4 and table.four_kans_abort():
            self._abort(Reason.FOUR_KANS)
        elif table.tiles_left:
            self._draw((table.turn + 1) % 4)
        else:
            self._exhaust()

    def _draw(self, index: int) -> None:
        if self.table.replacement_turn:
            tile = self.wall[_REPLACEMENT - self._replacements]
            self._replacements += 1
        else:
            tile = self.wall[self._next]
            self._next += 1
        seat = self.seats[index]
        self._play(DRAWS[index][tile], seat)
        self.moves = {index: seat.legal_moves()}

    def _turn_indicators(self, kans: int) -> None:
        """Those of the first `kans` kans. An open kan's waits for the seat's next move."""
        while self._indicators <= kans:
            self._announce(NewDora(self.wall[_INDICATOR - 2 * self._indicators]))
            self._indicators += 1

    def _win(self, winners: list[int]) -> None:
        table, wins = self.table, []
        for index in winners:
            seat, shown = self.seats[index], self._indicators * table.riichi[index]
            ura = tuple(self.wall[_URA_INDICATOR - 2 * each] for each in range(shown))
            value = seat.win_value(ura)
            assert value
            deltas = settlement.win_deltas(table, index, value, index == winners[0])
            tile = seat.drawn if index == table.turn else table.offered
            wins.append(Win(index, table.turn, tile, deltas, value.points, ura))
        self._end(wins)

    def _exhaust(self) -> None:
        tenpai = tuple(seat.shanten == 0 for seat in self.seats)
        if settlement.nagashi_seats(self.table):
            self._end([NoWin(Reason.NAGASHI_MANGAN, settlement.nagashi_deltas(self.table), tenpai)])
        else:
            self._end([NoWin(Reason.EXHAUSTED, settlement.noten_deltas(tenpai), tenpai)])

    def _abort(self, reason: Reason) -> None:
        self._end([NoWin(reason, (0, 0, 0, 0))])

    def _end(self, results: Sequence[Win | NoWin]) -> None:
        self.results += results
        self.events += results
        self.table.apply(results[0])
        self.moves = {}

    def _play(self, event: Draw | Discard | Call, seat: Seat) -> None:
        self.events.append(event)
        self.table.apply(event)
        seat.apply(event)

    def _announce(self, event: Event) -> None:
        self.events.append(event)
        self.table.apply(event)


class Engine:
    """One game. While any seat is `waiting`, `step` takes a move for each."""

    def __init__(self, seed: int, rules: Rules = Rules()) -> None:  # noqa: B008 (immutable)
        if not (rules.red_fives and rules.open_tanyao and rules.winds in (1, 2)):
            raise UnsupportedGameError(
                "the engine plays only East or South games with red fives and open tanyao"
            )
        self.seed = seed
        self.rules = rules
        self.final_scores: Scores | None = None
        self.hand = HandEngine(wall(seed, 0, 0), 0, 0, 0, (25_000,) * 4, rules)
        """The hand in play, or the last one."""
        self._hands: list[Hand] = []
        self._past: list[Event] = []
        self._read = 0

    @property
    def waiting(self) -> tuple[int, ...]:
        """The seats that must move; none once the game is over."""
        return tuple(self.hand.moves)

    def legal_moves(self, seat: int) -> list[Move]:
        """Empty for a seat that is not waiting."""
        return list(self.hand.moves.get(seat, ()))

    def events(self, start: int = 0) -> list[Event]:
        """What has happened from the game's event number `start` on, unmasked."""
        current = self.hand.events if self.final_scores is None else []
        return self._past[start:] + current[max(start - len(self._past), 0) :]

    def new_events(self) -> list[Event]:
        """`events` since the last call. A result and the next hand's `Deal` come together."""
        events = self.events(self._read)
        self._read += len(events)
        return events

    def step(self, chosen: Mapping[int, Move]) -> None:
        """As `HandEngine.step`, and then it deals the next hand if this one has ended."""
        hand = self.hand
        hand.step(chosen)
        if not hand.results or self.final_scores is not None:
            return
        self._hands.append(tuple(hand.events))
        self._past += hand.events
        scores, sticks = hand.closing()
        if following := hand.following():
            self.hand = HandEngine(
                wall(self.seed, *following), *following, sticks, scores, self.rules
            )
        else:
            self.final_scores = settlement.final_scores(scores, sticks)

    def game(self, names: Sequence[str] = ("", "", "", "")) -> Game:
        """The hands finished so far."""
        return Game(tuple(self._hands), self.final_scores, self.rules, tuple(names))

    def copy(self) -> Self:
        """The same position, to be played on apart."""
        twin = _copied(self)
        twin.hand = self.hand.copy()
        return twin


def _among(legal: list[Move], seat: int, move: Move | None) -> Move:
    """The seat's own object, since a move need only be equal to it."""
    for each in legal:  # Comparing moves is slow, and agents mostly answer with the very object.
        if each is move:
            return each
    if move not in legal:
        raise IllegalMoveError(seat, move)
    return legal[legal.index(move)]


def _four_winds(table: Table) -> bool:
    wind = table.rivers[0]
    return table.uncalled and table.rivers == [wind] * 4 and EAST <= wind[0] <= NORTH


def _copied(state: T) -> T:
    twin = copy.copy(state)
    for name, value in vars(state).items():
        if type(value) is list or type(value) is bytearray:
            setattr(twin, name, value.copy())
    return twin
