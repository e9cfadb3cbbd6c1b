"""The library with the worker's steps run by hand: importing, analysing, scheduling, moving."""

import gzip
import io
import sqlite3
import zipfile
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import permutations
from random import Random

import pytest

from machiyomi.app import analysing, drills, importing, watching
from machiyomi.app.analysing import Analyser
from machiyomi.app.importing import import_waiting
from machiyomi.app.library import FILE_NAME, GAME, PLAY_ON, Library
from machiyomi.app.library.cards import Drill, Prompt
from machiyomi.app.library.games import NOT_MINE
from machiyomi.app.library.imports import Cause, Origin
from machiyomi.app.library.settings import Settings
from machiyomi.app.play.saved import SavedGame
from machiyomi.app.position import logged
from machiyomi.common.errors import MachiyomiError
from machiyomi.game.formats.tenhou6_writer import write_tenhou6
from machiyomi.game.mjai import write_mjai
from machiyomi.game.mjlog_writer import write_mjlog
from support.app import NAMES, short_game, whole_game
from support.majsoul import majsoul_text

NOW = datetime(2030, 1, 1, tzinfo=UTC)
ME = Settings(names=("Me",))


def queue(library, name, data, origin=Origin.DROPPED):
    with library.imports.receiving(name) as file:
        file.write(data if isinstance(data, bytes) else data.encode())
    return library.imports.add(origin, name, file.name)


def give(library, name, data, origin=Origin.DROPPED):
    number = queue(library, name, data, origin)
    list(import_waiting(library))
    return library.imports.get(number)


def analyse(library):
    analyser = Analyser(library, None)
    library.use_models(analyser.fingerprint)
    while entry := library.games.next_to_analyse(0):
        analyser.analyse(entry)
    assert [entry.problem for entry in library.games.all() if entry.problem] == []


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def answers(library):
    return [tuple(row) for row in library.database.rows("SELECT time, correct FROM answers")]


@pytest.fixture
def reviews_made(monkeypatch):
    made, real = [], analysing.reviewed

    def reviewed(game, seats, *rest):
        made.append(seats)
        return real(game, seats, *rest)

    monkeypatch.setattr(analysing, "reviewed", reviewed)
    return made


def test_an_archive_gives_its_games_and_says_why_it_leaves_out_the_rest(library):
    log_id = "2024040121gm-00e1-0000-0123abcd"
    files = {
        f"logs/{log_id}&tw=2.mjlog": gzip.compress(write_mjlog(whole_game(0)).encode()),
        "logs/soul.json": majsoul_text(whole_game(1)),
        "logs/again.json": write_tenhou6(whole_game(0)),
        "logs/cut.xml": write_mjlog(whole_game(2))[:40],
        "notes.txt": "Fold more.",
    }
    entry = give(library, "all.zip", zipped(files))

    assert (entry.games, entry.copies, entry.refused) == (2, 1, 2)
    assert [refusal[:2] for refusal in library.imports.refusals(entry)] == [
        ("all.zip/logs/cut.xml", Cause.UNUSABLE),
        ("all.zip/notes.txt", Cause.NOT_A_LOG),
    ]
    tenhou, soul = library.games.all()
    assert (tenhou.site, tenhou.date, tenhou.seat) == ("tenhou", "2024-04-01 21:00", 2)
    assert (soul.site, soul.names, soul.seat) == ("majsoul", list(NAMES), None)
    assert library.games.log(soul.id).data == files["logs/soul.json"].encode()
    assert not library.imports.path(entry).exists()


def test_the_server_can_write_while_a_log_is_read(library, monkeypatch):
    with closing(Library(library.database.path)) as server:
        server.database.rows("PRAGMA busy_timeout = 0")
        monkeypatch.setattr(importing, "verify", lambda game: server.save("game", "a move"))
        assert give(library, "game", write_mjai(short_game(hands=1))).games == 1

    assert library.saved("game") == "a move"


def test_pasted_text_is_never_taken_for_a_path(library, tmp_path):
    (path := tmp_path / "game.mjson").write_text(write_mjai(short_game()), encoding="utf-8")
    entry = give(library, "", str(path), Origin.PASTED)

    assert (entry.games, entry.refused) == (0, 1)


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_the_fuller_copy_wins_and_keeps_what_the_others_told(library, order):
    whole = whole_game()
    copies = [
        ("start.mjson", write_mjai(short_game())),
        ("anonymous.mjson", write_mjai(replace(whole, names=("",) * 4))),
        ("2024040121gm-00e1-0000-0123abcd.xml", write_mjlog(short_game(hands=1))),
    ]
    for at in order:
        give(library, *copies[at])

    (entry,) = library.games.all()
    assert library.games.log(entry.id).source == "anonymous.mjson"
    assert (entry.names, entry.date) == (list(NAMES), "2024-04-01 21:00")


