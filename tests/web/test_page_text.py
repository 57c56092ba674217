import json
import re
from functools import partial

import pytest
from made_up_corpus import onoma
from made_up_documents import mail, pdf, word
from playwright.sync_api import expect
from web.page_use import (
    FIRST_LETTER_ACROSS,
    MARKUP,
    copied,
    download,
    drop,
    enter,
    go_to,
    listed,
    menu,
    opened_page,
    press,
    rows_of,
    select_words,
    settle,
    trained_on,
)

from onoma import Doc, Span, Tagger
from onoma.tagging.display import html

pytestmark = pytest.mark.slow

VISIT = "Anna Berg visited Gent."
IS_ON_TOP = """(button) => {
    const { x, y, width, height } = button.getBoundingClientRect();
    return document.elementFromPoint(x + width / 2, y + height / 2) === button;
}"""


def test_text_is_marked_at_the_right_places(page, api):
    text = f"مرحبا بالعالم\n\n😀😀 {MARKUP}.\n\nOmar Lind joined Bank of Oslo."
    enter(page, "Text", text)
    spans = api.post("/v1/tag", json={"texts": [text]}).json()["documents"][0]["spans"]
    expect(page.locator("mark")).to_have_text([span["text"] for span in spans])
    expect(page.locator("mark mark").last).to_have_text("Oslo")
    assert page.locator("#marked").text_content() == text


def test_a_paragraph_runs_as_most_of_its_words_do(real_page):
    page, lines = real_page, ["Anna Berg زارت المدينة القديمة أمس", "القاهرة is what they call it"]
    enter(page, "Text", "\n".join(lines))
    page.get_by_text("Masked copy", exact=True).click()
    for box in ("#marked", "#masked"):
        expect(paragraphs := page.locator(f"{box} > div")).to_have_count(2)
        assert [own.evaluate(FIRST_LETTER_ACROSS) > 0.5 for own in paragraphs.all()] == [True, False]


def test_in_the_box_each_paragraph_takes_its_own_direction(page):
    enter(page, "Text", "زارت المدينة القديمة\nOslo")
    box = page.locator("#text-input")
    for line, (x, first) in enumerate([(box.bounding_box()["width"] - 14, "ز"), (14, "O")]):
        box.click(position={"x": x, "y": 22 + 26 * line})
        assert box.evaluate("(box) => box.value[box.selectionStart]") == first


@pytest.mark.parametrize(
    ("name", "rest", "is_on_the_right"),
    [("نجيب محفوظ", "\nOslo", True), ("Siemens", " أعلنت عن منتج", True), ("نجيب", " wrote books", False)],
)
def test_a_line_of_a_saved_page_runs_as_its_words_do(browser, name, rest, is_on_the_right):
    document = Doc(name + rest, spans=[Span(0, len(name), name, "PER", "PER", 1)])
    with browser.new_page() as page:
        page.set_content("".join(html.page([document], "Names")))
        assert (page.locator(".tagged").evaluate(FIRST_LETTER_ACROSS) > 0.5) == is_on_the_right


def test_a_percentage_stands_beside_the_coarse_type_that_it_is_about(page):
    enter(page, "Text", VISIT)
    expect(page.locator("mark").last).to_have_attribute("data-type", re.compile(r"^place · LOC \d+%$"))
    expect(page.locator("#text-rows .bar").last).to_have_text(re.compile(r"^place · LOC\d+%$"))
    expect(menu(page, "Gent")).to_have_value(re.compile("LOC-"))


def test_a_broken_name_is_listed_once_and_the_whole_list_can_be_taken(real_page, tmp_path):
    page = real_page
    enter(page, "Text", f"{VISIT} Anna\nBerg visited Lima.")
    expect(page.locator("mark", has_text="Anna")).to_have_text(["Anna Berg", "Anna\nBerg"])
    expect(listed(page)).to_have_text(["Anna Berg", "Gent", "Lima"])
    rows = rows_of(download(page, "Download list", tmp_path))
    assert rows[0] == ["name", "type", "fine_type", "mentions", "other_spellings", "sample"]
    assert rows[1] == ["Anna Berg", "PER", "PER", "2", "", f"{VISIT} Anna Berg visited Lima."]
    assert [line.split("\t") for line in copied(page, "Copy list").splitlines()] == rows


def test_a_name_with_two_types_is_listed_under_each(real_page):
    enter(real_page, "Text", "Jordan said that he would fly to Jordan.")
    expect(real_page.locator("#text-rows .bar")).to_contain_text(["person", "place"])


def test_mentions_of_one_name_can_be_corrected_apart(page, tmp_path):
    enter(page, "Text", f"{VISIT} Mei Holm visited Gent.")
    page.locator("mark").last.click()
    page.locator("#missed-type").select_option("ORG-SP")
    press(page, "Change")
    expect(listed(page)).to_have_text(["Anna Berg", "Gent", "Mei Holm", "Gent"])
    menu(page, "Gent").first.select_option("PER")
    assert trained_on(page, tmp_path)[1::2] == [("Gent", "PER"), ("Gent", "ORG")]


