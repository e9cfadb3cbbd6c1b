"""Replays one hand, and proves it against the rules and its own result."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import chain

from machiyomi.game.errors import IllegalEventError
from machiyomi.game.events import (
    SEATS,
    Call,
    CallType,
    Connection,
    Deal,
    Discard,
    Draw,
    Event,
    NewDora,
    NoWin,
    Reason,
    Riichi,
    RiichiAccepted,
    Scores,
    Win,
)
from machiyomi.game.record import Hand, deal_of, hand_name
from machiyomi.game.replay.hidden_seat import HiddenSeat
from machiyomi.game.replay.lazy_seat import LazySeat
from machiyomi.game.rules import Rules
from machiyomi.game.scoring import settlement
from machiyomi.game.scoring.value import Value, with_more_dora
from machiyomi.game.seat import Seat
from machiyomi.game.table import OTHERS, Phase, Table
from machiyomi.game.tiles import HIDDEN, KIND_OF, NAMES, RED_FIVES, Tile, kinds_in, spell

_ACT, _OFFER = Phase.ACT, Phase.OFFER
_AFTER_FOUR_DRAWS = 66


class Replay:
    """One hand. `apply` raises IllegalEventError for anything that the rules do not allow.

    `place` is asked, once something has failed, for the words that say where. `lazy` seats are
    quicker when few turns are looked at, but cannot be copied into an engine.
    """

    def __init__(
        self, deal: Deal, rules: Rules, place: Callable[[], str] = str, lazy: bool = False
    ) -> None:
        self.deal = deal
        self.table = table = Table(deal, rules)
        self._place = place
        self._from_wall: list[Tile] = [deal.indicator, *chain(*deal.hands)]
        shown = LazySeat if lazy else Seat
        try:
            self.seats = [
                shown(table, seat, hand) if hand else HiddenSeat(table, seat, self._from_wall)
                for seat, hand in enumerate(deal.hands)
            ]
        except IllegalEventError as error:
            raise self._located(error) from None
        self.results: list[Win | NoWin] = []
        """The log's results, with what it left out filled in as far as can be known."""
        self.values: list[Value] = []
        """The value of each win; none if any hand is hidden."""
        self._unpaid_riichi = False
        self._indicators = 1
        self._may_abort_at = _AFTER_FOUR_DRAWS
        """The `tiles_left` at which a discard may be the hand's last; it spares the other turns."""

    def apply(self, event: Event) -> None:
        if type(event) is Draw:
            self.draw(event)
        elif type(event) is Discard:
            self.discard(event)
        else:
            try:
                self._apply_rare(event)
            except IllegalEventError as error:
                raise self._located(error) from None

    def draw(self, draw: Draw) -> None:
        table, index, phase = self.table, draw.seat, self.table.phase
        try:
            turn = table.turn + 1 if phase is _OFFER and not table.replacement_turn else table.turn
            if (
                index != turn % 4
                or phase is _ACT
                or self.results
                or self._unpaid_riichi
                or not table.tiles_left
            ):
                if self._unpaid_riichi and not self.results:
                    raise IllegalEventError(f"seat {table.turn} does not pay for its riichi")
                raise IllegalEventError(f"seat {index} draws out of turn")
            if table.tiles_left == self._may_abort_at and (aborts := table.aborts()):
                raise IllegalEventError(f"seat {index} draws after an abort ({aborts[0]})")
            self._from_wall.append(draw.tile)
            table.draw(draw)
            self.seats[index].draw(draw.tile)
        except IllegalEventError as error:
            raise self._located(error) from None

    def discard(self, discard: Discard) -> None:
        table, index = self.table, discard.seat
        try:
            seat = self.seats[table.turn]
            acts = table.phase is _ACT and table.turn == index and not self.results
            if not (acts and seat.can_discard(discard)):
                raise IllegalEventError(f"seat {index} may not discard {NAMES[discard.tile]}")
            self._unpaid_riichi = table.declaring is not None
            table.discard(discard)
            seat.discard(discard.tile)
        except IllegalEventError as error:
            raise self._located(error) from None

    def closing(self) -> tuple[Scores, int]:
        return settlement.closing(self.table, self.results)

    @property
    def is_paid(self) -> bool:
        """Whether `closing` is known. One seat's record may lack the result, or its amounts."""
        return bool(self.results) and all(result.deltas is not None for result in self.results)

    def _apply_rare(self, event: Event) -> None:
        table = self.table
        match event:
            case Connection():
                return
            case Win() if table.declaring is None:
                self._win(event)
                return
            case _ if self.results:
                raise IllegalEventError("play goes on after the result")
            case NoWin(Reason.CHOMBO, deltas):
                self._count_tiles(())
                if deltas and sum(deltas):
                    raise IllegalEventError(f"the payments for a chombo do not balance: {deltas}")
                self.results.append(event)
            case _ if table.declaring is not None:
                raise IllegalEventError(
                    f"seat {table.declaring} declares riichi and does not discard"
                )
            case Call(seat=seat):
                if event.type >= CallType.KAKAN:
                    its_turn = self._acts(seat)
                else:
                    its_turn = seat != table.turn and not self._unpaid_riichi
                if not (its_turn and self.seats[seat].can_call(event)):
                    name = event.type.name.lower()
                    raise IllegalEventError(f"seat {seat} may not {name} {spell(event.tiles)}")
                self.seats[seat].apply(event)
                self._may_abort_at = table.tiles_left - 1
            case Riichi(seat):
                if not (self._acts(seat) and self.seats[seat].can_riichi()):
                    raise IllegalEventError(f"seat {seat} may not declare riichi")
            case RiichiAccepted(seat):
                if not (self._unpaid_riichi and seat == table.turn):
                    raise IllegalEventError(
                        f"seat {seat} pays for a riichi that it did not declare"
                    )
                self._unpaid_riichi = False
                if all(table.riichi):
                    self._may_abort_at = table.tiles_left
            case NewDora(indicator):
                if self._indicators > sum(table.kans):
                    raise IllegalEventError("a dora indicator without a kan")
                self._indicators += 1
                self._from_wall.append(indicator)
            case NoWin():
                self._no_win(event)
        table.apply(event)

    def _win(self, win: Win) -> None:
        table, seat = self.table, self.seats[win.seat]
        tsumo, ura = win.seat == win.source, win.ura_indicators or ()
        if self.results and not self._is_further_ron(win):
            raise IllegalEventError("play goes on after the result")
        tile = seat.drawn if tsumo else self._open_to_ron()
        if tile == HIDDEN and win.tile is not None:
            tile = win.tile
        if win.source != table.turn or tile is None or win.tile not in (None, tile):
            raise IllegalEventError(f"seat {win.seat} wins on a tile that is not on offer")
        if type(seat) is HiddenSeat:
            if win.hand is None or tile == HIDDEN:
                self._unseen_win(replace(win, tile=None if tile == HIDDEN else tile), seat)
                return
            seat.reveal(win.hand, tile if tsumo else None)
        if not seat.waits >> KIND_OF[tile] & 1:
            waits = spell(kinds_in(seat.waits)) or "nothing"
            raise IllegalEventError(f"seat {win.seat} wins on {NAMES[tile]} but waits on {waits}")
        if len(ura) > 1 + sum(table.kans):
            raise IllegalEventError("an ura dora indicator without a kan")
        self._count_tiles(ura)
        # The table is not told of the win, as a second winner needs it as it stands.
        table.turn_indicators()
        shown = seat.win_value(ura)
        if shown is None:
            cause = "in furiten" if seat.furiten and not tsumo else "without a yaku"
            raise IllegalEventError(f"seat {win.seat} wins {cause}")
        value, deltas = self._settle(win, shown)
        self._agree("the win's value", win.points, value.points)
        self._agree("the payments", win.deltas, deltas)
        if win.tile is None or win.deltas is None or win.points is None:
            win = replace(win, tile=tile, deltas=deltas, points=value.points)
        self.results.append(win)
        if all(self.deal.hands):
            self.values.append(value)

    def _unseen_win(self, win: Win, seat: HiddenSeat) -> None:
        """Its payments must be those of some hand."""
        table, tsumo = self.table, win.seat == win.source
        if not tsumo and win.tile is not None and table.safe(win.seat) >> KIND_OF[win.tile] & 1:
            raise IllegalEventError(f"seat {win.seat} wins in furiten")
        self._count_tiles(win.ura_indicators or ())
        table.turn_indicators()
        if win.deltas is not None or win.points is not None:
            fitting = self._first_fit(win, seat.possible_values(tsumo))
            if fitting is None:
                raise IllegalEventError(f"no hand is paid {win.deltas or win.points}")
            self._agree("the win's value", win.points, fitting[0].points)
            win = replace(win, points=fitting[0].points, deltas=fitting[1])
        self.results.append(win)

    def _is_further_ron(self, win: Win) -> bool:
        last = self.results[-1]
        if type(last) is not Win:
            return False
        follows = 0 < (last.seat - last.source) % 4 < (win.seat - last.source) % 4
        if follows and self.table.rules.head_bump:
            raise IllegalEventError("two rons are paid, but these rules pay only the first")
        if follows and len(self.results) == 2 and not self.table.rules.triple_ron:
            raise IllegalEventError("three rons are paid, but these rules abort the hand")
        return follows

    def _open_to_ron(self) -> Tile | None:
        """The tile on offer, unless it is a riichi tile whose stick has been paid."""
        table = self.table
        if table.offered is None:
            return table.robbable_ankan()
        is_riichi_tile = table.riichi_turn[table.turn] == len(table.rivers[table.turn]) - 1
        return None if is_riichi_tile and not self._unpaid_riichi else table.offered

    def _settle(self, win: Win, shown: Value) -> tuple[Value, Scores]:
        """Some converters drop ura or kan indicators. Then the win is given the fewest further
        dora that explain the log's payments, if any number does."""
        table, first = self.table, not self.results
        is_robbed = table.replacement_turn and table.phase is _OFFER
        kans = sum(table.kans) - (is_robbed or table.after_open_kan())
        due = 1 + kans if table.rules.kan_dora else 1
        ura_due = min(due, table.rules.most_ura_indicators) if table.riichi[win.seat] else 0
        lacks_ura = len(win.ura_indicators or ()) < ura_due
        if lacks_ura or len(table.indicators) < due:
            occasion = table.occasion(win.seat, win.seat == win.source)
            if fitting := self._first_fit(win, with_more_dora(shown, occasion)):
                return fitting
        return shown, settlement.win_deltas(table, win.seat, shown, first)

    def _first_fit(self, win: Win, values: Iterable[Value]) -> tuple[Value, Scores] | None:
        """The first of `values` that gives the log's payments, or without them its points."""
        for value in values:
            deltas = settlement.win_deltas(self.table, win.seat, value, not self.results)
            if win.deltas == deltas or (win.deltas is None and win.points == value.points):
                return value, deltas
        return None

    def _no_win(self, result: NoWin) -> None:
        self._count_tiles(())
        reasons = self._reasons_to_stop()
        reason = result.reason or next(iter(reasons), None)
        if reason is Reason.EXHAUSTED and Reason.NAGASHI_MANGAN in reasons:
            reason = Reason.NAGASHI_MANGAN
        if reason not in reasons:
            raise IllegalEventError(f"the hand stops ({reason or 'no reason given'}) too soon")
        if self._unpaid_riichi and reason is not Reason.TRIPLE_RON:
            raise IllegalEventError(f"seat {self.table.turn} does not pay for its riichi")
        tenpai = None
        deltas: Scores | None = (0, 0, 0, 0)
        if reason in (Reason.EXHAUSTED, Reason.NAGASHI_MANGAN):
            tenpai = self._tenpai(result, reason)
            self._agree("tenpai", result.tenpai, tenpai)
            deltas = None if tenpai is None else settlement.noten_deltas(tenpai)
            if reason is Reason.NAGASHI_MANGAN:
                deltas = settlement.nagashi_deltas(self.table)
        self._agree("the payments", result.deltas, deltas)
        self.results.append(NoWin(reason, deltas, tenpai))

    def _tenpai(self, result: NoWin, reason: Reason) -> tuple[bool, ...] | None:
        """A hidden hand that is not in riichi is taken at the log's word."""
        known = {s.index: s.shanten == 0 for s in self.seats if type(s) is not HiddenSeat}
        known = {seat: True for seat in SEATS if self.table.riichi[seat]} | known
        said = result.tenpai
        if said is None and result.deltas and reason is Reason.EXHAUSTED:
            said = tuple(delta > 0 if delta else any(known.values()) for delta in result.deltas)
        known = dict(enumerate(said or ())) | known
        return tuple(known[seat] for seat in SEATS) if len(known) == 4 else None

    def _reasons_to_stop(self) -> list[Reason]:
        table = self.table
        if table.phase is not _OFFER:
            can_abort = self._acts(table.turn) and self.seats[table.turn].can_abort()
            return [Reason.NINE_TERMINALS] if can_abort else []
        reasons = table.aborts()
        if not table.tiles_left:
            nagashi = [Reason.NAGASHI_MANGAN] if settlement.nagashi_seats(table) else []
            reasons += [*nagashi, Reason.EXHAUSTED]
        others = [self.seats[seat] for seat in OTHERS[table.turn]]
        known = [seat for seat in others if type(seat) is not HiddenSeat]
        if table.rules.abort_triple_ron and all(seat.win_value() for seat in known):
            reasons.insert(0 if known == others else len(reasons), Reason.TRIPLE_RON)
        return reasons

    def _count_tiles(self, ura_indicators: tuple[Tile, ...]) -> None:
        copies = [0] * (HIDDEN + 1)
        for tile in (*self._from_wall, *ura_indicators):
            copies[tile] += 1
        for red in RED_FIVES:
            copies[KIND_OF[red]] += copies[red]
        for first, end, most in ((0, 34, 4), (34, HIDDEN, self.table.rules.red_fives)):
            if (count := max(copies[first:end])) > most:
                name = NAMES[copies.index(count, first)]
                raise IllegalEventError(f"{count} copies of {name} come out of the wall")

    def _acts(self, seat: int) -> bool:
        return self.table.phase is _ACT and self.table.turn == seat and not self.results

    def _agree(self, what: str, logged: object, computed: object) -> None:
        if logged is not None and logged != computed:
            raise IllegalEventError(f"{what}: the log has {logged}, the replay {computed}")

    def _located(self, error: IllegalEventError) -> IllegalEventError:
        return IllegalEventError(f"{hand_name(self.deal)}: {error}{self._place()}")


def replayed(hand: Hand, rules: Rules) -> Replay:
    """One hand, played to its end."""
    replay = Replay(deal_of(hand), rules)
    for event in hand[1:]:
        replay.apply(event)
    return replay
