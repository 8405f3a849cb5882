import pytest
from playwright.sync_api import expect

from kb.pastes.examples import example

PHONE = {"width": 390, "height": 700}


@pytest.fixture
def site(whole_site):
    return whole_site


def test_a_search_finds_a_pasted_error_and_says_when_it_fails(site, visit):
    page = visit(site)
    page.get_by_role("link", name="Cases", exact=True).click()
    page.get_by_label("Search the cases").fill("File a.py, line 1 " * 400)
    expect(page.get_by_text("too long for a search")).to_be_visible()
    page.get_by_label("Search the cases").fill("ModuleNotFoundError: No module named 'tvm.relay'")
    expect(page.locator("#found li a").first).to_contain_text("Relay")
    expect(page.get_by_text("too long for a search")).to_be_hidden()
    for fail in (
        lambda route: route.fulfill(status=502, body="<p>Bad gateway"),
        lambda route: route.abort(),
    ):
        page.route("**/cases/?*", fail)
        page.get_by_role("button", name="Search").click()
        expect(page.locator("#found")).to_have_text("The search failed. Try again.")
        page.locator("#found").evaluate("found => found.textContent = 'Old results'")


def test_the_version_follows_to_the_case_and_back_returns_to_the_same_place(site, visit):
    page = visit(site, viewport=PHONE, is_mobile=True)
    page.get_by_role("link", name="Not TVM at all").click()
    page.get_by_label("The log", exact=True).fill(example("relay-import"))
    page.get_by_label("TVM version").first.fill("0.27")
    page.get_by_role("button", name="Find the case").click()
    expect(page.locator(".verdict")).to_have_text("Known case")
    page.get_by_text("Show it in the log").click()
    link = page.get_by_role("link", name="The whole case")
    link.scroll_into_view_if_needed()
    place = link.bounding_box()["y"]
    link.click()
    version = page.get_by_label("Your TVM version")
    expect(version).to_have_value("0.27")
    for typed, said in (("latest", "not a version number"), ("0.12", "Your TVM 0.12")):
        version.fill(typed)
        page.get_by_role("button", name="Show what fits it").click()
        expect(page.locator("main")).to_contain_text(said)
    for _ in range(3):
        page.go_back()
    expect(link).to_be_in_viewport()
    assert link.bounding_box()["y"] == pytest.approx(place, abs=2)
    expect(page.locator(".log")).to_be_visible()
    page.get_by_role("button", name="This fixed it").click()
    expect(page.get_by_role("status")).to_contain_text("Thank you")


def test_the_home_page_leads_in_without_a_log(site, visit):
    page = visit(site, viewport=PHONE, is_mobile=True)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    expect(
        page.get_by_role("region", name="What changed in TVM").locator("li").first
    ).to_be_visible()
    page.get_by_role("region", name="Tuning").get_by_role("link", name="All ").last.click()
    expect(page.get_by_label("Category")).to_have_value("tuning")
    page.get_by_text("What the badges mean").click()
    expect(page.get_by_text("It comes from TVM itself")).to_be_visible()
    page.goto("/reports/?q=argwhere")
    expect(page.locator("#found li a code").first).to_have_text("argwhere")
    page.goto("/accounts/login/")
    page.get_by_role("link", name="Forgot your password?").click()
    expect(page.locator("main")).to_contain_text("--password")


def test_the_api_page_fits_a_phone_and_leads_back(site, visit):
    page = visit(site, viewport=PHONE, is_mobile=True)
    page.get_by_role("link", name="API").click()
    expect(page.locator(".opblock").first).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    page.get_by_role("link", name="Back to tvmkb").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Paste a TVM error")


def test_output_follows_or_stays_where_it_is_put_until_the_run_is_cancelled(site, visit):
    page = visit(site)
    page.goto("/runs/new/")
    loop = "import time\nfor n in range(3000):\n    print('line', n, flush=True)\n    time.sleep(0.02)\n"
    page.locator("[name=snippet]").fill(loop)
    page.locator("main button.primary").dblclick(delay=60)
    output = page.locator("[data-output] pre")
    expect(output).to_contain_text("line 100")
    expect(page.locator("#run")).to_contain_text("s of 60 s")
    assert output.evaluate("pre => pre.scrollHeight - pre.scrollTop - pre.clientHeight") < 8
    output.evaluate("pre => { pre.scrollTop = 40; }")
    expect(output).to_contain_text(f"line {output.inner_text().count('line') + 50}")
    assert output.evaluate("pre => pre.scrollTop") == 40
    page.get_by_role("button", name="Cancel").click(delay=600)
    expect(page.locator("#run:not([aria-busy]) .verdict")).to_contain_text("ancelled")


def test_old_code_is_ported_run_and_diagnosed(site, visit):
    page = visit(site)
    page.get_by_role("link", name="Port", exact=True).click()
    page.get_by_label("Your code").fill("import tvm\ntvm.nd.array([1.0])\nraise KeyError('own')\n")
    page.get_by_role("button", name="Port it").click()
    expect(page.locator("#ported")).to_contain_text("+tvm.runtime.tensor")
    page.get_by_role("button", name="Run the result").click()
    page.get_by_role("button", name="Diagnose").click()
    expect(page.locator("#run:not([aria-busy])")).to_contain_text("1 of the snippet's 3 lines")
