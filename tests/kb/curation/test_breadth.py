"""A case that would claim what is not its own is not published."""

import io

import pytest
from django.core.management import call_command

from kb.cases import revising
from kb.cases.models import Case
from kb.reports.storing import store
from matcher.reports import Record
from tests import factories
from tests.kb.curation.pages import Tab, change, new_case, revert

pytestmark = pytest.mark.django_db


@pytest.fixture
def curator(as_role):
    return as_role("curator")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("<*> is not <*>", "too broad"),
        ("error", "too broad"),
        ("got an unexpected keyword argument <*>", "it would claim “TypeError: greet()"),
        ("Check failed: <*> is false", "too broad"),
        ("a sprocket " + "<*> of " * 50, "has 50 variable parts"),
        ("a sprocket " + "<(a|b|c)> " * 6, "multiply"),
    ],
)
def test_it_is_refused_and_kept_as_a_draft(curator, text, said):
    form = new_case(messages=[{"text": text}])
    assert said in curator.post("/curate/preview/", form).text
    page = curator.post("/curate/new/", form | {"action": "publish"})
    assert page.status_code == 409 and said in page.text
    assert Case.objects.get().status == "draft"


def test_the_panel_shows_the_reports_that_it_would_claim(curator):
    store(
        [
            Record(
                url=f"https://example.org/t/{n}", title=f"Thread {n}", error=f"Widget pass: no {n}"
            )
            for n in range(30)
        ]
    )
    page = curator.post("/curate/preview/", new_case(messages=[{"text": "Widget pass"}])).text
    assert "would claim 30 of 30 reports" in page and "Thread 1" in page
    narrow = new_case(messages=[{"text": "Widget pass: no 12"}])
    page = curator.post("/curate/preview/", narrow).text
    assert "would claim 1 other error" in page and "too broad" not in page


def test_it_must_match_its_own_example(curator):
    form = new_case(examples=["TVMError: something else"]) | {"action": "publish"}
    assert "does not match its own example 1" in curator.post("/curate/new/", form).text


def test_a_merge_that_drops_a_cue_is_refused(curator):
    factories.published("kept")
    factories.published("a", messages=[{"text": "<*> is not <*>"}], cues={"requires": ["sprocket"]})
    assert "too broad" in change(curator, "a", "merge", "kept").text
    assert Case.objects.published().count() == 2


def test_a_stored_broad_case_loads_and_is_flagged_and_cannot_be_reverted_to(curator, tmp_path):
    first = factories.published("a", messages=[{"text": "<*> is not <*>"}]).revision_id
    call_command("export", tmp_path)
    call_command("import", tmp_path, stderr=(warned := io.StringIO()))
    assert "too broad" in warned.getvalue() and "too broad" in curator.get("/curate/").text
    assert "Published." in Tab(curator, "/curate/cases/a/edit/").press("publish", cause="C.").text
    revising.publish(revising.draft(factories.content(), Case.objects.get()))
    assert "too broad" not in curator.get("/curate/").text
    assert "Not reverted" in revert(curator, first).text
