"""The types of the coach's report, as docs/coach.md describes its JSON."""

from typing import Literal, TypeAlias, TypedDict

from machiyomi.analysis.schema import Candidate, CostKind, Reason

TOTAL, SMALL, RATING = "cost_per_game", "small_cost_per_game", "rating"
RATES = ("win", "deal_in", "riichi", "call")
WORST = 10
"""Positions in a report, and so the most that one game can give it."""
Verdict: TypeAlias = Literal["worse", "better", "higher", "lower", "unclear"]


class SeatPicture(TypedDict):
    wind: str
    score: int
    river: list[str]
    called: list[int]
    """The places in `river` of the tiles that went into a meld."""
    riichi: int | None
    """The place in `river` of the riichi tile."""
    melds: list[list[str]]


class Picture(TypedDict):
    """What a seat sees."""

    hand_name: str
    round: int
    honba: int
    turn: int
    tiles_left: int
    dora: list[str]
    tiles: list[str]
    drawn: str | None
    offered: str | None
    source: str | None
    """The side from which `offered` comes."""
    seats: list[SeatPicture]
    """Round the table, from the seat itself."""


class Position(TypedDict):
    """A choice between two moves, and where to find it."""

    source: str
    page: str
    hand: int
    step: int
    seat: int
    cost: float
    kind: CostKind
    why: Reason | None
    reason: str
    position: Picture


class Card(Position):
    date: str | None
    played: Candidate
    best: Candidate


class CostlyMove(TypedDict):
    hand: int
    step: int
    cost: float
    kind: CostKind


class GameRecord(TypedDict):
    """All that the report needs of one seat in one game."""

    source: str
    page: str
    date: str | None
    """As in 2024-04-01 21:00."""
    site: str
    """The first word of the game's rules, such as tenhou or majsoul."""
    winds: int
    seat: int
    place: int | None
    """None if the log stops before the game does."""
    hands: int
    rating: float | None
    cost: float
    """Of its mistakes."""
    small_cost: float
    """Of its near-ties."""
    kinds: dict[CostKind, float]
    mistakes: int
    costliest: list[CostlyMove]
    counts: dict[str, int]
    """The hands with each of `RATES`."""


class Figures(TypedDict):
    games: int
    hands: int
    rating: float | None
    cost_per_game: float
    small_cost_per_game: float
    kinds: dict[CostKind, float]
    """Costliest first."""
    rates: dict[str, float]
    intervals: dict[str, list[float] | None]


class Measured(Figures):
    spreads: dict[str, float]
    """The standard deviation of each cost, and of the rating, from game to game."""


class Reference(TypedDict):
    """What `machiyomi coach-reference` writes."""

    bundle: str
    east: Measured
    south: Measured
    """Phoenix players."""
    bots: dict[str, Measured]
    """In South games."""


class Phoenix(Figures):
    """For the player's mix of East games, South games and games cut short."""

    same_bundle: bool


Period = TypedDict("Period", {"from": str, "to": str})


class PeriodFigures(Period, Figures):
    pass


class Trend(TypedDict):
    games: int
    periods: list[PeriodFigures]
    halves: list[PeriodFigures]


class CostliestKind(TypedDict):
    kind: CostKind
    next: CostKind
    clearly: bool
    """Whether the interval of the difference between the two is wholly above zero."""


class Report(Figures):
    player: str
    objective: str | None
    smallest_cost: float
    costliest_kind: CostliestKind | None
    """None without a mistake."""
    phoenix: Phoenix
    bots: dict[str, float | None]
    """Their ratings."""
    verdicts: dict[str, Verdict]
    """Against Phoenix players. Costs have none with another bundle or an objective."""
    trend: Trend | None
    worst: list[Card]
    by_game: list[GameRecord]
    newly_analysed: int
    without_player: int
    skipped: int
    first_skipped: list[dict[str, str]]
