"""What one seat knows, and the moves open to it. Replay and play both run on this."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import combinations, product
from numbers import Integral
from operator import add
from typing import Self

from machiyomi.common.errors import BadValueError, require_type
from machiyomi.game.errors import IllegalEventError
from machiyomi.game.events import (
    DISCARDS,
    SEATS,
    Call,
    CallType,
    Discard,
    Draw,
    Event,
    Move,
    NoWin,
    Pass,
    Reason,
    Riichi,
    Win,
)
from machiyomi.game.hand import RUNS_THROUGH, acceptance, acceptance_without, far_end
from machiyomi.game.scoring.value import Value, hand_value
from machiyomi.game.table import Phase, Table
from machiyomi.game.tiles import (
    HIDDEN,
    KIND_OF,
    NAMES,
    RED_OF,
    TERMINALS_AND_HONOURS,
    TILES,
    Counts,
    Kind,
    Mask,
    Tile,
    count_kinds,
    in_order,
    kinds_in,
)

_CHI, _PON = CallType.CHI, CallType.PON
_ACT, _OFFER = Phase.ACT, Phase.OFFER
# Moves are made once, since making one costs more than deciding that it is legal.
_PLACES = bytes.maketrans(bytes(in_order(TILES)), bytes(TILES))
_FROM_HAND = [[from_hand[tile] for tile in in_order(TILES)] for from_hand, _ in DISCARDS]
_TSUMOGIRI = [tsumogiri for _, tsumogiri in DISCARDS]
_PASSES = [Pass(seat) for seat in SEATS]
_COPIES_LEFT = bytes(max(0, 4 - seen) for seen in range(256))


class Seat:
    """The shared `table` and this seat's concealed tiles.

    Give each event to the table first, then to `apply`.
    """

    def __init__(self, table: Table, index: int, tiles: Iterable[Tile]) -> None:
        self.table = table
        self.index = index
        self.tiles = bytearray(tiles)
        """Concealed, with the drawn tile, in no order."""
        if len(self.tiles) != 13 or HIDDEN in self.tiles:
            raise IllegalEventError(f"seat {index} is not dealt thirteen known tiles")
        self.counts: Counts = count_kinds(self.tiles)
        if max(self.counts) > 4:
            raise IllegalEventError(f"seat {index} is dealt five of a kind")
        self.drawn: Tile | None = None
        self.banned: Mask = 0
        """Kinds that may not be discarded straight after a call (the swap-call ban)."""
        self._assess()

    @classmethod
    def holding(cls, table: Table, index: int, tiles: Iterable[Tile]) -> Self:
        """In mid-hand and between its turns, with these tiles beside its melds."""
        seat = cls.__new__(cls)
        seat.table, seat.index, seat.tiles = table, index, bytearray(tiles)
        seat.counts, seat.drawn, seat.banned = count_kinds(seat.tiles), None, 0
        seat._assess()
        return seat

    def apply(self, event: Event) -> None:
        if type(event) is Draw:
            if event.seat == self.index:
                self.draw(event.tile)
        elif type(event) is Discard:
            if event.seat == self.index:
                self.discard(event.tile)
        elif type(event) is Call and event.seat == self.index:
            if len(self.tiles) % 3 != (2 if event.type >= CallType.KAKAN else 1):
                raise IllegalEventError(f"seat {self.index} calls out of turn")
            for tile in event.from_hand:
                self._give_up(tile)
            self.drawn = None
            if event.type <= CallType.PON:
                self.banned = 0 if self.table.rules.swap_calls else swap_ban(event)
            else:
                self._assess()

    def draw(self, tile: Tile) -> None:
        tiles, counts = self.tiles, self.counts
        if tile == HIDDEN or len(tiles) % 3 != 1 or counts[kind := KIND_OF[tile]] == 4:
            raise IllegalEventError(f"seat {self.index} cannot draw {NAMES[tile]}")
        tiles.append(tile)
        counts[kind] += 1
        self.drawn = tile

    def discard(self, tile: Tile) -> None:
        if len(self.tiles) % 3 != 2:
            raise IllegalEventError(f"seat {self.index} discards without a tile to spare")
        if tile == self.drawn:
            self.counts[KIND_OF[self.tiles.pop()]] -= 1
        else:
            self._give_up(tile)
            self._assess()
        self.drawn = None
        self.banned = 0

    @property
    def melds(self) -> list[Call]:
        return self.table.melds[self.index]

    @property
    def furiten(self) -> bool:
        """By its own discards, by a tile passed this turn, or by one passed in riichi."""
        return bool(self.waits & self.table.safe(self.index))

    def unseen(self) -> Counts:
        """Copies of each kind that this seat cannot account for."""
        return bytearray(map(add, self.table.visible(), self.counts)).translate(_COPIES_LEFT)

    def ron_value(self, tile: Tile) -> Value | None:
        """What a ron on `tile` would pay now, furiten or not; None without a yaku."""
        require_type(tile, Integral, "a tile's number")
        if tile not in TILES:
            raise BadValueError(f"{tile} is not a tile: they run from 0 to 36")
        occasion = self.table.occasion(self.index, tsumo=False)
        return hand_value(self.tiles, self.melds, tile, occasion, self.table.indicators)

    def win_value(self, ura_indicators: Sequence[Tile] = ()) -> Value | None:
        """The value of the win that is open to the seat now, if there is one."""
        table = self.table
        tsumo = table.turn == self.index
        tile = self.drawn if tsumo else table.offered
        if tile is None and not tsumo and self._waits_as_thirteen_orphans():
            tile = table.robbable_ankan()
        if tile is None or not self.waits >> KIND_OF[tile] & 1 or (self.furiten and not tsumo):
            return None
        concealed = self.tiles[:-1] if tsumo else self.tiles
        occasion = table.occasion(self.index, tsumo)
        ura = ura_indicators if occasion.riichi else ()
        return hand_value(concealed, self.melds, tile, occasion, table.indicators, ura)

    def legal_moves(self) -> list[Move]:
        """Every move open to the seat now; empty when it has nothing to decide."""
        table, me = self.table, self.index
        own_turn = table.turn == me
        if table.phase is not (_ACT if own_turn else _OFFER):
            robs = table.replacement_turn and not own_turn and table.phase is Phase.DRAW
            return [Win(me, table.turn), Pass(me)] if robs and self.win_value() else []
        if own_turn and table.declaring == me:
            return list(self.discards())
        moves: list[Move] = [Win(me, table.turn)] if self.waits and self.win_value() else []
        if not own_turn:
            moves += self.claims()
            return [*moves, _PASSES[me]] if moves else []
        if self.can_riichi():
            moves.append(Riichi(me))
        if self.can_abort():
            moves.append(NoWin(Reason.NINE_TERMINALS))
        return [*moves, *self.kans(), *self.discards()]

    def discards(self) -> list[Discard]:
        """A tile both drawn and already held appears twice: as tsumogiri and from the hand."""
        me, drawn, table = self.index, self.drawn, self.table
        if table.riichi[me]:
            return [] if drawn is None else [_TSUMOGIRI[me][drawn]]
        held, from_hand = self.tiles if drawn is None else self.tiles[:-1], _FROM_HAND[me]
        moves = [from_hand[place] for place in sorted(set(held.translate(_PLACES)))]
        if drawn is not None:
            moves.append(_TSUMOGIRI[me][drawn])
        if self.banned or table.declaring == me:
            return [move for move in moves if self.can_discard(move)]
        return moves

    def can_discard(self, discard: Discard) -> bool:
        tile, table = discard.tile, self.table
        if discard.tsumogiri and tile != self.drawn:
            return False
        if table.riichi[self.index]:
            return discard.tsumogiri
        if tile not in self.tiles or (self.banned and self.banned >> KIND_OF[tile] & 1):
            return False
        free = table.declaring != self.index
        return free or acceptance_without(self.counts, KIND_OF[tile])[0] == 0

    def can_riichi(self) -> bool:
        if self.shanten > 1 or self.drawn is None:
            return False
        reaches_tenpai = self.shanten == 0 or bool(self.useful >> KIND_OF[self.drawn] & 1)
        return reaches_tenpai and self._free_to_riichi()

    def can_call(self, call: Call) -> bool:
        return call in (self.kans() if call.type >= CallType.KAKAN else self.claims())

    def can_abort(self) -> bool:
        """Whether it may end the hand for nine different terminals and honours."""
        if not self._free_to_abort():
            return False
        return sum(self.counts[kind] > 0 for kind in TERMINALS_AND_HONOURS) >= 9

    def kans(self) -> list[Call]:
        """The ankan and kakan that it may make on its own turn."""
        me, counts, table = self.index, self.counts, self.table
        if self.drawn is None or (4 not in counts and not table.melds[me]):
            return []
        kans = []
        for meld in table.melds[me]:
            if meld.type is _PON and counts[kind := KIND_OF[meld.tile]]:
                kans.append(Call(me, CallType.KAKAN, self._copies(kind)[0], meld.tiles, me))
        if 4 in counts:
            kans += [
                Call(me, CallType.ANKAN, kind, self._copies(kind), me)
                for kind, count in enumerate(counts)
                if count == 4 and (not table.riichi[me] or self._kan_keeps_waits(kind))
            ]
        return kans if kans and table.tiles_left and sum(table.kans) < 4 else []

    def claims(self) -> list[Call]:
        """The chi, pon and kan that it may make of the tile on offer."""
        table, me, counts = self.table, self.index, self.counts
        tile, source = table.offered, table.turn
        if tile is None:
            return []
        kind = KIND_OF[tile]
        calls: list[Call] = []
        if counts[kind] >= 2:
            calls += _sets(me, tile, self._copies(kind), source)
            if counts[kind] == 3 and sum(table.kans) == 4:
                calls.pop()
        if me == (source + 1) % 4:
            for low, high in RUNS_THROUGH[kind]:
                if counts[low] and counts[high]:
                    calls += _chis(me, tile, self._copies(low), self._copies(high))
            if calls and len(self.tiles) <= 7:
                calls = [call for call in calls if self._can_discard_after(call)]
        if not calls or table.riichi[me] or table.replacement_turn or not table.tiles_left:
            return []
        return [] if table.four_kans_abort() else calls

    def _free_to_riichi(self) -> bool:
        table, me = self.table, self.index
        return (
            table.closed[me]
            and not table.riichi[me]
            and table.declaring is None
            and (table.scores[me] >= 1000 or not table.rules.bankruptcy)
            and table.tiles_left >= table.rules.tiles_for_riichi
        )

    def _free_to_abort(self) -> bool:
        table = self.table
        is_first_draw = self.drawn is not None and table.first_turn(self.index)
        return is_first_draw and table.rules.abort_nine_terminals

    def _waits_as_thirteen_orphans(self) -> bool:
        return bool(self.waits) and sum(self.counts[k] > 0 for k in TERMINALS_AND_HONOURS) >= 12

    def _assess(self) -> None:
        # These three describe the hand at rest: a draw, a chi or a pon leaves them as they were.
        self.shanten, self.useful = acceptance(self.counts)
        self.waits: Mask = 0 if self.shanten else self.useful

    def _give_up(self, tile: Tile) -> None:
        try:
            self.tiles.remove(tile)
        except ValueError:
            raise IllegalEventError(f"seat {self.index} does not hold {NAMES[tile]}") from None
        self.counts[KIND_OF[tile]] -= 1

    def _copies(self, kind: Kind) -> tuple[Tile, ...]:
        red = RED_OF.get(kind)
        if red is None or red not in self.tiles:
            return (kind,) * self.counts[kind]
        return (kind,) * (self.counts[kind] - 1) + (red,)

    def _can_discard_after(self, call: Call) -> bool:
        if call.type is not _CHI or self.table.rules.swap_calls:
            return True
        return sum([self.counts[kind] for kind in kinds_in(swap_ban(call))]) < len(self.tiles) - 2

    def _kan_keeps_waits(self, kind: Kind) -> bool:
        rest = self.counts.copy()
        rest[kind] = 0
        is_drawn = self.drawn is not None and KIND_OF[self.drawn] == kind
        return is_drawn and acceptance(rest) == (0, self.waits)


@cache
def _sets(seat: int, tile: Tile, copies: tuple[Tile, ...], source: int) -> tuple[Call, ...]:
    """Each different pon that `copies` make with `tile`, and last the kan if there are three."""
    pairs = sorted(set(combinations(copies, 2)))
    kans = [Call(seat, CallType.DAIMINKAN, tile, copies, source)] if len(copies) == 3 else []
    return *(Call(seat, _PON, tile, pair, source) for pair in pairs), *kans


@cache
def _chis(
    seat: int, tile: Tile, lows: tuple[Tile, ...], highs: tuple[Tile, ...]
) -> tuple[Call, ...]:
    pairs = sorted(set(product(lows, highs)))
    return tuple(Call(seat, _CHI, tile, pair, (seat - 1) % 4) for pair in pairs)


def swap_ban(call: Call) -> Mask:
    """The kinds that would have made the same meld, and so may not be discarded after it."""
    kind = KIND_OF[call.tile]
    if call.type is not CallType.CHI:
        return 1 << kind
    other = far_end(kind, KIND_OF[call.consumed[0]], KIND_OF[call.consumed[1]])
    return 1 << kind | (0 if other is None else 1 << other)
