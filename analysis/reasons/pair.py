"""The two moves that a reason compares."""

from typing import NamedTuple

from machiyomi.agent.values import MoveValue
from machiyomi.analysis.outlook import Outlook
from machiyomi.analysis.schema import Claim
from machiyomi.analysis.wording import percent
from machiyomi.game.events import Discard, Riichi
from machiyomi.game.seat import Seat


class Pair(NamedTuple):
    """Neither move ends the hand."""

    seat: Seat
    best: MoveValue
    best_hand: Outlook
    other: MoveValue
    other_hand: Outlook

    @property
    def dama_is_best(self) -> bool:
        """Against a riichi."""
        moves = type(self.best.move), type(self.other.move)
        return moves == (Discard, Riichi) and self.best_hand.shanten == 0

    def counts(self, kind: str) -> Claim:
        return Claim(
            kind=kind, tiles=self.best_hand.acceptance, other_tiles=self.other_hand.acceptance
        )

    def distances(self, kind: str) -> Claim:
        return Claim(
            kind=kind, shanten=self.best_hand.shanten, other_shanten=self.other_hand.shanten
        )


class Advantage(NamedTuple):
    """One way in which the best move is ahead."""

    points: float
    """About what it is worth. This only decides which advantage a reason leads with."""
    claims: list[Claim]


def visibly_more(chance: float, than: float, decimals: int = 0) -> bool:
    """Whether a reader of the rounded figures can see it."""
    return chance > than and percent(chance, decimals) != percent(than, decimals)
