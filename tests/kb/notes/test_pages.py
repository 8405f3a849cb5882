import pytest

from kb.notes.lookup import search_notes
from kb.notes.models import NoteVote
from kb.reports.models import Report
from tests.factories import published, user
from tests.notes import ONNX, library_of, note

FILE = "src/s_tir/schedule/primitive/loop_transformation.cc"
FUNCTION = "NotOnlyChildError::DetailRenderTemplate"
URL = f"/errors/{FILE}/{FUNCTION}"
FUSE = "The loops can't be fused because the inner loop j is not the only child of outer loop i."
NOTES = {
    FILE: note("About zebras.") + note("Giraffes <script> in `sch.fuse`. Two. Three.", FUNCTION),
    ONNX: note("Giraffes, imported."),
    "src/relay/op/nn/convolution.cc": note("Old giraffes.", "Conv2DRel", read="0.19"),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("notes")
    library_of(folder, NOTES)
    return folder


@pytest.fixture(autouse=True)
def _own_notes(folder, settings, db):
    settings.BUNDLED_NOTES = folder


def test_a_paste_is_explained_with_no_clone_and_no_runtime(client):
    answer = client.post("/api/v1/match?full=true", f"ScheduleError: {FUSE}", "text/plain").json()
    found = answer["explanation"]
    assert (found["scope"], found["blame"], found["read_in"]) == ("function", "code", ["0.27"])
    assert found["url"].endswith(URL) and "Giraffes" in answer["forum_reply"]
    assert answer["origins"][0]["file"] == FILE and not answer["full_index"]
    page = client.post("/", {"log": f"ScheduleError: {FUSE}"}).text
    assert "Giraffes &lt;script&gt;" in page and f'hx-post="{URL}"' in page


def test_a_notes_page_has_its_card_messages_cases_and_reports(client):
    text = "The loops can't be fused because the inner loop <*> is not the only child"
    published(title="Fusing siblings", messages=[{"text": text}])
    for key, error in (
        ("ours", FUSE),
        ("other", "ValueError: is not the only child of outer loop"),
    ):
        Report.objects.create(key=key, url=key, title=f"Thread {key}", error=error, reviewed=True)
    page = client.get(URL).text
    assert 'og:description" content="Giraffes &lt;script&gt; in `sch.fuse`. Two."' in page
    assert "only child of outer loop" in page and "<script> in" not in page
    assert "Fusing siblings" in page and "Thread ours" in page and "Thread other" not in page
    assert URL in client.get("/sitemap.xml").text


def test_an_earlier_address_leads_to_the_note(client):
    assert client.get(URL.replace("s_tir", "tir")).url == URL
    assert (
        client.get(f"/errors/{FILE}/DependentLoopError::DetailRenderTemplate").url
        == f"/errors/{FILE}"
    )
    for address in (f"{FILE}/Invented", "src/none.cc", "src", "../../README", "%00.cc"):
        assert client.get(f"/errors/{address}").status_code == 404


@pytest.mark.parametrize(
    ("query", "paths"),
    [
        ({"words": "giraffe", "release": "0.27"}, {FILE, ONNX}),
        ({"words": "giraffe", "area": "importers"}, {ONNX}),
        ({"words": "giraffe", "release": "0.7"}, {"src/relay/op/nn/convolution.cc"}),
        ({"words": "only child error"}, {FILE}),
        ({"words": "zebras unheardof"}, {FILE}),
        ({"words": '"( * \0'}, set()),
    ],
)
def test_search_by_words_area_and_release(query, paths):
    assert {each.path for each in search_notes(**query)} == paths


def test_the_list_offers_areas_and_then_notes(client):
    assert "?area=schedules" in client.get("/errors/").text
    page = client.get("/errors/?area=schedules&release=0.19").text
    assert URL in page and ONNX not in page


def test_a_visitor_has_one_vote_and_curators_see_disputes(client):
    client.force_login(user("curator"))
    client.post(URL, {"vote": "helped"})
    assert URL not in client.get("/curate/").text
    assert "Thank you" in client.post(URL, {"vote": "wrong"}).text
    assert NoteVote.objects.get().helped is False and URL in client.get("/curate/").text


def test_a_case_starts_from_a_note(client):
    client.force_login(user("curator"))
    assert "Write a case from it" in client.get(URL).text
    page = client.get("/curate/new/", {"note": f"{FILE}/{FUNCTION}"}).text
    assert "Giraffes" in page and "not the only child" in page
