"""A world, with nothing hidden, as one flat record that compiled code changes in place."""

from typing import Annotated, Any, TypeAlias

import numba
import numpy as np

from machiyomi.game.tiles import EAST, KIND_OF, KINDS, TERMINALS_AND_HONOURS, mask_of

KIND = np.array(KIND_OF)
ALL = mask_of(KINDS)
ORPHANS = mask_of(TERMINALS_AND_HONOURS)
HONOURS = mask_of(range(EAST, 34))
SUIT = mask_of(range(9))
NOBODY = UNSTATED = -1

PLAYER = np.dtype(
    [
        ("counts", "i1", 34),
        ("melded", "i1", 34),
        ("honours", "i1", 34),  # the han that a set of each kind is worth
        ("keys", "i4", 4),  # each suit's counts as an index into the shanten table
        ("held", "i8"),  # the kinds in `counts`
        ("paired", "i8"),  # those with two copies or more
        ("reds", "i8"),  # the kinds whose red five is concealed
        ("shanten", "i4"),  # this and `waits` describe the hand after its last discard
        ("waits", "i8"),
        ("melds", "i4"),
        ("meld_kinds", "i8"),
        ("meld_runs", "i8"),  # by lowest kind
        ("meld_triplets", "i8"),
        ("meld_reds", "i4"),
        ("meld_fu", "i4"),
        ("ankans", "i4"),
        ("closed", "?"),
        ("riichi", "i4"),  # its han: 2 for a double riichi
        ("ippatsu", "?"),
        ("discarded", "i8"),
        ("passed", "i8"),
        ("score", "i4"),
        ("draws", "i4"),
        ("menacing", "?"),  # the others defend against it
        ("nerve", "i4"),  # counts like dora towards pushing
        ("dama", "i8"),  # waits on which it has already chosen not to riichi
        ("stated_han", "i4"),  # if stated, stands for the yaku and dora of its tiles
        ("yakuless", "i8"),  # with `stated_han`, the waits that have no yaku
    ],
    align=True,
)
WORLD = np.dtype(
    [
        ("players", PLAYER, 4),
        ("wall", "i1", 136),  # with the dead wall; its last tiles are the ura indicators
        ("wall_size", "i4"),
        ("tiles_left", "i4"),
        ("visible", "i1", 34),
        ("dora", "i1", 34),
        ("indicators", "i4"),
        ("me", "i4"),
        ("dealer", "i4"),
        ("hands_left", "i4"),  # with this one: 1 in the last round, less in extra rounds
        ("honba", "i4"),
        ("sticks", "i4"),
        ("open_tanyao", "?"),
        ("winner", "i4"),  # the first, in a double ron
        ("loser", "i4"),  # the seat that dealt in
    ],
    align=True,
)
Player: TypeAlias = Annotated[Any, numba.from_dtype(PLAYER)]
World: TypeAlias = Annotated[Any, numba.from_dtype(WORLD)]


def record(dtype: np.dtype[Any], memory: bytearray | None = None) -> Any:
    """One record, of zeros or else a view of `memory`."""
    return np.frombuffer(memory or bytearray(dtype.itemsize), dtype).view(np.recarray)[0]
