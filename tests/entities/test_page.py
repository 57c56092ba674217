import pytest
from playwright.sync_api import expect

import onoma
from onoma.doc import Entity, Passage
from onoma.entities.page import index_page

pytestmark = pytest.mark.slow

MARKUP = "</script><img src=x onerror=alert(1)>$title"


def test_the_index_leads_from_a_name_to_its_passages(browser, tmp_path):
    passages = [Passage("a.pdf", 2, "Ask ", "Jörg Lind", "."), Passage(MARKUP, None, MARKUP, "Lind", "")]
    entities = [Entity("Jörg Lind", "PER", "PER", 2, 2, ["LIND"], passages)]
    entities += [Entity(f"{MARKUP} {n}", "ORG", "ORG-CO", 1, 1, [], passages[:1]) for n in range(250)]
    (path := tmp_path / "index.html").write_text(index_page(entities, MARKUP), "utf-8")
    with browser.new_context() as context:
        page, faults = context.new_page(), []
        page.on("pageerror", lambda error: faults.append(error))
        page.on(
            "request", lambda request: request.url.startswith(path.as_uri()) or faults.append(request.url)
        )
        page.goto(path.as_uri())
        rows = page.locator("tbody tr")
        expect(rows).to_have_count(200)
        page.get_by_role("button", name="Show more").click()
        expect(rows).to_have_count(251)
        page.get_by_label("Type").select_option(label="person")
        expect(rows).to_have_count(1)
        page.get_by_label("Type").select_option("")
        page.get_by_label("Search").fill("lind jorg")
        expect(rows).to_have_count(1)

        page.get_by_role("link", name="Jörg Lind").click()
        expect(page.locator("h3")).to_have_text(["a.pdf", MARKUP])
        expect(page.locator("blockquote")).to_have_text(["Ask Jörg Lind. page 2", f"{MARKUP}Lind"])
        page.go_back()
        expect(page.get_by_role("link", name="Jörg Lind")).to_be_focused()
        assert (faults, page.locator("img").count(), page.title()) == ([], 0, MARKUP)


def test_a_name_leads_to_those_who_appear_with_it(browser, tmp_path):
    texts = ["Lena Ortiz met Omar Lind.", "Omar Lind paid Lena Ortiz and Priya Nair.", "Ask Adam Neumann."]
    onoma.write_mentions(onoma.mentions(texts), path := tmp_path / "index.html")
    with browser.new_context() as context:
        (page := context.new_page()).goto(path.as_uri())
        page.get_by_role("link", name="Lena Ortiz").click()
        expect(page.get_by_role("listitem")).to_have_text(["Omar Lind 2 times", "Priya Nair 1 time"])
        page.get_by_role("link", name="Priya Nair").click()
        expect(page.get_by_role("heading", name="Priya Nair")).to_be_focused()
        page.get_by_role("link", name="All names").click()
        page.get_by_role("link", name="Adam Neumann").click()
        expect(page.get_by_role("heading", name="Appears with")).to_have_count(0)
