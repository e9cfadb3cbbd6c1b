"""The policy: the chance that a Phoenix player would choose each candidate move.

A small network scores every candidate. Residual blocks then compare the best few, which hold
nearly all of the chance, and correct their scores. That halves the cost of learning and of play.
"""

from collections.abc import Mapping
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import layer_norm, silu

from machiyomi.features.inputs.candidates import MOST_CANDIDATES
from machiyomi.models.networks.player import PLAYER_INPUTS, STRONG_RATING, YEAR, scaled

SHORTLIST = 4
_NARROW = 64
_ABSENT = -1e4


class Logits(NamedTuple):
    """A row a candidate."""

    first: Tensor
    """The small network's, which pick the shortlist."""
    policy: Tensor
    by_habit: Tensor
    """The policy's, corrected for what the player drew and lately threw."""


class Gated(nn.Module):
    """A SwiGLU layer that starts at zero, to be added to its input."""

    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.gate, self.up = nn.Linear(width, hidden), nn.Linear(width, hidden, bias=False)
        self.down = nn.Linear(hidden, width, bias=False)
        nn.init.zeros_(self.down.weight)

    def forward(self, rows: Tensor) -> Tensor:
        change: Tensor = self.down(silu(self.gate(rows)) * self.up(rows))
        return change


