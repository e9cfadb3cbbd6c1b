"""The rules of a Mahjong Soul room, from the `config` in a record's header."""

import re
from dataclasses import replace
from typing import Any

from machiyomi.game.errors import UnsupportedGameError
from machiyomi.game.reading import within
from machiyomi.game.rules import MAJSOUL, Rules

_RANKED, _THREE_PLAYER_MODES = 2, range(11, 20)
_SPECIAL = re.compile("mode$|xuezhandaodi|huansanzhang|chuanma|reveal_discard|zhanxing|open_hand")
"""The switches that make it another game."""
_USUALLY_ON = {
    "can_jifei": "bankruptcy",
    "have_yifa": "ippatsu",
    "have_li_dora": "ura-dora",
    "have_gang_biao_dora": "kan-dora",
    "have_gang_li_dora": "kan-ura-dora",
    "have_liujumanguan": "nagashi-mangan",
    "have_jiuzhongjiupai": "abort-nine-terminals",
    "have_sifenglianda": "abort-four-winds",
    "have_sijializhi": "abort-four-riichi",
    "have_sigangsanle": "abort-four-kans",
    "have_helezhongju": "agari-yame",
    "have_tingpaizhongju": "tenpai-yame",
    "have_tingpailianzhuang": "tenpai-renchan",
}
_USUALLY_OFF = {
    "have_toutiao": "head-bump",
    "have_sanjiahele": "no-triple-ron",
    "have_qieshangmanguan": "kiriage-mangan",
    "ming_dora_immediately_open": "immediate-kan-dora",
    "enable_shiti": "swap-calls",
    "enable_nontsumo_liqi": "late-riichi",
    "disable_angang_guoshi": "no-rob-ankan",
    "disable_leijiyiman": "no-kazoe-yakuman",
    "disable_double_yakuman": "no-double-yakuman",
    "disable_composite_yakuman": "no-multiple-yakuman",
    "disable_multi_yukaman": "no-double-yakuman,no-multiple-yakuman",
    "disable_double_wind_four_fu": "no-double-wind-four-fu",
}
"""Both give the words of `--rules` that each switch stands for."""
_RENHOU = ("", "renhou", "renhou-yakuman")
_PAO = ("", "pao-four-kans", "no-pao")
_FIXED = {
    "liqibang_value": (1000, "a riichi stick of {} points"),
    "noting_fafu_1": (1000, "a noten payment of {} points"),
    "noting_fafu_2": (1500, "a noten payment of {} points"),
    "noting_fafu_3": (3000, "a noten payment of {} points"),
    "have_biao_dora": (True, "no dora"),
    "have_helelianzhuang": (True, "the deal passes on when the dealer wins"),
    "tianbian_value": (0, "the game ends when somebody has {} points"),
}
"""The settings that `Rules` cannot change: the one value supported, and words for any other."""


class _Detail:
    """A `detail_rule`. A tournament sets every field, so one that is absent is zero or false. A
    friendly room sets a few, and an exporter leaves the others out or writes them all as zero."""

    def __init__(self, fields: dict[str, Any]) -> None:
        self._fields = {_snake_case(name): value for name, value in fields.items()}
        self._is_whole = any(map(self._fields.get, ("have_biao_dora", "have_helelianzhuang")))
        self._has_blanks = "have_zimosun" in self._fields and "have_biao_dora" in self._fields

    def get(self, name: str, usual: Any = 0) -> Any:
        if value := self._fields.get(name):
            return value
        is_zero = self._is_whole or (name in self._fields and not self._has_blanks)
        return 0 if is_zero else usual


def rules_of(config: dict[str, Any]) -> Rules:
    mode = config.get("mode") or {}
    fields = mode.get("detail_rule") or mode.get("detailRule") or {}
    if mode.get("mode") in _THREE_PLAYER_MODES:
        raise UnsupportedGameError("three-player game")
    for name, value in fields.items():
        if value and _SPECIAL.search(_snake_case(name)):
            raise UnsupportedGameError(f"a special mode: {name[:40]!r}")
    rules = replace(MAJSOUL, winds=2 if mode.get("mode") == 2 else 1)
    if config.get("category") == _RANKED or not any(fields.values()):
        return rules
    detail = _Detail(fields)
    _refuse_unsupported(detail)
    start = detail.get("init_point") or rules.start
    target = detail.get("fandian") or rules.target
    words = [
        "red-fives" if detail.get("dora_count") else "no-red-fives",
        "open-tanyao" if detail.get("shiduan") else "no-open-tanyao",
        *(f"no-{word}" for name, word in _USUALLY_ON.items() if not detail.get(name, True)),
        *(word for name, word in _USUALLY_OFF.items() if detail.get(name)),
        _RENHOU[within(range(3), int(detail.get("enable_renhe")), "setting of enable_renhe")],
        _PAO[within(range(3), int(detail.get("enable_baopai_extend_settings")), "setting of pao")],
        f"start={start}",
        f"target={target if detail.get('have_nanruxiru', True) else 0}",
        f"honba={detail.get('changbang_value', rules.honba_value)}",
    ]
    return replace(rules, uma=_uma(detail, start)).changed(",".join(words))


def _refuse_unsupported(detail: _Detail) -> None:
    if (red_fives := detail.get("dora_count")) not in (0, 3):
        raise UnsupportedGameError(f"a special mode: {red_fives!r:.40} red fives")
    if (han := detail.get("fanfu")) > 1:
        raise UnsupportedGameError(f"a special mode: a win needs {han} han")
    for name, (supported, words) in _FIXED.items():
        if (value := detail.get(name, supported)) != supported:
            cause = words.format(f"{value!r:.40}")
            raise UnsupportedGameError(f"a rule that is not supported: {cause} ({name})")


def _uma(detail: _Detail, start: int) -> tuple[float, ...]:
    """Results are counted from `jingsuanyuandian`, and first place takes what the others lose."""
    oka = ((detail.get("jingsuanyuandian") or start) - start) / 1000
    stated = [detail.get(f"shunweima_{place}", MAJSOUL.uma[place - 1]) for place in (2, 3, 4)]
    unit = 1000 if max(map(abs, stated)) >= 1000 else 1
    others = [round(each / unit - oka, 1) for each in stated]
    return round(0 - sum(others), 1), *others


def _snake_case(name: str) -> str:
    """Exporters may write `shunweima_2` as `shunweima2`, and `init_point` as `initPoint`."""
    return re.sub(r"(?<!_)([A-Z]|\d$)", r"_\1", name).lower()
