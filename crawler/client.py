"""One polite connection to Tenhou."""

import logging
import time
from urllib.parse import urlsplit

import requests
from requests.adapters import HTTPAdapter
from urllib3.exceptions import InvalidHeader, ProtocolError, ReadTimeoutError
from urllib3.response import BaseHTTPResponse
from urllib3.util.retry import Retry

from machiyomi.crawler.collections import MAX_LOG_BYTES, TOO_LARGE
from machiyomi.game.errors import MachiyomiError

log = logging.getLogger(__name__)

RETRIES = 3
SHORTEST_PAUSE = 1.0
_LOOPBACK = ("127.0.0.1", "::1", "localhost")


class FetchError(MachiyomiError):
    """A request that gave nothing usable. The message is the cause."""


class _PatientRetry(Retry):
    def get_backoff_time(self) -> float:
        """urllib3 makes its first retry at once; here that would skip the pause."""
        return max(super().get_backoff_time(), self.backoff_factor)

    def sleep_for_retry(self, response: BaseHTTPResponse) -> bool:
        if (seconds := self.get_retry_after(response) or 0) <= self.get_backoff_time():
            return False
        log.warning("the server asks for a wait of %.0f s", seconds)
        return super().sleep_for_retry(response)


class Client:
    def __init__(self, base_url: str, pause: float, timeout: float, version: str) -> None:
        try:
            address = urlsplit(base_url)
        except ValueError:
            address = urlsplit("")
        if address.scheme not in ("http", "https") or not address.hostname:
            raise MachiyomiError(f"{base_url!r} is not an http or https address")
        if not pause >= SHORTEST_PAUSE and address.hostname not in _LOOPBACK:
            raise MachiyomiError(f"the pause must be at least {SHORTEST_PAUSE:g} s")
        self._base_url = base_url.rstrip("/")
        self._pause = pause
        self._timeout = timeout
        self._not_before = 0.0
        self._retry = _PatientRetry(
            total=RETRIES,
            backoff_factor=pause,
            status_forcelist=(429, 500, 502, 503, 504),
            raise_on_status=False,
        )
        self._session = requests.Session()
        self._session.mount("http://", adapter := HTTPAdapter(1, 1, self._retry))
        self._session.mount("https://", adapter)
        self._session.headers["User-Agent"] = f"machiyomi/{version} (log crawler)"
        self._session.headers["Accept-Encoding"] = "gzip"

    def close(self) -> None:
        self._session.close()

    def get(self, path: str) -> bytes:
        """The body at `path`, which may still be gzip: Tenhou does not always label it."""
        time.sleep(max(0.0, self._not_before - time.monotonic()))
        wait = self._pause
        try:
            url = self._base_url + path
            with self._session.get(url, timeout=self._timeout, stream=True) as response:
                if response.status_code != 200:
                    wait = max(wait, self._retry.get_retry_after(response.raw) or 0)
                    raise FetchError(f"HTTP {response.status_code} {response.reason}".strip())
                body = bytearray()
                for chunk in response.iter_content(1 << 16):
                    body += chunk
                    if len(body) > MAX_LOG_BYTES:
                        raise FetchError(TOO_LARGE)
        except (requests.RequestException, InvalidHeader) as error:
            raise FetchError(_cause(error)) from error
        finally:
            self._not_before = time.monotonic() + wait
        if not body:
            raise FetchError("empty reply")
        return bytes(body)


def _cause(error: Exception) -> str:
    """A few words in place of the nest of exceptions that requests raises."""
    if isinstance(error, requests.exceptions.ChunkedEncodingError):
        return "reply cut short"
    root: BaseException = error
    while inner := root.__cause__ or root.__context__:
        root = inner
    if isinstance(root, TimeoutError | ReadTimeoutError):
        return "timed out"
    if isinstance(root, ConnectionResetError | ProtocolError):
        return "connection dropped"
    return f"request failed: {getattr(root, 'strerror', None) or root}"
