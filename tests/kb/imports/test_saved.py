import json
import textwrap
from email.message import EmailMessage

import pytest

from kb.imports.details import extract_details
from kb.imports.markup import read_html
from kb.imports.saved import read_saved
from kb.imports.scrubbing import public_link, scrub
from kb.imports.threads import ImportProblem, Post, Thread
from tests.kb.imports.threads import CODE, log

TOPIC = "https://forum.example/t/it-fails/61"
FOOTER = f"""
---
[Visit Topic]({TOPIC}/1) to respond.

You are receiving this because you enabled mailing list mode.

To unsubscribe from these emails, [click here](https://forum.example/email/unsubscribe/0a1b2c)."""
BODY = f"Hello!\n\n{textwrap.indent(CODE, '    ')}\n\ngives\n\n{textwrap.indent(log(), '    ')}\n"


def read(text):
    (thread,) = read_saved(text if isinstance(text, bytes) else text.encode())
    return scrub(thread)


def mail(subject, sender, body, **options):
    message = EmailMessage()
    message["From"], message["Subject"] = sender, subject
    message.set_content(body, **options)
    return message.as_bytes()


@pytest.mark.parametrize(
    "saved",
    [
        mail(
            "[Forum] [Questions] It fails", "Some Body via Forum <x@forum.example>", BODY + FOOTER
        ),
        mail("It fails", "x@forum.example", BODY + FOOTER, cte="quoted-printable"),
        mail("It fails", "x@forum.example", BODY + FOOTER, cte="base64", charset="utf-16"),
        f"[Forum] [Questions] It fails\n\n[somebody via Forum <x@forum.example>]\n\n{BODY}{FOOTER}",
        f"[Forum] It fails\n\n{BODY}{FOOTER}".replace("\n", "\r\n").encode("utf-16"),
    ],
    ids=["eml", "quoted-printable", "base64", "archive text", "utf-16"],
)
def test_a_list_message_gives_its_topic_and_code_and_no_footer(saved):
    thread = read(saved)
    assert (thread.title, thread.url) == ("It fails", TOPIC)
    assert extract_details(thread).snippets == (CODE,)
    for private in ("unsubscribe", "0a1b2c", "receiving", "reporter", "somebody", "x@forum"):
        assert private not in repr(thread)


def test_a_mailbox_is_grouped_by_subject():
    messages = [
        mail("[dev] It fails", "asker@example.org", BODY),
        mail("Another matter", "third@example.org", "Hello"),
        mail("Re: [dev] It fails", "helper@example.org", "> It gives\nUse six elements."),
        mail("Re: It fails", "asker@example.org", "That fixed it."),
    ]
    box = b"".join(
        b"From x@example.org Thu May  2 09:00:00 2024\n" + one + b"\n" for one in messages
    )
    first, second = map(scrub, read_saved(box))
    assert (first.title, second.title) == ("It fails", "Another matter")
    assert extract_details(first).answer.text == "Use six elements."


@pytest.mark.parametrize(
    ("kind", "body"),
    [
        ("format=flowed", "KeyError: the pass \ncannot fold\n  indented\n> quoted \n> too\nEnd"),
        ("format=Flowed; DelSp=Yes", "KeyError: the pass  \ncan \nnot fold\n  indented\n>quoted too \nEnd"),
    ],
)  # fmt: skip
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_flowed_lines_are_joined(kind, body, newline):
    saved = f"From: a@example.org\nSubject: T\nContent-Type: text/plain; {kind}\n\n{body}"
    (thread,) = read_saved(saved.replace("\n", newline).encode())
    assert thread.text == "KeyError: the pass cannot fold\n indented\n> quoted too\nEnd"


def test_a_pipermail_archive_gives_its_posts_whole_and_without_names():
    def message(user, name, body):
        return (
            f"From {user} at example.org  Thu May  2 09:00:00 2024\n"
            f"From: {user} at example.org ({name})\nSubject: [dev] It fails\n\n{body}\n\n"
        )

    note = "-------------- next part --------------\nAn HTML attachment was scrubbed...\nURL: <x>"
    thread = read(
        message("one", "Some Body", log())
        + message("two", "An Other", f"> It gives\n>From 0.9 on, use six elements.\n{note}")
        + message("one", "Some Body", "That fixed it. An Other was right.")
    )
    assert extract_details(thread).answer.text == "From 0.9 on, use six elements."
    assert thread.posts[2].text == "That fixed it. someone was right."


@pytest.mark.parametrize("charset", ["utf-8", "iso-8859-1"])
def test_raw_letters_in_headers_are_read_and_the_name_is_removed(charset):
    saved = (
        "From: Sömé Bödy <a@example.org>\nSubject: Größe =?utf-8?q?f=C3=A4llt?=\n"
        f"Content-Type: text/plain; charset={charset}\n\nSömé Bödy saw it"
    )
    thread = read(saved.encode(charset))
    assert (thread.title, thread.text) == ("Größe fällt", "someone saw it")


