import re

import pytest
from playwright.sync_api import expect

from kb.pastes.examples import example


@pytest.fixture
def site(whole_site):
    return whole_site


def test_the_winograd_error_leads_to_a_run_that_proves_its_fix(site, visit):
    page = visit(site, permissions=["clipboard-read", "clipboard-write"])
    page.get_by_label("The log").fill(example("winograd"))
    page.keyboard.press("Control+Enter")
    expect(page.locator(".verdict")).to_have_text("Known case")
    expect(page.locator(".verdict")).to_be_focused()
    page.get_by_role("button", name="Copy").first.click()
    assert "+++ b/repro.py\n" in page.evaluate("navigator.clipboard.readText()")

    page.get_by_role("button", name="Run it").click()
    expect(page.locator("#run:not([aria-busy]) .verdict")).to_contain_text("confirmed")
    before, after = page.locator("#run section.card").all()[:2]
    expect(before).to_contain_text("Did you forget to bind?")
    expect(after.locator(".badge")).to_have_text("passed")


@pytest.mark.parametrize(
    ("title", "verdict"),
    [
        ("A Winograd build fails", "Known case"),
        ("One message, two causes", "Known message, several causes"),
        ("Relay on today's TVM", "Known case"),
        ("Not TVM at all", "No known case"),
    ],
)
def test_each_example_is_answered_and_fits_a_phone(site, visit, title, verdict):
    page = visit(site, viewport={"width": 360, "height": 700}, color_scheme="dark")
    page.get_by_role("link", name=title).click()
    expect(page.locator(".verdict h2")).to_have_text(verdict)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_dropped_file_is_answered(site, visit):
    page = visit(site)
    carry = "bytes => { const d = new DataTransfer(); d.items.add(new File([new Uint8Array(bytes)], 'a.log')); return d; }"
    files = page.evaluate_handle(carry, list(example("relay-import").encode("utf-16")))
    page.dispatch_event("#log", "drop", {"dataTransfer": files})
    expect(page.locator(".verdict")).to_have_text("Known case")


def test_cancel_keeps_the_log_and_a_shared_answer_can_be_sent_in(site, visit):
    page, log = visit(site), example("relay-import").replace("/home/user", "/home/alice")
    page.get_by_label("The log").fill(log)
    page.get_by_role("button", name="Find the case").click()
    page.get_by_role("button", name="Share by link").click()
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_label("The log", exact=True)).to_have_value(log)
    page.get_by_role("button", name="Share by link").click()
    page.get_by_role("button", name="Keep it and get the link").click()
    expect(page).to_have_title(re.compile("ImportError: cannot import name 'relay'"))
    page.get_by_role("button", name="Wrong case").click()
    expect(page.get_by_role("status")).to_contain_text("Send to the curators")
    page.get_by_role("button", name="Send to the curators").click()
    expect(page.locator("main")).to_contain_text("and sent to the curators")


def test_pasting_going_back_sharing_and_deleting_need_no_javascript(site, visit):
    page = visit(site, java_script_enabled=False)
    page.get_by_label("The log").fill(example("relay-import").replace("/home/user", "/home/alice"))
    page.get_by_role("button", name="Find the case").click()
    page.get_by_role("link", name="The whole case").click()
    page.go_back()
    page.get_by_role("button", name="Share by link").click()
    page.get_by_role("button", name="Cancel").click()
    page.get_by_role("button", name="Share by link").click()
    page.get_by_role("button", name="Keep it and get the link").click()
    expect(page.locator(".verdict")).to_have_text("Known case")
    link = page.url
    assert "alice" not in page.content()
    page.get_by_role("button", name="Delete").click()
    assert page.goto(link).status == 404
