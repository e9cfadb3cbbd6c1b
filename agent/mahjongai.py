"""The public path of the MahjongAI adapter, which is in `mahjongai/`."""

from machiyomi.mahjongai import (
    AIInterface,
    GameTable,
    MainPlayer,
    Meld,
    OpponentPlayer,
    Player,
    Tile,
)

__all__ = ["AIInterface", "GameTable", "MainPlayer", "Meld", "OpponentPlayer", "Player", "Tile"]
