"""Every case's templates and words, searchable in a time that hardly grows with their number."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from copy import copy
from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np

from matcher.ranking.profiles import Profile
from matcher.ranking.tfidf import WordIndex, WordVector, pairs_of, words_of
from matcher.text.index import GramIndex, Grams, among, grams_of, skeleton
from matcher.text.normalising import squash

_CASES_KEPT = 600


class CaseMessage(NamedTuple):
    case: str
    spelling: str


class Overlap(NamedTuple):
    """What two texts share, as a part of each. Rare letter sequences count for more."""

    of_wording: float
    of_text: float


class CaseWords(NamedTuple):
    vector: WordVector
    """The TF-IDF vector of the case's whole text."""
    about: set[str]
    size_of_about: float
    only_in_prose: set[str]
    """What its author wrote, but none of its messages has."""
    pairs_only_in_prose: set[tuple[str, str]]


class CaseIndex:
    def __init__(self, profiles: Mapping[str, Profile]) -> None:
        self._profiles, self._cases = profiles, list(profiles)
        self._hidden: frozenset[str] = frozenset()
        self._messages = [CaseMessage(c, s) for c in profiles for s in profiles[c].all_spellings]
        numbers = {case: number for number, case in enumerate(profiles)}
        self._by_message = GramIndex(
            [skeleton(spelling) for _, spelling in self._messages],
            owners=[numbers[case] for case, _ in self._messages],
        )
        self._by_summary = GramIndex([squash(profile.about) for profile in profiles.values()])
        self.words = words = WordIndex(profile.text for profile in profiles.values())
        self.words_in = lru_cache(_CASES_KEPT)(lambda case: _case_words(profiles[case], words))

    def without(self, cases: frozenset[str]) -> Self:
        """The same index with some cases hidden, for evaluation."""
        rest = copy(self)
        rest._hidden |= cases
        return rest

    def __contains__(self, case: str) -> bool:
        return case in self._profiles and case not in self._hidden

    def __getitem__(self, case: str) -> Profile:
        return self._profiles[case]

    def contained_in(self, letters: bytes) -> list[CaseMessage]:
        """Candidates for a template match. None that would match is left out."""
        return self._shown(self._by_message.contained(grams_of(letters)))

    def closest_to(self, letters: bytes, limit: int) -> list[CaseMessage]:
        return self._shown(self._by_message.closest(grams_of(letters), limit))

    def described_like(self, letters: bytes, limit: int) -> list[str]:
        """The cases whose title and summary share most with these letters."""
        cases = (self._cases[row] for row in self._by_summary.closest(grams_of(letters), limit))
        return [case for case in cases if case not in self._hidden]

    def sharing_words(self, vectors: Collection[WordVector], limit: int) -> list[str]:
        """The cases whose whole text shares most with these words."""
        cases = (self._cases[row] for row in self.words.closest(vectors, limit))
        return [case for case in cases if case not in self._hidden]

    def overlaps(self, letters: bytes, gist: bytes, spellings: Sequence[str]) -> list[Overlap]:
        """What each spelling shares with a message.

        ``gist`` is the message without its variables.
        """
        if not spellings:
            return []
        index, wanted = self._by_message, grams_of(gist)
        each = [_grams_of_spelling(spelling) for spelling in spellings]
        grams, rows = np.concatenate(each), np.repeat(range(len(each)), [len(g) for g in each])
        weights = index.weights(grams)
        totals, held, explained = (
            np.bincount(rows, weights * counted, minlength=len(each))
            for counted in (1, among(grams, grams_of(letters)), among(grams, wanted))
        )
        of_wording = held / np.maximum(totals, 1e-9)
        of_text = np.minimum(explained / max(float(index.weights(wanted).sum()), 1e-9), 1)
        return list(map(Overlap, of_wording.tolist(), of_text.tolist()))

    def _shown(self, rows: Iterable[int]) -> list[CaseMessage]:
        return [each for row in rows if (each := self._messages[row]).case not in self._hidden]


def _case_words(profile: Profile, words: WordIndex) -> CaseWords:
    about, messages = words_of(profile.about), words_of("\n".join(profile.templates))
    prose = about + words_of(profile.prose)
    return CaseWords(
        words.vector(words_of(profile.text)),
        set(about),
        words.total(set(about)),
        set(prose) - set(messages),
        pairs_of(prose) - pairs_of(messages),
    )


@lru_cache(maxsize=4096)
def _grams_of_spelling(spelling: str) -> Grams:
    return grams_of(skeleton(spelling))
