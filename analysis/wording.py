"""Words for what a review holds as data, in each language. It imports no compiled code."""

from collections.abc import Mapping
from decimal import ROUND_HALF_UP, Decimal
from functools import cache
from pathlib import PurePath

from babel.lists import format_list

from machiyomi.analysis.schema import NEAR_TIE, Claim, CostKind, Fact, MoveName, Reason
from machiyomi.analysis.sentences import SENTENCES, YAKU
from machiyomi.common.translation import Language, Translator, translator

DOMAIN = "analysis"


def word(reason: Reason | None, language: Language = Language.ENGLISH) -> str:
    if reason is None:
        return ""
    _ = translator(language, DOMAIN)
    best, other = reason["best"], reason["other"]
    names = {"best": _move_name(best, other, _), "other": _move_name(other, best, _)}
    names["winning"] = names["best" if best["type"] == "hora" else "other"]
    sentences, subject = [], ""
    for claim in reason["claims"]:
        previous, subject = subject, SENTENCES[claim["kind"]].partition(" ")[0]
        pronoun = dict[str, str]()
        if previous == subject and subject in ("{best}", "{other}"):
            pronoun[subject.strip("{}")] = _("it")
        sentences.append(word_claim(claim, language, names | pronoun))
    return (" " if language == Language.ENGLISH else "").join(sentences)


def word_claim(claim: Claim, language: Language, moves: Mapping[str, str]) -> str:
    """`moves` has the names of `best` and `other`."""
    _ = translator(language, DOMAIN)
    figures = {name: _figure(name, figure, _) for name, figure in claim.items() if name != "kind"}
    text = _(SENTENCES[claim["kind"]], **moves, **figures)
    return text[0].upper() + text[1:]


def percent(chance: float, decimals: int = 0) -> str:
    """Halves round up, as in the page's script, so that a sentence and its table agree.

    >>> percent(0.125), percent(0.0625, 1)
    ('13%', '6.3%')
    """
    return f"{Decimal(100 * chance).quantize(Decimal(10) ** -decimals, ROUND_HALF_UP)}%"


def hundreds(points: int) -> str:
    """
    >>> hundreds(5250)
    '5,300'
    """
    return f"{(points + 50) // 100 * 100:,}"


def cost_text(cost: float, decimals: int = 2) -> str:
    """A near-tie is never rounded up to the cost of a mistake.

    >>> cost_text(0.0199), cost_text(0.0199, 3), cost_text(0.02), cost_text(0.046)
    ('0.01', '0.019', '0.02', '0.05')
    """
    shown = min(cost, NEAR_TIE - 10**-decimals) if cost < NEAR_TIE else cost
    return f"{shown:.{decimals}f}"


def log_title(source: str) -> str:
    """One of several games in a file is known by its number.

    >>> log_title("logs/a.xml"), log_title("logs/many.mjson/3")
    ('a.xml', 'many.mjson/3')
    """
    path = PurePath(source)
    return f"{path.parent.name}/{path.name}".lstrip("/") if path.name.isdecimal() else path.name


@cache
def tile_names(language: Language) -> dict[str, str]:
    """As they stand in a sentence, by mjai name."""
    _ = translator(language, DOMAIN)
    names = {}
    for rank in range(1, 10):
        names[f"{rank}m"] = _("{rank}m", rank=rank)
        names[f"{rank}p"] = _("{rank}p", rank=rank)
        names[f"{rank}s"] = _("{rank}s", rank=rank)
    names |= {f"5{suit}r": _("the red {five}", five=names[f"5{suit}"]) for suit in "mps"}
    names |= {"E": _("East"), "S": _("South"), "W": _("West"), "N": _("North")}
    return names | {
        "P": _("the white dragon"),
        "F": _("the green dragon"),
        "C": _("the red dragon"),
    }


@cache
def yaku_names(language: Language) -> dict[str, str]:
    """By the names that the JSON uses."""
    _ = translator(language, DOMAIN)
    return {name: _(message) for name, message in YAKU.items()}


@cache
def kind_names(language: Language) -> dict[CostKind, str]:
    _ = translator(language, DOMAIN)
    return {
        CostKind.EFFICIENCY: _("Efficiency"),
        CostKind.PUSH_FOLD: _("Push or fold"),
        CostKind.SAFE_TILE: _("Choice of safe tile"),
        CostKind.RIICHI: _("Riichi"),
        CostKind.CALLS: _("Calls"),
        CostKind.LAST_HANDS: _("The last hands"),
    }


@cache
def fact_names(language: Language) -> dict[Fact, str]:
    _ = translator(language, DOMAIN)
    return {Fact.LOST_SHANTEN: _("Loses a shanten"), Fact.NEEDLESS_RISK: _("Needless risk")}


def shanten_name(shanten: int, language: Language) -> str:
    _ = translator(language, DOMAIN)
    return _("{shanten}-shanten", shanten=shanten) if shanten else _("tenpai")


def _move_name(move: MoveName, beside: MoveName, _: Translator) -> str:
    """As the subject of a sentence, and with no more detail than tells it from `beside`."""
    names = tile_names(_.language)
    same_tile = move.get("pai") == beside.get("pai")
    match move["type"]:
        case "dahai" if beside["type"] == "reach" and same_tile:
            return _("staying dama")
        case "dahai":
            return _("cutting {tile}", tile=names[move["pai"]])
        case "reach" if same_tile:
            return _("riichi")
        case "reach":
            return _("riichi on {tile}", tile=names[move["pai"]])
        case "chi":
            low, high = (names[tile] for tile in move["consumed"])
            return _("chi with {low} and {high}", low=low, high=high)
        case "pon" if beside["type"] == "pon" and move["consumed"][-1].endswith("r"):
            return _("pon with the red five")
        case "pon":
            return _("pon")
        case "daiminkan" | "kakan" | "ankan":
            return _("a kan of {tile}", tile=names[move["consumed"][0]])
        case "hora":
            return _("ron") if beside["type"] in ("none", "chi", "pon", "daiminkan") else _("tsumo")
        case "ryukyoku":
            return _("aborting")
    return _("passing")


def _figure(name: str, figure: object, _: Translator) -> str:
    tiles, language = tile_names(_.language), _.language.value
    match name.removeprefix("other_"), figure:
        case "risk", float(chance) | int(chance):
            return percent(chance, 1)
        case "win" | "deal_in" | "preference", float(chance) | int(chance):
            return percent(chance)
        case "value" | "ron" | "direct_hit", int(points):
            return hundreds(points)
        case "shanten", int(shanten):
            return shanten_name(shanten, _.language)
        case "tiles", int(count):
            return str(count)
        case "place", int(place):
            return (_("first"), _("second"), _("third"), _("fourth"))[place - 1]
        case "tsumo", [int(each)]:
            return _("{points} all", points=hundreds(each))
        case "tsumo", [int(others), int(dealer)]:
            return f"{hundreds(others)}/{hundreds(dealer)}"
        case "tile", str(tile):
            return tiles[tile]
        case "waits", list(waits):
            return format_list([tiles[each] for each in waits], locale=language)
        case "draws", list(draws):
            return format_list([tiles[each] for each in draws], "or", language)
        case "yaku", list(yaku):
            return format_list([yaku_names(_.language)[each] for each in yaku], locale=language)
    raise ValueError(f"a claim has no figure {name}={figure!r}")
