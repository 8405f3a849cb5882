"""Learns matcher/ranking/weights.json from the bundled examples, reports and regression set.

A log that has a case is shown twice: with its wording struck from the case, which should still
be chosen, and without the case, when none should be. A log that has no case is shown once.
"""

import argparse
import json
import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from benchmarks.ranking import ExactSearch
from benchmarks.striking import struck
from kb.local.paths import BUNDLE
from kb.search.evaluation.labelled import read_labelled
from matcher.casefiles.reading import read_cases
from matcher.casefiles.schema import CaseFolder
from matcher.logs.parse import read_log
from matcher.logs.types import Frame, Reading
from matcher.ranking.candidates import by_wording, with_meaning
from matcher.ranking.case_index import CaseIndex
from matcher.ranking.embedding import DEFAULT_MODEL
from matcher.ranking.exact import exact_fits, find_cases
from matcher.ranking.matcher import Matcher
from matcher.ranking.passages import Passages, Section
from matcher.ranking.probability import WEIGHTS_FILE, Comparison, measures_of
from matcher.ranking.profiles import Profile
from matcher.ranking.verdicts import Signals
from matcher.reports import read_records
from matcher.text.links import thread_key
from matcher.text.normalising import squash

_AGAINST = ("stock phrase", "lacks cue", "other severity", "constant")
"""Every other measure may only speak for a case. Else the weights would learn that the right
case is the one that lacks the error's wording, which is true only of these lessons."""
_STRUCK_TOGETHER = 25

Array = NDArray[np.float64]
Lesson = list[tuple[dict[str, float], bool]]
"""Each candidate's measures, and whether it is right."""


@dataclass(frozen=True)
class Labelled:
    reading: Reading
    cases: frozenset[str]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.training", description=__doc__)
    parser.add_argument("--without", type=Path, help="labelled logs to keep for measuring")
    options = parser.parse_args()
    cases = list(read_cases(BUNDLE / "fixtures" / "cases"))
    profiles = {each.slug: Profile.of(each.content) for each in cases}
    lessons = list(_lessons(list(_labelled(cases, profiles, options.without)), profiles))
    names = list(lessons[0][0][0])
    weights = {
        "with a model": _fit(lessons, names),
        "without a model": _fit(lessons, [name for name in names if name != "meaning"]),
    }
    WEIGHTS_FILE.write_text(json.dumps(weights, indent=2) + "\n")
    print(f"Wrote {WEIGHTS_FILE} from {len(lessons)} lessons.")


def _labelled(
    cases: Sequence[CaseFolder], profiles: Mapping[str, Profile], without: Path | None
) -> Iterator[Labelled]:
    slugs = {slug: each.slug for each in cases for slug in (each.slug, *each.aliases)}
    kept = read_labelled(without, slugs) if without else []
    threads, texts = {thread_key(each.url) for each in kept}, [squash(each.log) for each in kept]
    for case in cases:
        for log in case.content.examples:
            if not any(squash(log) in text for text in texts):
                yield Labelled(read_log(log), frozenset([case.slug]))
    for report in read_labelled(BUNDLE / "tests/kb/search/regression.jsonl", slugs):
        yield Labelled(read_log(report.log), report.right)
    matcher = Matcher(CaseIndex(profiles), signals=Signals(lexical=False))
    for record in read_records(BUNDLE / "fixtures" / "reports"):
        if record.key not in threads:
            reading = read_log(record.error)
            error = replace(reading.errors[0], frames=tuple(map(_frame, record.frames[::-1])))
            reading = replace(reading, errors=(error,))
            found = matcher.judge_log(reading)[0][1]
            yield Labelled(reading, frozenset(each.case for each in found.ranked))


def _frame(text: str) -> Frame:
    file, suffix, function = text.partition(".py:")
    return Frame(f"{file}.py", None, function, False) if suffix else Frame("", None, text, True)


def _lessons(logs: list[Labelled], profiles: Mapping[str, Profile]) -> Iterator[Lesson]:
    search, whole = ExactSearch(DEFAULT_MODEL), CaseIndex(profiles)

    def lesson(log: Labelled, index: CaseIndex, known: Mapping[str, Profile]) -> Iterator[Lesson]:
        passages = Passages(log.reading.errors[0], log.reading.activities)
        if exact_fits(find_cases(passages, Section, index), passages):
            return
        worded = by_wording(passages, index)
        if found := Comparison(passages, index).shortlist(worded):
            near = search.among(known, frozenset(c for c in log.cases if c not in index))
            found = with_meaning(found, passages, index, near)
            yield [(measures_of(c), c.case in log.cases) for c in found if c.measures]

    for log in logs:
        yield from lesson(log, whole.without(log.cases), profiles)
    waiting = [log for log in logs if log.cases]
    random.Random(0).shuffle(waiting)
    while waiting:  # To build an index is slow, so logs of different cases share one.
        changed: dict[str, Profile] = {}
        batch, later = [], []
        for log in waiting:
            if len(changed) < _STRUCK_TOGETHER and log.cases.isdisjoint(changed):
                changed |= {case: struck(profiles[case], log.reading.errors) for case in log.cases}
                batch.append(log)
            else:
                later.append(log)
        waiting, known = later, {**profiles, **changed}
        index = CaseIndex(known)
        for log in batch:
            yield from lesson(log, index, known)


def _fit(lessons: Sequence[Lesson], names: Sequence[str]) -> dict[str, float]:
    """Logistic regression on the choice of one candidate or of none."""
    measures = np.array([[each[name] for name in names] for one in lessons for each, _ in one])
    right = np.array([is_right for one in lessons for _, is_right in one])
    owner = np.repeat(range(len(lessons)), list(map(len, lessons)))
    none_right = np.bincount(owner, right) == 0
    spread = measures.std(axis=0)
    scale = np.where(spread > 0, spread, 1)
    measures = measures / scale

    def loss(weights: Array) -> tuple[float, Array]:
        odds = np.exp(np.clip(measures @ weights, -50, 50))
        total, wanted = 1 + np.bincount(owner, odds), none_right + np.bincount(owner, odds * right)
        slope = (odds / total[owner] - odds * right / wanted[owner]) @ measures
        shrunk = weights * (spread > 0)
        return np.log(total / wanted).sum() + shrunk @ shrunk, slope + 2 * shrunk

    bounds = [(None, 0) if name in _AGAINST else (0, None) for name in names]
    best = minimize(loss, np.zeros(len(names)), jac=True, bounds=bounds).x / scale
    return dict(zip(names, best.round(2).tolist(), strict=True))


if __name__ == "__main__":
    main()
