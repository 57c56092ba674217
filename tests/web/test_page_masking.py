"""Masked copies, their key, and the way back."""

import io
import json

import docx
import pytest
from made_up_corpus import onoma
from made_up_documents import pdf, word
from playwright.sync_api import expect
from web.page_use import (
    asks_before_closing,
    copied,
    download,
    drop,
    enter,
    go_to,
    hold,
    listed,
    open_masked,
    press,
    rows_of,
    select_words,
    settle,
    trained_on,
)

from onoma.formats.documents.reading import read_document

pytestmark = pytest.mark.slow

LETTER = "Lena Ortiz wrote from desk7@example.org to help@example.org. Call +44 20 7946 0958."


def paragraphs_of(path):
    return [(own.text, own.style.name) for own in docx.Document(io.BytesIO(path.read_bytes())).paragraphs]


def test_contact_details_are_hidden_by_type_and_each_can_be_spared(real_page, tmp_path):
    enter(page := real_page, "Text", f"{LETTER} The door opens to zx81.")
    expect(masked := open_masked(page)).to_contain_text("[PER] wrote from [EMAIL] to [EMAIL]. Call [PHONE].")
    press(page, "Spare help@example.org")
    page.locator("#mask").get_by_label("phone number").uncheck()
    settle(page)
    select_words(page, "zx81")
    page.locator("#missed-type").select_option("ID")
    press(page, "Add")
    expect(masked).to_have_text(
        "[PER] wrote from [EMAIL] to help@example.org. Call +44 20 7946 0958. The door opens to [ID]."
    )
    assert trained_on(page, tmp_path) == [("Lena Ortiz", "PER")]
    expect(page.get_by_role("button", name="Download corrections")).to_be_hidden()


def test_dates_and_amounts_can_be_switched_on_and_hidden(real_page, tmp_path):
    enter(page := real_page, "Text", "Lena Ortiz paid €5m on 2 March 2026.")
    expect(listed(page)).to_have_text(["Lena Ortiz"])
    page.get_by_label("Also find dates and amounts").check()
    expect(page.locator("mark")).to_have_text(["Lena Ortiz", "€5m", "2 March 2026"])
    assert rows_of(download(page, "Download list", tmp_path))[-1][-1] == "2026-03-02"
    masked = open_masked(page)
    page.locator("#mask").get_by_label("date · DATE").check()
    expect(masked).to_have_text("[PER] paid €5m on [DATE].")
    page.get_by_label("Also find dates and amounts").uncheck()
    expect(masked).to_have_text("[PER] paid €5m on 2 March 2026.")


def test_a_word_file_comes_back_as_one_with_every_correction(real_page, tmp_path):
    def edit(document):
        document.add_heading("Omar Lind asked the helpdesk", 1)

    drop(page := real_page, "Lena Ortiz letter.docx", word(LETTER, "Mei Holm agreed.", edit=edit))
    open_masked(page)
    settle(page)
    select_words(page, "helpdesk")
    page.locator("#missed-type").select_option("PER")
    press(page, "Add")
    settle(page)
    arrived = hold(page, "document/masked")
    with page.expect_download() as started:
        press(page, "Download masked Word file")
        arrived()
        press(page, "Remove Mei Holm")  # while the file is being made
    assert started.value.suggested_filename == "letter-masked.docx"
    assert paragraphs_of(started.value.path()) == [
        ("[PER] wrote from [EMAIL] to [EMAIL]. Call [PHONE].", "Normal"),
        ("Mei Holm agreed.", "Normal"),
        ("[PER] asked the [PER]", "Heading 1"),
    ]

    page.locator("#text-input").press("Control+End")
    page.keyboard.press("Backspace")
    expect(page.locator("#mask-edited")).to_contain_text("has been edited")
    expect(page.get_by_role("button", name="Download masked Word file")).to_be_hidden()


def test_a_pdf_comes_back_as_one_with_the_numbers_of_the_key(real_page, tmp_path):
    drop(page := real_page, "a.pdf", pdf("Lena Ortiz met Omar Lind."))
    open_masked(page)
    page.get_by_label("Show as").select_option("numbered")
    copy, key = (download(page, button, tmp_path) for button in ("Download masked PDF", "Download key"))
    assert (text := read_document(copy).text.strip()) == "[PER_1] met [PER_2]."
    assert onoma("unmask", text, "--key", key).stdout.strip() == "Lena Ortiz met Omar Lind."


def test_one_key_brings_back_the_names_of_all_texts_and_can_be_opened_later(real_page, tmp_path):
    enter(page := real_page, "Text", "Lena Ortiz is off sick.")
    masked = open_masked(page)
    page.get_by_label("Show as").select_option("numbered")
    assert copied(page, "Copy masked text") == "[PER_1] is off sick."
    enter(page, "Text", "Omar Lind stands in for Lena Ortiz.")
    expect(masked).to_have_text("[PER_2] stands in for [PER_1].")
    enter(page, "Unmask", answer := "Thank PER_2, not [PER 1] or [PER_9].")
    expect(page.locator("#unmasked")).to_have_text(restored := "Thank Omar Lind, not Lena Ortiz or [PER_9].")
    expect(page.locator("#unmask-output [role=status]")).to_contain_text("does not have them: PER_9")
    assert asks_before_closing(page)
    key = download(page, "Download key", tmp_path).read_bytes()
    assert not asks_before_closing(page)

    page.reload()
    enter(page, "Unmask", answer)
    expect(page.locator("#unmask-output [role=alert]")).to_contain_text("Open the key")
    for wrong in (key[:-9], json.dumps(json.loads(key) | {"labels": [1]})):
        drop(page, "key.json", wrong)
        expect(page.locator("#key-opening [role=alert]")).to_contain_text("damaged")
    drop(page, "key.json", key)
    expect(page.locator("#unmasked")).to_have_text(restored)
    assert copied(page, "Copy text") == restored


def test_a_name_in_the_key_can_still_be_removed(real_page):
    enter(page := real_page, "Text", "Lena Ortiz met Omar Lind in Oslo.")
    masked = open_masked(page)
    page.get_by_label("Show as").select_option("numbered")
    copied(page, "Copy masked text")
    press(page, "Remove Lena Ortiz")
    expect(masked).to_have_text("Lena Ortiz met [PER_2] in Oslo.")
    page.locator("#mask").get_by_label("person").uncheck()
    expect(masked).to_have_text("Lena Ortiz met Omar Lind in Oslo.")
    go_to(page, "Unmask")
    page.on("dialog", lambda dialog: dialog.accept())
    press(page, "Start a new key")
    go_to(page, "Text")
    page.locator("#mask").get_by_label("person").check()
    expect(masked).to_have_text("Lena Ortiz met [PER_1] in Oslo.")


def test_the_masked_text_of_a_document_hides_what_only_its_table_shows(real_page):
    def edit(document):
        table = document.add_table(4, 2)
        cells = ["Surname", "Role", "Oyelaran", "nurse", "Day", "driver", "Stone", "cleaner"]
        for at, text in enumerate(cells):
            table.cell(at // 2, at % 2).text = text

    drop(page := real_page, "a.docx", word("😀 Our staff", edit=edit))
    masked = open_masked(page)
    page.locator("#text-input").press("Control+Home")
    page.keyboard.insert_text("New: ")
    expect(masked).to_contain_text(
        "New: 😀 Our staff Surname Role [PER] nurse [PER] driver [PER] cleaner", use_inner_text=True
    )
    expect(page.locator("#corrections")).to_be_hidden()
    press(page, "Remove Day")
    expect(masked).to_contain_text("Day")
