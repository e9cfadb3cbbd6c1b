"""Inputs of the move networks: a row for each candidate, and facts and planes for its decision.

Only `habits` tell which tile was drawn, so the same tiles at the same table get the same values.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from machiyomi.features.arrays import (
    EYE,
    FROM_EDGE,
    IS_HONOUR,
    KIND,
    RANK,
    WIDTH,
    WINDOW,
    Array,
    as_columns,
    by_suit,
    group_starts,
    mask_bits,
)
from machiyomi.features.inputs.candidates import (
    AFTER,
    Action,
    Candidates,
    LegalMoves,
    candidates,
    legal_moves,
)
from machiyomi.features.inputs.context import context
from machiyomi.features.inputs.habits import habits
from machiyomi.features.inputs.positions import Positions, value_honours
from machiyomi.features.inputs.risks import Risks
from machiyomi.game.engine import HandEngine
from machiyomi.game.rules import Rules
from machiyomi.game.tiles import EAST

_SCALES = {
    "acceptance": 20,
    "accepted_orphans": 10,
    "accepted_kinds": 6,
    "width_ahead": 10,
    "upgrades": 15,
    "gain": 8,
    "live_ron": 6,
    "live_tsumo": 6,
    "melds": 2,
    **dict.fromkeys(
        ("furiten", "open", "in_riichi", "looked_ahead", "good_ahead", "yaku_ahead"), 1
    ),
    **{name: 1 for name in AFTER if name.startswith("size")},
}
_SCALE = np.array([1 / _SCALES.get(name, 4) for name in AFTER], np.float32)
_COMPARED = ("acceptance", "width_ahead", "gain", "han_ahead", "dora", "ron_value", "live_ron")
_AWAY = {
    offset: np.where((RANK >= 0) & (abs(RANK + offset - 4) <= 4), np.arange(WIDTH) + offset, 35)
    for offset in range(-3, 4)
}
"""For each kind, the kind that many ranks away; off the suit's end, a padding column."""
_KIND = np.append(KIND, 35)
"""Of a tile, and the padding column for -1."""
_CLASSES = np.column_stack([n == FROM_EDGE for n in range(5)] + [IS_HONOUR, np.arange(WIDTH) > 30])
_CLASS_NAMES = (*(f"from_edge_{n}" for n in range(5)), "honour", "dragon")


class MoveInputs(NamedTuple):
    after: Array
    """(candidates, columns): the hand that the move leaves."""
    move: Array
    """(candidates, columns): the move itself, its tiles' neighbours, and how it compares."""
    facts: Array
    """(decisions, columns)"""
    planes: Array
    """(decisions, 36, planes)"""
    decision: Array
    suit: Array
    """(candidates,): of the tile called, or else discarded."""
    habits: Array
    """(candidates, columns): for the preference alone."""


class Expansion(NamedTuple):
    inputs: MoveInputs
    candidates: Candidates
    order: Array
    """(decisions, 3): the opponents, 0 for right, as inputs and outputs order them."""
    opponents: dict[str, Array]
    """(decisions, 3, 36), in that order: what is known of each, by kind."""
    names: dict[str, list[str]]
    """The columns of each input."""


def move_inputs(positions: Positions, legal: LegalMoves, risks: Risks, sees: Array) -> Expansion:
    """`risks` are the LSTM's alone. Where `sees` is False, no opponent's action is given."""
    found, blind = candidates(positions, legal), ~sees
    risks = Risks(
        *(np.where(_spread(blind, x), 0, x) for x in (risks.tenpai, risks.ron, risks.value))
    )
    opponents = _opponents(positions, risks, sees)
    planes = _planes(positions, opponents)
    after = _after(found, opponents)
    move, near = _move(positions, legal, found, opponents, planes)
    facts = _facts(positions, legal, risks, sees)
    kind = np.where(found.called < 0, _KIND[found.discard], found.called)
    history = habits(positions, found, planes["safe_0"], sees)
    inputs = MoveInputs(
        np.concatenate([np.minimum(found.after * _SCALE, 5), as_columns(after.values())], 1),
        np.concatenate([as_columns(move.values()), *near.values()], 1, dtype=np.float32),
        as_columns(facts.values()),
        as_columns(planes.values()),
        found.decision,
        kind // 9,
        as_columns(history.values()),
    )
    names = {
        "after": [*AFTER, *after],
        "move": [*move, *(name for names in near for name in names)],
        "facts": list(facts),
        "planes": list(planes),
        "decision": [],
        "suit": [],
        "habits": list(history),
    }
    return Expansion(inputs, found, risks.by_threat[1], opponents, names)


def _spread(flags: Array, like: Array) -> Array:
    return flags.reshape(-1, *[1] * (like.ndim - 1))


