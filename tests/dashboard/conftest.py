import shutil

import pytest

from support.postgres import postgres_server, postgres_url  # noqa: F401
from support.serving import api, serve, start  # noqa: F401


@pytest.fixture(params=["sqlite", "postgresql"])
def storage(request):
    return {"url": request.getfixturevalue("postgres_url")} if request.param != "sqlite" else {}


@pytest.fixture
def either(serve, storage):  # noqa: F811
    return serve(storage=storage)


# Not for the session: while Playwright is open, no other test could start an event loop.
@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not installed (chromium was not found)")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def browse(browser):
    """Open a server's pages. A script error, a policy breach or a request elsewhere fails."""
    contexts, faults = [], []

    def browse(client, path="/", **options):
        site = str(client.base_url)
        contexts.append(browser.new_context(base_url=site, **options))
        page = contexts[-1].new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda m: "Content Security" in m.text and faults.append(m.text))
        page.on("request", lambda r: r.url.startswith(site) or faults.append(r.url))
        page.goto(path)
        return page

    yield browse
    for context in contexts:
        context.close()
    assert not faults
