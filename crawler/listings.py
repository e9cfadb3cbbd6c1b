"""Tenhou's log ids, and the listings and index pages that announce them."""

import html
import logging
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from machiyomi.crawler.raw import MAX_LOG_BYTES
from machiyomi.game.errors import MachiyomiError, MalformedLogError
from machiyomi.game.formats.tenhou import LOG_ID, SOUTH_ROUND, THREE_PLAYERS, type_of

log = logging.getLogger(__name__)

_PAGE_NAME = re.compile(r"(?:\d{4}/)?scc(\d{8}|\d{10})\.html(?:\.gz)?")
_LISTED_FILE = re.compile(r"\{\s*file\s*:\s*'([^']*)'\s*,\s*size\s*:\s*(\d{1,15})\s*\}")


def parse_log_id(text: str) -> str:
    """The id in a log id, a viewer link or a file name."""
    if found := LOG_ID.search(text.lower()):
        return found[0]
    raise MachiyomiError(
        f"{text!r} is not a log id (like 2026010100gm-00a9-0000-0123abcd) or a link to one"
    )


def is_south(log_id: str) -> bool:
    return bool(type_of(log_id) & SOUTH_ROUND)


def page_stamp(name: str) -> str | None:
    """YYYYMMDD or YYYYMMDDHH for a Phoenix index page; None for any other file."""
    found = _PAGE_NAME.fullmatch(name)
    return found[1] if found else None


def parse_listing(text: str) -> dict[str, int]:
    """The size of each compressed Phoenix index page in a listing."""
    whole = re.fullmatch(r"list\(\s*(?:\[(.*)\]\s*)?\);?", text.strip(), re.DOTALL)
    if not whole:
        raise MalformedLogError("not a whole listing")
    files = _LISTED_FILE.findall(text)
    if unread := _LISTED_FILE.sub("", whole[1] or "").strip(", \t\r\n"):
        if not files:
            raise MalformedLogError(f"a listing in an unknown form: {unread[:60]!r}")
        log.warning("part of a listing is in an unknown form: %r", unread[:60])
    return {name: int(size) for name, size in files if page_stamp(name) and name.endswith(".gz")}


def parse_page(text: str) -> list[str]:
    """The ids of an index page's four-player games."""
    text = html.unescape(text)
    log_ids = LOG_ID.findall(text)
    if text.strip() and not log_ids:
        raise MalformedLogError("not an index page")
    return [log_id for log_id in log_ids if not type_of(log_id) & THREE_PLAYERS]


def local_pages(path: Path) -> Iterator[tuple[str, bytes]]:
    """The name and bytes of each Phoenix page in a yearly index zip, or of one saved page."""
    if path.suffix.lower() != ".zip" and not zipfile.is_zipfile(path):
        with path.open("rb") as page:
            yield str(path), page.read(MAX_LOG_BYTES + 1)
        return
    try:
        with zipfile.ZipFile(path) as archive:
            for name in archive.namelist():
                if page_stamp(name.rpartition("/")[2]):
                    with archive.open(name) as member:
                        yield f"{path}/{name}", member.read(MAX_LOG_BYTES + 1)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise MachiyomiError(f"{path}: cannot be read: {error}") from error
