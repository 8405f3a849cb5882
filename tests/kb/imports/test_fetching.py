import gzip
import time

import pytest
from django.utils.http import http_date

from kb.imports import fetching
from kb.imports.fetching import allowed_url
from kb.imports.threads import Forbidden, ImportProblem, Missing, RateLimited


@pytest.fixture
def get(service, fetch):
    service.routes["/n"] = [1, 2]
    return lambda: fetch.json(f"{service.url}/n", list[int]).body


def test_nothing_is_fetched_until_the_operator_allows_a_host(other_service, fetch, settings):
    settings.IMPORT_HOSTS = []
    with pytest.raises(ImportProblem, match="TVMKB_IMPORT_HOSTS"):
        fetch.page(other_service.url)
    assert other_service.requests == []


def test_a_redirect_to_a_host_that_is_not_allowed_is_not_followed(get, service, other_service):
    service.first["/n"].append((302, {"Location": f"{other_service.url}/n"}, b""))
    with pytest.raises(ImportProblem, match="may not fetch"):
        get()
    assert other_service.requests == []


def test_redirects_within_allowed_hosts_are_followed_but_not_for_ever(get, service):
    service.first["/n"].append((301, {"Location": "/moved"}, b""))
    service.routes["/moved"] = [3]
    assert get() == [3]
    service.routes["/n"] = (302, {"Location": "/n"}, b"")
    with pytest.raises(ImportProblem, match="too many times"):
        get()


@pytest.mark.parametrize(
    "address",
    [
        "https://forum.example.evil.example/t/1",
        "https://forum.example@evil.example/t/1",
        "https://name:word@forum.example/t/1",
        "https://evil.example/forum.example",
        "ftp://forum.example/t/1",
        "https://tracker.example:8444/",
        "https://[broken/",
        "forum.example/t/1",
    ],
)
def test_addresses_that_only_resemble_an_allowed_one_are_refused(settings, address):
    settings.IMPORT_HOSTS = ["Forum.example", "tracker.example:8443"]
    assert allowed_url("https://forum.example/t/1") and allowed_url("https://tracker.example:8443")
    with pytest.raises(ImportProblem):
        allowed_url(address)


def test_the_token_goes_to_githubs_api_and_no_further(get, service, other_service, settings):
    settings.GITHUB_TOKEN = "a-test-token"
    settings.IMPORT_HOSTS += [other_service.host]
    service.first["/n"].append((302, {"Location": f"{other_service.url}/n"}, b""))
    other_service.routes["/n"] = [4]
    assert get() == [4]
    assert service.requests[0][1]["Authorization"] == "Bearer a-test-token"
    assert "Authorization" not in other_service.requests[0][1]


BROKEN = {
    "server error": (502, {}, b"<html>Bad gateway</html>"),
    "empty": b"",
    "html": b"<html>Sign in</html>",
    "cut off": (200, {"Content-Length": 500}, b"[1,"),
    "another shape": {"errors": ["no"]},
    "null": b"null",
}


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_reply_is_tried_again_and_then_reported(get, service, name):
    service.first["/n"].extend([BROKEN[name]] * 2)
    assert get() == [1, 2]
    service.first["/n"].extend([BROKEN[name]] * 3)
    with pytest.raises(ImportProblem, match="Could not read"):
        get()


@pytest.mark.parametrize("status", [403, 404, 410])
def test_a_missing_or_private_page_is_not_tried_again(get, service, status):
    service.first["/n"].append((status, {}, b"{}"))
    with pytest.raises(Forbidden if status == 403 else Missing):
        get()
    assert service.count("/n") == 1


def test_a_short_rate_limit_is_waited_out(get, service):
    service.first["/n"].append((429, {"Retry-After": 0}, b"Slow down, too many requests"))
    assert get() == [1, 2]


@pytest.mark.parametrize(
    ("status", "headers", "body", "seconds"),
    [
        (429, lambda now: {"Retry-After": 600}, b"plain text", 600),
        (429, lambda now: {"Retry-After": http_date(now + 600)}, b"", 600),
        (403, lambda now: {"x-ratelimit-remaining": 0, "x-ratelimit-reset": now + 600}, b"{}", 600),
        (403, lambda now: {}, b'{"message": "You have exceeded a secondary rate limit"}', 60),
        (429, lambda now: {"Retry-After": "soon"}, b"", 60),
    ],
)
def test_a_long_rate_limit_puts_the_import_off(get, service, status, headers, body, seconds):
    service.first["/n"].append((status, headers(int(time.time())), body))
    with pytest.raises(RateLimited) as limit:
        get()
    assert limit.value.seconds == pytest.approx(seconds, abs=20)
    assert service.count("/n") == 1


def test_no_request_follows_the_last_one_that_the_limit_allows(get, service):
    spent = {"x-ratelimit-remaining": 0, "x-ratelimit-reset": int(time.time()) + 600}
    service.first["/n"].append((200, spent, [5]))
    assert get() == [5]
    with pytest.raises(RateLimited):
        get()
    assert service.count("/n") == 1


def test_a_huge_reply_is_refused(get, service, monkeypatch):
    monkeypatch.setattr(fetching, "MOST_BYTES", 100)
    service.routes["/n"] = list(range(100))
    with pytest.raises(ImportProblem, match="larger"):
        get()


def test_a_compressed_reply_is_read_and_bounded_once_expanded(get, service, monkeypatch):
    service.routes["/n"] = (200, {"Content-Encoding": "gzip"}, gzip.compress(b"[7]" + b" " * 9000))
    assert get() == [7]
    monkeypatch.setattr(fetching, "MOST_BYTES", 1000)
    with pytest.raises(ImportProblem, match="larger"):
        get()
