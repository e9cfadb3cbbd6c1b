"""The options that `bot` and `connect` share: who plays, by what rules, and who may watch."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from dataclasses import dataclass
from functools import partial, wraps
from inspect import Parameter, Signature, signature
from typing import TYPE_CHECKING, Annotated, Any

import typer

from machiyomi.agent.levels import Level, make_agent
from machiyomi.cli.options import (
    BundleOption,
    LevelOption,
    ObjectiveOption,
    RulesOption,
    SearchIterationsOption,
    SearchSecondsOption,
)
from machiyomi.common.errors import MachiyomiError

if TYPE_CHECKING:
    from machiyomi.agent.interface import Agent
    from machiyomi.protocols.client import Client

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Player:
    bundle: BundleOption = None
    level: LevelOption = Level.STANDARD
    no_defence: Annotated[
        bool, typer.Option("--no-defence", help="Blind the standard agent to threats.")
    ] = False
    objective: ObjectiveOption = None
    search_iterations: SearchIterationsOption = None
    search_seconds: SearchSecondsOption = None
    agent: Annotated[
        str | None,
        typer.Option(metavar="MODULE:CLASS", help="Play your own agent instead of a built-in one."),
    ] = None
    rules: RulesOption = None
    east: Annotated[
        bool,
        typer.Option("--east", help="mjai: the games are East only. The same as --rules east."),
    ] = False
    watch: Annotated[
        bool, typer.Option("--watch", help="Serve the game viewer live, on this computer only.")
    ] = False
    watch_port: Annotated[
        int,
        typer.Option(min=0, max=65535, help="The port for --watch.", show_default="any free one"),
    ] = 0
    watch_stay: Annotated[
        bool,
        typer.Option("--watch-stay", help="As --watch, and keep serving afterwards, until Ctrl-C."),
    ] = False

    @property
    def rule_words(self) -> str | None:
        return f"{self.rules or ''},east" if self.east else self.rules

    @contextmanager
    def seated(self) -> Iterator[tuple["Client", Callable[[object], None]]]:
        """Yields the client, and the only way left to print a line on stdout.

        Whatever an agent prints goes to stderr, so that it cannot pass for an answer.
        """
        from machiyomi.protocols.client import Client

        say = partial(print, file=sys.stdout, flush=True)
        with redirect_stdout(sys.stderr), ExitStack() as stack:
            client = Client(self._made_agent())
            if self.watch or self.watch_port or self.watch_stay:
                from machiyomi.analysis.analyst import make_model
                from machiyomi.viewer.live import Watcher
                from machiyomi.viewer.watch import watching

                model = make_model(self.bundle, not self.no_defence, self.objective)
                watcher = Watcher(model, self.agent or self.level.value)
                view = watching(client, watcher, self.watch_port, self.watch_stay)
                log.info("watch the game at %s", stack.enter_context(view))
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
