"""Every bundled case against the logs that it lists as its own, and as not its own."""

from pathlib import Path

import pytest

from matcher.casefiles.reading import read_cases
from matcher.logs.parse import read_log
from matcher.ranking.case_index import CaseIndex
from matcher.ranking.matcher import Matcher
from matcher.ranking.profiles import Profile


@pytest.fixture(scope="module")
def cases():
    folders = read_cases(Path(__file__).parents[3] / "fixtures" / "cases")
    return {each.slug: each.content for each in folders if each.status == "published"}


@pytest.fixture(scope="module")
def offered(cases):
    """For a log, the cases of its first answer, if that is ``known`` or ``several``."""
    matcher = Matcher(CaseIndex({slug: Profile.of(case) for slug, case in cases.items()}))

    def offered(log):
        judgement = matcher.judge_log(read_log(log))[0][1]
        return {each.case: each for each in judgement.ranked if judgement.claimed}

    return offered


def test_every_case_claims_its_examples(cases, offered):
    missed = [
        (slug, log)
        for slug, case in cases.items()
        for log in case.examples
        if slug not in offered(log)
    ]
    assert missed == []


def test_no_case_claims_its_lookalikes(cases, offered):
    """To ask the question of a general message is no claim."""
    claimed = [
        (slug, log)
        for slug, case in cases.items()
        for log in case.lookalikes
        if (found := offered(log).get(slug)) and not found.general
    ]
    assert claimed == []
