"""The lists that a sync reads, the most recently changed thread first."""

import datetime
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import httpx

from kb.imports import discourse
from kb.imports.fetching import Fetcher, allowed_url, takes_token
from kb.imports.github import fixes, graphql, releases, rest
from kb.imports.remedies import SOLVED_TITLE
from kb.imports.sync.records import SyncedReport, opening_record, with_outcome
from kb.imports.threads import ImportProblem, Missing
from kb.reports.lookup import reports_at

_CURSOR = "cursor "


@dataclass(frozen=True)
class ListEntry:
    number: int
    changed: datetime.datetime | None
    """When the thread last changed; None if that does not show its position in the list."""
    thread: dict[str, Any]
    """What ``read_again`` needs, as JSON and without personal details."""
    read: Callable[[], SyncedReport | None] | None
    """None if there is nothing new to read."""


@dataclass(frozen=True)
class ListPage:
    entries: list[ListEntry]
    following: str
    total: int | None = None
    """The approximate length of the whole list. Only a first page needs to give it."""


class Issues:
    """A GitHub issue list: by GraphQL if there is a token, else by the REST API."""

    def __init__(self, url: httpx.URL, where: re.Match[str]) -> None:
        self.url, self.api = url, rest.issues_api(url, where)
        self.search = rest.search_of(url, where)
        self.lacks_token = not takes_token(httpx.URL(self.api))

    def page(self, fetch: Fetcher, page: str, since: datetime.datetime | None) -> ListPage:
        if page.startswith(_CURSOR) == self.lacks_token:
            page = ""  # A token was added or removed, and the other API cannot go on from here.
        if self.lacks_token:
            return self._rest_page(fetch, page, since)
        cursor = page.removeprefix(_CURSOR)
        got = graphql.fetch_page(fetch, self.api, self.search.parameters, since, cursor)
        entries = [self._entry(fetch, issue, since, events) for issue, events in got.issues]
        return ListPage(entries, got.cursor and _CURSOR + got.cursor, got.total)

    def read_again(self, fetch: Fetcher, thread: dict[str, Any]) -> SyncedReport | None:
        return self._read(fetch, fetch.json(thread["address"], rest.Issue).body, None)

    def finish(self, fetch: Fetcher) -> Iterator[Counter[str]]:
        return releases.fill_in_releases(fetch, self.url)

    def _rest_page(self, fetch: Fetcher, page: str, since: datetime.datetime | None) -> ListPage:
        # Whatever state the address asks for, we must learn that an open issue has been closed.
        query = self.search.parameters | {"state": "all", "sort": "updated", "direction": "desc"}
        if since:
            query["since"] = since.strftime("%Y-%m-%dT%H:%M:%SZ")
        is_whole = len(query) == 3
        page = page or str(httpx.URL(self.api, params=query | {"per_page": "100"}))
        reply = fetch.json(page, list[rest.Issue])
        issues = reply.body
        # The list gives no count. It holds pull requests too, and they share the issues' numbers.
        total = max((issue.number for issue in issues), default=0) if is_whole else None
        following = reply.next_page if issues and reply.next_page != page else ""
        entries = [self._entry(fetch, issue, since, None) for issue in issues]
        return ListPage(entries, following, total)

    def _entry(
        self,
        fetch: Fetcher,
        issue: rest.Issue,
        since: datetime.datetime | None,
        events: list[rest.Event] | None,
    ) -> ListEntry:
        is_news = not since or not issue.updated_at or issue.updated_at > since
        is_wanted = is_news and issue.is_listed_by(self.search)
        read = partial(self._read, fetch, issue, events) if is_wanted else None
        address = f"{self.api}/{issue.number}"
        return ListEntry(issue.number, issue.updated_at, {"address": address}, read)

    def _read(
        self, fetch: Fetcher, issue: rest.Issue, events: list[rest.Event] | None
    ) -> SyncedReport | None:
        opening = issue.as_thread(rest.comments_in(events or ()))
        if not (record := opening_record(opening, issue.created_at)):
            return None
        address = f"{self.api}/{issue.number}"
        if events is None and (issue.comments or issue.is_completed):
            with suppress(Missing):
                events = rest.fetch_timeline(fetch, address)
        events = events or []
        fix, named_in = fixes.closing_change(issue, events), ""
        if not fix:
            fix, named_in = fixes.named_fix(fetch, issue, events, address)
        thread = issue.as_thread(rest.comments_in(events))
        return with_outcome(
            record, thread, "open" if issue.state == "open" else "closed", fix, named_in
        )


class Topics:
    """A Discourse forum, or a category or tag of one."""

    LATE_ANSWERS = datetime.timedelta(days=30)
    """Accepting an answer does not move a topic up the forum's list, so we look this far back."""
    lacks_token = False

    def __init__(self, url: httpx.URL) -> None:
        self.url = url

    def page(self, fetch: Fetcher, page: str, since: datetime.datetime | None) -> ListPage:
        root, topics, following = discourse.fetch_entries(fetch, httpx.URL(page or self.url))
        entries = []
        for topic in topics:
            fields = topic.model_dump(mode="json", exclude={"title"})
            thread = {"address": f"{root}/t/{topic.id}", "root": root, "topic": fields}
            read = partial(self.read_again, fetch, thread) if _is_news(topic, since, root) else None
            entries.append(
                ListEntry(topic.id, None if topic.pinned else topic.bumped_at, thread, read)
            )
        last = next((entry.changed for entry in reversed(entries) if entry.changed), None)
        is_old = since and last and last < since - self.LATE_ANSWERS
        is_whole = not (page or since) and self.url.path.endswith("/latest")
        total = discourse.count_topics(fetch, root) if is_whole else None
        return ListPage(entries, "" if is_old else following, total)

    def read_again(self, fetch: Fetcher, thread: dict[str, Any]) -> SyncedReport | None:
        entry = discourse.TopicEntry(**thread["topic"])
        topic, link = discourse.fetch_first_posts(fetch, thread["root"], entry.id)
        if not (record := opening_record(discourse.thread_of(topic, link), entry.created_at)):
            return None
        if not {post.post_number for post in topic.posts} & {*topic.accepted_posts()}:
            discourse.fetch_other_posts(fetch, thread["root"], topic)
        # A forum does not say that a question is still open: many are answered but not marked.
        whole = discourse.thread_of(topic, link)
        return with_outcome(record, whole, "closed" if entry.closed else "unknown")

    def finish(self, fetch: Fetcher) -> Iterator[Counter[str]]:
        return iter(())


def source_at(address: str) -> Issues | Topics:
    """The source at an address. Raises ImportProblem unless it is a list that we may fetch."""
    url = allowed_url(address.strip())
    is_topics = discourse.TOPICS.fullmatch(url.path)
    where = rest.ISSUES.fullmatch(url.path)
    if where := where or (None if is_topics else rest.REPOSITORY.fullmatch(url.path)):
        return Issues(url, where)
    if not url.path.strip("/"):
        return Topics(url.copy_with(path="/latest"))
    if not is_topics or re.search(r"/(top|hot)\b[^/]*/?$", url.path):
        raise ImportProblem(
            "Give a repository, an issue list, a forum, or a category or tag of one."
        )
    return Topics(url)


def _is_news(topic: discourse.TopicEntry, since: datetime.datetime | None, root: str) -> bool:
    if since is None or topic.bumped_at is None or topic.bumped_at > since:
        return True
    is_solved = topic.has_accepted_answer or SOLVED_TITLE.search(topic.title)
    held = reports_at(f"{root}/t/{topic.id}") if is_solved else ()
    return any(report.state not in ("answered", "fixed") for report in held)
