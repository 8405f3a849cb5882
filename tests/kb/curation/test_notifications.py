"""How people learn what waits for them: the menu, the dashboard, their own list and the chat."""

import lxml.html
import pytest
from procrastinate.contrib.django.models import ProcrastinateJob

from kb.curation.sent_in import group_of
from kb.curation.tasks import Undelivered, notify
from kb.pastes.models import Paste
from kb.runs.models import Run
from tests import webhook_server
from tests.kb.curation.pages import Tab, new_case

pytestmark = pytest.mark.django_db


@pytest.fixture
def hook(settings):
    with webhook_server.serving() as server:
        settings.WEBHOOK_URL, settings.SITE_URL = server.url, "https://kb.example.org"
        yield server


def send_in(client, log):
    return client.post("/share/", {"log": log, "confirm": "", "send_in": "on"})["Location"]


def counts(client):
    return lxml.html.fromstring(client.get("/yours/").text).xpath("//nav/a/span/text()")


def test_the_menu_counts_what_waits_for_each_person(client, as_role):
    author, curator = as_role("contributor"), as_role("curator")
    url = author.post("/curate/new/", new_case() | {"action": "propose"})["Location"]
    send_in(client, "TVMError: ran out of 3 cogs")
    assert [counts(each) for each in (client, author)] == [[], []]
    assert counts(curator) == ["1 to review", "1 sent in"]
    Tab(curator, url).answer("send-back", "Say more.")
    assert (counts(author), counts(curator)) == (["1 sent back"], ["1 sent in"])


@pytest.mark.parametrize(
    ("wording", "one", "other", "is_grouped"),
    [
        ("TVMError: tray '{}' holds 31 sprockets", "left", "top", True),
        ("TVMError: no gadget is attached to {}", "fused_nn_dense", "conv2d", True),
        (
            "OpNotImplemented: The following operators are not supported for frontend ONNX: {}",
            "Trilu",
            "Loop, Scan",
            True,
        ),
        ("{}: the tray holds 31 sprockets", "TVMError", "InternalError", True),
        ("TVMError: the tray must be {}", "empty", "full", False),
        ("ModuleNotFoundError: No module named '{}'", "tvm.relay", "scipy", False),
        ("TVMError: Cannot find global function {}", "relay.build", "rpc.Connect", False),
        ("TVMError: Vulkan Error, code=-2: VK_ERROR_{}", "DEVICE_LOST", "TOO_MANY_OBJECTS", False),
        ("KeyError: '{}'", "axis", "pads", False),
        ("TVMError: Check failed: ({}) is false:", "a_ptr != nullptr", "b_node != nullptr", False),
        ("TVMError: {}", "内存不足", "形状不对", False),
    ],
)
def test_errors_are_grouped_unless_the_names_tell_the_cause(wording, one, other, is_grouped):
    assert (group_of(wording.format(one)) == group_of(wording.format(other))) == is_grouped


def test_a_group_starts_a_case_and_dismissing_it_spares_what_came_later(client, as_role):
    curator = as_role("curator")
    for name in ("left", "top"):
        send_in(client, f"TVMError: tray '{name}' holds 31 sprockets")
    (cluster,) = curator.get("/curate/").context["clusters"]
    start = f"/curate/new/?sent={cluster.newest.pk}"
    assert "sprockets" in Tab(curator, start).form["messages-0-text"]
    assert "sprockets" not in as_role("contributor").get(start).text
    send_in(client, "TVMError: tray 'late' holds 31 sprockets")
    curator.post(f"/curate/sent/{cluster.newest.pk}/dismiss/")
    assert "late" in Paste.objects.get(sent_in=True).headline


def test_each_person_lists_only_their_own_pastes_and_runs(client, as_role):
    reader, curator = as_role("reader"), as_role("curator")
    Run.objects.create(snippet="nobodys()")
    links = {
        each: [
            send_in(each, "TVMError: ran out of <b>cogs"),
            each.post("/runs/new/", {"snippet": f"print({number})"})["Location"],
        ]
        for number, each in enumerate((client, reader))
    }
    for each in (client, reader, curator):
        page = each.get("/yours/")
        listed = lxml.html.fromstring(page.text).xpath("//main//li/a/@href")
        assert sorted(listed) == links.get(each, []) and "<b>" not in page.text
        assert "no-store" in page["Cache-Control"]


def test_the_chat_hears_of_each_step_once_and_of_no_private_text(hook, client, as_role):
    author, curator = as_role("contributor"), as_role("curator")
    form = new_case(title="`x` <!channel> @all") | {"action": "propose"}
    url = author.post("/curate/new/", form)["Location"]
    author.post("/curate/new/", form)
    Tab(curator, url).answer("send-back", "A private reason.")
    Tab(curator, url).press("publish", title="Good")
    for _ in range(2):
        send_in(client, "TVMError: a private error")
    for job in ProcrastinateJob.objects.filter(task_name="curation.notify").order_by("id"):
        notify(**job.args)
    assert [text.partition(" <https://kb.example.org/")[0] for text in hook.texts] == [
        "Proposed: `'x' ‹!channel› ＠all` by `contributor`",
        "Sent back: `'x' ‹!channel› ＠all` by `contributor`",
        "Published: `Good` by `contributor`",
        "An error was sent in.",
    ]
    assert hook.texts[0].endswith(f"{url}|Open it>") and "/cases/good/|" in hook.texts[2]


def test_the_chat_hears_of_a_shared_paste_only_once_it_is_sent_in(hook, client):
    jobs = ProcrastinateJob.objects.filter(task_name="curation.notify")
    link = client.post("/share/", {"log": "TVMError: a private error", "confirm": ""})["Location"]
    assert not jobs.exists()
    client.post(f"{link}send/")
    assert jobs.get().args["text"].startswith("An error was sent in.")


def test_a_busy_chat_is_tried_again_and_a_refusal_is_logged_without_the_address(hook, caplog):
    hook.status = 429
    with pytest.raises(Undelivered):
        notify("Hello")
    hook.status = 404
    notify("Hello")
    assert "answered 404" in caplog.text and "secret-key" not in caplog.text
