"""A game in play as the library keeps it: how it began, and every move since."""

import json
import secrets
from dataclasses import asdict, dataclass, field
from typing import Self

from machiyomi.app.position.logged import Origin
from machiyomi.game.mjai import Message
from machiyomi.game.tiles import TileId


@dataclass(frozen=True)
class Opening:
    """A first hand that was begun elsewhere."""

    round: int
    honba: int
    sticks: int
    scores: list[int]
    wall: list[TileId]
    steps: int = 0
    """How many were played there. They cannot be taken back."""


@dataclass
class SavedGame:
    """The seed and the wall give every tile away, so none of this goes to the page."""

    rules: str
    """The words of `--rules`."""
    level: str
    seat: int
    seed: int = field(default_factory=lambda: secrets.randbits(63))
    hands: list[list[list[Message]]] = field(default_factory=lambda: [[]])
    """For each hand that the player has seen, the engine's steps: a move for each waiting seat."""
    opening: Opening | None = None
    origin: Origin | None = None
    names: list[str] = field(default_factory=list)
    """Those of the origin's players."""
    review: str | None = None
    """Its address, once the game has gone to the library."""
    moment: str = ""
    """New at each change, so that a move from a page that has fallen behind is refused."""

    def to_json(self) -> str:
        return json.dumps(vars(self), default=asdict)

    @classmethod
    def from_json(cls, text: str) -> Self:
        fields = json.loads(text)
        for name, kind in (("opening", Opening), ("origin", Origin)):
            fields[name] = fields[name] and kind(**fields[name])
        return cls(**fields)
