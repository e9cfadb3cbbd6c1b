"""The LSTM: from public actions alone, one seat's tenpai, waits, wait shape and value.

One LSTM follows the whole hand, and a smaller one, with shared weights, follows each suit.
"""

import numpy as np
import torch
from torch import Tensor, nn

from machiyomi.agent.opponents import SHAPES, STATE, TENPAI, TYPICAL_POINTS, VALUE, WAITS
from machiyomi.features.arrays import EYE, KIND, Array, mask_bits
from machiyomi.features.inputs.turns import FACTS, PLANES
from machiyomi.features.tables.schema import SHAPE_COLUMNS
from machiyomi.features.tables.shards import Shard
from machiyomi.models.examples import Turns, drawn, mean_points, pieces, rivers
from machiyomi.models.fitting import Batch, Batches, Lesson, Tensors, summed_log_loss
from machiyomi.models.settings import Fit

_HAND, _SUIT, _CODE = 96, 32, 48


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
        hand, (hand_h, hand_c) = self.hand(whole, (hand_h[None], hand_c[None]))
        suit_state = suit_h.view(1, -1, _SUIT), suit_c.view(1, -1, _SUIT)
        memory, (suit_h, suit_c) = self.suit(suits.reshape(-1, turns, _CODE), suit_state)
        memory = memory.reshape(-1, 3, turns, _SUIT)
        state = torch.cat([x.reshape(-1, _HAND) for x in (hand_h, hand_c, suit_h, suit_c)], 1)

        summary = self.summary(torch.cat([hand, memory.mean(1), memory.amax(1)], -1)).relu()
        verdict = self.verdict(summary)
        hidden = self.suit_hidden(torch.cat([memory, suits], -1)) + self.to_suit(summary)[:, None]
        numbers = self.suit_out(hidden.relu()).view(-1, 3, turns, 2, 9).permute(0, 2, 3, 1, 4)
        others = self.honour_out(torch.cat([honours, summary], -1)).view(-1, turns, 2, 9)
        waits, held = torch.cat([numbers.flatten(3), others], -1).unbind(2)
        return torch.cat([verdict[..., :7], waits - 3, summary], -1), state, verdict[..., 7:], held


def reader_lesson(settings: Fit) -> Lesson:
    reader = Reader()

    def batches(shard: Shard, random: np.random.Generator) -> Batches:
        every, turns, labels = rivers(shard), Turns(shard), _labels(shard)
        picked = every[drawn(np.arange(len(every)), settings.share, random)]
        # Rivers of about one length go together, to waste little on padding.
        lengths = (picked >= 0).sum(1) + random.uniform(0, 5, len(picked))
        groups = pieces(picked[np.argsort(lengths)], settings.batch)

        def batch(group: Array) -> Batch:
            rows, inputs = turns.of(group)
            taught = {name: values[rows[rows >= 0]] for name, values in labels.items()}
            return {**inputs._asdict(), "real": rows >= 0, **taught}

        return len(groups), (batch(groups[index]) for index in random.permutation(len(groups)))

    def loss(batch: Tensors) -> tuple[Tensor, Tensor]:
        facts, real, shanten, points = (batch[k] for k in ("facts", "real", "shanten", "points"))
        reading, _, near, held = reader.read(
            batch["planes"], facts, facts.new_zeros(len(real), STATE)
        )
        reading, ready, pays = reading[real], shanten == 0, points > 0
        judged = summed_log_loss(reading[:, TENPAI], ready) + 0.5 * summed_log_loss(
            reading[ready][:, WAITS], batch["waits"][ready]
        )
        value_error = reading[pays][:, VALUE] - (points[pays] / TYPICAL_POINTS).log()
        aids = (
            0.3 * summed_log_loss(near[real], torch.stack([shanten <= 1, shanten <= 2], 1))
            + 0.05 * summed_log_loss(held[real], batch["held"])
            + 0.2 * summed_log_loss(reading[ready][:, SHAPES], batch["shapes"][ready])
            + 0.5 * value_error.square().sum()
        )
        # Every turn weighs the same, however long the rivers of its batch are.
        return (judged + aids) / (12 * settings.batch), judged / len(shanten)

    return Lesson("reader", reader, "opponents", batches, loss)


def _labels(shard: Shard) -> Batch:
    discards = shard.discards
    thrown = EYE[KIND[discards["tile"]]]
    return {
        "shanten": discards["shanten"],
        "waits": mask_bits(discards["waits"]),
        "shapes": np.column_stack([discards[shape] != 0 for shape in SHAPE_COLUMNS]),
        "points": mean_points(discards, "points"),
        "held": shard.positions(discards).counts > thrown,
    }
