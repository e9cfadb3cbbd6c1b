"""A player that is another program, speaking mjai on its standard input and output."""

import json
import os
import queue
import signal
import subprocess
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from machiyomi.arena.players.faults import why_illegal
from machiyomi.game.engine import Engine
from machiyomi.game.errors import MachiyomiError, MalformedLogError
from machiyomi.game.events import Deal, Discard, Event, Move, NoWin, Pass, Reason, Scores
from machiyomi.game.mjai import Message, read_event, read_line, start_game, write_event
from machiyomi.game.rules import Rules
from machiyomi.game.seat import Seat
from machiyomi.game.view import View, masked

START_SECONDS = 60
"""Added to the first answer's time, for loading a model."""
_LONGEST_ANSWER = 1 << 20
_SEAT = "{seat}"


class BotError(MachiyomiError):
    """What a bot did wrong, worded to follow its name."""


class ProcessPlayer:
    """With `batched`, the bot gets an array of events a line and answers every line. Otherwise it
    gets an event a line and answers only when it has a decision to make, as Mortal does.

    A command with `{seat}` in it is started anew for each game. `close` it when done.
    """

    def __init__(
        self,
        command: Sequence[str],
        timeout: float,
        batched: bool = True,
        folder: Path | None = None,
    ) -> None:
        self._command = command
        self._folder = folder
        self._timeout = timeout
        self._batched = batched
        self._process: _Process | None = None

    def start(self, seat: int, rules: Rules) -> None:
        if any(_SEAT in word for word in self._command):
            self.close()
        if self._process is None:
            command = [word.replace(_SEAT, str(seat)) for word in self._command]
            self._process = _Process(command, self._folder)
        self._view = View(seat, rules)
        names = [f"seat {each}" for each in range(4)]
        self._unsent = [start_game(rules, names, seat)]
        self._send(decides=False)

    def see(self, event: Event) -> None:
        if type(event) is Deal and self._view.seat:
            self._unsent.append({"type": "end_kyoku"})
            self._send(decides=False)
        self._view.apply(event)
        self._unsent.append(write_event(event))

    def move(self) -> Move:
        line = self._send(decides=True)
        try:
            (answer,) = read_line(line)
            move = read_event(answer) or Pass(self._view.index)
        except (MalformedLogError, ValueError) as error:
            why = error if isinstance(error, MalformedLogError) else "it must be one event"
            raise BotError(f"gave the unreadable answer {line.strip()[:200]!r}: {why}") from error
        meant: list[Event | Move] = [move]
        if type(move) is NoWin:
            meant = [NoWin(Reason.NINE_TERMINALS)]
        elif type(move) is Discard:  # Many bots are loose about this flag.
            meant.append(replace(move, tsumogiri=not move.tsumogiri))
        legal = self._view.legal_moves()
        for each in meant:
            if each in legal and (type(each) is not Pass or answer["type"] == "none"):
                return legal[legal.index(each)]
        assert self._view.seat
        unknown = type(move) is Pass and answer["type"] != "none"
        why = why_illegal(self._view.seat, None if unknown else meant[0])
        raise BotError(f"made the illegal move {line.strip()[:200]}: {why}")

    def finish(self, scores: Scores) -> None:
        self._unsent.append({"type": "end_kyoku"})
        self._send(decides=False)
        self._unsent.append({"type": "end_game", "scores": list(scores)})
        try:
            self._send(decides=False)
        except BotError:  # A bot may take end_game as its cue to leave.
            self.close()

    def close(self) -> None:
        if self._process:
            self._process.kill()
        self._process = None

    def _send(self, decides: bool) -> str:
        assert self._process
        lines: list[Message] | list[list[Message]] = self._unsent
        if self._batched:
            lines = [self._unsent]
        elif not decides and self._unsent[-1]["type"] != "end_game":
            return ""
        text = "".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines)
        self._unsent = []
        line = self._process.exchange(text, decides or self._batched, self._timeout)
        with suppress(MalformedLogError):
            match read_line(line):
                case [{"type": "error", **details}]:
                    raise BotError(f"failed: {details.get('message')}")
        return line


class ProgramAgent:
    """A `ProcessPlayer` at an engine. It is told what has happened whenever it is asked to move."""

    def __init__(self, player: ProcessPlayer) -> None:
        self._player = player

    def sit(self, engine: Engine, seat: int) -> None:
        self._engine, self._seat, self._told = engine, seat, 0

    def choose(self, seat: Seat, moves: Sequence[Move]) -> Move:
        self._catch_up()
        return self._player.move()

    def leave(self) -> None:
        assert self._engine.final_scores
        self._catch_up()
        self._player.finish(self._engine.final_scores)

    def close(self) -> None:
        self._player.close()

    def _catch_up(self) -> None:
        if not self._told:
            self._player.start(self._seat, self._engine.rules)
        for event in self._engine.events(self._told):
            self._told += 1
            self._player.see(masked(event, self._seat))


class _Process:
    """A thread does the talking, since a write to a stalled bot blocks just as a read does."""

    def __init__(self, command: Sequence[str], folder: Path | None) -> None:
        pipe = subprocess.PIPE
        try:
            # In a group of its own, so that whatever it starts is killed with it.
            self._child = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, cwd=folder, start_new_session=True
            )
        except OSError as error:
            raise BotError(f"cannot be started: {error}") from error
        self.pid = self._child.pid
        self._requests: queue.SimpleQueue[tuple[str, bool] | None] = queue.SimpleQueue()
        self._answers: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._grace = START_SECONDS
        threading.Thread(target=self._talk, daemon=True).start()

    def exchange(self, text: str, answered: bool, timeout: float) -> str:
        self._requests.put((text, answered))
        timeout, self._grace = timeout + self._grace, 0
        try:
            line = self._answers.get(timeout=timeout)
        except queue.Empty:
            raise BotError(f"stalled: no answer in {timeout:g} s") from None
        if not line:
            with suppress(subprocess.TimeoutExpired):
                raise BotError(f"exited with status {self._child.wait(1)}")
            raise BotError("closed its input or output")
        return line.decode("utf-8-sig", "replace")

    def kill(self) -> None:
        self._requests.put(None)
        with suppress(subprocess.TimeoutExpired):
            self._child.wait(1)  # Its input is closing, so a sound bot leaves by itself.
        if hasattr(os, "killpg"):
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.pid, signal.SIGKILL)
        elif self._child.poll() is None:
            # Windows has no groups to kill, and finds a process's children only while it lives.
            subprocess.run(["taskkill", "/T", "/F", "/PID", str(self.pid)], capture_output=True)
        self._child.kill()
        self._child.wait()

    def _talk(self) -> None:
        stdin, stdout = self._child.stdin, self._child.stdout
        assert stdin
        assert stdout
        with suppress(OSError), stdout, stdin:
            for text, answered in iter(self._requests.get, None):
                stdin.write(text.encode())
                stdin.flush()
                self._answers.put(stdout.readline(_LONGEST_ANSWER) if answered else b"\n")
        self._answers.put(b"")
