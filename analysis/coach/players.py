"""Whose games they are, and where that player sits in each."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from machiyomi.common.errors import MachiyomiError

_MOST_CANDIDATES = 10
Found: TypeAlias = int | str | None
"""The player's seat in a game, or why it cannot be told, or None if they did not play."""


class Players(NamedTuple):
    """Of one game."""

    names: tuple[str, ...]
    seen_from: int | None
    one_seat: bool


def choose_player(
    tables: list[Players], player: str | None, seat: int | None
) -> tuple[str, Sequence[Found]]:
    """What to call the player, and their seat in each game."""
    games = Counter(name for table in tables for name in dict.fromkeys(table.names) if name.strip())
    if player is None and (seat is not None or all(each.seen_from is not None for each in tables)):
        seats = [(table.seen_from or 0) if seat is None else seat for table in tables]
        names = {table.names[own] for table, own in zip(tables, seats, strict=True)}
        if len(names) == 1 and (name := names.pop()).strip():
            return name, seats
        if seat is not None or not games:
            return "The player" if seat is None else f"Seat {seat}", seats

    if player is None:
        found = [name for name, count in games.items() if count == len(tables)]
        fault = f"{len(found) or 'no'} names are in every game"
    else:
        found = [player] if player in games else [n for n in games if folded(n) == folded(player)]
        fault = f"{player} is in none of the games"
    if not games:
        raise MachiyomiError("the logs name no players: give --seat 0 to 3")
    if len(found) != 1:
        listed = games.most_common(_MOST_CANDIDATES)
        lines = [f"  {name}: {count:,} of {len(tables):,} games" for name, count in listed]
        lines += [f"  and {len(games) - len(listed):,} more"] * (len(games) > len(listed))
        error = MachiyomiError(f"{fault}; give --player and one of")
        for line in lines:
            error.add_note(line)
        raise error
    (chosen,) = found
    return chosen, [_seat_of(chosen, table) for table in tables]


def _seat_of(player: str, table: Players) -> Found:
    seats = [index for index, name in enumerate(table.names) if name == player]
    if not seats:
        return None
    if table.seen_from in seats:
        return table.seen_from
    if len(seats) > 1:
        return f"{len(seats)} players are called {player}; give --seat"
    return f"it does not show the tiles of {player}" if table.one_seat else seats[0]


def folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold().strip()
