import os
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from io import StringIO
from types import SimpleNamespace

import pglock
import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.utils import timezone

from kb.imports import fetching, tasks
from kb.imports.models import Tracker as Progress
from kb.imports.sync import passes, progress
from kb.imports.threads import ImportProblem
from kb.reports.models import Report
from kb.reports.storing import exportable
from matcher.source.repository import Repository
from tests import factories
from tests.kb.imports.threads import log, question
from tests.kb.imports.trackers import Forum, Tracker, stamp
from tests.kb.origins import invented

pytestmark = pytest.mark.django_db


def sync(*arguments):
    printed = StringIO()
    call_command("reports", "sync", *arguments, stdout=printed, stderr=printed)
    return printed.getvalue()


def states():
    return {
        int(url.rpartition("/")[2]): state
        for url, state in Report.objects.values_list("url", "state")
    }


def merged(tracker, number, at):
    pull = {
        "number": number,
        "html_url": f"{tracker.url}/pull/{number}",
        "pull_request": {"merged_at": stamp(at)},
    }
    return [{"event": "cross-referenced", "source": {"issue": pull}}]


def comment(text, by="helper"):
    link = f"https://example.org/issues/1#issuecomment-{len(text)}"
    return {"event": "commented", "body": text, "user": {"login": by}, "html_url": link}


@pytest.fixture(params=["REST", "GraphQL"])
def either_api(request, settings):
    settings.GITHUB_TOKEN = "a-token" * (request.param == "GraphQL")


def test_an_issues_state_and_fix_come_from_the_services_fields(service, either_api):
    tracker = Tracker(service)
    tracker.add(1)
    tracker.add(2, state="closed", timeline=merged(tracker, 90, at=499))
    tracker.add(4, state="closed", timeline=merged(tracker, 91, at=100))
    tracker.add(5, state="closed", state_reason="not_planned", timeline=merged(tracker, 92, at=499))
    tracker.add(6, body="Please add a tutorial.")
    tracker.add(8, pull_request={})
    assert "4 added, 1 without an error" in sync(tracker.url)
    assert states() == {1: "open", 2: "fixed", 4: "closed", 5: "closed"}
    fixed = Report.objects.get(state="fixed")
    assert (fixed.fix_url, fixed.reviewed, fixed.year) == (f"{tracker.url}/pull/90", False, 2024)
    assert not fixed.resolution


def test_a_second_sync_reads_only_what_changed(service, either_api):
    tracker = Tracker(service)
    for number in (1, 2, 4, 5, 6):
        tracker.add(number)
    sync(f"{tracker.url}/issues?q=is:open")
    service.requests.clear()
    assert "nothing new" in sync(f"{tracker.url}/issues?q=is:open")
    assert len(service.requests) == 1
    tracker.add(2, state="closed")
    assert "1 updated." in sync(f"{tracker.url}/issues?q=is:open")
    assert states()[2] == "closed"


def test_no_issue_is_skipped_when_one_changes_meanwhile_or_many_share_a_time(
    service, fetch, either_api
):
    tracker = Tracker(service)
    tracker.add(1)
    for number in (2, 4, 5, 6, 8):
        tracker.add(number, updated_at=stamp(1500))
    place = passes.tracker_at(tracker.url)
    assert not passes.sync(place, fetch, Counter(), seconds=0)
    tracker.add(1, state="closed")
    assert passes.sync(place, fetch, Counter())
    assert states() == {1: "closed"} | dict.fromkeys((2, 4, 5, 6, 8), "open")


def test_a_rate_limit_keeps_what_was_read_and_is_waited_out(service):
    tracker = Tracker(service)
    tracker.add(2, state="closed")
    tracker.add(1)
    service.first[f"{tracker.API}/2/timeline"].append((429, {"Retry-After": 3000}, b""))
    printed = StringIO()
    for _ in range(2):
        with pytest.raises(CommandError, match="run it again"):
            call_command("reports", "sync", tracker.url, stdout=printed, stderr=printed)
    assert (states(), len(service.requests)) == ({1: "open"}, 3)
    for advice in ("TVMKB_GITHUB_TOKEN", "--wait", "Read 1 of about 2"):
        assert advice in printed.getvalue()
    Progress.objects.update(paused_until=timezone.now())
    sync(tracker.url)
    assert states() == {1: "open", 2: "closed"}


def test_a_forum_is_read_back_to_the_last_sync_and_late_answers_are_noticed(service):
    forum = Forum(service)
    forum.add(1, day=1, pinned=True)
    for number, day in ((2, 2), (4, 4), (5, 5), (6, 6), (8, 100), (9, 101)):
        forum.add(number, day)
    sync(forum.url)
    assert states() == dict.fromkeys((1, 2, 4, 5, 6, 8, 9), "unknown")
    forum.add(8, day=100, answer=1)
    forum.add(10, day=102, closed=True)
    service.requests.clear()
    assert "1 added, 1 updated" in sync(forum.url)
    assert (states()[8], states()[10]) == ("answered", "closed")
    assert (service.count("/latest.json"), service.count("/t/9.json")) == (3, 0)


