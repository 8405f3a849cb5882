"""Compares models, weights and thresholds for errors that meet no template.

Templates settle most labelled logs, so each log is judged twice more: with its wording struck from
all of its case, which should still be offered, and without its case, when nothing need be.
"""

import argparse
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks.striking import struck
from kb.local.paths import BUNDLE, data_dir
from kb.search.evaluation.labelled import LabelledLog, Tally, read_labelled
from kb.search.evaluation.trials import judge
from matcher.casefiles.reading import read_cases
from matcher.logs.parse import read_log
from matcher.ranking import near, similar
from matcher.ranking.case_index import CaseIndex
from matcher.ranking.embedding import DEFAULT_MODEL, fetch_model, load_embedder
from matcher.ranking.matcher import Matcher
from matcher.ranking.profiles import Profile
from matcher.ranking.verdicts import Judgement, Neighbours

_NEIGHBOURS = 40
_SWEEPS = (
    (similar, "_LIKELY", (0.1, 0.2, 0.35, 0.7)),
    (near, "_WORTH_EMBEDDING", (0.0,)),
)


@dataclass(frozen=True)
class Trial:
    """A log, and the knowledge base that it is judged against."""

    report: LabelledLog
    profiles: Mapping[str, Profile]
    index: CaseIndex


class ExactSearch:
    """What pgvector does for a site, in memory."""

    def __init__(self, model: str) -> None:
        fetch_model(model, data_dir() / "models")
        embedder = load_embedder(model, data_dir() / "models")
        self._embed = cache(lambda text: embedder.embed([text])[0])
        self._vectors = cache(lambda profile: np.stack([*map(self._embed, profile.signatures())]))

    def among(self, profiles: Mapping[str, Profile], hidden: frozenset[str]) -> Neighbours:
        def nearest(signature: str) -> dict[str, float]:
            vectors = {c: self._vectors(each) for c, each in profiles.items() if c not in hidden}
            cases = [case for case, rows in vectors.items() for _ in range(len(rows))]
            scores = np.concatenate(list(vectors.values())) @ self._embed(signature)
            return {cases[row]: float(scores[row]) for row in np.argsort(scores)[-_NEIGHBOURS:]}

        return nearest


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.ranking", description=__doc__)
    parser.add_argument("file", type=Path, help="labelled logs, as for `tvmkb evaluate`")
    parser.add_argument("models", nargs="*", help="other models to compare")
    options = parser.parse_args()
    cases = list(read_cases(BUNDLE / "fixtures" / "cases"))
    profiles = {each.slug: Profile.of(each.content) for each in cases}
    reports = read_labelled(options.file, {s: c.slug for c in cases for s in (c.slug, *c.aliases)})
    whole = CaseIndex(profiles)
    reworded = [_without_wording(report, profiles) for report in reports if report.fault]
    caseless = [
        Trial(r, {c: p for c, p in profiles.items() if c not in r.right}, whole.without(r.right))
        for r in reports
    ]

    def row(label: str, search: ExactSearch | None) -> None:
        found = Tally.of([t.report for t in reworded], _judged(reworded, search))
        offered = sum(bool(each.ranked) for each in _judged(caseless, search))
        first, strays = f"{found.first}/{found.with_case}", f"{offered}/{len(caseless)}"
        print(f"{label:48}{first:>12}{found.confident:>9}{found.wrong:>9}{strays:>24}", flush=True)

    print(f"{'':48}{'right first':>12}{'claimed':>9}{'wrongly':>9}{'offered without a case':>24}")
    default = ExactSearch(DEFAULT_MODEL)
    row("As shipped", default)
    for setting in _other_settings():
        row(setting, default)
    row("No model", None)
    for name in options.models:
        row(name, ExactSearch(name))


def _without_wording(report: LabelledLog, profiles: Mapping[str, Profile]) -> Trial:
    errors = read_log(report.log).errors
    changed = {**profiles, **{case: struck(profiles[case], errors) for case in report.right}}
    return Trial(report, changed, CaseIndex(changed))


def _judged(trials: Sequence[Trial], search: ExactSearch | None) -> list[Judgement]:
    judged = []
    for trial in trials:
        neighbours = search.among(trial.profiles, frozenset()) if search else None
        judged.append(judge(Matcher(trial.index, neighbours), trial.report.log))
    return judged


def _other_settings() -> Iterator[str]:
    """Each is in force until the next is asked for."""
    for module, name, values in _SWEEPS:
        shipped = getattr(module, name)
        for value in values:
            with patch.object(module, name, value):
                yield f"{name.strip('_').lower()} {value}, not {shipped}"


if __name__ == "__main__":
    main()
