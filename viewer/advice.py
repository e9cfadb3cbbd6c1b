"""The answer of `machiyomi advise`, as a table of text and as JSON."""

import json
from collections.abc import Callable, Sequence

from machiyomi.agent.explanation import write_move
from machiyomi.analysis.advise import Answer, move_of
from machiyomi.analysis.candidates import with_tile
from machiyomi.analysis.schema import Candidate
from machiyomi.analysis.wording import cost_text, fact_names, hundreds, percent
from machiyomi.common.translation import Language
from machiyomi.game.problems.notation import shorthand
from machiyomi.game.problems.problem import Problem
from machiyomi.game.tiles import TILE_NAMED
from machiyomi.viewer.cards import hand_words, move_parts

_VALUES: dict[str, Callable[[Candidate], str]] = {
    "Cost": lambda move: cost_text(move["cost"], 3),
    "Place": lambda move: f"{move['placement']:.3f}",
    "Points": lambda move: f"{move['points']:+,}",
    "Win": lambda move: percent(move["win"]),
    "Value": lambda move: hundreds(move["win_points"]),
    "Deal-in": lambda move: percent(move["deal_in"]),
    "Risk": lambda move: percent(move["risk"], 1),
}
_KEY = """\
Cost: placement lost against the best move. Place: the expected final place. Points: expected from
this hand. Value: of a win. Deal-in: in the rest of the hand. Risk: of this very tile. Phoenix: how
often a Phoenix player would choose the move. Tiles: unseen ones that advance or win the hand."""


def answer_json(answered: Answer, problem: Problem) -> str:
    """Each move is as in `bot --explain`, with the fields of the hand that it leaves."""
    moves, seat = [], problem.seat
    for candidate in answered["moves"]:
        move = write_move(move_of(problem, candidate), seat.index, seat) | with_tile(candidate)
        unvalued = dict.fromkeys(("cost", "points", "win", "deal_in"))
        fields = {name: value for name, value in candidate.items() if name != "hand"}
        moves.append({**unvalued, **fields, "move": move, **(candidate.get("hand") or {})})
    return json.dumps({**answered, "moves": moves})


def answer_text(answered: Answer) -> str:
    best = answered["moves"][0]
    if "cost" in best:
        columns, verdict, key = _VALUES, best["reason"] or "There is no other move.", [_KEY]
    else:
        columns, key = {}, []
        verdict = "This bundle has no move values: it only says what players would choose."
    rows = [["Move", *columns, "Phoenix", "Shanten", "Tiles", ""]]
    for move in answered["moves"]:
        figures = [*(cell(move) for cell in columns.values()), percent(move["preference"])]
        rows.append([_move_words(move), *figures, *_hand_cells(move)])
    heading = [answered["hand"], f"Best: {_move_words(best)}. {verdict}", *answered["notes"]]
    assumed = ["Assumed:", *(f"  {each}" for each in answered["assumptions"])]
    return "\n\n".join(["\n".join(heading), _aligned(rows), *key, "\n".join(assumed)])


def _move_words(move: Candidate) -> str:
    """Such as 'Cut 5p', 'Riichi C' or 'Chi 3m 4m cut E'."""
    parts = move_parts(move, Language.ENGLISH)
    return " ".join(word for verb, tiles in parts for word in (verb, *tiles))


def _hand_cells(move: Candidate) -> list[str]:
    if not (hand := move.get("hand")):
        return ["", "", ""]
    useful = shorthand([TILE_NAMED[name] for name in hand["useful"]])
    facts = [fact_names(Language.ENGLISH)[fact].lower() for fact in move.get("facts", ())]
    notes = "; ".join(filter(None, (useful, hand_words(hand, Language.ENGLISH), *facts)))
    return [str(hand["shanten"]), str(hand["acceptance"]), notes]


def _aligned(rows: Sequence[Sequence[str]]) -> str:
    first, *widths, _ = (max(map(len, column)) for column in zip(*rows, strict=True))
    lines = (
        "  ".join([name.ljust(first), *map(str.rjust, figures, widths), notes]).rstrip()
        for name, *figures, notes in rows
    )
    return "\n".join(lines)
