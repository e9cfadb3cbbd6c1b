"""The review's opinion of the player's decision, while it is still to be made."""

from typing import TypedDict

from machiyomi.agent.standard import StandardAgent
from machiyomi.analysis.candidates import candidates
from machiyomi.analysis.decisions import Valuer, index_of, preferred
from machiyomi.analysis.schema import NEAR_TIE, Candidate
from machiyomi.analysis.wording import word
from machiyomi.app.play.session import Option, Session
from machiyomi.common.translation import Language
from machiyomi.game.tiles import NAMES


class Objection(TypedDict):
    chosen: Candidate
    best: Candidate


def hint(session: Session, agent: StandardAgent, language: Language) -> list[Candidate]:
    """Best first."""
    seat, moves = session.seat, session.moves
    if not isinstance(agent, Valuer):
        return preferred(agent, seat, agent.weigh(seat, moves))
    found = candidates(seat, agent.values_batch([(seat, moves)])[0], agent.objective)
    for candidate in found:
        candidate["reason"] = word(candidate["why"], language)
    return found


def objection(option: Option, found: list[Candidate]) -> Objection | None:
    """To a move that a review would call a mistake."""
    tile = NAMES[option.discard.tile] if option.discard else None
    place = index_of(found, option.move, tile)
    if place is None or found[place].get("cost", 0) < NEAR_TIE:
        return None
    return {"chosen": found[place], "best": found[0]}
