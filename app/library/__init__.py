"""Everything that the app keeps, in one SQLite file."""

from contextlib import closing
from pathlib import Path

from machiyomi import __version__
from machiyomi.app.library.analyses import Analyses
from machiyomi.app.library.cards import Cards
from machiyomi.app.library.database import Database
from machiyomi.app.library.games import Games
from machiyomi.app.library.imports import Imports, Origin
from machiyomi.app.library.settings import Settings

FILE_NAME = "library.db"
SETTINGS, ADDRESS, MODELS, GAME, PLAY_ON = "settings", "address", "models", "game", "play-on"
"""Names for `Library.save`."""


class Library:
    def __init__(self, path: Path, read_only: bool = False) -> None:
        self.database = Database(path, read_only)
        self.games = Games(self.database)
        self.analyses = Analyses(self.database)
        self.cards = Cards(self.database)
        self.imports = Imports(self.database, path.with_name("inbox"))

    def close(self) -> None:
        self.database.close()

    def saved(self, name: str) -> str | None:
        text: str | None = self.database.value("SELECT value FROM saved WHERE name = ?", name)
        return text

    def save(self, name: str, text: str | None) -> None:
        """Keep a text, such as the game in play, under `name`. None forgets it."""
        if text is None:
            self.database.rows("DELETE FROM saved WHERE name = ?", name)
        else:
            self.database.rows("REPLACE INTO saved VALUES (?, ?)", name, text)

    @property
    def settings(self) -> Settings:
        return Settings.from_json(self.saved(SETTINGS) or "{}")

    def change_settings(self, settings: Settings) -> None:
        """The games that the change bears on are analysed again."""
        with self.database.transaction():
            before = self.settings
            self.save(SETTINGS, settings.to_json())
            if settings.names != before.names:
                self.games.change_names(before.names, settings.names)
            if settings.objective != before.objective:
                self.games.analyse_again()

    @property
    def fingerprint(self) -> str:
        """Of the bundle that the analyses are by."""
        return (self.saved(MODELS) or "").partition(" ")[0]

    def use_models(self, fingerprint: str) -> None:
        """With another bundle, or another version of machiyomi, every game is analysed again."""
        if self.saved(MODELS) != (models := f"{fingerprint} {__version__}"):
            with self.database.transaction():
                self.save(MODELS, models)
                self.games.analyse_again()

    def export(self) -> Path:
        """A copy of the library as it is at this moment, for the caller to delete."""
        # A connection of its own, so that other threads need not wait.
        with closing(Database(self.database.path)) as own, self.imports.receiving("export") as file:
            own.rows("VACUUM INTO ?", file.name)
        return Path(file.name)

    def add_played(self, log: str, rules: str, seat: int) -> str:
        """Queue a game that was played in the app. Returns the address that leads to its review."""
        return f"/imports/{self.imports.add_text(Origin.PLAYED, log, rules, seat)}"
