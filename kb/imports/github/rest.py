"""GitHub issues, from the REST API."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import TypeVar

import httpx
from django.conf import settings
from pydantic import AwareDatetime, BaseModel

from kb.imports.fetching import Fetcher
from kb.imports.github.search import IssueFilter, read_search
from kb.imports.threads import Forbidden, Listing, Missing, Post, Thread

_REPOSITORY = r"(?P<api>(?:/api/v3)?/repos)?/(?P<repository>[\w.-]+/[\w.-]+)"
ISSUE = re.compile(rf"{_REPOSITORY}/(?:issues|pull)/(?P<number>\d{{1,12}})(?:/\w*)?")
ISSUES = re.compile(rf"{_REPOSITORY}/(?:issues/?|labels/(?P<label>.+))")
REPOSITORY = re.compile(rf"{_REPOSITORY}/?")
_MOST_PAGES = 5

T = TypeVar("T")


class _User(BaseModel):
    login: str = ""
    type: str = "User"


class _Comment(BaseModel):
    html_url: str = ""
    body: str | None = None
    user: _User | None = None

    @property
    def is_from_bot(self) -> bool:
        return self.user is not None and self.user.type == "Bot"

    def as_post(self) -> Post:
        return Post(self.body or "", self.user.login if self.user else "", self.html_url)


class _Label(BaseModel):
    name: str = ""


class _Pull(BaseModel):
    merged_at: AwareDatetime | None = None


class Issue(_Comment):
    number: int
    title: str = ""
    comments: int = 1
    labels: list[_Label | str] = []
    pull_request: _Pull | None = None
    state: str = "open"
    state_reason: str | None = None
    created_at: AwareDatetime | None = None
    updated_at: AwareDatetime | None = None
    closed_at: AwareDatetime | None = None

    @property
    def is_completed(self) -> bool:
        return self.state == "closed" and self.state_reason in (None, "completed")

    @property
    def merged_at(self) -> datetime | None:
        return self.pull_request.merged_at if self.pull_request else None

    def as_thread(self, comments: Iterable[Post]) -> Thread:
        posts = (self.as_post(), *comments)
        return Thread(self.title, self.html_url, posts, tuple(post.author for post in posts))

    def is_listed_by(self, search: IssueFilter) -> bool:
        names = (label if isinstance(label, str) else label.name for label in self.labels)
        return self.pull_request is None and search.admits(names)


class _Origin(BaseModel):
    issue: Issue | None = None


class Event(_Comment):
    """One item of an issue's timeline, which holds the comments too."""

    event: str | None = None
    commit_id: str | None = None
    commit_url: str | None = None
    source: _Origin | None = None
    closer: str = ""
    """The link to the change that closed the issue. Only GraphQL gives it."""


def fetch_issue(fetch: Fetcher, url: httpx.URL, where: re.Match[str]) -> Thread:
    """An issue with its comments, and the pull requests that mention it."""
    reply = fetch.json(f"{issues_api(url, where)}/{where['number']}", Issue)
    # A transferred issue redirects to its new address, but its comments do not.
    issue, address = reply.body, str(reply.url.copy_with(query=None))
    comments = _all_pages(fetch, f"{address}/comments", list[_Comment]) if issue.comments else ()
    thread = issue.as_thread([each.as_post() for each in comments if not each.is_from_bot])
    links: tuple[str, ...] = ()
    with suppress(Missing, Forbidden):
        links = tuple(pull.html_url for pull in pulls_in(fetch_timeline(fetch, address)))
    page = issue.html_url or str(url.copy_with(query=None, fragment=None))
    return replace(thread, url=page, links=links)


def search_of(url: httpx.URL, where: re.Match[str]) -> IssueFilter:
    return read_search(url, where.groupdict().get("label") or "")


def first_page(url: httpx.URL, where: re.Match[str]) -> str:
    """The API's address for an issue list on the site."""
    parameters = search_of(url, where).parameters | {"per_page": "100"}
    return str(httpx.URL(issues_api(url, where), params=parameters))


def list_issues(fetch: Fetcher, url: httpx.URL, where: re.Match[str], page: str) -> Listing:
    reply = fetch.json(page, list[Issue])
    path = f"{where['api'] or ''}/{where['repository']}/issues"
    stem, search = url.copy_with(path=path, query=None, fragment=None), search_of(url, where)
    numbers = (issue.number for issue in reply.body if issue.is_listed_by(search))
    return Listing(tuple(f"{stem}/{number}" for number in numbers), reply.next_page)


def issues_api(url: httpx.URL, where: re.Match[str]) -> str:
    if url.host in ("github.com", "www.github.com"):
        return f"{settings.GITHUB_API}/repos/{where['repository']}/issues"
    prefix = where["api"] or "/api/v3/repos"  # Where GitHub Enterprise Server has it.
    return f"{url.scheme}://{url.netloc.decode()}{prefix}/{where['repository']}/issues"


def fetch_timeline(fetch: Fetcher, address: str) -> list[Event]:
    return list(_all_pages(fetch, f"{address}/timeline", list[Event]))


def pulls_in(events: Iterable[Event]) -> list[Issue]:
    sources = (event.source.issue for event in events if event.source)
    return [issue for issue in sources if issue and issue.pull_request is not None]


def comments_in(events: Iterable[Event]) -> list[Post]:
    return [each.as_post() for each in events if each.event == "commented" and not each.is_from_bot]


def _all_pages(fetch: Fetcher, address: str, shape: type[list[T]]) -> Iterator[T]:
    address += "?per_page=100"
    for _ in range(_MOST_PAGES):
        reply = fetch.json(address, shape)
        yield from reply.body
        if reply.next_page in ("", address):
            return
        address = reply.next_page
