"""Translate the search of a GitHub issue list into the filters that the API supports."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import httpx

from kb.imports.threads import ImportProblem

_TERM = re.compile(r'(?:"[^"]*+"|\S)++')
_VALUE = re.compile(r'"([^"]*+)"|([^,]++)')
_SORT = re.compile(r"(created|updated|comments)(?:-(asc|desc))?")
_OTHER_STATE = {"open": "closed", "closed": "open"}
_PEOPLE = {"author": "creator", "assignee": "assignee", "mentions": "mentioned"}
_API_PARAMETERS = ("state", "sort", "direction", "since", "milestone", *_PEOPLE.values())


@dataclass(frozen=True)
class IssueFilter:
    parameters: dict[str, str]
    """For the API, whose `labels` can only ask for all of its labels at once."""
    any_of: tuple[frozenset[str], ...]
    """Checked here, since GraphQL can only ask for any label: an issue needs one of each set."""
    none_of: frozenset[str]

    def admits(self, labels: Iterable[str]) -> bool:
        held = {label.casefold() for label in labels}
        return held.isdisjoint(self.none_of) and all(held & wanted for wanted in self.any_of)


def read_search(url: httpx.URL, label: str = "") -> IssueFilter:
    """The filters in a list's address. Raises ImportProblem for one that cannot be applied."""
    given = {name: url.params[name] for name in _API_PARAMETERS if url.params.get(name)}
    wanted = [[name] for name in (label, *url.params.get("labels", "").split(",")) if name]
    unwanted: list[str] = []
    for term in _TERM.findall(url.params.get("q", "")):
        negated = term.startswith("-")
        name, _, value = term.removeprefix("-").partition(":")
        name, word = name.lower(), value.strip('"').lower()
        if name == "label" and (labels := ["".join(each) for each in _VALUE.findall(value)]):
            if negated:
                unwanted += labels
            else:
                wanted.append(labels)
        elif name in ("is", "state") and word in _OTHER_STATE:
            _set_once(given, "state", _OTHER_STATE[word] if negated else word, term)
        elif name in ("is", "type") and word == ("pr" if negated else "issue"):
            continue
        elif name == "sort" and not negated and (order := _SORT.fullmatch(word)):
            given |= {"sort": order[1], "direction": order[2] or "desc"}
        elif name in _PEOPLE and not negated and re.fullmatch(r"[\w-]+", word):
            _set_once(given, _PEOPLE[name], word, term)
        else:
            raise _refusal(term)
    for_api = [labels for labels in wanted if len(labels) == 1 and "," not in labels[0]]
    parameters = {"state": "all", **given}
    if for_api:
        parameters["labels"] = ",".join(labels[0] for labels in for_api)
    any_of = tuple(_folded(labels) for labels in wanted)
    return IssueFilter(parameters, any_of, _folded(unwanted))


def _folded(labels: list[str]) -> frozenset[str]:
    return frozenset(label.casefold() for label in labels)


def _set_once(parameters: dict[str, str], name: str, value: str, term: str) -> None:
    if parameters.setdefault(name, value) != value:
        raise _refusal(term)


def _refusal(term: str) -> ImportProblem:
    return ImportProblem(
        f"The search's “{term[:60]}” cannot be applied. An issue list can be narrowed by one "
        "state, by labels, and by one author, assignee or mention."
    )
