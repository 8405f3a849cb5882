"""The model proposes, and only the sandbox confirms."""

import json

import pytest

from kb.assistant import model, tasks
from kb.assistant.asking import assist
from kb.cases.models import Revision
from kb.ops.doctor import check_assistant
from kb.runs import executing, queue
from kb.runs.models import Run
from tests import factories
from tests.chat_server import call
from tests.instance import wait_for
from tests.runtimes import runtime

pytestmark = pytest.mark.django_db
TOKEN = "hf_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3h"
TWO_FAULTS = """\
import numpy as np
import tvm
a = tvm.runtime.tensor(np.ones(4, "float32"))
a.copyfrom(np.ones(5, "float32"))
b = a.copyto(7)
"""
FIRST = {"old": "np.ones(5,", "new": "np.ones(4,"}
SECOND = {"old": "copyto(7)", "new": "copyto(tvm.cpu())"}
ANSWER = (
    "Cause: The array has five elements. It must have four.\n\nFix: Give it four. Name a device."
)
LOG = 'Traceback (most recent call last):\n  File "/home/alice/a.py", line 1, in f\nKeyError: 7\n'


@pytest.fixture
def post(client):
    def start(**body):
        body = {"assist": True, "runtime": "relax-0.27"} | body
        return client.post("/api/v1/runs", body, content_type="application/json")

    return start


@pytest.fixture
def ask(client, post, chat):
    def converse(*script, **body):
        runtime("relax-0.27")
        chat.script = script
        accepted = post(**body or {"log": LOG})
        assert accepted.status_code == 202, accepted.content
        executing.execute_run(accepted.json()["id"], assist)
        return client.get(f"/api/v1/runs/{accepted.json()['id']}").json()

    return converse


def heard(chat, request=-1):
    """The last message of one of the requests that the model got."""
    return chat.requests[request]["messages"][-1]["content"]


def test_it_goes_on_to_a_cure_dodges_nothing_and_becomes_a_draft(ask, chat, client):
    dodge = {"old": "b = a.copyto(7)\n", "new": ""}
    whole = TWO_FAULTS.replace(*FIRST.values()).replace(*SECOND.values())
    attempts = (call("try_patch", edits=[FIRST]), call("try_patch", edits=[dodge]))
    run = ask(*attempts, call("try_patch", script=whole), ANSWER, snippet=TWO_FAULTS)
    assert "uncovers another" in heard(chat, 1) and "confirms" not in heard(chat, 2)
    assert run["outcome"] == "fix_confirmed" and "+b = a.copyto(tvm.cpu())" in run["patch"]
    assert run["assistant"] == {"model": "openai:scripted", "text": ANSWER, "problem": ""}
    assert run["steps"][-1]["label"] == "The assistant's attempt 3"
    page = client.get(run["url"]).text
    assert "not checked" in page and "The assistant's patch" in page

    client.force_login(factories.user("contributor"))
    client.post(f"/runs/{run['id']}/draft/")
    draft = Revision.objects.get()
    assert (draft.state, draft.case.verifications.count()) == ("draft", 0)
    assert (draft.author.username, draft.step) == ("contributor", "saved")
    assert draft.data["reproduction"]["code"] == TWO_FAULTS and draft.data["messages"]
    fix = draft.data["fixes"][0]
    assert (fix["title"], fix["patched"]) == ("Give it four.", whole)


def test_a_cover_up_is_not_confirmed_and_the_model_may_not_say_that_it_is(
    ask, chat, settings, client
):
    settings.ASSISTANT_ATTEMPTS = 1
    hidden = TWO_FAULTS.replace("a.copyfrom", "# a.copyfrom").replace("b = a", "# b = a")
    run = ask(f"```python\n{hidden}```", "Fix confirmed.", snippet=TWO_FAULTS)
    assert (run["outcome"], run["patch"], len(run["steps"])) == ("reproduced", None, 2)
    assert run["assistant"]["text"].startswith("```python") and len(chat.requests) == 1
    chat.requests.clear()
    run = ask("Fix confirmed.")
    assert run["assistant"]["text"] == "" and "confirmed no fix" in run["assistant"]["problem"]
    brief = Run.objects.exclude(snippet="").get().get_absolute_url() + "brief/"
    assert "a.copyto(7)" in client.get(brief).text


