import datetime

import pytest

from kb.cases import revising
from kb.cases.models import Case
from kb.search.answers import answer
from tests import factories
from tests.factories import WIDGET_LOG
from tests.kb.curation.pages import change, revert

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def _as_curator(client, db):
    client.force_login(factories.user("curator"))


def test_history_shows_diffs_and_reverts(client):
    case = factories.published("a")
    first = case.revision_id
    revising.publish(revising.draft(factories.content(cause="Wrong."), case))
    assert "+cause: Wrong." in client.get("/curate/cases/a/").text
    revert(client, first)
    assert Case.objects.get().content.cause == "No gadget is attached."
    assert case.revisions.count() == 3


def test_every_old_address_follows_renames_and_merges(client):
    factories.published("a")
    for slug in "bc":
        factories.published(slug, messages=[{"text": f"Sprocket {slug} is out of its socket"}])
    assert "has or had" in change(client, "a", "rename", "b").text
    change(client, "a", "rename", "first")
    change(client, "first", "merge", "b")
    change(client, "b", "merge", "c")
    assert {client.get(f"/cases/{slug}/")["Location"] for slug in ("a", "first", "b")} == {
        "/cases/c/"
    }
    assert [match.case.slug for match in answer(WIDGET_LOG).findings[0].matches] == ["c"]


def test_an_obsolete_case_is_not_matched_until_published_again(client):
    factories.published("a")
    change(client, "a", "obsolete")
    assert answer(WIDGET_LOG).findings[0].verdict == "unknown"
    change(client, "a", "published")
    assert answer(WIDGET_LOG).findings[0].verdict == "known"


def test_the_dashboard_shows_hits_disputes_stale_evidence_and_clusters(client):
    case = factories.published("a", **factories.PROVABLE)
    case.record(factories.proof(case.content, date=datetime.date(2020, 1, 1)))
    client.post("/", {"log": WIDGET_LOG})
    client.post("/feedback/a/", {"word": "wrong"})
    for log in ("OSError: lonely", "TVMError: ran out of 3 cogs", "TVMError: ran out of 70 cogs"):
        client.post("/share/", {"log": log, "confirm": "", "send_in": "on"})
    client.post("/share/", {"log": "OSError: only shared", "confirm": ""})
    page = client.get("/curate/").context
    assert list(page["most_hit"]) == list(page["disputed"]) == [case]
    assert page["stale"] == [(case, "It was last run on 2020-01-01.")]
    assert [cluster.count for cluster in page["clusters"]] == [2, 1]
    client.post(f"/curate/sent/{page['clusters'][0].newest.pk}/dismiss/")
    assert [cluster.count for cluster in client.get("/curate/").context["clusters"]] == [1]


def test_a_merge_keeps_every_fix_with_its_diff_and_asks_to_verify_again(client):
    fix = {**factories.PROVABLE["fixes"][0], "body": "Attach two."}
    messages = [{"text": "A sprocket is out of its socket"}]
    factories.published("a", **factories.PROVABLE | {"fixes": [fix], "messages": messages})
    kept = factories.published("b", **factories.PROVABLE)
    kept.record(factories.proof(kept.content))
    assert "verify it again" in change(client, "a", "merge", "b").text
    moved = Case.objects.get(slug="b").content.fixes[1]
    assert moved.body == "Attach two." and "+attach()" in moved.example


def two_cases():
    fix = {"key": "attach", "title": "Seat it", "body": "Seat the sprocket."}
    messages = [{"text": "A sprocket is out of its socket"}]
    return factories.published("a", messages=messages, fixes=[fix]), factories.published("b")


def test_a_stale_page_changes_nothing_and_says_so(client):
    gone, kept = two_cases()
    seen, first = {"a": gone.version, "b": kept.version}, kept.revision_id
    change(client, "a", "rename", "other")
    change(client, "other", "merge", "b")
    obsolete = {"action": "obsolete", "seen": seen["a"]}
    for path, form in (
        ("/curate/cases/a/change/", obsolete),
        ("/curate/cases/a/change/", {"action": "obsolete"}),
        (f"/curate/revisions/{first}/revert/", {"seen": seen["b"]}),
    ):
        assert "Nothing was done" in client.post(path, form, follow=True).text
    assert Case.objects.get(slug="other").merged_into == kept
    assert len(Case.objects.get(slug="b").content.fixes) == 2


def test_a_redirect_is_never_cached_and_keeps_the_version(client):
    factories.published("a")
    change(client, "a", "rename", "b")
    moved = client.get("/cases/a/?version=0.19")
    assert (moved.status_code, moved["Location"]) == (301, "/cases/b/?version=0.19")
    assert moved["Cache-Control"] == "no-cache"


def test_an_old_anchor_leads_to_its_own_fix_after_a_merge(client):
    two_cases()
    change(client, "a", "merge", "b")
    for slug, title in (("a", "Seat it"), ("b", "Attach a gadget")):
        page = client.get(f"/cases/{slug}/", follow=True).text
        assert page.count('id="fix-attach"') == 1
        assert title in page.split('id="fix-attach"')[1].split("</section>")[0]


def test_reverting_a_merge_gives_the_merged_case_its_page_back(client):
    _, kept = two_cases()
    before = kept.revision_id
    factories.published("c", messages=[{"text": "A third cog is out of its socket"}])
    change(client, "c", "merge", "a")
    change(client, "a", "merge", "b")
    assert "a is published again" in revert(client, before).text
    assert "Seat it" in client.get("/cases/a/").text
    assert client.get("/cases/c/")["Location"].startswith("/cases/a/")


@pytest.mark.parametrize("cues", [{}, {"requires": ["cog.py"]}])
def test_a_merge_keeps_both_errors_matching(client, cues):
    sprocket = "Sprocket pass lost a tooth"
    factories.published("kept", cues={"requires": ["gadget.py"], "excludes": ["sprocket"]})
    factories.published("a", messages=[{"text": sprocket}], cues=cues)
    assert "Merged into kept" in change(client, "a", "merge", "kept").text
    logs = (
        f"cog.py\nTVMError: {sprocket}",
        WIDGET_LOG.replace("build.py", "gadget.py"),
        WIDGET_LOG,
    )
    assert [answer(log).findings[0].verdict == "known" for log in logs] == [True, True, False]
