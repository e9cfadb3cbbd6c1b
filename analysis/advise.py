"""The answer to a typed position, as JSON and as a table."""

from collections.abc import Sequence

from machiyomi.agent.explanation import write_move, write_values
from machiyomi.agent.standard import StandardAgent
from machiyomi.agent.value_agent import ValueAgent
from machiyomi.analysis.advice import advise
from machiyomi.analysis.decisions import Json, Valuer, plain, write_advice, write_outlook
from machiyomi.analysis.outlook import outlook
from machiyomi.game.events import Call, CallType, Discard, Move, Riichi
from machiyomi.game.problems.notation import shorthand
from machiyomi.game.problems.problem import Problem
from machiyomi.game.tiles import NAMES, TILE_NAMED
from machiyomi.viewer.cards import hand_words, move_words

_UNVALUED = dict.fromkeys(("placement", "cost", "points", "win", "deal_in"))
_COLUMNS = (
    ("Cost", "cost", "{:.3f}"),
    ("Place", "placement", "{:.3f}"),
    ("Points", "points", "{:+,.0f}"),
    ("Win", "win", "{:.0%}"),
    ("Value", "win_points", "{:,.0f}"),
    ("Deal-in", "deal_in", "{:.0%}"),
    ("Risk", "risk", "{:.1%}"),
    ("Phoenix", "preference", "{:.0%}"),
    ("Shanten", "shanten", "{}"),
    ("Tiles", "acceptance", "{}"),
)
_KEY = """\
Cost: placement lost against the best move. Place: the expected final place. Points: expected from
this hand. Value: of a win. Deal-in: in the rest of the hand. Risk: of this very tile. Phoenix: how
often a Phoenix player would choose the move. Tiles: unseen ones that advance or win the hand."""


def answer(problem: Problem, agent: StandardAgent) -> Json:
    """`moves` are best first. A bundle without values gives only preferences."""
    seat = problem.seat
    if isinstance(agent, ValueAgent):
        agent = agent.without_habits()
    if isinstance(agent, Valuer):
        (values,) = agent.values_batch([(seat, problem.moves)])
        written = zip(
            map(write_advice, advise(seat, values)), write_values(values, seat), strict=True
        )
        moves = [advice | explained for advice, explained in written]
    else:
        moves = _preferred(problem, agent)
    for move in moves:
        move.pop("cost_kind", None)
        if hand := move.pop("hand", None):
            move |= hand
    return {"hand": shorthand(seat.tiles), "moves": moves, "assumptions": problem.assumptions}


def _preferred(problem: Problem, agent: StandardAgent) -> list[Json]:
    seat, entries = problem.seat, dict[Move, Json]()
    weights = agent.weigh(seat, problem.moves)
    for move in sorted(weights, key=lambda move: -weights[move]):
        blank = {"move": write_move(move, seat.index, seat), "preference": 0.0, **_UNVALUED}
        entry = entries.setdefault(plain(move), blank)
        entry["preference"] += weights[move]
        if type(move) is Riichi:
            seat.table.declaring = seat.index
            tiles = agent.discard_preferences(seat)
            seat.table.declaring = None
            tile = max(tiles, key=tiles.__getitem__)
            entry["discard"] = entry["move"]["pai"] = NAMES[tile]
            entry["hand"] = write_outlook(outlook(seat, move, tile))
        elif type(move) is Discard or (type(move) is Call and move.type > CallType.PON):
            entry["hand"] = write_outlook(outlook(seat, move))
    return list(entries.values())


def table(answered: Json) -> str:
    moves = answered["moves"]
    columns = [each for each in _COLUMNS if any(move.get(each[1]) is not None for move in moves)]
    rows = [["Move", *(title for title, _, _ in columns), ""]]
    for move in moves:
        cells = (
            "" if move.get(key) is None else form.format(move[key]) for _, key, form in columns
        )
        rows.append([move_words(move), *cells, _notes(move)])
    if moves[0]["cost"] is None:
        verdict, key = "This bundle has no move values: it only says what players would choose.", []
    else:
        verdict, key = moves[0]["reason"] or "There is no other move.", [_KEY]
    assumed = "\n".join(["Assumed:", *(f"  {each}" for each in answered["assumptions"])])
    heading = f"{answered['hand']}\nBest: {move_words(moves[0])}. {verdict}"
    return "\n\n".join([heading, _aligned(rows), *key, assumed])


def _notes(move: Json) -> str:
    if "useful" not in move:
        return ""
    useful = shorthand([TILE_NAMED[name] for name in move["useful"]])
    return "; ".join(filter(None, (useful, hand_words(move))))


def _aligned(rows: Sequence[Sequence[str]]) -> str:
    first, *widths, _ = (max(map(len, column)) for column in zip(*rows, strict=True))
    lines = (
        "  ".join([name.ljust(first), *map(str.rjust, figures, widths), notes]).rstrip()
        for name, *figures, notes in rows
    )
    return "\n".join(lines)
