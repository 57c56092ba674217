"""The manual as a site, and the pages that are made from the code."""

import subprocess
import sys
import tomllib
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import urljoin

import httpx
import make_reference
import make_site
import pytest
from manual.pages import PAGES, ROOT, inline

pytestmark = pytest.mark.slow


def test_the_reference_is_current():
    for path, text in make_reference.pages().items():
        assert path.read_text("utf-8") == text, "run python docs/make_reference.py"


def test_the_readme_lists_every_page():
    listed = {link.attrs["href"] for link in inline("README.md", "link_open")}
    assert set(PAGES) - listed == {"README.md"}


def build(project):
    command = [sys.executable, "-m", "zensical", "build"]
    return subprocess.run(command, cwd=project, capture_output=True, encoding="utf-8", timeout=300)


def test_a_broken_link_or_anchor_fails_the_build(tmp_path):
    make_site.gather(tmp_path)
    (tmp_path / "pages/docs/broken.md").write_text("[A page](none.md), and [a heading](install.md#none)")
    built = build(tmp_path)
    assert built.returncode != 0
    assert "page does not exist" in built.stderr and "anchor does not exist" in built.stderr


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    project = tmp_path_factory.mktemp("manual")
    make_site.gather(project)
    built = build(project)
    assert built.returncode == 0, built.stderr
    handler = partial(SimpleHTTPRequestHandler, directory=project / "site")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def pages_in(menu):
    if isinstance(menu, str):
        return [menu]
    entries = menu.values() if isinstance(menu, dict) else menu
    return [page for entry in entries for page in pages_in(entry)]


def test_the_menu_lists_every_page():
    menu = tomllib.loads((ROOT / "docs/zensical.toml").read_text("utf-8"))["project"]["nav"]
    assert set(pages_in(menu)) == {*PAGES, "CHANGELOG.md"}


def test_every_link_and_picture_is_in_the_site(site):
    """Zensical checks only the links to pages. A browser would download a file of another type."""
    targets = {
        urljoin(site + name, token.attrs.get("href") or token.attrs["src"]).partition("#")[0]
        for name in PAGES
        for token in inline(name, "link_open", "image")
    }
    files = [url for url in targets if url.startswith(site) and not url.endswith(".md")]
    assert site + "NOTICE" in files
    for url in files:
        answer = httpx.get(url, follow_redirects=True, trust_env=False).raise_for_status()
        assert answer.headers["content-type"] in ("text/html", "image/png"), url


@pytest.mark.parametrize(
    ("query", "target"), [("KazNERD", "models/tagger.html"), ("--review-size", "reference/commands.html")]
)
def test_a_search_finds_its_page_with_no_request_to_another_host(site, browser, query, target):
    page, elsewhere = browser.new_page(reduced_motion="reduce"), []

    def keep_local(route):
        if route.request.url.startswith(site):
            route.continue_()
        else:
            elsewhere.append(route.request.url)
            route.abort()

    page.route("**/*", keep_local)
    page.goto(site)
    page.get_by_role("button", name="Search").click()
    page.get_by_role("combobox").fill(query)
    page.locator(f"a[href*='{target}?h=']").first.click()
    page.wait_for_url(f"**/{target}*")
    assert query in page.locator("article.md-content__inner").inner_text()
    page.close()
    assert elsewhere == []
