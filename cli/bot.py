import sys
from contextlib import redirect_stdout
from typing import Annotated

import typer

from machiyomi.agent.levels import Level, standard_agent
from machiyomi.cli.options.agent import (
    AgentOption,
    BundleOption,
    LevelOption,
    NoDefenceOption,
    ObjectiveOption,
    SearchIterationsOption,
    SearchSecondsOption,
    chosen_agent,
)
from machiyomi.cli.options.logs import RulesOption
from machiyomi.cli.options.rules import EastOption, rule_words
from machiyomi.cli.options.watch import (
    WatchOption,
    WatchPortOption,
    WatchStayOption,
    watched,
)


def bot(
    seat: Annotated[
        int | None, typer.Argument(min=0, max=3, help="The seat, until start_game gives an id.")
    ] = None,
    bundle: BundleOption = None,
    level: LevelOption = Level.STANDARD,
    no_defence: NoDefenceOption = False,
    objective: ObjectiveOption = None,
    search_iterations: SearchIterationsOption = None,
    search_seconds: SearchSecondsOption = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Add the threats and each move's value, as meta.")
    ] = False,
    agent: AgentOption = None,
    rules: RulesOption = None,
    east: EastOption = False,
    watch: WatchOption = False,
    watch_port: WatchPortOption = 0,
    watch_stay: WatchStayOption = False,
) -> None:
    """Play mjai on stdin and stdout: an event or an array of events a line, one answer each."""
    from machiyomi.protocols.client import Client
    from machiyomi.protocols.mjai import MjaiSession
    from machiyomi.protocols.stdio import answers, lines_of

    stdout = sys.stdout
    with redirect_stdout(sys.stderr):  # Whatever an agent prints must not pass for an answer.
        client = Client(
            chosen_agent(
                agent, level, bundle, no_defence, search_iterations, search_seconds, objective
            )
        )
        explainer = None
        if explain:
            from machiyomi.agent.bundle import load_bundle
            from machiyomi.agent.standard import StandardAgent

            if isinstance(client.agent, StandardAgent):
                explainer = client.agent
            else:
                explainer = standard_agent(load_bundle(bundle), not no_defence)
        session = MjaiSession(client, seat, rule_words(rules, east))
        lines = lines_of(sys.stdin.buffer)
        with watched(
            client,
            watch,
            watch_port,
            watch_stay,
            agent or level.value,
            bundle,
            no_defence,
            objective,
        ):
            for answer in answers(session, lines, explainer):
                print(answer, file=stdout, flush=True)
