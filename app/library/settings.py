"""What the player says once."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Settings:
    names: tuple[str, ...] = ()
    ladder: str = ""
    """Empty for none: reviews are then for placement."""
    room: str = ""
    rank: str = ""
    watched: str = ""
    """A folder whose new logs are imported."""

    def objective(self, winds: int) -> str | None:
        """The words of `--objective` for a game of that length. None is placement."""
        return f"{self.room}:{self.rank}" if self.ladder else None
