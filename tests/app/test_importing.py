"""What is dropped, pasted or watched becomes games of the library, each once."""

import gzip
import io
import sqlite3
import zipfile
from contextlib import closing
from dataclasses import replace
from itertools import permutations
from random import Random

import pytest

from machiyomi.app import importing, watching
from machiyomi.app.importing import import_waiting
from machiyomi.app.library import Library
from machiyomi.app.library.cards import Drill, Prompt
from machiyomi.app.library.imports import Cause, Origin
from machiyomi.app.library.settings import Settings
from machiyomi.game.formats.tenhou6_writer import write_tenhou6
from machiyomi.game.mjai import write_mjai
from machiyomi.game.mjlog_writer import write_mjlog
from support.app import NAMES, short_game, whole_game
from support.library import ME, NOW, analyse, answers, give, queue
from support.majsoul import majsoul_text


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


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
