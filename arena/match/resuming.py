"""Whether the deals in a folder were played by the very agents that are about to play."""

from dataclasses import asdict, replace
from pathlib import Path

from machiyomi.arena.match.deals import Pairing
from machiyomi.arena.match.folder import stored_settings
from machiyomi.arena.match.results import Settings
from machiyomi.arena.players.entrants import Entrant, Program, has_values
from machiyomi.common.sources import checksum_of_packages


def settings_of(pairing: Pairing) -> Settings:
    return Settings(
        challenger=pairing.challenger.name,
        field=pairing.field.name,
        seed=pairing.seed,
        winds=pairing.winds,
        challenger_checksum=pairing.challenger.checksum(),
        field_checksum=pairing.field.checksum(),
        objective=pairing.challenger.objective,
        code=checksum_of_packages("agent", "features", "game", "search"),
    )


def why_not_resume(folder: Path, pairing: Pairing, unchanged: bool = False) -> str | None:
    """`unchanged` is the user's word for what cannot be checked. It overrules no checksum of a
    bundle or a script."""
    if (stored := stored_settings(folder)) is None:
        return None
    ours = settings_of(pairing)
    for name, value in asdict(replace(ours, code=stored.code)).items():
        theirs = getattr(stored, name)
        if theirs != value and not (theirs is None and name.endswith("_checksum")):
            return f"holds another match ({name}: {theirs}, not {value})"
    for entrant in (pairing.challenger, pairing.field):
        if not unchanged and _may_have_changed(entrant, stored.code, ours.code):
            return (
                f"holds games of {entrant.name}, which may have changed since they were played; "
                "give --resume if it has not"
            )
    return None


def _may_have_changed(entrant: Entrant, stored_code: str | None, code: str | None) -> bool:
    if isinstance(entrant, Program):
        # It may rest on any module, weights, setting or service, so no checksum can vouch for it.
        return True
    if stored_code is None:  # Since that release, only the valuing of moves has changed.
        bundle = entrant.bundle_path()
        return bundle is not None and has_values(bundle)
    return stored_code != code
