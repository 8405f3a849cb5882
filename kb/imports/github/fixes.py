"""Which change fixed a GitHub issue."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from kb.imports.fetching import Fetcher
from kb.imports.github import rest
from kb.imports.remedies import STILL_FAILS, affirmed, own_words
from kb.imports.threads import Forbidden, Missing, Post

_SECONDS_FROM_MERGE_TO_CLOSE = 60
_MOST_LOOKED_UP = 3
_REFERENCE = (
    r"(?:(?:the |this |my )?(?:PR|pull request):? ?)?(?:\[[^\]\n]{0,80}\]\(|[(<])?"
    r"(?:(?P<site>https?://[\w.:-]++)/(?P<linked>[\w.-]++/[\w.-]++)/pull/"
    r"|(?<![\w./-])(?P<named>[\w.-]++/[\w.-]++)?#)(?P<number>\d{1,9})\b"
)
_NAMES_A_FIX = (
    re.compile(
        r"(?i)\b(?:(?:fixed|resolved|solved|addressed)(?: now| already)? (?:by|in|with|via)"
        rf"|fix(?: is)?(?: (?:in|at|here))?|fixed):? {_REFERENCE}"
    ),
    re.compile(
        rf"(?i){_REFERENCE}[)>]? (?:(?:should|will|has|have|already) )*"
        r"(?:fix|resolve|solve|address)(?:e?[sd])? (?:it|this|that|the|your)\b"
    ),
)


def closing_change(issue: rest.Issue, events: Sequence[rest.Event]) -> str:
    """The link to the merged pull request or the commit that closed an issue; empty if none did."""
    if not issue.is_completed:
        return ""
    repository = issue.html_url.rpartition("/issues/")[0]
    closing = next((event for event in reversed(events) if event.event == "closed"), None)
    if closing and closing.closer:
        return closing.closer
    says_so = re.compile(rf"(?i)\b(?:fix|close|resolve)\w{{0,2}}:? +(?:#|\S*/){issue.number}\b")
    for pull in reversed(rest.pulls_in(events)):
        if pull.merged_at and issue.closed_at and pull.html_url.startswith(f"{repository}/"):
            waited = (issue.closed_at - pull.merged_at).total_seconds()
            at_once = 0 <= waited <= _SECONDS_FROM_MERGE_TO_CLOSE
            if at_once or (waited >= 0 and says_so.search(pull.body or "")):
                return pull.html_url
    if not closing or not closing.commit_id:
        return ""
    if elsewhere := re.search(r"/repos/([\w.-]+/[\w.-]+)/commits/", closing.commit_url or ""):
        repository = f"{repository.rsplit('/', 2)[0]}/{elsewhere[1]}"
    return f"{repository}/commit/{closing.commit_id}"


def named_fix(
    fetch: Fetcher, issue: rest.Issue, events: Sequence[rest.Event], address: str
) -> tuple[str, str]:
    """The links to a merged pull request that a comment calls the fix, and to that comment."""
    if issue.state_reason == "reopened":
        return "", ""
    api = address.partition("/repos/")[0]
    site, *own = issue.html_url.rpartition("/issues/")[0].rsplit("/", 2)
    known = {pull.html_url: pull for pull in rest.pulls_in(events)}
    for found, comment in list(_mentions_of_a_fix(rest.comments_in(events)))[:_MOST_LOOKED_UP]:
        if found["site"] not in (None, site):
            continue
        repository, number = found["linked"] or found["named"] or "/".join(own), found["number"]
        with suppress(Missing, Forbidden):
            pull = known.get(f"{site}/{repository}/pull/{number}")
            pull = pull or fetch.json(f"{api}/repos/{repository}/issues/{number}", rest.Issue).body
            if pull.merged_at:
                return pull.html_url, comment.url
    return "", ""


def _mentions_of_a_fix(comments: Sequence[Post]) -> Iterator[tuple[re.Match[str], Post]]:
    """The comments that name a fix, latest first, back to one that says it still fails."""
    for comment in reversed(comments):
        words = own_words(comment)
        if STILL_FAILS.search(words):
            return
        yield from ((found, comment) for form in _NAMES_A_FIX for found in affirmed(form, words))
