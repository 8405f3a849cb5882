import pytest

from kb.imports import remote
from kb.imports.details import extract_details
from kb.imports.scrubbing import public_link
from kb.imports.threads import ImportProblem
from tests.kb.imports.threads import add_topic, log, question
from tests.kb.imports.trackers import Tracker

FORUM_PAGE = b'<!DOCTYPE html><meta name="generator" content="Discourse 3.4.0"><p>Topics</p>'
ARCHIVE_PAGE = b'<!DOCTYPE html><script src="js/ponymail.js?revision=1"></script><p>Loading</p>'


@pytest.mark.parametrize(
    "path",
    [
        *("/t/a-topic/7", "/t/a-topic/7/3?u=sharer", "/t/7", "/t/7.json", "/t/7/3", "/t/7/last"),
        *("/t/a-topic/7/last", "/t/a-topic/7/print", "/t/a-topic/7.rss", "/n/a-topic/7", "/p/1001"),
    ],
)
def test_a_topic_is_found_under_each_of_its_addresses(service, fetch, path):
    address = add_topic(service, 7, [question()])
    service.routes |= {"/p/1001": (302, {"Location": address}, b""), "/t/a-topic/7": FORUM_PAGE}
    thread = remote.fetch_thread(fetch, service.url + path)
    assert (thread.title, thread.url, thread.text) == ("Topic 7", address, question())


def test_a_long_topic_is_fetched_twenty_posts_at_a_time(service, fetch):
    texts = [f"Post {number}" for number in range(55)]
    thread = remote.fetch_thread(fetch, add_topic(service, 7, texts))
    assert [post.text for post in thread.posts] == texts
    assert service.count("/t/7/posts.json") == 2


@pytest.mark.parametrize(
    "solved",
    [{"accepted_answer": {"post_number": 24}}, {"accepted_answers": [{"post_number": 24}]}],
)
def test_the_accepted_answer_is_found_in_both_of_its_forms(service, fetch, solved):
    address = add_topic(service, 7, [f"Post {number}" for number in range(1, 30)], **solved)
    answer = extract_details(remote.fetch_thread(fetch, address)).answer
    assert (answer.text, answer.url) == ("Post 24", f"{address}/24")


def test_a_forum_in_a_folder_that_sends_only_html_is_read(service, fetch):
    posts = [
        {"id": 1, "post_number": 1, "cooked": "<p>See</p><pre><code>a &lt; b\n  c</code></pre>"},
        {"id": 2, "post_number": 2, "post_type": 3, "cooked": "closed this topic"},
    ]
    service.routes["/forum/t/7.json"] = {"id": 7, "title": "T", "post_stream": {"posts": posts}}
    thread = remote.fetch_thread(fetch, f"{service.url}/forum/t/t/7")
    assert thread.text == "See\n\n```\na < b\n  c\n```"


def test_an_issue_comes_with_every_page_of_comments_and_its_pull_requests(service, fetch):
    api, page = "/api/v3/repos/acme/tvm/issues/3", f"{service.url}/acme/tvm/issues/3"
    pull = {"number": 9, "html_url": f"{service.url}/acme/tvm/pull/9", "pull_request": {}}
    more = {"Link": f'<{service.url}/more>; rel="next", <{service.url}/last>; rel="last"'}
    service.routes |= {
        api: {"number": 3, "title": "T", "html_url": page, "body": None, "user": None},
        f"{api}/comments": (200, more, [{"body": "hello", "user": {"type": "Bot"}}]),
        "/more": [{"body": "Fixed by #8", "user": {"login": "helper"}}],
        f"{api}/timeline": [{"event": "labeled"}, {"source": {"issue": pull}}],
    }
    thread = remote.fetch_thread(fetch, page)
    assert [post.text for post in thread.posts] == ["", "Fixed by #8"]
    assert extract_details(thread).pull_requests == (
        f"{service.url}/acme/tvm/pull/8",
        pull["html_url"],
    )


def test_an_issue_list_keeps_its_filters_and_leaves_out_pull_requests(service, fetch):
    address = f'{service.url}/acme/tvm/issues?q=is:closed+label:"type:+bug"'
    bug = {"labels": [{"name": "type: bug"}]}
    entries = [{"number": 1, **bug}, {"number": 2, "pull_request": {"url": "x"}, **bug}]
    service.routes["/api/v3/repos/acme/tvm/issues"] = (200, {"Link": '</p2>; rel="next"'}, entries)
    listing = remote.fetch_listing(fetch, address, remote.first_page(address))
    assert listing.addresses == (f"{service.url}/acme/tvm/issues/1",)
    assert listing.next_page == f"{service.url}/p2"
    assert "state=closed&labels=type%3A+bug" in service.requests[0][0]


def test_githubs_own_addresses_lead_to_its_api(settings):
    settings.IMPORT_HOSTS = ["github.com"]
    page = remote.first_page("https://github.com/apache/tvm/issues")
    assert page == "https://api.github.com/repos/apache/tvm/issues?state=all&per_page=100"


