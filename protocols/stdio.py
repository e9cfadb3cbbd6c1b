"""mjai on standard input and output: one answer for each line."""

import json
import logging
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, BinaryIO

from machiyomi.game.errors import MachiyomiError
from machiyomi.game.events import Event, NewDora
from machiyomi.game.mjai import Message
from machiyomi.protocols.explanations import explain
from machiyomi.protocols.mjai import MjaiSession

if TYPE_CHECKING:
    from machiyomi.agent.standard import StandardAgent

log = logging.getLogger(__name__)
LONGEST_LINE = 4 << 20
"""Bytes. A whole game as one array takes about a fortieth of this."""


def lines_of(stream: BinaryIO) -> Iterator[str | None]:
    """None stands for a line that is too long, which is never held whole."""
    while line := stream.readline(LONGEST_LINE + 1):
        if len(line) <= LONGEST_LINE:
            yield line.decode("utf-8-sig", "replace")
            continue
        while line and not line.endswith(b"\n"):
            line = stream.readline(LONGEST_LINE)
        yield None


def answers(
    session: MjaiSession, lines: Iterable[str | None], explainer: "StandardAgent | None" = None
) -> Iterator[str]:
    for number, line in enumerate(lines, 1):
        events, faults = _receive(session, line)
        # With one event a line, the tile before a `dora` has had its answer already.
        lone_dora = list(map(type, events)) == [NewDora] and str(line).lstrip().startswith("{")
        asked = events and not lone_dora
        answer: Message = session.react() if asked else {"type": "none"}
        if faults:
            answer["error"] = f"line {number}: {'; '.join(faults)}"
            log.error("%s", answer["error"])
        if explainer and (seat := session.client.seat):
            try:
                answer["meta"] = explain(explainer, seat, session.choices() if asked else ())
            except Exception as error:
                log.warning("line %d: no explanation (%s)", number, error)
        yield json.dumps(answer, separators=(",", ":"))


def _receive(session: MjaiSession, line: str | None) -> tuple[list[Event], list[str]]:
    """The events that were applied, and what was wrong with the rest of the line."""
    if line is None:
        return [], [f"longer than {LONGEST_LINE >> 20} MiB"]
    try:
        messages = session.read(line)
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
