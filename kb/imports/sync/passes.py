"""One pass over a source's changed threads. Its place is saved after each thread."""

import datetime
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import pglock
from django.utils import timezone

from kb.imports.fetching import Fetcher
from kb.imports.models import Tracker
from kb.imports.sync.records import SyncedReport
from kb.imports.sync.sources import Issues, Topics, source_at
from kb.imports.threads import ImportProblem, Missing, RateLimited
from kb.reports.storing import store_synced

EVERY = datetime.timedelta(hours=1)
NO_TOKEN = (
    "Without a token, GitHub allows 60 requests an hour. Set TVMKB_GITHUB_TOKEN to sync far faster."
)
_LATER = "left for later"
_MOST_FAILED_RETRIES = 5
_REMEMBERED = 200
_LONGEST_STEP = 90
"""Seconds. A longer gap between two threads was a pause or a restart, and is not work."""
_SETTLED = datetime.timedelta(minutes=1)
"""The next pass rereads this last period, since a thread can still get a timestamp in it."""


def sync(
    tracker: Tracker,
    fetch: Fetcher,
    counts: Counter[str],
    seconds: float = 1e9,
    after_each: Callable[[Tracker], None] = lambda _: None,
) -> bool:
    """Read what is new, adding to ``counts``. False if time ran out first.

    Raises RateLimited or ImportProblem. The next call goes on where this one ended.
    """
    deadline = time.monotonic() + seconds
    with _locked(tracker):
        if (wait := (tracker.paused_until - timezone.now()).total_seconds()) > 0:
            raise RateLimited(wait)
        row = Tracker.objects.filter(pk=tracker.pk)
        try:
            for results in _pass(tracker, source_at(tracker.address), fetch):
                counts.update(results)
                _save(tracker, fetch)
                after_each(tracker)
                if time.monotonic() > deadline:
                    return False
        except RateLimited as limit:
            until = timezone.now() + datetime.timedelta(seconds=limit.seconds)
            row.update(paused_until=until, due=until)
            raise
        except ImportProblem as problem:
            row.update(error=str(problem), error_at=timezone.now(), due=timezone.now() + EVERY)
            raise
        tracker.finished, tracker.due = timezone.now(), timezone.now() + EVERY
        tracker.save()
    if count := len(tracker.unread):
        raise ImportProblem(
            f"Threads that could not be read, and will be tried again: {count}. {tracker.error}"
        )
    return True


def tracker_at(address: str) -> Tracker:
    """The tracker for an address. Raises ImportProblem unless it is a list that we may fetch."""
    return Tracker.objects.get_or_create(address=str(source_at(address).url))[0]


@contextmanager
def _locked(tracker: Tracker) -> Iterator[None]:
    # Not pglock's own `with`: inside a transaction, that would undo the progress at a rate limit.
    lock = pglock.advisory(f"sync {tracker.address}", timeout=0)
    if not lock.acquire():
        raise ImportProblem("Another process is syncing it.")
    try:
        tracker.refresh_from_db()
        yield
    finally:
        lock.release()


def _save(tracker: Tracker, fetch: Fetcher) -> None:
    """Save the progress.

    A step counts as its own time, or as its share of the service's hourly limit if that is more.
    """
    now = timezone.now()
    took = min((now - tracker.active).total_seconds(), _LONGEST_STEP) if tracker.active else 0
    tracker.seconds += max(took, fetch.take_cost())
    tracker.active = now
    tracker.save()


def _pass(tracker: Tracker, source: Issues | Topics, fetch: Fetcher) -> Iterator[Counter[str]]:
    """Store each changed thread, then those that earlier passes could not read.

    It yields after each thread and each page, so that the caller can save the place or stop.
    A thread that changes meanwhile moves to the top of the list, for the next pass.
    """
    earlier = list(tracker.unread)
    while True:
        page = source.page(fetch, tracker.page, tracker.since)
        if not tracker.listed:
            newest = max(filter(None, (e.changed for e in page.entries)), default=tracker.since)
            tracker.newest = newest and min(newest, timezone.now() - _SETTLED)
            tracker.total, tracker.seconds, tracker.active = page.total, 0, timezone.now()
        for entry in page.entries:
            if entry.number not in tracker.seen:
                tracker.seen = [*tracker.seen[-_REMEMBERED:], entry.number]
                tracker.listed, tracker.reached = tracker.listed + 1, entry.changed
                if entry.read:
                    earlier = [one for one in earlier if one["address"] != entry.thread["address"]]
                    yield _store(tracker, entry.thread, entry.read)
        tracker.page = page.following
        if not page.following:
            break
        yield Counter()
    tracker.since, tracker.seen, tracker.listed = tracker.newest, [], 0
    tracker.save()
    failures = 0
    for thread in earlier:
        yield (results := _store(tracker, thread, partial(source.read_again, fetch, thread)))
        if (failures := failures + results[_LATER]) == _MOST_FAILED_RETRIES:
            break  # Those that failed are now last, so the next pass tries others.
    yield from source.finish(fetch)


def _store(
    tracker: Tracker, thread: dict[str, Any], read: Callable[[], SyncedReport | None]
) -> Counter[str]:
    """Store one thread. Its failure does not stop the other threads."""
    others = [each for each in tracker.unread if each["address"] != thread["address"]]
    try:
        report = read()
    except Missing:
        report = None
    except ImportProblem as problem:
        tracker.unread = [*others, thread]
        tracker.error, tracker.error_at = f"{thread['address']}: {problem}", timezone.now()
        return Counter([_LATER])
    tracker.unread = others
    if report is None:
        return Counter(["without an error"])
    return store_synced(report.record, report.quotation)
