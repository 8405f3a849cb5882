import html
import re

import pytest
from django.conf import settings
from django.http import QueryDict

from kb.cases import revising
from kb.cases.models import Case, Revision
from kb.curation import initial_data
from kb.curation.editor_form import EditorForm
from kb.curation.validation import problems
from kb.reports.models import Report
from kb.reports.storing import store
from kb.search.answers import answer
from matcher.casefiles.reading import read_cases
from matcher.casefiles.schema import CaseContent
from matcher.ranking.breadth import measure
from matcher.reports import Record
from tests import factories
from tests.factories import WIDGET_LOG
from tests.kb.curation.pages import form_of, new_case

pytestmark = pytest.mark.django_db


def test_every_bundled_case_passes_through_the_form_unchanged():
    for folder in read_cases(settings.BUNDLED_CASES):
        posted = QueryDict(mutable=True)
        posted.update(form_of(EditorForm(folder.content.model_dump(mode="json"))))
        editor = EditorForm(posted=posted)
        assert editor.is_valid() and not problems(editor.data()), folder.slug
        assert CaseContent.model_validate(editor.data()) == folder.content, folder.slug


def test_a_contributor_proposes_and_a_curator_publishes(as_role):
    contributor, curator = as_role("contributor"), as_role("curator")
    assert contributor.post("/curate/new/", new_case() | {"action": "publish"}).status_code == 403
    url = contributor.post("/curate/new/", new_case() | {"action": "propose"})["Location"]
    assert as_role("contributor", "another").get(url).status_code == 404
    assert url in curator.get("/curate/").text
    assert answer(WIDGET_LOG).findings[0].verdict == "unknown"
    curator.post(
        url, form_of(curator.get(url).context["editor"]) | {"action": "publish", "slug": "w"}
    )
    assert answer(WIDGET_LOG).findings[0].matches[0].case.slug == "w"
    assert Case.objects.get().revision.author.username == "contributor"
    assert not curator.get("/curate/").context["waiting"]


def test_an_incomplete_case_is_saved_but_not_published(as_role):
    form = new_case() | {"action": "publish", "cause": "", "affected": "new ones"}
    page = as_role("curator").post("/curate/new/", form, follow=True)
    assert "Cause is missing." in page.text and "Affected is not valid" in page.text
    assert Revision.objects.get().data["affected"] == "new ones"
    assert not Case.objects.published().exists()


def test_a_paste_starts_a_case(as_role):
    page = as_role("contributor").post("/curate/new/", {"from": "paste", "log": WIDGET_LOG})
    form = form_of(page.context["editor"])
    assert form["messages-0-text"] == "Widget pass found no gadget attached to stage <*>"
    assert "stage conv_7" in form["examples-0-log"] and "alice" not in form["examples-0-log"]


@pytest.mark.parametrize(
    ("log", "template"),
    [
        ("TVMError: tray 'left_bin' holds 31", "tray '<*>' holds <*>"),
        (
            "TVMError: cannot stack [1, 3, 224] on %7 at scale 0.5",
            "cannot stack [<*>] on %<*> at scale <*>",
        ),
        ("ModuleNotFoundError: No module named 'tvm.sprocket'", "No module named 'tvm.sprocket'"),
        ("KeyError: 'sprocket_7'", "'sprocket_7'"),
    ],
)
def test_the_first_template_is_as_general_as_it_can_safely_be(log, template):
    assert initial_data.from_log(log)["messages"][0]["text"] == template


def test_a_cluster_of_reports_starts_a_case(as_role):
    links = [f"https://example.org/t/{number}" for number in (1, 2)]
    store(
        [
            Record(url=url, title="Stuck", error="TVMError: ran out of 31 spare cogs")
            for url in links
        ]
    )
    curator = as_role("curator")
    start = re.search(r'href="(/curate/new/\?[^"]+)"', curator.get("/curate/gaps/").text)[1]
    form = form_of(curator.get(html.unescape(start)).context["editor"])
    assert form["messages-0-text"] == "ran out of <*> spare cogs"
    assert {form["sources-0-url"], form["sources-1-url"]} == set(links)


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"summary": "x" * 251}, "Summary has 251 characters, and can have 250 at most."),
        ({"fixes-0-key": "A B"}, "Fix 1 anchor must be lower-case words and digits, joined by"),
        ({"fixed_in": "soon"}, "Fixed in must be a release, such as 0.7"),
        ({"sources-0-title": "T", "sources-0-url": "here"}, "Source 1 link must be an address"),
        ({"messages-0-releases": "new"}, "Message 1 releases is not valid: write a range"),
        ({"activities": "sleeping"}, "Activity 1 must be one of"),
        ({"files-0-name": "a/b", "files-0-text": "x"}, "must be a plain file name"),
        ({"slug": "Two Words"}, "Use lower-case words and digits"),
    ],
)
def test_validation_speaks_plainly(as_role, change, said):
    assert said in as_role("curator").post("/curate/new/", new_case() | change, follow=True).text


