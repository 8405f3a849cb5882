"""Requests that arrive at the same moment, each on a connection of its own."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.test import Client

from kb.accounts.models import Token, User
from kb.cases import revising
from kb.cases.models import Case, Revision
from kb.runs.models import Run
from tests import factories
from tests.kb.curation.pages import new_case

PASSWORD = "a long test phrase"


@pytest.fixture
def at_once(client, transactional_db, settings):
    settings.RATE_LIMITS = False
    client.force_login(factories.user("curator"))

    def post(request):
        half = Client()
        half.cookies.load({name: cookie.value for name, cookie in client.cookies.items()})
        try:
            return half.post(request[0], request[1] | {"csrfmiddlewaretoken": "page"}, follow=True)
        finally:
            connection.close()

    def send(*requests):
        with ThreadPoolExecutor(len(requests)) as threads:
            return list(threads.map(post, requests))

    return send


def change(slug, action, other):
    return {"action": action, "slug": other, "seen": Case.objects.get(slug=slug).version}


def test_a_double_click_has_one_effect_and_one_answer(at_once):
    def twice(path, form, said):
        first, second = at_once((path, form), (path, form))
        assert first.redirect_chain == second.redirect_chain, path
        assert said in first.text and said in second.text, path
        return first

    twice("/curate/new/", new_case() | {"action": "publish", "slug": "a"}, "Published.")
    case = Case.objects.get()
    first = case.revision_id
    twice(f"/curate/revisions/{first}/", new_case(cause="B.") | {"action": "save"}, "is saved")
    assert Revision.objects.count() == 2
    twice(f"/curate/revisions/{first + 1}/discard/", {}, "is discarded")
    provable = new_case(**factories.PROVABLE) | {"action": "verify"}
    twice(f"/curate/revisions/{first}/", provable, "")
    assert Run.objects.count() == 1

    case = revising.publish(revising.draft(factories.content(cause="C."), case))
    twice(f"/curate/revisions/{first}/revert/", {"seen": case.version}, "Reverted")
    assert case.revisions.filter(state="published").count() == 3
    twice("/curate/cases/a/change/", change("a", "rename", "b"), "Renamed")
    kept = factories.published("kept")
    twice("/curate/cases/b/change/", change("b", "merge", "kept"), "Merged into")
    assert kept.revisions.count() == 2

    person = {"username": "new", "role": "reader", "password1": PASSWORD, "password2": PASSWORD}
    twice("/accounts/people/", person, "Added new.")
    assert User.objects.count() == 2
    pages = at_once(*[("/accounts/", {"name": "laptop"})] * 2)
    assert len({page.context["secret"] for page in pages}) == 1
    twice(f"/accounts/tokens/{Token.objects.get().pk}/revoke/", {}, "revoked")


def test_a_refused_publication_is_not_saved_twice(at_once):
    form = new_case(messages=[{"text": "error"}]) | {"action": "publish"}
    pages = at_once(*[("/curate/new/", form)] * 2)
    assert [page.status_code for page in pages] == [409, 409]
    assert all("too broad" in page.text for page in pages) and Case.objects.count() == 1


def test_two_merges_into_one_case_both_arrive(at_once):
    for slug in "abc":
        factories.published(slug, messages=[{"text": f"Sprocket {slug} is out of its socket"}])
    at_once(*((f"/curate/cases/{slug}/change/", change(slug, "merge", "c")) for slug in "ab"))
    assert len(Case.objects.published().get().content.messages) == 3


def test_new_cases_with_one_title_get_a_slug_each(transactional_db):
    def slug_of_a_draft(_):
        try:
            return revising.draft({"title": "Same"}).case.slug
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as threads:
        assert len(set(threads.map(slug_of_a_draft, range(12)))) == 12