def test_cards_follow_their_hand_into_a_fuller_copy(library):
    whole = whole_game()
    give(library, "part", write_mjai(replace(whole, hands=whole.hands[2:3], final_scores=None)))
    (part,) = library.games.all()
    library.cards.set_prompts(part.id, [Prompt(0, 0, 5, Drill.MISTAKES, "calls", 0.1)])
    due = library.cards.answer(library.cards.of_game(part.id)[0], True, NOW)

    game = give(library, "whole", write_mjai(whole)).last_game

    (card,) = library.cards.of_game(game)
    assert (card.hand, card.step, card.due) == (2, 5, due.timestamp())
    assert answers(library) == [(NOW.timestamp(), True)]


@pytest.mark.parametrize(
    ("names", "facts", "seat"),
    [
        (["ｍｅ "], {}, 0),  # noqa: RUF001
        ([], {}, None),
        ([], {"seen_from": 2}, 2),
        (["Me"], {"seen_from": 2}, 0),
        (["Other"], {"seen_from": 2}, None),
        (["Other"], {"seen_from": 2, "names": [""] * 4}, 2),
        (["Me"], {"names": ["Me", "B", "Me", "D"]}, None),
        (["Me"], {"names": ["Me", "B", "Me", "D"], "seen_from": 2}, 2),
        (["Me"], {"seen_from": 1, "one_seat": True}, 1),
        (["Me"], {"chosen_seat": 3}, 3),
        (["Me"], {"chosen_seat": NOT_MINE}, None),
    ],
)
def test_which_seat_is_the_players(library, names, facts, seat):
    give(library, "game", write_mjai(short_game(hands=1)))

    assert replace(library.games.all()[0], **facts).own_seat(names) == seat


def test_a_new_name_claims_the_games_that_were_called_someone_elses(library):
    give(library, "game", write_mjai(short_game(hands=1)))
    library.games.disown_unknown()
    library.change_settings(ME)

    assert library.games.all()[0].seat == 0


def test_a_game_is_analysed_once_though_the_name_comes_later(library, reviews_made):
    game = give(library, "game", write_mjai(short_game(hands=1))).last_game
    analyse(library)
    assert library.games.get(game).cost is None

    library.change_settings(ME)
    analyse(library)

    mistakes = library.analyses.review(game)["summary"]["mistakes"]
    costs = [each["cost"] for each in mistakes if each["seat"] == 0]
    entry = library.games.get(game)
    assert (entry.cost, entry.mistakes) == (pytest.approx(sum(costs)), len(costs))
    assert {card.seat for card in library.cards.of_game(game)} == {0}
    assert reviews_made == [[0, 1, 2, 3]]


def test_new_models_or_a_ladder_analyse_again_and_the_history_stays(
    library, reviews_made, monkeypatch
):
    library.change_settings(ME)
    game = give(library, "game", write_mjai(short_game(hands=1))).last_game
    analyse(library)
    card = library.cards.next(Drill.MISTAKES, None, NOW)
    due = library.cards.answer(card, True, NOW)
    analyse(library)
    assert len(reviews_made) == 1

    monkeypatch.setattr(analysing, "fingerprint", lambda bundle: "another")
    analyse(library)
    library.change_settings(replace(ME, ladder="majsoul", room="jade", rank="master1"))
    assert library.analyses.records() == {}
    analyse(library)

    assert len(reviews_made) == 3
    assert library.analyses.review(game)["objective"] == "jade:master1"
    assert library.cards.get(card.id).due == due.timestamp()
    assert answers(library) == [(NOW.timestamp(), True)]


def test_an_analysis_that_a_change_overtook_is_not_kept(library):
    give(library, "game", write_mjai(short_game(hands=1)))
    (before,) = library.games.all()
    library.change_settings(ME)

    assert not library.analyses.finish(before, None)
    assert library.games.next_to_analyse(0).seat == 0


