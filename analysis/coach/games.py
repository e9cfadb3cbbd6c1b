"""One seat of one game: its review page, and the few figures that are summed over games."""

import json
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from machiyomi import __version__
from machiyomi.agent.bundle import load_bundle
from machiyomi.agent.standard import StandardAgent
from machiyomi.analysis.analyst import Analyst, make_model
from machiyomi.analysis.decisions import Json, Valuer
from machiyomi.analysis.review import review_game
from machiyomi.common.files import write_text
from machiyomi.crawler.collections import RawLog
from machiyomi.game.errors import MachiyomiError
from machiyomi.game.events import Call, CallType, Riichi, Win
from machiyomi.game.mjai import read_event
from machiyomi.game.record import Game, Hand
from machiyomi.game.scoring.settlement import ranks
from machiyomi.game.tiles import TILE_NAMED
from machiyomi.game.view import View
from machiyomi.logs.games import cause
from machiyomi.viewer.cards import picture
from machiyomi.viewer.page import render_page

WORST = 10
RATES = ("win", "deal_in", "riichi", "call")
_RECORD_VERSION = 1


@dataclass(frozen=True, slots=True)
class Task:
    raw: RawLog
    seat: int
    folder: Path
    bundle: Path | None


def valuing_model(bundle: Path | None) -> StandardAgent:
    if not isinstance(model := make_model(bundle), Valuer):
        raise MachiyomiError(
            f"{load_bundle(bundle).path}: this bundle cannot say what a move costs; "
            "use one of feature version 3"
        )
    return model


def fingerprint(bundle: Path | None) -> str:
    """Of the models alone, so that a new model card or manifest does not change it."""
    checksums = load_bundle(bundle).manifest["checksums"]
    models = sorted(each for each in checksums.items() if not each[0].endswith(".md"))
    return sha256(json.dumps(models).encode()).hexdigest()[:16]


def analysed(task: Task) -> Json:
    """The game's record, from the folder if it is there. A game that fails has only `skipped`."""
    source = task.raw.source
    try:
        game = task.raw.game()
        name = f"{game.id:016x}-{task.seat}"
        page, kept = f"games/{name}.html", task.folder / ".analysed" / f"{name}.json"
        key = [_RECORD_VERSION, __version__, fingerprint(task.bundle), game.rules.words]
        key += [list(game.names), sum(map(len, game.hands)), len(game.unfinished)]
        date = game.header.date
        about = {"source": source, "page": page, "date": date and date.isoformat(" ", "minutes")}
        with suppress(OSError, ValueError, KeyError, TypeError):
            stored = json.loads(kept.read_bytes())
            if stored["key"] == key and (task.folder / page).is_file():
                return {**stored["record"], **about, "new": False}
        review = reviewed(game, task.seat, task.bundle, Path(source).name)
        record = record_of(game, task.seat, review)
    except Exception as error:
        return {"source": source, "skipped": cause(error)}
    write_text(task.folder / page, render_page(review, home="../index.html"))
    write_text(kept, json.dumps({"key": key, "record": record}))
    return {**record, **about, "new": True}


def reviewed(game: Game, seat: int, bundle: Path | None, title: str = "") -> Json:
    if game.one_seat and seat != game.header.seat:
        raise MachiyomiError(f"it shows only the tiles of seat {game.header.seat}")
    return review_game(game, lambda: Analyst(valuing_model(bundle)), [seat], title, "standard")


def record_of(game: Game, seat: int, review: Json) -> Json:
    summary = review["summary"]
    account = summary["seats"][seat]["placement"]
    by_hand = [_happened(hand, seat) for hand in game.hands]
    return {
        "seat": seat,
        "winds": game.rules.winds,
        "place": game.final_scores and ranks(game.final_scores)[seat] + 1,
        "hands": len(game.hands),
        "every_cost": account["cost"] if account else 0.0,
        "counts": {name: sum(each[name] for each in by_hand) for name in RATES},
        "mistakes": [[each["cost"], each["cost_kind"]] for each in summary["mistakes"]],
        "worst": [_position(game, review, each) for each in summary["mistakes"][:WORST]],
    }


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


def _position(game: Game, review: Json, mistake: Json) -> Json:
    steps = review["hands"][mistake["hand"]]["steps"][: mistake["step"] + 1]
    view, now = View(mistake["seat"], game.rules), steps[-1]
    for event in filter(None, (read_event(step["event"]) for step in steps)):
        view.apply(event)
    assert view.seat
    # New dora and riichi sticks are no steps of their own.
    view.seat.table.indicators = [TILE_NAMED[name] for name in now["indicators"]]
    view.seat.table.scores = now["scores"]
    decision = now["readings"][mistake["seat"]]["decision"]
    return {
        **{name: mistake[name] for name in ("hand", "step", "seat", "cost", "reason")},
        "kind": mistake["cost_kind"],
        "played": decision["candidates"][decision["played"]],
        "best": decision["candidates"][0],
        "position": picture(view.seat),
    }
