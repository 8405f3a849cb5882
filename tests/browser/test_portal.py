"""A team's whole loop on a private site: import, finish, verify, publish, find."""

import pytest
from playwright.sync_api import expect

from tests import webhook_server
from tests.instance import SMALL, wait_for

PASSWORD = "a long test phrase"
SCRIPT = """\
import tvm
from tvm import relay

x = relay.var("x", shape=(2, 3))
y = relay.transpose(x, axes=[1, 1])
relay.build(tvm.IRModule.from_expr(y), target="llvm")
"""
THREAD = f"""\
# Transposing a matrix stops the build

This script fails on TVM 0.19.0:

```python
{SCRIPT}```

```
Traceback (most recent call last):
  File "build.py", line 6, in <module>
    relay.build(tvm.IRModule.from_expr(y), target="llvm")
tvm.error.InternalError: Check failed: (!axis_used[axis]) is false: duplicate axes in transpose: 1
```
"""
VARIANT = "> TVMError: Check failed: !axis_used[axis]: duplicate axes\n> in transpose: 3"
TITLE = "transpose names one axis twice"


@pytest.fixture(scope="module")
def hook():
    with webhook_server.serving() as server:
        yield server


@pytest.fixture(scope="module")
def site(prepared, hook):
    with prepared.copy() as site:
        site.serving(**SMALL, TVMKB_ACCESS="private", TVMKB_WEBHOOK_URL=hook.url)
        for role in ("reader", "contributor", "curator"):
            made = site.command("user", role, "--role", role, input=PASSWORD)
            assert made.returncode == 0, made.stderr
        yield site


def signed_in(site, visit, role):
    page = visit(site)
    page.get_by_label("User name").fill(role)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    return page


def write(page, title, cause, fix):
    """Type the three fields, all of which are on the screen with the button."""
    for label, text in (("Title", title), ("Cause", cause), ("What to do", fix)):
        field = page.get_by_label(label, exact=True).first
        expect(field).to_be_in_viewport(ratio=1)
        field.fill(text)
    expect(page.get_by_role("button", name="Propose")).to_be_in_viewport(ratio=1)
    assert page.evaluate("scrollY") == 0


def test_a_confirmed_run_becomes_one_proposal_on_one_screen(site, hook, visit):
    page = signed_in(site, visit, "contributor")
    script = "import numpy, tvm\ntvm.nd.empty((4,)).copyfrom(numpy.zeros(3, 'float32'))\n"
    page.get_by_role("link", name="Run", exact=True).click()
    page.locator("[name=snippet]").fill(script)
    page.locator("[name=patched]").fill(script.replace("(3,", "(4,"))
    page.get_by_label("Runtime").select_option("relay-0.19")
    page.get_by_role("button", name="Run the snippet").click()
    page.get_by_role("link", name="Make this a case").click()
    expect(page.locator("#preview")).to_contain_text("+tvm.nd.empty")
    for _ in range(2):
        write(page, "数组形状不同", "The two shapes differ.", "Give both one shape.")
        page.get_by_role("button", name="Propose").click()
        expect(page.get_by_role("status")).to_have_text("Proposed. A curator will review it.")
        page.go_back()
        page.reload()
    page.get_by_role("link", name="Curate").click()
    expect(page.get_by_role("link", name="数组形状不同")).to_have_count(1)
    wait_for(lambda: "Proposed: `数组形状不同` by `contributor`" in hook.texts)
    page.get_by_role("link", name="Yours").click()
    page.get_by_role("link", name="array shape do not match").click()
    expect(page.locator(".verdict")).to_contain_text("Fix confirmed")


def test_sent_in_errors_are_counted_grouped_and_dismissed(site, visit):
    page = signed_in(site, visit, "curator")
    for name in ("conv_a", "dense_b"):
        page.goto("/")
        page.get_by_label("The log").fill(f"TVMError: no flange is bolted to {name}")
        page.get_by_role("button", name="Find the case").click()
        page.get_by_role("button", name="Send").click()
        page.get_by_role("button", name="Keep it").click()
    page.get_by_role("link", name="2 sent in").click()
    page.locator("li", has_text="With 2 sets of names").get_by_text("Dismiss").click()
    expect(page.get_by_role("link", name="sent in")).to_have_count(0)


