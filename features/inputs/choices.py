"""Inputs of the forests: a row for each way to call, and one for each chance to declare riichi."""

import numpy as np

from machiyomi.features.arrays import (
    EYE,
    FROM_EDGE,
    KIND,
    WINDOW,
    Array,
    Columns,
    as_columns,
    by_suit,
    mask_bits,
)
from machiyomi.features.facts import Option
from machiyomi.features.inputs.context import context
from machiyomi.features.inputs.positions import NO_POSITIONS, Positions
from machiyomi.features.inputs.prospects import KEEP, Holdings, prospects, tenpai_prospects
from machiyomi.features.inputs.risks import Risks
from machiyomi.game.events import CallType
from machiyomi.game.shanten import ALL

FOREST_OF = np.array(["chi"] * 3 + ["pon"] + ["kan"] * 3)
"""The forest that judges each `Option`."""

_TO_FAR_END = np.array([3, 0, -3, 0, 0, 0, 0])
_COPIES_USED = np.array([0, 0, 0, 2, 3, 1, 4])
_SET_TYPE = np.array([0, 0, 0, *list(CallType)[1:]])


def call_inputs(
    positions: Positions, risks: Risks, row: Array, tile: Array, option: Array
) -> Columns:
    """Named columns for calling `tile` by `option` at each decision `row`."""
    kind, each = KIND[tile], np.arange(len(row))
    is_chi, is_kan, own_turn = option < Option.PON, option > Option.PON, option >= Option.KAKAN
    # The hands as they are and as they would be go through as one batch, which halves the cost.
    twice, called = np.concatenate([row, row]), slice(len(row), None)
    holdings, loss = Holdings.of(positions), risks.loss[row]
    hands, pairs = holdings[row], holdings[twice]

    low = np.where(is_chi, kind - option, kind)
    run = (EYE[low] + EYE[(low + 1) % 36] + EYE[(low + 2) % 36]) * is_chi[:, None]
    used = np.where(is_chi[:, None], run - EYE[kind], EYE[kind] * _COPIES_USED[option, None])
    pairs.counts[called] -= used.astype(np.uint8)
    pairs.red_kinds[called] *= used == 0
    pairs.runs[called][each, low] += is_chi
    pairs.sets[called][each, kind] = np.where(is_chi, hands.sets[each, kind], _SET_TYPE[option])
    pairs.reds[called] += tile != kind
    far = kind + _TO_FAR_END[option]
    two_sided = is_chi & (far != kind) & (far // 9 == kind // 9)
    allowed = ALL & ~(1 << kind | 1 << np.where(two_sided, far, kind))
    discards = np.where(own_turn, ALL, 1 << KEEP), np.where(is_kan, 1 << KEEP, allowed)
    both, thrown = _after_best_discard(pairs, np.concatenate(discards), risks.loss[twice])
    before = {name: values[: len(row)] for name, values in both.items()}
    after = {name: values[called] for name, values in both.items()}
    near = hands.counts[each[:, None], WINDOW[kind]]
    meld_dora = (used + EYE[kind]) * hands.dora + (used > 0) * hands.red_kinds
    held_loss = np.where(hands.counts > 0, loss, 1e6)
    return {
        "option": option,
        # Each kan on the seat's own turn counts as a decision of its own, as in the tables.
        "options": np.where(own_turn, 1, np.bincount(row)[row]),
        "in_riichi": positions.public.riichi_turn[row, 0] > 0,
        "from_edge": FROM_EDGE[kind],
        "two_sided": two_sided,
        "value_honour": hands.honours[each, kind],
        "tile_dora": hands.dora[each, kind] + (tile != kind),
        "meld_dora": meld_dora.sum(1) + (tile != kind),
        "copies_left": hands.unseen[each, kind],
        "shape_left": hands.unseen[each, kind] + two_sided * hands.unseen[each, far % 36],
        "thrown_before": hands.discarded[each, kind],
        "same_suit": by_suit(hands.counts).sum(2)[each, kind // 9],
        **{f"held_{offset:+}": near[:, 4 + offset] for offset in range(-2, 3)},
        "shanten_gain": before["shanten"] - after["shanten"],
        "acceptance_ratio": (after["acceptance"] + 1) / (before["acceptance"] + 1),
        "simples_gain": before["to_simples"] - after["to_simples"],
        "han_in_sight": after["dora"] + after["value_sets"] + 2 * (after["to_flush"] <= 2),
        **{f"before_{name}": before[name] for name in _BEFORE},
        **{f"after_{name}": values for name, values in after.items()},
        "discard_loss": np.where(is_kan, 0, loss[each, thrown[called]]),
        "least_loss": held_loss.min(1),
        "safe_tiles": (hands.counts * (loss < 20)).sum(1),
        **{name: values[row] for name, values in context(positions, risks).items()},
    }


_BEFORE = (
    *("shanten", "acceptance", "wait_ahead", "live_with_yaku", "furiten"),
    *("to_open_yaku", "to_flush", "value_sets", "pairs"),
)


def riichi_inputs(positions: Positions, risks: Risks) -> Columns:
    """Named columns about the widest tenpai on offer, whichever tile the player then threw."""
    hands, loss, each = Holdings.of(positions), risks.loss, np.arange(len(positions))
    best, thrown = _after_best_discard(hands, np.full(len(each), ALL), loss)
    drawn = np.where(positions.drawn < 0, KEEP, KIND[positions.drawn])
    # Draws that leave it tenpai on more tiles are a reason to wait.
    wait_mask, before_draw, upgrades = tenpai_prospects(hands, thrown, drawn)
    waits = mask_bits(wait_mask)
    live = waits * hands.unseen
    own_river = hands.discarded | (EYE[thrown] > 0)
    suji = (own_river[:, WINDOW[:, 1]] | (FROM_EDGE < 3)) & own_river[:, WINDOW[:, 7]]
    han = (
        best["yaku_han"] + best["dora"] + best["accepted_dora"] / np.maximum(best["acceptance"], 1)
    )
    return {
        **{name: best[name] for name in _RIICHI},
        "han": han,
        "dama_han": han * best["live_with_yaku"] / np.maximum(best["acceptance"], 1),
        "wait_from_edge": np.where(waits, FROM_EDGE, 9).min(1),
        "suji_waits": (live * suji).sum(1),
        "waits_thrown_by_others": (waits * positions.public.discards[:, 1:].sum(1)).sum(1),
        "upgrades": upgrades,
        "was_tenpai": before_draw != 0,
        "same_waits": before_draw == wait_mask,
        "throws_drawn": thrown == drawn,
        "discard_loss": loss[each, thrown],
        "least_loss": np.where(hands.counts > 0, loss, 1e6).min(1),
        "wait_loss": np.where(waits, loss, 1e6).min(1),
        **context(positions, risks),
    }


_RIICHI = (
    *("acceptance", "accepted_kinds", "accepted_orphans", "furiten", "dora", "live_with_yaku"),
    *("yaku_han", "pairs", "triplets", "to_simples", "to_flush", "to_three_colours", "to_straight"),
)


def as_matrix(columns: Columns) -> Array:
    return as_columns(columns.values())


def _after_best_discard(hands: Holdings, discards: Array, loss: Array) -> tuple[Columns, Array]:
    """Each hand's prospects, and the kind in its mask of `discards` that it threw to get them."""
    row, kind, ahead = prospects(hands, discards, fastest=True)
    is_open = (hands.runs | (hands.sets > 0) & (hands.sets < CallType.ANKAN)).any(1)[row]
    merit = (
        np.log1p(ahead["acceptance"] + 2 * is_open * ahead["live_with_yaku"])
        - 9 * ahead["shanten"]
        - is_open * np.minimum(ahead["to_open_yaku"], 4)
        - ahead["furiten"] * (ahead["shanten"] == 0)
        + 0.3 * (ahead["dora"] + ahead["yaku_han"])
        - loss[row, kind] / 5000
    )
    best = np.lexsort((-merit, row))[row.searchsorted(np.arange(len(discards)))]
    return {name: values[best] for name, values in ahead.items()}, kind[best]


_NONE = NO_POSITIONS.step
CALL_NAMES = tuple(call_inputs(NO_POSITIONS, Risks.none(0), _NONE, _NONE, _NONE))
RIICHI_NAMES = tuple(riichi_inputs(NO_POSITIONS, Risks.none(0)))
