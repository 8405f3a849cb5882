"""Tell from an address which service it is, and fetch from there."""

import re
from dataclasses import replace

import httpx

from kb.imports import discourse, ponymail
from kb.imports.fetching import Fetcher, allowed_url
from kb.imports.github import rest as github
from kb.imports.saved import read_saved
from kb.imports.threads import ImportProblem, Listing, Thread

_FORUM_PAGE = re.compile(rb'<meta name="generator" content="Discourse\b')
_ARCHIVE_PAGE = re.compile(rb"<script [^<>]{0,200}\bponymail\.js")


def first_page(address: str) -> str:
    """Where to start a list of topics or issues; empty for a single thread."""
    url = allowed_url(address)
    if where := github.ISSUES.fullmatch(url.path):
        return github.first_page(url, where)
    if github.ISSUE.fullmatch(url.path) or discourse.TOPIC.fullmatch(url.path):
        return ""
    return str(url) if discourse.TOPICS.fullmatch(url.path) else ""


def fetch_listing(fetch: Fetcher, address: str, page: str) -> Listing:
    """One page of the list at ``address``."""
    url = allowed_url(address)
    if where := github.ISSUES.fullmatch(url.path):
        return github.list_issues(fetch, url, where, page)
    return discourse.list_topics(fetch, httpx.URL(page))


def fetch_thread(fetch: Fetcher, address: str) -> Thread:
    url = allowed_url(address)
    if thread := _from_api(fetch, url):
        return thread
    reply = fetch.page(str(ponymail.source_of(url) or url))
    if thread := _from_api(fetch, reply.url):  # A short link, such as a forum's /p/ID.
        return thread
    if _FORUM_PAGE.search(reply.body, 0, 20_000):
        raise ImportProblem("This forum page is no topic. Give a topic, category, tag or /latest.")
    if _ARCHIVE_PAGE.search(reply.body, 0, 100_000):
        raise ImportProblem("This page of the archive holds no message. Give a message's link.")
    first, *others = read_saved(reply.body)
    if others:
        raise ImportProblem("This mailbox holds several threads. Save it and import the file.")
    return replace(first, url=first.url or str(url))


def _from_api(fetch: Fetcher, url: httpx.URL) -> Thread | None:
    if where := github.ISSUE.fullmatch(url.path):
        return github.fetch_issue(fetch, url, where)
    if where := discourse.TOPIC.fullmatch(url.path):
        return discourse.fetch_topic(fetch, url, where)
    return None