def test_the_panel_previews_finds_duplicates_and_tests_a_log(as_role):
    existing, curator = factories.published(), as_role("curator")
    form = new_case(title="Mine", cause="It is **bold**.") | {"test_log": WIDGET_LOG}
    page = curator.post("/curate/preview/", form).text
    assert "<strong>bold</strong>" in page and existing.title in page and "Matches:" in page
    page = curator.post("/curate/preview/", form | {"test_log": "KeyError: 3"}).text
    assert "Does not match:" in page


def two_edits(as_role, first, second):
    url = f"/curate/revisions/{factories.published().revision_id}/"
    one, two = as_role("curator", "one"), as_role("curator", "two")
    form = form_of(one.get(url).context["editor"]) | {"action": "publish"}
    one.post(url, form | first)
    return two, two.post(url, form | second)


def test_edits_to_different_fields_are_both_kept(as_role):
    first = {"cause": "First.", "fixes-0-cost": "Time.", "messages-1-text": "First wording"}
    second = {"title": "Second", "fixes-0-body": "Second.", "messages-1-text": "Second wording"}
    two_edits(as_role, first, second)
    content = Case.objects.get().content
    assert (content.cause, content.title) == ("First.", "Second")
    assert (content.fixes[0].cost, content.fixes[0].body) == ("Time.", "Second.")
    assert len(content.messages) == 3


def test_edits_to_one_field_are_both_shown_and_neither_is_lost(as_role):
    two, page = two_edits(as_role, {"cause": "First.", "title": "T"}, {"cause": "Second."})
    assert page.status_code == 409 and "First." in page.text
    assert Case.objects.get().content.cause == "First."
    form = form_of(page.context["editor"])
    assert (form["cause"], form["title"]) == ("Second.", "T")
    two.post(f"/curate/revisions/{page.context['revision'].pk}/", form | {"action": "publish"})
    assert Case.objects.get().content.cause == "Second."


def test_a_draft_keeps_a_reproduction_that_has_no_script_yet(as_role):
    form = new_case() | {"repro-runtime": "relay-0.19", "repro-note": "To do."}
    page = as_role("contributor").post("/curate/new/", form, follow=True)
    assert "Reproduction code is missing." in page.text
    assert Revision.objects.get().data["reproduction"]["note"] == "To do."


def test_an_emptied_slug_is_taken_from_the_title(as_role):
    curator = as_role("curator")
    url = curator.post("/curate/new/", new_case(title="Working title"))["Location"]
    for _ in range(2):
        url = curator.post(url, new_case(title="Final title"))["Location"]
        assert Case.objects.get().slug == "final-title"


def test_without_an_account_a_visitor_sees_only_this_browsers_drafts(client, settings):
    settings.ACCESS, settings.OPEN_TO_ALL = "public", ["propose"]
    operators = revising.draft(factories.content(title="From private mail"))
    url = client.post("/curate/new/", new_case())["Location"]
    assert client.get(url).status_code == 200
    assert client.get(f"/curate/revisions/{operators.pk}/").status_code == 404
    assert "From private mail" not in client.get("/curate/").text
    assert type(client)().post(url, new_case(cause="Mine now.")).status_code == 404
    assert client.get("/curate/import/")["Location"].startswith("/accounts/login/")


def test_a_case_from_one_of_pythons_messages_keeps_its_names_and_requires_its_place():
    log = "TypeError: 'IntImm' object is not iterable"
    assert initial_data.from_log(log)["messages"][0]["text"] == "'IntImm' object is not iterable"
    report = Report(error="IndexError: list index out of range", frames=["frontend/onnx.py:_impl"])
    data = initial_data.from_reports([report])
    assert data["cues"] == {"requires": ["frontend/onnx.py"]}
    assert not measure(factories.content(**data | {"sources": []})).problems
