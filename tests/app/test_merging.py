"""A library is exported, and taken into another."""

import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from machiyomi.app.library import FILE_NAME, GAME, PLAY_ON, Library
from machiyomi.app.library.cards import Drill
from machiyomi.app.library.imports import Origin
from machiyomi.app.play.saved import SavedGame
from machiyomi.app.position import logged
from machiyomi.common.errors import MachiyomiError
from machiyomi.game.mjai import write_mjai
from support.app import short_game
from support.library import ME, NOW, analyse, answers, give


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
