"""Short hands written out for seat 0."""

from machiyomi.game.events import Deal
from machiyomi.game.tiles import in_order, parse_tiles
from machiyomi.game.view import View


def deal(hand, dealer=0, scores=(25000,) * 4):
    return Deal(dealer, 0, 0, dealer, 26, scores, (in_order(parse_tiles(hand)), (), (), ()))


def view_after(*events):
    view = View(0)
    for event in events:
        view.apply(event)
    return view
