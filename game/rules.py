"""What differs from one site, lobby or tournament to the next, and the words of `--rules`."""

import re
from dataclasses import asdict, dataclass, replace
from typing import Any, TypeAlias

from machiyomi.common.errors import MachiyomiError, require_type

Change: TypeAlias = dict[str, Any]
"""New values for some fields of `Rules`."""


@dataclass(frozen=True, slots=True)
class Rules:
    """The defaults are those of Tenhou's Phoenix room."""

    red_fives: bool = True
    open_tanyao: bool = True
    winds: int = 2
    """The game's length: 1 for East only, 2 for East and South."""
    triple_ron: bool = False
    """Three rons on one tile are all paid. Otherwise they abort the hand."""
    double_yakuman: bool = False
    """Thirteen orphans on thirteen sides, four concealed triplets on a single wait, pure nine
    gates and big four winds count twice."""
    blessings_add: bool = True
    """A win on the first draw adds to the hand's other yakuman. Otherwise it is one in all."""
    rob_ankan: bool = False
    """Thirteen orphans may rob an ankan."""
    pao_whole_hand: bool = True
    """A liable seat answers for all of a hand's yakuman. Otherwise only for the one it fed."""
    uma: tuple[float, ...] = (35, 5, -15, -25)
    """With oka, in thousands, by place: a game's result is this plus the points over `start`."""

    # How a game starts and ends.
    start: int = 25_000
    target: int = 30_000
    """Play goes on into one more wind until somebody has this much. With 0 it never does."""
    bankruptcy: bool = True
    """A score below zero ends the game, and so riichi needs 1,000 points."""
    agari_yame: bool = True
    """In the last hand, a dealer who wins and then leads with `target` ends the game."""
    tenpai_yame: bool = True
    """The same for a dealer who is tenpai at a draw."""
    tenpai_renchan: bool = True
    """A dealer who is tenpai at a draw deals again."""
    sticks_to_first: bool = True
    """Riichi sticks left at the end of the game go to first place. Otherwise they are lost."""

    # What a win is worth.
    ippatsu: bool = True
    ura_dora: bool = True
    kan_dora: bool = True
    kan_ura_dora: bool = True
    immediate_kan_dora: bool = False
    """An open kan's indicator is turned before the replacement tile, as an ankan's is."""
    kiriage_mangan: bool = False
    """4 han 30 fu and 3 han 60 fu are rounded up to a mangan."""
    kazoe_yakuman: bool = True
    """13 han are a yakuman. Otherwise they are a sanbaiman."""
    multiple_yakuman: bool = True
    """A hand's yakuman add up. Otherwise only the greatest counts."""
    double_wind_four_fu: bool = True
    """A pair of the wind that is both the seat's and the round's has 4 fu, and not 2."""
    renhou: int = 0
    """The least han that a ron before the seat's first draw is worth."""
    honba_value: int = 300
    """What each honba adds to a win."""
    honba_to_each_winner: bool = False
    """In a double ron. Otherwise only the winner nearest the discarder is paid for them."""
    nagashi_mangan: bool = True
    pao: bool = True
    """A seat that feeds the last set of big three dragons or big four winds is liable."""
    pao_four_kans: bool = False
    """So is one that feeds a fourth kan."""

    # What may happen in a hand.
    head_bump: bool = False
    """Of several rons on one tile, only the one nearest the discarder wins."""
    swap_calls: bool = False
    """After a chi or a pon, a seat may discard a tile that would have made the same meld."""
    late_riichi: bool = False
    """Riichi needs only one tile left in the wall, and not four."""
    abort_nine_terminals: bool = True
    abort_four_winds: bool = True
    abort_four_riichi: bool = True
    abort_four_kans: bool = True

    @property
    def abort_triple_ron(self) -> bool:
        return not (self.triple_ron or self.head_bump)

    @property
    def tiles_for_riichi(self) -> int:
        """The fewest that must be left in the wall."""
        return 1 if self.late_riichi else 4

    @property
    def most_ura_indicators(self) -> int:
        if not self.ura_dora:
            return 0
        return 5 if self.kan_dora and self.kan_ura_dora else 1

    def changed(self, words: str | None) -> "Rules":
        """These rules with the words of `--rules` applied in turn.

        A site's name leaves alone what its lobbies differ on: red fives, open tanyao and length.
        A tournament's leaves alone only the length.

        >>> rules = Rules(winds=1).changed("majsoul,no-red-fives,start=30000")
        >>> rules.winds, rules.red_fives, rules.triple_ron, rules.start
        (1, False, True, 30000)
        """
        require_type(words, str | None, "the words of --rules")
        rules = self
        for word in (words or "").lower().replace(",", " ").split():
            rules = replace(rules, **(_WORDS.get(word) or _amount(word)))
        return rules

    @property
    def words(self) -> str:
        """The shortest `--rules` that turns the default rules into these.

        >>> MORTAL.changed("east,rob-ankan").words
        'mortal,east,rob-ankan'
        """
        alike = [name for name, rules in PRESETS.items() if rules.uma == self.uma]
        choices = ([name, *self._changes_from(PRESETS[name])] for name in alike or PRESETS)
        shortest = min(choices, key=len)
        return ",".join(shortest)

    def _changes_from(self, usual: "Rules") -> list[str]:
        words = [
            word
            for word, change in SWITCHES.items()
            for name, value in change.items()
            if getattr(self, name) == value != getattr(usual, name)
        ]
        for word, name in _POINTS.items():
            if getattr(self, name) != getattr(usual, name):
                words.append(f"{word}={getattr(self, name)}")
        if self.uma != usual.uma:
            words.append("uma=" + "/".join(f"{each:g}" for each in self.uma))
        return words


