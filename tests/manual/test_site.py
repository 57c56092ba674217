"""The manual as a site, and the pages that are made from the code."""

import sys
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import make_reference
import pytest
from manual.pages import PAGES, ROOT, inline
from manual.shell import succeed


def test_the_reference_is_current():
    for path, text in make_reference.pages().items():
        assert path.read_text("utf-8") == text, "run python docs/make_reference.py"


def test_the_readme_lists_every_page():
    listed = {link.attrs["href"] for link in inline("README.md", "link_open")}
    assert set(PAGES) - listed == {"README.md"}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The build fails on a broken link, or a page that the menu lacks."""
    folder = tmp_path_factory.mktemp("site")
    succeed([sys.executable, "-m", "mkdocs", "build", "--site-dir", folder], ROOT)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def test_a_search_leads_to_a_model_card_with_no_request_to_another_host(site, browser):
    page, elsewhere = browser.new_page(), []

    def keep_local(route):
        if route.request.url.startswith(site):
            route.continue_()
        else:
            elsewhere.append(route.request.url)
            route.abort()

    page.route("**/*", keep_local)
    page.goto(site)
    page.get_by_role("textbox", name="Search").press_sequentially("KazNERD")
    page.locator(".md-search-result").locator("a[href*='models/tagger.html']").first.click()
    page.get_by_role("heading", name="Model card: tagger.model").last.wait_for()
    page.wait_for_url("**/models/tagger.html*")
    assert elsewhere == []
