"""A page of issues with their timelines in one request, in the shapes of GitHub's REST API."""

import datetime
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from kb.imports.fetching import Fetcher
from kb.imports.github import rest
from kb.imports.threads import ImportProblem, RateLimited

_PAGE_SIZES = (25, 5)
"""GitHub cancels a query after ten seconds, so a page that fails is retried smaller."""
_FILTERS = {
    "since": "since",
    "creator": "createdBy",
    "assignee": "assignee",
    "mentioned": "mentioned",
    "milestone": "milestoneNumber",
}
QUERY = """
query($owner: String!, $name: String!, $first: Int!, $after: String, $filter: IssueFilters) {
  repository(owner: $owner, name: $name) {
    issues(
      first: $first, after: $after, filterBy: $filter,
      orderBy: {field: UPDATED_AT, direction: DESC}
    ) {
      totalCount
      pageInfo { hasNextPage endCursor }
      nodes {
        number title body state html_url: url state_reason: stateReason
        created_at: createdAt updated_at: updatedAt closed_at: closedAt
        user: author { login type: __typename }
        labels(first: 50) { nodes { name } }
        timelineItems(last: 100, itemTypes: [ISSUE_COMMENT, CLOSED_EVENT, CROSS_REFERENCED_EVENT]) {
          nodes {
            __typename
            ... on IssueComment { body html_url: url user: author { login type: __typename } }
            ... on ClosedEvent { closer { ... on PullRequest { url } ... on Commit { url } } }
            ... on CrossReferencedEvent {
              source { ... on PullRequest { number body html_url: url merged_at: mergedAt } }
            }
          }
        }
      }
    }
  }
}
"""


class _Reply(BaseModel):
    data: dict[str, Any] | None = None
    errors: list[dict[str, Any]] = []


@dataclass(frozen=True)
class IssuePage:
    issues: list[tuple[rest.Issue, list[rest.Event]]]
    cursor: str
    """The cursor of the next page; empty after the last."""
    total: int


def fetch_page(
    fetch: Fetcher,
    issues_api: str,
    parameters: dict[str, str],
    since: datetime.datetime | None,
    cursor: str,
) -> IssuePage:
    """Fetch a page of issues, the most recently changed first.

    ``parameters`` are those of the REST list.
    """
    root, _, path = issues_api.partition("/repos/")
    owner, name, _ = path.split("/")
    wanted: dict[str, Any] = {_FILTERS[k]: v for k, v in parameters.items() if k in _FILTERS}
    if since:
        wanted["since"] = since.isoformat()
    if "labels" in parameters:
        wanted["labels"] = parameters["labels"].split(",")
    variables = {"owner": owner, "name": name, "after": cursor or None, "filter": wanted}
    address = f"{root.removesuffix('/v3')}/graphql"
    try:
        return _ask(fetch, address, variables | {"first": _PAGE_SIZES[0]})
    except ImportProblem:
        return _ask(fetch, address, variables | {"first": _PAGE_SIZES[1]})


def _ask(fetch: Fetcher, address: str, variables: dict[str, Any]) -> IssuePage:
    reply = fetch.json(address, _Reply, {"query": QUERY, "variables": variables}).body
    # Errors come with status 200, and even with a part of the data.
    said = " ".join(str(error.get("message", "")) for error in reply.errors)
    if "rate limit" in said.lower():
        raise RateLimited(fetch.pause() or 60)
    try:
        issues = (reply.data or {})["repository"]["issues"]
        cursor = issues["pageInfo"]["endCursor"] if issues["pageInfo"]["hasNextPage"] else ""
        return IssuePage(list(map(_issue, issues["nodes"])), cursor, issues["totalCount"])
    except (KeyError, TypeError, ValueError):
        raise ImportProblem(f"GitHub did not give the issues. {said[:300]}".strip()) from None


def _issue(node: dict[str, Any]) -> tuple[rest.Issue, list[rest.Event]]:
    fields = {
        "state": node["state"].lower(),
        "state_reason": node["state_reason"] and node["state_reason"].lower(),
        "labels": node["labels"]["nodes"],
    }
    # An item that the token may not see is null.
    return rest.Issue(**node | fields), [_event(e) for e in node["timelineItems"]["nodes"] if e]


def _event(node: dict[str, Any]) -> rest.Event:
    if node["__typename"] == "IssueComment":
        return rest.Event(**node, event="commented")
    if node["__typename"] == "ClosedEvent":
        return rest.Event(event="closed", closer=(node["closer"] or {}).get("url", ""))
    pull = node["source"] and node["source"] | {"pull_request": node["source"]}
    return rest.Event.model_validate({"source": {"issue": pull or None}})