def test_cards_come_due_first_then_new_and_a_second_try_does_not_count(library):
    game = give(library, "game", write_mjai(short_game(hands=1))).last_game
    kinds = {"calls": 0.3, "riichi": 0.2, "efficiency": 0.1}
    prompts = [Prompt(0, 0, at, Drill.MISTAKES, *each) for at, each in enumerate(kinds.items())]
    library.cards.set_prompts(game, prompts)

    def next_card(minutes=0, kind=None):
        return library.cards.next(Drill.MISTAKES, kind, NOW + timedelta(minutes=minutes))

    missed = next_card()
    assert library.cards.answer(missed, False, NOW) == NOW + timedelta(minutes=10)
    assert library.cards.answer(missed, True, NOW) == NOW + timedelta(minutes=10)
    assert library.cards.answer(next_card(), True, NOW) >= NOW + timedelta(days=1)
    assert [next_card(minutes).kind for minutes in (9, 10)] == ["efficiency", "calls"]
    assert next_card(kind="riichi") is None
    library.cards.retire(missed.id, True)
    assert next_card(10).kind == "efficiency"
    assert library.cards.tallies(Drill.MISTAKES, NOW) == {
        "calls": (0, 0, 0, 1, 0),
        "riichi": (0, 0, 1, 1, 1),
        "efficiency": (0, 1, 0, 0, 0),
    }


def test_any_move_within_a_near_tie_is_right(library):
    library.change_settings(ME)
    game = give(library, "game", write_mjai(short_game(hands=1))).last_game
    analyse(library)
    review, card = library.analyses.review(game), library.cards.next(Drill.MISTAKES, None, NOW)
    candidates = drills.reading_at(review, card)["decision"]["candidates"]
    for at, candidate in enumerate(candidates):
        candidate["cost"] = (0, review["near_tie"] - 1e-4)[at] if at < 2 else review["near_tie"]

    verdicts = [drills.judge_move(review, card, option) for option in range(len(candidates))]

    assert sorted(each.picked for each in verdicts) == list(range(len(candidates)))
    assert sorted(each.picked for each in verdicts if each.correct) == [0, 1]


@pytest.mark.parametrize(
    ("kind", "tiles", "correct"),
    [
        ("safest", ["1m"], True),
        ("safest", ["2m"], True),
        ("safest", ["3m"], False),
        ("waits", ["1m"], True),
        ("waits", ["3m", "4m", "9p"], True),
        ("waits", ["3m", "E", "9p"], False),
    ],
)
def test_a_reading_is_judged_by_the_model_and_a_true_wait_counts(kind, tiles, correct):
    ron = [0.02, 0.025, 0.2, 0.2, 0.1] + [0.0] * 29
    reading = {"ron": [None, ron], "tiles": dict.fromkeys(["1m", "2m", "3m"])}
    step = {"readings": [reading], "truth": [None, {"waits": ["1m"]}]}
    card = Prompt(0, 0, 0, Drill.READING, kind, 1, opponent=1)

    assert drills.judge_tiles({"hands": [{"steps": [step]}]}, card, tiles).correct == correct


def test_a_watched_folder_gives_each_new_log_once(library, tmp_path, monkeypatch):
    monkeypatch.setattr(watching.Watcher, "is_due", True)
    (folder := tmp_path / "logs" / "deep").mkdir(parents=True)
    library.change_settings(Settings(watched=str(folder.parent)))
    watcher, text = watching.Watcher(library), write_mjai(short_game())

    def look():
        watcher.look()
        list(import_waiting(library))
        return [entry.title for entry in library.games.all()]

    (folder / "photo.png").write_bytes(b"\x89PNG\0")
    (folder / "links.txt").write_text("https://tenhou.net/0/?log=2024040121gm-00e1-0000-0123abcd")
    (folder / "game.mjson").write_text(text[:100], encoding="utf-8")
    assert look() == []
    (folder / "game.mjson").write_text(text, encoding="utf-8")
    assert [look(), look()] == [[], ["game.mjson"]]
    assert library.imports.with_news() == []

    library.games.remove([library.games.all()[0].id])
    watcher = watching.Watcher(library)
    assert [look(), look()] == [[], []]


def test_an_import_goes_on_after_a_kill(library):
    files = {f"{seed}.mjson": write_mjai(short_game(seed)) for seed in range(3)}
    number = queue(library, "all.zip", zipped({"a.txt": "No log."} | files))
    reading = import_waiting(library)
    next(reading), next(reading)
    with library.imports.receiving("half") as half:
        half.write(b"never queued")

    with closing(Library(library.database.path)) as again:
        again.imports.clear_inbox()
        list(import_waiting(again))

    entry = library.imports.get(number)
    assert (entry.games, entry.copies, entry.refused) == (3, 0, 1)
    assert list(library.database.path.with_name("inbox").iterdir()) == []


