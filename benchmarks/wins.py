"""The bot's `win` against what happened, for moves that leave a tenpai, by live tiles and furiten.

    python benchmarks/wins.py TABLES [--self-play 200] [--seed 0] [--bundle B]

TABLES is a folder that `extract` wrote. The second table is of fresh self-play with exploration.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from machiyomi.agent.bundle import Bundle, load_bundle
from machiyomi.common import intervals
from machiyomi.features.endings import wins_of
from machiyomi.features.inputs.outcomes import outcome_inputs
from machiyomi.features.inputs.solo import solo
from machiyomi.features.tables.shards import Shard, shard_names
from machiyomi.models.decisions import decisions, expansions, results
from machiyomi.models.examples import CHUNK, pieces
from machiyomi.models.exploration import as_shard, exploring_games

LIVE_TILES = {"0": 0, "1": 1, "2": 2, "3 to 4": 4, "5 to 6": 6, "7 or more": 99}


def tenpai_moves(bundle: Bundle, shard: Shard) -> pd.DataFrame:
    """Discards that passed and left a tenpai, other than those forced by an earlier riichi."""
    every, discards, parts = decisions(shard), shard.discards, []
    is_tenpai = np.zeros(len(every.hand), bool)
    is_tenpai[: discards["online"].sum()] = discards["shanten"][discards["online"]] == 0
    groups = pieces(np.flatnonzero(is_tenpai & ~every.forced & ~every.deals_in), CHUNK)
    games = shard.hands["game"]
    for rows, expansion in expansions(bundle, shard, every, groups, np.random.default_rng(0)):
        positions, legal, found = every.positions[rows], every.legal[rows], expansion.candidates
        played = every.chose(rows, found)
        alone = solo(positions, legal, found, positions.unseen, played)
        inputs = outcome_inputs(positions, legal, expansion, alone)
        endings = bundle["outcomes"](*(each[played] for each in inputs))[0]
        hand, seat = (x[found.decision[played]] for x in (every.hand[rows], positions.seat))
        columns = {
            "game": games[hand],
            "live": found.column("acceptance")[played],
            "furiten": found.column("furiten")[played] > 0,
            "riichi": found.column("in_riichi")[played] > 0,
            "win": wins_of(endings)[:, 0].sum((1, 2)),
            "won": results(shard, hand, seat).winner == seat,
        }
        parts.append(pd.DataFrame(columns))
    return pd.concat(parts)


def show(title: str, moves: pd.DataFrame) -> None:
    print(f"\n| {title} | Moves | Said | Happened |\n|---|---|---|---|")
    band = np.searchsorted(list(LIVE_TILES.values()), moves["live"])
    groups = {f"Live tiles: {name}": band == n for n, name in enumerate(LIVE_TILES)}
    groups = {name: rows & ~moves["furiten"] for name, rows in groups.items()}
    groups["Riichi on two tiles or fewer"] = moves["riichi"] & (moves["live"] <= 2)
    groups["Furiten, in riichi"] = moves["furiten"] & moves["riichi"]
    groups["Furiten, not in riichi"] = moves["furiten"] & ~moves["riichi"]
    for name, rows in groups.items():
        if len(own := moves[rows]):
            by_game = own.groupby("game")["won"]
            won, low, high = intervals.ratio(by_game.sum(), by_game.size())
            happened = f"{won:.1%} ({max(low, 0):.1%} to {high:.1%})" if won else "None"
            print(f"| {name} | {len(own):,} | {own['win'].mean():.1%} | {happened} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", type=Path)
    parser.add_argument("--self-play", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--bundle", type=Path)
    options = parser.parse_args()
    bundle = load_bundle(options.bundle)
    shards = (Shard(options.tables, name) for name in shard_names(options.tables))
    show("People", pd.concat(tenpai_moves(bundle, shard) for shard in shards))
    if options.self_play:
        games = exploring_games(bundle, options.self_play, options.seed << 32)
        with TemporaryDirectory() as folder:
            show("Self-play", tenpai_moves(bundle, as_shard(games, Path(folder))))


if __name__ == "__main__":
    main()
