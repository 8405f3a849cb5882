"""How a message differs from a case's template, or a report's message, that it nearly matches.

A cut-off message lacks words, a reworded one has other words, and a lookalike has another name in
an otherwise equal sentence. A similarity score cannot separate these, but only the last is a
different fault.
"""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from matcher.text.masking import VARIABLE
from matcher.text.normalising import Edge, NormalisedText, plain, squash

_MAX_WORDS = 80
_WORD = re.compile(r"['\"`]?\w+(?:(?:\.|::|/)\w+)*['\"`]?")
_NAME = re.compile(r"^['\"`]|['\"`]$|[\d_./:]|.[A-Z]")
_OPENING_QUOTE = re.compile(r"(?<!\w)['\"`]\w")
_PREAMBLE = re.compile(
    r"(?:(?:TVM|Internal)?Error\W*)*(?:Check failed(?:.*(?:is false|vs\. \S+)|\W*\S*))?", re.DOTALL
)
_FILLER = re.compile(
    rb"(?:a|an|the|is|are|was|were|be|been|being|has|have|had|do|does|did|can|could|will|would"
    rb"|should|must|may|not|no|t|s|to|of|in|on|at|by|for|from|with|as|and|or|but|that|this|which"
    rb"|it|its|any|you|your|we|please|unable|failed|now|yet|error|warning)"
)


class _Word(NamedTuple):
    letters: bytes
    name: bool
    after_variable: bool


class _Run(NamedTuple):
    """Words ``first`` to ``last`` of the template, exclusive, found at these letters."""

    first: int
    last: int
    start: int
    end: int


@dataclass(frozen=True)
class Alignment:
    size: int
    kept: int
    """Letters of the template that the message has, in order."""
    added: int
    """Letters that the message has between them, where the template has no variable part."""
    keeps_name: bool
    keeps_end: bool
    loses_name: bool
    alters_word: bool
    """It misspells a word, or stops in the middle of one. `kept` counts such a word."""
    gains_name: bool
    """It quotes more names than the template has room for."""
    reworded: bool
    """It differs in more than a missing start or end."""
    contradicted: bool
    """A name, or a word or two that carry meaning, have been replaced by others."""

    @property
    def share(self) -> float:
        return self.kept / max(self.size + self.added, 1)


def align(spelling: str, text: NormalisedText) -> Alignment:
    words = _words(spelling)
    runs = _runs(words, text, _Run(0, len(words), 0, len(text)))
    kept, added = sum(run.end - run.start for run in runs), 0
    loses_name = alters_word = reworded = contradicted = False
    lost: tuple[_Word, ...] = ()
    gained: tuple[_Word, ...] = ()
    start, end = _Run(0, 0, 0, 0), _Run(len(words), len(words), len(text), len(text))
    for left, right in pairwise([start, *runs, end]):
        missing = words[left.last : right.first]
        wanted = b"".join(word.letters for word in missing)
        found, said = text.squashed[left.end : right.start], text.original(left.end, right.start)
        named = any(word.name for word in missing)
        inner = left is not start and right is not end
        variable = any(word.after_variable for word in words[left.last : right.first + 1])
        if not missing and (variable or not inner):
            continue
        if right is end and wanted.startswith(found):
            # The paste may stop inside a word; half of a name is enough to identify it.
            kept += len(found)
            alters_word |= bool(found)
            loses_name |= named and 2 * len(found) < len(wanted)
        elif (right is end and missing[0].after_variable) or (
            left is start and _PREAMBLE.fullmatch(said)
        ):
            loses_name |= named
        elif not named and _misspelt(wanted, found):
            kept += len(wanted)
            alters_word = True
        else:
            reworded = True
            loses_name |= named
            if inner and not variable:
                added += len(found)
                lost, gained = lost + missing, gained + _words(said)
            contradicted |= bool(found) and (named or _swapped(missing, _words(said)))
    return Alignment(
        size=sum(len(word.letters) for word in words),
        kept=kept,
        added=added,
        keeps_name=any(word.name for run in runs for word in words[run.first : run.last]),
        keeps_end=bool(runs) and runs[-1].last == len(words),
        loses_name=loses_name,
        alters_word=alters_word,
        gains_name=_quoted(text.original(0, len(text)))
        > _quoted(spelling.replace(VARIABLE, " 'x ")),
        reworded=reworded,
        contradicted=contradicted or _swapped(lost, gained),
    )


def _quoted(text: str) -> int:
    return len(_OPENING_QUOTE.findall(text))


def _misspelt(wanted: bytes, found: bytes) -> bool:
    close = abs(len(wanted) - len(found)) <= 2 and wanted[:3] == found[:3]
    return close and SequenceMatcher(None, wanted, found).ratio() >= 0.8


def _swapped(missing: tuple[_Word, ...], said: tuple[_Word, ...]) -> bool:
    lost = [word for word in missing if not _FILLER.fullmatch(word.letters)]
    gained = [word for word in said if not _FILLER.fullmatch(word.letters)]
    return len(lost) in (1, 2) and bool(gained)


@lru_cache(maxsize=2048)
def _words(spelling: str) -> tuple[_Word, ...]:
    words = []
    for number, part in enumerate(plain(spelling).split(VARIABLE)):
        after_variable = number > 0
        for found in _WORD.finditer(part):
            if letters := squash(found[0]):
                proper = found[0][0].isupper() and part[: found.start()].rstrip()[-1:].islower()
                words.append(_Word(letters, proper or bool(_NAME.search(found[0])), after_variable))
                after_variable = False
    return tuple(words[:_MAX_WORDS])


def _runs(words: tuple[_Word, ...], text: NormalisedText, within: _Run) -> list[_Run]:
    """The longest stretch of the template in the text, then the same on each side of it."""
    best = _Run(0, 0, 0, 0)
    last = within.first
    for first in range(within.first, within.last):
        last = max(last, first)
        while last < within.last and (run := _find(words, text, first, last + 1, within)):
            last += 1
            if run.end - run.start > best.end - best.start:
                best = run
    if not best.last:
        return []
    before = _Run(within.first, best.first, within.start, best.start)
    after = _Run(best.last, within.last, best.end, within.end)
    return [*_runs(words, text, before), best, *_runs(words, text, after)]


def _find(
    words: tuple[_Word, ...], text: NormalisedText, first: int, last: int, within: _Run
) -> _Run | None:
    letters = b"".join(word.letters for word in words[first:last])
    end_edge = Edge.NAME if words[last - 1].name else Edge.WORD
    if last < len(words) and words[last].after_variable:
        end_edge = Edge.WORD
    at = text.squashed.find(letters, within.start, within.end)
    while at >= 0:
        if text.starts(at, Edge.WORD) and text.ends(at + len(letters), end_edge):
            return _Run(first, last, at, at + len(letters))
        at = text.squashed.find(letters, at + 1, within.end)
    return None
