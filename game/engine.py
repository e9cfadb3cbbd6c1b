"""Plays hands and games: it asks the seats for their moves, applies them, and settles."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Self, TypeVar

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
    Scores,
    Win,
)
from machiyomi.game.hand import RUNS_THROUGH
from machiyomi.game.progression import next_hand
from machiyomi.game.record import Game, Hand
from machiyomi.game.rules import TENHOU, Rules
from machiyomi.game.scoring import settlement
from machiyomi.game.seat import Seat
from machiyomi.game.table import OTHERS, Table
from machiyomi.game.tiles import KIND_OF, Tile, TileId
from machiyomi.game.wall import Wall, wall

T = TypeVar("T")
_CLAIMANTS = [
    [[(seat, runs * (seat == others[0])) for seat in sorted(others)] for runs in RUNS_THROUGH]
    for others in OTHERS
]
"""By discarder and kind: each other seat, with the pairs of kinds that it could chi with."""


class IllegalMoveError(MachiyomiError, ValueError):
    """A move that is not open to `seat`. The game stands as it did."""

    def __init__(self, seat: int, move: object) -> None:
        super().__init__(seat, move)
        self.seat, self.move = seat, move

    def __str__(self) -> str:
        if self.move is None:
            return f"seat {self.seat} must move"
        return f"seat {self.seat} may not play {self.move!r}"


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
        self.wall = Wall.of_ids(ids, rules.red_fives)
        dealer, indicator = round_ % 4, self.wall.turn_indicator()
        public = Deal(round_, honba, sticks, dealer, indicator, scores, ((),) * 4)
        hands = self.wall.hands(dealer)
        self.table = Table(public, rules)
        self.seats = [Seat(self.table, seat, hands[seat]) for seat in SEATS]
        self.events: list[Event] = [replace(public, hands=hands)]
        """Unmasked."""
        self.moves: dict[int, list[Move]] = {}
        """The legal moves of each seat that must move, in seat order."""
        self.results: list[Win | NoWin] = []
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
        # A kan that the seat may rob has yet to draw its replacement tile.
        replacements = sum(table.kans) - (table.replacement_turn and table.turn != seat.index)
        draws = 70 - table.tiles_left - replacements
        hand.wall = Wall.imagined(rest, draws, replacements, table.indicators)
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
        return settlement.closing(self.table, self.results)

    def following(self) -> tuple[int, int] | None:
        """The next hand's round and honba, or None if this one has ended the game."""
        table = self.table
        return next_hand(table.round, table.honba, self.results, self.closing()[0], table.rules)

    def copy(self) -> Self:
        """The same position, to be played on apart."""
        twin = _copied(self)
        twin.wall, twin.table = _copied(self.wall), _copied(self.table)
        twin.table.melds = [melds.copy() for melds in self.table.melds]
        twin.seats = [_copied(seat) for seat in self.seats]
        for seat in twin.seats:
            seat.table = twin.table
        return twin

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
            self._turn_indicators(sum(self.table.kans) - 1)
            if move.type is CallType.KAKAN:
                self._offer()
            else:
                self._offer_ankan()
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

    def _offer_ankan(self) -> None:
        """Where the rules let thirteen orphans rob it. Its indicator waits for their answer."""
        others = (seat for seat in self.seats if seat.index != self.table.turn)
        self.moves = {seat.index: moves for seat in others if (moves := seat.legal_moves())}
        if not self.moves:
            self._go_on(None)

    def _claim(self, played: list[Move]) -> None:
        claims = [move for move in played if type(move) is not Pass]
        winners = [move.seat for move in claims if type(move) is Win]
        if len(winners) == 3 and self.table.rules.abort_triple_ron:
            self._abort(Reason.TRIPLE_RON)
        elif winners:
            in_turn = [seat for seat in OTHERS[self.table.turn] if seat in winners]
            self._win(in_turn[:1] if self.table.rules.head_bump else in_turn)
        else:
            calls = [move for move in claims if type(move) is Call]
            self._go_on(max(calls, key=lambda call: call.type) if calls else None)

    def _go_on(self, call: Call | None) -> None:
        """Nobody has won on the tile on offer."""
        table = self.table
        if table.replacement_turn:
            if not table.after_open_kan():
                self._turn_indicators(sum(table.kans))
            self._draw(table.turn)
            return
        if self._unpaid_riichi:
            self._unpaid_riichi = False
            self._announce(RiichiAccepted(table.turn))
        if call:
            seat = self.seats[call.seat]
            self._play(call, seat)
            if call.type is CallType.DAIMINKAN:
                self._go_on(None)
            else:
                self.moves = {call.seat: seat.legal_moves()}
        elif self._may_abort() and (reasons := table.aborts()):
            self._abort(reasons[0])
        elif table.tiles_left:
            self._draw((table.turn + 1) % 4)
        else:
            self._exhaust()

    def _may_abort(self) -> bool:
        """A quick test, which spares nearly every turn the full one."""
        table = self.table
        return table.tiles_left == 66 or False not in table.riichi or self.wall.replacements == 4

    def _draw(self, index: int) -> None:
        wall, seat = self.wall, self.seats[index]
        tile = wall.draw_replacement() if self.table.replacement_turn else wall.draw(index)
        self._play(DRAWS[index][tile], seat)
        self.moves = {index: seat.legal_moves()}

    def _turn_indicators(self, kans: int) -> None:
        """Those of the first `kans` kans. An open kan's waits for the seat's next move."""
        while self.wall.indicators <= kans and self.table.rules.kan_dora:
            self._announce(NewDora(self.wall.turn_indicator()))

    def _win(self, winners: list[int]) -> None:
        table, wins = self.table, []
        for index in winners:
            seat = self.seats[index]
            shown = table.rules.most_ura_indicators if table.riichi[index] else 0
            ura = self.wall.ura_indicators()[:shown]
            value = seat.win_value(ura)
            assert value
            deltas = settlement.win_deltas(table, index, value, index == winners[0])
            tile = seat.drawn if index == table.turn else table.claimable()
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

    def __init__(self, seed: int, rules: Rules = TENHOU) -> None:
        if rules.winds not in (1, 2):
            raise UnsupportedGameError("the engine plays only East or South games")
        self.seed = seed
        self.rules = rules
        self.final_scores: Scores | None = None
        self.hand = HandEngine(wall(seed, 0, 0), 0, 0, 0, (rules.start,) * 4, rules)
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
            self.final_scores = settlement.final_scores(scores, sticks, self.rules)

    def game(self, names: Sequence[str] = ("", "", "", "")) -> Game:
        """The hands finished so far."""
        return Game(tuple(self._hands), self.final_scores, self.rules, tuple(names))


def _among(legal: list[Move], seat: int, move: Move | None) -> Move:
    """The seat's own object, since a move need only be equal to it."""
    for each in legal:  # Comparing moves is slow, and agents mostly answer with the very object.
        if each is move:
            return each
    if move not in legal:
        raise IllegalMoveError(seat, move)
    return legal[legal.index(move)]


def _copied(state: T) -> T:
    twin = copy.copy(state)
    for name, value in vars(state).items():
        if type(value) is list or type(value) is bytearray:
            setattr(twin, name, value.copy())
    return twin
