"""Replays a log with all four hands open, and proves it against the rules and its own results."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from machiyomi.game import settlement
from machiyomi.game.errors import IllegalEventError
from machiyomi.game.events import (
    SEATS,
    Call,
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
    Rules,
    Scores,
    Win,
)
from machiyomi.game.record import Game, Hand, deal_of, hand_name
from machiyomi.game.scoring import Value, with_more_dora
from machiyomi.game.seat import Seat
from machiyomi.game.table import OTHERS, Phase, Table
from machiyomi.game.tiles import EAST, KIND_OF, NAMES, NORTH, RED_FIVES, Tile, kinds_in, spell

_ACT, _OFFER = Phase.ACT, Phase.OFFER
_AFTER_FOUR_DRAWS = 66


class Replay:
    """One hand. `apply` raises IllegalEventError for anything that Tenhou would not allow."""

    def __init__(self, deal: Deal, rules: Rules) -> None:
        self.deal = deal
        self.table = Table(deal, rules)
        self.seats = [Seat(self.table, seat, deal.hands[seat]) for seat in SEATS]
        self.results: list[Win | NoWin] = []
        """The log's results, with what it left out filled in."""
        self.values: list[Value] = []
        """The value of each win."""
        self._from_wall: list[Tile] = [deal.indicator, *(t for hand in deal.hands for t in hand)]
        self._unpaid_riichi = False
        self._indicators = 1
        self._may_abort_at = _AFTER_FOUR_DRAWS
        """The `tiles_left` at which a discard may be the hand's last; it spares the other turns."""

    def apply(self, event: Event) -> None:
        table = self.table
        if type(event) is Draw:
            follows = table.phase is _OFFER and not table.replacement_turn
            if (
                event.seat != (table.turn + follows) % 4
                or table.phase is _ACT
                or self.results
                or self._unpaid_riichi
                or not table.tiles_left
            ):
                raise self._error(f"seat {event.seat} draws out of turn")
            if table.tiles_left == self._may_abort_at and (aborts := self._aborts()):
                raise self._error(f"seat {event.seat} draws after an abort ({aborts[0]})")
            self._from_wall.append(event.tile)
        elif type(event) is Discard:
            acts = table.phase is _ACT and table.turn == event.seat and not self.results
            if not (acts and self.seats[event.seat].can_discard(event)):
                raise self._error(f"seat {event.seat} may not discard {NAMES[event.tile]}")
            self._unpaid_riichi = table.declaring is not None
        else:
            self._apply_rare(event)
            return
        table.apply(event)
        self.seats[event.seat].apply(event)

    def closing(self) -> tuple[Scores, int]:
        """The scores and the sticks on the table once the hand is paid."""
        scores = self.table.scores
        for result in self.results:
            scores = [a + b for a, b in zip(scores, result.deltas or (), strict=True)]
        return tuple(scores), 0 if self.values else self.table.sticks

    def _apply_rare(self, event: Event) -> None:
        table = self.table
        match event:
            case Connection():
                return
            case Win() if table.declaring is None:
                self._win(event)
                return
            case _ if self.results:
                raise self._error("play goes on after the result")
            case _ if table.declaring is not None:
                raise self._error(f"seat {table.declaring} declares riichi and does not discard")
            case Call(seat=seat):
                if self._acts(seat):
                    legal = self.seats[seat].kans()
                else:
                    waiting = seat != table.turn and not self._unpaid_riichi
                    legal = self.seats[seat].claims() if waiting else []
                if event not in legal:
                    name = event.type.name.lower()
                    raise self._error(f"seat {seat} may not {name} {spell(event.tiles)}")
                self.seats[seat].apply(event)
                self._may_abort_at = table.tiles_left - 1
            case Riichi(seat):
                if not (self._acts(seat) and self.seats[seat].can_riichi()):
                    raise self._error(f"seat {seat} may not declare riichi")
            case RiichiAccepted(seat):
                if not (self._unpaid_riichi and seat == table.turn):
                    raise self._error(f"seat {seat} pays for a riichi that it did not declare")
                self._unpaid_riichi = False
                if all(table.riichi):
                    self._may_abort_at = table.tiles_left
            case NewDora(indicator):
                if self._indicators > sum(table.kans):
                    raise self._error("a dora indicator without a kan")
                self._indicators += 1
                self._from_wall.append(indicator)
            case NoWin():
                self._no_win(event)
        table.apply(event)

    def _win(self, win: Win) -> None:
        table, seat = self.table, self.seats[win.seat]
        tsumo, ura = win.seat == win.source, win.ura_indicators or ()
        if self.results and not self._is_second_ron(win):
            raise self._error("play goes on after the result")
        tile = seat.drawn if tsumo else self._open_to_ron()
        if win.source != table.turn or tile is None or win.tile not in (None, tile):
            raise self._error(f"seat {win.seat} wins on a tile that is not on offer")
        if not seat.waits >> KIND_OF[tile] & 1:
            waits = spell(kinds_in(seat.waits)) or "nothing"
            raise self._error(f"seat {win.seat} wins on {NAMES[tile]} but waits on {waits}")
        if len(ura) > 1 + sum(table.kans):
            raise self._error("an ura dora indicator without a kan")
        self._count_tiles(ura)
        # The table is not told of the win, as a second winner needs it as it stands.
        table.turn_indicators()
        shown = seat.win_value(ura)
        if shown is None:
            cause = "in furiten" if seat.furiten and not tsumo else "without a yaku"
            raise self._error(f"seat {win.seat} wins {cause}")
        value, deltas = self._settle(win, shown)
        self._agree("the win's value", win.points, value.points)
        self._agree("the payments", win.deltas, deltas)
        self.results.append(replace(win, tile=tile, deltas=deltas, points=value.points))
        self.values.append(value)

    def _is_second_ron(self, win: Win) -> bool:
        first, *more = self.results
        if more or type(first) is not Win:
            return False
        return 0 < (first.seat - first.source) % 4 < (win.seat - first.source) % 4

    def _open_to_ron(self) -> Tile | None:
        """The tile on offer, unless it is a riichi tile whose stick has been paid."""
        table = self.table
        is_riichi_tile = table.riichi_turn[table.turn] == len(table.rivers[table.turn]) - 1
        return None if is_riichi_tile and not self._unpaid_riichi else table.offered

    def _settle(self, win: Win, shown: Value) -> tuple[Value, Scores]:
        """Some converters drop ura or kan indicators. Then the win is given the fewest further
        dora that explain the log's payments, if any number does."""
        table, first = self.table, not self.results
        due = 1 + sum(table.kans) - table.after_open_kan()
        lacks_ura = table.riichi[win.seat] and len(win.ura_indicators or ()) < due
        if lacks_ura or len(table.indicators) < due:
            for value in with_more_dora(shown, table.occasion(win.seat, win.seat == win.source)):
                if win.deltas == (deltas := settlement.win_deltas(table, win.seat, value, first)):
                    return value, deltas
        return shown, settlement.win_deltas(table, win.seat, shown, first)

    def _no_win(self, result: NoWin) -> None:
        self._count_tiles(())
        reasons = self._reasons_to_stop()
        reason = result.reason or next(iter(reasons), None)
        if reason is Reason.EXHAUSTED and Reason.NAGASHI_MANGAN in reasons:
            reason = Reason.NAGASHI_MANGAN
        if reason not in reasons:
            raise self._error(f"the hand stops ({reason or 'no reason given'}) too soon")
        if self._unpaid_riichi and reason is not Reason.TRIPLE_RON:
            raise self._error(f"seat {self.table.turn} does not pay for its riichi")
        tenpai = None
        deltas: Scores = (0, 0, 0, 0)
        if reason in (Reason.EXHAUSTED, Reason.NAGASHI_MANGAN):
            tenpai = tuple(seat.shanten == 0 for seat in self.seats)
            self._agree("tenpai", result.tenpai, tenpai)
            deltas = settlement.noten_deltas(tenpai)
            if reason is Reason.NAGASHI_MANGAN:
                deltas = settlement.nagashi_deltas(self.table)
        self._agree("the payments", result.deltas, deltas)
        self.results.append(NoWin(reason, deltas, tenpai))

    def _reasons_to_stop(self) -> list[Reason]:
        table = self.table
        if table.phase is not _OFFER:
            can_abort = self._acts(table.turn) and self.seats[table.turn].can_abort()
            return [Reason.NINE_TERMINALS] if can_abort else []
        reasons = self._aborts()
        if all(self.seats[seat].win_value() for seat in OTHERS[table.turn]):
            reasons.insert(0, Reason.TRIPLE_RON)
        if not table.tiles_left:
            nagashi = [Reason.NAGASHI_MANGAN] if settlement.nagashi_seats(table) else []
            reasons += [*nagashi, Reason.EXHAUSTED]
        return reasons

    def _aborts(self) -> list[Reason]:
        """Why the hand must end, if nobody wins on the last discard."""
        table, wind = self.table, self.table.rivers[0]
        one_wind = table.rivers == [wind] * 4 and len(wind) == 1 and EAST <= wind[0] <= NORTH
        holds = (
            (Reason.FOUR_WINDS, one_wind and table.uncalled),
            (Reason.FOUR_RIICHI, all(table.riichi)),
            (Reason.FOUR_KANS, table.four_kans_abort() and not table.replacement_turn),
        )
        return [reason for reason, held in holds if held]

    def _count_tiles(self, ura_indicators: tuple[Tile, ...]) -> None:
        copies = Counter(self._from_wall)
        copies.update(ura_indicators)
        for red in RED_FIVES:
            copies[KIND_OF[red]] += copies[red]
        for tile, count in copies.items():
            if count > (self.table.rules.red_fives if tile in RED_FIVES else 4):
                raise self._error(f"{count} copies of {NAMES[tile]} come out of the wall")

    def _acts(self, seat: int) -> bool:
        return self.table.phase is _ACT and self.table.turn == seat and not self.results

    def _agree(self, what: str, logged: object, computed: object) -> None:
        if logged is not None and logged != computed:
            raise self._error(f"{what}: the log has {logged}, the replay {computed}")

    def _error(self, cause: str) -> IllegalEventError:
        return IllegalEventError(f"{hand_name(self.deal)}: {cause}")


