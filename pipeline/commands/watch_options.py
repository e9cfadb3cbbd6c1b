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


@contextmanager
def watched(
    player: "Client", watch: bool, port: int, bot: str, bundle: Path | None, no_defence: bool
) -> Iterator[None]:
    if not (watch or port):
        yield
        return
    from machiyomi.agent.bundle import load_bundle
    from machiyomi.viewer.live import watching

    with watching(player, load_bundle(bundle), bot, not no_defence, port) as address:
        log.info("watch the game at %s", address)
        yield