def test_the_worker_syncs_its_sources_when_they_are_due(service, settings):
    tracker = Tracker(service)
    tracker.add(1)
    settings.REPORT_SOURCES = [f"{service.url}/no/such/list", tracker.url]
    tasks.sync_reports(0)
    tracker.add(2)
    tasks.sync_reports(0)
    assert states() == {1: "open"}
    Progress.objects.update(due=timezone.now())
    tasks.sync_reports(0)
    assert states() == {1: "open", 2: "open"}


def test_a_source_is_synced_by_one_process_at_a_time(service, fetch):
    place = passes.tracker_at(Tracker(service).url)

    def sync_on_another_connection():
        with closing(connection), pytest.raises(ImportProblem, match="Another process"):
            passes.sync(place, fetch, Counter())

    with pglock.advisory(f"sync {place.address}"), ThreadPoolExecutor(1) as thread:
        thread.submit(sync_on_another_connection).result()
    assert service.requests == [] and passes.sync(place, fetch, Counter())


def test_a_host_that_is_not_allowed_is_not_asked(service, other_service):
    with pytest.raises(CommandError):
        sync(f"{other_service.url}/acme/tvm")
    assert other_service.requests == []


def test_a_fix_is_dated_by_the_first_tag_that_holds_it(tmp_path):
    clone = Repository(invented.build(tmp_path / "tvm").path)
    assert clone.first_release_with("https://github.com/apache/tvm/pull/21") == "0.3"
    assert clone.first_release_with("https://github.com/apache/tvm/pull/2100") == ""


@pytest.mark.parametrize("status", [401, 403, 500])
def test_a_thread_that_cannot_be_read_blocks_no_other_and_is_read_later(service, status):
    forum, tracker = Forum(service), Tracker(service)
    for number in (1, 2, 4):
        forum.add(number, day=100 * number)
    tracker.add(5, state="closed", timeline=merged(tracker, 90, at=499))
    tracker.add(6)
    refusing = ("/t/2.json", f"{tracker.API}/5/timeline")
    routes = dict(service.routes)
    service.routes |= dict.fromkeys(refusing, (status, {}, b"{}"))
    for _ in range(2):
        with pytest.raises(CommandError, match="not complete"):
            sync(forum.url, tracker.url)
    assert set(states()) == {1, 4, 6}
    service.routes = routes
    sync(forum.url, tracker.url)
    assert (states()[2], states()[5]) == ("unknown", "fixed")


def test_the_accepted_answer_is_quoted_without_names_and_never_exported(service, client):
    forum = Forum(service)
    answer = "@reporter Set <b>size</b> to `6` in /home/alice/a.py, or ask bob@example.org. "
    forum.add(1, 1, [question(), *["Let me look."] * 23, answer + "More words. " * 50], answer=25)
    sync(forum.url)
    report = Report.objects.get()
    assert report.quotation.startswith("Set <b>size</b> to `6`") and len(report.quotation) <= 400
    assert report.quotation_url == f"{forum.url}/t/a-topic/1/25"
    assert not any(name in report.quotation for name in ("reporter", "alice", "bob"))
    assert "Set &lt;b&gt;size&lt;/b&gt; to <code>6</code>" in client.post("/", {"log": log()}).text
    assert "More words" not in str(list(exportable(True)))


def test_a_title_that_is_marked_solved_later_is_noticed(service):
    forum, texts = Forum(service), [question(), "Build it again with LLVM on."]
    forum.add(1, 1, texts)
    sync(forum.url)
    assert (states(), Report.objects.get().quotation) == ({1: "unknown"}, "")
    forum.add(1, 1, texts, title="[SOLVED] It cannot fold")
    sync(forum.url)
    assert (states(), Report.objects.get().quotation) == ({1: "answered"}, texts[1])


def test_a_comment_names_the_fix_only_if_it_was_merged_and_nobody_objects(service, either_api):
    tracker = Tracker(service)
    service.routes[f"{tracker.API}/90"] = merged(tracker, 90, at=100)[0]["source"]["issue"]
    service.routes[f"{tracker.API}/91"] = {"number": 91, "pull_request": {"merged_at": None}}
    threads = {
        1: [comment("This was fixed by #90.")],
        2: [comment(f"{tracker.url}/pull/90 should fix it")],
        4: [comment("Fixed in #91")],
        5: [comment("Was this fixed by #90?"), comment("It may come from #90.")],
        6: [comment("Fixed by #90."), comment("I still get it on main.", "reporter")],
        8: [comment("Use a size of 6."), comment("Thanks, that fixed it!", "reporter")],
    }
    for number, timeline in threads.items():
        tracker.add(number, timeline=timeline)
    sync(tracker.url)
    assert states() == {1: "fixed", 2: "fixed", 4: "open", 5: "open", 6: "open", 8: "answered"}
    assert {r.fix_url for r in Report.objects.filter(state="fixed")} == {f"{tracker.url}/pull/90"}
    assert Report.objects.get(state="answered").quotation == "Use a size of 6."


