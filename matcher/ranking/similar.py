"""Which of the nearest cases are worth showing for an error that none of them claims.

Most near cases share only a stock phrase with the error, and a wrong hint costs the reader time.
"""

import re
from collections.abc import Sequence

from matcher.logs.signs import names_tvm
from matcher.logs.types import LoggedError
from matcher.ranking.candidates import Candidate
from matcher.ranking.case_index import CaseIndex
from matcher.ranking.choosing import MOST_SIMILAR, affects
from matcher.ranking.passages import Passages
from matcher.ranking.profiles import Profile
from matcher.text.templates import occurs

# docs/accuracy.md says how these were chosen.
_LIKELY = 0.5
_LIKELY_WITH_ITS_NAME = 0.1
_CLOSE = 0.6
_FRAGMENT_SCORE = 0.42
_FRAGMENT_LETTERS = 16

_PACKAGE = re.compile(r"-packages[/\\](\w+)")
_NOT_IN_MODULE = re.compile(r"(?:module \S+ has no attribute|cannot import name) '(\w+)'")
_NOT_IN_PYTHON = re.compile(r"(?:has no attribute|import name|module named)\W*(?:\w+\.)*(\w*)")
_DIGITS = re.compile(r"\d+")
# Here the name is the whole fault, so the same sentence with another name is not similar.
_MISSING_NAME = re.compile(
    r"has no attribute|cannot import name|No module named|Cannot find (?:global )?function"
    r"|undefined (?:symbol|reference)|file not found|No such file|not defined"
)


def worth_offering(
    candidates: Sequence[Candidate], passages: Passages, index: CaseIndex, version: str | None
) -> list[Candidate]:
    """The cases that are likely, or whose message is nearly the error's; often none."""
    about_a_name = bool(_MISSING_NAME.search(passages.error.message))

    def has_the_message(each: Candidate) -> bool:
        if about_a_name and _lacks_the_name(each):
            return False
        return _is_close(each) or _is_fragment(each) or _has_other_numbers(each, passages)

    def is_likely(each: Candidate) -> bool:
        profile, error = index[each.case], passages.error
        if _never_mentions_the_name(profile, error):
            return False
        named = _names_the_package(profile, error) or _misses_the_same_name(profile, error)
        enough = _LIKELY_WITH_ITS_NAME if named and each is candidates[0] else _LIKELY
        return each.chance >= enough and affects(profile, version) is not False

    return [each for each in candidates if is_likely(each) or has_the_message(each)][:MOST_SIMILAR]


def _never_mentions_the_name(profile: Profile, error: LoggedError) -> bool:
    """Whether Python lacks a name that the case never mentions, or that the paste cuts off."""
    found = _NOT_IN_PYTHON.search(error.message)
    return found is not None and found[1] not in re.findall(r"\w+", profile.text)


def _names_the_package(profile: Profile, error: LoggedError) -> bool:
    """Whether the error was raised in a package other than TVM, and the case is about it."""
    found = _PACKAGE.search(error.frames[-1].file) if error.frames else None
    if found is None or names_tvm(found[1]):
        return False
    return found[1].lower() in re.findall(r"\w+", profile.about.lower())


def _misses_the_same_name(profile: Profile, error: LoggedError) -> bool:
    """Whether a module lacks a name, and a message of the case says so of any module."""
    found = _NOT_IN_MODULE.search(error.message)
    return found is not None and any(
        found[1] in _NOT_IN_MODULE.findall(spelling) for spelling in profile.all_spellings
    )


def _is_close(candidate: Candidate) -> bool:
    """Whether it says the same in other words, with no name or key word replaced by another."""
    return candidate.score >= _CLOSE and not candidate.names_another_thing


def _has_other_numbers(candidate: Candidate, passages: Passages) -> bool:
    """The case has `float8` where the error has `float5`, and the log shows one of its cues."""
    if candidate.alignment is None or not (candidate.cues.required or candidate.cues.deciding):
        return False
    message = passages.message.original(0, len(passages.message))
    return occurs(_DIGITS.sub("0", candidate.spelling), _DIGITS.sub("0", message))


def _is_fragment(candidate: Candidate) -> bool:
    """Whether the error is a part of the case's message, with no other text for the rest."""
    found = candidate.alignment
    if found is None or found.contradicted or (found.reworded and not found.keeps_end):
        return False
    enough = found.kept >= _FRAGMENT_LETTERS and candidate.score >= _FRAGMENT_SCORE
    return enough and not (found.loses_name or candidate.cues.lacks_required)


def _lacks_the_name(candidate: Candidate) -> bool:
    found = candidate.alignment
    return found is None or found.loses_name or not found.keeps_end