def test_the_masked_copy_follows_added_and_removed_names(real_page, tmp_path):
    page, text = real_page, f"😀 {VISIT} Mei Holm visited Norway with the twins, and the twins left."
    enter(page, "Text", text)
    page.get_by_text("Masked copy", exact=True).click()
    press(page, "Remove Mei Holm")
    settle(page)
    select_words(page, " twins")
    page.locator("#missed-type").select_option("PER")
    press(page, "Add")
    masked = page.locator("#masked")
    expect(masked).to_contain_text(
        "[PER] visited Gent. Mei Holm visited Norway with the [PER], and the [PER] left."
    )

    page.locator("#text-input").press("Control+Home")
    page.keyboard.insert_text("Omar Lind visited Oslo. ")  # the corrections move with the text
    page.get_by_label("Show as").select_option("numbered")
    page.locator("#mask-names").get_by_label("place").check()
    expect(masked).to_contain_text(re.compile(r"^\[PER_1\] visited \[LOC_1\].* Mei Holm visited \[LOC_3\]"))
    assert download(page, "Download masked text", tmp_path).read_text("utf-8") == masked.text_content()
    assert copied(page, "Copy masked text") == masked.text_content()


def test_the_download_teaches_the_shipped_tagger(real_page, tmp_path):
    page, text = real_page, "😀 Anna Berg said that Jenkins failed in Oslo, so we asked the helpdesk."
    enter(page, "Text", text)
    press(page, "Remove Jenkins")
    settle(page)
    select_words(page, "helpdesk")
    page.locator("#missed-type").select_option("ORG-CO")
    press(page, "Add")
    corrected, model = download(page, "Download for training", tmp_path), tmp_path / "mine.model"
    assert onoma("train", "tagger", corrected, "--base", "default", "-o", model).exit_code == 0
    found = [(span.text, span.type) for span in Tagger.load(model).tag(text)]
    assert found == [("Anna Berg", "PER"), ("Oslo", "LOC"), ("helpdesk", "ORG")]


def test_a_removal_holds_for_its_own_text_alone(page):
    enter(page, "Text", VISIT)
    press(page, "Remove Anna Berg")
    expect(listed(page)).to_have_text(["Gent"])
    drop(page, "other.txt", "Anna Berg joined Bank of Lima.")
    expect(listed(page)).to_have_text(["Anna Berg", "Bank of Lima", "Lima"])
    press(page, "Undo: bring my text back")
    expect(listed(page)).to_have_text(["Gent"])


def test_what_was_decided_elsewhere_unmasks_nobody(real_page, tmp_path):
    page = real_page
    enter(page, "Names", "Lincoln")
    press(page, "Confirm Lincoln")
    enter(
        page, "Text", "Dear Mr Lincoln, thank you. Sarah Lincoln called on Monday. Mrs Lincoln is off sick."
    )
    page.get_by_text("Masked copy", exact=True).click()
    expect(masked := page.locator("#masked")).to_have_text(re.compile(r"^Dear Mr \[PER\].* Mrs \[PER\] is"))
    assert {kind for _, kind in trained_on(page, tmp_path)} == {"PER"}

    pasted, dropped = partial(enter, page, "Text"), partial(drop, page, "next.txt")
    for bring, start, kind in (
        (pasted, "Sydney told us.", "LOC-FA"),
        (dropped, "Sydney told all.", "LOC-OT"),
    ):
        enter(page, "Text", start)
        menu(page, "Sydney").select_option(kind)
        bring("Sydney told her manager that she is pregnant.")
        expect(masked).to_have_text("[PER] told her manager that she is pregnant.")
        expect(menu(page, "Sydney")).to_have_value("PER")


def test_a_name_that_was_added_stays_hidden_whatever_another_tab_says(page):
    enter(page, "Text", VISIT)
    menu(page, "Gent").select_option("PER")
    enter(page, "Names", "Gent")
    menu(page, "Gent").select_option("ORG-CO")
    press(page, "Undo Gent")
    go_to(page, "Text")
    page.get_by_text("Masked copy", exact=True).click()
    expect(page.locator("#masked")).to_have_text("[PER] visited [PER].")


def test_a_confirmation_says_nothing_of_mentions_that_are_typed_later(real_page, tmp_path):
    enter(page := real_page, "Text", "We drove from York to Lincoln.")
    press(page, "Confirm Lincoln")
    page.locator("#text-input").press("Control+End")
    page.keyboard.insert_text(" Mrs Lincoln said that she is off sick.")
    assert trained_on(page, tmp_path)[1:] == [("Lincoln", "LOC"), ("Lincoln", "PER")]


