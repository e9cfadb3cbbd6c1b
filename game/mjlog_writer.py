"""Writes Tenhou's mjlog XML. Tenhou's live protocol uses the same elements."""

import random
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple
from urllib.parse import quote

from machiyomi.common.errors import require_type
from machiyomi.game.errors import IllegalEventError
from machiyomi.game.events import (
    SEATS,
    Call,
    CallType,
    Connection,
    Deal,
    Discard,
    Draw,
    Event,
    NewDora,
    NoWin,
    Reason,
    Riichi,
    RiichiAccepted,
    Scores,
    Win,
)
from machiyomi.game.formats import mjlog, tenhou
from machiyomi.game.record import Game, Header, deal_of
from machiyomi.game.replay import Replay
from machiyomi.game.rules import TENHOU, Rules
from machiyomi.game.scoring import settlement
from machiyomi.game.tiles import NAMES, Tile, TileId, tile_of_id

_REASON_NAMES = {reason: name for name, reason in mjlog.REASONS.items()}


class Element(NamedTuple):
    """`str` gives its XML. No value needs escaping: they are numbers or percent-encoded."""

    tag: str
    attributes: dict[str, str]

    def __str__(self) -> str:
        pairs = "".join(f' {name}="{value}"' for name, value in self.attributes.items())
        return f"<{self.tag}{pairs}/>"


def write_mjlog(game: Game) -> str:
    """The log that `read_mjlog` reads back as `game`. An illegal game raises IllegalEventError."""
    require_type(game, Game, "a game")
    game.require_all_hands()
    game.require_result()
    elements = opening(game.rules, game.names, game.header)
    for hand in game.hands:
        writer = HandWriter(deal_of(hand), game.rules)
        elements += map(writer.element, hand)
    if game.final_scores is not None:
        elements[-1].attributes["owari"] = owari(game.final_scores, game.rules)
    return f'<mjloggm ver="2.3">{"".join(map(str, elements))}</mjloggm>'


def opening(rules: Rules, names: Sequence[str], header: Header | None = None) -> list[Element]:
    """GO, UN and TAIKYOKU. Players without Tenhou ranks are marked as unranked computers."""
    room, dans, ratings, sexes = tenhou.lobby_of(header or Header())
    game_type = (
        1
        | tenhou.ROOM_BITS[room]
        | tenhou.NO_RED_FIVES * (not rules.red_fives)
        | tenhou.NO_OPEN_TANYAO * (not rules.open_tanyao)
        | tenhou.SOUTH_ROUND * (rules.winds == 2)
    )
    players = {f"n{seat}": quote(names[seat], safe="", errors="replace") for seat in SEATS}
    return [
        element_of("GO", type=game_type, lobby=0, ruleset=tenhou.own_rules(rules)),
        element_of("UN", **players, dan=dans, rate=[f"{each:.2f}" for each in ratings], sx=sexes),
        element_of("TAIKYOKU", oya=0),
    ]


def owari(scores: Scores, rules: Rules = TENHOU) -> str:
    """The attribute that ends a game: each seat's score, and its result with uma and oka."""
    results = zip(scores, settlement.results(scores, rules), strict=True)
    return ",".join(f"{score // 100},{result:.1f}" for score, result in results)