def test_an_imported_thread_becomes_a_verified_case_that_only_the_team_sees(site, visit):
    page = signed_in(site, visit, "curator")
    page.get_by_role("link", name="Curate").click()
    page.get_by_role("link", name="Import a thread").click()
    page.locator("#id_text").fill(THREAD)
    page.get_by_role("button", name="Import").click()
    page.get_by_role("link", name="Finish the draft").click()

    expect(page.get_by_label("Script", exact=True)).to_have_value(SCRIPT.rstrip())
    page.get_by_label("Title", exact=True).fill(TITLE)
    page.get_by_label("Category").select_option("types")
    page.get_by_label("Cause", exact=True).fill("`axes` repeats an axis.")
    expect(page.locator("#preview")).to_contain_text("axes repeats an axis.")
    for fold in page.locator(".folds > details > summary").all():
        fold.click()
    page.get_by_label("Message", exact=True).first.fill("duplicate axes in transpose: <*>")
    page.get_by_label("Runtime").select_option("relay-0.19")
    page.get_by_label("Heading").first.fill("Name each axis once")
    page.get_by_label("What to do").first.fill("Give `axes` a permutation.")
    page.get_by_label("Fixed script").first.fill(SCRIPT.replace("[1, 1]", "[1, 0]"))
    page.get_by_label("Slug").fill("transpose-axis-twice")
    page.get_by_role("button", name="Verify").click()
    page.get_by_role("link", name="Back to the editor").click()
    page.get_by_role("button", name="Publish").click()
    expect(page.get_by_role("heading", level=1)).to_have_text(TITLE)

    reader = signed_in(site, visit, "reader")
    reader.get_by_label("The log").fill(VARIANT)
    reader.get_by_role("button", name="Find the case").click()
    expect(reader.locator(".verdict")).to_have_text("Known case")
    assert reader.locator(".case-title").inner_text() == TITLE
    assert reader.locator(".fix .badge").inner_text() == "verified · compiled"

    stranger = visit(site)
    for path in ("/cases/transpose-axis-twice/", "/cases/?q=axis", "/feed.xml", "/sitemap.xml"):
        stranger.goto(path)
        expect(stranger.get_by_role("heading", level=1)).to_have_text("Sign in")
        assert TITLE not in stranger.content()
    assert stranger.request.post("/api/v1/match", data={"log": VARIANT}).status == 401


def test_a_paste_becomes_a_proposal_that_is_sent_back_and_then_published_once(site, visit):
    author, curator = signed_in(site, visit, "contributor"), signed_in(site, visit, "curator")
    author.get_by_label("The log").fill("TVMError: tray 'left_bin' holds 31 sprockets")
    author.get_by_role("button", name="Find the case").click()
    author.get_by_role("button", name="Write a case from it").click()
    write(author, "A full tray", "Too many.", "Take some out.")
    author.get_by_role("button", name="Propose").dblclick(delay=60)
    expect(author.get_by_role("status")).to_have_text("Proposed. A curator will review it.")

    curator.reload()
    curator.get_by_role("link", name="to review").click()
    curator.get_by_role("link", name="A full tray").click()
    curator.get_by_label("Your reason").fill("Say how many fit.")
    curator.get_by_role("button", name="Send back").click()
    author.goto("/")
    author.get_by_role("link", name="1 sent back").click()
    author.get_by_role("link", name="A full tray").click()
    expect(author.get_by_label("Review", exact=True)).to_contain_text(
        "Sent back by curator: Say how many fit."
    )
    author.get_by_label("Cause", exact=True).fill("Thirty fit.")
    author.get_by_role("button", name="Propose").click()
    curator.get_by_role("link", name="A full tray").click()
    curator.get_by_role("button", name="Publish").dblclick(delay=60)
    expect(curator.get_by_role("status")).to_have_text("Published.")

    author.goto("/")
    author.get_by_label("The log").fill("TVMError: tray 'top_shelf' holds 512 sprockets")
    author.get_by_role("button", name="Find the case").click()
    expect(author.locator(".verdict")).to_have_text("Known case")
