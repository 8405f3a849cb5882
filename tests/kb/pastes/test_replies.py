"""The whole answer, with the log's own values, reaches the page, the API and a forum."""

import pytest
from markdown_it import MarkdownIt

from kb.cases.rendering import markdown
from kb.reports.models import Report
from matcher.casefiles.values import in_markdown
from matcher.text.links import thread_key
from tests import factories

pytestmark = pytest.mark.django_db
FIXES = [
    {
        "key": "move",
        "title": "Move it",
        "body": "Empty <{tray|the tray}> first.",
        "example": "-a\n+b\n",
    },
    {"key": "old", "title": "Pad it", "body": "If it must stay,\n\npad it.", "releases": "<0.20"},
]
NAMED = {
    "messages": [{"text": "The gadget tray '<*tray>' holds <*count> widgets, which is too many"}],
    "summary": "A tray holds <{count|too many}> widgets.",
    "cause": "You put <{count|too many}> widgets in <{tray|one tray}>.",
    "fixes": FIXES,
}


def log(tray="left_bin"):
    return f"tvm.error.InternalError: The gadget tray '{tray}' holds 31 widgets, which is too many"


def ask(client, text):
    return client.post("/api/v1/match?full=true", text, "text/plain").json()


def test_the_answer_is_told_with_the_logs_values_and_the_case_without_them(client):
    case = factories.published(**NAMED)
    match = ask(client, log())["matches"][0]
    assert match["values"] == {"tray": "left_bin", "count": "31"}
    assert match["summary"] == "A tray holds 31 widgets."
    assert match["case"]["cause"] == "You put 31 widgets in `left_bin`."
    assert "Empty <code>left_bin</code> first" in client.post("/", {"log": log()}).text
    for path in (case.get_absolute_url(), f"/api/v1/cases/{case.slug}", "/cases/", "/feed.xml"):
        text = client.get(path).text
        assert "holds too many widgets" in text and "{count" not in text and "*tray" not in text


@pytest.mark.parametrize("prose", ["In <{v|it}>.", "`a`<{v|it}>", "<{v|it}><{v|it}>", "\\<{v|it}>"])
@pytest.mark.parametrize("value", ["[a](https://example.org)", "` *a* <b>", "a\n\n# b"])
def test_a_value_is_never_taken_for_markup(prose, value):
    html = markdown(in_markdown(prose, {"v": value}))
    assert not any(tag in html for tag in ("<a", "<em>", "<b>", "<h1>"))
    assert "<code>" in html


def test_the_reply_has_the_fixs_body_beside_its_diff_and_when_the_others_apply(client):
    factories.published(**NAMED)
    reply = ask(client, log("/home/alice/bin"))["forum_reply"]
    assert "Empty `/home/" in reply and "alice" not in reply and "```diff\n-a\n+b\n```" in reply
    assert "#fix-old) (suggested; TVM before 0.20)\n\n  If it must stay,\n\n  pad it." in reply


def test_the_reply_asks_when_the_message_has_several_causes(client):
    general = [NAMED["messages"][0] | {"general": True}]
    factories.published(**NAMED | {"messages": general, "question": "Is <{tray|it}> yours?"})
    reply = ask(client, log())["forum_reply"]
    assert "Is `left_bin` yours?" in reply and "**One possible cause:**" in reply
    assert "Empty `left_bin` first" in reply and "Known case" not in reply


def test_the_reply_gives_reports_as_text_and_not_as_fixes(client):
    assert ask(client, log())["forum_reply"] == ""
    url = "https://github.com/apache/tvm/issues/10"
    Report.objects.create(
        key=thread_key(url),
        url=url,
        title="[Bug] @all <b>",
        state="fixed",
        fixed_in="0.21.0",
        reviewed=True,
    )
    reply = ask(client, url)["forum_reply"]
    assert (
        f'<a href="{url}">[Bug] <code>@all</code> &lt;b&gt;</a> (fixed in 0.21.0)'
        in MarkdownIt().render(reply)
    )
    assert "were not run" in reply


def test_every_form_has_the_other_errors_and_says_that_a_release_has_the_fix(client):
    factories.published(**NAMED, fixed_in="0.9.0")
    other = 'Traceback (most recent call last):\n  File "b.py", line 1, in f\nKeyError: 4711\n'
    text = f"{log()}\n$ python b.py\n{other}"
    forms = [client.post("/", {"log": text, "tvm_version": "0.19"}).text]
    for form in ("markdown", "text", "short"):
        path = f"/api/v1/match?render={form}&tvm_version=0.19"
        forms.append(client.post(path, text, "text/plain").json()["rendered"])
    assert all("4711" in each and "0.19 has that fix" in each for each in forms)


def test_a_warning_takes_one_line_and_the_answer_comes_last(client):
    case = factories.published(**NAMED)
    warning = "[10:00:00] /tvm/src/a.cc:7: Warning: The sprocket is loose, and a default is used"
    text = f"{warning}\nTraceback (most recent call last):\n{log()}"
    answer = client.post("/api/v1/match?render=short", text, "text/plain").json()
    first, blank, *_, last = answer["rendered"].split("\n")
    assert first.startswith("Warning: ") and "sprocket" in first and not blank
    assert last.endswith(case.get_absolute_url())
    assert "<summary>Warning: <code>" in client.post("/", {"log": text}).text


def test_markdown_holds_no_secret_of_the_error_line_and_no_markup_of_a_fixs_title(client):
    token = "hf_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3h"
    factories.published(**NAMED | {"fixes": [FIXES[0] | {"title": "Ask @all ![a](//a.example)"}]})
    answer = client.post("/api/v1/match?render=markdown", log(token), "text/plain").json()
    html = MarkdownIt().render(answer["rendered"])
    assert token not in html and "<code>@all</code>" in html and "<img" not in html


def test_the_prompt_for_a_chat_model_has_the_reply_and_the_whole_cause_redacted(client):
    factories.published(**NAMED)
    page = client.post("/", {"log": log("/home/alice/bin")}).context
    assert page["answer"].forum_reply.strip() in page["brief"]
    assert "You put 31 widgets in `/home/user/bin`" in page["brief"]
    assert "alice" not in page["brief"]