TENHOU = Rules()
MAJSOUL = Rules(
    triple_ron=True, double_yakuman=True, rob_ankan=True, pao_whole_hand=False, uma=(15, 5, -5, -15)
)
MORTAL = Rules(triple_ron=True, blessings_add=False)

_ABORTS = ("abort_nine_terminals", "abort_four_winds", "abort_four_riichi", "abort_four_kans")
_TOURNAMENT = Rules(
    target=0,
    bankruptcy=False,
    agari_yame=False,
    tenpai_yame=False,
    immediate_kan_dora=True,
    kazoe_yakuman=False,
    nagashi_mangan=False,
    abort_nine_terminals=False,
    abort_four_winds=False,
    abort_four_riichi=False,
    abort_four_kans=False,
)
M_LEAGUE = replace(
    _TOURNAMENT,
    uma=(45, 5, -15, -35),
    head_bump=True,
    kiriage_mangan=True,
    double_wind_four_fu=False,
    late_riichi=True,
    pao_whole_hand=False,
    pao_four_kans=True,
)
_EUROPEAN = replace(
    _TOURNAMENT,
    red_fives=False,
    start=30_000,
    uma=(15, 5, -5, -15),
    renhou=5,
    multiple_yakuman=False,
)
WRC = replace(_EUROPEAN, head_bump=True, kiriage_mangan=True, sticks_to_first=False)
"""The World Riichi Championship's of 2015."""
EMA = replace(_EUROPEAN, triple_ron=True, honba_to_each_winner=True)
"""The European Mahjong Association's of 2016."""

SITES = {"tenhou": TENHOU, "majsoul": MAJSOUL, "mortal": MORTAL}
TOURNAMENTS = {"m-league": M_LEAGUE, "wrc": WRC, "ema": EMA}
PRESETS = SITES | TOURNAMENTS

SWITCHES: dict[str, Change] = {
    "east": {"winds": 1},
    "south": {"winds": 2},
    **{
        prefix + name.replace("_", "-"): {name: not prefix}
        for name, value in asdict(TENHOU).items()
        if type(value) is bool
        for prefix in ("", "no-")
    },
    "no-renhou": {"renhou": 0},
    "renhou": {"renhou": 5},
    "renhou-yakuman": {"renhou": 13},
}
"""The words that each set one field."""
_POINTS = {"start": "start", "target": "target", "honba": "honba_value"}
"""The words that take a number of points, with their fields."""


def _all_but(rules: Rules, *kept: str) -> Change:
    return {name: value for name, value in asdict(rules).items() if name not in kept}


_WORDS = {
    **{name: _all_but(rules, "red_fives", "open_tanyao", "winds") for name, rules in SITES.items()},
    **{name: _all_but(rules, "winds") for name, rules in TOURNAMENTS.items()},
    **SWITCHES,
    "aborts": dict.fromkeys(_ABORTS, True),
    "no-aborts": dict.fromkeys(_ABORTS, False),
}


def _amount(word: str) -> Change:
    """The change that a word such as `start=30000` makes."""
    name, _, value = word.partition("=")
    if name == "uma":
        if not re.fullmatch(r"(?:/[+-]?\d{1,4}(?:\.\d)?){4}", f"/{value}"):
            raise MachiyomiError(f"{word!r} needs four numbers, as in uma=15/5/-5/-15")
        return {name: tuple(map(float, value.split("/")))}
    if name in _POINTS:
        step = 300 if name == "honba" else 100
        if not re.fullmatch(r"\d{1,7}", value) or int(value) % step:
            example = f"{name}={getattr(TENHOU, _POINTS[name])}"
            raise MachiyomiError(f"{word!r} needs a multiple of {step} points, as in {example}")
        return {_POINTS[name]: int(value)}
    switches = [each for each in _WORDS if each not in PRESETS and not each.startswith("no-")]
    raise MachiyomiError(
        f"{word!r} is not a rule; choose from {', '.join(PRESETS)}; start=, target=, honba=, uma=; "
        f"or {', '.join(switches)}, which no- turns off"
    )
