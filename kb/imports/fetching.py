"""HTTP for the importers: allowed hosts only, bounded replies, retries and rate limits."""

import re
import threading
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any, Generic, TypeVar

import httpx
import tenacity
from django.conf import settings
from django.utils.http import parse_http_date_safe
from pydantic import TypeAdapter, ValidationError

from kb.imports.threads import Forbidden, ImportProblem, Missing, RateLimited

MOST_BYTES = 10 * 1024 * 1024
RETRY_PAUSES: tuple[float, ...] = (1.0, 4.0)
LONGEST_PAUSE = 20.0
"""For a longer wait, the import is rescheduled instead of sleeping."""
SECONDS_PER_REPLY = 60
SECONDS_APART = 0.35
"""Between two requests to one host. Discourse allows 200 a minute, and 50 in ten seconds."""
_MOST_REDIRECTS = 5
_UNSTATED_PAUSE = 60.0
_LONGEST_WAIT = 24 * 3600.0
_FAILURES = (ValidationError, httpx.HTTPError, httpx.InvalidURL, zlib.error)

T = TypeVar("T")
Json = dict[str, Any]
Parser = Callable[[bytes], T]

_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)
_next_turn: dict[bytes, float] = {}
_turns_lock = threading.Lock()


class _Transient(Exception):
    """A failure that another try may not meet."""


@dataclass(frozen=True)
class Reply(Generic[T]):
    url: httpx.URL
    body: T
    next_page: str


def allowed_url(address: str | httpx.URL) -> httpx.URL:
    """The address as the client will read it, if the operator allows its host."""
    try:
        url = httpx.URL(address)
        host = f"[{url.host}]" if ":" in url.host else url.host
    except (httpx.InvalidURL, UnicodeError):
        raise ImportProblem("That is not a valid address.") from None
    if url.scheme not in ("http", "https") or not host or url.userinfo:
        raise ImportProblem("Give an http or https address, without a name or password in it.")
    port = url.port or (443 if url.scheme == "https" else 80)
    allowed = {entry.lower() for entry in settings.IMPORT_HOSTS}
    if "github.com" in allowed:
        allowed.add("api.github.com")
    if not allowed & {host, f"{host}:{port}"}:
        raise ImportProblem(
            f"This site may not fetch from {url.netloc.decode()}. Its operator can add the host to "
            "TVMKB_IMPORT_HOSTS; or save the page and import the file."
        )
    return url


@contextmanager
def fetcher() -> Iterator["Fetcher"]:
    headers = {"User-Agent": "tvmkb", "Accept-Encoding": "gzip"}
    with httpx.Client(headers=headers, timeout=20) as client:
        yield Fetcher(client)


