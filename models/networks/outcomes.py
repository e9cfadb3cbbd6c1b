"""The outcome network: how the hand ends after a move.

Of the seat's own wins it learns only what the solo chances leave out: how much the other three
shorten the hand, how often they deal in, and what ura dora and calls do to its value.
"""

from collections.abc import Mapping
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import layer_norm, softplus

from machiyomi.features.endings import SIZE_BOUNDS, SIZES, TENPAI_IN_DRAW
from machiyomi.models.networks.moves import Gated

OWN_WINS, DRAW_TENPAI, DRAW_NOTEN, ABORTED = 4, 16, 17, 18
"""Classes of `Heads.ending`. The first sixteen are four times the winner plus the source."""
_OTHERS = ABORTED + 1 - OWN_WINS
_SOLO_FLOOR, _NEVER = 1e-4, -1e4
_BAIMAN, _YAKUMAN = SIZES[-2:].tolist()
_HEADS = {
    "own": OWN_WINS,
    "own_slope": 2,
    "others": _OTHERS,
    "others_slope": _OTHERS,
    "size_shift": 2,
    "size_precision": 2,
    "own_size": 2 * len(SIZES),
    "others_size": 3 * len(SIZES),
    "tenpai": 3,
    "stick": 1,
}


class Heads(NamedTuple):
    """Logits. Seat 0 is the decider."""

    ending: Tensor
    size: Tensor
    """(rows, 5, SIZES): of the decider's tsumo and ron, and of a win by each opponent."""
    tenpai: Tensor
    """(rows, 3): of each opponent at an exhaustive draw."""
    stick: Tensor


class Outcomes(nn.Module):
    log_sizes: Tensor
    size_bounds: Tensor
    size_of_ending: Tensor
    tenpai_flags: Tensor

    def __init__(self, widths: Mapping[str, int], width: int, depth: int) -> None:
        super().__init__()
        self.width = width
        self.hand = nn.Linear(widths["hand"], width)
        self.facts = nn.Linear(widths["facts"], width, bias=False)
        self.blocks = nn.ModuleList(Gated(width, width) for _ in range(depth))
        self.heads = nn.Linear(width, sum(_HEADS.values()))
        self.in_self_play = nn.Parameter(torch.zeros(sum(_HEADS.values())))
        nn.init.zeros_(self.heads.weight)
        nn.init.zeros_(self.heads.bias)
        constants = {
            "log_sizes": torch.tensor(SIZES).log(),
            "size_bounds": torch.tensor([*SIZE_BOUNDS, 1e9], dtype=torch.float32),
            "size_of_ending": torch.tensor([0, *(1 + pair // 4 for pair in range(1, 16))]),
            "tenpai_flags": torch.tensor(TENPAI_IN_DRAW[::2, 1:].T, dtype=torch.float32),
        }
        for name, values in constants.items():
            self.register_buffer(name, values, persistent=False)

    def forward(self, hand: Tensor, facts: Tensor, solo: Tensor) -> tuple[Tensor, Tensor]:
        """The chances of `ENDINGS` among people, and of having paid a riichi stick."""
        heads = self.logits(hand, facts, solo)
        tsumo, ron, _, least, most_tsumo = torch.split(solo, 1, 1)
        own, others = torch.split(heads.ending, [OWN_WINS, _OTHERS], 1)
        own = torch.where(torch.cat([tsumo, ron, ron, ron], 1) > 0, own, _NEVER)
        drawn, rest = torch.split(torch.cat([own, others], 1).softmax(1), [1, ABORTED], 1)
        capped = torch.minimum(drawn, most_tsumo)
        rons, _ = torch.split(rest, [OWN_WINS - 1, _OTHERS], 1)
        left = (1 - capped - rons.sum(1, keepdim=True)).clamp(min=0)
        ending = torch.cat([capped, rons, left * others.softmax(1)], 1)

        own_sizes, others_sizes = torch.split(heads.size, [2, 3], 1)
        # No class is a sanbaiman's own, and one must not be forced up to a yakuman.
        least = torch.where(least < _YAKUMAN, least.clamp(max=_BAIMAN), least)
        own_sizes = torch.where((self.size_bounds > least)[:, None], own_sizes, _NEVER)
        sizes = torch.cat([own_sizes, others_sizes], 1).softmax(2)
        wins = ending[:, :DRAW_TENPAI, None] * sizes.index_select(1, self.size_of_ending)
        own_tenpai = torch.stack([ending[:, DRAW_NOTEN], ending[:, DRAW_TENPAI]], 1)
        draws = (heads.tenpai @ self.tenpai_flags).softmax(1)[:, :, None] * own_tenpai[:, None]
        endings = torch.cat([wins.flatten(1), draws.flatten(1), ending[:, ABORTED:]], 1)
        return endings, heads.stick.sigmoid()

    def logits(
        self, hand: Tensor, facts: Tensor, solo: Tensor, self_play: Tensor | None = None
    ) -> Heads:
        """Self-play may only shift the answers, so what its odd moves teach holds for people."""
        each = self.hand(hand) + self.facts(facts)
        for block in self.blocks:
            each = each + block(layer_norm(each, [self.width]))
        joined = self.heads(layer_norm(each, [self.width])).float()
        if self_play is not None:
            joined = joined + self_play[:, None] * self.in_self_play
        head = dict(zip(_HEADS, joined.split(list(_HEADS.values()), 1), strict=True))

        chances, points = solo[:, :2], solo[:, 2:3]
        win = chances.sum(1, keepdim=True)
        log_odds = ((chances + _SOLO_FLOOR) / (1.01 - win)).log()
        tsumo, ron = (log_odds * (0.2 + 1.2 * head["own_slope"].sigmoid())).split(1, 1)
        own = head["own"] + torch.cat([tsumo, ron - 1, ron - 1, ron - 1], 1)
        others = (head["others"] + head["others_slope"] * (win + 0.03).log()).log_softmax(1)

        off = self.log_sizes - (points.log() + head["size_shift"])[..., None]
        precision = softplus(head["size_precision"] + 2)[..., None]
        own_size = 3 * (head["own_size"].reshape(-1, 2, len(SIZES)) / 3).tanh() - precision * off**2
        size = torch.cat([own_size, head["others_size"].reshape(-1, 3, len(SIZES))], 1)
        return Heads(torch.cat([own, others], 1), size, head["tenpai"], head["stick"][:, 0])
