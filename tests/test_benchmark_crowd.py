from benchmarks.crowd import fill
from benchmarks.pastes import Pastes
from kb.cases.models import Case
from tests.factories import content


def test_the_scale_benchmarks_cases_are_listed_as_published_ones_are(db, client):
    fill(30, content(), Pastes([content()], seed=1))
    copied = ("title", "summary", "category", "evidence", "targets", "prose")
    listed = Case.objects.order_by("slug").values(*copied)
    as_filled = list(listed.all())

    assert "3 cases" in client.get("/").text
    for case in Case.objects.all():
        case.refresh()
    assert list(listed.all()) == as_filled
