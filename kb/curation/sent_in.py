"""The errors that people sent in, grouped where they differ only in names and numbers."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property, lru_cache

from django.db.models import QuerySet

from kb.origins.lookup import placed
from kb.pastes.models import Paste
from kb.search.answers import JudgedError, answer
from matcher.casefiles.lint import hides_the_name
from matcher.logs.signs import is_pythons
from matcher.logs.types import bare_message
from matcher.text.masking import VARIABLE, signature, templates_for

_TYPE = re.compile(r"^\w+(?:Error|Exception|Warning): ")
_IDENTIFIER = re.compile(r"[A-Za-z]\w*(?:[_./]\w+)+|\b[A-Za-z]+\d\w*")
_CODE = re.compile(r"\b[A-Z]+(?:_[A-Z\d]+)+\b")
_LEAST_WORDS = 3
"""With fewer other words than this, only the names tell one error from another."""


@dataclass(frozen=True)
class PasteCluster:
    pastes: list[Paste]
    """The newest first."""

    @property
    def count(self) -> int:
        return len(self.pastes)

    @property
    def newest(self) -> Paste:
        return self.pastes[0]

    @property
    def wordings(self) -> list[tuple[Paste, int]]:
        """The newest paste with each headline, and how many have it."""
        newest = {paste.headline: paste for paste in reversed(self.pastes)}
        counts = Counter(paste.headline for paste in self.pastes)
        return [(newest[headline], count) for headline, count in counts.most_common()]

    @cached_property
    def finding(self) -> JudgedError:
        found = answer(self.newest.log, self.newest.tvm_version)
        # A paste is listed under its log's first error. The findings put a known one first.
        return next(each for each in found.findings if each.error == found.reading.errors[0])


def waiting() -> QuerySet[Paste]:
    return Paste.objects.live().filter(sent_in=True)


def clusters() -> list[PasteCluster]:
    """The largest first, and then the newest."""
    groups = defaultdict(list)
    for paste in waiting().defer("log").order_by("-created"):
        groups[group_of(paste.headline)].append(paste)
    return [PasteCluster(pastes) for pastes in sorted(groups.values(), key=len, reverse=True)]


@lru_cache(maxsize=16384)
def group_of(headline: str) -> tuple[str, ...]:
    """The key that groups errors.

    It keeps codes such as CUDA_ERROR_INVALID_PTX, which look like names but identify the cause.
    """
    return _wording(headline), *_CODE.findall(headline)


def _wording(headline: str) -> str:
    """The message without its names, unless they identify the cause.

    They do in Python's own errors, and where the message says that a name is missing.
    """
    message = _TYPE.sub("", headline)
    general, named = templates_for(message)
    if is_pythons(headline) or hides_the_name(general):
        return signature(named) or named
    # TVM's source shows which plain words are variable. A variable part can also hold whole
    # sentences, so the word count is part of the key.
    for site, _ in placed(bare_message(message), None).spots[:1]:
        if _says_enough(site.text) and not hides_the_name(site.text):
            words = len(re.sub(r",\s+", ",", general).split())
            return f"{words} words: {site.text}"
    bare = _IDENTIFIER.sub(VARIABLE, general)
    is_specific = _says_enough(bare) and not hides_the_name(bare) and "Check failed" not in bare
    return signature(bare if is_specific else named) or named


def _says_enough(template: str) -> bool:
    return len(signature(template).split()) >= _LEAST_WORDS
