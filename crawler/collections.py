"""Reads whatever a user gives as logs: paths, links and log ids."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from machiyomi.common.errors import MachiyomiError, require_type
from machiyomi.crawler.files import game_of_file, walk
from machiyomi.crawler.raw import RawLog, bytes_of, printable, viewing_seat
from machiyomi.game.errors import MalformedLogError, UnsupportedGameError
from machiyomi.game.formats import MAJSOUL_LINK, Format, recognise, split_games, tenhou
from machiyomi.game.rules import TENHOU

if TYPE_CHECKING:
    from machiyomi.crawler.fetching import Fetcher

_LINKS = (Format.TENHOU6_LINKS, Format.TENHOU_LINKS, Format.MAJSOUL_LINKS)
_NO_LINK = re.compile(r"#|\[[^]]*\]$|\w+=")
"""A comment, or a line of a Windows shortcut."""
_BETWEEN_LINKS = re.compile(r"\s|(?=https?://)")
_LINKS_ELSEWHERE = {
    Format.TENHOU_LINKS: "Tenhou links or log ids; name the file itself to fetch their games",
    Format.MAJSOUL_LINKS: MAJSOUL_LINK,
}


def read_logs(
    paths: Iterable[Path | str] | Path | str, rules: str | None = None, strays: bool = False
) -> Iterator[RawLog]:
    """Every log in `paths`, which may be links and log ids too, in a fixed order.

    A missing path or an unknown rule fails before anything is read. With `strays`, the files in
    folders and archives that are no logs come as well.
    """
    arguments = []
    for path in paths if isinstance(paths, Iterable) and type(paths) is not str else [paths]:
        require_type(path, str | os.PathLike, "a path, a link or a log id")
        arguments.append((_link_format(os.fspath(path)), os.fspath(path)))
    TENHOU.changed(rules)
    logs = (raw for raw in _arguments(arguments) if strays or not raw.stray)
    return (replace(raw, rules=rules) for raw in logs) if rules else logs


def _link_format(argument: str) -> Format | None:
    """None for a path."""
    if os.path.exists(argument):  # noqa: PTH110 (Path.exists raises on a long name)
        return None
    if (format_ := recognise(argument)) in _LINKS:
        return format_
    is_link = re.match(r"https?:/|tenhou\.net/", argument)
    cause = "not a link to a game on Tenhou" if is_link else "no such file or folder"
    raise MachiyomiError(f"{argument[:200]}: {cause}")


def _arguments(arguments: list[tuple[Format | None, str]]) -> Iterator[RawLog]:
    with closing(_Links()) as links:
        for format_, group in groupby(arguments, key=lambda argument: argument[0]):
            texts = [text for _, text in group]
            if format_ is not None:
                yield from links.read("\n".join(texts), format_, "#json= link")
                continue
            for path in map(Path, texts):
                for raw in walk(path):
                    yield from _games(raw, links if raw.source == printable(path) else None)


def _games(raw: RawLog, links: "_Links | None" = None) -> Iterator[RawLog]:
    """A file's games. Only with `links` are those fetched that it merely lists."""
    try:
        text = raw.text()
    except (MalformedLogError, UnsupportedGameError) as error:
        yield replace(raw, problem=str(error))
        return
    format_ = recognise(text)
    if format_ and format_ in _LINKS_ELSEWHERE:
        stray = RawLog(raw.source, problem=_LINKS_ELSEWHERE[format_], stray=True)
        yield from links.read(text, format_, raw.source) if links else [stray]
    elif parts := split_games(text):
        for number, (line, part) in enumerate(parts, 1):
            yield game_of_file(raw.source, number, line, part)
    elif format_ is Format.TENHOU6_LINKS and raw.seat is None:
        yield replace(raw, seat=viewing_seat(text))
    else:
        yield raw


def _tenhou_links(line: str) -> Iterable[str]:
    """One for each game, without the text before it. Markdown may give a link twice."""
    words = _BETWEEN_LINKS.split(line)
    links = (word for word in words if recognise(word) is Format.TENHOU_LINKS)
    return {tenhou.log_id_in(link): link for link in links}.values()


class _Links:
    """One connection for all the links of a command, made only if one needs it."""

    def __init__(self) -> None:
        self._fetcher: Fetcher | None = None

    def close(self) -> None:
        if self._fetcher:
            self._fetcher.close()

    def read(self, text: str, format_: Format, source: str) -> Iterator[RawLog]:
        """Line by line, but `#json=` links are read together: they may be one game's hands."""
        if format_ is Format.TENHOU6_LINKS:
            yield from _games(RawLog(source, bytes_of(text)))
            return
        for number, line in enumerate(map(str.strip, text.replace("\ufeff", "").split("\n")), 1):
            if (kind := recognise(line)) is Format.TENHOU_LINKS:
                yield from map(self._fetch, _tenhou_links(line))
            elif kind is Format.TENHOU6_LINKS:
                yield from self.read(line, kind, f"{source}/line {number}")
            elif kind is Format.MAJSOUL_LINKS:
                yield RawLog(printable(line[:200]), problem=MAJSOUL_LINK)
            elif line and not _NO_LINK.match(line):
                yield RawLog(
                    f"{source}/line {number}", problem="not a link or a log id", stray=True
                )

    def _fetch(self, link: str) -> RawLog:
        from machiyomi.crawler.fetching import Fetcher  # `requests` is slow to import.

        self._fetcher = self._fetcher or Fetcher()
        log_id, seat = str(tenhou.log_id_in(link)), viewing_seat(link)
        source = log_id if seat is None else f"{log_id}&tw={seat}"
        try:
            return RawLog(source, self._fetcher.get(log_id, link))
        except (MachiyomiError, OSError) as error:
            return RawLog(source, problem=f"cannot be fetched: {error}")
