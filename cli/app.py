from pathlib import Path
from typing import Annotated

import typer

from machiyomi.cli.options import BundleOption


def open_app(
    home: Annotated[
        Path | None, typer.Option(help="The library's folder.", show_default="your data folder")
    ] = None,
    port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, help="0 is any free one.", show_default="the last one used"),
    ] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Open no browser.")] = False,
    bundle: BundleOption = None,
) -> None:
    """Open the app: review your games, drill your mistakes, set up positions and play the bot."""
    from machiyomi.app.launch import launch

    launch(home, port, bundle, browser=not no_browser)
