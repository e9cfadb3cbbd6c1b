"""Random tenpai hands, sensible or not."""

from collections import Counter
from random import Random

from machiyomi.game.hand import acceptance
from machiyomi.game.rules import Rules
from machiyomi.game.tiles import NAMES, count_kinds, kinds_in


def text(kinds):
    return " ".join(NAMES[kind] for kind in kinds)


def random_tenpai(seed):
    """Thirteen kinds, a spare honour, the waits, and a table whose indicator is none of them."""
    random = Random(seed)
    while True:
        kinds = [random.randrange(27)] * 2
        for _ in range(4):
            low = 9 * random.randrange(3) + random.randrange(7)
            kinds += [low] * 3 if random.random() < 0.2 else [low, low + 1, low + 2]
        kinds.remove(random.choice(kinds))
        if (
            max(Counter(kinds).values()) < 4
            and len(waits := kinds_in(acceptance(count_kinds(kinds))[1])) < 3
        ):
            table = {"turn": random.randrange(5, 16), "seat": random.choice("ESWN"), "dora": "F"}
            return kinds, 30, waits, table | {"rules": Rules(red_fives=False)}
