"""A verdict on each error of a log."""

from dataclasses import dataclass, field, replace

from matcher.logs.types import LoggedError, Reading
from matcher.ranking.case_index import CaseIndex
from matcher.ranking.exact import exact_fits, ruled_out
from matcher.ranking.near import judge_near, related_cases
from matcher.ranking.passages import Passages, Place
from matcher.ranking.shortlist import Fit, choose
from matcher.ranking.verdicts import Judgement, Neighbours, Ranked, Signals
from matcher.source.facts.fact import Subject
from matcher.source.facts.gathering import blames_the_name

_MAX_EMBEDDED = 3
"""Further errors of one log are matched by their wording alone, to bound a paste's cost."""


@dataclass(frozen=True)
class Matcher:
    index: CaseIndex
    neighbours: Neighbours | None = None
    signals: Signals = field(default_factory=Signals)

    def judge_log(
        self, reading: Reading, version: str | None = None
    ) -> list[tuple[LoggedError, Judgement]]:
        """Each error with its judgement, in the order in which they are shown."""
        version = (version or reading.tvm_version) if self.signals.version else None
        errors = [Passages(error, reading.activities) for error in reading.errors]
        stated = [self._fits(each, Place.MESSAGE, Place.RELATED) for each in errors]
        # The lines around one error can hold the next, whose case must not be claimed twice.
        explained = any(not fit.profile.warning for fits in stated for fit in fits)
        judged = []
        for number, (passages, fits) in enumerate(zip(errors, stated, strict=True)):
            if not fits and not explained:
                fits = self._fits(passages, Place.NEARBY)
            if fits:
                judgement = choose(fits, version)
            else:
                neighbours = self.neighbours if number < _MAX_EMBEDDED else None
                judgement = judge_near(passages, self.index, neighbours, version, self.signals)
                judgement = replace(judgement, ruled_out=ruled_out(passages, self.index))
            # A general message only suggests its case, and TVM's names can show a better cause.
            is_guess = judgement.verdict == "several" and len(judgement.ranked) == 1
            if is_guess and blames_the_name(Subject(passages.error, version)):
                judgement = replace(judgement, verdict="similar", doubted=True)
            judged.append((passages.error, judgement))
        return sorted(judged, key=lambda pair: _precedence(*pair))

    def resembling(self, text: str) -> list[Ranked]:
        """The cases that share a text's message, then those that are merely like it."""
        said = LoggedError("message", "", text, range(1), range(1), context=text)
        passages = Passages(said)
        fits = exact_fits(passages, Place, self.index, Signals(cues=False))
        ranked = {each.case: Ranked(each.case, each.score, each.why) for each in fits}
        for each in related_cases(passages, self.index, self.neighbours):
            ranked.setdefault(each.case, each)
        return list(ranked.values())

    def _fits(self, passages: Passages, *places: Place) -> list[Fit]:
        if not self.signals.templates:
            return []
        return exact_fits(passages, places, self.index, self.signals)


def _precedence(error: LoggedError, judgement: Judgement) -> int:
    """A sort key: a known warning or trial never ranks above an unknown failure.

    Ties keep their order.
    """
    if error.kind == "warning":
        return 2 if judgement.claimed else 4
    if error.incidental:
        return 2 if judgement.claimed else 3
    if judgement.claimed:
        return 0
    return 3 if error.kind == "message" else 1
