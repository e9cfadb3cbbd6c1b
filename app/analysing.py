"""Gives a game of the library its review, its figures and its cards."""

import json
from hashlib import sha256
from pathlib import Path

from machiyomi import __version__
from machiyomi.analysis.cards import cards_of
from machiyomi.analysis.coach.games import fingerprint, record_of, reviewed, valuing_model
from machiyomi.analysis.schema import Review
from machiyomi.app.drills import prompts_of
from machiyomi.app.library import Library
from machiyomi.app.library.analyses import Figures
from machiyomi.app.library.database import is_storage_fault
from machiyomi.app.library.games import Entry, Log
from machiyomi.app.shelving import raw_log
from machiyomi.game.events import SEATS
from machiyomi.game.record import Game
from machiyomi.logs.games import cause


class Analyser:
    def __init__(self, library: Library, bundle: Path | None) -> None:
        valuing_model(bundle)  # A fault in the bundle is no game's.
        self._library, self._bundle = library, bundle
        self.fingerprint = fingerprint(bundle)

    def analyse(self, entry: Entry) -> None:
        library, figures, prompts = self._library, None, []
        try:
            if not (log := library.games.log(entry.id)):
                return  # It has just been removed.
            game = raw_log(log).game()
            review = self._review(entry, log, game)
            if entry.seat is not None and not game.is_problem:
                record = record_of(game, entry.seat, review)
                figures = Figures(record, cards_of(review, record))
                prompts = prompts_of(review, entry.seat, library.cards.of_game(entry.id))
        except Exception as error:
            if is_storage_fault(error):
                raise
            library.analyses.finish(entry, None, cause(error))
            return
        with library.database.transaction():
            if library.analyses.finish(entry, figures):
                library.cards.set_prompts(entry.id, prompts)

    def _review(self, entry: Entry, log: Log, game: Game) -> Review:
        """Of the player's seat. While that is unknown, of all, so that one analysis is enough."""
        seat = entry.seen_from if entry.one_seat else entry.seat
        seats = list(SEATS) if seat is None else [seat]
        objective = self._library.settings.objective
        checksum = sha256(log.data).hexdigest()
        made_with = json.dumps([self.fingerprint, __version__, objective, log.rules, checksum])
        review = self._library.analyses.review(entry.id, made_with)
        if not (review and set(seats) <= set(review["analysed"])):
            review = reviewed(game, seats, self._bundle, objective, entry.title)
            self._library.analyses.keep_review(entry.id, made_with, review)
        return review
