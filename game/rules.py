"""What differs from one site or lobby to the next."""

from dataclasses import asdict, dataclass, replace
from typing import Any

from machiyomi.common.errors import require_type
from machiyomi.game.errors import MachiyomiError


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
    uma: tuple[int, ...] = (35, 5, -15, -25)
    """With oka, in thousands, by place: a game's result is this plus the points over 25,000."""

    def changed(self, words: str | None) -> "Rules":
        """These rules with the words of `--rules` applied in turn.

        A site's name leaves alone what its lobbies differ on: red fives, open tanyao and length.

        >>> rules = Rules(winds=1).changed("majsoul,no-red-fives")
        >>> rules.winds, rules.red_fives, rules.triple_ron
        (1, False, True)
        """
        require_type(words, str | None, "the words of --rules")
        rules = self
        for word in (words or "").lower().replace(",", " ").split():
            if word not in _WORDS:
                raise MachiyomiError(f"{word!r} is not a rule; choose from {', '.join(_WORDS)}")
            rules = replace(rules, **_WORDS[word])
        return rules

    @property
    def words(self) -> str:
        """The shortest `--rules` that turns the default rules into these.

        >>> MORTAL.changed("east,rob-ankan").words
        'mortal,east,rob-ankan'
        """

        def after(site: str) -> list[str]:
            usual = SITES[site]
            return [site] + [
                word
                for word, change in _SWITCHES.items()
                for name, value in change.items()
                if getattr(self, name) == value != getattr(usual, name)
            ]

        sites = [site for site, rules in SITES.items() if rules.uma == self.uma]
        shortest = min((after(site) for site in sites or SITES), key=len)
        return ",".join(shortest)


TENHOU = Rules()
MAJSOUL = Rules(
    triple_ron=True, double_yakuman=True, rob_ankan=True, pao_whole_hand=False, uma=(15, 5, -5, -15)
)
MORTAL = Rules(triple_ron=True, blessings_add=False)
SITES = {"tenhou": TENHOU, "majsoul": MAJSOUL, "mortal": MORTAL}

_BY_LOBBY = ("red_fives", "open_tanyao", "winds")
_SWITCHES: dict[str, dict[str, Any]] = {"east": {"winds": 1}, "south": {"winds": 2}} | {
    prefix + name.replace("_", "-"): {name: not prefix}
    for name, value in asdict(TENHOU).items()
    if type(value) is bool
    for prefix in ("", "no-")
}
_WORDS = {
    site: {name: value for name, value in asdict(rules).items() if name not in _BY_LOBBY}
    for site, rules in SITES.items()
} | _SWITCHES
