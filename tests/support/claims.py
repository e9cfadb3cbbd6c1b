"""What each kind of claim asserts, worked out anew from the position.

Shanten and useful tiles come from the `mahjong` package, and every figure from the candidates that
stand beside the sentence.
"""

import re
from collections import Counter
from functools import cache, cached_property

from mahjong.shanten import Shanten

from machiyomi.game.events import Call, CallType, Win
from machiyomi.game.progression import next_hand
from machiyomi.game.scoring.settlement import ranks, win_deltas
from machiyomi.game.scoring.value import YAKU_NAMES, Occasion, hand_value
from machiyomi.game.table import OTHERS
from machiyomi.game.tiles import (
    DORA_OF,
    KIND_OF,
    TERMINALS_AND_HONOURS,
    TILE_NAMED,
    count_kinds,
    kinds_in,
)

CALLS = {"chi": 1, "pon": 2, "daiminkan": 3, "kakan": 4, "ankan": 5}
FIELDS = {"value": "win_points"}


def kind(name):
    return KIND_OF[TILE_NAMED[name]]


def runs(name):
    rank = kind(name) % 9
    return 0 if kind(name) >= 27 else min(rank + 1, 9 - rank, 3)


@cache
def shanten(counts):
    return Shanten.calculate_shanten(list(counts))


def useful(tiles):
    counts = count_kinds(tiles)
    more = ((k, bytes(count_kinds([*tiles, k]))) for k in range(34) if counts[k] < 4)
    return [k for k, each in more if shanten(each) < shanten(bytes(counts))]


