"""mjai on standard input and output: one answer for each line."""

import json
import logging
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from machiyomi.game.errors import MachiyomiError
from machiyomi.game.events import Event, NewDora
from machiyomi.game.formats.mjai import Message, read_line
from machiyomi.game.seat import Seat
from machiyomi.game.tiles import NAMES
from machiyomi.protocols.mjai import MjaiSession

if TYPE_CHECKING:
    from machiyomi.agent.standard import StandardAgent

log = logging.getLogger(__name__)


def answers(
    session: MjaiSession, lines: Iterable[str], explainer: "StandardAgent | None" = None
) -> Iterator[str]:
    for number, line in enumerate(lines, 1):
        events, faults = _receive(session, line)
        # With one event a line, the tile before a `dora` has had its answer already.
        lone_dora = line.lstrip().startswith("{") and list(map(type, events)) == [NewDora]
        answer: Message = session.react() if events and not lone_dora else {"type": "none"}
        if faults:
            answer["error"] = f"line {number}: {'; '.join(faults)}"
            log.error("%s", answer["error"])
        if explainer and (seat := session.player.seat):
            try:
                answer["meta"] = explain(explainer, seat)
            except Exception as error:
                log.warning("line %d: no explanation (%s)", number, error)
        yield json.dumps(answer, separators=(",", ":"))


def explain(agent: "StandardAgent", seat: Seat) -> Message:
    threats = agent.threats(seat)
    meta = {name: getattr(threats, name).tolist() for name in ("tenpai", "ron", "value")}
    if preferences := agent.discard_preferences(seat):
        meta["discard"] = {NAMES[tile]: float(weight) for tile, weight in preferences.items()}
    return meta


def _receive(session: MjaiSession, line: str) -> tuple[list[Event], list[str]]:
    """The events that were applied, and what was wrong with the rest of the line."""
    try:
        messages = read_line(line)
    except MachiyomiError as error:
        return [], [str(error)]
    events, faults = [], []
    for message in messages:
        try:
            if event := session.receive(message):
                events.append(event)
        except MachiyomiError as error:
            faults.append(str(error))
    return events, faults
