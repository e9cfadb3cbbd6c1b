"""The options that serve the live view, shared by the commands that play."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from machiyomi.protocols.client import Client

log = logging.getLogger(__name__)

WatchOption = Annotated[
    bool, typer.Option("--watch", help="Serve the game viewer live, on this computer only.")
]
WatchPortOption = Annotated[
    int,
    typer.Option(min=0, max=65535, help="The port for --watch.", show_default="any free one"),
]
WatchStayOption = Annotated[
    bool,
    typer.Option("--watch-stay", help="As --watch, and keep serving afterwards, until Ctrl-C."),
]


@contextmanager
def watched(
    player: "Client",
    watch: bool,
    port: int,
    stay: bool,
    bot: str,
    bundle: Path | None,
    no_defence: bool,
    objective: str | None,
) -> Iterator[None]:
    if not (watch or port or stay):
        yield
        return
    from machiyomi.analysis.analyst import make_model
    from machiyomi.viewer.live import Watcher
    from machiyomi.viewer.watch import watching

    watcher = Watcher(make_model(bundle, not no_defence, objective), bot)
    with watching(player, watcher, port, stay) as address:
        log.info("watch the game at %s", address)
        yield
