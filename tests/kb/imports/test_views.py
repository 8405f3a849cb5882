import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from kb.cases.models import Case, Revision
from kb.imports import tasks
from kb.imports.models import Import, Lead
from tests.factories import published, user
from tests.kb.imports.threads import add_category, log, question

pytestmark = pytest.mark.django_db
START = "/curate/import/"
LINK = "https://forum.example/t/it-fails/61"


@pytest.fixture
def curator(client):
    client.force_login(user("curator"))
    return client


@pytest.fixture
def known():
    return published(messages=[{"text": "The sprocket pass cannot fold a tensor of <*> elements"}])


def cite_or_draft(client, **fields):
    job, lead = Import.objects.first(), Lead.objects.get()
    return client.post(f"{job.get_absolute_url()}leads/{lead.pk}/", fields, follow=True)


def test_an_uploaded_thread_is_a_draft_at_once_that_opens_in_the_editor(curator):
    upload = SimpleUploadedFile("thread.md", f"# It fails\n\n{question()}".encode())
    page = curator.post(START, {"file": upload}, follow=True).text
    address = f"/curate/revisions/{Revision.objects.get().pk}/"
    assert address in page and "0.8.dev0" in page
    editor = curator.get(address).text
    assert "The sprocket pass" in editor and "relay.reshape" in editor


def test_a_threads_text_stays_text(curator):
    text = f"<img src=x>\n\n{log('<script>')}\n\n<img src=y>\n\nThanks, it works"
    page = curator.post(START, {"text": text}, follow=True).text
    assert "&lt;script&gt;" in page and "&lt;img src=y" in page
    assert "<img src=x" not in page and "<img src=y" not in page


def test_one_click_adds_the_thread_to_a_known_case_once(curator, known):
    page = curator.post(START, {"text": log(), "title": "It fails", "link": LINK}, follow=True)
    assert "Add as a source" in page.text
    cite_or_draft(curator, case=known.pk)
    assert "Cites this thread" in cite_or_draft(curator, case=known.pk).text
    sources = Case.objects.get().content.sources
    assert [(source.title, source.url) for source in sources] == [("It fails", LINK)]
    assert Revision.objects.count() == 2


def test_a_contributors_source_is_only_proposed(client, known):
    client.force_login(user("contributor"))
    client.post(START, {"text": log(), "link": LINK})
    cite_or_draft(client, case=known.pk)
    assert "Proposed as a source" in cite_or_draft(client, case=known.pk).text
    assert Case.objects.get().content.sources == ()
    assert Revision.objects.filter(state="proposed").count() == 1


def test_only_an_offered_case_can_be_given_the_source(curator, known):
    curator.post(START, {"text": log()})
    assert cite_or_draft(curator, case=published("another").pk).status_code == 404


def test_a_known_error_can_still_be_drafted_as_another_cause(curator, known):
    curator.post(START, {"text": log()})
    cite_or_draft(curator)
    assert cite_or_draft(curator).request["PATH_INFO"].startswith("/curate/revisions/")
    assert Case.objects.count() == 2


def test_a_contributor_sees_neither_anothers_import_nor_their_draft(client):
    client.force_login(user("contributor", "first"))
    theirs = client.post(START, {"text": log(), "link": LINK, "title": "Our secret model"}).url
    client.force_login(user("contributor", "second"))
    assert client.get(theirs).status_code == 404
    page = client.post(START, {"text": log(), "link": LINK}, follow=True).text
    assert "Someone else has a draft" in page and "secret model" not in page


def test_a_reader_cannot_import(client):
    client.force_login(user("reader"))
    assert client.post(START, {"text": log()}).status_code == 403


def test_refusals_name_their_cause_beside_the_form(curator, service, other_service):
    for fields, cause in [
        ({"address": f"{other_service.url}/t/1"}, "TVMKB_IMPORT_HOSTS"),
        ({"text": " "}, "no text"),
        ({"text": log(), "link": "javascript:alert(1)"}, "must start with"),
        (
            {
                "file": SimpleUploadedFile(
                    "a.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\1\0\0\0\1\x08\2"
                )
            },
            "an image",
        ),
    ]:
        response = curator.post(START, fields)
        assert response.status_code == 400 and cause in response.text
    assert not Import.objects.exists()


def test_an_address_is_queued_shows_progress_and_can_be_stopped_and_resumed(curator, service):
    page = curator.post(START, {"address": add_category(service, 3)}, follow=True)
    job = Import.objects.get()
    address = job.get_absolute_url()
    assert service.requests == [] and "hx-trigger" in page.text
    seen = {"seen": page.context["seen"]}
    assert curator.get(address, seen, headers={"HX-Request": "true"}).status_code == 204
    assert curator.get(address, seen).status_code == 200  # A link to another page keeps `seen`.
    assert "Resume" in curator.post(f"{address}control/", {"stop": ""}, follow=True).text
    curator.post(f"{address}control/")
    tasks.advance(str(job.pk))
    page = curator.get(address, headers={"HX-Request": "true"}).text
    assert "3 of 3 threads" in page and "hx-trigger" not in page