def test_an_import_that_is_stopped_keeps_its_games_so_far_and_a_played_game_goes_on(library):
    queue(library, "all.zip", zipped({str(seed): write_mjai(short_game(seed)) for seed in (0, 1)}))
    library.add_played(write_mjai(short_game(2)), "tenhou", 3)
    reading = import_waiting(library)
    next(reading)
    library.imports.stop()
    list(reading)

    assert [(entry.site, entry.seat) for entry in library.games.all()] == [
        ("other", None),
        ("played", 3),
    ]


def test_a_full_disk_blames_no_log_and_loses_none(library):
    library.change_settings(ME)
    names = ("Me", Random(0).randbytes(9000).hex(), "", "")  # It fits in no page that is there.
    number = queue(library, "game", write_mjai(short_game(hands=1, names=names)))

    def limit(pages):
        library.database.rows(f"PRAGMA max_page_count = {pages}")

    for work in (lambda: list(import_waiting(library)), lambda: analyse(library)):
        limit(1)
        with pytest.raises(sqlite3.OperationalError, match="full"):
            work()
        limit(10**6)
        work()

    assert library.imports.get(number).refused == 0
    assert [entry.mistakes > 0 for entry in library.games.all()] == [True]


def test_a_library_moves_whole_and_importing_it_twice_adds_nothing(library, tmp_path, reviews_made):
    library.change_settings(replace(ME, ladder="tenhou", room="expert", rank="4dan"))
    give(library, "game", write_mjai(short_game(hands=1)))
    analyse(library)
    library.cards.answer(library.cards.next(Drill.MISTAKES, None, NOW), False, NOW)
    library.cards.retire(library.cards.next(Drill.MISTAKES, None, NOW).id, True)
    library.save(GAME, SavedGame("tenhou", "novice", seat=0).to_json())
    exported = library.export().read_bytes()

    def contents(library):
        (entry,) = library.games.all()
        cards = {replace(card, id=0, game=0) for card in library.cards.of_game(entry.id)}
        kept = library.games.log(entry.id), library.settings, library.saved(GAME)
        return replace(entry, id=0, revision=0, analysed=0), cards, answers(library), kept

    with closing(Library(tmp_path / FILE_NAME)) as other:
        for origin in (Origin.LIBRARY, Origin.DROPPED):
            assert give(other, "export.db", exported, origin).refused == 0
            analyse(other)
            assert contents(other) == contents(library)
    assert len(reviews_made) == 1


def test_imported_play_points_to_no_other_game(library, tmp_path):
    game = give(library, "game", write_mjai(short_game(hands=1))).last_game
    played = SavedGame("tenhou", "novice", seat=0)
    library.save(GAME, replace(played, review="/imports/1").to_json())
    library.save(PLAY_ON, replace(played, origin=logged.Origin(game, 0, 1, 0)).to_json())

    with closing(Library(tmp_path / FILE_NAME)) as other:
        assert give(other, "another", write_mjai(short_game(1, hands=1))).last_game == game
        moved = give(other, "export.db", library.export().read_bytes()).last_game
        assert SavedGame.from_json(other.saved(PLAY_ON)).origin.game == moved != game
        assert other.saved(GAME) is None


def test_what_is_no_library_of_this_version_is_refused_and_left_alone(library, tmp_path):
    newer = library.export()
    cut = newer.read_bytes()[:5000]
    with closing(sqlite3.connect(newer)) as connection:
        connection.execute("PRAGMA user_version = 2")
    before = newer.read_bytes()

    with pytest.raises(MachiyomiError, match="a library of version 2"):
        Library(newer)
    assert newer.read_bytes() == before
    give(library, "game", write_mjai(short_game(hands=1)))
    library.database.rows("UPDATE games SET chosen_seat = 9, title = 'old.db'")
    for data, reason in [
        (library.export().read_bytes(), "damaged"),
        (before, "version 2"),
        (b"", "not a machiyomi library"),
        (cut, "malformed"),
    ]:
        (refusal,) = library.imports.refusals(give(library, "old.db", data, Origin.LIBRARY))
        assert refusal.source == "old.db"
        assert reason in refusal.reason
        assert str(tmp_path) not in refusal.reason
