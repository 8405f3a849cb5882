import pytest
from playwright.sync_api import expect, sync_playwright

from tests import chromium

PATIENCE = 120_000  # It only keeps a broken test from hanging.
expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="module")
def browser():
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        # Playwright runs an event loop in this thread, which Django mistakes for async code.
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        yield playwright.chromium.launch(executable_path=chromium.find())


@pytest.fixture
def visit(browser):
    """Opens a site in a new browser profile. A script error or a CSP violation fails the test."""
    faults = []

    def open_page(site, **options):
        context = browser.new_context(base_url=site.url, **options)
        context.set_default_timeout(PATIENCE)
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        page.goto("/")
        return page

    yield open_page
    for context in browser.contexts:
        context.close()
    assert not faults
