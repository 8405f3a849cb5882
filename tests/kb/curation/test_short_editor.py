"""A case from a title, a cause and a fix; its slug; and a form that is sent again."""

from importlib import import_module

import pytest
from django.apps import apps

from kb.cases import revising
from kb.cases.models import Case, Revision
from kb.cases.naming import slug_of
from kb.curation import defaults, initial_data
from kb.curation.breadth import breadth_of
from kb.runs.models import Run
from tests import factories
from tests.kb.curation.pages import Tab, new_case

pytestmark = pytest.mark.django_db
TYPED = {"title": "No gadget", "cause": "It has `none`. So it stops.", "fixes-0-body": "Add one."}
TRACEBACK = """\
Traceback (most recent call last):
  File "/lib/site-packages/tvm/relay/frontend/onnx.py", line 9, in _impl_v1
    return inputs[2]
IndexError: list index out of range
"""


@pytest.fixture
def author(as_role):
    return as_role("contributor")


def propose(client, **changes):
    return client.post("/curate/new/", new_case() | {"action": "propose"} | changes, follow=True)


def test_a_confirmed_run_needs_only_a_title_a_cause_and_a_fix(author):
    run = Run.objects.create(snippet="bad()\n", state="done", outcome="fix_confirmed")
    run.steps.create(runtime="my-fork", stderr=TRACEBACK, exit_code=1)
    error = TRACEBACK.splitlines()[-1]
    run.results.create(main=True, runtime="my-fork", error=error, patched="good()\n")
    assert "Make this a case" in author.get(run.get_absolute_url()).text
    page = author.get(f"/curate/new/?run={run.pk}").text
    assert "+good()" in page and '<option value="my-fork" selected>' in page
    tab = Tab(author, f"/curate/new/?run={run.pk}")
    assert "title" not in tab.form
    assert tab.press("propose").context["problems"] == [
        "Title is missing.",
        "Cause is missing.",
        "Fix 1 what to do is missing.",
    ]
    proposal = tab.press("propose", **TYPED).context["revision"]
    content, fix = proposal.content, proposal.content.fixes[0]
    assert (proposal.state, proposal.case.slug) == ("proposed", "no-gadget")
    assert (content.summary, content.category) == ("It has none.", "import")
    assert (content.reproduction.code, fix.patched, fix.title) == (
        "bad()\n",
        "good()\n",
        "Add one.",
    )
    assert content.cues.requires and not breadth_of(content).problems

    changed = {"cause": "It is gone.", "fixes-0-body": "Add two."}
    tab = Tab(author, f"/curate/revisions/{proposal.pk}/")
    content = tab.press("propose", **changed).context["revision"].content
    assert (content.summary, content.fixes[0].title) == ("It is gone.", "Add two.")


@pytest.mark.parametrize(
    ("prose", "summary"),
    [
        ("Use `a. b`, e.g. **here**. More.", "Use a. b, e.g. here."),
        ("TVM 0.19 needs <{name|a name}> & x < 3\n\nMore.", "TVM 0.19 needs a name & x < 3"),
        ("卷积核大小未设置。请设置它。", "卷积核大小未设置。"),
        ("Do this:\n```python\nf()\n```", "Do this:"),
        ("word " * 99, "word " * 49 + "word…"),
        ("长" * 300, "长" * 249 + "…"),
    ],
)
def test_the_summary_is_the_first_sentence_in_plain_text(prose, summary):
    assert defaults.summary_of(prose) == summary


def test_the_category_is_guessed_from_where_the_error_was_raised():
    log = "TVMError: Check failed: (!axis_used[axis]) is false: duplicate axes in transpose: 1"
    assert initial_data.from_log(log)["category"] == "types"


