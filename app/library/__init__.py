"""Everything that the app keeps, in one SQLite file."""

import json
from dataclasses import asdict
from pathlib import Path

from machiyomi.app.library.database import Database
from machiyomi.app.library.settings import Settings

FILE_NAME = "library.db"


class Library:
    def __init__(self, home: Path) -> None:
        self.home = home
        self.database = Database(home / FILE_NAME)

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
        fields = json.loads(self.saved("settings") or "{}")
        return Settings(**fields | {"names": tuple(fields.get("names", ()))})

    @settings.setter
    def settings(self, settings: Settings) -> None:
        self.save("settings", json.dumps(asdict(settings)))

    def add_played(self, log: str, rules: str, seat: int) -> str:
        """Queue a game that was played in the app. Returns the address that leads to its review."""
        number = self.database.value(
            "INSERT INTO imports (name, data, rules, seat) VALUES ('', ?, ?, ?) RETURNING id",
            log.encode(),
            rules,
            seat,
        )
        return f"/imports/{number}"
