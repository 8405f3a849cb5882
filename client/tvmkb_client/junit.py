"""Group the failures of a JUnit report by their error, and write them up."""

import hashlib
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from matcher.text import markdown
from matcher.text.masking import masked
from tvmkb_client.junit_reading import FailedTest

MOST_ASKED = 100
_MOST_LOGS_KEPT = 500
_LONGEST_LOG = 200_000
_TESTS_NAMED = 5
# What pytest marks as the error, and any line that speaks of one.
_ERROR_LINE = re.compile(r"^E .*|^[^\s>].{0,200}?(?:rror|xception|failed):.*", re.MULTILINE)


@dataclass
class Group:
    tests: list[str]
    answer: dict[str, Any] | None
    """None for a group that was not sent to the site, because there were too many."""


def grouped(failures: Iterable[FailedTest]) -> list[tuple[list[str], str]]:
    """Group tests that have the same errors, each group with its first log; largest first."""
    groups: dict[bytes, tuple[list[str], str]] = {}
    for each in failures:
        log = "\n".join(filter(None, (each.printed, each.text or each.message)))
        # The message alone may come from a wrapper, and be the same for different causes.
        errors = "\n".join([each.message, *(_ERROR_LINE.findall(log) or [log])])
        key = hashlib.sha256(re.sub(r"0x[0-9a-f]+|\b\d+\b", "", errors).encode()).digest()
        kept = (log[-_LONGEST_LOG:] or "The test failed.") * (len(groups) < _MOST_LOGS_KEPT)
        groups.setdefault(key, ([], kept))[0].append(each.name)
    return sorted(groups.values(), key=lambda group: (not group[1], -len(group[0])))


def answered(found: list[tuple[list[str], str]], ask: Callable[[str], Any]) -> list[Group]:
    """Ask the site about each group, and merge the groups that have the same error."""
    groups: dict[object, Group] = {}
    for place, (tests, log) in enumerate(found):
        answer = ask(log) if place < MOST_ASKED else None
        key = answer and (
            masked(answer["error"]["message"]),
            *(match["slug"] for match in answer["matches"]),
            # The site's error may be a wrapper. Only a known case shows that the cause is the same.
            answer["verdict"] == "known" or masked("\n".join(_ERROR_LINE.findall(log))),
        )
        groups.setdefault(key, Group([], answer)).tests.extend(tests)
    for group in groups.values():  # A test can fail more than once.
        group.tests = list(dict.fromkeys(group.tests))
    return sorted(groups.values(), key=lambda group: (group.answer is None, -len(group.tests)))


def as_text(groups: list[Group]) -> str:
    sections = (
        f"{_tests(group, str)}\n\n{group.answer['rendered'] if group.answer else _NOT_ASKED}"
        for group in groups
    )
    return f"\n\n{'=' * 72}\n\n".join([_total(groups), *sections])


def as_markdown(groups: list[Group]) -> str:
    sections = (
        f"### {_tests(group, markdown.code)}\n\n"
        + (group.answer["rendered"] if group.answer else _NOT_ASKED)
        for group in groups
    )
    return "\n\n".join([f"## {_total(groups)}", *sections])


_NOT_ASKED = f"Not asked about: there are over {MOST_ASKED} different errors."


def _total(groups: list[Group]) -> str:
    tests = len({test for group in groups for test in group.tests})
    if not tests:
        return "No test failed."
    return f"{_count(tests, 'test')} failed, with {_count(len(groups), 'error')}."


def _tests(group: Group, quote: Callable[[str], str]) -> str:
    names = ", ".join(map(quote, group.tests[:_TESTS_NAMED]))
    more = len(group.tests) - _TESTS_NAMED
    return f"{_count(len(group.tests), 'test')}: {names}" + (f" and {more} more" * (more > 0))


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"
