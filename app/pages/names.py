"""What the pages call sites, ladders, rooms and ranks."""

from machiyomi.app.library.games import Entry, Site
from machiyomi.app.library.settings import Settings
from machiyomi.common.translation import N_, Translator
from machiyomi.game.ladders import LADDERS, Rank

SITES = {
    Site.TENHOU: N_("Tenhou"),
    Site.MAJSOUL: N_("Mahjong Soul"),
    Site.PLAYED: N_("Played here"),
    Site.SIMULATED: N_("Simulated"),
    Site.OTHER: N_("Elsewhere"),
}
LENGTHS = {1: N_("East game"), 2: N_("South game")}
ROOMS = {
    "general": N_("General room"),
    "upper": N_("Upper room"),
    "expert": N_("Expert room"),
    "phoenix": N_("Phoenix room"),
    "bronze": N_("Bronze room"),
    "silver": N_("Silver room"),
    "gold": N_("Gold room"),
    "jade": N_("Jade room"),
    "throne": N_("Throne room"),
}
_RANKS = {
    "Newcomer": N_("Newcomer"),
    "kyu": N_("{step} kyu"),
    "dan": N_("{step} dan"),
    "Novice": N_("Novice {step}"),
    "Adept": N_("Adept {step}"),
    "Expert": N_("Expert {step}"),
    "Master": N_("Master {step}"),
    "Saint": N_("Saint {step}"),
    "Celestial": N_("Celestial"),
}


def title_of(entry: Entry, _: Translator) -> str:
    return entry.title or f"{_(SITES[Site(entry.site)])} {entry.when}"


def rank_name(rank: Rank, _: Translator) -> str:
    *step, word = sorted(rank.title.split(), key=str.isalpha)
    return _(_RANKS[word], step="".join(step))


def goal_name(settings: Settings, _: Translator) -> str | None:
    """The player's ladder, room and rank, if they chose any."""
    if not settings.ladder:
        return None
    rank = rank_name(LADDERS[settings.ladder].ranks[settings.rank], _)
    return " · ".join([_(SITES[Site(settings.ladder)]), _(ROOMS[settings.room]), rank])
