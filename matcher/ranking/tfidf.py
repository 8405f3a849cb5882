"""TF-IDF over words, with identifiers split: `GetCudaArch` holds "get", "cuda" and "arch"."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache
from itertools import pairwise

import numpy as np

_TOKEN = re.compile(r"(?<![\w.])\d+\.\d+|\w+")
_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_ENDING = re.compile(r"(?<=...)(?:ing|ed|es|e|s)$")
_STEM = 7
_WHOLE = "="
"""Marks an identifier or a version number that is kept whole, beside its parts."""
_COMMON = 150
"""A word in more texts than this is not used to find them, so that a search stays fast."""

WordVector = Mapping[str, float]


def words_of(text: str) -> list[str]:
    return [word for token in _TOKEN.findall(text) for word in _split(token[:80])]


def pairs_of(words: Iterable[str]) -> set[tuple[str, str]]:
    """The words that stand side by side."""
    return set(pairwise(word for word in words if word[0] != _WHOLE))


@lru_cache(maxsize=32768)
def _split(token: str) -> tuple[str, ...]:
    parts = _PART.findall(token)
    stems = tuple(_ENDING.sub("", part.lower())[:_STEM] for part in parts if len(part) > 1)
    if "." in token or (parts and parts[0] != token):
        return (*stems, _WHOLE + token.lower().replace("_", ""))
    return stems


class WordIndex:
    def __init__(self, texts: Iterable[str]) -> None:
        holders: dict[str, list[int]] = defaultdict(list)
        sizes = []
        for row, text in enumerate(texts):
            sizes.append(len(words := set(words_of(text))))
            for word in words:
                holders[word].append(row)
        self._unseen = math.log(len(sizes) + 1) + 0.1
        self._weights = {w: self._unseen - math.log(len(rows) + 1) for w, rows in holders.items()}
        self._rows = {w: np.array(r, np.int32) for w, r in holders.items() if len(r) <= _COMMON}
        self._lengths = np.sqrt(sizes)

    def weight(self, word: str) -> float:
        """The fewer texts hold a word, the more it weighs."""
        return self._weights.get(word, self._unseen)

    def total(self, words: Iterable[str]) -> float:
        return sum(map(self.weight, words))

    def vector(self, words: Iterable[str]) -> WordVector:
        """The TF-IDF vector of some words, of unit length."""
        raw = {w: (1 + math.log(count)) * self.weight(w) for w, count in Counter(words).items()}
        length = math.hypot(*raw.values())
        return {word: value / length for word, value in raw.items()}

    def closest(self, vectors: Collection[WordVector], limit: int) -> list[int]:
        """The texts that share most with these vectors together, for their size."""
        found = [(w, value) for each in vectors for w, value in each.items() if w in self._rows]
        if not found:
            return []
        postings = [self._rows[word] for word, _ in found]
        values = [value * self._weights[word] for word, value in found]
        sums = np.bincount(np.concatenate(postings), np.repeat(values, list(map(len, postings))))
        rows = np.flatnonzero(sums)
        scores = sums[rows] / self._lengths[rows]
        return list(rows[np.argsort(-scores, kind="stable")[:limit]].tolist())


def cosine(one: WordVector, other: WordVector) -> float:
    return sum(one[word] * other[word] for word in one.keys() & other.keys())
