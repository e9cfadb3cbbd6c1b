"""Runs agents written for erreurt/MahjongAI: import its class names from here instead."""

from machiyomi.mahjongai.interface import AIInterface
from machiyomi.mahjongai.table import GameTable, MainPlayer, OpponentPlayer, Player
from machiyomi.mahjongai.tiles import Meld, Tile

__all__ = ["AIInterface", "GameTable", "MainPlayer", "Meld", "OpponentPlayer", "Player", "Tile"]