def replays(game: Game) -> Iterator[tuple[Replay, Hand]]:
    """A fresh `Replay` for each hand, with the events after its deal for the caller to apply.

    Between hands it checks that scores, sticks and the dealer carry over.
    """
    last = None
    for hand in game.hands:
        replay = Replay(deal_of(hand), game.rules)
        if last:
            _check_carry(last, replay.deal)
        yield replay, hand[1:]
        last = replay
    if last and game.final_scores is not None:
        final = settlement.final_scores(*last.closing())
        if final != game.final_scores:
            raise IllegalEventError(
                f"final scores: the log has {game.final_scores}, the replay {final}"
            )


def verify(game: Game) -> None:
    for replay, events in replays(game):
        for event in events:
            replay.apply(event)


def replayed(hand: Hand, rules: Rules) -> Replay:
    """One hand, played to its end."""
    replay = Replay(deal_of(hand), rules)
    for event in hand[1:]:
        replay.apply(event)
    return replay


def _check_carry(last: Replay, deal: Deal) -> None:
    dealer, result = last.deal.dealer, last.results[0]
    if isinstance(result, NoWin):
        stays, repeats = result.tenpai is None or result.tenpai[dealer], True
    else:
        stays = repeats = any(type(win) is Win and win.seat == dealer for win in last.results)
    expected = {
        "scores and sticks": ((deal.scores, deal.sticks), last.closing()),
        "round": (deal.round, last.deal.round + (not stays)),
        "dealer": (deal.dealer, (dealer + (not stays)) % 4),
        "honba": (deal.honba, last.deal.honba + 1 if repeats else 0),
    }
    for what, (logged, computed) in expected.items():
        if logged != computed:
            raise IllegalEventError(
                f"{hand_name(deal)}: {what}: the log has {logged}, the hand before gives {computed}"
            )
