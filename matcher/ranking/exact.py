"""Cases with a template that the error matches in full."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from matcher.ranking.case_index import CaseIndex
from matcher.ranking.choosing import CaseFit, quote
from matcher.ranking.message_match import CueReading, Hit, find_hit, read_cues, read_values
from matcher.ranking.passages import Passages, Section
from matcher.ranking.profiles import Profile
from matcher.text.templates import compile_spelling

_WHERE = {
    Section.MESSAGE: "The message is one of this case's",
    Section.RELATED: "Another message of the same failure is one of this case's",
    Section.NEARBY: "The error's text holds one of this case's messages",
}
_SCORE = {Section.MESSAGE: 1.0, Section.RELATED: 0.96, Section.NEARBY: 0.92}
_MAX_RIVALS = 40


@dataclass(frozen=True)
class CaseHits:
    """A case, and those of its templates that are in the error."""

    case: str
    profile: Profile
    cues: CueReading
    hits: list[Hit]

    @cached_property
    def best(self) -> Hit:
        return min(self.hits, key=lambda hit: (hit.section, -hit.size))

    @property
    def general(self) -> bool:
        return all(self.profile.is_general(hit.pattern.text) for hit in self.hits)

    def overlaps(self, other: "CaseHits") -> bool:
        return any(ours.overlaps(theirs) for ours in self.hits for theirs in other.hits)

    def refines(self, other: "CaseHits") -> bool:
        """Whether this case spells out what the other's best template leaves variable."""
        return self is not other and any(hit.refines(other.best) for hit in self.hits)


def find_cases(passages: Passages, sections: Iterable[Section], index: CaseIndex) -> list[CaseHits]:
    """Every case with a template in these sections of the error, whatever its cues say."""
    hits: dict[str, list[Hit]] = defaultdict(list)
    for section in sections:
        if letters := passages.at(section).squashed:
            for case, spelling in index.contained_in(letters):
                if hit := find_hit(compile_spelling(spelling), index[case], passages, section):
                    hits[case].append(hit)
    return [CaseHits(c, index[c], read_cues(index[c], passages), hits[c]) for c in hits]


def exact_fits(found: Iterable[CaseHits], passages: Passages) -> list[CaseFit]:
    """The case that explains the error best, and those that share its message."""
    rivals = sorted((each for each in found if each.cues.allow), key=_strength)[:_MAX_RIVALS]
    if not rivals:
        return []
    specific = [each for each in rivals if not any(r.refines(each) for r in rivals)] or rivals
    leader = specific[0]
    if leader.general and not leader.cues.deciding:
        # A general message often only introduces the one that names the cause.
        causes = (each for each in specific if not (each.general or each.profile.warning))
        leader = next((each for each in causes if not each.overlaps(leader)), leader)
    return [_fit(each, passages) for each in specific if each.overlaps(leader)]


def _strength(found: CaseHits) -> tuple[Section, bool, int]:
    return found.best.section, found.cues.deciding is None, -found.best.size


def _fit(found: CaseHits, passages: Passages) -> CaseFit:
    best, values = found.best, read_values(found.profile, passages)
    why = (f"{_WHERE[best.section]}: {quote(best.pattern.text)}",)
    return CaseFit(
        found.case, found.profile, found.cues, _SCORE[best.section], why, found.general, values
    )
