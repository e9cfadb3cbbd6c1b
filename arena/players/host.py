"""Runs a Python agent class as an mjai bot, so that it can neither hang a match nor reach into it.

Unlike `machiyomi bot`, it never covers for the agent: a failure is answered with an `error`.
"""

import json
import os
import sys
import traceback
from collections.abc import Iterable, Iterator

from machiyomi.agent.loading import load_agent
from machiyomi.arena.play import AgentPlayer
from machiyomi.game.errors import MachiyomiError
from machiyomi.game.events import Move
from machiyomi.game.mjai import Message, read_event, read_rules, write_event

_NO_DECISION = ("start_game", "end_kyoku", "end_game")


def answers(spec: str, lines: Iterable[str]) -> Iterator[Message]:
    player = AgentPlayer(load_agent(spec))
    for line in lines:
        messages = json.loads(line)
        for message in messages:
            if message["type"] == "start_game":
                player.start(message["id"], read_rules(message))
            elif event := read_event(message):
                player.see(event)
        if messages[-1]["type"] in _NO_DECISION:
            yield {"type": "none"}
        elif isinstance(move := player.move(), Move):
            yield write_event(move)
        else:
            raise MachiyomiError(f"choose returned {move!r}, which is not a move")


def main(spec: str) -> None:
    with os.fdopen(os.dup(1), "w", buffering=1) as output:
        os.dup2(2, 1)  # Whatever the agent prints must not pass for an answer.
        try:
            for answer in answers(spec, sys.stdin):
                print(json.dumps(answer), file=output)
        except Exception as error:
            cause = str(error)
            if not isinstance(error, MachiyomiError):
                traceback.print_exc()
                cause = f"{type(error).__name__}: {error}"
            print(json.dumps({"type": "error", "message": cause}), file=output)


if __name__ == "__main__":
    main(sys.argv[1])
