"""The public path of `write_mjlog`."""

from machiyomi.game.formats.mjlog_writer import write_mjlog

__all__ = ["write_mjlog"]
