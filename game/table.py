"""What all four seats know about the hand in play."""

from enum import Enum, auto

from machiyomi.common.errors import BadValueError, require_type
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
    Win,
)
from machiyomi.game.rules import Rules
from machiyomi.game.scoring.value import Occasion
from machiyomi.game.tiles import (
    EAST,
    GREEN,
    KIND_OF,
    NAMES,
    NORTH,
    RED,
    TILES,
    WHITE,
    Counts,
    Kind,
    Mask,
    Tile,
)

OTHERS = tuple(tuple((seat + offset) % 4 for offset in (1, 2, 3)) for seat in SEATS)
"""Each seat's opponents in turn order: right, across, left."""


class Phase(Enum):
    DRAW = auto()
    """`turn` is to draw."""
    ACT = auto()
    """`turn` holds a tile too many."""
    OFFER = auto()
    """The others may claim `offered`, which `turn` has just discarded or added to a pon."""
    OVER = auto()


_DRAW, _ACT, _OFFER, _OVER = Phase
_BITS = [1 << kind for kind in KIND_OF]
_BYTES = [bytes([tile]) for tile in TILES]


class Table:
    """The public state of one hand. Lists of four are by absolute seat.

    `apply` trusts its events, since servers differ in small rules; `Replay` is what checks them.
    """

    def __init__(self, deal: Deal, rules: Rules) -> None:
        self.deal = deal
        self.rules = rules
        self.round = deal.round
        self.honba = deal.honba
        self.dealer = deal.dealer
        self.sticks = deal.sticks
        self.scores = list(deal.scores)
        """Less the riichi sticks paid in this hand; the hand's result is never added."""
        self.indicators = [deal.indicator]
        self.tiles_left = 70
        self.phase = _DRAW
        self.turn = deal.dealer
        self.offered: Tile | None = None
        self.history: list[Discard | Call | NewDora] = [NewDora(deal.indicator)]
        """Public actions in the order that they became known. An index into it is a *step*."""

        self.rivers = [b""] * 4
        """Every discard, those that were called away too."""
        self.tsumogiri = [0] * 4
        """Bit i is set if river tile i was the tile just drawn."""
        self.called_away = [0] * 4
        """Bit i is set if river tile i went into a meld."""
        self.melds: list[list[Call]] = [[], [], [], []]
        """A kakan takes the place of its pon."""
        self.closed = [True] * 4
        self.kans = [0] * 4
        self.replacement_turn = False
        """From a kan until the discard that follows it."""

        self.declaring: int | None = None
        """The seat that has said riichi and has yet to discard."""
        self.riichi = [False] * 4
        """True from the riichi discard on."""
        self.riichi_turn: list[int | None] = [None] * 4
        """Where the riichi tile lies in the river."""
        self.double_riichi = [False] * 4
        self.ippatsu = [False] * 4
        self.uncalled = True
        """Nobody has made a call or a kan yet."""

        self.discarded: list[Mask] = [0] * 4
        self.passed: list[Mask] = [0] * 4
        """Kinds that a seat let go by since its last discard, or since its riichi."""
        self._face_down: list[Tile] = []
        self._laid_out = [0] * 34
        """Copies of each kind in rivers and melds."""

    def apply(self, event: Event) -> None:
        if type(event) is Draw:
            self.draw(event)
        elif type(event) is Discard:
            self.discard(event)
        elif type(event) is Call:
            self._call(event)
        elif type(event) is Riichi:
            self.declaring = event.seat
        elif type(event) is RiichiAccepted:
            self.scores[event.seat] -= 1000
            self.sticks += 1
        elif type(event) is NewDora:
            if not self.rules.kan_dora:
                return
            self._face_down.append(event.indicator)
            # Logs and servers announce an open kan's indicator before the discard, but the player
            # chooses that discard without seeing it.
            if not (self.phase is _ACT and self.after_open_kan()):
                self.turn_indicators()
        elif isinstance(event, Win | NoWin):
            self.turn_indicators()
            self.phase = _OVER
        elif not isinstance(event, Connection):
            raise IllegalEventError("a deal in the middle of a hand")

    def turn_indicators(self) -> None:
        """Turn face up the indicators that have been announced."""
        if self._face_down:
            self.indicators += self._face_down
            self.history += map(NewDora, self._face_down)
            self._face_down.clear()

    def safe(self, seat: int) -> Mask:
        """Kinds on which `seat` cannot ron now, since any of them would leave it furiten."""
        try:
            return self.discarded[seat] | self.passed[seat]
        except (IndexError, TypeError):
            require_type(seat, int, "a seat's number")
            raise BadValueError(f"{seat} is not a seat: they run from 0 to 3") from None

    def seat_wind(self, seat: int) -> int:
        """0 for the dealer, east, up to 3 for north."""
        return (seat - self.dealer) % 4

    def value_honours(self, seat: int) -> tuple[Kind, ...]:
        """The kinds of which a set is a yaku for `seat`. A double wind appears twice."""
        return EAST + self.seat_wind(seat), EAST + self.round // 4, WHITE, GREEN, RED

    def first_turn(self, seat: int) -> bool:
        return self.uncalled and not self.rivers[seat]

    def after_open_kan(self) -> bool:
        """From a daiminkan or kakan until its discard, while its indicator is face down."""
        if self.rules.immediate_kan_dora:
            return False
        calls = (action for action in reversed(self.history) if type(action) is Call)
        return self.replacement_turn and next(calls).type is not CallType.ANKAN

    def robbable_ankan(self) -> Tile | None:
        """The kind of the ankan just made, where the rules let thirteen orphans win on it."""
        if self.phase is _DRAW and self.replacement_turn and self.rules.rob_ankan:
            kan = self.melds[self.turn][-1]
            return kan.tile if kan.type is CallType.ANKAN else None
        return None

    def claimable(self) -> Tile | None:
        """The tile that another seat might win on now."""
        return self.robbable_ankan() if self.offered is None else self.offered

    def aborts(self) -> list[Reason]:
        """Why the hand must end, if nobody wins on the last discard."""
        wind, reasons = self.rivers[0], []
        one_wind = len(wind) == 1 and EAST <= wind[0] <= NORTH and self.rivers == [wind] * 4
        if one_wind and self.uncalled and self.rules.abort_four_winds:
            reasons.append(Reason.FOUR_WINDS)
        if all(self.riichi) and self.rules.abort_four_riichi:
            reasons.append(Reason.FOUR_RIICHI)
        if self.four_kans_abort() and not self.replacement_turn:
            reasons.append(Reason.FOUR_KANS)
        return reasons

    def four_kans_abort(self) -> bool:
        """Whether the hand ends unless the next discard is won on."""
        return sum(self.kans) == 4 and 4 not in self.kans and self.rules.abort_four_kans

    def occasion(self, seat: int, tsumo: bool) -> Occasion:
        """The circumstances of a win now: on the seat's own draw, or on another's tile."""
        after_kan = self.replacement_turn and (tsumo or self.phase is _OFFER)
        return Occasion(
            self.seat_wind(seat),
            self.round // 4,
            tsumo,
            self.riichi[seat],
            self.double_riichi[seat],
            self.ippatsu[seat],
            self.tiles_left == 0 and not after_kan,
            after_kan,
            (tsumo or self.rules.renhou > 0) and self.first_turn(seat),
            self.rules,
        )

    def visible(self) -> Counts:
        """Copies of each kind in rivers, melds and indicators."""
        counts = bytearray(self._laid_out)
        for tile in self.indicators:
            counts[KIND_OF[tile]] += 1
        return counts

    def draw(self, draw: Draw) -> None:
        if self.offered is not None:
            self._let_pass(self.offered)
        if self.replacement_turn:
            # Only now, so that robbing the kan can still be ippatsu.
            self.ippatsu = [False] * 4
        self.tiles_left -= 1
        self.turn = draw.seat
        self.phase = _ACT

    def discard(self, discard: Discard) -> None:
        seat, tile = discard.seat, discard.tile
        turn = len(self.rivers[seat])
        if self.riichi[seat]:
            self.ippatsu[seat] = False
        else:
            self.passed[seat] = 0
            if self.declaring == seat:
                self.declaring = None
                self.riichi[seat], self.ippatsu[seat] = True, self.rules.ippatsu
                self.riichi_turn[seat] = turn
                self.double_riichi[seat] = self.first_turn(seat)
        self.rivers[seat] += _BYTES[tile]
        if discard.tsumogiri:
            self.tsumogiri[seat] |= 1 << turn
        self.discarded[seat] |= _BITS[tile]
        self._laid_out[KIND_OF[tile]] += 1
        self.history.append(discard)
        if self._face_down:
            self.turn_indicators()
        self.replacement_turn = False
        self.turn, self.offered, self.phase = seat, tile, _OFFER

    def _call(self, call: Call) -> None:
        seat, melds = call.seat, self.melds[call.seat]
        if call.type is CallType.KAKAN:
            pons = [meld.tiles if meld.type is CallType.PON else None for meld in melds]
            if call.consumed not in pons:
                raise IllegalEventError(f"seat {seat} has no pon to add {NAMES[call.tile]} to")
            melds[pons.index(call.consumed)] = call
        else:
            melds.append(call)
        if call.source != seat:
            if self.offered is None:
                raise IllegalEventError(f"seat {seat} calls with no discard to take")
            self._let_pass(self.offered)
            self.called_away[call.source] |= 1 << len(self.rivers[call.source]) >> 1
            self.closed[seat] = False
        for tile in call.from_hand:
            self._laid_out[KIND_OF[tile]] += 1
        self.history.append(call)
        self.turn_indicators()
        self.uncalled = False
        self.turn = seat
        if call.type <= CallType.PON:
            self.ippatsu = [False] * 4
            self.phase = _ACT
            return
        self.kans[seat] += 1
        self.replacement_turn = True
        self.phase = _DRAW
        if call.type is CallType.KAKAN:
            self.offered, self.phase = call.tile, _OFFER

    def _let_pass(self, tile: Tile) -> None:
        bit, passed = _BITS[tile], self.passed
        right, across, left = OTHERS[self.turn]
        passed[right] |= bit
        passed[across] |= bit
        passed[left] |= bit
        self.offered = None
