"""A shard's decisions of every kind: what was legal, what was chosen, and what came of it."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from typing import NamedTuple

import numpy as np

from machiyomi.agent.bundle import Models
from machiyomi.agent.opponents import TENPAI, river_risks
from machiyomi.features.arrays import KIND, Array, mask_bits
from machiyomi.features.endings import SIZE_BOUNDS
from machiyomi.features.inputs.candidates import Action, Candidates, LegalMoves
from machiyomi.features.inputs.moves import Expansion, move_inputs
from machiyomi.features.inputs.positions import Positions
from machiyomi.features.tables.shards import Rows, Shard
from machiyomi.game.rules import Rules
from machiyomi.game.scoring.yaku import OPEN_TANYAO
from machiyomi.models.examples import last_discards, readings

REPEAT_WEIGHT = 0.1
"""A dama is seen again every turn, and a riichi once. Counted in full, the repeats would teach
dama to a model that cannot see what the player chose before."""
_BLIND_SHARE = 0.03
"""Of positions without a threat, to be shown as a bot without defence sees every position."""
_TILE_BITS = 1 << np.arange(37)


class Results(NamedTuple):
    """How each decision's hand ended. Of a double ron, the decider's own win comes first."""

    winner: Array
    """-1 for none."""
    source: Array
    size: Array
    exhausted: Array
    tenpai: Array
    """(decisions, 4), after each seat's last discard."""
    riichi: Array
    """The decider declared it at some time."""


@dataclass(frozen=True)
class Decisions:
    """Every array has a row a decision. Choices that the log does not show are left out."""

    positions: Positions
    legal: LegalMoves
    hand: Array
    """Its row in `shard.hands`."""
    action: Array
    called: Array
    discard: Array
    """These three are the choice, as `Candidates` would list it."""
    forced: Array
    repeats: Array
    """It stayed dama on these waits a turn ago, and could declare again."""
    deals_in: Array
    """With this very discard."""

    def chose(self, rows: Array, found: Candidates) -> Array:
        """Which of the candidates of `rows` were chosen. Where the discard after a call is not
        among them, such as a red five beside a plain one, all of that call's stand for it."""
        of = rows[found.decision]
        same_action = (found.action == self.action[of]) & (found.called == self.called[of])
        exact = same_action & (found.discard == self.discard[of])
        is_listed = np.bincount(found.decision, exact, len(rows)) > 0
        chosen: Array = np.where(is_listed[found.decision], exact, same_action)
        return chosen


def decisions(shard: Shard) -> Decisions:
    discards, calls = shard.discards, shard.calls
    keys, call_keys = _keys(shard, discards), _keys(shard, calls)
    own_turn, made = calls["source"] == calls["seat"], calls["choice"] >= 0
    kan_keys, kan_of = np.unique(call_keys[own_turn], return_inverse=True)
    kans = np.zeros(len(kan_keys), np.int64)
    np.add.at(kans, kan_of, 1 << KIND[calls["tile"][own_turn]])
    thrown = np.flatnonzero(discards["online"])
    asked = np.flatnonzero(calls["online"] & ~calls["preempted"] & (~own_turn | made))

    def joined(of_discards: Array | int, of_calls: Array | int) -> Array:
        first = np.broadcast_to(of_discards, len(discards))[thrown]
        return np.concatenate([first, np.broadcast_to(of_calls, len(calls))[asked]], dtype=np.int64)

    parts = shard.positions(discards)[thrown], shard.positions(calls)[asked]
    columns = (np.concatenate([getattr(x, f.name) for x in parts]) for f in fields(Positions)[1:])
    positions, key = Positions(shard.actions, *columns), joined(keys, call_keys)
    hand, offered = key >> 12, joined(-1, np.where(own_turn, -1, calls["tile"]))
    # A seat that is in riichi makes only forced discards from then on.
    since = np.full(4 * len(shard.hands), 1 << 10)
    declared = discards["riichi"]
    since[4 * (keys[declared] >> 12) + discards["seat"][declared]] = discards["step"][declared]
    in_riichi = positions.step > since[4 * hand + positions.seat]
    held = (positions.tiles > 0) & ~mask_bits(positions.banned)[:, KIND[:37]]
    throwable = np.where(in_riichi, 1 << positions.drawn.clip(0), held @ _TILE_BITS)
    game = shard.game_of(shard.hands)[hand]
    legal = LegalMoves(
        discards=throwable * (offered < 0),
        riichi=np.isin(key, _keys(shard, shard.riichi)) & (offered < 0),
        kans=_look_up(kan_keys, kans, key, 0) * (offered < 0),
        offered=offered,
        source=joined(0, (calls["source"] - calls["seat"]) % 4),
        options=joined(0, calls["options"] * ~own_turn),
        swap_calls=np.zeros(len(key), bool),
        rules=OPEN_TANYAO * shard.games["open_tanyao"][game],
        red_fives=shard.games["red_fives"][game],
        stays_furiten=np.zeros(len(key), bool),
    )
    ron = discards.sides("ron") >> KIND[discards["tile"]][:, None] & 1
    is_last = np.diff(keys >> 12, append=-1) != 0
    deals_in = is_last & (shard.hands["outcome"] == "ron")[keys >> 12] & ron.any(1)
    follows = made & (calls["choice"] <= Action.PON)
    after_call = np.where(follows, _look_up(keys, discards["tile"], call_keys + 4, -1), -1)
    then_deals_in = follows & _look_up(keys, deals_in, call_keys + 4, False)
    return Decisions(
        positions,
        legal,
        hand,
        action=joined(Action.DISCARD + declared, np.where(made, calls["choice"], Action.PASS)),
        called=joined(-1, np.where(made, KIND[calls["tile"]], -1)),
        discard=joined(discards["tile"], after_call),
        forced=in_riichi & (legal.kans == 0),
        repeats=joined(_keeps_waits(shard), 0).astype(bool) & legal.riichi,
        deals_in=joined(deals_in, then_deals_in).astype(bool),
    )


