import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from kb.pastes.models import Feedback, Hits, Paste
from matcher.logs.types import MAX_LOG_BYTES
from tests import factories
from tests.factories import WIDGET_LOG

pytestmark = pytest.mark.django_db


def test_a_paste_gets_its_case_and_only_a_count_is_kept(client):
    case = factories.published(**factories.PROVABLE)
    page = client.post("/", {"log": WIDGET_LOG}).text
    for part in ("Known case", case.title, "No gadget is attached.", "+attach()", "Run it"):
        assert part in page
    assert '<mark data-line="4">tvm._ffi.base.TVMError: Widget' in page
    assert (Paste.objects.count(), Hits.objects.get().count) == (0, 1)


def test_htmx_gets_the_answer_alone(client):
    page = client.post("/", {"log": WIDGET_LOG}, headers={"HX-Request": "true"}).text
    assert "No known case" in page and "<html" not in page


def test_a_utf16_file_is_read(client):
    factories.published()
    file = SimpleUploadedFile("build.log", WIDGET_LOG.encode("utf-16"))
    assert "Known case" in client.post("/", {"log": "", "file": file}).text


def test_unknown_offers_a_redacted_report(client):
    report = client.post("/", {"log": WIDGET_LOG, "tvm_version": "0.12"}).context["forum_post"]
    assert "no gadget attached" in report and "TVM version: 0.12" in report
    assert "alice" not in report


def test_pasted_markup_stays_text(client):
    log = "ValueError: </textarea></pre><script>alert(1)</script>\n<img src=x onerror=alert(1)>"
    response = client.post("/", {"log": log, "tvm_version": '"><script>'})
    assert "<script>" not in response.text and "<img src=x" not in response.text
    policy = set(response["Content-Security-Policy"].split("; "))
    assert {"default-src 'none'", "script-src 'self'", "form-action 'self'"} <= policy


@pytest.mark.parametrize(
    ("log", "status", "cause"),
    [
        (b" \n", 400, "empty"),
        (b"\x7fELF" + bytes(500), 400, "not text"),
        (b"x" * (MAX_LOG_BYTES + 1), 413, "5 MB"),
    ],
    ids=["empty", "binary", "large"],
)
def test_unreadable_input_is_told_why(client, log, status, cause):
    response = client.post("/", {"file": SimpleUploadedFile("log", log)})
    assert response.status_code == status and cause in response.context["problem"]


def test_the_largest_log_gives_a_small_page(client):
    factories.published()
    noise = "compiling one more file\n" * ((MAX_LOG_BYTES - len(WIDGET_LOG)) // 24)
    page = client.post("/", {"log": (noise + WIDGET_LOG).replace("\n", "\r\n")}).text
    assert "Known case" in page and len(page) < 200_000


def test_a_link_to_a_cited_thread_finds_the_case(client):
    case = factories.published(sources=[{"title": "A", "url": "https://forum.example/t/gadget/41"}])
    assert case.title in client.post("/", {"log": " https://forum.example/t/41/2\n"}).text
    assert "No known case" in client.post("/", {"log": "https://forum.example/t/4"}).text


def test_a_visitors_feedback_counts_once(client):
    case = factories.published()
    for word in ("wrong", "wrong", "fixed"):
        client.post(f"/feedback/{case.slug}/", {"word": word})
    assert Feedback.objects.get().fixed


def test_a_version_that_cannot_be_read_is_named_and_not_used(client):
    case = factories.published(affected="<0.20")
    pasted = client.post("/", {"log": WIDGET_LOG, "tvm_version": "newest"})
    opened = client.get(case.get_absolute_url(), {"version": "newest"})
    for page in (pasted.text, opened.text):
        assert "“newest” is not a version number" in page and "TVM newest" not in page


def test_a_case_asks_for_a_version_only_if_that_changes_it(client):
    assert "Show what fits it" not in client.get(factories.published().get_absolute_url()).text
    fix = {"key": "old", "title": "Attach it", "body": "Do so.", "releases": "<0.20"}
    url = factories.published("older", fixes=[fix]).get_absolute_url()
    assert "No fix here is for TVM 0.27" in client.get(url, {"version": "0.27"}).text
    assert "No fix here is ruled out for TVM 0.19" in client.get(url, {"version": "0.19"}).text


def test_the_home_page_tells_the_newest_release_from_the_table_and_the_cases(client):
    changes = client.get("/").context["overview"].changes
    assert changes.moved and not changes.new_errors
    assert all(f"{changes.release}.0" not in name.releases for name in changes.moved)
    assert f"<code>{changes.moved[0].name}</code> →" in client.get("/").text
    new = factories.published("new", affected=f">={changes.release}", category="tuning")
    fixed = factories.published("fixed", affected=">=0.7", fixed_in=f"{changes.release}.0")
    overview = client.get("/").context["overview"]
    assert (overview.changes.new_errors, overview.changes.fixed) == ([new], [fixed])
    assert [task.cases for task in overview.tasks if task.title == "Tuning"] == [[new]]


def test_a_private_answer_is_not_cached_so_its_links_open_beside_it(client, settings):
    assert "<base" not in client.post("/", {"log": WIDGET_LOG}).text
    settings.ACCESS = "private"
    client.force_login(factories.user())
    page = client.post("/", {"log": WIDGET_LOG})
    assert "no-store" in page["Cache-Control"] and '<base target="_blank">' in page.text
