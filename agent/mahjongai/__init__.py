"""Runs agents written for erreurt/MahjongAI: import its class names from here instead."""

from machiyomi.agent.mahjongai.interface import AIInterface
from machiyomi.agent.mahjongai.table import GameTable, MainPlayer, OpponentPlayer, Player
from machiyomi.agent.mahjongai.tiles import Meld, Tile

__all__ = ["AIInterface", "GameTable", "MainPlayer", "Meld", "OpponentPlayer", "Player", "Tile"]
