"""The types of a review, as docs/viewer.md describes its JSON. Tiles are named as in mjai.

Reading a stored review needs nothing else, so this imports no compiled code.
"""

from enum import StrEnum
from typing import TYPE_CHECKING, Literal, NotRequired, Required, TypedDict

if TYPE_CHECKING:
    from machiyomi.game.mjai import Message

NEAR_TIE = 0.02
"""A move that costs less placement than this is not called a mistake."""
COSTLY = 0.05
"""From this cost on, a mistake is worth stopping for."""


class CostKind(StrEnum):
    EFFICIENCY = "efficiency"
    PUSH_FOLD = "push_fold"
    SAFE_TILE = "safe_tile"
    RIICHI = "riichi"
    CALLS = "calls"
    LAST_HANDS = "last_hands"


class Fact(StrEnum):
    """What is wrong with a move by plain counting, whatever it costs."""

    LOST_SHANTEN = "lost_shanten"
    NEEDLESS_RISK = "needless_risk"


class MoveName(TypedDict, total=False):
    """An mjai move without its actor. Outside a candidate, a riichi has its tile as `pai`."""

    type: Required[str]
    target: int
    pai: str
    consumed: list[str]


class Claim(TypedDict, total=False):
    """One sentence of a reason. Figures are the best move's, and with `other_` the other's."""

    kind: Required[str]
    """A key of `wording.SENTENCES`."""
    win: float
    other_win: float
    risk: float
    other_risk: float
    deal_in: float
    other_deal_in: float
    preference: float
    other_preference: float
    value: float
    other_value: float
    shanten: int
    other_shanten: int
    tiles: int
    other_tiles: int
    place: int
    other_place: int
    tile: str
    waits: list[str]
    draws: list[str]
    yaku: list[str]
    ron: int
    direct_hit: int
    tsumo: list[int]
    """What each non-dealer pays and, unless the dealer wins, what the dealer pays."""


class Reason(TypedDict):
    """Why `best` is better than `other`."""

    best: MoveName
    other: MoveName
    claims: list[Claim]
    """The one that accounts for most of the cost comes first."""


class WaitAfter(TypedDict):
    tile: str
    left: int
    points: int | None


class HandAfter(TypedDict):
    shanten: int
    acceptance: int
    useful: list[str]
    waits: list[WaitAfter]
    yaku: list[str]
    dora: int
    closed: bool
    furiten: bool
    yakuless: bool


class Candidate(TypedDict, total=False):
    """A bundle without values gives only the required fields, and a riichi's `discard`."""

    move: Required[MoveName]
    preference: Required[float]
    placement: Required[float | None]
    discard: str | None
    cost: float
    cost_kind: CostKind
    points: int
    win: float
    win_points: int
    deal_in: float
    risk: float
    hand: HandAfter | None
    facts: list[Fact]
    why: Reason | None
    reason: str


class Decision(TypedDict):
    kind: Literal["discard", "riichi", "call", "win"]
    candidates: list[Candidate]
    bot: int
    played: int | None
    turn: int
    cost: float | None
    cost_kind: CostKind | None
    riichi_tile: NotRequired[str]
    kept_up: NotRequired[int]
    """The step at which this same choice was charged."""


class Progress(TypedDict, total=False):
    shanten: int
    acceptance: int
    useful: list[str]
    yakuless: bool
    furiten: bool


class HeldTile(Progress):
    risk: float
    loss: float
    safety: list[str | None]
    blockage: str | None
    seen: int


class Reading(Progress):
    tenpai: list[float]
    ron: list[list[float]]
    value: list[float]
    waits: list[dict[str, float]]
    tiles: dict[str, HeldTile]
    discard: NotRequired[dict[str, float]]
    decision: NotRequired[Decision]
    declared_at: NotRequired[int]
    """Between a riichi and its discard: the step of the decision on both."""


class Truth(TypedDict):
    shanten: int
    waits: list[str]
    furiten: bool


class Score(TypedDict):
    han: int
    fu: int
    yaku: list[str]
    dora: int
    red_fives: int
    ura_dora: int


class Step(TypedDict):
    event: "Message"
    scores: list[int]
    sticks: int
    tiles_left: int
    indicators: list[str]
    truth: list[Truth | None]
    readings: list[Reading | None]
    score: NotRequired[Score | None]
    pao: NotRequired[int | None]
    by: NotRequired[list[int]]
    shown: NotRequired[list[list[str] | None]]


class ReviewedHand(TypedDict):
    name: str
    steps: list[Step]
    unfinished: NotRequired[bool]


class Moment(TypedDict):
    """Where a choice was made."""

    hand: int
    step: int
    seat: int


class Mistake(Moment):
    turn: int
    played: MoveName
    best: MoveName
    cost: float
    cost_kind: CostKind
    facts: list[Fact]
    why: Reason | None
    reason: str


class Disagreement(Moment):
    played: MoveName
    bot: MoveName
    gap: float
    cost: float | None


class Safest(TypedDict):
    tile: str
    risk: float


class DealIn(Moment):
    winner: int
    tile: str
    riichi: bool
    """Whether the tile was that of the seat's own riichi."""
    points: int | None
    paid: int | None
    tenpai: float
    chance: float
    risk: float
    safest: Safest
    bot: MoveName | None


class Agreement(TypedDict):
    agreed: int
    decisions: int


class ExpectedLoss(TypedDict):
    played: int
    bot: int


class Account(TypedDict):
    """How the expected placement went from `start` to `end`: by the seat's moves, and by luck."""

    start: float
    cost: float
    luck: float
    end: float
    kinds: dict[CostKind, float]


class HandTotals(TypedDict):
    cost: float
    rating: float | None
    """None if the seat made no choice that has a cost."""
    mistakes: int
    points: int


class SeatTotals(TypedDict):
    wins: int
    deal_ins: int
    riichi: int
    calls: int
    agreement: dict[str, Agreement]
    expected_loss: ExpectedLoss
    placement: Account | None
    rating: float | None
    hands: list[HandTotals]


class Summary(TypedDict):
    seats: list[SeatTotals]
    mistakes: list[Mistake]
    facts: list[Mistake]
    """The near-ties that have a fact against them."""
    disagreements: list[Disagreement]
    deal_ins: list[DealIn]


class Review(TypedDict):
    format: str
    version: int
    title: str
    bot: str
    names: list[str]
    analysed: list[int]
    seat: int
    final_scores: list[int] | None
    near_tie: float
    summary: Summary
    hands: list[ReviewedHand]
    objective: NotRequired[str | None]
    self_review: NotRequired[bool]
    """In the live view: the bot is judging its own moves."""
