"""The progress of each source's sync, as text and on the curators' page."""

import datetime
from dataclasses import dataclass

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.utils.timesince import timeuntil
from django.views.decorators.http import require_safe

from kb.accounts.access import requires
from kb.imports.models import Tracker
from kb.imports.sync.passes import NO_TOKEN
from kb.imports.sync.sources import source_at
from kb.imports.threads import ImportProblem

_STALLED_AFTER = datetime.timedelta(minutes=10)


@dataclass(frozen=True)
class SourceStatus:
    tracker: Tracker
    is_followed: bool
    """False if only the command has synced it."""
    state: str
    progress: str
    advice: str

    @property
    def wait(self) -> str:
        return duration((self.tracker.due - timezone.now()).total_seconds())


def describe_progress(tracker: Tracker) -> str:
    """How far an unfinished pass has got, and the time that the rest needs at the rate so far."""
    if not tracker.listed:
        return ""
    left = (tracker.total or 0) - tracker.listed
    said = f"Read {tracker.listed:,}" + (f" of about {tracker.total:,}" if left > 0 else "")
    said += f", back to {tracker.reached:%Y-%m-%d}." if tracker.reached else "."
    if left > 0:
        said += f" About {duration(tracker.seconds / tracker.listed * left)} left."
    return said


def duration(seconds: float) -> str:
    now = timezone.now()
    end = now + datetime.timedelta(seconds=max(seconds, 60))
    return timeuntil(end, now).replace("\xa0", " ")


@require_safe
@requires("curate")
def sources_page(request: HttpRequest) -> HttpResponse:
    followed = [_canonical(address) for address in settings.REPORT_SOURCES]
    trackers = {address: Tracker(address=address) for address in followed}
    trackers |= {tracker.address: tracker for tracker in Tracker.objects.order_by("address")}
    statuses = [_status(tracker, address in followed) for address, tracker in trackers.items()]
    return render(request, "imports/sources.html", {"statuses": statuses})


def _canonical(address: str) -> str:
    try:
        return str(source_at(address).url)
    except ImportProblem:
        return address


def _status(tracker: Tracker, is_followed: bool) -> SourceStatus:
    now = timezone.now()
    try:
        advice = NO_TOKEN if source_at(tracker.address).lacks_token else ""
    except ImportProblem as problem:
        return SourceStatus(tracker, is_followed, "refused", "", str(problem))
    last_work = max(filter(None, (tracker.active, tracker.finished)), default=None)
    is_idle = not last_work or now - last_work > _STALLED_AFTER
    if tracker.pk and tracker.paused_until > now:
        state = "rate limited"
    elif tracker.error_at and (not last_work or tracker.error_at > last_work):
        state = "failed"
    elif is_followed and is_idle and now - tracker.due > _STALLED_AFTER:
        state, advice = "overdue", "No worker has taken its turn. Is one running?"
    elif tracker.listed or (last_work and last_work != tracker.finished):
        state = "stopped" if is_idle else "reading"
    elif tracker.unread:
        state = "synced in part"
    else:
        state = "synced" if tracker.finished else "not started"
    return SourceStatus(tracker, is_followed, state, describe_progress(tracker), advice)
