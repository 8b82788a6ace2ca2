"""A real browser on a live server."""

import os

import pytest
from django.conf import settings
from playwright.sync_api import expect, sync_playwright

from annotator.models import Practice
from benchmarks import chromium
from tests.browser import firefox
from tests.browser.gate import Gate
from tests.people import client_for

expect.set_options(timeout=30_000)  # Only a test that fails waits so long, and a busy machine needs it.


@pytest.fixture(scope="package")
def browser():
    """Chromium, or Firefox if BLOCKMARK_BROWSER says so."""
    wants_firefox = os.environ.get("BLOCKMARK_BROWSER") == "firefox"
    if wants_firefox and not firefox.find_firefox():
        pytest.fail("No Firefox was found")
    if not wants_firefox and not chromium.find_chromium():
        if os.environ.get("CI"):
            pytest.fail("CI must have Chromium")
        pytest.skip("No Chromium or Chrome was found: install one, or name it in BLOCKMARK_CHROMIUM")
    # Playwright runs an event loop, which makes Django think that the ORM is called from async code.
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        yield (firefox if wants_firefox else chromium).launch(playwright)


@pytest.fixture(scope="session")
def gate(live_server):
    server = live_server.thread.httpd
    server.set_app(Gate(server.get_app()))
    return server.get_app()


@pytest.fixture
def open_page(browser, live_server, gate, transactional_db):
    """Opens a path as a user, in a browser of their own. A script error or a CSP violation fails the test."""
    contexts, faults = [], []

    def open_page(user, path, *, practised=True, **options):
        options = {"viewport": {"width": 1280, "height": 720}} | options
        context = browser.new_context(base_url=live_server.url, **options)
        contexts.append(context)
        context.on("weberror", lambda error: faults.append(error.error))
        context.on(
            "console", lambda line: "Content Security Policy" in line.text and faults.append(line.text)
        )
        if user:
            if practised:
                Practice.objects.get_or_create(user=user)
            cookie = client_for(user).cookies[settings.SESSION_COOKIE_NAME]
            context.add_cookies([{"name": cookie.key, "value": cookie.value, "url": live_server.url}])
        page = context.new_page()
        page.goto(path)
        return page

    with gate.opened():
        yield open_page
        for context in contexts:
            context.close()
    assert faults == []
