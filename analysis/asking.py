"""Asks an agent what it would do at each decision of a recorded game."""

from collections.abc import Iterator
from contextlib import closing
from typing import NamedTuple

from machiyomi.agent.interface import choose_batch
from machiyomi.analysis.decisions import riichi_tile
from machiyomi.analysis.transcript import is_step
from machiyomi.arena.players.entrants import BuiltIn, Entrant
from machiyomi.arena.players.process import BotError, ProcessPlayer
from machiyomi.game.events import Discard, Move, Riichi
from machiyomi.game.record import Game, deal_of, hand_name
from machiyomi.game.seat import Seat
from machiyomi.game.tiles import Tile
from machiyomi.game.view import View, masked


class Asked(NamedTuple):
    hand: int
    step: int
    """As a review counts them."""
    seat: Seat
    moves: list[Move]


class Chosen(NamedTuple):
    move: Move
    riichi_tile: Tile | None = None
    """Where it is known."""


def decisions_in(game: Game, seat: int, player: ProcessPlayer | None = None) -> Iterator[Asked]:
    """The game goes on as it was recorded, whatever is chosen. `player` is told of each event."""
    view = View(seat, game.rules)
    for number, hand in enumerate(game.hands):
        step = 0
        for event in (masked(event, seat) for event in hand):
            view.apply(event)
            if player:
                player.see(event)
            if is_step(event):
                step += 1
                if view.seat and (moves := view.legal_moves()):
                    yield Asked(number, step, view.seat, moves)


def choices_of(
    entrant: Entrant, game: Game, seats: list[int], asked: list[Asked], timeout: float
) -> list[Chosen]:
    if isinstance(entrant, BuiltIn):
        with entrant.agent(game.id, timeout) as agent:
            moves = choose_batch(agent, [(each.seat, each.moves) for each in asked])
            return [
                Chosen(move, riichi_tile(agent, each.seat) if type(move) is Riichi else None)
                for each, move in zip(asked, moves, strict=True)
            ]
    choices: list[Chosen] = []
    with closing(entrant.player(timeout)) as player:
        try:
            for seat in seats:
                player.start(seat, game.rules)
                for each in decisions_in(game, seat, player):
                    move = player.move()
                    # A program can be asked for a riichi's tile only where the record has one.
                    is_its_tile = each.seat.table.declaring == seat
                    if is_its_tile and type(move) is Discard and type(choices[-1].move) is Riichi:
                        choices[-1] = Chosen(choices[-1].move, move.tile)
                    choices.append(Chosen(move))
                player.finish(game.final_scores or deal_of(game.hands[-1]).scores)
        except BotError as error:
            own = asked[min(len(choices), len(asked) - 1)].seat
            turn = len(own.table.rivers[own.index]) + 1
            where = f"{hand_name(own.table.deal)}, seat {own.index}, turn {turn}"
            raise BotError(f"{where}: {entrant.name} {error}") from error
    return choices
