"""Reads a game in whichever format it is."""

from dataclasses import replace

from machiyomi.game.errors import MalformedLogError
from machiyomi.game.formats.mjai import read_mjai
from machiyomi.game.formats.mjlog import read_mjlog
from machiyomi.game.record import Game


def parse_game(text: str, rules: str | None = None) -> Game:
    game = _read(text)
    return replace(game, rules=game.rules.changed(rules))


def _read(text: str) -> Game:
    """Read mjlog XML or mjai JSON lines. Only `replay.verify` proves the game legal."""
    match text.lstrip()[:1]:
        case "<":
            return read_mjlog(text)
        case "{" | "[":
            return read_mjai(text)
        case "":
            raise MalformedLogError("empty")
    raise MalformedLogError("neither mjlog XML nor mjai JSON lines")
