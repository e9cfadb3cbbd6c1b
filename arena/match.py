"""One challenger against three of the field, each deal played from all four seats."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from machiyomi.arena import results
from machiyomi.arena.entrants import Choices, Entrant, play_alike
from machiyomi.arena.play import Player, play_out
from machiyomi.arena.process import BotError
from machiyomi.common.files import write_text
from machiyomi.common.progress import progress
from machiyomi.game.engine import Engine, IllegalMoveError
from machiyomi.game.errors import IllegalEventError, MachiyomiError
from machiyomi.game.events import SEATS, Event, Move, Rules, Scores
from machiyomi.game.formats.mjai import write_mjai
from machiyomi.game.formats.mjlog_writer import write_mjlog
from machiyomi.game.record import Game

log = logging.getLogger(__name__)
FAULTS_IN_A_ROW = 3
"""So many void deals stop a match, since a broken bot would void them all."""
Mapper = Callable[[Callable[[int], str | None], Iterable[int]], Iterator[str | None]]


class FaultError(MachiyomiError):
    """Why a deal is void, with the name of whoever is to blame."""


@dataclass(frozen=True)
class Match:
    challenger: Entrant
    field: Entrant
    folder: Path
    seed: int = 0
    winds: int = 2
    timeout: float = 30
    """Seconds for an answer from a program or a Python class."""
    save_games: bool = True

    def play(self, deals: int, mapper: Mapper = map) -> int:
        """Play those of the first `deals` that the folder lacks. Returns how many were void."""
        names = self.challenger.name, self.field.name
        checksums = self.challenger.checksum(), self.field.checksum()
        settings = results.Settings(*names, self.seed, self.winds, *checksums)
        played = results.open_match(self.folder, settings)
        missing = [deal for deal in range(deals) if deal not in played]
        if played and missing:
            log.info("%s holds %d deals; playing %d more", self.folder, len(played), len(missing))
        void = in_a_row = 0
        for fault in progress(mapper(self.play_deal, missing), "deals played", len(missing)):
            in_a_row = in_a_row + 1 if fault else 0
            if fault:
                void += 1
                results.save_fault(self.folder, fault)
                if in_a_row == FAULTS_IN_A_ROW:
                    raise FaultError(f"stopped after {in_a_row} void deals in a row: {fault}")
                log.warning("%s", fault)
        return void

    def play_deal(self, deal: int) -> str | None:
        """Play and store a deal, or else return why it is void."""
        games = []
        with ExitStack() as stack:
            # Fresh players for each deal, so that no result depends on what was played before.
            challenger, *field = self._players(deal, stack)
            for seat in (0,) if play_alike(self.challenger, self.field) else SEATS:
                try:
                    games.append(self._game(deal, [*field[:seat], challenger, *field[seat:]]))
                except FaultError as fault:
                    return f"deal {deal}, challenger in seat {seat}: {fault}"
        for seat, game in enumerate(games if self.save_games else ()):
            write_text(self.folder / "mjlog" / f"{deal:06}-{seat}.xml", write_mjlog(game))
            write_text(self.folder / "mjai" / f"{deal:06}-{seat}.mjson", write_mjai(game))
        results.save_deal(self.folder, deal, [results.outcome_of(game) for game in games])
        return None

    def _players(self, deal: int, stack: ExitStack) -> Iterator["_Named"]:
        challenger_choices: Choices = {}
        field_choices: Choices = {}
        challenger = "challenger", self.challenger, challenger_choices
        field = "field", self.field, field_choices
        for index, (role, entrant, choices) in enumerate((challenger, field, field, field)):
            seed = 4 * self._deal_seed(deal) + index
            player = stack.enter_context(entrant.player(seed, self.timeout, choices))
            yield _Named(player, f"{role} {entrant.name}")

    def _game(self, deal: int, players: list["_Named"]) -> Game:
        engine = Engine(self._deal_seed(deal), Rules(winds=self.winds))
        try:
            play_out(engine, players)
        except IllegalMoveError as error:
            raise FaultError(f"{players[error.seat].name} broke the rules: {error}") from error
        except IllegalEventError as error:
            raise FaultError(f"riichienv and the replay disagree: {error}") from error
        return engine.game([player.name for player in players])

    def _deal_seed(self, deal: int) -> int:
        return self.seed << 32 | deal


@dataclass(frozen=True)
class _Named:
    """A player whose every failure carries its name."""

    player: Player
    name: str

    def start(self, seat: int, rules: Rules) -> None:
        self._call(self.player.start, seat, rules)

    def see(self, event: Event) -> None:
        self._call(self.player.see, event)

    def move(self) -> Move:
        move: Move = self._call(self.player.move)
        return move

    def finish(self, scores: Scores) -> None:
        self._call(self.player.finish, scores)

    def _call(self, method: Callable[..., Any], *arguments: object) -> Any:
        try:
            return method(*arguments)
        except BotError as error:
            raise FaultError(f"{self.name} {error}") from error
        except Exception as error:
            log.exception("%s crashed", self.name)
            raise FaultError(f"{self.name} crashed: {type(error).__name__}: {error}") from error
