"""How many places each seat owes to its tiles: a control variate for the final rank.

At each deal, draw and ura dora, the seat's expected final place after the tiles that came is set
against its mean over those that might have come. That has an expectation of zero, whoever plays
and however wrong the estimates are, so it can be taken from the rank without bias.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from machiyomi.agent.bundle import load_bundle
from machiyomi.agent.placement import PLACES, PlacementModel
from machiyomi.arena.luck import race
from machiyomi.features.arrays import Array
from machiyomi.features.endings import DRAWS, wins_of
from machiyomi.game.events import Win
from machiyomi.game.record import Game, Hand, deal_of
from machiyomi.game.rules import Rules
from machiyomi.game.seat import Seat
from machiyomi.game.tiles import DORA_OF, count_kinds

SHARE = 0.9
"""Of the estimate that is taken out. It is fixed, since fitting it to a match would add bias."""
_MOST_HAN = 13
_SIZES_OF_HAN = np.array(
    [(0, 0), (0, 1), (2, 3), (4, 5), (6, 6), (6, 6), *[(7, 7)] * 2, *[(8, 8)] * 5, (9, 9)]
)
"""Its places in `SIZES` at 30 fu and at 40."""
_MORE_HAN = (0.6, 0.3, 0.1)
"""The chances of none, one and two more han than are in sight."""
_SOURCES = 0.2 + 0.2 * np.eye(4)
"""By winner: who pays."""
_SEATS = np.arange(4)
_ROTATIONS = (_SEATS + _SEATS[:, None]) % 4


def luck_by(bundle: Path) -> Callable[[Game], list[float]]:
    return partial(luck, placement=PlacementModel(load_bundle(bundle)))


def luck(game: Game, placement: PlacementModel) -> list[float]:
    """By seat. Above zero is good luck, and the four sum to zero. Seat 0 must have dealt first."""
    places = SHARE * sum(hand_luck(hand, game.rules, placement).sum(0) for hand in game.hands)
    return [round(float(each), 4) for each in np.mean(places) - places]


def hand_luck(hand: Hand, rules: Rules, placement: PlacementModel) -> Array:
    """(3, 4 seats): what the deal, the draws and the ura dora added to the expected places."""
    deal = deal_of(hand)
    chances, _ = placement.endings(deal.scores, deal.round, deal.honba, deal.sticks, rules)
    stakes = _Stakes(chances @ PLACES)
    dealt, draws, seats, unseen = race.follow(hand, rules)
    # Any seat might as well have been dealt any of the four hands.
    rotated = stakes.ahead(race.Standings(*(each[_ROTATIONS] for each in dealt)))
    outlooks = stakes.after(draws)
    surprises = np.eye(37)[draws.drawn] - draws.chance
    of_draws = np.einsum("dt,dts->s", surprises, outlooks)
    return np.array([rotated[0] - rotated.mean(0), of_draws, _of_ura(hand, seats, unseen, stakes)])


class _Stakes:
    """Each seat's expected final place, along the last axis."""

    def __init__(self, by_ending: Array) -> None:
        self.exact = np.moveaxis(wins_of(by_ending.T)[..., _SIZES_OF_HAN].mean(-1), 0, -1)
        """By winner, source and han."""
        hans = np.arange(_MOST_HAN + 1)
        self._unsure = sum(
            chance * self.exact[:, :, np.minimum(hans + more, _MOST_HAN)]
            for more, chance in enumerate(_MORE_HAN)
        )
        self._wins = np.einsum("wp,wphs->whs", _SOURCES, self._unsure)
        self._draws = by_ending[DRAWS]

    def ahead(self, standings: race.Standings) -> Array:
        """While the hand goes on."""
        chances, han = standings.chances(), standings.han.clip(1, _MOST_HAN)
        drawn = self._draws[(standings.shanten == 0) @ (1 << _SEATS)]
        won = np.einsum("...w,...ws->...s", chances, self._wins[_SEATS, han])
        places: Array = won + (1 - chances.sum(-1, keepdims=True)) * drawn
        return places

    def after(self, draws: race.Draws) -> Array:
        """(draws, tiles, 4)"""
        dealt_in, riichi = draws.dealt_in(), draws.after.riichi
        places: Array = (1 - dealt_in.sum(-1, keepdims=True)) * self.ahead(draws.after)
        won = np.array([self.exact, self._unsure])
        row, _, winner = at = dealt_in.nonzero()
        rons = won[riichi[at], winner, draws.seat[row], draws.ron[at]]
        np.add.at(places, at[:2], dealt_in[at][:, None] * rons)
        row, tile = draws.tsumo.nonzero()
        seat, han = draws.seat[row], draws.tsumo[row, tile].clip(max=_MOST_HAN)
        places[row, tile] = won[riichi[row, tile, seat], seat, seat, han]
        return places


def _of_ura(hand: Hand, seats: list[Seat], unseen: Array, stakes: _Stakes) -> Array:
    """Only the first indicator of the first winner counts."""
    win = next((event for event in hand[-3:] if type(event) is Win), None)
    if not (win and win.ura_indicators):
        return np.zeros(4)
    seat = seats[win.seat]
    value = seat.win_value()
    assert value
    melded = (tile for meld in seat.melds for tile in meld.tiles)
    claimed = [] if seat.table.offered is None else [seat.table.offered]
    copies = np.array(count_kinds([*seat.tiles, *melded, *claimed]))[list(DORA_OF)]
    places = stakes.exact[win.seat, win.source, np.minimum(value.han + copies, _MOST_HAN)]
    surprise: Array = places[win.ura_indicators[0]] - unseen @ places / unseen.sum()
    return surprise
