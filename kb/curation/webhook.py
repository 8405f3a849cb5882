"""Notifications for the team's chat. Slack and Mattermost both accept these messages."""

from typing import Any

from django.conf import settings
from django.core.cache import cache
from django.urls import reverse

from kb.cases.models import Revision
from kb.cases.naming import shortened
from kb.curation.tasks import notify
from kb.pastes.models import Paste

State = Revision.State
_EVENTS: dict[str, str] = {
    State.PROPOSED: "Proposed",
    State.SENT_BACK: "Sent back",
    State.TURNED_DOWN: "Turned down",
    State.PUBLISHED: "Published",
}
_QUIET_SECONDS = 3600
# The two services escape differently, so characters that make a link or a mention are replaced with
# similar ones.
_LOOK_ALIKES = str.maketrans("`<>&@", "'‹›＆＠")


def announce(revision: Revision) -> None:
    """Queue a message on a revision's new state. It commits with the caller's transaction."""
    if not settings.WEBHOOK_URL or revision.state not in _EVENTS:
        return
    by = f" by {_quoted(revision.author.username)}" if revision.author else ""
    is_public = revision.state == State.PUBLISHED
    path = revision.case.get_absolute_url() if is_public else reverse("edit", args=[revision.pk])
    notify.defer(text=f"{_EVENTS[revision.state]}: {_quoted(revision.title)}{by}{_link(path)}")


def on_paste_saved(instance: Paste, **_: Any) -> None:
    """Notify the chat of a sent-in error.

    Only curators may read one, so the message has neither its text nor its link.
    """
    is_news = settings.WEBHOOK_URL and instance.sent_in
    if is_news and cache.add("webhook-sent-in", True, _QUIET_SECONDS):
        notify.defer(text=f"An error was sent in.{_link(reverse('dashboard') + '#sent-in')}")


def _quoted(text: str) -> str:
    return f"`{shortened(' '.join(text.split()), 200).translate(_LOOK_ALIKES)}`"


def _link(path: str) -> str:
    return f" <{settings.SITE_URL}{path}|Open it>" if settings.SITE_URL else ""
