import json
from dataclasses import replace

import pytest

from machiyomi.crawler.collections import read_logs
from machiyomi.game.errors import IllegalEventError, MalformedLogError, UnsupportedGameError
from machiyomi.game.events import SEATS, Win
from machiyomi.game.formats import parse_game
from machiyomi.game.formats.tenhou6_writer import write_tenhou6
from machiyomi.game.mjai import messages, write_mjai
from machiyomi.game.mjlog_writer import write_mjlog
from machiyomi.game.record import Header
from machiyomi.game.replay import replayed, verify
from machiyomi.game.view import masked
from support.games import simulated_games, wild_games
from support.scripts import scripted

RESULTS = ("hora", "ryukyoku")


@pytest.fixture(scope="module")
def games():
    return [*simulated_games(1), *wild_games(25)]


def read(log, rules=None):
    game = parse_game("\n".join(map(json.dumps, log)), rules)
    verify(game)
    return game


def without(log, type_, *keys):
    types = RESULTS if type_ == "result" else (type_,)
    return [{k: v for k, v in m.items() if m["type"] not in types or k not in keys} for m in log]


def with_scores(game):
    """Running totals on each result."""
    log = list(messages(game))
    for message in log:
        if message["type"] == "start_kyoku":
            scores = list(message["scores"])
        elif message["type"] == "reach_accepted":
            scores[message["actor"]] -= 1000
        elif message["type"] in RESULTS:
            scores = message["scores"] = list(map(int.__add__, scores, message["deltas"]))
    return log


def original_server(game):
    return without(with_scores(game), "start_kyoku", "scores", "kyotaku")


def akochan(game):
    log = json.loads(json.dumps(with_scores(game)).replace("ura_markers", "uradora_marker"))
    return without(without(log, "result", "deltas", "hora_points"), "end_game", "scores")


def bare(game):
    keys = "deltas", "hora_points", "ura_markers", "pai", "reason", "tenpais"
    return without(messages(game), "result", *keys)


def no_amounts_at_all(game):
    log = without(messages(game), "result", "deltas", "hora_points")
    return without(without(log, "start_kyoku", "scores", "kyotaku"), "end_game", "scores")


def dealer_has_14(game):
    log = list(messages(game))
    for at in reversed(range(len(log))):
        if log[at]["type"] == "start_kyoku":
            log[at]["tehais"][log[at]["oya"]].append(log.pop(at + 1)["pai"])
    return log


def seen_by(game, seat):
    hands = tuple(tuple(masked(event, seat) for event in hand) for hand in game.hands)
    return replace(game, hands=hands, header=Header(seat=seat))


@pytest.mark.parametrize(
    "dialect", [original_server, akochan, bare, no_amounts_at_all, dealer_has_14]
)
def test_a_dialect_gives_the_same_game(games, dialect):
    for game in games:
        got = read(dialect(game))
        assert (got.id, got.final_scores, got.rules) == (game.id, game.final_scores, game.rules)
        assert [hand[:-1] for hand in got.hands] == [hand[:-1] for hand in game.hands]


@pytest.mark.parametrize("dialect", [original_server, bare, dealer_has_14])
def test_the_hand_that_a_log_stops_in_is_read_like_the_others(games, dialect):
    cut = read(dialect(games[0])[:-9])
    assert len(cut.hands) == len(games[0].hands) - 1
    assert cut.unfinished[:10] == games[0].hands[-1][:10]


def test_a_dealer_s_14_tiles_may_be_in_any_order():
    game = scripted(["123m456p789s1133z"], "2z .*69 end").game()
    log = dealer_has_14(game)
    log[1]["tehais"][0].sort()
    assert read(log) == game


def test_final_scores_are_verified_and_never_guessed():
    hand = scripted(["123m456p789s1122z"], "3z>*3z . 1z 0ron:3p").game()
    final = replayed(hand.hands[0], hand.rules).closing()[0]
    log = bare(replace(hand, final_scores=final))
    assert read(log).final_scores == read(akochan(replace(hand, final_scores=final))).final_scores
    assert read(without(log, "end_game", "scores")).final_scores is None
    with pytest.raises(IllegalEventError, match="final scores"):
        read([*messages(hand), {"type": "end_game", "scores": [25000] * 4}])


