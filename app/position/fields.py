"""A position as the editor's fields, which are also the query of its address."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TypeAlias

from machiyomi.common.translation import N_
from machiyomi.game.events import SEATS, CallType
from machiyomi.game.problems.notation import SIDE_NAMES, read_tiles, read_wind, shorthand
from machiyomi.game.problems.phrases import PositionError
from machiyomi.game.problems.problem import Problem, pose
from machiyomi.game.rules import TENHOU, Rules
from machiyomi.game.seat import Seat
from machiyomi.game.table import Table
from machiyomi.game.tiles import KIND_OF, NAMES, in_order, spell

Fields: TypeAlias = Mapping[str, str]
"""Named as the options of `machiyomi advise`, with a side before those of one: `left-river`."""

_MOST_STICKS, _MOST_DIGITS = 99, 16


def problem_of(typed: Fields) -> Problem:
    fields = {name: text for name, text in typed.items() if text.strip()}

    def by_side(name: str) -> dict[str, str]:
        return {side: text for side in SIDE_NAMES if (text := fields.get(f"{side}-{name}"))}

    ankans = [(side, t) for side, text in by_side("ankans").items() for t in read_tiles(text)]
    sticks = _number(fields, "sticks")
    if sticks > _MOST_STICKS:
        raise PositionError(N_("{count} riichi sticks are too many"), count=sticks)
    rules = TENHOU.changed(fields.get("rules")).changed(fields.get("length"))
    return pose(
        fields.get("hand", ""),
        melds=[f"{side}:{text}" for side, text in by_side("melds").items()],
        ankans=[f"{side}:{NAMES[tile]}" for side, tile in ankans],
        rivers=[f"{side}:{text}" for side, text in by_side("river").items()],
        riichi=[f"{side}:{at.removeprefix('last')}" for side, at in by_side("riichi").items()],
        indicators=fields.get("indicator", ""),
        seat=fields.get("seat", "S"),
        round=f"{fields.get('round', 'E1')}-{_number(fields, 'honba')}",
        sticks=sticks,
        scores=_scores(fields, rules),
        turn=_number(fields, "turn") if "turn" in fields else None,
        drawn=fields.get("drawn"),
        offered=fields.get("offered"),
        source=fields.get("from", "left"),
        rules=rules,
        just_called="called" in fields,
    )


def _number(fields: Fields, name: str) -> int:
    """0 if the field is missing."""
    text = fields.get(name, "0").strip()
    if not (text.isdecimal() and len(text) < _MOST_DIGITS):
        raise PositionError(N_("{text} is not a whole number"), text=repr(text))
    return int(text)


def _scores(fields: Fields, rules: Rules) -> str:
    """East's first. A score that is not given is the starting one, less any riichi stick."""
    wind, by_side = read_wind(fields.get("seat", "S")), []
    for side in SIDE_NAMES:
        usual = rules.start - 1000 * (f"{side}-riichi" in fields)
        by_side.append(fields.get(f"{side}-score", str(usual)).replace(",", ""))
    return ",".join(by_side[(each - wind) % 4] for each in SEATS)


def fields_of(seat: Seat) -> Fields:
    """A decision in a game, with nothing but what the seat can see."""
    table, me = seat.table, seat.index
    offered = table.claimable()
    fields = {
        "hand": shorthand(seat.tiles),
        "drawn": "" if seat.drawn is None else NAMES[seat.drawn],
        "called": "yes" if seat.drawn is None and offered is None else "",
        "offered": "" if offered is None else NAMES[offered],
        "from": "" if offered is None else SIDE_NAMES[(table.turn - me) % 4],
        "indicator": spell(table.indicators),
        "seat": "ESWN"[table.seat_wind(me)],
        "round": f"{'ESWN'[table.round // 4]}{table.round % 4 + 1}",
        "honba": str(table.honba or ""),
        "sticks": str(table.deal.sticks or ""),
        "rules": replace(table.rules, winds=2).words,
        "length": "east" if table.rules.winds == 1 else "",
    }
    if table.offered is not None and not table.replacement_turn:
        last = len(table.rivers[table.turn]) - 1
        fields["offered"] += "'" * (table.tsumogiri[table.turn] >> last)
    if not table.rivers[me] and len(seat.melds) == bool(fields["called"]):
        fields["turn"] = "1"
    for offset, side in enumerate(SIDE_NAMES):
        shown = _side(table, (me + offset) % 4)
        fields |= {f"{side}-{name}": text for name, text in shown.items()}
    return {name: text for name, text in fields.items() if text}


def _side(table: Table, index: int) -> Fields:
    river = [
        NAMES[tile]
        + "'" * (table.tsumogiri[index] >> turn & 1)
        + "^" * (table.called_away[index] >> turn & 1)
        for turn, tile in enumerate(table.rivers[index])
    ]
    offered = table.claimable() if table.turn == index else None
    robbed = KIND_OF[offered] if offered is not None and table.replacement_turn else None
    if offered is not None and robbed is None:
        river.pop()
    melds, ankans = [], []
    for meld in table.melds[index]:
        if meld.type >= CallType.KAKAN and KIND_OF[meld.tile] == robbed:
            # The tile of a kan that may be robbed is given as a discard on offer.
            melds += [shorthand(meld.consumed)] * (meld.type is CallType.KAKAN)
        elif meld.type is CallType.ANKAN:
            ankans.append(in_order(meld.tiles)[-1])
        else:
            melds.append(shorthand(meld.tiles))
    declared = table.riichi_turn[index]
    return {
        "score": str(table.scores[index]),
        "river": " ".join(river),
        "melds": " ".join(melds),
        "ankans": spell(ankans),
        "riichi": "" if declared is None else str(declared + 1),
    }
