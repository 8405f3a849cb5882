"""A site's API, as every command calls it."""

import json
import os
import sys
from contextlib import suppress
from itertools import islice
from typing import Any
from urllib.parse import quote

import httpx
import tenacity

from tvmkb_client.address import site_url
from tvmkb_client.failures import BAD_INPUT, NO_SITE, Failure, Unavailable

_TRIES = 6
_LONGEST_WAIT = 60


class Site:
    """A connection to a site's API. Every method raises Failure."""

    def __init__(self, url: str | None) -> None:
        self.url, self._announced = site_url(url), set[str]()
        headers = {}
        if token := os.environ.get("TVMKB_TOKEN", "").strip():
            headers["Authorization"] = f"Bearer {token}"
        try:
            self.is_remote = httpx.URL(self.url).host not in ("127.0.0.1", "localhost", "::1")
            self._client = httpx.Client(
                base_url=f"{self.url}/api/v1/",
                headers=headers,
                timeout=120,
                trust_env=self.is_remote,
                # Loading the certificates takes longer than all the rest of a local call.
                verify=self.is_remote or self.url.startswith("https:"),
            )
        except (httpx.InvalidURL, UnicodeError) as error:
            raise Failure(NO_SITE, f"the site's address or token is not valid: {error}") from None

    def announce(self, what: str) -> None:
        """Say where something is going, before it leaves this machine."""
        if self.is_remote and what not in self._announced:
            self._announced.add(what)
            print(f"tvmkb: sending {what} to {self.url}", file=sys.stderr, flush=True)

    def redacted(self, log: bytes | str) -> bytes:
        """The log to send: unchanged for a site on this machine, and redacted for any other."""
        if not self.is_remote:
            return log if isinstance(log, bytes) else log.encode(errors="replace")
        from matcher.text.decoding import decode
        from matcher.text.pasted import is_binary

        text = decode(log) if isinstance(log, bytes) else log
        if text is None or is_binary(text):
            raise Failure(BAD_INPUT, "the log is binary data, not text.")
        self.announce("the log, redacted,")
        try:  # Keep a notebook valid JSON.
            text = json.dumps(_redacted(json.loads(text)), ensure_ascii=False)
        except (ValueError, RecursionError):
            text = _redacted(text)
        return str(text).encode(errors="replace")

    def log_text(self, log: bytes | str) -> str:
        """The same as text, for a field of JSON."""
        from matcher.text.decoding import decode

        return decode(self.redacted(log)) or ""

    def match(self, log: bytes | str, tvm_version: str = "", form: str = "") -> Any:
        """Match a log. With a ``form``, the answer's `rendered` is ready to print."""
        query = {"tvm_version": tvm_version, "full": "true"} | ({"render": form} if form else {})
        headers = {"Content-Type": "text/plain"}
        return self.call("POST", "match", content=self.redacted(log), params=query, headers=headers)

    def case(self, slug: str, tvm_version: str = "") -> Any:
        return self.call(
            "GET", f"cases/{quote(slug, safe='')}", params={"tvm_version": tvm_version}
        )

    def names(self, name: str, tvm_version: str = "") -> Any:
        return self.call("GET", "names", params={"name": name, "tvm_version": tvm_version})

    def search(self, words: str) -> Any:
        return self.call("GET", "search", params={"q": self.redacted(words).decode()})

    def call(self, method: str, path: str, **options: Any) -> Any:
        """Call the API, and return the reply's JSON. If the site is busy, wait and retry."""
        while_busy = tenacity.Retrying(
            retry=tenacity.retry_if_result(_is_busy),
            stop=tenacity.stop_after_attempt(_TRIES),
            wait=lambda state: int(_reply(state).headers["Retry-After"]),
            before_sleep=_say_busy,
            retry_error_callback=_reply,
        )
        try:
            response = while_busy(self._client.request, method, path, **options)
            if response.is_success:
                return response.json()
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            advice = "Check the address." if self.is_remote else "Is `tvmkb up` running?"
            raise Unavailable(f"no answer from {self.url}: {error}. {advice}") from None
        except ValueError:
            raise Failure(NO_SITE, f"{self.url} does not answer as a tvmkb site does.") from None
        raise _refusal(response)


def _is_busy(response: httpx.Response) -> bool:
    """Whether the site asks for a short wait. A daily limit is not waited for."""
    wait = response.headers.get("Retry-After", "")
    return response.status_code == 429 and wait.isdecimal() and int(wait) <= _LONGEST_WAIT


def _reply(state: tenacity.RetryCallState) -> Any:
    return state.outcome and state.outcome.result()


def _say_busy(state: tenacity.RetryCallState) -> None:
    print(f"tvmkb: the site is busy; trying again in {state.upcoming_sleep} s", file=sys.stderr)


def _refusal(response: httpx.Response) -> Failure:
    reason = f"the site answered {response.status_code} {response.reason_phrase}"
    with suppress(ValueError, KeyError, TypeError):
        reason = str(response.json()["detail"])
    if response.is_server_error:
        return Unavailable(reason)
    if response.status_code == 401:
        reason += " Set TVMKB_TOKEN to a token from your account's page."
    return Failure(BAD_INPUT if response.status_code in (400, 413, 422) else NO_SITE, reason)


def _redacted(value: Any) -> Any:
    from matcher.logs.redact import redact

    if isinstance(value, dict):
        return {key: _redacted_field(key, each) for key, each in value.items()}
    if isinstance(value, list) and all(isinstance(each, str) for each in value):
        # A notebook keeps a text as its lines, and a private key or a user's name spans several.
        lines = iter(redact("\n".join(value)).split("\n"))
        return ["\n".join(islice(lines, each.count("\n") + 1)) for each in value]
    if isinstance(value, list):
        return [_redacted(each) for each in value]
    return redact(value) if isinstance(value, str) else value


def _redacted_field(key: str, value: Any) -> Any:
    """Redact a value together with its field's name, which may be the only sign of a secret."""
    is_secret = isinstance(value, str) and _redacted(f'{key}="{value}"') == f'{key}="<secret>"'
    return "<secret>" if is_secret else _redacted(value)
