"""The public path of `write_mjai`."""

from machiyomi.game.formats.mjai import write_mjai

__all__ = ["write_mjai"]