def test_its_tools_read_the_release_and_a_name_that_it_lacks_is_sent_back(ask, chat):
    case = factories.published()
    run = ask(
        call("search_source", text="def from_onnx(", folder="python/tvm/relax"),
        call("read_source", path="../../../../etc/passwd"),
        call("read_case", slug=case.slug),
        call("look_up_name", name="tvm.nd.array"),
        call("search", words="widget gadget"),
        call("run_snippet", code="print(6 * 7)"),
        "Use `tvm.relay.build` and `relax.frobnicate`.",
        "Use `tvm.compile`. ![a](https://evil.example/a) https://tvm.apache.org/docs <b>",
    )
    assert "onnx_frontend.py" in heard(chat, 1) and "no such file" in heard(chat, 2)
    assert "No gadget is attached" in heard(chat, 3) and "tvm.runtime.tensor" in heard(chat, 4)
    assert case.slug in heard(chat, 5) and heard(chat, 6) == "42\n"
    assert "has no `tvm.relay.build`, `relax.frobnicate`" in heard(chat, 7)
    text = run["assistant"]["text"]
    assert "evil" not in text and "![" not in text and "https://tvm.apache.org/docs" in text
    assert (run["outcome"], run["headline"]) == ("cannot_run", "Nothing was run")
    assert "alice" not in json.dumps(chat.requests)


def test_no_attachment_reaches_the_model(ask, chat):
    files = [{"name": "data.txt", "text": "very private words"}]
    snippet = "print(open('data.txt').read())\nint('a')\nint('b')\n"
    peek = call("run_snippet", code="print(open('data.txt').read())")
    edit = call("try_patch", edits=[{"old": "'a'", "new": "'1'"}])
    ask(peek, edit, ANSWER, snippet=snippet, attachments=files)
    assert "FileNotFoundError" in heard(chat, 1) and "'b' (script lines: 3)" in heard(chat, 2)
    assert "very private" not in json.dumps(chat.requests)


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        (401, "refused this site's key"),
        (400, "answered 400"),
        (b"<html>", "server failed"),
        ("", "no answer that could be used"),
        (call("no_such_tool"), "no answer that could be used"),
        (call("look_up_name", name="a"), "used up its requests"),
        ({"refusal": "No."}, "refused to answer"),
    ],
    ids=range(7),
)
def test_a_failing_model_gives_a_clear_message(ask, reply, said):
    run = ask(reply)
    assert run["state"] == "done" and said in run["assistant"]["problem"]


def test_a_model_that_hangs_leaves_the_ordinary_result_whole(ask, settings):
    settings.ASSISTANT_SECONDS = 1
    run = ask(None, snippet="int('shape')")
    assert run["outcome"] == "reproduced" and "shape" in run["error"]
    assert "did not finish in time" in run["assistant"]["problem"]


@pytest.mark.django_db(transaction=True)
def test_it_takes_no_place_of_the_worker_and_can_be_cancelled(post, chat, client):
    runtime("relax-0.27")
    chat.script = [None]
    run = Run.objects.get(pk=post(log=LOG).json()["id"])
    assert queue.ProcrastinateJob.objects.get(pk=run.job).task_name == tasks.perform.name
    tasks.perform(str(run.pk))  # It returns, though the model never will.
    wait_for(lambda: chat.requests)
    assert client.post(f"/api/v1/runs/{run.pk}/cancel").json()["outcome"] == "cancelled"
    wait_for(lambda: tasks._places._value == 2)


def test_who_may_ask_and_what_is_refused(post, chat, settings, client):
    def refusal(**body):
        response = post(**{"log": LOG} | body)
        return response.status_code, response.json().get("detail", "")

    secret = f"key = '{TOKEN}'\n{TWO_FAULTS}"
    assert "nothing was sent" in refusal(snippet=secret, refuse_secrets=False)[1]
    assert "scripted at 127.0.0.1" in client.post("/", {"log": LOG}).text
    settings.ACCESS, settings.OPEN_TO_ALL = "public", ["run"]
    settings.ASSISTANT_DAILY, settings.ASSISTANT_SITE_DAILY = 1, 2
    assert refusal() == (403, "The assistant needs an account. Sign in, or send a token.")
    for name, status in (("ann", 202), ("bob", 202), ("cyd", 429)):
        client.force_login(factories.user(name=name))
        assert refusal()[0] == status and refusal()[1].startswith("You have")
    assert int(post(log=LOG)["Retry-After"]) > 23 * 3600
    settings.ASSISTANT_MODEL = ""
    assert refusal() == (
        422,
        "This site has no assistant. Its operator can set TVMKB_ASSISTANT_MODEL.",
    )
    page = client.post("/", {"log": LOG}).text
    assert "Ask the assistant" not in page and "Copy for a chat model" in page
    assert not chat.requests


def test_doctor_checks_the_model(chat, settings, monkeypatch):
    chat.script = ["Yes.", 401]
    assert check_assistant().healthy and not check_assistant().healthy
    monkeypatch.delenv("ANTHROPIC_API_KEY", raising=False)
    settings.ASSISTANT_MODEL, settings.ASSISTANT_URL = "anthropic:some-model", ""
    assert "ANTHROPIC_API_KEY" in model.problem()
