"""What passes between Python and the compiled code of `turns`: events in, and rows out."""

from typing import Annotated, Any, TypeAlias

import numba
import numpy as np

from machiyomi.features.arrays import Array
from machiyomi.features.facts import ACTION_COLUMNS
from machiyomi.features.tables.schema import OPPONENTS

# An event is one integer: its tile, its seat from bit 8, its type from bit 10, and from bit 16
# what the type needs besides. The types go on from those of `actions`.
SEAT, TYPE, MORE = 8, 10, 16
DRAW, RIICHI, CONNECTION, RESULT = range(7, 11)


def _record(*groups: dict[str, str]) -> np.dtype[np.void]:
    return np.dtype(list({k: v for group in groups for k, v in group.items()}.items()), align=True)


def _each(form: str, names: str) -> dict[str, str]:
    return dict.fromkeys(names.split(), form)


_KEY = {"game": "i8", "hand": "i2", "step": "i2"}
_DECISION = (
    _KEY
    | _each("i1", "seat turn tiles_left drawn length")
    | {"tiles": "14i1", "online": "?", "banned": "i8"}
    | {f"{side}_safe": "i8" for side in OPPONENTS}
)
_RULES = _each("i8", "flags swap_calls tiles_for_riichi abort_four_kans renhou")
"""`flags` are the `yaku.rule_flags`, and the others are named as in `Rules`."""

DEAL = _record(
    _each("i8", "game hand round dealer indicator"), _RULES, {"solvent": "4i8", "tiles": "52i1"}
)
"""`solvent` says which seats have the points for a riichi."""
ACTION = _record(_KEY, dict.fromkeys(ACTION_COLUMNS, "i1"), _each("?", "tsumogiri riichi red"))
DISCARD_ROW = _record(
    _DECISION,
    _each("i1", "tile shanten"),
    _each("?", "forced tsumogiri riichi"),
    {"truths": "4i4", "river_lengths": "4i1", "in_riichi": "4i1", "open": "4i1"},
)
"""Fields of four go round from the discarder, and `truths` index an array of `TRUTH`."""
CALL_ROW = _record(_DECISION, _each("i1", "tile source options choice"), {"preempted": "?"})
RIICHI_ROW = _record(_DECISION, _each("?", "declared preempted"))
TRUTH = _record(_each("i8", "waits with_yaku length"), {"shapes": "5i8", "points": "13i4"})
"""A tenpai hand stands for many turns, so rows share these. The first is for all other hands."""

PLAYER = _record(
    _each("i8", "index wind turns drawn banned shanten useful discarded passed reds kans truth"),
    _each("?", "online closed solvent declaring riichi double_riichi ippatsu"),
    {"tiles": "37i1", "counts": "34i1", "melded": "34i1", "melds": "4i8", "pons": "4i1"},
)
"""`reds` counts the melded ones too, `melds` is `yaku.Melds`, and `pons` has their kinds in the
order made, or -1. `truth` is -1 when it is out of date."""
BOARD = _record(
    _each("i8", "game hand step round dealer tiles_left turn offered kans"),
    _RULES,
    _each("i8", "announced turned actions discards calls riichi truths"),
    _each("?", "uncalled replacement_turn"),
    {"indicators": "5i1", "dora": "34i1"},
)
"""`announced` and `turned` count indicators, and the next five the records written so far."""

Record: TypeAlias = Any
Events: TypeAlias = Annotated[Array, numba.int64[::1]]
Tiles: TypeAlias = Annotated[Array, numba.int8[:, ::1]]
Deals: TypeAlias = Annotated[Array, numba.from_dtype(DEAL)[::1]]
Actions: TypeAlias = Annotated[Array, numba.from_dtype(ACTION)[::1]]
DiscardRows: TypeAlias = Annotated[Array, numba.from_dtype(DISCARD_ROW)[::1]]
CallRows: TypeAlias = Annotated[Array, numba.from_dtype(CALL_ROW)[::1]]
RiichiRows: TypeAlias = Annotated[Array, numba.from_dtype(RIICHI_ROW)[::1]]
Truths: TypeAlias = Annotated[Array, numba.from_dtype(TRUTH)[::1]]
Players: TypeAlias = Annotated[Array, numba.from_dtype(PLAYER)[::1]]
Boards: TypeAlias = Annotated[Array, numba.from_dtype(BOARD)[::1]]