def expansions(
    models: Models,
    shard: Shard,
    every: Decisions,
    groups: list[Array],
    random: np.random.Generator | None = None,
) -> Iterator[tuple[Array, Expansion]]:
    """Each group of rows, with the move networks' inputs. Given `random`, a few are blind."""
    read, latest = readings(models, shard), last_discards(shard, every.positions)
    for rows in groups:
        some, reading = every.positions[rows], read[latest[rows]]
        is_quiet = (reading[..., TENPAI].max(1) < 0.01) & ~some.public.riichi_turn[:, 1:].any(1)
        sees = ~is_quiet | (random.random(len(rows)) > _BLIND_SHARE if random else True)
        yield rows, move_inputs(some, every.legal[rows], river_risks(some, reading), sees)


def rules_of(positions: Positions) -> list[Rules]:
    """Games in the tables are taken to end as on Tenhou."""
    by_length = {winds: Rules(winds=winds) for winds in set(positions.winds.tolist())}
    return [by_length[winds] for winds in positions.winds.tolist()]


def results(shard: Shard, hand: Array, seat: Array) -> Results:
    wins, hands, discards = shard.wins, shard.hands, shard.discards
    won, rows = shard.hand_of(wins), np.arange(len(wins))
    win_of = np.full((len(hands), 4), -1)
    win_of[won] = rows[:, None]
    win_of[won, wins["source"]] = win_of[won, wins["seat"]] = rows
    basic = wins["points"] / np.where(wins["seat"] == hands["dealer"][won], 6, 4)
    tenpai = np.zeros((len(hands), 4), bool)
    tenpai[shard.hand_of(discards), discards["seat"]] = discards["shanten"] == 0
    columns = wins["seat"], wins["source"], np.searchsorted(SIZE_BOUNDS, basic)
    winner, source, size = (np.append(each, -1)[win_of[hand, seat]] for each in columns)
    exhausted = np.isin(hands["outcome"], ("exhausted", "nagashi_mangan"))
    riichi = hands.lists("riichi")[1].reshape(-1, 4)[hand, seat]
    return Results(winner, source, size, exhausted[hand], tenpai[hand], riichi)


def final_places(shard: Shard) -> Array:
    """(games, 4): each seat's, from 0; -1 if the log is unfinished."""
    game, scores = shard.games.lists("final_scores")
    places = np.full((len(shard.games), 4), -1)
    places[game[::4]] = (-scores.reshape(-1, 4)).argsort(1, kind="stable").argsort(1)
    return places


def _keys(shard: Shard, rows: Rows) -> Array:
    """One number for the hand, the step and the seat. It ascends in `shard.discards`."""
    keys: Array = shard.hand_of(rows) << 12 | rows["step"].astype(np.int64) << 2 | rows["seat"]
    return keys


def _look_up(keys: Array, values: Array, wanted: Array, missing: int) -> Array:
    places = np.searchsorted(keys, wanted)
    found = np.append(keys, -1)[places] == wanted
    return np.where(found, np.append(values, missing)[places], missing)


def _keeps_waits(shard: Shard) -> Array:
    """For each discard: whether it leaves the waits that the seat's last one left."""
    discards = shard.discards
    order = np.argsort(4 * shard.hand_of(discards) + discards["seat"], kind="stable")
    waits, keeps = discards["waits"][order], np.zeros(len(discards), bool)
    keeps[order[1:]] = (waits[1:] == waits[:-1]) & (waits[1:] != 0)
    return keeps & (discards["turn"] > 0)
