"""The move networks of feature version 3, in one graph: policy, habits and outcomes."""

from collections.abc import Mapping
from typing import NamedTuple

import torch
from torch import Tensor, nn

from machiyomi.features.endings import SIZES, TENPAI_IN_DRAW

DRAW_TENPAI, DRAW_NOTEN, ABORTED = 16, 17, 18
"""Classes of `Heads.ending`, after the sixteen pairs of winner and source."""
_WIDE, _NARROW, _SUIT = 160, 128, 48
_OWN_TSUMO = 4


class Heads(NamedTuple):
    """Logits. Seat 0 is the decider."""

    ending: Tensor
    size: Tensor
    """(rows, 5, SIZES): of a win by each seat, and last of the decider's tsumo."""
    tenpai: Tensor
    """(rows, 3): of each opponent at an exhaustive draw."""
    stick: Tensor


class MovePolicy(nn.Module):
    """Imitates the players. A candidate sees its own suit, the table, and its rivals' mean."""

    def __init__(self, widths: Mapping[str, int]) -> None:
        super().__init__()
        self.suit = nn.Linear(9 * widths["planes"], 2 * _SUIT)
        self.suit_hidden = nn.Linear(2 * _SUIT, _SUIT)
        self.honours = nn.Linear(9 * widths["planes"], _SUIT)
        self.table = nn.Linear(widths["facts"] + 2 * _SUIT, _WIDE)
        self.from_table = nn.Linear(_WIDE, _WIDE)
        self.from_suit = nn.Linear(_SUIT, _WIDE, bias=False)
        self.after = nn.Linear(widths["after"], _WIDE, bias=False)
        self.move = nn.Linear(widths["move"], _WIDE, bias=False)
        self.rivals = nn.Linear(2 * _WIDE, _NARROW)
        self.from_rivals = nn.Linear(_NARROW, _NARROW)
        self.hidden = nn.Linear(_WIDE, _NARROW, bias=False)
        self.last = nn.Linear(_NARROW, _NARROW // 2)
        self.score = nn.Linear(_NARROW // 2, 1, bias=False)

    def forward(
        self,
        after: Tensor,
        move: Tensor,
        facts: Tensor,
        planes: Tensor,
        decision: Tensor,
        suit: Tensor,
    ) -> tuple[Tensor, Tensor]:
        """The logits, and the layer before them."""
        by_suit = planes.reshape(planes.shape[0], 4, -1)
        numbers = self.suit_hidden(self.suit(by_suit[:, :3]).relu()).relu()
        honours = self.honours(by_suit[:, 3]).relu()
        table = self.table(torch.cat([facts, numbers.sum(1), honours], 1)).relu()
        suits = self.from_suit(torch.cat([numbers, honours[:, None]], 1))
        shared = (suits + self.from_table(table)[:, None]).flatten(0, 1)
        each = shared.index_select(0, 4 * decision + suit)
        each = each.addmm(after, self.after.weight.T).addmm(move, self.move.weight.T).relu()
        pooled = torch.zeros_like(table).scatter_add(0, decision[:, None].expand_as(each), each)
        rivals = self.from_rivals(self.rivals(torch.cat([pooled / 10, table], 1)).relu())
        each = rivals.index_select(0, decision).addmm(each, self.hidden.weight.T).relu()
        each = self.last(each).relu()
        return self.score(each)[:, 0], each


class Habits(nn.Module):
    """Corrects the policy's logits for what the player drew and lately threw."""

    def __init__(self, widths: Mapping[str, int]) -> None:
        super().__init__()
        self.own = nn.Linear(_NARROW // 2 + widths["habits"] + 2, _NARROW // 2)
        self.drawn = nn.Linear(_NARROW // 2 + 2, _NARROW // 2, bias=False)
        self.last = nn.Linear(_NARROW // 2, _NARROW // 4)
        self.score = nn.Linear(_NARROW // 4, 1, bias=False)

    def forward(
        self, logits: Tensor, hidden: Tensor, habits: Tensor, decision: Tensor, facts: Tensor
    ) -> Tensor:
        # The policy must stay right without the habits, so it is not corrected through its logits.
        logits, rows = logits.detach(), decision[:, None]
        odds = logits[:, None].clamp(-80, 80).exp()
        chance = odds / torch.zeros_like(facts[:, :1]).scatter_add(0, rows, odds)[decision]
        known = torch.cat([hidden, 2 * chance, (chance + 1e-4).log() / 2], 1)
        drawn = self.drawn(
            (facts[:, :1] * torch.zeros_like(known[:1])).scatter_add(
                0, rows.expand_as(known), known * habits[:, :1]
            )
        )
        each = self.own(torch.cat([known, 2 * habits], 1)) + drawn.index_select(0, decision)
        corrected: Tensor = logits + self.score(self.last(each.relu()).relu())[:, 0]
        return corrected


class Outcomes(nn.Module):
    """How the hand ends. It sees the hand that a move leaves and not the move: players seldom
    make a bad one, but the hand that it leaves is one that a good move leaves elsewhere."""

    def __init__(self, widths: Mapping[str, int]) -> None:
        super().__init__()
        self.facts = nn.Linear(widths["facts"], _NARROW)
        self.after = nn.Linear(widths["after"], _NARROW, bias=False)
        self.hidden = nn.Linear(_NARROW, _NARROW)
        self.last = nn.Linear(_NARROW, _NARROW // 2)
        self.sizes = [ABORTED + 1, 5 * len(SIZES), 3, 1]
        self.heads = nn.Linear(_NARROW // 2, sum(self.sizes))

    def forward(self, after: Tensor, facts: Tensor, decision: Tensor) -> Heads:
        each = (self.after(after) + self.facts(facts).index_select(0, decision)).relu()
        each = self.last(each + self.hidden(each).relu()).relu()
        ending, size, tenpai, stick = self.heads(each).split(self.sizes, 1)
        return Heads(ending, size.reshape(-1, 5, len(SIZES)), tenpai, stick[:, 0])


class Moves(nn.Module):
    def __init__(self, widths: Mapping[str, int]) -> None:
        super().__init__()
        self.policy, self.outcomes = MovePolicy(widths), Outcomes(widths)
        self.habits = Habits(widths)

    def forward(
        self,
        after: Tensor,
        move: Tensor,
        facts: Tensor,
        planes: Tensor,
        decision: Tensor,
        suit: Tensor,
        habits: Tensor,
    ) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """What `Forecast` holds, but with logits in place of its first two chances."""
        heads = self.outcomes(after, facts, decision)
        ending, sizes = heads.ending.softmax(1), heads.size.softmax(2)
        size_of = torch.tensor([_OWN_TSUMO, *(pair // 4 for pair in range(1, 16))])
        wins = ending[:, :16, None] * sizes.index_select(1, size_of.to(after.device))
        flags = after.new_tensor(TENPAI_IN_DRAW[::2, 1:].T)
        others = (heads.tenpai @ flags).softmax(1)
        own = torch.stack([ending[:, DRAW_NOTEN], ending[:, DRAW_TENPAI]], 1)
        draws = others[:, :, None] * own[:, None]
        endings = torch.cat([wins.flatten(1), draws.flatten(1), ending[:, ABORTED:]], 1)
        logits, hidden = self.policy(after, move, facts, planes, decision, suit)
        by_habit = self.habits(logits, hidden, habits, decision, facts)
        return logits, by_habit, endings, heads.stick.sigmoid()
