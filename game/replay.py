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
from machiyomi.game.scoring import Value
from machiyomi.game.seat import Seat
from machiyomi.game.table import OTHERS, Phase, Table
from machiyomi.game.tiles import EAST, KIND_OF, NAMES, NORTH, RED_FIVES, Tile, kinds_in, spell

_ACT, _OFFER = Phase.ACT, Phase.OFFER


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
            self._from_wall.append(event.tile)
        elif type(event) is Discard:
            if not (self._acts(event.seat) and self.seats[event.seat].can_discard(event)):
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
            case Win():
                self._win(event)
                return
            case _ if self.results:
                raise self._error("play goes on after the result")
            case Call(seat=seat):
                if self._acts(seat):
                    legal = self.seats[seat].kans() if table.declaring is None else []
                else:
                    waiting = seat != table.turn and not self._unpaid_riichi
                    legal = self.seats[seat].claims() if waiting else []
                if event not in legal:
                    name = event.type.name.lower()
                    raise self._error(f"seat {seat} may not {name} {spell(event.tiles)}")
                self.seats[seat].apply(event)
            case Riichi(seat):
                if not (self._acts(seat) and self.seats[seat].can_riichi()):
                    raise self._error(f"seat {seat} may not declare riichi")
            case RiichiAccepted(seat):
                if not (self._unpaid_riichi and seat == table.turn):
                    raise self._error(f"seat {seat} pays for a riichi that it did not declare")
                self._unpaid_riichi = False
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
        tsumo = win.seat == win.source
        earlier = [result.seat for result in self.results if type(result) is Win]
        if self.results and (tsumo or len(self.results) != 1 or earlier in ([], [win.seat])):
            raise self._error("play goes on after the result")
        tile = seat.drawn if tsumo else table.offered
        if win.source != table.turn or tile is None or win.tile not in (None, tile):
            raise self._error(f"seat {win.seat} wins on a tile that is not on offer")
        if not seat.waits >> KIND_OF[tile] & 1:
            waits = spell(kinds_in(seat.waits)) or "nothing"
            raise self._error(f"seat {win.seat} wins on {NAMES[tile]} but waits on {waits}")
        # The table is not told of the win, as a second winner needs it as it stands.
        table.turn_indicators()
        value = seat.win_value(win.ura_indicators or ())
        if value is None:
            cause = "in furiten" if seat.furiten and not tsumo else "without a yaku"
            raise self._error(f"seat {win.seat} wins {cause}")
        deltas = settlement.win_deltas(table, win.seat, value, first=not earlier)
        if win.deltas is not None and not self._shows_all_dora(win):
            if sum(win.deltas) != sum(deltas) or win.deltas[win.seat] < deltas[win.seat]:
                raise self._error(f"the win pays {win.deltas}, but is worth at least {deltas}")
            points = value.points + win.deltas[win.seat] - deltas[win.seat]
            deltas, value = win.deltas, value._replace(points=points)
        self._agree("the win's value", win.points, value.points)
        self._agree("the payments", win.deltas, deltas)
        self.results.append(replace(win, tile=tile, deltas=deltas, points=value.points))
        self.values.append(value)
        self._count_tiles(win.ura_indicators or ())

    def _shows_all_dora(self, win: Win) -> bool:
        """Some converters drop ura or kan indicators; then the log's payments stand."""
        table = self.table
        due = 1 + sum(table.kans) - table.replacement_turn
        has_ura = bool(win.ura_indicators) or not table.riichi[win.seat]
        return has_ura and len(table.indicators) >= due

    def _no_win(self, result: NoWin) -> None:
        reasons = self._reasons_to_stop()
        reason = result.reason or next(iter(reasons), None)
        if reason is Reason.EXHAUSTED and Reason.NAGASHI_MANGAN in reasons:
            reason = Reason.NAGASHI_MANGAN
        if reason not in reasons:
            raise self._error(f"the hand stops ({reason or 'no reason given'}) too soon")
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
        self._count_tiles(())

    def _reasons_to_stop(self) -> list[Reason]:
        table = self.table
        if table.phase is not _OFFER:
            can_abort = self._acts(table.turn) and self.seats[table.turn].can_abort()
            return [Reason.NINE_TERMINALS] if can_abort else []
        wind = table.rivers[0]
        one_wind = table.rivers == [wind] * 4 and len(wind) == 1 and EAST <= wind[0] <= NORTH
        holds = {
            Reason.TRIPLE_RON: all(self.seats[seat].win_value() for seat in OTHERS[table.turn]),
            Reason.FOUR_WINDS: one_wind and table.uncalled,
            Reason.FOUR_RIICHI: all(table.riichi),
            Reason.FOUR_KANS: table.four_kans_abort(),
            Reason.NAGASHI_MANGAN: not table.tiles_left and bool(settlement.nagashi_seats(table)),
            Reason.EXHAUSTED: not table.tiles_left,
        }
        return [reason for reason, held in holds.items() if held]

    def _count_tiles(self, ura_indicators: tuple[Tile, ...]) -> None:
        copies = Counter(self._from_wall)
        copies.update(ura_indicators)
        for red in RED_FIVES:
            copies[KIND_OF[red]] += copies[red]
        for tile, count in copies.items():
            if count > (1 if tile in RED_FIVES else 4):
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
