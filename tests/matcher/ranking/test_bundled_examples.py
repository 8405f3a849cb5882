"""Every bundled case against the logs that it lists as its own, and as not its own."""

import pytest

from matcher.logs.parse import read_log
from tests.bundled import bundled_cases, bundled_matcher


@pytest.fixture(scope="module")
def cases():
    return {each.slug: each.content for each in bundled_cases() if each.status == "published"}


def offered(log):
    """The cases of the log's first answer, if that is ``known`` or ``several``."""
    judgement = bundled_matcher().judge_log(read_log(log))[0][1]
    return {each.case: each for each in judgement.ranked if judgement.claimed}


def test_every_case_claims_its_examples(cases):
    missed = [
        (slug, log)
        for slug, case in cases.items()
        for log in case.examples
        if slug not in offered(log)
    ]
    assert missed == []


def test_no_case_claims_its_lookalikes(cases):
    """To ask the question of a general message is no claim."""
    claimed = [
        (slug, log)
        for slug, case in cases.items()
        for log in case.lookalikes
        if (found := offered(log).get(slug)) and not found.general
    ]
    assert claimed == []