def _opponents(positions: Positions, risks: Risks, sees: Array) -> dict[str, Array]:
    """Arrays of (decisions, 3, 36), the most threatening opponent first."""
    public, (row, side), shown = positions.public, risks.by_threat, sees[:, None, None]
    safe = mask_bits(positions.safe[row, side]) & shown
    unseen = positions.unseen.astype(np.float32)[:, None]
    away = {offset: unseen[..., _AWAY[offset]] for offset in (-2, -1, 1, 2)}
    sides = away[1] * away[2] * ~safe[..., _AWAY[3]] + away[-1] * away[-2] * ~safe[..., _AWAY[-3]]
    others = away[-1] * away[1] / 4 + unseen * unseen / 2
    exposed = ~safe & shown
    first, last = public.first_turn[row, side + 1], public.tedashi_turn[row, side + 1]
    ron = risks.ron[row, side] * (exposed & (sides + others > 0))
    return {
        "safe": safe,
        "side_shapes": np.sqrt(sides * exposed) / 4,
        "other_shapes": np.sqrt(others * exposed) / 3,
        "if_tenpai": np.sqrt(10 * ron / np.maximum(risks.tenpai[row, side], 1e-9)[..., None]),
        "loss": ron * (risks.value[row, side][..., None] / 500),
        "early": ((first > 0) & shown) * np.exp(first / np.float32(-6)),
        "late_tedashi": ((last > 0) & shown)
        * np.exp((last - last.max(2, keepdims=True)) / np.float32(3)),
        "melded": public.melded[row, side + 1] * shown / np.float32(3),
        "seat_wind": EYE[EAST + (positions.seat - positions.dealer + side.T + 1).T % 4],
    }


def _planes(positions: Positions, opponents: dict[str, Array]) -> dict[str, Array]:
    public, counts = positions.public, positions.counts
    return {
        **{f"holds_{copies + 1}": counts > copies for copies in range(3)},
        "unseen": positions.unseen / 4,
        "dora": public.dora + positions.reds,
        "own_river": public.discards[:, 0] > 0,
        "early_discards": opponents["early"].sum(1),
        "loss": np.sqrt(opponents["loss"].sum(1)),
        "safe_0": opponents["safe"][:, 0],
        "late_tedashi_0": opponents["late_tedashi"][:, 0],
        "own_melds": public.melded[:, 0] / 3,
        "others_melds": opponents["melded"].sum(1),
        "value_honour": value_honours((positions.seat - positions.dealer) % 4, positions.round),
    }


def _after(found: Candidates, opponents: dict[str, Array]) -> dict[str, Array]:
    """Besides `AFTER`: what the hand has left to fold with, and whose turn it is."""
    counts, loss = found.counts.astype(np.float32), opponents["loss"].sum(1)
    by_kind = {
        "safe_tiles": loss < 0.04,
        "fairly_safe_tiles": loss < 0.3,
        "held_loss": np.sqrt(loss) / 3,
        **{f"safe_tiles_{n}": opponents["if_tenpai"][:, n] < 0.25 for n in range(3)},
        "safe_against_all": opponents["if_tenpai"].max(1) < 0.3,
    }
    weights = np.stack(list(by_kind.values()), 1, dtype="f4")[found.decision]
    held = np.einsum("ck,cwk->cw", counts, weights)
    shanten = found.after[:, 0]
    return {
        **dict(zip(by_kind, np.sqrt(held.T) / 2, strict=True)),
        **{f"shanten_{n}": shanten == n for n in range(4)},
        "log_acceptance": np.log1p(found.after[:, 1]) / 3,
        "no_open_yaku": found.after[:, AFTER.index("to_open_yaku")] > shanten + 2,
        "kan": (found.action >= Action.DAIMINKAN) & (found.action <= Action.ANKAN),
        "just_discarded": found.discard >= 0,
        "declares": found.action == Action.RIICHI,
    }