class After:
    """A candidate, and the hand that it leaves."""

    def __init__(self, seat, candidate):
        self.seat, self.table, self.figures = seat, seat.table, candidate
        move, self.cut = candidate["move"], candidate["discard"]
        self.type, self.tiles, self.melds = move["type"], list(seat.tiles), list(seat.melds)
        if self.type in CALLS:
            consumed = tuple(TILE_NAMED[name] for name in move["consumed"])
            self.called = TILE_NAMED[move["pai"]] if "pai" in move else KIND_OF[consumed[0]]
            for tile in (self.called,) if self.type == "kakan" else consumed:
                self.tiles.remove(tile)
            self.melds = [m for m in self.melds if self.type != "kakan" or m.tiles != consumed]
            self.melds.append(
                Call(seat.index, CallType(CALLS[self.type]), self.called, consumed, 0)
            )
        if self.cut:
            self.tiles.remove(TILE_NAMED[self.cut])
        self.closed = all(meld.type is CallType.ANKAN for meld in self.melds)
        self.river = {KIND_OF[tile] for tile in seat.table.rivers[seat.index]}
        self.river |= {kind(self.cut)} if self.cut else set()

    def __getitem__(self, name):
        return self.figures[name]

    @cached_property
    def shanten(self):
        return shanten(bytes(count_kinds(self.tiles)))

    @cached_property
    def useful(self):
        return useful(self.tiles)

    @property
    def count(self):
        return sum(self.seat.unseen()[each] for each in self.useful)

    @property
    def furiten(self):
        me, barred = self.seat.index, set(self.river)
        if self.table.riichi[me]:
            barred |= set(kinds_in(self.table.passed[me]))
            barred |= {KIND_OF[self.table.offered]} if self.type == "none" else set()
        return self.shanten == 0 and bool(barred & set(self.useful))

    @property
    def dora(self):
        tiles = [*self.tiles, *(tile for meld in self.melds for tile in meld.tiles)]
        held = Counter(KIND_OF[tile] for tile in tiles)
        return sum(held[DORA_OF[each]] for each in self.table.indicators) + sum(
            tile >= 34 for tile in tiles
        )

    def value(self, wait, tiles=None, tsumo=False):
        table, me = self.table, self.seat.index
        riichi = self.type == "reach" or table.riichi[me]
        occasion = Occasion(table.seat_wind(me), table.round // 4, tsumo, riichi)
        occasion = occasion._replace(double_riichi=self.type == "reach" and table.first_turn(me))
        return hand_value(tiles or self.tiles, self.melds, wait, occasion, table.indicators)

    def rons(self):
        live = (wait for wait in self.useful if self.seat.unseen()[wait])
        return [value.points for value in map(self.value, live) if value]

    def tenpais_after(self, draw):
        for spare in set(self.tiles):
            tiles = [*self.tiles, kind(draw)]
            tiles.remove(spare)
            if shanten(bytes(count_kinds(tiles))) == 0:
                yield tiles, useful(tiles)


def places_after(seat, payments):
    """For each way of paying, the seat's place and whether the game is over."""
    table, me, found = seat.table, seat.index, []
    for each in payments:
        scores = list(table.scores)
        for payer, points in each.items():
            scores[payer] -= points + 300 * table.honba // len(each)
        scores[me] += sum(table.scores) - sum(scores) + 1000 * table.sticks
        over = next_hand(table.round, table.honba, [Win(me, me)], scores, table.rules) is None
        found.append((ranks(scores)[me] + 1, over))
    return found


def rons(seat, points):
    return places_after(seat, [{payer: points} for payer in OTHERS[seat.index]])


def check(seat, best, other, claim):
    """Fails unless the claim on the two candidates is true."""
    a, b, table, me = After(seat, best), After(seat, other), seat.table, seat.index
    for name, figure in claim.items():
        side, name = (b, name[6:]) if name.startswith("other_") else (a, name)
        if name in ("win", "risk", "deal_in", "preference", "value"):
            assert figure == side[FIELDS.get(name, name)]
        elif name in ("shanten", "tiles"):
            assert figure == (side.shanten if name == "shanten" else side.count)

    waits = [kind(name) for name in claim.get("waits", ())]
    riichi = [each for each in OTHERS[me] if table.riichi[each]]
    honours, now = table.value_honours(me), ranks(table.scores)[me] + 1
    least = 1500 if table.dealer == me else 1000
    richer, calmer = a["win_points"] > b["win_points"], a["deal_in"] < b["deal_in"]

    def safe(name):
        return all(table.safe(each) >> kind(name) & 1 for each in riichi)

    def last_draw(side):
        return ((me if side.type in CALLS else table.turn) + table.tiles_left) % 4

    def direct_hit():
        return min(rons(seat, claim["direct_hit"]))[0] <= claim["place"] == now - 1

    def tsumo():
        shares = {s: claim["tsumo"][-(s == table.dealer)] for s in OTHERS[me]}
        return places_after(seat, [shares])[0][0] <= claim["place"]

    def this_win():
        deltas = win_deltas(table, me, seat.win_value())
        scores = [score + delta for score, delta in zip(table.scores, deltas, strict=True)]
        over = next_hand(table.round, table.honba, [Win(me, me)], scores, table.rules) is None
        said = claim["place"], "ends" in claim["kind"], "ura" in claim["kind"]
        return said == (ranks(scores)[me] + 1, over, table.riichi[me])

    def gets_yaku(draw):
        values = (b.value(w, tiles) for tiles, after in b.tenpais_after(draw) for w in after)
        names = {YAKU_NAMES[each] for value in values if value for each in value.yaku}
        return any(name.startswith(claim["yaku"][0]) for name in names)

    def widens(draw):
        counts = (sum(seat.unseen()[w] for w in after) for _, after in a.tenpais_after(draw))
        return max(counts) > a.count

    truths = {
        "wins_more": lambda: a["win"] > b["win"],
        "shanten": lambda: a.shanten < b.shanten,
        "more_tiles": lambda: a.shanten == b.shanten > 0 and a.count > b.count,
        "wider_wait": lambda: a.shanten == b.shanten == 0 and a.count > b.count,
        "thin_wait": lambda: a.shanten == b.shanten == 0 and b.count < min(a.count, 4),
        "dead_wait": lambda: (b.shanten, b.count, b.useful) == (0, 0, waits),
        "furiten": lambda: b.useful == waits and b.furiten,
        "no_yaku": lambda: b.shanten == 0 and not any(map(b.value, b.useful)),
        "wait_without_yaku": lambda: set(waits) < set(b.useful) and not any(map(b.value, waits)),
        "no_yaku_in_sight": lambda: not b.closed and not b["hand"]["yaku"],
        "yaku_by_riichi": lambda: b.closed and seat.can_riichi(),
        "yaku_by_tsumo": lambda: any(b.value(wait, tsumo=True) for wait in b.useful),
        "yaku_by_draw": lambda: all(map(gets_yaku, claim["draws"])),
        "yaku_by_luck": lambda: not any(b.value(wait, tsumo=True) for wait in b.useful),
        "secures_yaku": lambda: a.type == "pon" and a.called in honours,
        "call_gains_nothing": lambda: a.closed and not b.closed and b.shanten >= a.shanten,
        "better_waits": lambda: a.shanten == b.shanten == 1,
        "better_shape": lambda: a.shanten > b.shanten and a.count > b.count,
        "easier_wait": lambda: a.useful == waits and set(waits) <= set(TERMINALS_AND_HONOURS),
        "riichi_warns": lambda: (a.type, b.type) == ("dahai", "reach") and a.rons(),
        "already_mangan": lambda: b.type == "reach" and min(a.rons()) == claim["ron"] >= 7700,
        "can_improve": lambda: a.shanten == 0 and all(map(widens, claim["draws"])),
        "keeps_yakuhai": lambda: claim["tile"] == b.cut != a.cut and kind(b.cut) in honours,
        "keeps_connector": lambda: claim["tile"] == b.cut and runs(b.cut) > runs(a.cut),
        "can_call": lambda: set(claim["yaku"]) <= set(a["hand"]["yaku"]) - set(b["hand"]["yaku"]),
        "calls_dora": lambda: a.type in CALLS and a.dora > b.dora,
        "both_furiten": lambda: a.furiten and b.furiten,
        "best_furiten": lambda: a.furiten and not b.furiten,
        "riichi_value": lambda: richer and a.type == "reach" != b.type,
        "stays_closed": lambda: richer and a.closed and not b.closed,
        "more_dora": lambda: richer and a.dora > b.dora,
        "plays_for_yaku": lambda: (
            richer and set(claim["yaku"]) <= set(a["hand"]["yaku"]) - set(b["hand"]["yaku"])
        ),
        "kan_value": lambda: richer and a.type.endswith("kan"),
        "bigger_hand": lambda: richer,
        "tenpai_at_draw": lambda: a.shanten == 0 < b.shanten,
        "nearer_tenpai_at_draw": lambda: a.shanten == 1 < b.shanten and a.count,
        "risk": lambda: a["risk"] < b["risk"],
        "risk_after_call": lambda: b.type in CALLS and claim["tile"] == b.cut,
        "safe_tile": lambda: len(riichi) == 1 and claim["tile"] == a.cut and safe(a.cut),
        "safe_against_all": lambda: len(riichi) > 1 and claim["tile"] == a.cut and safe(a.cut),
        "push_too_thin": lambda: b["risk"] > a["risk"] and b.shanten,
        "tenpai_push_too_thin": lambda: b["risk"] > a["risk"] and not b.shanten,
        "risk_for_nothing": lambda: b["risk"] > a["risk"] and b["win"] < a["win"] + 0.01,
        "as_near": lambda: a.shanten == b.shanten,
        "riichi_cannot_fold": lambda: calmer and a.type != "reach" == b.type,
        "call_weakens_defence": lambda: calmer and len(a.tiles) > len(b.tiles),
        "keeps_safe_tile": lambda: calmer and claim["tile"] == b.cut and safe(b.cut),
        "fewer_deal_ins": lambda: calmer,
        "breaks_ippatsu": lambda: a.type in CALLS and any(table.ippatsu[s] for s in riichi),
        "shifts_last_draw": lambda: last_draw(b) in riichi and last_draw(a) not in riichi,
        "gives_last_draw": lambda: last_draw(b) in riichi and last_draw(a) not in riichi,
        "worth_the_risk": lambda: a["risk"] > b["risk"],
        "slower": lambda: a.shanten > b.shanten,
        "fewer_tiles": lambda: a.shanten == b.shanten and a.count < b.count,
        "takes_win": lambda: a.type == "hora",
        "aborts": lambda: a.type == "ryukyoku",
        "plays_on": lambda: b.type in ("hora", "ryukyoku"),
        "ron_is_enough": lambda: (
            max(rons(seat, min(a.rons())))[0] == claim["place"]
            and max(rons(seat, min(b.rons())))[0] == claim["other_place"] > claim["place"]
        ),
        "enough": lambda: (
            max(rons(seat, claim["ron"]))[0] <= claim["place"] and direct_hit() and tsumo()
        ),
        "direct_hit_is_enough": direct_hit,
        "any_win_is_enough": lambda: max(rons(seat, least))[0] <= claim["place"] < now,
        "any_win_ends_game": lambda: set(rons(seat, least)) == {(1, True)},
        "about_as_good": lambda: b["cost"] < 0.02,
        "no_one_figure": lambda: b["cost"] >= a["cost"],
        "phoenix": lambda: a["preference"] > b["preference"],
    }
    assert (this_win if claim["kind"].startswith("win_") else truths[claim["kind"]])(), claim


def check_percentages(reason, best, other):
    """Each must be one of the table's, as the page's script rounds it."""
    shown = set()
    for candidate in (best, other):
        shown |= {int(100 * candidate[name] + 0.5) for name in ("win", "deal_in", "preference")}
        shown |= {round(100 * candidate["risk"] + nudge, 1) for nudge in (-1e-9, 1e-9)}
    assert {float(each) for each in re.findall(r"([\d.]+)%", reason)} <= shown, reason
