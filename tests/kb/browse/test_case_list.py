from kb.reports.storing import store
from matcher.reports import Record
from tests import factories


def found(client, words, **more):
    return [case.slug for case in client.get("/cases/", {"q": words, **more}).context["page"]]


def test_words_a_pasted_error_and_an_option_each_find_their_cases(bundled_db, client):
    assert any(
        "onnx" in slug or "operator" in slug
        for slug in found(client, "unsupported ONNX operator")[:3]
    )
    assert "relay" in found(client, "ModuleNotFoundError: No module named 'tvm.relay'")[0]
    cases = client.get("/cases/", {"q": "-mcpu"}).context["page"]
    assert 0 < cases.paginator.count < 30 and "mcpu" in cases[0].prose


def test_a_message_finds_its_case_and_its_reports_within_the_filters(client, db):
    factories.published("a")
    error = "TVMError: Widget pass found no gadget attached to stage dense_2"
    store([Record(url="https://example.org/t/1", title="No gadget again", error=error)])
    assert found(client, error) == ["a"] and found(client, error, category="deploy") == []
    assert "No gadget again" in client.get("/cases/", {"q": error}).text


def test_a_search_that_is_too_long_is_kept_whole_and_not_run(client, db):
    factories.published("a")
    words = "Widget pass found no gadget attached to stage dense_2 " * 20
    assert found(client, words) == [] and words in client.get("/cases/", {"q": words}).text
