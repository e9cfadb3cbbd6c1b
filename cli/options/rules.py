"""The options that tell a bot what an mjai server leaves unsaid."""

from typing import Annotated

import typer

EastOption = Annotated[
    bool, typer.Option("--east", help="mjai: the games are East only. The same as --rules east.")
]


def rule_words(rules: str | None, east: bool) -> str | None:
    return f"{rules or ''},east" if east else rules
