"""The site's own matcher, run on labelled logs as they are and under harder conditions."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace

from kb.search.evaluation.labelled import LabelledLog, Tally
from matcher.logs.mangle import MANGLERS, bury
from matcher.logs.parse import read_log
from matcher.logs.types import UnreadableLog
from matcher.ranking.matcher import Matcher
from matcher.ranking.profiles import Profile
from matcher.ranking.verdicts import Judgement, Signals

_BURIED_SIZE = 50_000


@dataclass(frozen=True)
class Confusion:
    """A log that was ``known`` as another case when its right case was left out."""

    sample: LabelledLog
    case: str
    shares_message: bool


def judge(matcher: Matcher, log: str | bytes) -> Judgement:
    """The answer that a visitor sees first."""
    try:
        return matcher.judge_log(read_log(log))[0][1]
    except UnreadableLog:
        return Judgement("unknown")


def ablations(matcher: Matcher, samples: Sequence[LabelledLog]) -> dict[str, Tally]:
    tallies = {}
    for signal in fields(Signals):
        without = replace(matcher, signals=Signals(**{signal.name: False}))
        tallies[signal.name] = Tally.of(samples, [judge(without, each.log) for each in samples])
    return tallies


def mangled(matcher: Matcher, samples: Sequence[LabelledLog]) -> dict[str, list[Judgement]]:
    return {
        name: [judge(matcher, mangle(sample.log)) for sample in samples]
        for name, mangle in MANGLERS.items()
    }


def buried(matcher: Matcher, samples: Sequence[LabelledLog]) -> list[Judgement]:
    return [judge(matcher, bury(sample.log, _BURIED_SIZE, sample.line)) for sample in samples]


def left_out(matcher: Matcher, samples: Sequence[LabelledLog]) -> Iterator[Confusion]:
    """Judge each log against a knowledge base that lacks its right answers."""
    for sample in samples:
        if not sample.right:
            continue
        rest = matcher.index.without(sample.right)
        found = judge(replace(matcher, index=rest), sample.log)
        if found.verdict == "known":
            other = found.ranked[0].case
            shared = any(
                share_message(matcher.index[own], matcher.index[other]) for own in sample.right
            )
            yield Confusion(sample, other, shared)


def own_messages(
    profiles: Mapping[str, Profile], slugs: Mapping[str, str], recorded: Mapping[str, str]
) -> list[LabelledLog]:
    """A log for every case: the error that its verification recorded, or its first message."""
    samples = []
    for number, (case, profile) in enumerate(profiles.items(), 1):
        log = recorded.get(case) or profile.patterns[0].example
        samples.append(LabelledLog(number, log, "", slugs[case], frozenset([case])))
    return samples


def share_message(one: Profile, other: Profile) -> bool:
    """Whether a template of either case covers a message of the other."""
    return any(a.covers(b) or b.covers(a) for a in one.patterns for b in other.patterns)
