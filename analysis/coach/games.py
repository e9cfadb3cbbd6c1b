"""One seat of one game: its review, and the few figures that are summed over games."""

import json
from hashlib import sha256
from pathlib import Path

from machiyomi.agent.bundle import load_bundle
from machiyomi.agent.standard import StandardAgent
from machiyomi.analysis.analyst import Analyst, make_model
from machiyomi.analysis.coach.schema import RATES, WORST, GameRecord
from machiyomi.analysis.decisions import Valuer
from machiyomi.analysis.review import review_game
from machiyomi.analysis.schema import CostKind, Review
from machiyomi.common.errors import MachiyomiError
from machiyomi.game.events import Call, CallType, Riichi, Win
from machiyomi.game.record import Game, Hand
from machiyomi.game.scoring.settlement import ranks


def valuing_model(bundle: Path | None, objective: str | None = None) -> StandardAgent:
    if not isinstance(model := make_model(bundle, objective=objective), Valuer):
        raise MachiyomiError(
            f"{load_bundle(bundle).path}: this bundle cannot say what a move costs; "
            "use one of feature version 3 or later"
        )
    return model


def fingerprint(bundle: Path | None) -> str:
    """Of the models alone, so that a new model card or manifest does not change it."""
    checksums = load_bundle(bundle).manifest["checksums"]
    models = sorted(each for each in checksums.items() if not each[0].endswith(".md"))
    return sha256(json.dumps(models).encode()).hexdigest()[:16]


def reviewed(
    game: Game, seats: list[int], bundle: Path | None, objective: str | None = None, title: str = ""
) -> Review:
    if game.one_seat and seats != [game.header.seat]:
        raise MachiyomiError(f"it shows only the tiles of seat {game.header.seat}")
    review = review_game(
        game, lambda: Analyst(valuing_model(bundle, objective)), seats, title, "standard"
    )
    review["objective"] = objective
    return review


def record_of(game: Game, seat: int, review: Review) -> GameRecord:
    """Its `source` is the review's title, and its `page` is left empty."""
    totals = review["summary"]["seats"][seat]
    mistakes = [each for each in review["summary"]["mistakes"] if each["seat"] == seat]
    kinds = dict.fromkeys(CostKind, 0.0)
    for mistake in mistakes:
        kinds[mistake["cost_kind"]] += mistake["cost"]
    cost = sum(kinds.values())
    every_cost = totals["placement"]["cost"] if totals["placement"] else 0.0
    by_hand = [_happened(hand, seat) for hand in game.hands]
    return {
        "source": review["title"],
        "page": "",
        "date": date_of(game),
        "site": game.rules.words.partition(",")[0],
        "winds": game.rules.winds,
        "seat": seat,
        "place": ranks(game.final_scores)[seat] + 1 if game.final_scores else None,
        "hands": len(game.hands),
        "rating": totals["rating"],
        "cost": round(cost, 4),
        "small_cost": round(max(0.0, every_cost - cost), 4),
        "kinds": {kind: round(each, 4) for kind, each in kinds.items()},
        "mistakes": len(mistakes),
        "costliest": [
            {"hand": e["hand"], "step": e["step"], "cost": e["cost"], "kind": e["cost_kind"]}
            for e in mistakes[:WORST]
        ],
        "counts": {name: sum(each[name] for each in by_hand) for name in RATES},
    }


def date_of(game: Game) -> str | None:
    return game.header.date.isoformat(" ", "minutes") if game.header.date else None


def _happened(hand: Hand, seat: int) -> dict[str, bool]:
    """As Tenhou counts: once a hand at most, and a closed kan is no call."""
    wins = [event for event in hand if type(event) is Win]
    calls = (event for event in hand if type(event) is Call and event.seat == seat)
    return {
        "win": any(win.seat == seat for win in wins),
        "deal_in": any(win.source == seat != win.seat for win in wins),
        "riichi": Riichi(seat) in hand,
        "call": any(call.type is not CallType.ANKAN for call in calls),
    }