class Fetcher:
    def __init__(self, client: httpx.Client) -> None:
        self._client = client
        self._not_before = 0.0
        self._cost = 0.0

    def page(self, address: str) -> Reply[bytes]:
        return self._get(address, "*/*", bytes, None)

    def json(self, address: str, shape: type[T], post: Json | None = None) -> Reply[T]:
        """A reply's JSON as ``shape``. A reply of another shape is retried, as a failed one is."""
        return self._get(address, "application/json", _adapter(shape).validate_json, post)

    def _get(self, address: str, accept: str, parse: Parser[T], post: Json | None) -> Reply[T]:
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type((RateLimited, _Transient, *_FAILURES)),
            stop=tenacity.stop_after_attempt(len(RETRY_PAUSES) + 1)
            | (lambda _: self.pause() > LONGEST_PAUSE),  # type: ignore[operator]
            wait=tenacity.wait_chain(*map(tenacity.wait_fixed, RETRY_PAUSES or (0,))),
            reraise=True,
        )
        try:
            return retrying(self._get_once, address, accept, parse, post)
        except ValidationError:
            reason = "its reply was empty, broken or not what this service sends"
        except _Transient as error:
            reason = str(error)
        except _FAILURES as error:
            reason = f"the request failed ({type(error).__name__})"
        raise ImportProblem(f"Could not read from {httpx.URL(address).host}: {reason}.")

    def _get_once(
        self, address: str | httpx.URL, accept: str, parse: Parser[T], post: Json | None
    ) -> Reply[T]:
        if self.pause() > LONGEST_PAUSE:
            raise RateLimited(self.pause())
        time.sleep(self.pause())
        for _ in range(_MOST_REDIRECTS + 1):
            url, headers = allowed_url(address), {"Accept": accept}
            if takes_token(url):
                headers["Authorization"] = f"Bearer {settings.GITHUB_TOKEN}"
            _wait_for_turn(url)
            method = "POST" if post else "GET"
            with self._client.stream(method, url, headers=headers, json=post) as response:
                if response.next_request:
                    address = response.next_request.url
                    continue
                body = _body(response)
            self._check_status(response, body)
            following = response.links.get("next", {}).get("url")
            return Reply(url, parse(body), str(url.join(following)) if following else "")
        raise ImportProblem("The address redirects too many times.")

    def take_cost(self) -> float:
        """The seconds of the service's hourly limit that were used since the last call."""
        cost, self._cost = self._cost, 0.0
        return cost

    def pause(self) -> float:
        """The seconds that are left of the service's rate limit."""
        return max(0, self._not_before - time.monotonic())

    def _check_status(self, response: httpx.Response, body: bytes) -> None:
        status, pause = response.status_code, _requested_pause(response.headers)
        if hourly := re.fullmatch(r"[1-9]\d{0,8}", response.headers.get("X-RateLimit-Limit", "")):
            self._cost += 3600 / int(hourly[0])
        limited = status == 429 or (status == 403 and b"rate limit" in body.lower())
        if limited or pause is not None:
            pause = _UNSTATED_PAUSE if pause is None else pause
            self._not_before = time.monotonic() + pause
            if limited or status in (403, 503):
                raise RateLimited(pause)
        if status >= 500 or status == 408:
            raise _Transient(f"it answered with status {status}")
        if status == 401 and "Authorization" in response.request.headers:
            raise Forbidden("GitHub refuses TVMKB_GITHUB_TOKEN (status 401). Has it expired?")
        if status in (401, 403, 404, 410):
            kind = Forbidden if status < 404 else Missing
            raise kind(f"The page is missing or private (status {status}).")
        if status != 200:
            raise ImportProblem(f"The service answered with status {status}.")


def takes_token(url: httpx.URL) -> bool:
    """True only for GitHub's API, so that no redirect carries the token elsewhere."""
    api = httpx.URL(settings.GITHUB_API)
    return bool(settings.GITHUB_TOKEN) and (url.scheme, url.netloc) == (api.scheme, api.netloc)


def _wait_for_turn(url: httpx.URL) -> None:
    """Keep requests to one host apart.

    All of a worker's imports and syncs share this delay, as they share the service's limit.
    """
    with _turns_lock:
        now = time.monotonic()
        turn = max(now, _next_turn.get(url.netloc, now))
        _next_turn[url.netloc] = turn + SECONDS_APART
    time.sleep(turn - now)


def _body(response: httpx.Response) -> bytes:
    # Decompress here: httpx would let one chunk grow without bound.
    compressed = response.headers.get("Content-Encoding", "").lower() == "gzip"
    expander = zlib.decompressobj(16 + zlib.MAX_WBITS)
    deadline = time.monotonic() + SECONDS_PER_REPLY
    body = bytearray()
    for chunk in response.iter_raw():
        body += expander.decompress(chunk, MOST_BYTES + 1) if compressed else chunk
        if max(len(body), response.num_bytes_downloaded) > MOST_BYTES:
            raise ImportProblem(f"The reply is larger than {MOST_BYTES >> 20} MB.")
        if time.monotonic() > deadline:
            raise _Transient("its reply was too slow")
    return bytes(body)


def _requested_pause(headers: httpx.Headers) -> float | None:
    after, reset = headers.get("Retry-After", "").strip(), headers.get("X-RateLimit-Reset", "")
    if after.isdecimal():
        seconds = float(after)
    elif date := parse_http_date_safe(after):
        seconds = date - time.time()
    elif headers.get("X-RateLimit-Remaining") == "0" and reset.isdecimal():
        seconds = float(reset) - time.time() + 1
    else:
        return None
    return min(max(seconds, 0), _LONGEST_WAIT)
