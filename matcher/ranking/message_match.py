"""Whether an error is one of a case's messages, and what the case's cues say about it."""

from collections.abc import Iterable
from dataclasses import dataclass

from matcher.casefiles.schema import CaseContent
from matcher.logs.types import LoggedError
from matcher.ranking.passages import Passages, Section
from matcher.ranking.profiles import Profile
from matcher.text.templates import Span, TemplatePattern, compile_template
from matcher.text.values import repeats_agree, values_in

_REACH = {Section.MESSAGE: 4000, Section.RELATED: 4000, Section.NEARBY: 600}
"""The most letters that one variable part stands for."""
_CUE_REACH = 200
_LEAST_NEARBY = 16
"""Outside the error's own messages, a shorter template could match by chance."""


@dataclass(frozen=True)
class Hit:
    """A template found in an error."""

    pattern: TemplatePattern
    section: Section
    spans: tuple[Span, ...]

    @property
    def size(self) -> int:
        return sum(end - start for start, end in self.spans)

    def overlaps(self, other: "Hit") -> bool:
        return self.section is other.section and any(self._covers(*span) for span in other.spans)

    def refines(self, general: "Hit") -> bool:
        """Whether this template spells out what the other leaves variable, and not the reverse.

        Merely quoting more of the same message is no refinement.
        """
        return self.overlaps(general) and self._fills(general) and not general._fills(self)

    def _fills(self, other: "Hit") -> bool:
        starts, ends = zip(*other.spans, strict=True)
        gaps = list(zip(ends, starts[1:], strict=False))
        if other.pattern.open_start:
            gaps.append((starts[0] - 1, starts[0]))
        if other.pattern.open_end:
            gaps.append((ends[-1], ends[-1] + 1))
        return any(self._covers(*gap) for gap in gaps)

    def _covers(self, start: int, end: int) -> bool:
        return any(max(start, left) < min(end, right) for left, right in self.spans)


@dataclass(frozen=True)
class CueReading:
    """The first cue of each kind that the log shows, in the log's words."""

    required: str | None
    deciding: str | None
    excluding: str | None
    lacks_required: bool
    """It lacks a required cue, or the sign of TVM that Python's own messages need."""
    other_activity: bool = False
    """The log shows what the user was doing, and the case does not apply to that."""
    other_frames: bool = False
    """The log has a traceback through TVM, and still lacks a required cue."""

    @property
    def rule_out(self) -> bool:
        return self.excluding is not None or self.other_activity or self.other_frames

    @property
    def allow(self) -> bool:
        return not (self.rule_out or self.lacks_required)


NO_CUES = CueReading(None, None, None, lacks_required=False)


def holds(content: CaseContent, error: LoggedError) -> bool:
    """Whether an error of code that uses TVM is one of the case's messages, as its cues allow."""
    return claims(Profile.of(content), Passages(error, from_tvm=True), Section)


def claims(profile: Profile, passages: Passages, sections: Iterable[Section]) -> bool:
    """Whether one of the case's messages is in these sections of the error, as its cues allow."""
    hits = (
        find_hit(each, profile, passages, section)
        for section in sections
        for each in profile.patterns
    )
    return any(hits) and read_cues(profile, passages).allow


def find_hit(
    pattern: TemplatePattern, profile: Profile, passages: Passages, section: Section
) -> Hit | None:
    if section is Section.NEARBY:
        # A warning printed just before a failure does not explain the failure.
        bystander = profile.warning and passages.error.kind not in ("warning", "message")
        if bystander or pattern.size < _LEAST_NEARBY:
            return None
    spans = pattern.find(passages.at(section), _REACH[section])
    return Hit(pattern, section, spans) if spans else None


def read_values(profile: Profile, passages: Passages) -> dict[str, str]:
    """What the named parts of the case's messages stand for in this error."""
    values: dict[str, str] = {}
    for section in Section:
        for template in profile.templates:
            values = values_in(template, passages.at(section), _REACH[section]) | values
        if values:
            break
    return values


def read_cues(profile: Profile, passages: Passages) -> CueReading:
    """What the log shows for and against this case, apart from its message."""
    if not passages.use_cues:
        return NO_CUES
    stated = bool(profile.activities and passages.activities)
    required = _first_cue(profile.requires, passages)
    return CueReading(
        required=required,
        deciding=_first_cue(profile.decides, passages),
        excluding=_first_cue(profile.excludes, passages),
        lacks_required=required is None and (bool(profile.requires) or passages.lacks_sign),
        other_activity=stated and passages.activities.isdisjoint(profile.activities),
        other_frames=required is None and bool(profile.requires) and passages.has_tvm_frames,
    )


def _first_cue(cues: Iterable[str], passages: Passages) -> str | None:
    for cue in cues:
        for pattern in compile_template(cue):
            spans = pattern.find(passages.everything, _CUE_REACH)
            if spans and repeats_agree(cue, passages.everything, _CUE_REACH):
                return passages.everything.original(spans[0][0], spans[-1][1])
    return None
