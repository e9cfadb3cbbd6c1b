"""The answer to a typed position."""

from typing import TypedDict

from machiyomi.agent.standard import StandardAgent
from machiyomi.agent.value_agent import ValueAgent
from machiyomi.analysis.candidates import write_outlook
from machiyomi.analysis.decisions import index_of, ranked
from machiyomi.analysis.outlook import Outlook, assured_yakuman, outlook
from machiyomi.analysis.reasons.speed import way_to_a_yaku
from machiyomi.analysis.schema import Candidate, Claim
from machiyomi.analysis.wording import word_claim
from machiyomi.common.translation import Language
from machiyomi.game.events import Call, CallType, Move, NoWin, Win
from machiyomi.game.problems.notation import shorthand
from machiyomi.game.problems.problem import Problem
from machiyomi.game.seat import Seat
from machiyomi.game.tiles import TILE_NAMED


class Answer(TypedDict):
    hand: str
    moves: list[Candidate]
    """Best first. A bundle without values gives only preferences and the hand after the move."""
    notes: list[str]
    """On the hand after the best move: that it has no yaku, is furiten or is sure of a yakuman."""
    assumptions: list[str]


def answer(problem: Problem, agent: StandardAgent, language: Language = Language.ENGLISH) -> Answer:
    seat = problem.seat
    if isinstance(agent, ValueAgent):
        agent = agent.without_habits()
    (moves,) = ranked(agent, [(seat, problem.moves)], language)
    for candidate in moves:
        if "hand" not in candidate and (after := _hand_after(problem, candidate)):
            candidate["hand"] = write_outlook(after)
    hand = _hand_after(problem, moves[0])
    remarks = _remarks(seat, hand) if hand else []
    return {
        "hand": shorthand(seat.tiles),
        "moves": moves,
        "notes": [word_claim(claim, language, {}) for claim in remarks],
        "assumptions": problem.assumptions,
    }


def move_of(problem: Problem, candidate: Candidate) -> Move:
    return next(move for move in problem.moves if index_of([candidate], move) is not None)


def _hand_after(problem: Problem, candidate: Candidate) -> Outlook | None:
    """None after a move that ends the hand, or a call whose discard is not known."""
    move, discard = move_of(problem, candidate), candidate.get("discard")
    if isinstance(move, Win | NoWin):
        return None
    if type(move) is Call and move.type <= CallType.PON and not discard:
        return None
    return outlook(problem.seat, move, TILE_NAMED[discard] if discard else None)


def _remarks(seat: Seat, hand: Outlook) -> list[Claim]:
    if yakuman := assured_yakuman(hand.melds):
        return [Claim(kind="yakuman_assured", yaku=yakuman)]
    if hand.yakuless:
        return [Claim(kind="hand_has_no_yaku"), *way_to_a_yaku(seat, hand)]
    if not (hand.closed or hand.yaku):
        return [Claim(kind="hand_has_no_yaku_in_sight")]
    return [Claim(kind="hand_is_furiten")] if hand.furiten else []
