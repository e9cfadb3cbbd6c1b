"""Inputs of the forests: a row for each way to call, and one for each chance to declare riichi."""

import numpy as np

from machiyomi.features.arrays import (
    EYE,
    FROM_EDGE,
    KIND,
    Array,
    as_columns,
    by_suit,
    mask_bits,
)
from machiyomi.features.facts import Option
from machiyomi.features.inputs.context import context
from machiyomi.features.inputs.discards import WINDOW
from machiyomi.features.inputs.positions import Positions
from machiyomi.features.inputs.prospects import Holdings, packed_counts, prospects
from machiyomi.features.inputs.risks import Risks
from machiyomi.game.events import CallType
from machiyomi.game.hand import acceptance, acceptance_without, spare_kinds
from machiyomi.game.tiles import kinds_in

FOREST_OF = np.array(["chi"] * 3 + ["pon"] + ["kan"] * 3)
"""The forest that judges each `Option`."""

_TO_FAR_END = np.array([3, 0, -3, 0, 0, 0, 0])
_COPIES_USED = np.array([0, 0, 0, 2, 3, 1, 4])
_SET_TYPE = np.array([0, 0, 0, *list(CallType)[1:]])


def call_inputs(
    positions: Positions, risks: Risks, row: Array, tile: Array, option: Array
) -> dict[str, Array]:
    """Named columns for calling `tile` by `option` at each decision `row`."""
    kind, each = KIND[tile], np.arange(len(row))
    is_chi, is_kan, own_turn = option < Option.PON, option > Option.PON, option >= Option.KAKAN
    hands, reds = Holdings.of(positions)[row], positions.reds[row]
    loss = risks.loss[row]

    low = np.where(is_chi, kind - option, kind)
    run = (EYE[low] + EYE[(low + 1) % 36] + EYE[(low + 2) % 36]) * is_chi[:, None]
    used = np.where(is_chi[:, None], run - EYE[kind], EYE[kind] * _COPIES_USED[option, None])
    called = hands[each]
    called.counts[...] -= used.astype(np.uint8)
    called.runs[each, low] += is_chi
    called.sets[each, kind] = np.where(is_chi, called.sets[each, kind], _SET_TYPE[option])
    called.reds[...] += tile != kind
    far = kind + _TO_FAR_END[option]
    two_sided = is_chi & (far != kind) & (far // 9 == kind // 9)
    banned = (EYE[kind] + EYE[np.where(two_sided, far, -1)]) > 0

    # The hands as they are and as they would be go through as one batch, which halves the cost.
    as_is = own_turn, reds, loss, np.zeros_like(banned)
    as_called = ~is_kan, reds * (used == 0), loss, banned
    pairs = (np.concatenate(pair) for pair in zip(as_is, as_called, strict=True))
    both, thrown = _after_best_discard(hands.followed_by(called), *pairs)
    before = {name: values[: len(row)] for name, values in both.items()}
    after = {name: values[len(row) :] for name, values in both.items()}
    near = hands.counts[each[:, None], WINDOW[kind]]
    held_loss = np.where(hands.counts > 0, loss, 1e6)
    return {
        "option": option,
        "options": np.bincount(row)[row],
        "in_riichi": positions.public.riichi_turn[row, 0] > 0,
        "from_edge": FROM_EDGE[kind],
        "two_sided": two_sided,
        "value_honour": hands.honours[each, kind],
        "tile_dora": hands.dora[each, kind] + (tile != kind),
        "meld_dora": ((used + EYE[kind]) * hands.dora + (used > 0) * reds).sum(1) + (tile != kind),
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
        "discard_loss": np.where(is_kan, 0, loss[each, thrown[len(row) :]]),
        "least_loss": held_loss.min(1),
        "safe_tiles": (hands.counts * (loss < 20)).sum(1),
        **{name: values[row] for name, values in context(positions, risks).items()},
    }


_BEFORE = (
    *("shanten", "acceptance", "wait_ahead", "live_with_yaku", "furiten"),
    *("to_open_yaku", "to_flush", "value_sets", "pairs"),
)


def riichi_inputs(positions: Positions, risks: Risks) -> dict[str, Array]:
    """Named columns about the widest tenpai on offer, whichever tile the player then threw."""
    hands, loss, each = Holdings.of(positions), risks.loss, np.arange(len(positions))
    everyone = np.ones(len(each), bool)
    best, thrown = _after_best_discard(
        hands, everyone, positions.reds, loss, np.zeros(loss.shape, bool)
    )
    rest = hands[each]
    rest.discard(thrown, positions.reds)
    waits = _wait_flags(rest.counts)
    live = waits * hands.unseen
    own_river = hands.discarded | (EYE[thrown] > 0)
    suji = (own_river[:, WINDOW[:, 1]] | (FROM_EDGE < 3)) & own_river[:, WINDOW[:, 7]]
    # Draws that leave it tenpai on more tiles are a reason to wait.
    upgrades = _upgrades(rest, best["acceptance"])
    drawn = np.where(positions.drawn < 0, -1, KIND[positions.drawn])
    before_draw = _wait_flags(hands.counts - EYE[drawn].astype(np.uint8))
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
        "was_tenpai": before_draw.any(1),
        "same_waits": (before_draw == waits).all(1),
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


def as_matrix(columns: dict[str, Array]) -> Array:
    return as_columns(columns.values())


def _wait_flags(counts: Array) -> Array:
    results = [acceptance(row) for row in packed_counts(counts)]
    return mask_bits(np.array([0 if shanten else useful for shanten, useful in results], np.int64))


def _after_best_discard(
    hands: Holdings, must_discard: Array, reds: Array, loss: Array, banned: Array
) -> tuple[dict[str, Array], Array]:
    """Each hand's prospects, and the kind that it threw to get them if it had to throw one."""
    spare = [
        spare_kinds(row)[1] if discards else 1 << 35
        for row, discards in zip(packed_counts(hands.counts), must_discard, strict=True)
    ]
    options = mask_bits(np.array(spare, np.int64)) & ~banned
    stuck = ~options.any(1)
    options[stuck] = (hands.counts[stuck] > 0) & ~banned[stuck]
    row, kind = options.nonzero()
    rest = hands[row]
    # A hand that keeps its tiles throws one from the padding column.
    rest.counts[:, 35] = kind == 35
    rest.discard(kind, reds[row])
    ahead = prospects(rest, row)
    is_open = rest.runs.any(1) | ((rest.sets > 0) & (rest.sets < CallType.ANKAN)).any(1)
    merit = (
        np.log1p(ahead["acceptance"] + 2 * is_open * ahead["live_with_yaku"])
        - 9 * ahead["shanten"]
        - is_open * np.minimum(ahead["to_open_yaku"], 4)
        - ahead["furiten"] * (ahead["shanten"] == 0)
        + 0.3 * (ahead["dora"] + ahead["yaku_han"])
        - loss[row, kind] / 5000
    )
    order = np.lexsort((-merit, row))
    best = order[np.flatnonzero(np.diff(row, prepend=-1))]
    return {name: values[best] for name, values in ahead.items()}, kind[best]


def _upgrades(hands: Holdings, live_now: Array) -> Array:
    """Unseen tiles whose draw would let each tenpai hand wait on at least two more."""
    totals = np.zeros(len(live_now))
    for row, (concealed, unseen) in enumerate(
        zip(hands.counts, hands.unseen.tolist(), strict=True)
    ):
        counts = bytearray(concealed[:34])
        nearby = (concealed[WINDOW[:34, 2:7]].any(1) & (hands.unseen[row, :34] > 0)).nonzero()[0]
        for kind in nearby.tolist():
            counts[kind] += 1
            shanten, spare = spare_kinds(counts)
            changes = kinds_in(spare & ~(1 << kind)) if shanten == 0 else []
            waits = (kinds_in(acceptance_without(counts, each)[1]) for each in changes)
            if any(sum(unseen[wait] for wait in each) >= live_now[row] + 2 for each in waits):
                totals[row] += unseen[kind]
            counts[kind] -= 1
    return totals
