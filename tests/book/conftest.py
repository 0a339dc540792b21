"""The browser, and the built book served as ``make book`` serves it."""

import pytest
from playwright.sync_api import expect

from benchmarks.browsing import ALL_LIVE, PATIENCE, SITE, book_server
from book._ext.browser import chromium

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture(scope="module")
def address():
    """The book's folder under a path, which it must not mind."""
    with book_server(SITE.parent) as root:
        yield f"{root}{SITE.name}/"


@pytest.fixture
def read(browser, address):
    """Open a page by HTTP. An outside request, a missing file or an error fails the test."""
    contexts, faults = [], []

    def open_page(name, *, live=True, refuse=None, **options):
        context = browser.new_context(**{"viewport": {"width": 1280, "height": 1100}, **options})
        contexts.append(context)
        context.on("request", lambda r: r.url.startswith(address) or faults.append(r.url))
        context.on("response", lambda r: r.status < 400 or faults.append(r.url))
        page = context.new_page()
        page.set_default_timeout(1000 * PATIENCE)
        if refuse:
            context.route(refuse, lambda route: route.abort())
        else:
            page.on("pageerror", lambda error: faults.append(str(error)))
        page.goto(name if "://" in name else f"{address}book/{name}.html")
        if live:
            page.wait_for_function(ALL_LIVE)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults
