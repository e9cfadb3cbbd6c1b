"""An agent in MahjongAI's style, which makes every call that it can think of."""

from machiyomi.agent.mahjongai import AIInterface, Meld, Tile
from machiyomi.game.hand import acceptance_without
from machiyomi.game.tiles import count_kinds


class Eager(AIInterface):
    def __init__(self):
        super().__init__()
        self.heard = []

    def init_state(self):
        super().init_state()
        self.heard = []

    def handle_opponent_discard(self, opp_seat):
        self.heard.append((opp_seat, self.game_table.get_player(opp_seat).discard34[-1]))

    def best_discard(self):
        counts = count_kinds(self.hand34)
        ranked = ((*acceptance_without(counts, kind), kind) for kind in set(self.hand34))
        return min((shanten, -useful.bit_count(), kind) for shanten, useful, kind in ranked)[::2]

    def to_discard_tile(self):
        if self.called_reach:
            return self.tile_34_to_136(self.to_discard_after_reach)
        return self.tile_34_to_136(self.best_discard()[1])

    def can_call_reach(self):
        shanten, kind = self.best_discard()
        if shanten:
            return False, 0
        self.called_reach, self.to_discard_after_reach = True, kind
        return True, self.tile_34_to_136(kind)

    def should_call_kan(self, tile136, from_opponent):
        kind = tile136 // 4
        self.thclient.drawer and self.thclient.both_log(Tile.t34_to_g([kind] * 4))
        if from_opponent:
            self.tiles136 = [each for each in self.tiles136 if each // 4 != kind]
            return Meld.KAN, tile136
        if self.hand34.count(kind) == 4:
            return Meld.KAN, tile136
        return (Meld.CHANKAN, tile136) if [kind] * 3 in self.pon34 else (False, False)

    def try_to_call_meld(self, tile136, might_call_chi):
        kind = tile136 // 4
        if self.game_table.round_number % 2:
            return None, None
        if self.hand34.count(kind) >= 2:
            pair = [each for each in self.tiles136 if each // 4 == kind][:2]
            return Meld(Meld.PON, [*pair, tile136], True, tile136), 0
        for run in Tile.index_to_chow if might_call_chi else ():
            others = [each for each in run if each != kind]
            if kind in run and set(others) <= set(self.hand34):
                tiles = sorted([*map(self.tile_34_to_136, others), tile136])
                return Meld(Meld.CHI, tiles, True, tile136), 0
        return False, False
