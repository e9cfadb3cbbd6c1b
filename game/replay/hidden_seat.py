"""An opponent in one seat's record: only what it shows can be checked."""

from collections.abc import Iterator, Sequence

from machiyomi.game.errors import IllegalEventError
from machiyomi.game.events import Call, CallType, Discard, Event
from machiyomi.game.hand import RUNS_THROUGH
from machiyomi.game.scoring.settlement import yakuman_value
from machiyomi.game.scoring.value import Value, with_more_dora
from machiyomi.game.seat import Seat, swap_ban
from machiyomi.game.table import Phase, Table
from machiyomi.game.tiles import HIDDEN, KIND_OF, Tile, count_kinds


class HiddenSeat(Seat):
    """It allows any move that some hand would. Each tile that it shows is added to `shown`."""

    def __init__(self, table: Table, index: int, shown: list[Tile]) -> None:
        self.table = table
        self.index = index
        self.tiles = bytearray()
        self.drawn = None
        self.banned = self.waits = 0
        self._shown = shown

    def apply(self, event: Event) -> None:
        if type(event) is Call:
            self._shown += event.from_hand
            bans = event.type <= CallType.PON and not self.table.rules.swap_calls
            self.drawn, self.banned = None, swap_ban(event) if bans else 0
        else:
            super().apply(event)

    def draw(self, tile: Tile) -> None:
        self.drawn = HIDDEN

    def discard(self, tile: Tile) -> None:
        self.drawn, self.banned = None, 0
        self._shown.append(tile)

    def reveal(self, concealed: Sequence[Tile], drawn: Tile | None) -> None:
        """The hand that a winner shows, without the winning tile."""
        self.tiles, self.counts = bytearray(concealed), count_kinds(concealed)
        if len(concealed) + 3 * len(self.melds) != 13 or max(self.counts) > 4:
            raise IllegalEventError(f"seat {self.index} shows a hand that it cannot hold")
        self._assess()
        if drawn is not None:
            super().draw(drawn)
        self._shown += self.tiles

    def can_discard(self, discard: Discard) -> bool:
        return not self.banned >> KIND_OF[discard.tile] & 1

    def can_riichi(self) -> bool:
        return self.drawn is not None and self._free_to_riichi()

    def can_abort(self) -> bool:
        return self._free_to_abort()

    def can_call(self, call: Call) -> bool:
        table, me = self.table, self.index
        kind, *others = (KIND_OF[tile] for tile in (call.tile, *call.consumed))
        if call.type is CallType.CHI:
            fits = tuple(others) in RUNS_THROUGH[kind] and call.source == (me - 1) % 4
        else:
            fits = set(others) == {kind} and (call.type is CallType.PON or sum(table.kans) < 4)
        room = call.type is CallType.KAKAN or len(self.melds) < 4
        if not (fits and room and table.tiles_left):
            return False
        if call.type >= CallType.KAKAN:
            return self.drawn is not None
        on_offer = (table.phase, table.turn, table.offered) == (Phase.OFFER, call.source, call.tile)
        return on_offer and not (table.riichi[me] or table.replacement_turn)

    def possible_values(self, tsumo: bool) -> Iterator[Value]:
        """Every amount that a win can be worth."""
        occasion = self.table.occasion(self.index, tsumo)
        for fu in (20, 25, *range(30, 120, 10)):
            _, *values = with_more_dora(Value(0, fu < 30, fu, (), 0, 0), occasion)
            yield from values
        for times in range(1, 7):
            yield yakuman_value(times, occasion)
