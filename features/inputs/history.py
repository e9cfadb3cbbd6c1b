"""A hand's public actions as bytes, kept up as it is played, and snapshots that share them."""

from typing import NoReturn
from weakref import WeakKeyDictionary

from machiyomi.features.facts import ACTION_COLUMNS, DISCARD, DORA
from machiyomi.game.events import Call, Discard, Event, NewDora
from machiyomi.game.seat import Seat
from machiyomi.game.table import Table
from machiyomi.game.tiles import KIND_OF, RED_FIVES

_ROW = len(ACTION_COLUMNS)


class History:
    """It only grows, so it may run ahead of a snapshot that shares it."""

    def __init__(self) -> None:
        self.actions = bytearray()
        """A byte for each of `ACTION_COLUMNS` an action."""
        self.discards: list[list[int]] = [[], [], [], []]
        """The steps of each seat's discards."""

    def catch_up(self, table: Table) -> None:
        actions = self.actions
        for action in table.history[len(actions) // _ROW :]:
            if type(action) is Discard:
                seat, tile, steps = action.seat, action.tile, self.discards[action.seat]
                turn = len(steps)
                steps.append(len(actions) // _ROW)
                flags = action.tsumogiri, table.riichi_turn[seat] == turn
                actions.extend((seat, DISCARD, tile, turn, *flags, KIND_OF[tile], 0))
            elif type(action) is Call:
                tiles, turn = action.tiles, len(self.discards[action.seat])
                meld = KIND_OF[tiles[0]], any(tile in RED_FIVES for tile in tiles)
                actions.extend((action.seat, action.type, action.tile, turn, 0, 0, *meld))
            elif type(action) is NewDora:
                tile = action.indicator
                actions.extend((table.dealer, DORA, tile, 0, 0, 0, KIND_OF[tile], 0))


_HISTORIES: WeakKeyDictionary[Table, History] = WeakKeyDictionary()


def history_of(table: Table) -> History:
    """The same object for as long as the table lives, and for its snapshots."""
    history = _HISTORIES.get(table)
    if history is None:
        history = _HISTORIES[table] = History()
    if len(history.actions) < _ROW * len(table.history):
        history.catch_up(table)
    return history


def snapshot(seat: Seat) -> Seat:
    """The seat as it is now, for a batch that is put together while the hand goes on.

    It answers every question that the seat would, and takes no events.
    """
    table, frozen = object.__new__(_FrozenTable), object.__new__(_FrozenSeat)
    table.__dict__ = {k: v.copy() if type(v) is list else v for k, v in vars(seat.table).items()}
    table.melds = [melds.copy() for melds in table.melds]
    frozen.__dict__ = vars(seat).copy()
    frozen.table, frozen.tiles, frozen.counts = table, seat.tiles.copy(), seat.counts.copy()
    _HISTORIES[table] = history_of(seat.table)
    return frozen


class _Frozen:
    def apply(self, event: Event) -> NoReturn:
        raise TypeError("a snapshot takes no events")


class _FrozenTable(_Frozen, Table): ...


class _FrozenSeat(_Frozen, Seat): ...
