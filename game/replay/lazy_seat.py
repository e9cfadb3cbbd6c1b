"""A seat for replays in which few turns are looked at."""

from machiyomi.game.hand import acceptance
from machiyomi.game.seat import Seat
from machiyomi.game.tiles import Mask


class LazySeat(Seat):
    """It works out its shanten only if asked, which in most turns of a replay it is not."""

    def _assess(self) -> None:
        self._at_rest = self.counts.copy()
        self._assessed: tuple[int, Mask] | None = None

    def _acceptance(self) -> tuple[int, Mask]:
        self._assessed = self._assessed or acceptance(self._at_rest)
        return self._assessed

    @property
    def shanten(self) -> int:  # type: ignore[override]
        return self._acceptance()[0]

    @property
    def useful(self) -> Mask:  # type: ignore[override]
        return self._acceptance()[1]

    @property
    def waits(self) -> Mask:  # type: ignore[override]
        shanten, useful = self._acceptance()
        return 0 if shanten else useful