def _move(
    positions: Positions,
    legal: LegalMoves,
    found: Candidates,
    opponents: dict[str, Array],
    planes: dict[str, Array],
) -> tuple[dict[str, Array], dict[tuple[str, ...], Array]]:
    """Named columns, and blocks of columns that are gathered at once."""
    row, kind, shanten = found.decision, _KIND[found.discard], found.after[:, 0]
    first = group_starts(row)
    setback = shanten - np.minimum.reduceat(shanten, first)[row]
    compared = found.after[:, [AFTER.index(name) for name in _COMPARED]]
    best = [np.maximum.reduceat(compared * (setback == n)[:, None], first)[row] for n in (0, 1)]
    shortfall = np.where(setback[:, None], best[1], best[0]) - compared
    loss = np.where(found.discard < 0, 0, planes["loss"][row, kind])
    least_loss = np.minimum.reduceat(np.where(found.discard < 0, 9, loss), first)[row]
    # A pass is the last candidate, and describes the hand as it is.
    as_is = found.after[np.append(first[1:], len(row))[row] - 1] * (legal.offered >= 0)[row, None]
    change = (found.after - as_is) * (found.called >= 0)[:, None] * (legal.offered >= 0)[row, None]
    called = np.where(found.called < 0, 35, found.called)
    columns = {
        **{action.name.lower(): found.action == action for action in list(Action)[3:]},
        "chi": found.action < Action.PON,
        "two_sided": ((found.action == Action.CHI_LOW) & (RANK[called] < 6))
        | ((found.action == Action.CHI_HIGH) & (RANK[called] > 2)),
        "setback": setback,
        "widest": shortfall[:, 0] == 0,
        "share_of_widest": compared[:, 0] / np.maximum(compared[:, 0] + shortfall[:, 0].clip(0), 1),
        **{f"less_{name}": np.tanh(shortfall[:, n] / 3) for n, name in enumerate(_COMPARED)},
        "dora_lost": np.maximum.reduceat(compared[:, 4], first)[row] - compared[:, 4],
        "red": found.discard >= 34,
        "added_loss": np.maximum(loss - least_loss, 0),
        "same_suit": by_suit(positions.counts).sum(2)[row, kind // 9] / 6,
        "value_honour": planes["value_honour"][row, kind],
        "others_melds": planes["others_melds"][row, kind],
        "high_rank": RANK[kind] > 4,
        **{f"suit_{n}": kind // 9 == n for n in (0, 1)},
        **{f"dragon_{n}": kind == 31 + n for n in (0, 1)},
        "shanten_change": change[:, 0],
        "acceptance_change": change[:, 1] / 20,
        "called_value_honour": planes["value_honour"][row, called],
        "called_dora": planes["dora"][row, called] + (legal.offered[row] >= 34) * (called < 35),
        "called_unseen": planes["unseen"][row, called],
        "called_held": positions.counts[row, called] / 2,
    }
    windowed = list(planes)[:10]
    read = ("safe", "side_shapes", "other_shapes", "if_tenpai", "early", "seat_wind")
    window = np.stack([planes[name] for name in windowed], 2, dtype="f4")
    threats = np.stack([opponents[name] for name in read], 3, dtype="f4").swapaxes(1, 2)
    return columns, {
        _window_names(tuple(windowed)): window[row[:, None], WINDOW[kind]].reshape(len(row), -1),
        tuple(f"{name}_{n}" for n in range(3) for name in read): threats[row, kind].reshape(
            len(row), -1
        ),
        _CLASS_NAMES: _CLASSES[kind] & (kind < 35)[:, None],
    }


@cache
def _window_names(planes: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(f"{name}{offset:+}" for offset in range(-4, 5) for name in planes)


def _facts(positions: Positions, legal: LegalMoves, risks: Risks, sees: Array) -> dict[str, Array]:
    public, (row, side), shown = positions.public, risks.by_threat, sees[:, None]
    seats, them = (positions.seat[:, None] + side + 1) % 4, (row, side + 1)
    own = positions.scores[row, positions.seat[:, None]]
    gaps = positions.scores[row, seats] - own + (positions.seat[:, None] - seats)
    riichi = (public.riichi_turn[them] > 0) & shown
    rounds_left = np.maximum(4 * positions.winds - 1 - positions.round, 0)
    ordered = np.sort(gaps, 1)
    by_opponent = {
        "riichi": riichi,
        "ippatsu": riichi & (public.riichi_turn[them] == public.turns[them]),
        "melds": public.melds[them] * shown / 2,
        "melded_dora": (
            (public.melded[them] * public.dora[:, None]).sum(2) + public.red_melded[them].sum(2)
        )
        * shown
        / 3,
        "value": risks.value[row, side] / 6000,
        "deals": seats == positions.dealer[:, None],
        "on_the_right": side == 0,
        "on_the_left": side == 2,
        "gap": np.tanh(gaps / 12000),
        "discarder": legal.source[:, None] == side + 1,
        **{
            f"late_gap_{scale}": np.tanh(ordered / scale) / (1 + rounds_left[:, None])
            for scale in (2000, 6000, 15000)
        },
    }
    return {
        **context(positions, risks),
        **{f"{name}_{n}": values[:, n] for name, values in by_opponent.items() for n in range(3)},
        "east_game": positions.winds == 1,
        "deals_to_come": (positions.seat - positions.dealer) % 4 <= rounds_left,
        "offered": legal.offered >= 0,
        "after_call": (legal.offered < 0) & (positions.drawn < 0),
        "first_turn": public.turns[:, 0] == 0,
        **{f"draws_left_{n}": (positions.tiles_left + legal.source) // 4 == n for n in range(3)},
        "last_tile_is_own": (positions.tiles_left + legal.source) % 4 == 0,
        "dora_unseen": (positions.unseen * public.dora).sum(1) / 4,
        "lowest_score": np.exp(positions.scores.min(1) / -5000),
    }


@cache
def any_decision() -> tuple[Positions, LegalMoves, Expansion]:
    """To read the names of the inputs off."""
    seat = HandEngine(range(136), 0, 0, 0, (25_000,) * 4, Rules()).seats[0]
    positions, legal = Positions.of(seat), legal_moves([(seat, seat.legal_moves())])
    return positions, legal, move_inputs(positions, legal, Risks.none(1), np.ones(1, bool))


def input_names() -> dict[str, list[str]]:
    return any_decision()[2].names
