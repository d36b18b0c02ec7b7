"""Opens pages in headless Chromium, and fails a test whose page throws or asks for anything."""

import shutil
import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).parent))

BROWSERS = ("chromium", "chromium-browser", "google-chrome")


@pytest.fixture(scope="session")
def browser():
    api = pytest.importorskip("playwright.sync_api")
    path = next(filter(None, map(shutil.which, BROWSERS)), None)
    if path is None:
        pytest.skip("Chromium is not installed")
    api.expect.set_options(timeout=60_000)  # A busy machine is no failure.
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def show(browser):
    """Gives a page that has finished loading the file at a path."""
    page = browser.new_page(viewport={"width": 1440, "height": 900}, offline=True)
    page.set_default_timeout(60_000)
    problems = []
    page.on("pageerror", lambda error: problems.append(error.stack))
    page.on("console", lambda note: note.type == "error" and problems.append(note.text))
    page.on("request", lambda ask: ask.is_navigation_request() or problems.append(ask.url))

    def load(path, fragment=""):
        page.goto(path.as_uri() + fragment)
        page.wait_for_selector("body[data-ready]")
        page.evaluate("new Promise(requestAnimationFrame)")  # Only the fragment may have changed.
        return page

    yield load
    page.close()
    assert problems == []
