"""The manual as a site, and the pages that are made from the code."""

import sys
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import make_reference
import pytest
from manual.pages import PAGES, ROOT, inline
from manual.shell import succeed

pytestmark = pytest.mark.slow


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


@pytest.mark.parametrize(
    ("query", "target"), [("KazNERD", "models/tagger.html"), ("--review-size", "reference/commands.html")]
)
def test_a_search_finds_its_page_with_no_request_to_another_host(site, browser, query, target):
    page, elsewhere = browser.new_page(), []

    def keep_local(route):
        if route.request.url.startswith(site):
            route.continue_()
        else:
            elsewhere.append(route.request.url)
            route.abort()

    page.route("**/*", keep_local)
    page.goto(site)
    page.get_by_role("textbox", name="Search").press_sequentially(query)
    page.locator(f".md-search-result a[href*='{target}']").first.click()
    page.wait_for_url(f"**/{target}*")
    assert query in page.locator("article.md-content__inner").inner_text()
    assert elsewhere == []