class Block(nn.Module):
    """The suits read the table, the table reads them and the moves, and each move reads its suit
    and the table."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.width = width
        self.table_to_suit = nn.Linear(width, width, bias=False)
        self.to_table = nn.Linear(4 * width, width, bias=False)
        self.suit_to_move = nn.Linear(width, width, bias=False)
        self.table_to_move = nn.Linear(width, width, bias=False)
        self.suits, self.table = Gated(width, width // 2), Gated(width, width)
        self.moves = Gated(width, 3 * width // 2)

    def forward(
        self, moves: Tensor, suits: Tensor, table: Tensor, in_suit: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """`in_suit` is (decisions, SHORTLIST, 4): one-hot, the suit of each move."""
        each, whole = self._norm(moves), self._norm(table)
        suits = suits + self.suits(self._norm(suits) + self.table_to_suit(whole)[:, None])
        read = self._norm(suits)
        numbers, honours = torch.split(read, [3, 1], 1)
        favourite, rivals = torch.split(each, [1, SHORTLIST - 1], 1)
        parts = [part.mean(1) for part in (favourite, rivals, numbers, honours)]
        table = table + self.table(whole + self.to_table(torch.cat(parts, 1)))
        shared = self.suit_to_move(in_suit @ read) + self.table_to_move(self._norm(table))[:, None]
        return moves + self.moves(each + shared), suits, table

    def _norm(self, rows: Tensor) -> Tensor:
        return layer_norm(rows, [self.width])


class Habits(nn.Module):
    """Corrects the shortlist's logits for what the player drew and lately threw."""

    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.own = nn.Linear(_NARROW + 2 + inputs, _NARROW)
        self.drawn = nn.Linear(_NARROW + 2, _NARROW, bias=False)
        self.last = nn.Linear(_NARROW, _NARROW // 2)
        self.score = nn.Linear(_NARROW // 2, 1, bias=False)

    def forward(self, logits: Tensor, hidden: Tensor, habits: Tensor) -> Tensor:
        chance = logits.softmax(1)[..., None]
        known = torch.cat([hidden, 2 * chance, (chance + 1e-4).log() / 2], 2)
        drawn = self.drawn((known * habits[..., :1]).sum(1, keepdim=True))
        each = silu(self.own(torch.cat([known, 2 * habits], 2)) + drawn)
        correction: Tensor = self.score(silu(self.last(each)))[..., 0]
        return correction


class Policy(nn.Module):
    imitated: Tensor

    def __init__(self, widths: Mapping[str, int], width: int, depth: int) -> None:
        super().__init__()
        self.width = width
        self.numbers = nn.Linear(9 * widths["planes"], width)
        self.honours = nn.Linear(9 * widths["planes"], width)
        self.facts = nn.Linear(widths["facts"], width)
        self.player = nn.Linear(PLAYER_INPUTS, width, bias=False)
        self.after = nn.Linear(widths["after"], width)
        self.move = nn.Linear(widths["move"], width, bias=False)
        self.suit_to_move = nn.Linear(width, width, bias=False)
        self.table_to_move = nn.Linear(width, width, bias=False)
        self.first_hidden = nn.Linear(width, _NARROW)
        self.first_score = nn.Linear(_NARROW, 1, bias=False)
        self.from_first = nn.Linear(_NARROW + 1, width, bias=False)
        self.blocks = nn.ModuleList(Block(width) for _ in range(depth))
        self.last = nn.Linear(width, _NARROW)
        self.score = nn.Linear(_NARROW, 1)
        self.habits = Habits(widths["habits"])
        self.register_buffer("imitated", torch.tensor([[YEAR, STRONG_RATING]]))

    def forward(
        self,
        after: Tensor,
        move: Tensor,
        facts: Tensor,
        planes: Tensor,
        decision: Tensor,
        suit: Tensor,
        habits: Tensor,
    ) -> tuple[Tensor, Tensor]:
        found = self.logits(after, move, facts, planes, decision, suit, habits, self.imitated)
        return found.policy, found.by_habit

    def logits(
        self,
        after: Tensor,
        move: Tensor,
        facts: Tensor,
        planes: Tensor,
        decision: Tensor,
        suit: Tensor,
        habits: Tensor,
        player: Tensor,
    ) -> Logits:
        """`player` holds each decider's year and rating."""
        by_suit = planes.reshape(planes.shape[0], 4, 9 * planes.shape[2])
        suits = torch.cat([self.numbers(by_suit[:, :3]), self.honours(by_suit[:, 3:])], 1)
        table = self.facts(facts) + self.player(scaled(player))
        shared = self.suit_to_move(silu(suits)) + self.table_to_move(silu(table))[:, None]
        every = shared.flatten(0, 1).index_select(0, 4 * decision + suit)
        every = every + self.after(after) + self.move(move)
        glance = silu(self.first_hidden(silu(every)))
        first = self.first_score(glance)[:, 0].float()

        rows, best = _shortlist(first.detach(), decision, facts)
        is_real = best > _ABSENT

        def listed(values: Tensor) -> Tensor:
            return values.index_select(0, rows.flatten()).reshape(-1, SHORTLIST, values.shape[1])

        behind = (best - best[:, :1]).clamp(min=-12)[..., None] / 4
        moves = listed(every) + self.from_first(torch.cat([listed(glance), behind], 2))
        in_suit = (listed(suit[:, None]) == torch.arange(4, device=suit.device)).to(moves.dtype)
        for block in self.blocks:
            moves, suits, table = block(moves, suits, table, in_suit)
        hidden = silu(self.last(layer_norm(moves, [self.width])))
        correction = self.score(hidden)[..., 0].float() * is_real
        policy = first.scatter_add(0, rows.flatten(), correction.flatten())
        # The policy must stay right without the habits, so it is not corrected through its logits.
        habit = self.habits(best + correction.detach(), hidden, listed(habits)).float() * is_real
        return Logits(
            first, policy, policy.detach().scatter_add(0, rows.flatten(), habit.flatten())
        )


def _shortlist(logits: Tensor, decision: Tensor, facts: Tensor) -> tuple[Tensor, Tensor]:
    """(decisions, SHORTLIST): the rows of the likeliest candidates, and their logits.

    A decision with too few repeats its favourite, with the logit `_ABSENT`.
    """
    counts = decision.new_zeros(facts.shape[0]).scatter_add(0, decision, torch.ones_like(decision))
    starts = (counts.cumsum(0) - counts)[:, None]
    places, last = torch.arange(MOST_CANDIDATES, device=decision.device), logits.shape[0] - 1
    rows = (starts + places).clamp(max=last)
    best, place = torch.where(places < counts[:, None], logits[rows], _ABSENT).topk(SHORTLIST)
    return rows.gather(1, torch.where(best > _ABSENT, place, place[:, :1])), best