def test_scores_are_not_carried_past_a_win_whose_amount_is_a_guess(games):
    def has_ura(hand):
        return type(hand[-1]) is Win and hand[-1].ura_indicators

    game = next(game for game in games if any(map(has_ura, game.hands[:-1])))
    log = without(bare(game), "start_kyoku", "scores")
    assert read(without(log, "end_game", "scores")).final_scores is None
    log[-1]["scores"] = [100000, 0, 0, 0]
    with pytest.raises(MalformedLogError, match=r"^\w+ .-.: start_kyoku has no scores.*line \d"):
        read(log)


def test_a_discard_need_not_say_if_it_was_drawn(games):
    for game in games[:5]:
        assert read(without(messages(game), "dahai", "tsumogiri")).id == game.id


def test_a_riichi_that_is_never_accepted_is_named(games):
    with pytest.raises(IllegalEventError, match="does not pay for its riichi"):
        read(message for message in messages(games[0]) if message["type"] != "reach_accepted")


def test_the_events_may_be_an_array_in_a_document(games):
    text = json.dumps({"engine": "x", "mjai_log": list(messages(games[0]))}, indent=1)
    assert parse_game(text) == games[0]
    line = text.count("\n", 0, text.index('"start_kyoku"'))
    with pytest.raises(MalformedLogError, match=rf"\(line {line}\)"):
        parse_game(text.replace('"bakaze"', '"wind"'))


def test_a_paid_triple_ron():
    hands = ["", "123m456m789p11p45s", "234m567m789p22p45s", "345m678m678p33p45s"]
    game = scripted(hands, "6s 1ron 2ron 3ron", triple_ron=True, sticks=1).game()
    for log in (list(messages(game)), akochan(game)):
        log[0] = {"type": "start_game"}
        log[-4:-1] = log[-4:-1][:: -1 if "deltas" in log[-2] else 1]
        assert repr([win.deltas for win in read(log).hands[0][-3:]]) == repr(
            [win.deltas for win in game.hands[0][-3:]]
        )
        with pytest.raises(IllegalEventError, match="these rules abort"):
            read(log, "tenhou")


def test_one_seat_s_view_verifies_with_or_without_the_dealer_s_draw_and_results(games):
    for number, game in enumerate(games):
        view = seen_by(game, seat := SEATS[number % 4])
        log = list(messages(view))
        assert read(log) == view
        assert (read(log[1:]).header.seat, view.one_seat) == (seat, True)
        bridged = [
            message
            for before, message in zip(log[-1:] + log, log, strict=False)
            if not (before["type"] == "start_kyoku" and message["pai"] == "?")
        ]
        assert read(bridged) == view
        silent = read([message for message in log if message["type"] not in RESULTS])
        assert (silent.id, silent.final_scores) == (view.id, game.final_scores)
        assert read(bare(view)).final_scores == game.final_scores


@pytest.mark.parametrize(
    ("type_", "change", "cause"),
    [
        ("dahai", {"pai": "5mr", "tsumogiri": False}, "copies of 5mr|may not discard"),
        ("hora", {"deltas": [100, -100, 0, 0]}, "no hand is paid|the payments"),
        ("tsumo", {"actor": 3}, "out of turn"),
    ],
)
def test_one_seat_s_view_is_checked_as_far_as_it_shows(games, type_, change, cause):
    log = [m | change if m["type"] == type_ else m for m in messages(seen_by(games[0], 1))]
    with pytest.raises(IllegalEventError, match=cause):
        read(log)


def test_one_seat_s_view_keeps_an_unfinished_hand_and_gives_no_rows(games):
    game = read(list(messages(seen_by(games[0], 2)))[:20])
    assert (len(game.hands[0]), game.final_scores) == (19, None)
    with pytest.raises(UnsupportedGameError, match="one seat's record"):
        game.require_all_hands()