def test_the_slug_follows_the_title_until_it_is_chosen_or_published(author, as_role):
    url = propose(author).request["PATH_INFO"]
    Tab(author, url).press("propose", title="A better title")
    assert Case.objects.get().slug == "a-better-title"
    Tab(author, url).press("propose", slug="chosen")
    Tab(author, url).press("propose", title="The best title")
    assert Case.objects.get().slug == "chosen"
    Tab(author, url).press("propose", slug="")
    curator = as_role("curator")
    Tab(curator, url).press("publish")
    Tab(curator, url).press("publish", title="Too late")
    assert Case.objects.values_list("slug", "title").get() == ("the-best-title", "Too late")
    assert slug_of("conversion " * 9, "") == "-".join(["conversion"] * 6)


def test_a_turned_down_proposal_frees_its_slug(author, as_role):
    url = propose(author, title="Wanted").request["PATH_INFO"]
    curator = as_role("curator")
    Tab(curator, url).answer("turn-down", "No.")
    assert revising.free_slug("Wanted") == "wanted"
    propose(curator, title="Wanted", action="publish")
    assert Tab(author, url).press("propose").context["revision"].case.slug == "wanted-2"


def test_the_upgrade_frees_the_slugs_of_ended_proposals_only():
    factories.published("published")
    for state in ("closed", "draft", "proposed", "sent back", "turned down", "withdrawn"):
        revising.draft(
            {"title": state}, revising.draft({"title": state}, state="closed").case, state=state
        )
    import_module("kb.cases.migrations.0004_release_slugs").release_slugs(apps, None)
    kept = Case.objects.exclude(slug__startswith="ended-").values_list("slug", flat=True)
    assert sorted(kept) == ["draft", "proposed", "published", "sent-back"]
    assert Case.objects.count() == 7


def test_chinese_titles_give_slugs_and_anchors(as_role):
    fixes = {"fixes-0-key": "", "fixes-0-title": "设置大小", "fixes-1-body": "设置大小。"}
    page = propose(as_role("curator"), action="publish", title="conv2d 卷积核", **fixes)
    assert page.request["PATH_INFO"] == "/cases/conv2d-juan-ji-he/"
    assert 'id="fix-she-zhi-da-xiao"' in page.text and 'id="fix-she-zhi-da-xiao-2"' in page.text
    assert Case.objects.search("卷积").count() == 1


def test_a_new_case_that_is_sent_again_stays_one_proposal(author, as_role):
    url = propose(author).request["PATH_INFO"]
    propose(author)
    assert Revision.objects.count() == 1
    curator = as_role("curator")
    Tab(curator, url).press("save", summary="The curator's.")
    content = propose(author, title="Mended").context["revision"].content
    assert (content.title, content.summary) == ("Mended", "The curator's.")
    assert "It is a draft again" in propose(author, action="save").text
    Tab(curator, url).press("publish")
    assert "published already" in propose(author).text and Case.objects.count() == 1


def test_another_cause_or_another_author_makes_another_proposal(author, as_role):
    propose(author)
    propose(author, title="The same message", cause="Another cause.")
    propose(as_role("contributor", "another"))
    assert Revision.objects.filter(state="proposed").count() == Case.objects.count() == 3


def test_an_edit_that_is_sent_again_stays_one_proposal(author):
    factories.published("a")
    tab = Tab(author, "/curate/cases/a/edit/")
    for change in ({"cause": "New."}, {"cause": "New."}, {"title": "Newer"}):
        tab.press("propose", **change)
    content = Revision.objects.get(state="proposed").content
    assert (content.cause, content.title) == ("New.", "Newer")


def test_a_conflict_over_a_whole_fix_reads_as_text(as_role):
    fixes = [{"key": key, "title": "A title", "body": "A body."} for key in ("one", "two")]
    factories.published("a", fixes=fixes)
    first, second = (Tab(as_role("curator", name), "/curate/cases/a/edit/") for name in "ab")
    first.press("publish", **{"fixes-1-body": "Theirs."})
    page = second.press("publish", **{"fixes-1-title": "", "fixes-1-body": ""}).text
    assert "Fix two" in page and "body: Theirs.\n" in page and "{&#x27;" not in page
