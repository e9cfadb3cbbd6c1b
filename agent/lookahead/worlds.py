"""Draws whole worlds from what one seat has seen and what its opponent model believes."""

from itertools import accumulate, chain
from random import Random

from machiyomi.agent.lookahead.beliefs import WAITS, Wait, wait_chances
from machiyomi.agent.opponents import Threats
from machiyomi.game.engine import HandEngine
from machiyomi.game.hand import acceptance, shanten, spare_kinds
from machiyomi.game.seat import Seat
from machiyomi.game.table import OTHERS
from machiyomi.game.tiles import (
    EAST,
    KINDS,
    RED_OF,
    Counts,
    Kind,
    Tile,
    count_kinds,
    kinds_in,
    mask_of,
)

_ATTEMPTS, _ATTEMPTS_A_WAIT = 200, 20
_RUNS = [(low, low + 1, low + 2) for low in range(EAST) if low % 9 < 7]
_SETS = [*_RUNS, *((kind,) * 3 for kind in KINDS)]


class Worlds:
    """For one decision. Nothing is read but the seat and its `threats`."""

    def __init__(self, seat: Seat, threats: Threats) -> None:
        self._seat, self._unseen = seat, seat.unseen()
        table = seat.table
        self._sizes = {other: 13 - 3 * len(table.melds[other]) for other in OTHERS[seat.index]}
        self._tenpai = {
            other: 1.0 if table.riichi[other] or size == 1 else threats.tenpai[other]
            for other, size in self._sizes.items()
        }
        self._waits = {
            other: list(accumulate(wait_chances(seat, threats, other))) for other in self._sizes
        }
        melded = (meld.tiles for melds in table.melds for meld in melds)
        seen = set(chain(seat.tiles, table.indicators, *table.rivers, *melded))
        self._reds = [
            five for five, red in RED_OF.items() if table.rules.red_fives and red not in seen
        ]

    def draw(self, random: Random) -> HandEngine | None:
        """None if the unseen tiles would not make the tenpai hands that were drawn."""
        left, hands = self._unseen.copy(), {}
        for other, size in self._sizes.items():
            if random.random() < self._tenpai[other]:
                if not (hand := self._ready_hand(other, size, left, random)):
                    return None
                hands[other] = hand
        rest = [kind for kind in KINDS for _ in range(left[kind])]
        random.shuffle(rest)
        for other, size in self._sizes.items():
            if other not in hands:
                turns = len(self._seat.table.rivers[other])
                hands[other] = _noten_hand(size, turns, rest, random)
        random.shuffle(rest)
        for five in self._reds:
            fives = [
                (each, at)
                for each in (*hands.values(), rest)
                for at, t in enumerate(each)
                if t == five
            ]
            if fives:
                tiles, place = random.choice(fives)
                tiles[place] = RED_OF[five]
        return HandEngine.imagined(self._seat, hands, rest)

    def _ready_hand(self, other: int, size: int, left: Counts, random: Random) -> list[Tile]:
        """It takes its tiles from `left`. A wait is given up slowly, to keep its frequency."""
        for _ in range(_ATTEMPTS // _ATTEMPTS_A_WAIT if self._waits[other][-1] > 0 else 0):
            (wait,) = random.choices(WAITS, cum_weights=self._waits[other])
            for _ in range(_ATTEMPTS_A_WAIT):
                if hand := _completed(wait, size, spare := left.copy(), random):
                    left[:] = spare
                    return hand
        return []


def _completed(wait: Wait, size: int, left: Counts, random: Random) -> list[Tile]:
    """The wait's tiles, with sets and a pair that are each as likely as its ways to be drawn."""
    hand: list[Kind] = []
    group = wait.tiles
    while True:
        for kind in group:
            if not left[kind]:
                return []
            left[kind] -= 1
        hand += group
        if len(hand) == size:
            return hand if acceptance(count_kinds(hand)) == (0, mask_of(wait.kinds)) else []
        groups: list[tuple[Kind, ...]] = [(kind, kind) for kind in KINDS]
        ways = [copies * (copies - 1) // 2 for copies in left[:34]]
        if size - len(hand) > 2:
            # Triplets count thrice, as a pon is easier than a chi.
            triplets = (pairs * (copies - 2) for pairs, copies in zip(ways, left, strict=False))
            groups, ways = (
                [*_SETS],
                [*(left[a] * left[b] * left[c] for a, b, c in _RUNS), *triplets],
            )
        if not any(ways):
            return []
        (group,) = random.choices(groups, ways)


def _noten_hand(size: int, turns: int, rest: list[Tile], random: Random) -> list[Tile]:
    """Dealt from `rest`, and played for some turns short of tenpai. Its discards go back."""
    counts = count_kinds([rest.pop() for _ in range(size)])
    for turn in range(turns + 100):
        # A short hand is often dealt tenpai, and then changes tiles at random until it is not.
        if (is_noten := shanten(counts) > 0) and turn >= turns:
            break
        place = random.randrange(len(rest))
        counts[thrown := rest[place]] += 1
        steps, spare = spare_kinds(counts)
        if not is_noten or steps > 0:
            thrown = random.choice(
                [k for k in KINDS if counts[k]] if not is_noten else kinds_in(spare)
            )
        counts[thrown] -= 1
        rest[place] = thrown
    return [kind for kind in KINDS for _ in range(counts[kind])]