def test_a_fix_gets_its_release_when_one_holds_it(service, settings, tmp_path):
    tracker, api = Tracker(service), Tracker.API.removesuffix("/issues")
    settings.TVM_REPOSITORY, settings.TVM_CLONE_DIR = tracker.url, tmp_path / "clone"
    tracker.add(1, state="closed", timeline=merged(tracker, 90, at=499))
    service.routes[f"{api}/pulls/90"] = {"merge_commit_sha": "abc", "merged_at": stamp(499)}
    releases = service.routes[f"{api}/releases"] = []

    def release(tag, at, status):
        releases.insert(0, {"tag_name": tag, "published_at": stamp(at)})
        service.routes[f"{api}/compare/{tag}...abc"] = {"status": status}
        sync(tracker.url)
        return Report.objects.get().fixed_in

    assert release("v0.20.0", 600, "diverged") == ""
    assert release("v0.21.0.rc0", 700, "behind") == ""
    assert service.count(f"{api}/pulls/90") == 1
    assert release("v0.21.0", 800, "behind") == "0.21"
    tracker.add(1, state="closed", timeline=merged(tracker, 90, at=499))
    assert release("v0.22.0", 900, "behind") == "0.21"


def test_a_token_reads_a_page_and_its_comments_in_one_request(service, settings):
    settings.GITHUB_TOKEN, tracker = "a-token", Tracker(service)
    tracker.add(1, ["bug", "relax"], state="closed", timeline=merged(tracker, 90, at=499))
    tracker.add(2, ["bug"])
    address = f"{tracker.url}/issues?labels=bug,relax"
    limited = {"errors": [{"type": "RATE_LIMITED", "message": "API rate limit exceeded"}]}
    service.first["/api/graphql"].append(limited)
    with pytest.raises(CommandError):
        sync(address)
    assert Progress.objects.get().paused_until > timezone.now()
    Progress.objects.update(paused_until=timezone.now())
    sync(address)
    assert states() == {1: "fixed"}
    assert [path for path, _ in service.requests] == ["/api/graphql"] * 2


def test_the_time_left_counts_the_hourly_limit(service, fetch):
    tracker = Tracker(service)
    tracker.add(601, comments=0)
    service.first[tracker.API].append((200, {"X-RateLimit-Limit": 1}, [tracker.issues[601]]))
    passes.sync(place := passes.tracker_at(tracker.url), fetch, Counter(), seconds=0)
    said = "Read 1 of about 601, back to 2024-05-02. About 3 weeks, 4 days left."
    assert progress.describe_progress(place) == said


def test_requests_stay_under_a_forums_limits(service, monkeypatch):
    """By a clock that only sleeping moves, so that the requests come as fast as they can."""
    monkeypatch.undo()
    now, times = [0.0], []
    clock = SimpleNamespace(monotonic=lambda: now[-1], sleep=lambda s: now.append(now[-1] + s))
    monkeypatch.setattr(fetching, "time", clock)
    monkeypatch.setattr(fetching, "_next_turn", {})
    service.routes["/t/1.json"] = lambda _: times.append(now[-1]) or {}
    for _ in range(2):
        with fetching.fetcher() as fetch:
            for _ in range(105):
                fetch.page(f"{service.url}/t/1.json")
    for most, seconds in ((50, 10), (200, 60)):
        assert min(b - a for a, b in zip(times, times[most:], strict=False)) > seconds


def test_a_curator_sees_each_sources_state_and_last_error(service, settings, client):
    forum, tracker = Forum(service), Tracker(service)
    forum.add(1, day=1)
    service.routes[tracker.API] = (500, {}, b"")
    settings.REPORT_SOURCES = [forum.url, tracker.url, f"{service.url}/no/such/list"]
    tasks.sync_reports(0)
    client.force_login(factories.user("curator"))
    page = client.get("/curate/import/sources/")
    assert [each.state for each in page.context["statuses"]] == ["synced", "failed", "refused"]
    assert "it answered with status 500" in page.text and "TVMKB_GITHUB_TOKEN" in page.text


def test_following_tvm_adds_its_two_sources_and_allows_their_hosts(service):
    given = {"TVMKB_TVM_REPOSITORY": f"{service.url}/a/b.git", "TVMKB_TVM_FORUM": service.url}
    code = "from kb.site.settings import *; print(*REPORT_SOURCES, *set(IMPORT_HOSTS))"
    environment = os.environ | given | {"TVMKB_FOLLOW_TVM": "on"}
    printed = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
    assert printed.split() == [f"{service.url}/a/b", service.url, service.host]
