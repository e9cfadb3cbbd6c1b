"""One polite connection to Tenhou."""

import logging
import time
from urllib.parse import urlsplit

import requests
from urllib3.exceptions import HTTPError, ProtocolError, ReadTimeoutError
from urllib3.response import BaseHTTPResponse
from urllib3.util.retry import Retry

from machiyomi import __version__
from machiyomi.crawler.deadline import DeadlineAdapter
from machiyomi.crawler.raw import MAX_LOG_BYTES, TOO_LARGE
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
    def __init__(self, base_url: str, pause: float, timeout: float) -> None:
        try:
            address = urlsplit(base_url)
        except ValueError:
            address = urlsplit("")
        if address.scheme not in ("http", "https") or not address.hostname:
            raise MachiyomiError(f"{base_url!r} is not an http or https address")
        if not pause >= SHORTEST_PAUSE and address.hostname not in _LOOPBACK:
            raise MachiyomiError(f"the pause must be at least {SHORTEST_PAUSE:g} s")
        logging.getLogger("urllib3").setLevel(logging.ERROR)  # A failure is reported once, by us.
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
        self._session.mount("http://", adapter := DeadlineAdapter(1, 1, self._retry))
        self._session.mount("https://", adapter)
        self._session.headers["User-Agent"] = f"machiyomi/{__version__} (log crawler)"
        self._session.headers["Accept-Encoding"] = "gzip"
        self._session.hooks["response"].append(_skip_redirect_body)

    def close(self) -> None:
        self._session.close()

    def get(self, path: str) -> bytes:
        """The body at `path`, still compressed if it was sent so.

        Tenhou does not always label gzip, and `requests` would not notice that it is cut short.
        """
        time.sleep(max(0.0, self._not_before - time.monotonic()))
        wait = self._pause
        try:
            url = self._base_url + path
            with self._session.get(url, timeout=self._timeout, stream=True) as response:
                if response.status_code != 200:
                    wait = max(wait, self._retry.get_retry_after(response.raw) or 0)
                    raise FetchError(f"HTTP {response.status_code} {response.reason}".strip())
                body = _body(response)
        except (requests.RequestException, HTTPError) as error:
            raise FetchError(_cause(error)) from error
        except ValueError as error:
            raise FetchError("a redirect to an address that cannot be read") from error
        finally:
            self._not_before = time.monotonic() + wait
        if not body:
            raise FetchError("empty reply")
        return body


def _skip_redirect_body(response: requests.Response, **_: object) -> None:
    """`requests` would read it whole, however large."""
    if response.is_redirect:
        response.close()


def _body(response: requests.Response) -> bytes:
    body = bytearray()
    try:
        for chunk in response.raw.stream(1 << 16, decode_content=False):
            body += chunk
            if len(body) > MAX_LOG_BYTES:
                raise FetchError(TOO_LARGE)
    except ProtocolError as error:
        raise FetchError("reply cut short") from error
    return bytes(body)


def _cause(error: Exception) -> str:
    """A few words in place of the nest of exceptions that requests raises."""
    root: BaseException = error
    while inner := root.__cause__ or root.__context__:
        root = inner
    if isinstance(root, TimeoutError | ReadTimeoutError):
        return "timed out"
    if isinstance(root, ConnectionResetError | ProtocolError):
        return "connection dropped"
    return f"request failed: {getattr(root, 'strerror', None) or root}"