def test_a_hidden_winner_s_hand_is_verified_if_it_is_shown():
    game = scripted(["", "123m456m789p11p45s"], "6s 1ron").game()
    log = list(messages(seen_by(game, 0)))
    shown = ["1m", "2m", "3m", "4m", "5m", "6m", "7p", "8p", "9p", "1p", "1p", "4s"]
    log[-2]["hora_tehais"] = [*shown, "5s"]
    assert type(read(log).hands[0][-1]) is Win
    log[-2]["hora_tehais"] = [*shown, "3s"]
    with pytest.raises(IllegalEventError, match="wins on 6s but waits on 2s 5s"):
        read(log)


def test_several_games_in_a_file_keep_their_lines(games, tmp_path):
    first, second = map(write_mjai, games[:2])
    (path := tmp_path / "day.mjson").write_text(first + second, "utf-8")
    assert {raw.source: raw.game() for raw in read_logs(path)} == {
        f"{path}/1": games[0],
        f"{path}/2": games[1],
    }
    line = first.count("\n") + 3
    for damage, error in (('"actor": 1', IllegalEventError), ('"actor": 9', MalformedLogError)):
        path.write_text(first + second.replace('"actor": 0', damage, 1), "utf-8")
        with pytest.raises(error, match=rf"^East 1-0: .*\(line {line}\)$"):
            verify(list(read_logs(path))[1].game())


def test_each_wrapped_document_is_a_game_seen_from_its_reviewed_seat(tmp_path):
    games = simulated_games(2)
    reports = [{"player_id": 2 + n, "mjai_log": list(messages(games[n]))} for n in range(2)]
    (path := tmp_path / "reports.json").write_text("\n".join(map(json.dumps, reports)))
    read = [raw.game() for raw in read_logs(path)]
    assert (read, [game.header.seat for game in read]) == (games, [2, 3])
    with pytest.raises(MalformedLogError, match="several mjai games"):
        parse_game(path.read_text())


def test_a_hand_that_ends_in_a_penalty_is_dealt_again():
    log = list(messages(simulated_games(1)[0]))[:-1]
    second = [at for at, message in enumerate(log) if message["type"] == "start_kyoku"][1]
    deltas = [4000, -8000, 2000, 2000]
    penalty = {"type": "ryukyoku", "reason": "Error: Illegal Action by Player 1", "deltas": deltas}
    again = log[1] | {"honba": 1, "scores": [25000 + delta for delta in deltas]}
    game = parse_game(json.dumps([*log[:3], penalty, again, *log[2 : min(second, 9)], penalty]))
    verify(game)
    assert [hand[-1].reason for hand in game.hands] == ["chombo", "chombo"]
    for write in (write_mjai, write_mjlog, write_tenhou6):
        verify(read := parse_game(write(game)))
        assert read.hands[0][-1].deltas == tuple(deltas)


@pytest.mark.parametrize(
    "write", [write_mjai, write_tenhou6, lambda g: json.dumps(list(messages(g)))]
)
def test_a_file_of_many_games_may_be_larger_than_one_log(tmp_path, monkeypatch, write):
    games = simulated_games(2) * 8
    texts = list(map(write, games))
    limit = 5 * len(texts[0].encode())
    (path := tmp_path / "many.json").write_text("".join(texts), "utf-8")
    expected = [(raw.source, raw.first_line) for raw in read_logs(path)]
    monkeypatch.setattr("machiyomi.crawler.files.MAX_LOG_BYTES", limit)
    raws = list(read_logs(path))
    assert [(raw.source, raw.first_line) for raw in raws] == expected
    assert [raw.game().id for raw in raws] == [game.id for game in games]


def test_reports_need_no_start_game_and_may_list_their_hands_first(tmp_path):
    games = simulated_games(2)
    split_logs = [{"rule": {"disp": "", "aka": 1}, "log": [[[0, 0, 0]]]}]
    reports = [{"split_logs": split_logs, "mjai_log": list(messages(g))[1:]} for g in games]
    (path := tmp_path / "reports.json").write_text(json.dumps(reports))
    assert [raw.game().id for raw in read_logs(path)] == [game.id for game in games]
