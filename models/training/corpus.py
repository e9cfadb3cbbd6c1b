"""A folder of tables, divided by the split."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from machiyomi.common.errors import MachiyomiError
from machiyomi.features.arrays import Array
from machiyomi.features.tables.shards import Shard, read_table, shard_names
from machiyomi.models.records import Data
from machiyomi.models.settings import PARTS, Split

_FEWEST_GAMES = 2
_GAMES_A_PIECE = 100


class Piece(NamedTuple):
    """Some games of one shard. Piece by piece, any corpus takes the same memory."""

    folder: Path
    name: str
    buckets: range
    games: Array

    def read(self) -> Shard:
        return Shard(self.folder, self.name, self.buckets)


def pieces_of(folder: Path, buckets: range) -> list[Piece]:
    """The games in those buckets, about a hundred at a time."""
    found = []
    for name in shard_names(folder):
        games = Shard(folder, name, buckets).games
        # A piece is a range of buckets, so it ends where a bucket does.
        firsts = np.sort(games["bucket"])[::_GAMES_A_PIECE].tolist()
        for start, stop in pairwise([*sorted(set(firsts)), buckets.stop]):
            ids = games["game"][(games["bucket"] >= start) & (games["bucket"] < stop)]
            found.append(Piece(folder, name, range(start, stop), np.sort(ids)))
    return found


@dataclass(frozen=True)
class Corpus:
    folder: Path
    split: Split

    def shard(self, name: str, part: str) -> Shard:
        return Shard(self.folder, name, self.split.buckets(part))

    def shards(self, part: str) -> Iterator[Shard]:
        """Those that hold a game of that part of the split."""
        shards = (self.shard(name, part) for name in shard_names(self.folder))
        return (shard for shard in shards if len(shard.games))


def describe(corpus: Corpus) -> Data:
    """The games in each part of the split, and a digest of which they are."""
    per_bucket = np.zeros(100, int)
    for name in shard_names(corpus.folder):
        per_bucket += np.bincount(Shard(corpus.folder, name).games["bucket"], minlength=100)
    games_for = {part: int(per_bucket[corpus.split.buckets(part)].sum()) for part in PARTS}
    part = min(games_for, key=games_for.__getitem__)
    if games_for[part] < _FEWEST_GAMES:
        raise MachiyomiError(
            f"too few games to train: {per_bucket.sum():,} in {corpus.folder} leave "
            f"{games_for[part]} for the {part} part of the split; give a few hundred at least"
        )
    digest = games_digest(corpus.folder)
    return {"games": int(per_bucket.sum()), "split": games_for, "digest": digest}


def games_digest(folder: Path, columns: tuple[str, ...] = ("game",)) -> str:
    digest = hashlib.sha256()
    for name in shard_names(folder):
        for column in read_table(folder, "games", name, columns).columns:
            digest.update(column.to_numpy().tobytes())
    return digest.hexdigest()[:16]


def spread(names: list[str], offset: float = 0) -> list[str]:
    """In an order in which any few in a row are a fair sample, by steps of the golden ratio.

    Neighbouring shards hold alike games, such as only East ones, and a network leans towards
    those that it saw last.
    """
    points = (offset + np.arange(len(names)) * (5**0.5 - 1) / 2) % 1
    return [names[rank] for rank in points.argsort().argsort()]
