"""Fill in the first release that holds each synced fix of TVM."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

import httpx
from django.conf import settings
from pydantic import AwareDatetime, BaseModel

from kb.imports.fetching import Fetcher
from kb.imports.github import rest
from kb.imports.threads import Missing
from kb.reports.models import Report
from kb.reports.storing import store
from matcher.releases import release_name, release_named
from matcher.reports import Record
from matcher.source.repository import Repository, RepositoryError, website_of


class _Release(BaseModel):
    tag_name: str
    published_at: AwareDatetime | None = None


class _Change(BaseModel):
    merge_commit_sha: str | None = None
    merged_at: AwareDatetime | None = None


class _Comparison(BaseModel):
    status: str


def fill_in_releases(fetch: Fetcher, source: httpx.URL) -> Iterator[Counter[str]]:
    """If TVM is on the source's host, check each unreleased fix once for each new release."""
    website = website_of(settings.TVM_REPOSITORY)
    url = httpx.URL(website or "")
    where = rest.REPOSITORY.fullmatch(url.path)
    waiting = Report.objects.filter(synced__fix_url__startswith=f"{website}/", synced__fixed_in="")
    if not where or url.netloc != source.netloc or not waiting.exists():
        return
    api = rest.issues_api(url, where).removesuffix("/issues")
    listed = fetch.json(f"{api}/releases?per_page=100", list[_Release]).body
    releases = {name: each for each in listed if (name := release_name(each.tag_name))}
    releases = {name: releases[name] for name in sorted(releases, key=release_named)}
    for pk, synced, checked in waiting.values_list("pk", "synced", "release_checked"):
        record = Record.model_validate(synced)
        if checked != (check := " ".join([record.fix_url, *list(releases)[-1:]])):
            name = _in_clone(record.fix_url) or _on_github(fetch, api, record.fix_url, releases)
            store([record.model_copy(update={"fixed_in": name})])
            Report.objects.filter(pk=pk).update(release_checked=check)
            yield Counter(["found in a release"] * bool(name))


def _in_clone(fix: str) -> str:
    """Look in the local clone, if `tvmkb origins index` made one. That needs no request."""
    if settings.TVM_CLONE_DIR.exists():
        with suppress(RepositoryError):
            return Repository(settings.TVM_CLONE_DIR).first_release_with(fix)
    return ""


def _on_github(fetch: Fetcher, api: str, fix: str, releases: dict[str, _Release]) -> str:
    if not (link := re.search(r"/(?:pull/(\d+)|commit/([0-9a-f]+))$", fix)):
        return ""
    with suppress(Missing):
        change = _Change(merge_commit_sha=link[2])
        if link[1]:
            change = fetch.json(f"{api}/pulls/{link[1]}", _Change).body
        for name, release in releases.items():
            out, merged = release.published_at, change.merged_at
            if not change.merge_commit_sha or not out or (merged and out < merged):
                continue
            # A later release date is no proof, since a release is branched weeks before.
            address = f"{api}/compare/{release.tag_name}...{change.merge_commit_sha}?per_page=1"
            if fetch.json(address, _Comparison).body.status in ("behind", "identical"):
                return release_named(name).short
    return ""
