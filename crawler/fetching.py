"""Fetches the game behind a Tenhou link or log id, once, and keeps it in the user's cache."""

import logging
import os
import re
from pathlib import Path
from urllib.parse import urlsplit

import platformdirs

from machiyomi.common.files import write_bytes
from machiyomi.crawler.client import Client, FetchError
from machiyomi.crawler.crawl import FAILURES_IN_A_ROW, TERMS, fetch_log

log = logging.getLogger(__name__)

SERVER, CACHE = "MACHIYOMI_TENHOU_URL", "MACHIYOMI_CACHE"
"""Environment variables."""
PAUSE_SECONDS, _TIMEOUT_SECONDS = 2.0, 30.0
_LOOPBACK_LINK = re.compile(r"https?://(127\.0\.0\.1|localhost|\[::1\])(:\d+)?(?=/)")


class Fetcher:
    def __init__(self) -> None:
        self._clients: dict[str, Client] = {}
        self._failed_in_a_row = 0

    def close(self) -> None:
        for client in self._clients.values():
            client.close()

    def get(self, log_id: str, link: str) -> bytes:
        """The game's XML. A link to this computer is fetched from there, any other from Tenhou."""
        local = _LOOPBACK_LINK.match(link)
        server = local[0] if local else os.environ.get(SERVER) or "https://tenhou.net"
        if server not in self._clients:
            self._clients[server] = Client(server, PAUSE_SECONDS, _TIMEOUT_SECONDS)
        cache = Path(os.environ.get(CACHE) or platformdirs.user_cache_dir("machiyomi", False))
        folder = cache / "logs" / str(urlsplit(server).hostname).replace(":", "_")
        path = folder / f"{log_id}.xml"
        if path.is_file() and (kept := path.read_bytes()).rstrip().endswith(b"</mjloggm>"):
            return kept
        if self._failed_in_a_row >= FAILURES_IN_A_ROW:
            raise FetchError(f"not tried, after {FAILURES_IN_A_ROW} failures in a row")
        if not (self._failed_in_a_row or folder.is_dir()):
            log.info(TERMS)
        log.info("fetching %s", log_id)
        self._failed_in_a_row += 1
        xml = fetch_log(self._clients[server], log_id)
        self._failed_in_a_row = 0
        try:
            write_bytes(path, xml)
        except OSError as error:
            log.warning("cannot keep %s in %s: %s", log_id, folder, error.strerror)
        return xml
