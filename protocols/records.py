"""What is kept of a game played on a server: the seat's own view of it, and the result."""

import json
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from pathlib import Path

from machiyomi.common.files import write_text
from machiyomi.game.events import Scores
from machiyomi.game.mjai import start_game, write_record
from machiyomi.game.scoring.settlement import ranks
from machiyomi.protocols.client import Client

RECORD_VERSION = 1


@dataclass(frozen=True)
class Result:
    seat: int
    names: tuple[str, ...]
    scores: Scores | None
    """By absolute seat; None if the game was not seen to its end, or its result is unknown."""
    rank: int | None
    """1 for first."""
    record: str | None
    """None if it could not be written."""

    def __str__(self) -> str:
        return json.dumps(asdict(self))


def result_of(client: Client, record: Path | None) -> Result:
    index, scores = client.view.index, client.final_scores
    rank = ranks(scores)[index] + 1 if scores else None
    return Result(index, client.names, scores, rank, str(record) if record else None)


def save_game(client: Client, folder: Path) -> Path:
    index = client.view.index
    start = start_game(client.view.rules, client.names, index) | {"record": RECORD_VERSION}
    path = folder / f"{timestamp()}-seat{index}.jsonl"
    write_text(path, write_record(start, client.events, client.final_scores))
    return path


def timestamp() -> str:
    """Now, as the start of a file's name."""
    return f"{datetime.now(UTC):%Y%m%dT%H%M%S.%fZ}"
