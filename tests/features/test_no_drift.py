"""The bot sees in play exactly what the models were trained on."""

from collections import Counter
from dataclasses import replace

from support.inputs import assert_same, from_masked_mjai, from_tables
from support.samples import telling_hands


def test_every_input_is_the_same_from_masked_events_as_from_the_tables(games, tmp_path):
    """The risks are among them: the LSTM advanced by steps, against whole rivers in batches."""
    two_hands = replace(games[1], hands=games[1].hands[:2], final_scores=None)
    games = [two_hands, *telling_hands(games, 1)]
    stored = from_tables(games, tmp_path)
    counts = Counter(key.table for key in stored)
    assert counts["discards"] == counts["turns"] > 300
    assert counts["calls"] > 50
    assert counts["riichi"] > 3
    assert_same(from_masked_mjai(games), stored)
