"""What is kept of each game of a match."""

from dataclasses import dataclass

from machiyomi.game.events import SEATS, Call, CallType, Riichi, Win
from machiyomi.game.record import Game
from machiyomi.game.scoring.settlement import ranks


@dataclass(frozen=True)
class Settings:
    """All that must stay the same for more deals to belong to the same match."""

    challenger: str
    field: str
    seed: int
    winds: int
    challenger_checksum: str | None = None
    field_checksum: str | None = None
    objective: str | None = None
    """The challenger's."""
    code: str | None = None
    """A checksum of the source that built-in agents play by. Release 0.1.0 stored none."""


@dataclass(frozen=True)
class Outcome:
    """One game. Lists are by seat, and but for `scores` count the hands in which it did that."""

    scores: list[int]
    hands: int
    wins: list[int]
    deal_ins: list[int]
    riichi: list[int]
    calls: list[int]
    luck: list[float] | None = None
    """In places, where it was measured."""

    def luck_of(self, seat: int) -> float:
        return self.luck[seat] if self.luck else 0.0


@dataclass(frozen=True)
class Results:
    settings: Settings
    deals: dict[int, list[Outcome]]
    """By deal number, in order: the games with the challenger in seats 0 to 3. Where all four
    would be the same game, there is only the one."""
    faults: list[str]

    @property
    def deals_with_luck(self) -> int:
        return sum(games[0].luck is not None for games in self.deals.values())


def outcome_of(game: Game, luck: list[float] | None = None) -> Outcome:
    def hands_in(seats_by_hand: list[set[int]]) -> list[int]:
        return [sum(seat in seats for seats in seats_by_hand) for seat in SEATS]

    wins = [[event for event in hand[-2:] if type(event) is Win] for hand in game.hands]
    calls = [[event for event in hand if type(event) is Call] for hand in game.hands]
    return Outcome(
        list(game.final_scores or ()),
        len(game.hands),
        hands_in([{win.seat for win in hand} for hand in wins]),
        hands_in([{win.source for win in hand if win.source != win.seat} for hand in wins]),
        hands_in([{event.seat for event in hand if type(event) is Riichi} for hand in game.hands]),
        hands_in([{c.seat for c in hand if c.type is not CallType.ANKAN} for hand in calls]),
        luck,
    )


def rank_gain(games: list[Outcome]) -> float:
    """How much better than 2.5 the challenger's mean rank was in a deal, less its luck."""
    own = [(games[seat % len(games)], seat) for seat in SEATS]
    return 1.5 - sum(ranks(game.scores)[seat] + game.luck_of(seat) for game, seat in own) / 4
