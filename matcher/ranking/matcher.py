"""A verdict on each error of a log."""

from dataclasses import dataclass, field, replace

from matcher.logs.types import LoggedError, Reading, bare_message
from matcher.ranking.case_index import CaseIndex
from matcher.ranking.choosing import choose
from matcher.ranking.exact import CaseHits, exact_fits, find_cases
from matcher.ranking.near import judge_near, related_cases
from matcher.ranking.passages import Passages, Section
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
        use_cues = self.signals.cues
        errors = [Passages(each, reading.activities, use_cues=use_cues) for each in reading.errors]
        found = [self._find(each, Section.MESSAGE, Section.RELATED) for each in errors]
        own_fits = list(map(exact_fits, found, errors))
        # The lines around one error can hold the next, whose case must not be claimed twice.
        explained = any(not fit.profile.warning for fits in own_fits for fit in fits)
        judged = []
        for number, (passages, fits) in enumerate(zip(errors, own_fits, strict=True)):
            if not fits and not explained:
                fits = exact_fits(self._find(passages, Section.NEARBY), passages)
            if fits:
                judgement = choose(fits, version)
            else:
                judgement = self._judge_near(passages, version, embed=number < _MAX_EMBEDDED)
                judgement = replace(judgement, ruled_out=_ruled_out(found[number]))
            # A general message only suggests its case, and TVM's names can show a better cause.
            is_guess = judgement.verdict == "several" and len(judgement.ranked) == 1
            if is_guess and blames_the_name(Subject(passages.error, version)):
                judgement = replace(judgement, verdict="similar", doubted=True)
            judged.append((passages.error, judgement))
        return sorted(judged, key=lambda pair: _precedence(*pair))

    def resembling(self, text: str) -> list[Ranked]:
        """The cases that share a text's message, then those that are merely like it."""
        passages = Passages(bare_message(text), use_cues=False)
        fits = exact_fits(self._find(passages, *Section), passages)
        ranked = {each.case: Ranked(each.case, each.score, each.why) for each in fits}
        for each in related_cases(passages, self.index, self.neighbours):
            ranked.setdefault(each.case, each)
        return list(ranked.values())

    def _find(self, passages: Passages, *sections: Section) -> list[CaseHits]:
        return find_cases(passages, sections, self.index) if self.signals.templates else []

    def _judge_near(self, passages: Passages, version: str | None, embed: bool) -> Judgement:
        if not self.signals.lexical:
            return Judgement("unknown")
        neighbours = self.neighbours if embed and self.signals.embeddings else None
        return judge_near(passages, self.index, neighbours, version)


def _ruled_out(found: list[CaseHits]) -> tuple[str, ...]:
    """The cases that have the error's own message, but whose cues say that it is not theirs."""
    return tuple(c.case for c in found if c.best.section is Section.MESSAGE and c.cues.rule_out)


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
