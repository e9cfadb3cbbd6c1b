"""Which card comes next, and which answers are right."""

from datetime import timedelta

import pytest

from machiyomi.app import drills
from machiyomi.app.library.cards import Drill, Prompt
from machiyomi.game.mjai import write_mjai
from support.app import short_game
from support.library import ME, NOW, analyse, give


def test_cards_come_due_first_then_new_and_a_second_try_does_not_count(library):
    game = give(library, "game", write_mjai(short_game(hands=1))).last_game
    kinds = {"calls": 0.3, "riichi": 0.2, "efficiency": 0.1}
    prompts = [Prompt(0, 0, at, Drill.MISTAKES, *each) for at, each in enumerate(kinds.items())]
    library.cards.set_prompts(game, prompts)

    def next_card(minutes=0, kind=None):
        return library.cards.next(Drill.MISTAKES, kind, NOW + timedelta(minutes=minutes))

    missed = next_card()
    assert library.cards.answer(missed, False, NOW) == NOW + timedelta(minutes=10)
    assert library.cards.answer(missed, True, NOW) == NOW + timedelta(minutes=10)
    assert library.cards.answer(next_card(), True, NOW) >= NOW + timedelta(days=1)
    assert [next_card(minutes).kind for minutes in (9, 10)] == ["efficiency", "calls"]
    assert next_card(kind="riichi") is None
    library.cards.retire(missed.id, True)
    assert next_card(10).kind == "efficiency"
    assert library.cards.tallies(Drill.MISTAKES, NOW) == {
        "calls": (0, 0, 0, 1, 0),
        "riichi": (0, 0, 1, 1, 1),
        "efficiency": (0, 1, 0, 0, 0),
    }


def test_any_move_within_a_near_tie_is_right(library):
    library.change_settings(ME)
    game = give(library, "game", write_mjai(short_game(hands=1))).last_game
    analyse(library)
    review, card = library.analyses.review(game), library.cards.next(Drill.MISTAKES, None, NOW)
    candidates = drills.reading_at(review, card)["decision"]["candidates"]
    for at, candidate in enumerate(candidates):
        candidate["cost"] = (0, review["near_tie"] - 1e-4)[at] if at < 2 else review["near_tie"]

    verdicts = [drills.judge_move(review, card, option) for option in range(len(candidates))]

    assert sorted(each.picked for each in verdicts) == list(range(len(candidates)))
    assert sorted(each.picked for each in verdicts if each.correct) == [0, 1]


@pytest.mark.parametrize(
    ("kind", "tiles", "correct"),
    [
        ("safest", ["1m"], True),
        ("safest", ["2m"], True),
        ("safest", ["3m"], False),
        ("waits", ["1m"], True),
        ("waits", ["3m", "4m", "9p"], True),
        ("waits", ["3m", "E", "9p"], False),
    ],
)
def test_a_reading_is_judged_by_the_model_and_a_true_wait_counts(kind, tiles, correct):
    ron = [0.02, 0.025, 0.2, 0.2, 0.1] + [0.0] * 29
    reading = {"ron": [None, ron], "tiles": dict.fromkeys(["1m", "2m", "3m"])}
    step = {"readings": [reading], "truth": [None, {"waits": ["1m"]}]}
    card = Prompt(0, 0, 0, Drill.READING, kind, 1, opponent=1)

    assert drills.judge_tiles({"hands": [{"steps": [step]}]}, card, tiles).correct == correct
