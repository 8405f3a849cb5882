"""The probability that a case explains an error, although it lacks the error's wording.

Each candidate is measured against its case's whole text. The measures are added up with the weights
in weights.json, which `python -m benchmarks.training` learns. No weight belongs to one case, so a
new case is found at once.
"""

import json
import math
from collections.abc import Mapping, Sequence
from pathlib import Path

from matcher.ranking.candidates import Candidate
from matcher.ranking.case_index import CaseIndex
from matcher.ranking.message_match import read_cues
from matcher.ranking.passages import Passages
from matcher.ranking.tfidf import cosine, pairs_of, words_of
from matcher.text.masking import masked, signature

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
WEIGHTS: Mapping[str, Mapping[str, float]] = json.loads(WEIGHTS_FILE.read_text())

_BY_WORDS = 12
_BY_WORDING = 4
_MAX_MESSAGE = 600
_MAX_CONTEXT = 3000
_FRAMES = 8
_TYPICAL_WORD = 5
"""About the weight of one rare word. It keeps the measures of a short text small."""


class Comparison:
    """One error's words, compared with the cases of an index."""

    def __init__(self, passages: Passages, index: CaseIndex) -> None:
        self._passages, self._index = passages, index
        error, words = passages.error, index.words
        said = words_of(f"{error.type} {masked(error.message[:_MAX_MESSAGE], numbers=False)}")
        frames = [
            word
            for frame in error.frames[-_FRAMES:]
            for part in (*frame.file.replace("\\", "/").split("/")[-3:], frame.function)
            for word in words_of(part.partition("(")[0][:80])
        ]
        around = {*words_of(error.context[-_MAX_CONTEXT:]), *frames, *said}
        self._said, self._pairs, self._around = set(said), pairs_of(said), around
        self._vectors = {
            "message": words.vector(set(words_of(signature(error.message)))),
            "frames": words.vector(set(frames)),
            "context": words.vector(around),
        }
        self._size_of_pairs = sum(map(words.total, self._pairs))

    def shortlist(self, worded: Sequence[Candidate]) -> list[Candidate]:
        """The cases closest by wording or by words that no cue rules out, likeliest first."""
        known = {each.case: each for each in worded}
        by_words = self._index.sharing_words(self._vectors.values(), _BY_WORDS)
        found = []
        for case in dict.fromkeys((*list(known)[:_BY_WORDING], *by_words)):
            each = known.get(case) or Candidate(case)
            if each.alignment is None:  # An aligned one has had its cues read.
                each.cues = read_cues(self._index[case], self._passages)
            if not each.cues.rule_out:
                each.measures = self._measures(each, worded)
                found.append(each)
        return with_chances(found)

    def _measures(self, candidate: Candidate, worded: Sequence[Candidate]) -> dict[str, float]:
        profile, case = self._index[candidate.case], self._index.words_in(candidate.case)
        words, aligned = self._index.words, candidate.alignment
        explained = words.total(self._said & case.only_in_prose)
        phrases = sum(map(words.total, self._pairs & case.pairs_only_in_prose))
        summary = words.total(self._around & case.about)
        rivals = sum(each.wording >= 0.8 * candidate.wording for each in worded)
        return {name: cosine(vector, case.vector) for name, vector in self._vectors.items()} | {
            "words in prose": math.log1p(explained / _TYPICAL_WORD),
            "phrases in prose": phrases / (self._size_of_pairs + 2 * _TYPICAL_WORD),
            "summary in log": summary / (case.size_of_about + _TYPICAL_WORD),
            "wording": candidate.wording,
            "aligned": aligned.share if aligned else 0,
            "same name": bool(aligned and aligned.keeps_name),
            "sources": math.log1p(profile.reports),
            "stock phrase": candidate.wording * math.log(max(rivals, 1)),
            "lacks cue": candidate.cues.lacks_required,
            "other severity": profile.warning != (self._passages.error.kind == "warning"),
        }


def measures_of(candidate: Candidate) -> dict[str, float]:
    return {**candidate.measures, "meaning": candidate.meaning or 0, "constant": 1}


def with_chances(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Add probabilities, highest first. The rest of 1 is the chance that no case is right."""
    embedded = any(each.meaning is not None for each in candidates)
    weights = WEIGHTS["with a model" if embedded else "without a model"]
    odds = [
        math.exp(sum(weights.get(name, 0) * value for name, value in measures_of(each).items()))
        for each in candidates
    ]
    total = 1 + sum(odds)
    for each, odd in zip(candidates, odds, strict=True):
        each.chance = odd / total
    return sorted(candidates, key=lambda each: -each.chance)
