"""Fuzz the importers, from a file's or a service's bytes to a draft: python -m fuzz.importers

Services are stood in for within the process; nothing is sent anywhere.
"""

import json
import os
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

import atheris
import django
import httpx

from fuzz.harness import fuzz

os.environ["DJANGO_SETTINGS_MODULE"] = "kb.site.settings"
os.environ["TVMKB_IMPORT_HOSTS"] = "service.invalid"
with atheris.instrument_imports(include=["kb", "matcher"]):
    django.setup()
    from kb.imports import drafting, fetching, remote
    from kb.imports.details import extract_details
    from kb.imports.saved import read_saved
    from kb.imports.scrubbing import scrub
    from kb.imports.threads import ImportProblem, RateLimited, Thread
    from matcher.casefiles.schema import Fix, Source
    from matcher.logs.parse import read_log
    from matcher.logs.types import UnreadableLog

SERVICE = "https://service.invalid"
TEXT = "Hi @a,\n\n```py\nx = relay.var('x')\n```\n\nKeyError: 1 in v0.8\n\nSee PR #2"
TEXT += "\n\nThanks, it works"
POST = {"id": 1, "post_number": 1, "username": "abc", "name": "A Bc", "raw": TEXT, "cooked": "<p>a"}
TOPIC = {"id": 1, "title": "T", "slug": "t", "post_stream": {"posts": [POST], "stream": [1, 2]}}
ISSUE = {"number": 1, "html_url": f"{SERVICE}/a/b/issues/1", "body": TEXT, "user": {"login": "abc"}}
MAIL = f"From: =?utf-8?q?A_Bc?= <a@b.org>\nSubject: Re: [x] T\nArchived-At: <{SERVICE}/m>\n"
SEEDS = (
    f"[x] T\n\n[abc via F <a@b.org>]\n\n{TEXT}\n[Visit Topic]({SERVICE}/t/t/1/1)\n-- \nA",
    f"# T **URL:**\n**Author:** [@abc]({SERVICE}/t/t/1/1)\n{TEXT}\n"
    "abc | 2020-01-01 00:00:00 UTC | #2\n",
    f"From a@b.org Thu May  2 09:00:00 2024\n{MAIL}\n{TEXT}\n" * 2,
    f"{MAIL}Content-Type: multipart/mixed; boundary=b\n\n"
    "--b\nContent-Type: text/html; charset=utf-8\n"
    "Content-Transfer-Encoding: quoted-printable\n\n<p>a=3D&#65;</p>\n--b--\n",
    f'<html><title>T</title><link rel="canonical" href="{SERVICE}/?u=a">'
    '<a href="http://a">b</a><pre>c',
    json.dumps(TOPIC | {"accepted_answer": {"post_number": 1}}),
    json.dumps(ISSUE),
    json.dumps([ISSUE]),
    json.dumps({"topic_list": {"topics": [{"id": 1}], "more_topics_url": "/c/a/1?page=1"}}),
    "\f429\nRetry-After: Thu, 02 May 2024 09:00:00 GMT\nX-RateLimit-Remaining: 0\n\n",
    '\f200\nLink: </more>; rel="next"\nContent-Encoding: none\n\n[]',
    "\f302\nLocation: /t/2\n\n",
)


def reply(data: bytes, request: httpx.Request) -> httpx.Response:
    """Input that starts with a form feed has a status line and headers; other input is a body."""
    status, headers = 200, []
    if data.startswith(b"\f"):
        head, _, data = data[1:].partition(b"\n\n")
        first, *lines = head.split(b"\n")
        status = int(first) if len(first) == 3 and first.isdigit() else 200
        headers = [(name, value) for name, _, value in (line.partition(b": ") for line in lines)]
    elif request.url.path.endswith(("/comments", "/timeline")):
        data = b"[%s]" % data
    return httpx.Response(status, headers=headers, stream=httpx.ByteStream(data))


def check_thread(thread: Thread) -> None:
    thread = scrub(thread)
    facts, error = extract_details(thread), None
    with suppress(UnreadableLog):
        error = read_log(thread.text).errors[0]
    data = drafting.draft_data(thread, facts, error, opening=True)
    drafting.identity(thread)
    for source in data["sources"]:
        Source.model_validate(source)
    for fix in data.get("fixes", []):
        Fix.model_validate(fix)
    # PostgreSQL's JSON holds neither a NUL nor a lone surrogate.
    stored = json.dumps([data, asdict(thread), asdict(facts)], ensure_ascii=False).encode()
    assert b"\\u0000" not in stored.replace(b"\\\\", b"")


def check(data: bytes) -> None:
    with suppress(ImportProblem):
        for thread in read_saved(data):
            check_thread(thread)
    transport = httpx.MockTransport(lambda request: reply(data, request))
    with httpx.Client(transport=transport, trust_env=False) as client:
        for path in ("/t/t/1", "/a/b/issues/1", "/c/a/1", "/a/b/issues"):
            fetch, address = fetching.Fetcher(client), SERVICE + path
            with suppress(ImportProblem, RateLimited):
                if page := remote.first_page(address):
                    remote.fetch_listing(fetch, address, page)
                else:
                    check_thread(remote.fetch_thread(fetch, address))
    with suppress(ImportProblem):
        remote.first_page(SERVICE + data[:80].decode(errors="replace"))


if __name__ == "__main__":
    fetching.RETRY_PAUSES, fetching.LONGEST_PAUSE, fetching.SECONDS_APART = (), 0, 0
    fuzz(check, SEEDS, Path(remote.__file__).parent)
