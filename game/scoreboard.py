"""The scores of an mjai game, and whether they can be trusted."""

from machiyomi.game.events import (
    SEATS,
    Deal,
    Discard,
    Draw,
    Event,
    NoWin,
    Riichi,
    RiichiAccepted,
    Scores,
    Win,
)
from machiyomi.game.rules import TENHOU, Rules
from machiyomi.game.scoring.settlement import final_scores


class Scoreboard:
    """Servers state the scores, or the changes, or neither; and a message may be unreadable."""

    def __init__(self, rules: Rules = TENHOU) -> None:
        self._rules = rules
        self.scores: Scores = (rules.start,) * 4
        self._total = sum(self.scores)
        """With the sticks on the table."""
        self._exact = True
        self._in_hand = self._stick_due = self._missed = False

    def miss(self) -> None:
        """A message could not be read. Unless play goes on, it may have been a result."""
        self._missed = True
        self._exact &= not self._stick_due

    def apply(self, event: Event | None, stated: object) -> None:
        """`stated` is the message's own `scores` field, if any."""
        match event:
            case Draw() | Discard():
                self._missed = False
            case Deal():
                self._exact &= not (self._in_hand or self._missed)
                self._in_hand, self._stick_due = True, False
            case Riichi():
                self._stick_due = True
            case RiichiAccepted(seat):
                self._stick_due = False
                self.scores = tuple(self.scores[s] - 1000 * (s == seat) for s in SEATS)
            case Win() | NoWin():
                self._in_hand = False
                self._exact &= event.deltas is not None
                deltas = event.deltas or (0,) * 4
                self.scores = tuple(a + b for a, b in zip(self.scores, deltas, strict=True))
        if isinstance(stated, list) and [type(score) for score in stated] == [int] * 4:
            self.scores, self._exact, self._missed = tuple(stated), True, False
            if type(event) is Deal:
                self._total = sum(stated) + 1000 * event.sticks
            elif event is None:  # end_kyoku or end_game
                self._in_hand = False

    @property
    def sticks(self) -> int:
        """Left on the table: the points that are missing from the total."""
        return max(0, self._total - sum(self.scores)) // 1000

    def final(self) -> Scores | None:
        """None unless every change is known."""
        if self._in_hand or self._missed or not self._exact:
            return None
        return final_scores(self.scores, self.sticks, self._rules)
