"""Bagging: each member of an ensemble learns from its own bootstrap sample of games."""

from collections.abc import Iterable

import numpy as np

from machiyomi.features.arrays import Array
from machiyomi.models.examples import pieces
from machiyomi.models.settings import EnsembleFit
from machiyomi.models.training.loader import Batch, Batches


def bootstrap_counts(games: Array, members: int, seed: int) -> Array:
    """(members, rows): how often each row's game is in each member's sample.

    A stream cannot be resampled in place, but independent Poisson(1) counts come to the same. They
    hang on the game's id, so every epoch sees the same samples.
    """
    ids, row_game = np.unique(games, return_inverse=True)
    counts = [np.random.default_rng([seed, game]).poisson(1, members) for game in ids.tolist()]
    return np.array(counts, np.float32).T[:, row_game]


def bootstrap_batches(
    parts: Iterable[Batch],
    games: Array,
    settings: EnsembleFit,
    seed: int,
    random: np.random.Generator,
) -> Batches:
    """Batches of (members, rows, ...), with a `weight` for each row. `parts` hold the rows."""
    if not len(games):
        return 0, ()
    parts = list(parts)
    examples = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    counts = bootstrap_counts(games, settings.members, seed)
    size = int((counts > 0).sum(1).max())
    # Rows outside a member's sample sort last, and pad it out at weight zero.
    order = np.argsort(random.random(counts.shape) + (counts == 0), axis=1)[:, :size]
    member = np.arange(settings.members)[:, None]
    columns = pieces(random.permutation(size), settings.batch)
    batches = (
        {name: values[rows] for name, values in examples.items()} | {"weight": counts[member, rows]}
        for rows in (order[:, piece] for piece in columns)
    )
    return len(columns), batches
