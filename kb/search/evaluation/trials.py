"""The site's own matcher, run on the reports as they are and under harder conditions."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace

from kb.search.evaluation.reports import Report, Tally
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

    report: Report
    case: str
    shares_message: bool


def judge(matcher: Matcher, log: str | bytes) -> Judgement:
    """The answer that a visitor sees first."""
    try:
        return matcher.judge_log(read_log(log))[0][1]
    except UnreadableLog:
        return Judgement("unknown")


def ablations(matcher: Matcher, reports: Sequence[Report]) -> dict[str, Tally]:
    tallies = {}
    for signal in fields(Signals):
        without = replace(matcher, signals=Signals(**{signal.name: False}))
        tallies[signal.name] = Tally.of(reports, [judge(without, each.log) for each in reports])
    return tallies


def mangled(matcher: Matcher, reports: Sequence[Report]) -> dict[str, list[Judgement]]:
    return {
        name: [judge(matcher, mangle(report.log)) for report in reports]
        for name, mangle in MANGLERS.items()
    }


def buried(matcher: Matcher, reports: Sequence[Report]) -> list[Judgement]:
    return [judge(matcher, bury(report.log, _BURIED_SIZE, report.line)) for report in reports]


def left_out(matcher: Matcher, reports: Sequence[Report]) -> Iterator[Confusion]:
    """Judge each log against a knowledge base that lacks its right answers."""
    for report in reports:
        if not report.fair:
            continue
        rest = matcher.index.without(report.fair)
        found = judge(replace(matcher, index=rest), report.log)
        if found.verdict == "known":
            other = found.ranked[0].case
            shared = any(
                share_message(matcher.index[own], matcher.index[other]) for own in report.fair
            )
            yield Confusion(report, other, shared)


def own_messages(
    profiles: Mapping[str, Profile], slugs: Mapping[str, str], recorded: Mapping[str, str]
) -> list[Report]:
    """A report for every case: the error that its verification recorded, or its first message."""
    reports = []
    for number, (case, profile) in enumerate(profiles.items(), 1):
        log = recorded.get(case) or profile.patterns[0].example
        reports.append(Report(number, log, "", slugs[case], frozenset([case])))
    return reports


def share_message(one: Profile, other: Profile) -> bool:
    """Whether a template of either case covers a message of the other."""
    return any(a.covers(b) or b.covers(a) for a in one.patterns for b in other.patterns)
