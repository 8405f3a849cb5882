import pytest

from tests.factories import user
from tests.kb.curation.test_editor import new_case

pytestmark = pytest.mark.usefixtures("indexed")

LOG = "TVMError: [10:00:01] /w/tvm/src/pass/gadgets.cc:4: Check failed: g.lanes > 0: "
GONE = "AttributeError: module 'tvm' has no attribute 'relay'"


def test_the_match_api_carries_origins_and_moved_names(client):
    (origin,) = client.post("/api/v1/match", LOG, "text/plain").json()["origins"]
    assert (origin["file"], origin["releases"]) == ("src/pass/gadgets.cc", ["0.1", "0.2.0"])
    assert origin["url"].endswith("/blob/v0.1/src/pass/gadgets.cc#L4")
    assert client.post("/api/v1/match", GONE, "text/plain").json()["moved"]["dropped"] == "0.20.0"


def test_the_answer_shows_source_as_text_and_labels_leads(client):
    page = client.post("/", {"log": LOG}).text
    assert "CHECK(g.lanes &gt; 0);" in page
    assert "leads, not fixes" in page and "Allow gadgets without lanes" in page


def test_the_editor_offers_a_messages_range_and_other_wordings(client):
    client.force_login(user("curator"))
    form = new_case() | {"messages-0-text": "Cannot repack the sealed gadget <*>"}
    page = client.post("/curate/preview/", form).text
    assert "&gt;=0.1,&lt;0.3" in page and "Refusing to repack the sealed gadget" in page


@pytest.mark.parametrize(
    ("log", "said"),
    [
        (GONE, "No successor was found."),
        ("AttributeError: module 'tvm' has no attribute 'testing'", "it may only need"),
        ("AttributeError: module 'tvm.tir' has no attribute 'sin'", "tvm.tirx.sin"),
        ("AttributeError: module 'tvm.ir' has no attribute 'structural_equal'", "tvm_ffi.structural_equal"),
        ("AttributeError: module 'tvm.te' has no attribute 'zzyzx'", "No release up to 0.27 has"),
    ],
)  # fmt: skip
def test_the_page_the_reply_and_the_terminal_say_the_same_of_a_missing_name(client, log, said):
    assert said in client.post("/", {"log": log}).text
    for form in ("markdown", "text", "short"):
        answer = client.post(f"/api/v1/match?render={form}", log, "text/plain").json()
        assert said in answer["rendered"]
