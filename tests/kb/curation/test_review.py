"""A proposal gets an answer, and no edit on its way is lost or undone."""

import lxml.html
import pytest

from kb.cases import revising
from kb.cases.models import Case, Revision
from tests import factories
from tests.kb.curation.pages import Tab, new_case

pytestmark = pytest.mark.django_db


@pytest.fixture
def author(as_role):
    return as_role("contributor", "author")


@pytest.fixture
def curator(as_role):
    return as_role("curator")


@pytest.fixture
def proposal(author):
    form = new_case() | {"action": "propose", "note": "Met twice this week"}
    return author.post("/curate/new/", form)["Location"]


def test_a_proposal_is_sent_back_corrected_and_published(author, curator, proposal):
    assert "Give the author a reason" in Tab(curator, proposal).answer("send-back", " ").text
    Tab(curator, proposal).answer("send-back", "Say <which> stage.")
    assert "curator: Say &lt;which&gt; stage." in author.get("/curate/").text
    Tab(author, proposal).press("propose", cause="The last stage has none.")
    Tab(curator, proposal).press("publish")
    (ended,) = author.get("/curate/").context["ended"]
    assert (ended.state, ended.content.cause) == ("published", "The last stage has none.")
    steps = author.get(proposal, follow=True).context["steps"]
    assert [step.step for step in steps] == ["proposed", "sent back", "proposed", "reviewed"]


def test_a_turned_down_proposal_keeps_its_reason(author, curator, proposal):
    Tab(curator, proposal).answer("turn-down", "We have this one.")
    assert not curator.get("/curate/").context["waiting"]
    page = author.get("/curate/").text
    assert "turned down" in page and "We have this one." in page


def test_a_curators_edit_keeps_the_author_and_their_note(author, curator, proposal):
    Tab(curator, proposal).press("save", title="A typo less", note="Fixed a typo")
    (waiting,) = author.get("/curate/").context["waiting"]
    assert (waiting.state, waiting.author.username) == ("proposed", "author")
    assert (waiting.note, waiting.reason) == ("Met twice this week", "Fixed a typo")
    Tab(curator, proposal).press("publish", summary="Shorter.")
    assert Case.objects.get().revision.author.username == "author"


def test_an_author_without_an_account_follows_it_too(client, curator, settings):
    settings.ACCESS, settings.OPEN_TO_ALL = "public", ["propose"]
    url = client.post("/curate/new/", new_case() | {"action": "propose"})["Location"]
    Tab(curator, url).answer("turn-down", "Not TVM's.")
    assert "Not TVM" in client.get("/curate/").text
    assert "Not TVM" not in type(client)().get("/curate/").text


@pytest.mark.parametrize("first_action", ["save", "publish"])
def test_two_curators_change_different_fields_of_a_new_proposal(as_role, proposal, first_action):
    one, two = (Tab(as_role("curator", name), proposal) for name in ("one", "two"))
    one.press(first_action, cause="First.", slug="chosen")
    assert two.press("publish", title="Second").status_code == 200
    case = Case.objects.published().get()
    assert (case.slug, case.content.cause, case.content.title) == ("chosen", "First.", "Second")


def test_a_withdrawn_proposal_is_not_published(author, curator, proposal):
    stale = Tab(curator, proposal)
    Tab(author, proposal).discard()
    page = stale.press("publish", cause="Typed with care.")
    assert page.status_code == 409 and "was withdrawn" in page.text
    assert "Typed with care." in page.text
    assert Tab(curator, proposal).press("publish").status_code == 409
    assert not Case.objects.published().exists()


def test_a_corrected_proposal_must_be_read_again(author, curator, proposal):
    stale = Tab(curator, proposal)
    Tab(author, proposal).press("propose", cause="Corrected.")
    assert "Nothing was done" in stale.answer("turn-down", "Wrong cause.").text
    assert "its author changed it" in stale.press("publish").text
    assert not Case.objects.published().exists()
    Tab(curator, proposal).press("publish")
    assert Case.objects.get().content.cause == "Corrected."


def test_an_edit_of_a_case_that_was_merged_away_stays_a_draft(curator):
    gone = factories.published("a")
    kept = factories.published("b", messages=[{"text": "A sprocket is out of its socket"}])
    stale = Tab(curator, "/curate/cases/a/edit/")
    revising.merge(gone, kept)
    page = stale.press("publish", cause="Mine.")
    assert "merged into b" in page.text and "Published." not in page.text
    assert Revision.objects.get(state="draft").data["cause"] == "Mine."


@pytest.mark.parametrize("action", ["verify", "save", "publish"])
def test_an_unchanged_case_leaves_no_draft(curator, action):
    factories.published("a", **factories.PROVABLE)
    page = Tab(curator, "/curate/cases/a/edit/").press(action)
    assert page.request["PATH_INFO"].startswith("/runs/") == (action == "verify")
    assert Revision.objects.count() == 1


def test_with_a_taken_slug_it_is_saved_and_not_proposed(author):
    factories.published("taken")
    form = new_case() | {"action": "propose", "slug": "taken"}
    page = author.post("/curate/new/", form, follow=True)
    assert "has or had the slug taken" in page.text and "The draft is saved." in page.text
    assert page.context["revision"].state == "draft"


@pytest.mark.parametrize("reason", ["See my edit.", ""])
def test_sending_back_keeps_the_curators_edits(author, curator, proposal, reason):
    Tab(curator, proposal).answer("send-back", reason, cause="A clearer cause.")
    latest = author.get(proposal, follow=True).context["revision"]
    assert latest.content.cause == "A clearer cause."
    assert (latest.state, latest.author.username) == (
        "sent back" if reason else "proposed",
        "author",
    )


def test_a_reviewer_is_shown_the_folded_fields_too(author, curator):
    form = new_case(lookalikes=["OSError: private"]) | {"action": "propose"}
    url = author.post("/curate/new/", form)["Location"]
    assert "+lookalikes: OSError: private" in curator.get(url).text


def test_only_a_curator_can_send_back(author, proposal):
    assert Tab(author, proposal).answer("send-back", "No.").status_code == 403


def test_enter_keeps_a_proposal_and_taking_it_back_says_so(author, proposal):
    form = lxml.html.fromstring(author.get(proposal).text).get_element_by_id("editor")
    enter = form.find(".//button").get("value")
    assert Tab(author, proposal).press(enter, cause="More.").context["revision"].state == "proposed"
    assert "It is a draft again" in Tab(author, proposal).press("save").text
