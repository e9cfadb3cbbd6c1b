"""What a player can tell about a tile by counting, with no model."""

from functools import lru_cache

from machiyomi.game.hand import RUNS_THROUGH, far_end
from machiyomi.game.tiles import KINDS, Counts, Kind, Mask

_TWO_SIDED = tuple(
    tuple(
        (low, high, other)
        for low, high in RUNS_THROUGH[kind]
        if (other := far_end(kind, low, high)) is not None
    )
    for kind in KINDS
)
"""For each kind, the two-sided shapes that wait on it, each with its other wait."""


@lru_cache(maxsize=8192)
def safety(kind: Kind, safe: Mask) -> str | None:
    """Against an opponent who cannot ron on the `safe` kinds."""
    if safe >> kind & 1:
        return "safe"
    furiten = [safe >> other & 1 for _, _, other in _TWO_SIDED[kind]]
    if not any(furiten):
        return None
    return "suji" if all(furiten) else "half-suji"


def blockage(kind: Kind, unseen: Counts) -> str | None:
    """Whether every two-sided wait on `kind` needs a tile with no copy left, or with just one."""
    most = -1
    for low, high, _ in _TWO_SIDED[kind]:
        if unseen[low] > 1 and unseen[high] > 1:
            return None
        most = max(most, min(unseen[low], unseen[high]))
    return ("no-chance", "one-chance", None)[most]
