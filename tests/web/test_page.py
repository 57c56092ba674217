import re

import openpyxl
import pytest
from playwright.sync_api import expect

from onoma import Span
from onoma.formats.tables import read_columns
from onoma.names.labelled import read_labelled_names
from onoma.tagging.display import html
from onoma.tagging.display.documents import Document

MARKUP = "<img src=x onerror=alert(1)>"
FIRST_LETTER_ACROSS = """(box) => {
    const letter = new Range(), text = document.createNodeIterator(box, NodeFilter.SHOW_TEXT);
    let node; do node = text.nextNode(); while (!node.length);
    letter.setStart(node, 0); letter.setEnd(node, 1);
    return (letter.getBoundingClientRect().x - box.getBoundingClientRect().x) / box.clientWidth;
}"""


@pytest.fixture
def page(browser, api):
    """Fails its test if a script breaks or anything is asked of another server."""
    home, faults = str(api.base_url), []
    with browser.new_context() as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda request: home in request.url or faults.append(request.url))
        page.goto(home)
        expect(page.get_by_role("tab", selected=True)).to_have_text("Names")
        yield page
    assert not faults


def download(page, button, folder):
    with page.expect_download() as started:
        page.get_by_role("button", name=button).click()
    started.value.save_as(path := folder / started.value.suggested_filename)
    return path


def test_names_stay_text_and_their_corrections_are_labelled_names(page, classifier, tmp_path):
    names = ["Lake Qwx", MARKUP, '=HYPERLINK("x")', 'झील "क", ख']
    page.get_by_label("Names, one a line").fill("\n\n".join(names))
    expect(page.locator("#names bdi")).to_have_text(names)
    ranking = classifier.rank(names[:1], 3)
    bars = [f"{kind}{share:.0%}" for kind, share in zip(*(rows[0] for rows in ranking), strict=True)]
    expect(page.locator("#names li").first.locator(".bar")).to_have_text(bars)
    types = ["EVT-OC" if kind == "PER" else "PER" for kind in classifier.predict(names)]
    for name, kind in zip(names, types, strict=True):
        page.get_by_label(f"Type of {name}").select_option(kind)
    page.get_by_label("Type of Lake Qwx").select_option("LOC-OT")
    rows = read_labelled_names([download(page, "Download corrections", tmp_path)])
    assert rows["name"].to_list() == [MARKUP, "'" + names[2], names[3]]
    assert rows["type"].to_list() == types[1:]


def test_text_is_marked_at_the_right_places_and_in_its_own_direction(page, api):
    text = f"مرحبا بالعالم\n\n😀😀 {MARKUP}.\n\nOmar Lind joined Bank of Oslo."
    page.get_by_role("tab", name="Text").click()
    page.get_by_role("textbox").fill(text)
    spans = api.post("/v1/tag", json={"texts": [text]}).json()["documents"][0]["spans"]
    expect(page.locator("mark")).to_have_text([span["text"] for span in spans])
    expect(page.locator("mark mark").last).to_have_text("Oslo")
    expect(page.locator("mark", has_text="Omar Lind")).to_have_attribute("data-note", re.compile(r"\d+%"))
    tagged = page.locator(".tagged")
    assert tagged.text_content() == text
    assert tagged.evaluate(FIRST_LETTER_ACROSS) > 0.9


def test_a_saved_page_sets_a_line_that_is_one_arabic_name_on_the_right(browser):
    name = "نجيب محفوظ"
    document = Document(f"{name}\nOslo", spans=[Span(0, len(name), name, "PER", "PER", 1)])
    with browser.new_page() as page:
        page.set_content("".join(html.page([document], "Names")))
        assert page.locator(".tagged").evaluate(FIRST_LETTER_ACROSS) > 0.9


def test_a_dropped_table_is_counted_corrected_and_downloaded(page, tmp_path):
    drop = """(text) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([text], "payees.csv"));
        document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    }"""
    page.evaluate(drop, f"{MARKUP},payee\n1,Lake Qwx\n2,Anna Qwx\n3,Lake Qwx\n")
    expect(page.locator("#column option")).to_have_text(["Choose…", MARKUP, "payee"])
    page.locator("#column").select_option(label="payee")
    expect(page.locator(".counts .bar")).to_have_text([re.compile("LOC-OT.*2"), re.compile("PER.*1")])
    page.get_by_label("Type of Lake Qwx").select_option("ORG-CO")
    expect(page.locator(".counts .bar").first).to_have_text(re.compile("ORG-CO.*2"))
    for button in ("Download typed CSV", "Download typed xlsx"):
        typed = read_columns(download(page, button, tmp_path), ["payee_type"])
        assert typed["payee_type"].to_list() == ["ORG-CO", "PER", "ORG-CO"]


def test_an_encoding_and_a_sheet_can_be_chosen(page, tmp_path):
    page.get_by_role("tab", name="Table").click()
    (old := tmp_path / "old.csv").write_bytes("name\nAnna Müller\n".encode("cp1252"))
    page.locator("#file").set_input_files(old)
    expect(page.locator("#table [role=alert]")).to_contain_text("not utf-8 text; choose its encoding")
    page.locator("#encoding").select_option("cp1252")
    expect(page.locator("#table bdi")).to_have_text(["Anna Müller"])

    book = openpyxl.Workbook()
    for title in ("Lake A", "Lake B"):
        sheet = book.create_sheet(title)
        sheet["A1"], sheet["A2"] = "name", title
    book.save(tmp_path / "lakes.xlsx")
    page.locator("#file").set_input_files(tmp_path / "lakes.xlsx")
    page.locator("#sheet").select_option("Lake B")
    expect(page.locator("#table bdi")).to_have_text(["Lake B"])


def test_a_header_in_doubt_is_settled_on_the_page(page, tmp_path):
    page.get_by_role("tab", name="Table").click()
    book = openpyxl.Workbook()
    book.active["A1"], book.active["A2"] = "Lake A", "Lake B"
    for row in (["Our lakes"], ["id", "name"], [1, "Lake C"]):
        (book["Data"] if "Data" in book else book.create_sheet("Data")).append(row)
    book.save(tmp_path / "lakes.xlsx")
    page.locator("#file").set_input_files(tmp_path / "lakes.xlsx")
    expect(page.locator("#table [role=alert]")).to_contain_text("set Header to None if it is data")
    page.locator("#header").select_option(label="None")
    expect(page.locator("#table [role=status]")).to_have_text("2 rows")
    page.locator("#sheet").select_option("Data")
    expect(page.locator("#table .note")).to_contain_text("line 2 is the header")
    typed = openpyxl.load_workbook(download(page, "Download typed xlsx", tmp_path))
    assert (typed.active["A1"].value, typed["Data"]["C3"].value) == ("Lake A", "LOC-OT")


def test_each_tab_works_by_keyboard_at_phone_width(page):
    page.set_viewport_size({"width": 320, "height": 640})
    page.keyboard.press("Tab")
    for tab in ("names", "text", "table"):
        for key in ("Tab", "Tab", "Enter"):  # past the input, to the first example
            page.keyboard.press(key)
        expect(page.locator(f"#{tab} .results > *").first).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 320
        page.locator(f"#{tab}-tab").press("ArrowRight")
    page.locator("#names select").first.focus()
    page.keyboard.press("End")
    page.locator("#names select").nth(1).press("Home")
    expect(page.get_by_role("button", name="Download corrections")).to_be_visible()


def test_a_lost_server_is_reported(page):
    page.context.set_offline(True)
    page.get_by_role("button", name="Payees").click()
    expect(page.locator("#names [role=alert]")).to_contain_text("does not answer")
