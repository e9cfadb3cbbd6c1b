"""A choice that is merely kept up, such as staying dama turn after turn, is charged once."""

from collections.abc import Hashable

from machiyomi.analysis.schema import NEAR_TIE, Candidate, ReviewedHand

_FRESH_RISK = 0.01
"""Each dangerous tile is a choice of its own, though the hand stays the same."""


def charge_once(hand: ReviewedHand) -> None:
    """Sets `kept_up` on the later decisions, and their cost to 0. It may be run again.

    A choice that was a near-tie is charged anew on the turn that it becomes a mistake.
    """
    charged: dict[tuple[int, Hashable], tuple[int, float]] = {}
    for index, step in enumerate(hand["steps"]):
        for seat, reading in enumerate(step["readings"]):
            decision = reading.get("decision") if reading else None
            if not decision or decision["played"] is None or decision["cost"] is None:
                continue
            best, played = decision["candidates"][0], decision["candidates"][decision["played"]]
            if played is best or (choice := choice_of(best, played)) is None:
                continue
            first, cost = charged.get((seat, choice), (None, 0.0))
            if first is None or cost < NEAR_TIE <= played["cost"]:
                charged[seat, choice] = index, played["cost"]
            else:
                decision["kept_up"], decision["cost"] = first, 0.0


def choice_of(best: Candidate, played: Candidate) -> Hashable | None:
    """What is the same from turn to turn: the hand that was kept, and the move turned down."""
    kept, move = played["hand"], best["move"]
    if kept is None or played["risk"] - best["risk"] >= _FRESH_RISK:
        return None
    if move["type"] == "reach" and played["move"]["type"] == "dahai" and kept["shanten"] == 0:
        return "dama", tuple(kept["useful"])
    if move["type"] in ("dahai", "ankan", "kakan") and played["risk"] >= best["risk"] - _FRESH_RISK:
        return move["type"], move.get("pai") or move["consumed"][0], tuple(kept["useful"])
    return None
