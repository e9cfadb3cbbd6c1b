"""Inputs of the discard policy of feature versions 1 and 2: a row for each kind that could go."""

from typing import NamedTuple

import numpy as np

from machiyomi.features.arrays import (
    EYE,
    FROM_EDGE,
    KIND,
    RANK,
    WIDTH,
    WINDOW,
    Array,
    Columns,
    as_columns,
    by_suit,
)
from machiyomi.features.inputs.context import context
from machiyomi.features.inputs.positions import NO_POSITIONS, Positions
from machiyomi.features.inputs.prospects import PROSPECTS, Holdings, prospects
from machiyomi.features.inputs.risks import Risks
from machiyomi.game.shanten import ALL
from machiyomi.game.tiles import EAST, WHITE

SLOTS = 14

_CLASSES = {
    **{f"from_edge_{distance}": distance == FROM_EDGE for distance in range(5)},
    "upper_half": RANK > 4,
    **{
        name: np.arange(WIDTH) // 9 == suit
        for name, suit in (("man", 0), ("pin", 1), ("honour", 3))
    },
    **dict(zip(("haku", "hatsu", "chun"), EYE[WHITE : WHITE + 3], strict=True)),
}
_CLASS_TABLE = as_columns(_CLASSES.values())
_WIND_OF = EYE[EAST + (np.arange(1, 4)[:, None] + np.arange(4)) % 4]
"""By opponent, own seat wind and kind: whether the kind is that opponent's wind."""
_SCALES = dict.fromkeys(PROSPECTS, 4)
_SCALES |= {"acceptance": 20, "accepted_orphans": 10, "accepted_kinds": 6, "furiten": 1}


class DiscardInputs(NamedTuple):
    candidates: Array
    """(decisions, SLOTS, CANDIDATE_FACTS)"""
    facts: Array
    """(decisions, FACTS)"""
    kinds: Array
    """(decisions, SLOTS): the kind in each slot, or -1."""


class _Named(NamedTuple):
    row: Array
    slot: Array
    kind: Array
    candidate: Columns
    planes: Columns
    """Each candidate is given these at every kind of its `WINDOW`."""
    facts: Columns


def discard_inputs(positions: Positions, risks: Risks) -> DiscardInputs:
    row, slot, kind, candidate, planes, facts = _named(positions, risks)
    by_kind = as_columns(planes.values()).reshape(-1, len(planes))
    near = by_kind.take(WIDTH * row[:, None] + WINDOW[kind], 0).reshape(-1, 9 * len(planes))
    candidates = np.zeros((len(positions), SLOTS, CANDIDATE_FACTS), np.float32)
    own = np.array(list(candidate.values()), np.float32).T / _DIVISORS
    candidates[row, slot] = np.concatenate([own, near, _CLASS_TABLE.take(kind, 0)], axis=1)
    kinds = np.full((len(positions), SLOTS), -1)
    kinds[row, slot] = kind
    return DiscardInputs(candidates, as_columns(facts.values()), kinds)


def _named(positions: Positions, risks: Risks) -> _Named:
    hands, counts = Holdings.of(positions), positions.counts
    row, kind, ahead = prospects(hands, ALL & ~positions.banned, fastest=False)
    first = row.searchsorted(np.arange(len(positions)))

    shanten = np.minimum.reduceat(ahead["shanten"], first)
    setback = ahead["shanten"] - shanten[row]
    widths = [np.maximum.reduceat(ahead["acceptance"] * (setback == n), first) for n in (0, 1)]
    widest = np.where(setback, widths[1][row], widths[0][row])
    dora = np.maximum.reduceat(ahead["dora"], first)
    loss = np.sqrt(risks.loss[row, kind] / 500)
    least_loss = np.minimum.reduceat(loss, first)
    order = risks.by_threat
    if_tenpai = risks.ron[order] / np.maximum(risks.tenpai[order], 1e-9)[..., None]
    if_tenpai = np.sqrt(10 * if_tenpai[row, :, kind].T)
    winds = _WIND_OF[:, hands.seat_wind[row], kind]
    candidate = {
        **ahead,
        "setback": setback,
        "tenpai": ahead["shanten"] == 0,
        "share_of_widest": ahead["acceptance"] / np.maximum(widest, 1),
        "widest": ahead["acceptance"] == widest,
        "less_acceptance": np.tanh((widest - ahead["acceptance"]) / 4),
        "dora_lost": dora[row] - ahead["dora"],
        "value_honour": hands.honours[row, kind],
        **dict(zip(("right_wind", "across_wind", "left_wind"), winds, strict=True)),
        "same_suit": by_suit(counts).sum(2)[row, kind // 9] / 6,
        "loss": loss,
        "added_loss": loss - least_loss[row],
        "ron": np.sqrt(10 * risks.ron.sum(1)[row, kind]),
        **{f"ron_if_tenpai_{place}": if_tenpai[place] for place in range(3)},
    }
    planes = {
        **{f"holds_{copies + 1}": counts > copies for copies in range(3)},
        "unseen": positions.unseen / 4,
        "dora": hands.dora + positions.reds,
        "own_river": hands.discarded,
        "drawn": EYE[np.where(positions.drawn < 0, -1, KIND[positions.drawn])],
    }
    facts = {
        **context(positions, risks),
        **{f"shanten_{distance}": shanten == distance for distance in range(4)},
        "shanten": shanten / 4,
        "acceptance": widths[0] / 20,
        "dora": dora / 3,
        "least_loss": least_loss,
        "safe_kinds": np.add.reduceat(loss < 0.2, first) / 6,
        "after_call": positions.drawn < 0,
    }
    return _Named(row, np.arange(len(row)) - first[row], kind, candidate, planes, facts)


_EMPTY = _named(NO_POSITIONS, Risks.none(0))
_DIVISORS = np.array([_SCALES.get(name, 1) for name in _EMPTY.candidate], np.float32)
_NEAR = (f"{name}@{offset:+}" for offset in range(-4, 5) for name in _EMPTY.planes)
NAMES = {"candidates": (*_EMPTY.candidate, *_NEAR, *_CLASSES), "facts": tuple(_EMPTY.facts)}
CANDIDATE_FACTS, FACTS = map(len, NAMES.values())
