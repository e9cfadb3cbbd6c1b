"""What the player says once."""

import json
from dataclasses import asdict, dataclass
from typing import Self

from machiyomi.game.ladders import LADDERS


@dataclass(frozen=True, slots=True)
class Settings:
    names: tuple[str, ...] = ()
    ladder: str = ""
    """Empty for none: reviews are then for placement."""
    room: str = ""
    rank: str = ""
    watched: str = ""
    """A folder whose new logs are imported."""

    @property
    def objective(self) -> str | None:
        """The words of `--objective`. None is placement."""
        return f"{self.room}:{self.rank}" if self.ladder else None

    @property
    def is_on_its_ladder(self) -> bool:
        """Whether the ladder, if there is one, has the room, and lets the rank into it."""
        rooms = LADDERS[self.ladder].rooms if self.ladder in LADDERS else ()
        return not self.ladder or any(r.name == self.room and self.rank in r.open_to for r in rooms)

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> Self:
        fields = json.loads(text)
        return cls(**fields | {"names": tuple(fields.get("names", ()))})