def test_adding_a_name_marks_it_or_says_why_not(real_page):
    enter(page := real_page, "Text", "Anna Berg said that the file went to hope, who signed it.")
    for name in ("Berg", "ope"):
        page.locator("#missed").fill(name)
        press(page, "Add")
        expect(page.locator("#adding")).to_contain_text("not in the text")
    expect(page.locator("#corrections")).to_be_hidden()
    page.locator("#missed").fill("Hope")
    press(page, "Add")
    expect(page.locator("mark")).to_have_text(["Anna Berg", "hope"])


def test_the_bar_says_which_download_has_a_correction(page, tmp_path):
    enter(page, "Text", VISIT)
    press(page, "Remove Gent")
    settle(page)
    press(page, "Confirm Anna Berg")
    expect(page.locator("#corrections summary")).to_have_text(
        "2 corrections · 1 only in the download for training"
    )
    go_to(page, "Names")
    record = json.loads(download(page, "Download text for training", tmp_path).read_text("utf-8"))
    assert [span["text"] for span in record["spans"]] == ["Anna Berg"]


def test_a_fine_type_is_kept_by_the_list_that_the_page_points_to(real_page, tmp_path):
    enter(page := real_page, "Text", VISIT)
    menu(page, "Gent").select_option("LOC-FA")
    expect(page.get_by_text("To keep those finer types")).to_be_visible()
    tagged = onoma("tag", VISIT, "--names", download(page, "Download corrections", tmp_path))
    assert "[Gent|LOC-FA]" in tagged.stdout


def test_the_masked_download_follows_the_last_edit_and_the_last_document(page):
    drop(page, "Anna Berg letter.txt", VISIT)
    page.get_by_text("Masked copy", exact=True).click()
    expect(page.locator("#masked")).to_be_visible()
    page.locator("#text-input").press("Control+End")
    with page.expect_download() as started:
        page.keyboard.insert_text(" Mei Holm visited Lima.")
        page.locator("#mask-save").dispatch_event("click")
    assert started.value.suggested_filename == "letter-masked.txt"
    assert started.value.path().read_text("utf-8") == "[PER] visited Gent. [PER] visited Lima."

    for box in page.locator("#mask :checked[type=checkbox]").element_handles():
        box.uncheck()
    expect(page.locator("#masking > [role=alert]")).to_contain_text("Tick at least one type")
    drop(page, "broken.docx", word(VISIT)[:-99])
    expect(page.locator("#document [role=alert]")).to_contain_text("damaged")
    expect(page.locator("#text-input")).to_have_value("")
    expect(page.locator("#text-output > .results")).to_be_hidden()
    press(page, "Undo: bring my text back")
    expect(listed(page)).to_have_count(4)


def test_on_a_phone_a_tapped_mention_brings_its_buttons_into_view(browser, api):
    with opened_page(browser, api, viewport={"width": 360, "height": 740}, has_touch=True) as page:
        enter(page, "Text", f"{VISIT} " * 20)
        press(page, "Confirm Gent")
        settle(page)
        page.locator("mark").first.evaluate("(mark) => scrollBy(0, mark.getBoundingClientRect().y - 400)")
        page.locator("mark").first.tap()
        for name in ("Change", "Not a name"):
            assert page.get_by_role("button", name=name).evaluate(IS_ON_TOP)


def test_one_mention_can_be_removed_by_keyboard(page, tmp_path):
    enter(page, "Text", f"{VISIT} {VISIT}")
    page.locator("#text-input").press("Control+Home")
    for _ in "Anna Berg":
        page.keyboard.press("Shift+ArrowRight")
    expect(page.locator("#missed")).to_have_value("Anna Berg")
    page.get_by_role("button", name="Not a name").press("Enter")
    assert trained_on(page, tmp_path) == [("Gent", "LOC"), ("Anna Berg", "PER"), ("Gent", "LOC")]
    page.locator("#missed").fill("Nobody")
    page.keyboard.press("Enter")
    expect(page.locator("#adding")).to_contain_text("This name is not in the text")


def test_dropped_documents_land_in_text(page):
    documents = {
        "a.txt": VISIT,
        "a.md": "[Anna Berg](https://example.org/a) visited **Gent**.",
        "a.html": f"<style>p {{}}</style><p>{VISIT}</p>",
        "a.docx": word(VISIT),
        "a.eml": mail(VISIT),
        "a.pdf": pdf(VISIT, None),
    }
    for name, content in documents.items():
        drop(page, name, content)
        expect(page.locator("#document [role=status]")).to_have_text(f"Read {name}")
        settle(page)
        expect(page.locator("#marked")).to_contain_text(VISIT)
    expect(page.get_by_role("tab", selected=True)).to_have_text("Text")
    expect(page.locator("#document-notes")).to_contain_text("page 2")


def test_a_documents_encoding_can_be_chosen(page):
    drop(page, "old.txt", "Anna Müller visited Gent.".encode("cp1252"))
    expect(page.locator("#document [role=alert]")).to_contain_text("line 1")
    page.get_by_role("combobox", name="Encoding").select_option("cp1252")
    expect(page.locator("#marked")).to_contain_text("Müller")
