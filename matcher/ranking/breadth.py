"""Whether a case's messages would claim errors that are not its own, or slow every paste."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from matcher.casefiles.schema import CaseContent
from matcher.logs.parse import read_log
from matcher.logs.types import UnreadableLog, bare_message
from matcher.ranking.message_match import claims, holds
from matcher.ranking.passages import Passages, Section
from matcher.ranking.profiles import Profile
from matcher.text.masking import VARIABLE
from matcher.text.normalising import squash
from matcher.text.templates import compile_template, spellings

MOST_VARIABLES = 12
MOST_SPELLINGS = 200
LEAST_LETTERS = 8
MOST_CASES = 12
MOST_SHARE_OF_REPORTS = 0.08
_FEW_REPORTS = 20

_EVERYDAY = (
    "ValueError: math domain error",
    "ValueError: 3 is not in list",
    "ValueError: invalid literal for int() with base 10: 'ten'",
    "ValueError: substring not found",
    "ValueError: could not convert string to float: 'ten'",
    "TypeError: 'int' object is not callable",
    "TypeError: object of type 'int' has no len()",
    "TypeError: greet() missing 1 required positional argument: 'name'",
    "TypeError: greet() got an unexpected keyword argument 'colour'",
    "TypeError: unsupported operand type(s) for +: 'int' and 'str'",
    "NameError: name 'total' is not defined",
    "AttributeError: 'list' object has no attribute 'push'",
    "ModuleNotFoundError: No module named 'flask'",
    "ImportError: cannot import name 'Mapping' from 'collections'",
    "KeyError: 'colour'",
    "ZeroDivisionError: division by zero",
    "FileNotFoundError: [Errno 2] No such file or directory: 'notes.txt'",
    "PermissionError: [Errno 13] Permission denied: 'notes.txt'",
    "RuntimeError: dictionary changed size during iteration",
    "SyntaxError: invalid syntax",
    "AssertionError: assertion failed",
    # What TVM puts around any message.
    "TVMError: Check failed: (apples == pears) is false: some other cause",
    "InternalError: Check failed: apples == pears (1 vs. 2) : some other cause",
)


@dataclass(frozen=True)
class Sample:
    """An error to try a case on."""

    kind: Literal["everyday", "case", "report"]
    text: str
    title: str = ""
    url: str = ""


@dataclass(frozen=True)
class Breadth:
    claimed: tuple[Sample, ...]
    problems: tuple[str, ...]
    """Why it cannot be published, in sentences for its author."""


def measure(content: CaseContent, samples: Iterable[Sample] = ()) -> Breadth:
    """Try a case on everyday errors that have nothing to do with TVM, and on these samples."""
    if costly := tuple(_costs(content)):
        return Breadth((), costly)
    profile = Profile.of(content)
    tried = [*(Sample("everyday", text) for text in _EVERYDAY), *samples]
    claimed = tuple(
        each for each in tried if claims(profile, _passages(each.text), [Section.MESSAGE])
    )
    reports = sum(sample.kind == "report" for sample in tried)
    problems = (*_too_short(profile), *_too_many(claimed, reports), *_missed_examples(content))
    return Breadth(claimed, problems)


def _costs(content: CaseContent) -> Iterator[str]:
    cues = content.cues
    texts = [message.text for message in content.messages]
    for text in (*texts, *cues.requires, *cues.decides, *cues.excludes):
        spelt = spellings(text)
        if (count := max(each.count(VARIABLE) for each in spelt)) > MOST_VARIABLES:
            yield (
                f"“{text[:80]}” has {count} variable parts, which would slow every paste. "
                f"Keep the telling part of the message, with {MOST_VARIABLES} at most."
            )
        if len(spelt) > MOST_SPELLINGS:
            yield (
                f"The choices in “{text[:80]}” multiply to over {MOST_SPELLINGS} wordings, which "
                f"would slow every paste. Put {VARIABLE} in place of some."
            )


def _too_short(profile: Profile) -> Iterator[str]:
    cue = min((len(squash(cue)) for cue in profile.requires), default=0)
    for template in profile.templates:
        if min(pattern.size for pattern in compile_template(template)) + cue < LEAST_LETTERS:
            yield f"“{template}” is too broad: it has too little fixed text to tell one error."


def _too_many(claimed: tuple[Sample, ...], reports: int) -> Iterator[str]:
    advice = "Spell out more of the message, or add a cue that it requires."
    everyday = [sample.text for sample in claimed if sample.kind == "everyday"]
    cases = len({sample.url for sample in claimed if sample.kind == "case"})
    taken = sum(sample.kind == "report" for sample in claimed)
    if everyday:
        yield f"It is too broad: it would claim “{everyday[0]}”. {advice}"
    elif cases > MOST_CASES:
        yield f"It is too broad: it would claim the errors of {cases} other cases. {advice}"
    elif taken > max(_FEW_REPORTS, MOST_SHARE_OF_REPORTS * reports):
        yield f"It is too broad: it would claim {taken} of {reports} reports. {advice}"


def _missed_examples(content: CaseContent) -> Iterator[str]:
    for number, log in enumerate(content.examples, 1):
        with suppress(UnreadableLog):
            if any(holds(content, error) for error in read_log(log).errors):
                continue
        yield f"It does not match its own example {number}. Mend the message, or the example."


@lru_cache(maxsize=8192)
def _passages(text: str) -> Passages:
    """Treat the text as an error in TVM code: a case can be too broad among those too."""
    return Passages(bare_message(text), from_tvm=True)
