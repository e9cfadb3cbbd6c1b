"""The engine is in `game.engine`."""

from machiyomi.game.engine import Engine, IllegalMoveError, wall

__all__ = ["Engine", "IllegalMoveError", "wall"]
