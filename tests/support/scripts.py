"""Hands written out move by move, with all four seats, and replayed under the rules.

    scripted(["123m456p789s1122z"], "3z>*3z . 1z 0ron")

    4m        whoever is next draws 4m and throws it     .   .*12   the same with any harmless tile
    4m>9p     draws 4m and discards 9p                   4m>  >9p   only the draw; only the discard
    4m>*9p    the same, with riichi                      dora:3s    a new indicator
    2pon:55m  seat 2 calls with those tiles; also chi and kan       ankan:5555m  kakan:5m
    2ron      seat 2 wins; 2ron:1z gives an ura indicator    tsumo      end (a draw or an abort)

A riichi is paid for when play goes on. A hand that is left out is filled with unrelated tiles.
"""

import random
import re
from collections import Counter
from functools import reduce
from operator import or_

from machiyomi.game.events import (
    Call,
    CallType,
    Deal,
    Discard,
    Draw,
    NewDora,
    NoWin,
    Riichi,
    RiichiAccepted,
    Win,
)
from machiyomi.game.record import Game
from machiyomi.game.replay import Replay
from machiyomi.game.rules import Rules
from machiyomi.game.table import Phase
from machiyomi.game.tiles import KIND_OF, in_order, parse_tiles, tile_of_id
from machiyomi.game.view import View, masked

_CLAIMS = {"chi": CallType.CHI, "pon": CallType.PON, "kan": CallType.DAIMINKAN}


def tile(text):
    (only,) = parse_tiles(text)
    return only


def mask(text):
    return sum({1 << KIND_OF[each] for each in parse_tiles(text)})


def scripted(hands, script="", **deal):
    script = re.sub(r"\.\*(\d+)", lambda match: ". " * int(match[1]), script)
    hand = Scripted([*hands, *[""] * (4 - len(hands))], script, **deal)
    for word in script.split():
        hand.play(word)
    return hand


class Scripted:
    def __init__(
        self, hands, script, dora="9s", round=0, honba=0, sticks=0, scores=(25000,) * 4, **rules
    ):
        self.rules = Rules(**rules)
        drawn = re.findall(r"(?:^|\s|dora:)(\d[mpsz])", script)
        named = Counter(parse_tiles(" ".join([*hands, dora, *drawn])))
        plain = Counter(tile_of_id(each) for each in range(136) if tile_of_id(each) < 34)
        self._spare = sorted((plain - named).elements())
        random.Random(0).shuffle(self._spare)
        dealt = [parse_tiles(hand) or [self._spare.pop() for _ in range(13)] for hand in hands]
        deal = Deal(round, honba, sticks, round % 4, tile(dora), scores, (*map(in_order, dealt),))
        self.events = [deal]
        self.replay = Replay(deal, self.rules)
        self.table, self.seats = self.replay.table, self.replay.seats
        self._unpaid = None

    def apply(self, event):
        self.replay.apply(event)
        self.events.append(event)

    def play(self, word):
        table = self.table
        seat, verb, tiles = re.fullmatch(r"(\d(?=[a-z]{3}))?([a-z]{3,})?:?(.*)", word).groups()
        seat = table.turn if seat is None else int(seat)
        if verb in ("ron", "tsumo"):
            self.apply(Win(seat, table.turn, ura_indicators=tuple(parse_tiles(tiles))))
            return
        if self._unpaid is not None:
            self.apply(RiichiAccepted(self._unpaid))
            self._unpaid = None
        if verb is None:
            self._turn(tiles)
        elif verb == "end":
            self.apply(NoWin(None))
        elif verb == "dora":
            self.apply(NewDora(tile(tiles)))
        else:
            self.apply(self._call(seat, verb, in_order(parse_tiles(tiles))))

    def game(self):
        """The hand as a game of its own, with its results filled in."""
        results = self.replay.results
        return Game(((*self.events[: -len(results)], *results),), None, self.rules)

    def seen_by(self, seat):
        """The `Seat` that a bot would have built from masked events."""
        view = View(seat, self.rules)
        for event in self.events:
            view.apply(masked(event, seat))
        return view.seat

    def _turn(self, word):
        table = self.table
        draws, changes, throws = word.partition(">")
        if draws:
            follows = table.phase is Phase.OFFER and not table.replacement_turn
            self.apply(
                Draw((table.turn + follows) % 4, self._harmless() if draws == "." else tile(draws))
            )
        seat = self.seats[table.turn]
        if throws.startswith("*"):
            self.apply(Riichi(seat.index))
            self._unpaid = seat.index
        if throws or not changes:
            thrown = tile(throws.strip("*")) if throws.strip("*") else seat.drawn
            self.apply(Discard(seat.index, thrown, thrown == seat.drawn))

    def _harmless(self):
        """Nobody waits on it. Simples come first, which rules out nagashi and four winds."""
        waits = reduce(or_, (seat.waits for seat in self.seats))
        options = [each for each in self._spare if not waits >> each & 1] or self._spare
        chosen = next((each for each in options if each < 27 and 0 < each % 9 < 8), options[0])
        self._spare.remove(chosen)
        return chosen

    def _call(self, seat, verb, tiles):
        if verb == "ankan":
            return Call(seat, CallType.ANKAN, KIND_OF[tiles[0]], tiles, seat)
        if verb == "kakan":
            pon = next(m for m in self.table.melds[seat] if KIND_OF[m.tile] == KIND_OF[tiles[0]])
            return Call(seat, CallType.KAKAN, tiles[0], pon.tiles, seat)
        return Call(seat, _CLAIMS[verb], self.table.offered, tiles, self.table.turn)