def meld_code(call: Call, tile_id: TileId, consumed: Sequence[TileId]) -> int:
    """The code of any call but a kakan, whose claimed tile is `tile_id`."""
    source, ids = (call.source - call.seat) % 4, sorted({tile_id, *consumed})
    kind, called = ids[0] // 4, ids.index(tile_id)
    if call.type is CallType.CHI:
        copies = sum(each % 4 << 3 + 2 * place for place, each in enumerate(ids))
        return (kind // 9 * 7 + kind % 9) * 3 + called << 10 | copies | 0x4 | source
    if call.type is CallType.PON:
        left_out = 6 - sum(each % 4 for each in ids)
        return kind * 3 + called << 9 | left_out << 5 | 0x8 | source
    return tile_id << 8 | source


class HandWriter:
    """Turns one hand's unmasked events into elements, giving each tile an id as it appears.

    Copies are handed out in an order drawn from `seed`, so that an id does not tell a player how
    many are out already. Without one, the order depends only on the deal.
    """

    def __init__(self, deal: Deal, rules: Rules, seed: int | None = None) -> None:
        self.replay = Replay(deal, rules)
        ids = list(range(136))
        random.Random(str(deal.hands) if seed is None else seed).shuffle(ids)
        self._tile_of = [tile_of_id(each, rules.red_fives) for each in range(136)]
        self._unused: dict[Tile, list[TileId]] = {}
        for each in ids:
            self._unused.setdefault(self._tile_of[each], []).append(each)
        self.hands = [[self._new_id(tile) for tile in hand] for hand in deal.hands]
        """Each seat's concealed ids; a drawn tile is last."""
        self.melds: list[list[int]] = [[], [], [], []]
        """Each seat's meld codes, oldest first."""
        self.indicators = [self._new_id(deal.indicator)]
        self.last_id: TileId = -1
        """The tile last drawn, discarded or added to a pon."""
        self._ura: list[TileId] = []

    def element(self, event: Event) -> Element:
        """Give it every event in order, from the `Deal` on."""
        if type(event) is Deal:
            return self._deal(event)
        scores, sticks = self.replay.closing() if isinstance(event, Win | NoWin) else ((), 0)
        self.replay.apply(event)
        match event:
            case Draw(seat, tile):
                self.last_id = self._new_id(tile)
                self.hands[seat].append(self.last_id)
                return Element(f"{mjlog.DRAW_LETTERS[seat]}{self.last_id}", {})
            case Discard(seat, tile, tsumogiri):
                self.last_id = self.hands[seat].pop() if tsumogiri else self._take(seat, tile)
                return Element(f"{mjlog.DISCARD_LETTERS[seat]}{self.last_id}", {})
            case Call(seat=seat):
                return element_of("N", who=seat, m=self._call(event))
            case Riichi(seat):
                return element_of("REACH", who=seat, step=1)
            case RiichiAccepted(seat):
                return element_of(
                    "REACH", who=seat, ten=_hundreds(self.replay.table.scores), step=2
                )
            case NewDora(indicator):
                self.indicators.append(self._new_id(indicator))
                return element_of("DORA", hai=self.indicators[-1])
            case Connection(seat, online):
                return (
                    element_of("UN", **{f"n{seat}": ""}) if online else element_of("BYE", who=seat)
                )
        result = self.replay.results[-1]
        element = self._win(result) if isinstance(result, Win) else self._no_win(result)
        changes = chain(*zip(scores, result.deltas or (), strict=True))
        counters = [self.replay.table.honba, sticks]
        return element_of(element.tag, **element.attributes, ba=counters, sc=_hundreds(changes))

    def _deal(self, deal: Deal) -> Element:
        return element_of(
            "INIT",
            seed=[deal.round, deal.honba, deal.sticks, 0, 0, self.indicators[0]],
            ten=_hundreds(deal.scores),
            oya=deal.dealer,
            **{f"hai{seat}": self.hands[seat] for seat in SEATS},
        )

    def _call(self, call: Call) -> int:
        codes = self.melds[call.seat]
        if call.type is CallType.KAKAN:
            self.last_id = self._take(call.seat, call.tile)
            index = self.replay.table.melds[call.seat].index(call)
            codes[index] ^= 0x8 | 0x10  # The pon's code already names the copy left out.
            return codes[index]
        consumed = [self._take(call.seat, tile) for tile in call.consumed]
        claimed = min(consumed) if call.type is CallType.ANKAN else self.last_id
        codes.append(meld_code(call, claimed, consumed))
        return codes[-1]

    def _win(self, win: Win) -> Element:
        value, table = self.replay.values[-1], self.replay.table
        hand = sorted({*self.hands[win.seat], self.last_id})
        ura = win.ura_indicators or ()
        self._ura += map(self._new_id, ura[len(self._ura) :])
        yaku = tenhou.han_by_yaku(self.replay.seats[win.seat], win, value)
        yakuman = [each for each in yaku if each in tenhou.YAKUMAN]
        return element_of(
            "AGARI",
            hai=hand,
            m=self.melds[win.seat][::-1] or None,
            machi=self.last_id,
            ten=[value.fu, value.points, tenhou.limit_of(value, win.seat == table.dealer)],
            yaku=None if yakuman else list(chain(*yaku.items())),
            yakuman=yakuman or None,
            doraHai=self.indicators,
            doraHaiUra=self._ura if ura else None,
            who=win.seat,
            fromWho=win.source,
            paoWho=settlement.liable_seat(table, win.seat),
        )

    def _no_win(self, result: NoWin) -> Element:
        turn = self.replay.table.turn
        shown = {
            Reason.NINE_TERMINALS: [turn],
            Reason.FOUR_RIICHI: list(SEATS),
            Reason.TRIPLE_RON: [seat for seat in SEATS if seat != turn],
        }
        assert result.reason
        tenpai = [seat for seat, ready in enumerate(result.tenpai or ()) if ready]
        hands = {f"hai{s}": sorted(self.hands[s]) for s in shown.get(result.reason, tenpai)}
        return element_of("RYUUKYOKU", type=_REASON_NAMES[result.reason], **hands)

    def _new_id(self, tile: Tile) -> TileId:
        if not self._unused.get(tile):
            raise IllegalEventError(f"too many copies of {NAMES[tile]} come out of the wall")
        return self._unused[tile].pop()

    def _take(self, seat: int, tile: Tile) -> TileId:
        """The copy held longest, and so the drawn one only if there is no other."""
        hand = self.hands[seat]
        return hand.pop([self._tile_of[each] for each in hand].index(tile))


def _hundreds(points: Iterable[int]) -> list[int]:
    return [each // 100 for each in points]


def element_of(tag: str, **attributes: object) -> Element:
    """Lists are joined by commas, and None leaves the attribute out."""
    return Element(
        tag,
        {
            name: ",".join(map(str, value)) if isinstance(value, list) else str(value)
            for name, value in attributes.items()
            if value is not None
        },
    )
