"""The worker's steps, run by hand on a library that no app is running on."""

from datetime import UTC, datetime

from machiyomi.app.analysing import Analyser
from machiyomi.app.importing import import_waiting
from machiyomi.app.library.imports import Origin
from machiyomi.app.library.settings import Settings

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


def answers(library):
    return [tuple(row) for row in library.database.rows("SELECT time, correct FROM answers")]
