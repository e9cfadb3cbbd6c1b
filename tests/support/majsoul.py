"""A game as a Mahjong Soul exporter would save it."""

import json
import re

from machiyomi.game.events import Call, CallType, Discard, Draw, NewDora, Reason, Riichi, Win
from machiyomi.game.replay import replayed
from machiyomi.game.tiles import NAMES

UUID = "260101-00000000-0000-0000-0000-0123456789ab"
_NAMES = [*NAMES[:27], *(f"{rank}z" for rank in range(1, 8)), "0m", "0p", "0s"]
_ABORTS = [None, Reason.NINE_TERMINALS, Reason.FOUR_WINDS, Reason.FOUR_KANS, Reason.FOUR_RIICHI]


def majsoul_text(game, layout="actions", config=None, **dumping):
    mode = {"mode": game.rules.winds, "detail_rule": {}}
    head = {
        "uuid": UUID,
        "start_time": 1767225600,
        "config": config or {"category": 2, "mode": mode, "meta": {"mode_id": 12}},
        "accounts": [
            {"seat": seat, "nickname": name, "level": {"id": 10401 + seat % 3, "score": 100 * seat}}
            for seat, name in reversed(list(enumerate(game.names)))
        ],
        "result": {
            "players": [
                {"seat": seat, "part_point_1": score}
                for seat, score in enumerate(game.final_scores or ())
            ]
        },
    }
    records = [
        {"name": f".lq.Record{name}", "data": data}
        for hand in game.hands
        for name, data in _records(hand, game.rules)
    ]
    if layout == "flat":
        text = json.dumps({"meta": _sparse(head), "records": _sparse(records)}, **dumping)
        return re.sub(r"_(\w)", lambda found: found[1].upper(), text.replace(".lq.", ""))
    actions = [each for record in records for each in ({"result": ""}, {"result": record})]
    data = {"actions": actions} if layout == "actions" else {"actions": [], "records": records}
    return json.dumps({"head": head, "data": {"data": data}}, **dumping)


def _sparse(value):
    if isinstance(value, dict):
        return {key: _sparse(each) for key, each in value.items() if each}
    return list(map(_sparse, value)) if isinstance(value, list) else value


def _names(tiles):
    return [_NAMES[tile] for tile in tiles]


def _records(hand, rules):
    deal, first, *play = hand
    doras, riichi = [deal.indicator], False
    tiles = {f"tiles{seat}": _names(held) for seat, held in enumerate(deal.hands)}
    tiles[f"tiles{deal.dealer}"].append(_NAMES[first.tile])
    counters = {"chang": deal.round // 4, "ju": deal.dealer, "ben": deal.honba}
    counters |= {"liqibang": deal.sticks, "scores": list(deal.scores)}
    yield "NewRound", counters | tiles | {"doras": _names(doras)}
    for event in play:
        match event:
            case NewDora(indicator):
                doras.append(indicator)
            case Riichi():
                riichi = True
            case Draw(seat, tile):
                yield "DealTile", {"seat": seat, "tile": _NAMES[tile], "doras": _names(doras)}
            case Discard(seat, tile, tsumogiri):
                flags = {"moqie": tsumogiri, "is_liqi": riichi, "doras": _names(doras)}
                yield "DiscardTile", {"seat": seat, "tile": _NAMES[tile], **flags}
                riichi = False
            case Call(seat, CallType.KAKAN | CallType.ANKAN as type_, tile):
                yield "AnGangAddGang", {"seat": seat, "type": type_ - 2, "tiles": _NAMES[tile]}
            case Call(seat, type_, tile, own, source):
                meld = {"tiles": _names([*own, tile]), "froms": [seat] * len(own) + [source]}
                yield "ChiPengGang", {"seat": seat, "type": type_ - 1, **meld}
    yield _result(replayed(hand, rules).results, doras)


def _result(results, doras):
    deltas = [sum(each) for each in zip(*(result.deltas for result in results), strict=True)]
    first = results[0]
    if type(first) is Win:
        hules = [
            {"seat": win.seat, "zimo": win.seat == win.source, "hu_tile": _NAMES[win.tile]}
            | {"doras": _names(doras), "li_doras": _names(win.ura_indicators or ())}
            for win in reversed(results)
        ]
        return "Hule", {"hules": hules, "delta_scores": deltas}
    if first.tenpai is None:
        return "LiuJu", {"type": _ABORTS.index(first.reason)}
    return "NoTile", {
        "liujumanguan": first.reason is Reason.NAGASHI_MANGAN,
        "players": [{"tingpai": each} for each in first.tenpai],
        "scores": [{"delta_scores": deltas}] if any(deltas) else [],
    }
