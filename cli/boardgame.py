"""`machiyomi boardgame`: the two reference games of the search library."""

from enum import StrEnum
from random import Random
from typing import Annotated

import typer

from machiyomi.common.errors import MachiyomiError
from machiyomi.search.state import IllegalMoveError, State


class Game(StrEnum):
    CONNECT4 = "connect4"
    KALAH = "kalah"


class Level(StrEnum):
    BEGINNER = "beginner"
    MODERATE = "moderate"
    HARD = "hard"
    EXPERT = "expert"


def boardgame(
    game: Annotated[Game, typer.Argument(help="The game to play.")],
    level: Annotated[Level, typer.Option(help="How well the computer plays.")] = Level.EXPERT,
    hint: Annotated[
        str | None,
        typer.Option(
            metavar="MOVES",
            help="Print only the best move after these columns or pits, such as 4453; "
            '"" is the opening. Pits count from 1 in sowing order on the mover\'s side.',
        ),
    ] = None,
    second: Annotated[bool, typer.Option("--second", help="Let the computer begin.")] = False,
    capture: Annotated[bool, typer.Option(help="Whether Kalah has captures.")] = True,
    seed: Annotated[int | None, typer.Option(help="Makes the beginner repeatable.")] = None,
) -> None:
    """Play Connect Four or Kalah in the terminal, or ask for the best move."""
    from machiyomi.search import connect4, kalah

    state: State[int]
    if game is Game.KALAH:
        state, noun = kalah.Kalah(capture=capture), "pit"
    elif capture:
        state, noun = connect4.ConnectFour(), "column"
    else:
        raise MachiyomiError("--no-capture is a rule of kalah, not of connect4")
    choose = (kalah if game is Game.KALAH else connect4).LEVELS[level]
    rng = Random(seed)
    if hint is not None:
        print(choose(_replay(state, hint, noun), rng))
        return

    human = int(second)
    if game is Game.KALAH:
        print(f"Your pits are the {('bottom', 'top')[human]} row. Enter q to quit.")
    else:
        print(f"You are {'XO'[human]}. Enter q to quit.")
    while state.moves():
        if state.player != human:
            move = choose(state, rng)
            print(f"The computer plays {noun} {move}.")
            state = state.play(move)
        elif (after := _ask(state, noun)) is not None:
            state = after
        else:
            return
    reward = state.rewards()[human]
    verdict = "You win." if reward > 0 else "The computer wins." if reward < 0 else "A draw."
    print(f"\n{state}\n\n{verdict}")


def _play(state: State[int], text: str, noun: str) -> State[int]:
    if not state.moves():
        raise IllegalMoveError("the game is over")
    try:
        move = int(text)
    except ValueError:
        raise IllegalMoveError(f"{text!r} is not a {noun} number") from None
    return state.play(move)


def _replay(state: State[int], moves: str, noun: str) -> State[int]:
    for number, text in enumerate("".join(moves.replace(",", " ").split()), 1):
        try:
            state = _play(state, text, noun)
        except IllegalMoveError as error:
            raise MachiyomiError(f"move {number} is illegal: {error}") from None
    if not state.moves():
        raise MachiyomiError("the game is over after these moves")
    return state


def _ask(state: State[int], noun: str) -> State[int] | None:
    """The position after the user's next legal move, or None if the user leaves."""
    print(f"\n{state}\n")
    while True:
        try:
            text = input(f"Your {noun}: ").strip()
        except EOFError:
            print()
            return None
        if text.lower() in ("q", "quit"):
            return None
        try:
            return _play(state, text, noun)
        except IllegalMoveError as error:
            print(f"Illegal move: {error}.")
