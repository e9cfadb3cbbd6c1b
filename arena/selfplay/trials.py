"""Measures what moves cost: several moves of one position, each played out on the same wall."""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

import numpy as np

from machiyomi.agent.interface import Agent
from machiyomi.agent.listing import Entry
from machiyomi.agent.lockstep import Seating, play_together
from machiyomi.agent.policy import PolicyAgent
from machiyomi.agent.stakes import PLACE
from machiyomi.agent.valuation import Estimates, Values
from machiyomi.agent.value_agent import ValueAgent, best_first
from machiyomi.arena.selfplay.rollouts import Rollout, placements_after, roll_out
from machiyomi.features.arrays import Array
from machiyomi.features.inputs.candidates import Action
from machiyomi.game.engine import Engine, HandEngine
from machiyomi.game.events import Move, NoWin, Pass, Riichi, Win

_RIICHI_RATE, _CALL_RATE, _THREAT_RATE, _DISCARD_RATE = 0.5, 0.11, 0.09, 0.05
"""The shares of decisions that are played out, highest where decisions are rare."""
_HORIZON = 15
"""Tiles drawn, or about four turns, before the networks value a roll-out."""


class Trials(NamedTuple):
    """A row for each move that was played out. A position's rows are together."""

    game: Array
    position: Array
    situation: Array
    terms: Array
    """Those of its cost, which do not depend on the weights."""
    stake: Array
    shanten: Array
    win: Array
    risk: Array
    thin_riichi: Array
    """On two live tiles or fewer."""
    furiten: Array
    yakuless_call: Array
    """No yaku is on the hand's quickest way to a win."""
    placement: Array
    """The seat's expected placement once the hand was over."""
    early: Array
    """The same at its first choice past the horizon, if it had one. It is far less noisy."""


def try_moves(agent: ValueAgent, seeds: Sequence[int]) -> Trials:
    """The policy plays a game for each seed, and then plays out a few moves of some decisions."""
    policy, randoms, taken = PolicyAgent(agent.forecaster.models), list(map(Random, seeds)), []

    def take(_: Agent, batch: Sequence[tuple[Seating[Engine], int]], __: Sequence[Move]) -> None:
        for seating, seat in batch:
            if randoms[seating.tag].random() < _rate(seating.hand, seat):
                taken.append((seating.tag, seat, seating.hand.copy()))

    games = (Seating(Engine(seed), [policy] * 4, game) for game, seed in enumerate(seeds))
    list(play_together(games, watch=take))
    taken.sort(key=lambda each: each[0])
    decisions = [(hand.seats[seat], hand.moves[seat]) for _, seat, hand in taken]
    estimates = agent.estimate(decisions)
    values, rare = agent.value(decisions, estimates), _rare_moves(estimates)
    is_rare, rows, rollouts = np.any(rare, 0), [], []
    for (game, seat, hand), entries in zip(taken, best_first(decisions, values), strict=True):
        shuffle = randoms[game].getrandbits(64)
        for entry in _picked(list(entries), values, is_rare, randoms[game]):
            rows.append(entry.row)
            rollouts.append(Rollout(hand, seat, entry.move, shuffle, entry.discard))
    position = values.decision[rows]
    placement, early = _played_out(agent, policy, rollouts)
    thin_riichi, furiten, yakuless_call = (each[rows] for each in rare)
    return Trials(
        game=np.array([seeds[game] for game, _, _ in taken])[position],
        position=position,
        situation=estimates.situation[rows],
        terms=estimates.terms()[rows],
        stake=estimates.stake[rows, PLACE],
        shanten=estimates.forecast.candidates.column("shanten")[rows],
        win=values.win[rows],
        risk=values.risk[rows],
        thin_riichi=thin_riichi,
        furiten=furiten,
        yakuless_call=yakuless_call,
        placement=placement,
        early=early,
    )


def joined(parts: Sequence[Trials]) -> Trials:
    starts = np.cumsum([0, *(part.position.max() + 1 for part in parts[:-1])])
    moved = [p._replace(position=p.position + n) for p, n in zip(parts, starts, strict=True)]
    return Trials(*map(np.concatenate, zip(*moved, strict=True)))


def _rare_moves(estimates: Estimates) -> list[Array]:
    """`Trials.thin_riichi`, `furiten` and `yakuless_call`."""
    found = estimates.forecast.candidates
    shanten, far_from_yaku = found.column("shanten"), found.column("to_open_yaku")
    wins_nothing = (found.column("live_tsumo") == 0) & (found.column("acceptance") > 0)
    yakuless = np.where(shanten == 0, wins_nothing, far_from_yaku > shanten + 1)
    return [
        (found.action == Action.RIICHI) & (found.column("acceptance") <= 2),
        (shanten == 0) & (found.column("furiten") > 0),
        (found.action <= Action.PON) & yakuless,
    ]


def _played_out(
    agent: ValueAgent, policy: PolicyAgent, rollouts: Sequence[Rollout]
) -> tuple[Array, Array]:
    """`Trials.placement` and `Trials.early`."""
    early = np.full(len(rollouts), np.nan)

    def value(_: Agent, batch: Sequence[tuple[Seating[HandEngine], int]], __: object) -> None:
        due = {
            each.tag: (each.hand.seats[seat], each.hand.moves[seat])
            for each, seat in batch
            if seat == rollouts[each.tag].seat
            and rollouts[each.tag].position.table.tiles_left - each.hand.table.tiles_left
            >= _HORIZON
            and np.isnan(early[each.tag])
        }
        if due:
            early[list(due)] = agent.expectations(list(due.values()))[:, PLACE]

    endings = roll_out(policy, rollouts, watch=value)
    final = placements_after(agent.placement, endings, [each.seat for each in rollouts])
    return final, np.where(np.isnan(early), final, early)


def _rate(hand: HandEngine, seat: int) -> float:
    types = set(map(type, hand.moves[seat]))
    if len(hand.moves[seat]) == 1 or types & {Win, NoWin} or hand.table.declaring == seat:
        return 0
    if Riichi in types or Pass in types:
        return _RIICHI_RATE if Riichi in types else _CALL_RATE
    return _THREAT_RATE if any(hand.table.riichi) else _DISCARD_RATE


def _picked(entries: list[Entry], values: Values, is_rare: Array, random: Random) -> list[Entry]:
    """The best move, a plausible rival, and another: near-ties and blunders both need a price."""
    best, *others = (entry for entry in entries if entry.part > 0.5)
    # Where there is a riichi or a call to choose, the rival is on the other side of that choice.
    rivals = [each for each in others if type(each.move) is not type(best.move)] or others
    if not rivals:
        return [best]
    (rival,) = random.choices(rivals, [values.chance[each.row] ** 0.7 + 1e-9 for each in rivals])
    others.remove(rival)
    others = [each for each in others if is_rare[each.row]] or others
    return [best, rival, *random.sample(others, min(len(others), 1))]
