"""The LSTM: from public actions alone, one seat's tenpai, waits, wait shape and value.

One LSTM follows the whole hand, and a smaller one, with shared weights, follows each suit.
"""

from typing import TypeAlias

import torch
from torch import Tensor, nn

from machiyomi.features.inputs.turns import FACTS, PLANES

_HAND, _SUIT, _CODE = 96, 32, 48
_Memory: TypeAlias = tuple[Tensor, Tensor]


class Reader(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.suit_in = nn.Linear(9 * PLANES, _CODE)
        self.honour_in = nn.Linear(9 * PLANES, _CODE)
        self.facts_in = nn.Linear(FACTS, _CODE)
        self.hand_in = nn.Linear(2 * _CODE + FACTS, 64)
        self.hand = nn.LSTM(64, _HAND, batch_first=True)
        self.suit = nn.LSTM(_CODE, _SUIT, batch_first=True)
        self.summary = nn.Linear(_HAND + 2 * _SUIT, _CODE)
        self.verdict = nn.Linear(_CODE, 7 + 2)
        self.suit_hidden = nn.Linear(_SUIT + _CODE, _CODE)
        self.to_suit = nn.Linear(_CODE, _CODE)
        self.suit_out = nn.Linear(_CODE, 2 * 9)
        self.honour_out = nn.Linear(2 * _CODE, 2 * 9)

    def forward(self, planes: Tensor, facts: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        """Inputs are (seats, turns, ...); `state` is zeros at the deal."""
        reading, state, _, _ = self.read(planes, facts, state)
        return reading, state

    def read(self, planes: Tensor, facts: Tensor, state: Tensor) -> tuple[Tensor, ...]:
        """Also the logits of two training aids: being near tenpai, and holding each kind."""
        turns = planes.shape[1]
        by_suit = planes[..., :27].reshape(-1, turns, PLANES, 3, 9).permute(0, 3, 1, 2, 4)
        suits = (self.suit_in(by_suit.flatten(3)) + self.facts_in(facts)[:, None]).relu()
        honours = self.honour_in(planes[..., 27:].flatten(2)).relu()
        whole = self.hand_in(torch.cat([suits.mean(1), honours, facts], -1)).relu()

        hand_h, hand_c, suit_h, suit_c = (part.contiguous() for part in state.chunk(4, 1))
        hand, (hand_h, hand_c) = _run(self.hand, whole, (hand_h[None], hand_c[None]))
        suit_state = suit_h.view(1, -1, _SUIT), suit_c.view(1, -1, _SUIT)
        memory, (suit_h, suit_c) = _run(self.suit, suits.reshape(-1, turns, _CODE), suit_state)
        memory = memory.reshape(-1, 3, turns, _SUIT)
        state = torch.cat([x.reshape(-1, _HAND) for x in (hand_h, hand_c, suit_h, suit_c)], 1)

        summary = self.summary(torch.cat([hand, memory.mean(1), memory.amax(1)], -1)).relu()
        verdict = self.verdict(summary)
        hidden = self.suit_hidden(torch.cat([memory, suits], -1)) + self.to_suit(summary)[:, None]
        numbers = self.suit_out(hidden.relu()).view(-1, 3, turns, 2, 9).permute(0, 2, 3, 1, 4)
        others = self.honour_out(torch.cat([honours, summary], -1)).view(-1, turns, 2, 9)
        waits, held = torch.cat([numbers.flatten(3), others], -1).unbind(2)
        return torch.cat([verdict[..., :7], waits - 3, summary], -1), state, verdict[..., 7:], held


def _run(lstm: nn.LSTM, steps: Tensor, memory: _Memory) -> tuple[Tensor, _Memory]:
    """Torch's exporter would fix the number of steps, so it is given ONNX's own operator."""
    if not torch.onnx.is_in_onnx_export():
        result: tuple[Tensor, _Memory] = lstm(steps, memory)
        return result
    from_input, from_memory, *biases = map(_in_onnx_order, lstm.parameters())
    rows, turns, _ = steps.shape
    outputs, hidden, cell = torch.onnx.ops.symbolic_multi_out(
        "LSTM",
        [steps.transpose(0, 1), from_input, from_memory, torch.cat(biases, 1), None, *memory],
        {"hidden_size": lstm.hidden_size},
        dtypes=[steps.dtype] * 3,
        shapes=[(turns, 1, rows, lstm.hidden_size), *(each.shape for each in memory)],
    )
    return outputs.squeeze(1).transpose(0, 1), (hidden, cell)


def _in_onnx_order(weights: Tensor) -> Tensor:
    into, forget, cell, out = weights.chunk(4)
    return torch.cat([into, out, forget, cell])[None]
