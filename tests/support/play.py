"""Games in play whose tiles a test chooses."""

import random

from machiyomi.app.play.saved import Opening, SavedGame
from machiyomi.game.events import Deal, Draw
from machiyomi.game.rules import TENHOU
from machiyomi.game.tiles import parse_tiles, tile_of_id
from machiyomi.game.wall import wall, wall_of


def rigged(hands, draws, seat=0, seed=0, round=0, scores=(25000,) * 4, rules="tenhou"):
    """`hands` are by seat, and `draws` in the wall's order. Tiles that are left out are random."""
    hands, draws, indicator = list(map(parse_tiles, hands)), parse_tiles(draws), 26
    spare = list(map(tile_of_id, range(136)))
    for tile in (indicator, *draws, *(tile for hand in hands for tile in hand)):
        spare.remove(tile)
    random.Random(seed).shuffle(spare)
    dealt = [hand or [spare.pop() for _ in range(13)] for hand in (*hands, [], [], [])[:4]]
    deal = Deal(round, 0, 0, round % 4, indicator, scores, dealt)
    tiles = wall_of((deal, *(Draw(0, tile) for tile in draws)), TENHOU, wall(seed, 0, 0))
    opening = Opening(round, 0, 0, list(scores), tiles)
    return SavedGame(rules, "standard", seat, seed, opening=opening)
