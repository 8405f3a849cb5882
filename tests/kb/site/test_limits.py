"""A refusal names the limit that was met, with 413; large pastes do not hold up small ones."""

import threading
from concurrent.futures import ThreadPoolExecutor, as_completed

import pytest
from django.http import HttpResponse

from kb.site.bodies import LARGE_BYTES, take_turns
from tests import factories

SIX_MB = "a line of a log\n" * 400_000


@pytest.mark.parametrize(
    ("path", "form"),
    [
        ("/", {"log": SIX_MB}),
        ("/share/", {"log": SIX_MB}),
        ("/runs/new/", {"snippet": "pass", "log": SIX_MB}),
        ("/curate/new/", {"from": "paste", "log": SIX_MB}),
        ("/curate/preview/", {"test_log": SIX_MB}),
        ("/curate/import/", {"text": SIX_MB}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_log_over_the_limit(client, db, path, form):
    client.force_login(factories.user("curator"))
    response = client.post(path, form)
    assert response.status_code == 413 and "5 MB" in response.text


def test_of_large_requests_one_works_one_waits_and_the_rest_are_refused(rf):
    finish = threading.Event()

    def view(request):
        return HttpResponse(finish.wait(60) if request.body != b"small" else "")

    def post(body):
        return middleware(rf.post("/api/v1/match", body, "text/plain"))

    middleware = take_turns(view)
    with ThreadPoolExecutor(3) as threads:
        posts = [threads.submit(post, "x" * LARGE_BYTES) for _ in range(3)]
        refused = next(as_completed(posts)).result()
        assert refused.status_code == 429 and refused["Retry-After"]
        assert post("small").status_code == 200
        finish.set()
    assert sorted(each.result().status_code for each in posts) == [200, 200, 429]


def test_chunked_requests_are_read_and_bounded(whole_site):
    def chunks(text):
        yield text.encode()

    headers = {"Content-Type": "application/json"}
    with whole_site.client() as site:
        run = site.post("/api/v1/runs", content=chunks('{"snippet": "pass"}'), headers=headers)
        assert run.status_code == 202, run.text
        answer = site.post("/api/v1/match", content=chunks("KeyError: 3"))
        assert answer.json()["error"]["type"] == "KeyError"
        refused = site.post("/api/v1/match", content=chunks("x" * (30 * 2**20 + 5000)))
        assert refused.status_code == 413 and "5 MB" in refused.text


@pytest.mark.parametrize(
    ("access", "host", "status"),
    [
        ("public", "10.0.0.5:8000", 200),
        ("private", "web-1.internal", 200),
        ("local", "10.0.0.5:8000", 200),
        ("local", "rebound.example.org", 400),
    ],
)
def test_a_monitor_can_ask_for_a_machine_by_its_own_name(
    client, db, settings, access, host, status
):
    settings.ACCESS = access
    assert client.get("/healthz", headers={"Host": host}).status_code == status
    assert (client.get("/metrics", headers={"Host": host}).status_code == 400) == (status == 400)
    assert client.get("/cases/", headers={"Host": host}).status_code == 400
