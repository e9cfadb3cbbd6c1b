"""The options that `bot` and `connect` share: who plays, by what rules, and who may watch."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from functools import partial, wraps
from inspect import Parameter, Signature, signature
from typing import TYPE_CHECKING, Any

from machiyomi.agent.levels import Level, make_agent
from machiyomi.cli.options.agent import (
    AgentOption,
    BundleOption,
    LevelOption,
    NoDefenceOption,
    ObjectiveOption,
    SearchIterationsOption,
    SearchSecondsOption,
)
from machiyomi.cli.options.logs import RulesOption
from machiyomi.cli.options.rules import EastOption, rule_words
from machiyomi.cli.options.watch import WatchOption, WatchPortOption, WatchStayOption, watched
from machiyomi.common.errors import MachiyomiError

if TYPE_CHECKING:
    from machiyomi.agent.interface import Agent
    from machiyomi.protocols.client import Client


@dataclass(frozen=True)
class Player:
    bundle: BundleOption = None
    level: LevelOption = Level.STANDARD
    no_defence: NoDefenceOption = False
    objective: ObjectiveOption = None
    search_iterations: SearchIterationsOption = None
    search_seconds: SearchSecondsOption = None
    agent: AgentOption = None
    rules: RulesOption = None
    east: EastOption = False
    watch: WatchOption = False
    watch_port: WatchPortOption = 0
    watch_stay: WatchStayOption = False

    @property
    def rule_words(self) -> str | None:
        return rule_words(self.rules, self.east)

    @contextmanager
    def seated(self) -> Iterator[tuple["Client", Callable[[object], None]]]:
        """Yields the client, and the only way left to print a line on stdout.

        Whatever an agent prints goes to stderr, so that it cannot pass for an answer.
        """
        from machiyomi.protocols.client import Client

        say = partial(print, file=sys.stdout, flush=True)
        with redirect_stdout(sys.stderr):
            client = Client(self._made_agent())
            with watched(
                client,
                self.watch,
                self.watch_port,
                self.watch_stay,
                self.agent or self.level.value,
                self.bundle,
                self.no_defence,
                self.objective,
            ):
                yield client, say

    def _made_agent(self) -> "Agent":
        from machiyomi.agent.loading import load_agent

        if self.agent and self.objective is not None:
            raise MachiyomiError("--objective is for the built-in agents, not for --agent")
        if self.agent:
            return load_agent(self.agent)
        return make_agent(
            self.level,
            self.bundle,
            not self.no_defence,
            iterations=self.search_iterations,
            seconds=self.search_seconds,
            objective=self.objective,
        )


def with_player(command: Callable[..., None]) -> Callable[..., None]:
    """Offer the fields of a command's first parameter, a `Player`, as options of its own."""
    shared = signature(Player).parameters
    _, *own = signature(command).parameters.values()

    @wraps(command)
    def run(**options: Any) -> None:
        player = Player(**{name: options.pop(name) for name in shared})
        command(player, **options)

    parameters = [each.replace(kind=Parameter.KEYWORD_ONLY) for each in (*own, *shared.values())]
    run.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run
