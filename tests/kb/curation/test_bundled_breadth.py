from kb.cases.models import Case
from kb.curation.breadth import breadth_of
from tests.case_share import to_verify


def test_the_bundled_cases_would_be_let_in(bundled_db):
    cases = Case.objects.published().filter(slug__in=to_verify())
    problems = {case.slug: breadth_of(case.content, case).problems for case in cases}
    assert problems
    assert {slug: found for slug, found in problems.items() if found} == {}
