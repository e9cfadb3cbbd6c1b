from collections import Counter
from dataclasses import replace
from itertools import islice

import pytest
from jansou.io.mjlog import parse_mjlog
from jansou.validation.check import check_paifu
from lxml import etree

from machiyomi.crawler.collections import read_logs
from machiyomi.game.errors import IllegalEventError
from machiyomi.game.events import Call, CallType, Connection, Discard, NoWin, Reason, Win
from machiyomi.game.formats import parse_game
from machiyomi.game.formats.mjlog import meld_ids
from machiyomi.game.mjlog_writer import HandWriter, owari, write_mjlog
from machiyomi.game.record import deal_of
from machiyomi.game.replay import replayed
from machiyomi.game.rules import Rules
from support.games import simulated_games, wild_games


@pytest.fixture(scope="module")
def logs():
    return [(game, write_mjlog(game)) for game in simulated_games(3) + wild_games(25)]


def numbers(element, name):
    return [int(each) for each in element.get(name, "").split(",") if each]


def test_the_sample_has_the_rare_events(logs):
    hands = [hand for game, _ in logs for hand in game.hands]
    assert {e.type for hand in hands for e in hand if type(e) is Call} == set(CallType)
    reasons = {hand[-1].reason for hand in hands if type(hand[-1]) is NoWin}
    assert reasons >= {Reason.EXHAUSTED, Reason.NINE_TERMINALS}
    assert any(type(hand[-2]) is Win for hand in hands)
    assert any("yakuman=" in text for _, text in logs)


def test_a_log_reads_back_as_the_same_game(logs):
    for game, text in logs:
        assert repr(parse_game(text)) == repr(game)  # Equality would skip the outcomes.


def test_jansou_reads_the_logs_and_agrees_with_every_win(logs):
    for game, text in logs:
        verdicts = check_paifu(parse_mjlog(text.encode()))
        assert [verdict.detail for verdict in verdicts if not verdict.passed] == []
        assert len(verdicts) == game.win_count


def test_each_id_leaves_the_wall_once_and_stays_with_its_holder(logs):
    for _, text in logs:
        for element in etree.fromstring(text):
            tag = element.tag
            if tag == "INIT":
                hands = [set(numbers(element, f"hai{seat}")) for seat in range(4)]
                out = Counter(
                    [*(each for hand in hands for each in hand), numbers(element, "seed")[5]]
                )
                assert len(out) == 53
            elif tag == "DORA":
                out.update(numbers(element, "hai"))
            elif tag[1:].isdigit():
                last = int(tag[1:])
                if tag[0] in "TUVW":
                    out[last] += 1
                    hands["TUVW".index(tag[0])].add(last)
                else:
                    hands["DEFG".index(tag[0])].remove(last)
            elif tag == "N":
                type_, tile, others = meld_ids(int(element.get("m")))
                taken = {CallType.KAKAN: {tile}, CallType.ANKAN: {tile, *others}}.get(type_)
                assert taken or tile == last
                assert (taken or set(others)) <= hands[int(element.get("who"))]
                hands[int(element.get("who"))] -= taken or set(others)
                last = tile
            elif tag == "AGARI":
                assert numbers(element, "machi") == [last]
                assert set(numbers(element, "hai")) == hands[int(element.get("who"))] | {last}
                assert max((out + Counter(numbers(element, "doraHaiUra"))).values()) == 1


def test_the_yaku_add_up_to_the_value(logs):
    for game, text in logs:
        values = [value for hand in game.hands for value in replayed(hand, game.rules).values]
        for win, value in zip(etree.fromstring(text).iter("AGARI"), values, strict=True):
            han = sum(numbers(win, "yaku")[1::2]) + 13 * len(numbers(win, "yakuman"))
            assert han == value.han
            mangan = han >= 5 or value.fu << han + 2 >= 2000
            assert numbers(win, "ten")[2] == mangan + sum(han >= step for step in (6, 8, 11, 13))


def test_owari_adds_uma_and_oka():
    assert owari((25000, 41200, 25000, 8800)) == "250,5.0,412,51.2,250,-15.0,88,-41.2"


def test_names_rules_disconnections_and_an_unfinished_game_survive():
    (game,) = simulated_games(1)
    hand = game.hands[0]
    hand = (*hand[:3], Connection(1, False), *hand[3:9], Connection(1, True), *hand[9:])
    names = ('<a b="c">', "100%25 & more", "", "雀")
    game = replace(game, hands=(hand,), final_scores=None, names=names, rules=Rules(True, False, 1))
    assert parse_game(write_mjlog(game)) == game


def test_an_illegal_game_is_refused():
    (game,) = simulated_games(1)
    deal, draw, _, *rest = game.hands[0]
    with pytest.raises(IllegalEventError, match="seat 3 may not discard"):
        write_mjlog(replace(game, hands=((deal, draw, Discard(3, draw.tile, True), *rest),)))


def test_a_seed_changes_the_copies_and_not_the_kinds():
    deal = deal_of(simulated_games(1)[0].hands[0])
    first, second = (HandWriter(deal, Rules(), seed).hands[0] for seed in (1, 2))
    assert first != second
    assert [each // 4 for each in first] == [each // 4 for each in second]


def test_results_are_written_as_tenhou_writes_them(real_data):
    def results(text):
        root = etree.fromstring(text.encode(), etree.XMLParser(recover=True))
        for each in root.iter("AGARI", "RYUUKYOKU"):
            yaku = numbers(each, "yaku")
            tiles = ("hai", "hai0", "hai1", "hai2", "hai3", "doraHai", "doraHaiUra")
            yield (
                [each.get(name) for name in ("ba", "sc", "type", "paoWho")],
                {pair for pair in zip(yaku[::2], yaku[1::2], strict=True) if pair[1]},
                set(numbers(each, "yakuman")),
                numbers(each, "ten")[not yaku :],  # A yakuman's fu is not worked out.
                [[tile // 4 for tile in numbers(each, name)] for name in tiles],
            )

    for log in islice(read_logs([real_data / "logs/train"]), 100):
        text = log.text()
        assert list(results(write_mjlog(parse_game(text)))) == list(results(text))
