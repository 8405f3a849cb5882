"""Find the reports that are of the same fault as an error.

The index picks a few candidates by their rarer words and frames. Each is then compared
with the error: by the words that they share, and by the alignment that cases use too. The embedding
decides only those that are left in doubt, so no vectors are stored.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from matcher.ranking.alignment import align
from matcher.ranking.embedding import ModelUnavailable, Vectors
from matcher.ranking.report_symptoms import Symptoms
from matcher.text.index import GAP, GRAM, GramIndex, grams_of
from matcher.text.normalising import NormalisedText, squash

Embed = Callable[[Sequence[str]], Vectors]

_CANDIDATES = 16
_CLUSTER_WORDS = 12

_TELLING = 3.0
"""If the shared words weigh this much, a message needs no matching frames."""
_TELLING_UNNAMED = 5.0
"""The same limit for a message that names nothing, such as "list index out of range"."""
_SAME_WORDS = 0.8
_IN_DOUBT = 0.6
_SAME_MEANING = 0.85
_LONG_ENOUGH_TO_BE_CUT = 7.0
_LONG_MESSAGE = 60
"""Amid this many equal letters, one other plain word is likely a name that the user chose."""


@dataclass(frozen=True)
class ReportMatch:
    """How sure we are that a report is of the error's fault, and why."""

    score: float
    why: tuple[str, ...]
    sure: bool = True
    """False if the wording alone cannot decide."""


class ReportIndex:
    def __init__(self, reports: Mapping[int, Symptoms]) -> None:
        """Reports with the same symptoms are compared once; ``reports`` gives their order."""
        groups: dict[Symptoms, list[int]] = defaultdict(list)
        for number, symptoms in reports.items():
            groups[symptoms].append(number)
        self._groups = list(groups.items())
        self._index = GramIndex(list(map(_letters, groups)))

    def like(self, error: Symptoms, embed: Embed | None = None) -> list[tuple[int, ReportMatch]]:
        """The numbers of this fault's reports, each with the reason, the most similar first."""
        rows = self._index.closest(grams_of(_letters(error)), _CANDIDATES)
        compared = [
            (match, symptoms, numbers)
            for symptoms, numbers in (self._groups[row] for row in rows)
            if (match := _compare(error, symptoms))
        ]
        compared.sort(key=lambda each: -each[0].score)
        kept = [each for each in compared if each[0].sure]
        if embed and not kept and compared and _means_the_same(error, compared[0][1], embed):
            kept = compared[:1]
        return [(number, match) for match, _, numbers in kept for number in numbers]

    def clusters(self) -> list[list[int]]:
        """The reports grouped by message, or by place if they have none; the largest first."""
        groups: dict[tuple[str, ...], list[int]] = defaultdict(list)
        for symptoms, numbers in self._groups:
            if key := symptoms.words[:_CLUSTER_WORDS] or symptoms.frames[:1]:
                groups[key] += numbers
        return sorted(groups.values(), key=len, reverse=True)


def _letters(symptoms: Symptoms) -> bytes:
    """The text to index.

    Each word is padded, so that a short one has a gram too, and order does not matter.
    """
    telling = [word for word in symptoms.words if symptoms.weight(word) >= 1]
    return GAP.join(squash(word).ljust(GRAM, b"0") for word in (*telling, *symptoms.frames))


def _means_the_same(error: Symptoms, report: Symptoms, embed: Embed) -> bool:
    try:
        ours, theirs = embed([" ".join(error.words), " ".join(report.words)])
    except ModelUnavailable:
        return False
    return float(ours @ theirs) >= _SAME_MEANING


def _compare(error: Symptoms, report: Symptoms) -> ReportMatch | None:
    """Why a report is of the same fault as the error; None if it may well be of another."""
    frames = [frame for frame in error.frames if frame in report.frames]
    same_place = not {*error.frames[:2]}.isdisjoint(report.frames[:2])
    place = (f"It fails in the same place: {', '.join(frames[:3])}.",) if same_place else ()
    if error.type and report.type and error.type != report.type:
        return None
    if not error.words or not report.words:
        most = len(frames) >= min(2, len(report.frames))
        alike = same_place and most and not error.words and not report.words
        return ReportMatch(0.7 + 0.05 * len(frames), place) if alike else None

    ours, theirs = set(error.words), set(report.words)
    shared = sum(max(error.weight(word), report.weight(word)) for word in ours & theirs)
    extra = sum(map(error.weight, ours - theirs))
    lacking = sum(map(report.weight, theirs - ours))
    if not shared or shared < 2 * min(extra, lacking):
        return None
    likeness = 2 * shared / (2 * shared + extra + lacking)
    elsewhere = bool(error.frames and report.frames) and not frames
    named = bool(ours & theirs & (error.names | report.names))
    telling = (_TELLING if named else _TELLING_UNNAMED) + 2 * elsewhere
    if shared < telling and not same_place and (elsewhere or likeness < 1 or not named):
        return None
    score = round(likeness + 0.1 * same_place - 0.1 * elsewhere, 2)
    if error.quoted and report.quoted and error.quoted.isdisjoint(report.quoted):
        return None
    if ours == theirs:
        return ReportMatch(score, ("It has the same message.", *place))
    if _names_another_thing(error, report):
        return None
    # People often quote a failed check without the sentence that follows it.
    quoted = same_place and shared >= _TELLING and error.words[: len(report.words)] == report.words
    enough = quoted or shared >= _LONG_ENOUGH_TO_BE_CUT or likeness >= _SAME_WORDS
    if min(extra, lacking) < 1 and enough:
        return ReportMatch(score, ("One message holds the other.", *place))
    if score >= _SAME_WORDS:
        return ReportMatch(score, ("It has nearly the same message.", *place))
    if score >= _IN_DOUBT:
        why = "Its message shares most words with this one, and is close in meaning."
        return ReportMatch(score, (why, *place), sure=False)
    return None


def _names_another_thing(error: Symptoms, report: Symptoms) -> bool:
    """Whether the messages are one sentence about different operators, symbols or files."""
    found = align(report.template, NormalisedText(" ".join(error.words)))
    differs = found.contradicted or found.alters_word  # Gather is not GatherND.
    amid_equal_words = found.kept >= _LONG_MESSAGE and found.keeps_end
    return differs and (found.loses_name or not amid_equal_words)