def test_a_markdown_export_gives_its_posts_answer_versions_and_pull_request():
    def post(number, name, text):
        return f"**Author:** [@{name}](https://forum.example/u/{name})\\ **Post date:** [May 2]({TOPIC}/{number})\n{text} ---\n"

    pull = "https://example.org/acme/tvm/pull/12"
    thread = read(
        "# It fails **URL:** \\ **Category:** Help\n"
        + post(1, "somebody", "Since `v0.6`, at commit 0123abcd, it fails. It works on x86.")
        + post(2, "another", "Which target?")
        + post(3, "somebody", "ARM. I doubt if that works.")
        + post(4, "another", f"Try [this]({pull}).")
        + post(5, "somebody", "Yes, the patch works.")
    )
    facts = extract_details(thread)
    assert (thread.title, thread.url) == ("It fails", TOPIC)
    assert (facts.answer.text, facts.answer.url) == (f"Try [this]({pull}).", f"{TOPIC}/4")
    assert (facts.versions, facts.pull_requests) == (("0.6", "commit 0123abcd"), (pull,))
    assert "somebody" not in repr(thread)


def test_page_text_gives_the_advice_before_the_thanks():
    thread = read(
        f"It fails\n\nMy code:\n`{CODE}`\n\n{log()}\n\nI changed nothing else.\n\n"
        "Use six elements.\n\nThank you @helper, it works."
    )
    facts = extract_details(thread)
    assert (thread.title, facts.snippets, facts.answer.text) == (
        "It fails",
        (CODE,),
        "Use six elements.",
    )


def test_a_greeting_is_no_title_and_a_dumped_function_is_a_snippet():
    dump = "v0.0.4\nfn (%x: Tensor[(2), float32]) {\nnn.relu(%x)\n}"
    thread = read(f"Hello,\n\n{log()}\n{dump}\nAny idea?")
    assert (thread.title, extract_details(thread).snippets) == ("", (dump,))


def test_a_saved_web_page_gives_its_text_and_address():
    thread = read(
        f'<!DOCTYPE html><head><title>It fails</title><link rel="canonical" href="{TOPIC}">'
        f"<script>var user = 'somebody'</script></head><nav>Sign out</nav><pre>{CODE}</pre>"
    )
    assert (thread.title, thread.url, thread.text) == ("It fails", TOPIC, f"```\n{CODE}\n```")


def test_a_topics_saved_json_is_read():
    posts = [{"id": 1, "post_number": 1, "raw": "Hello"}]
    thread = read(json.dumps({"id": 1, "title": "It fails", "post_stream": {"posts": posts}}))
    assert (thread.title, thread.text) == ("It fails", "Hello")


@pytest.mark.parametrize(("data", "cause"), [(b" \n", "no text"), (b"%PDF-1.7", "PDF")])
def test_a_file_with_no_thread_is_refused_with_the_cause(data, cause):
    with pytest.raises(ImportProblem, match=cause):
        read_saved(data)


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("Some Body said so, and @other-one agrees", "someone said so, and @someone agrees"),
        ("Hi Some, try it\n\nThanks,\nAn Other", "Hi someone, try it\n\nThanks,"),
        ("Try it\n-- \nAn Other\nAcme Ltd", "Try it"),
        ("On Thu, 2 May 2024, An Other wrote:\n> no", "> no"),
        ('[quote="other, post:2"]no[/quote]yes', "yes"),
        ("Phone: +1 555 0100 199", "Phone: <phone>"),
        ("Some relay code:\n@T.prim_func\n@memoize\ndef @main(%x)", None),
        ("```\nx = @relay\n```".replace("@relay", "a @b"), None),
    ],
)
def test_people_are_removed_and_code_is_not(text, kept):
    assert scrub(Thread("", "", (Post(text),), names=("Some Body", "relay"))).text == (kept or text)


@pytest.mark.parametrize(
    ("link", "public"),
    [
        (f"{TOPIC}?u=somebody&utm_source=mail&page=2", f"{TOPIC}?page=2"),
        ("https://name:word@forum.example/t/1", "https://forum.example/t/1"),
        ("javascript:alert(1)", ""),
        ("https://forum.example/email/unsubscribe/0a1b", ""),
    ],
)
def test_a_link_does_not_say_who_shared_it(link, public):
    assert public_link(link) == public


def test_html_that_is_nested_too_deep_is_refused():
    assert read_html("<div>" * 900 + "the end").text == "the end"
    with pytest.raises(ImportProblem, match="nested over 1000"):
        read_html("<b></x>" * 100_000)
