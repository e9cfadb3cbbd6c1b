"""Pages without scripts, made of cards: a position, two moves side by side, and the reason."""

from functools import partial

from machiyomi.analysis import wording
from machiyomi.analysis.schema import Candidate, HandAfter
from machiyomi.common.translation import Language, translator
from machiyomi.viewer.templating import render

DOMAIN = "coach"


def render_cards(template: str, language: Language, **context: object) -> str:
    """With what the macros of `cards.html` need."""
    return render(
        template,
        language,
        (DOMAIN,),
        "machiyomi.viewer",
        kind_names=wording.kind_names(language),
        fact_names=wording.fact_names(language),
        tile_names=wording.tile_names(language),
        percent=wording.percent,
        hundreds=wording.hundreds,
        cost_text=wording.cost_text,
        shanten_name=partial(wording.shanten_name, language=language),
        word=partial(wording.word, language=language),
        move_parts=partial(move_parts, language=language),
        hand_words=partial(hand_words, language=language),
        **context,
    )


def hand_words(hand: HandAfter, language: Language) -> str:
    """Its yaku and dora, and what would stop a ron."""
    _ = translator(language, DOMAIN)
    words = [wording.yaku_names(language)[name] for name in hand["yaku"]]
    if hand["dora"]:
        words.append(_("{count} dora", count=hand["dora"]))
    if hand["yakuless"]:
        words.append(_("no yaku"))
    elif not (hand["yaku"] or hand["closed"]):
        words.append(_("no yaku in sight"))
    if hand["furiten"]:
        words.append(_("furiten"))
    return _(", ").join(words)


def move_parts(candidate: Candidate, language: Language) -> list[tuple[str, list[str]]]:
    """Each is a verb and the tiles that follow it."""
    _ = translator(language, DOMAIN)
    move, discard = candidate["move"], candidate.get("discard")
    cut = [discard] if discard else []
    match move["type"]:
        case "dahai":
            return [(_("Cut"), [move["pai"]])]
        case "reach":
            return [(_("Riichi"), cut)]
        case "chi" | "pon":
            call = _("Chi") if move["type"] == "chi" else _("Pon"), move["consumed"]
            return [call, (_("cut"), cut)] if cut else [call]
        case "daiminkan" | "kakan" | "ankan":
            return [(_("Kan"), move["consumed"][:1])]
        case "hora":
            return [(_("Win"), [])]
        case "ryukyoku":
            return [(_("Abort"), [])]
    return [(_("Pass"), [])]
