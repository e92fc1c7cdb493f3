"""Real Chromium. A test fails if its page throws, or breaks the content security policy."""

import shutil
from pathlib import Path
from urllib.parse import urlsplit
from uuid import uuid4

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.agents.making import Author

FLAGS = "--disable-gpu --disable-quic --disable-background-networking --disable-component-update --disable-sync".split()
PATIENCE_MS = 60_000
REPORT_VIOLATIONS = """addEventListener("securitypolicyviolation", (event) =>
    reportError(new Error(`${event.violatedDirective} refused ${event.blockedURI} in ${event.sourceFile}`)))"""


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if Path(__file__).parent in item.path.parents:
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="package")
def browser():
    """It ends with this folder's tests, because Playwright's event loop would be in the way of async ones."""
    chromium = shutil.which("chromium")
    assert chromium, "These tests need `chromium` on PATH."
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS)


@pytest.fixture
def new_page(browser):
    """Makes a page of a site's console, in a browser profile of its own. `goto` takes a path."""
    contexts, errors = [], []

    def new_page(site, **options):
        address = urlsplit(str(site.http.base_url))
        defaults = {"viewport": {"width": 1360, "height": 860}, "locale": "en-GB"}
        context = browser.new_context(base_url=f"http://{address.netloc}", **defaults | options)
        contexts.append(context)
        context.set_default_timeout(PATIENCE_MS)
        context.add_init_script(REPORT_VIOLATIONS)
        context.on("weberror", lambda failure: errors.append(failure.error.stack or failure.error.message))
        return context.new_page()

    yield new_page
    for context in contexts:
        context.close()
    assert not errors


@pytest.fixture
def sign_in(new_page):
    """Makes a page that is signed in to a site, as the owner unless a user is named."""

    def sign_in(site, user=None, **options):
        page = new_page(site, **options)
        page.goto(site.sign_in_link(user))
        page.locator(".shell").wait_for()
        return page

    return sign_in


@pytest.fixture
def member():
    return f"ada-{uuid4().hex[:8]}"


@pytest.fixture
def author(site, member):
    """Calls the agents' routes as `member`."""
    return Author(site, member)


@pytest.fixture
def page(sign_in, site, member):
    """Signed in to the shared daemon as `member`, who is new."""
    return sign_in(site, member)
