"""The cases nearest to an error, by wording and by meaning."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from matcher.ranking.alignment import Alignment, align
from matcher.ranking.case_index import CaseIndex
from matcher.ranking.message_match import NO_CUES, CueReading, read_cues
from matcher.ranking.passages import Passages
from matcher.ranking.verdicts import Neighbours
from matcher.text.masking import signature
from matcher.text.normalising import NormalisedText, squash

_WORDINGS = 40
_SUMMARIES = 8
_ALIGNED = 6
_MAX_MESSAGE = 600

# docs/accuracy.md says how these were chosen.
_MEANING_WEIGHT = 0.6
_SUMMARY_WEIGHT = 0.9
_CUE_BONUS = 0.05
_TELLING_LETTERS = 24
"""A shorter message can stand whole in a case's summary by chance."""

SHARES_WORDING = 0.25
HIGHEST_SCORE = 0.9
"""Only a template scores more."""


@dataclass
class Candidate:
    """A case near an error. Each step of the search adds what it measures."""

    case: str
    spelling: str = ""
    """Its closest message."""
    wording: float = 0.0
    summary: float = 0.0
    meaning: float | None = None
    alignment: Alignment | None = None
    cues: CueReading = NO_CUES
    measures: Mapping[str, float] = field(default_factory=dict)
    """How the error compares with all that the case says; see probability.py."""
    chance: float = 0.0

    @property
    def names_another_thing(self) -> bool:
        """A name or a telling word of its message is missing, or has given way to another."""
        return bool(self.alignment and (self.alignment.contradicted or self.alignment.loses_name))

    @property
    def score(self) -> float:
        """How close its messages or its summary are to the error's message."""
        fused = max(self.wording, self.summary)
        if self.meaning is not None:
            fused += _MEANING_WEIGHT * (self.meaning - fused)
        cued = bool(self.cues.deciding or self.cues.required) - self.cues.lacks_required
        return min(fused + _CUE_BONUS * cued, HIGHEST_SCORE)


def by_wording(passages: Passages, index: CaseIndex) -> list[Candidate]:
    """Cases whose messages, title or summary share rare letter sequences with the error."""
    error = passages.error
    text = NormalisedText(f"{error.type}: {error.message[:_MAX_MESSAGE]}")
    gist = squash(signature(error.message))
    wordings = index.closest_to(text.squashed, _WORDINGS)
    overlaps = index.overlaps(text.squashed, gist, [each.spelling for each in wordings])
    scores = [math.sqrt(each.of_wording * each.of_text) for each in overlaps]
    found: dict[str, Candidate] = {}
    for score, (case, spelling) in sorted(zip(scores, wordings, strict=True), reverse=True):
        if case in found:
            continue
        found[case] = candidate = Candidate(case, spelling, score)
        if len(found) <= _ALIGNED and score >= SHARES_WORDING:
            candidate.alignment = align(spelling, text)
            candidate.cues = read_cues(index[case], passages)

    cases = index.described_like(gist, _SUMMARIES)
    weight = _SUMMARY_WEIGHT * min(len(gist) / _TELLING_LETTERS, 1)
    summaries = index.overlaps(gist, gist, [index[case].about for case in cases])
    for case, overlap in zip(cases, summaries, strict=True):
        found.setdefault(case, Candidate(case)).summary = weight * overlap.of_text
    return _best_first(found.values())


def with_meaning(
    candidates: list[Candidate], passages: Passages, index: CaseIndex, neighbours: Neighbours
) -> list[Candidate]:
    """Add each case's similarity by embedding, and the cases that only the embedding finds."""
    nearest = neighbours(signature(passages.error.message or passages.error.type))
    if not nearest:
        return candidates
    at_most = min(nearest.values())
    merged = {case: Candidate(case) for case in nearest if case in index}
    merged |= {each.case: each for each in candidates}
    for case, each in merged.items():
        each.meaning = nearest.get(case, at_most)
    return _best_first(merged.values())


def _best_first(candidates: Iterable[Candidate]) -> list[Candidate]:
    return sorted(candidates, key=lambda each: (each.score, each.wording), reverse=True)
