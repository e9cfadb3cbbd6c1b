"""Listings, then index pages, then games: one request at a time, each result saved at once."""

import logging
import math
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from machiyomi.common.progress import progress
from machiyomi.crawler.client import Client, FetchError
from machiyomi.crawler.files import unpack
from machiyomi.crawler.listings import local_pages, parse_listing, parse_page
from machiyomi.crawler.raw import RawLog, text_of
from machiyomi.crawler.store import Selection, Store
from machiyomi.game.errors import (
    IllegalEventError,
    MachiyomiError,
    MalformedLogError,
    UnsupportedGameError,
)
from machiyomi.game.formats import EMPTY
from machiyomi.game.replay import verify

log = logging.getLogger(__name__)

LISTINGS = ("/sc/raw/list.cgi", "/sc/raw/list.cgi?old")
LISTING_INTERVAL_SECONDS = 20 * 60
FAILURES_IN_A_ROW = 10
_LARGEST_EMPTY_PAGE = 100
"""Bytes of gzip. A single game's line takes more."""
TERMS = """\
Tenhou's terms for its logs (see https://tenhou.net/sc/raw/ for the current text):
  - Do not redistribute them, or let others download them.
  - Do not use them for a product that competes with Tenhou, or for a service that does not
    involve playing there. For general mahjong applications, ask support@c-egg.com first.
  - Use one connection at a time: do not run a second crawler, even on another store.
Only the current year can be listed. Older games need their ids or an index zip (--index)."""


class Crawl:
    def __init__(self, store: Store, client: Client, selection: Selection, limit: int | None):
        self.fetched = 0
        self.failed = 0
        self._store = store
        self._client = client
        self._selection = selection
        self._limit = limit or math.inf
        self._failed_in_a_row = 0

    def read_listings(self) -> None:
        for path in LISTINGS:
            if wait := self._store.claim_listing(path, LISTING_INTERVAL_SECONDS):
                again = f"may be read again in {math.ceil(wait / 60)} min"
                if cause := self._store.listing_failure(path):
                    log.warning("%s failed last time (%s), and %s", path, cause, again)
                    self.failed += 1
                else:
                    log.info("%s %s", path, again)
                continue
            with self._attempt(path, self._store.fail_listing):
                text = unpack(path, self._client.get(path)).text()
                self._store.save_listing(path, parse_listing(text))

    def read_pages(self) -> None:
        """Read the listed pages that changed, but no more of them than the limit needs."""
        pages = self._store.changed_pages(self._selection)
        for name, stamp, size in progress(pages, "index pages", len(pages)):
            if self._limit < math.inf and (
                self._store.pending_after(stamp, self._selection) >= self._limit
            ):
                continue
            with self._attempt(name, self._store.fail_page):
                self._store.add_ids(_fetch_page(self._client, name, size), name)

    def read_local_index(self, path: Path) -> None:
        found = 0
        for name, data in local_pages(path):
            try:
                log_ids = _ids(unpack(name, data))
            except MalformedLogError as error:
                log.warning("%s: %s", name, error)
            else:
                self._store.add_ids(log_ids)
                found += len(log_ids)
        if not found:
            raise MachiyomiError(f"{path} lists no four-player Phoenix game")

    def fetch(self, log_ids: Sequence[str]) -> None:
        for log_id in progress(log_ids, "games", int(min(len(log_ids), self._limit))):
            if self.fetched >= self._limit:
                break
            if not self._store.has_log(log_id):
                with self._attempt(log_id, self._store.fail_log):
                    self._store.save_log(log_id, fetch_log(self._client, log_id))
                    self.fetched += 1

    @contextmanager
    def _attempt(self, name: str, record_failure: Callable[[str, str], None]) -> Iterator[None]:
        try:
            yield
        except (FetchError, MalformedLogError) as error:
            record_failure(name, str(error))
            log.warning("%s: %s", name, error)
            self.failed += 1
            self._failed_in_a_row += 1
            if self._failed_in_a_row >= FAILURES_IN_A_ROW:
                raise MachiyomiError(_advice(str(error))) from error
        else:
            self._failed_in_a_row = 0


def _ids(page: RawLog) -> list[str]:
    """An hour with no game, as during maintenance, has an empty page."""
    return [] if page.problem == EMPTY else parse_page(page.text())


def _fetch_page(client: Client, name: str, listed_size: int) -> list[str]:
    """gzip proves that a page is whole. One that is blank, or is not gzip, needs other proof."""
    reply = client.get(f"/sc/raw/dat/{name}")
    page, is_gzip = unpack(name, reply), reply.startswith(b"\x1f\x8b")
    log_ids = _ids(page)
    if not page.data.strip():
        if not is_gzip or listed_size > _LARGEST_EMPTY_PAGE:
            raise FetchError("a blank reply in place of the page")
    elif not is_gzip and not page.data.endswith((b"\n", b"<br>")):
        raise FetchError("page cut short")
    return log_ids


def fetch_log(client: Client, log_id: str) -> bytes:
    """The XML of a game that is whole and replays. Anything else raises FetchError."""
    reply = unpack(log_id, client.get(f"/0/log/?{log_id}"))
    if reply.problem:
        raise FetchError(f"reply {reply.problem}")
    text = text_of(reply.data, "replace").strip()
    if not re.match(r"(<\?xml[^>]*>\s*)?<mjloggm", text):
        is_page = re.search("<html|<!doctype html", text, re.IGNORECASE)
        raise FetchError("an HTML page in place of the log" if is_page else "not an mjlog")
    if not text.endswith("</mjloggm>"):
        raise FetchError("log cut short")
    try:
        with suppress(UnsupportedGameError):  # Only an id that the user gave can be such a game.
            verify(reply.game())
    except MalformedLogError as error:
        raise FetchError(str(error)) from error
    except IllegalEventError as error:
        raise FetchError(f"does not replay: {error}") from error
    return reply.data


def _advice(cause: str) -> str:
    advice = (
        "Tenhou may have withdrawn these games, as happens with old ones: "
        "choose newer ones with --since, or try again in some weeks"
        if cause.startswith("HTTP 404")
        else "Check your connection; if it works, Tenhou may be down or throttling you: "
        "wait a few hours and use a longer --pause"
    )
    return (
        f"stopped after {FAILURES_IN_A_ROW} failures in a row (the last: {cause}). {advice}. "
        "Nothing is lost: the same command continues from here."
    )