def listed(fetch, address):
    page, addresses = remote.first_page(address), []
    while page:
        listing = remote.fetch_listing(fetch, address, page)
        page, addresses = listing.next_page, [*addresses, *listing.addresses]
    return addresses


def test_a_transferred_issue_has_its_comments_at_its_new_address(service, fetch):
    moved = "/api/v3/repositories/55/issues/20"
    service.routes |= {
        "/api/v3/repos/acme/tvm/issues/4": (301, {"Location": service.url + moved}, {}),
        moved: {"number": 20, "html_url": f"{service.url}/acme/ffi/issues/20", "body": "Fails"},
        f"{moved}/comments": [{"body": "Upgrade"}],
    }
    thread = remote.fetch_thread(fetch, f"{service.url}/acme/tvm/issues/4")
    assert (thread.url, thread.text) == (f"{service.url}/acme/ffi/issues/20", "Fails\n\nUpgrade")


@pytest.mark.parametrize(
    ("search", "numbers"),
    [
        ("issues?q=label:a,b", [1, 2, 4]),
        ('issues?q=label:"a","B"', [1, 2, 4]),
        ("issues?q=label:a+label:b", [4]),
        ('issues?q=label:"c,+d"', [5]),
        ("issues?q=is:issue+-label:a,b", [5]),
        ("issues?q=-is:closed", [1, 4]),
        ("issues?q=-state:open+label:a,b+sort:updated-desc", [2]),
        ("labels/a", [1, 4]),
    ],
)
def test_a_search_lists_what_it_lists_on_github(service, fetch, search, numbers):
    tracker = Tracker(service)
    tracker.add(1, labels=["a"])
    tracker.add(2, labels=["b"], state="closed")
    tracker.add(4, labels=["a", "b"])
    tracker.add(5, labels=["c, d"], state="closed")
    found = sorted(listed(fetch, f"{tracker.url}/{search}"))
    assert found == [f"{tracker.url}/issues/{number}" for number in numbers]


@pytest.mark.parametrize(
    "search",
    ["segfault", "is:pr", "no:label", "label:a+OR+label:b", "is:open+is:closed", "-author:x"],
)
def test_a_search_that_cannot_be_applied_is_refused(service, search):
    with pytest.raises(ImportProblem, match="cannot be applied"):
        remote.first_page(f"{service.url}/acme/tvm/issues?q={search}")


@pytest.mark.parametrize("root", ["", "/forum"])
@pytest.mark.parametrize(
    ("path", "route"),
    [
        ("/latest", "/latest.json"),
        ("/tag/onnx", "/tag/onnx.json"),
        ("/tags/onnx", "/tag/onnx.json"),
        ("/tags/c/help/5/onnx", "/tags/c/help/5/onnx.json"),
        ("/tags/intersection/onnx/cuda", "/tags/intersection/onnx/cuda.json"),
        ("/c/help/5/l/latest", "/c/help/5/l/latest.json"),
    ],
)
def test_each_list_of_a_forum_gives_its_topics(service, fetch, root, path, route):
    pages = [{"topics": [{"id": 1}], "more_topics_url": "/x?page=1"}, {"topics": [{"id": 2}]}]
    service.routes[root + route] = lambda query: {"topic_list": pages[int(query["page"][0])]}
    forum = service.url + root
    assert listed(fetch, forum + path) == [f"{forum}/t/1", f"{forum}/t/2"]


@pytest.mark.parametrize(
    ("page", "cause"), [(FORUM_PAGE, "no topic"), (ARCHIVE_PAGE, "no message")]
)
def test_a_services_other_pages_are_refused_and_not_read_as_a_post(service, fetch, page, cause):
    service.routes["/search"] = page
    with pytest.raises(ImportProblem, match=cause):
        remote.fetch_thread(fetch, f"{service.url}/search?q=error")


@pytest.mark.parametrize(
    ("path", "asked"),
    [
        (f"/thread/{'a1' * 16}", {"id": ["a1" * 16]}),
        (f"/thread.html/r{'a1' * 32}%40%3Cdev.acme.org%3E", {"id": [f"r{'a1' * 32}@<dev.acme.org>"]}),
        (
            "/thread/%3CAb+c%2Fd@mail.example%3E?%3Cdev.acme.org%3E",
            {"id": ["<Ab+c/d@mail.example>"], "listid": ["<dev.acme.org>"]},
        ),
        ("/thread.html/Z-----10vkhsvlr", {"id": ["000000024fffffffff"]}),
    ],
)  # fmt: skip
def test_an_archived_message_is_fetched_as_raw_mail(service, fetch, path, asked):
    raw = f"From: a@example.org\nSubject: [dev] It fails\n\n{log()}".encode()
    service.routes["/api/source.lua"] = lambda query: raw if query == asked else (404, {}, b"")
    thread = remote.fetch_thread(fetch, service.url + path)
    assert (thread.title, thread.text) == ("It fails", log())
    assert public_link(thread.url) == service.url + path
