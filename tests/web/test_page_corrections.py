"""No correction of a text is lost, whatever the user does next."""

import json

import pytest
from made_up_corpus import onoma
from playwright.sync_api import expect
from web.page_use import (
    asks_before_closing,
    download,
    drop,
    enter,
    hold,
    listed,
    menu,
    open_masked,
    press,
    select_words,
    settle,
    trained_on,
)

from onoma import Tagger

pytestmark = pytest.mark.slow

VISIT = "Anna Berg visited Gent."
TRIPS = "😀 We flew to Florence in May. They live in Florence now. It rained in Florence."


def select_in_box(page, words):
    """Selects the last place where they stand."""
    page.locator("#text-input").evaluate(
        "(box, words) => { box.focus(); const at = box.value.lastIndexOf(words);"
        " box.setSelectionRange(at, at + words.length) }",
        words,
    )


def type_at(page, key, text):
    page.locator("#text-input").press(key)
    page.keyboard.insert_text(text)


@pytest.mark.parametrize("kind", ["PER", "ORG-CO"])
def test_the_other_mentions_keep_a_correction_when_one_is_deleted(real_page, tmp_path, kind):
    enter(page := real_page, "Text", TRIPS)
    menu(page, "Florence").select_option(kind)
    select_in_box(page, " It rained in Florence.")
    page.keyboard.press("Delete")
    type_at(page, "Control+Home", "Some news. ")
    assert trained_on(page, tmp_path) == [("Florence", kind[:3])] * 2


def test_added_and_removed_names_outlast_edits_on_both_sides(real_page):
    enter(
        page := real_page,
        "Text",
        "Anna Berg met the twins. Anna Berg saw the twins. Anna Berg left the twins.",
    )
    masked = open_masked(page)
    press(page, "Remove Anna Berg")
    settle(page)
    select_words(page, "twins")
    press(page, "Add")
    select_in_box(page, " Anna Berg left the twins.")
    page.keyboard.press("Delete")
    type_at(page, "Control+Home", "News: ")
    type_at(page, "Control+End", " Call the twins.")
    expect(masked).to_have_text("News: Anna Berg met the [PER]. Anna Berg saw the [PER]. Call the [PER].")
    expect(page.locator("mark")).to_have_text(["twins"] * 3)


def test_a_deleted_mention_gets_its_correction_back_by_typing_undo_or_paste(real_page, tmp_path):
    enter(page := real_page, "Text", TRIPS)
    menu(page, "Florence").select_option("ORG-SP")
    page.locator("#text-input").press("Control+End")
    for key in [*["Backspace"] * 3, *"ce."]:
        page.keyboard.press(key)
    assert trained_on(page, tmp_path) == [("Florence", "ORG")] * 3
    select_in_box(page, " They live in Florence now.")
    for key in ("Delete", "Control+z", "Control+x", "Control+End", "Control+v"):
        page.keyboard.press(key)
    page.keyboard.insert_text(" Mrs Florence said that she is ill.")
    assert trained_on(page, tmp_path) == [("Florence", "ORG")] * 3 + [("Florence", "PER")]


def test_the_bar_says_when_a_correction_has_no_mention_left(page):
    enter(page, "Text", f"{VISIT} Mei Holm visited Lima.")
    press(page, "Remove Lima")
    select_in_box(page, "Lima")
    page.keyboard.press("Delete")
    page.get_by_text("1 correction").click()
    expect(page.locator("#corrections li")).to_contain_text("no longer in this text")


def test_a_name_that_is_selected_in_the_box_is_added(real_page):
    enter(page := real_page, "Text", "😀 Anna Berg asked the helpdesk.")
    select_in_box(page, "helpdesk")
    expect(page.locator("#missed")).to_have_value("helpdesk")
    arrived = hold(page, "marked")
    press(page, "Add")
    page.locator("#text-input").dispatch_event("select")  # as browsers do when the box loses the focus
    arrived().continue_()
    expect(page.locator("mark")).to_have_text(["Anna Berg", "helpdesk"])
    expect(page.locator("#missed")).to_have_value("")


def test_many_removals_of_one_type_are_learnt(real_page, tmp_path):
    towns = "Oslo Lima Paris Berlin Madrid Rome Cairo Delhi Tokyo Dublin Vienna Lisbon".split()
    enter(page := real_page, "Text", text := " ".join(f"Anna Berg lives in {town}." for town in towns))
    for town in towns:
        press(page, f"Remove {town}")
    corrected, model = download(page, "Download for training", tmp_path), tmp_path / "mine.model"
    assert onoma("train", "tagger", corrected, "--base", "default", "-o", model).exit_code == 0
    assert {span.text for span in Tagger.load(model).tag(text)} == {"Anna Berg"}


def test_a_double_click_acts_once(page):
    enter(page, "Text", f"{VISIT} Mei Holm visited Lima.")
    page.get_by_role("button", name="Confirm Anna Berg").dblclick()
    settle(page)
    expect(page.get_by_role("button", name="Undo Anna Berg")).to_be_visible()
    page.get_by_role("button", name="Remove Gent").click()
    settle(page)
    page.get_by_role("button", name="Remove Mei Holm").dispatch_event("click", {"detail": 2})
    settle(page)
    expect(listed(page)).to_have_text(["Anna Berg", "Mei Holm", "Lima"])


def test_the_corrections_of_an_earlier_text_are_told_of_and_saved(page, tmp_path):
    enter(page, "Text", VISIT)
    press(page, "Remove Anna Berg")
    drop(page, "other.txt", "Mei Holm visited Lima.")
    expect(warning := page.locator("#corrections-earlier")).to_contain_text("1 correction of an earlier text")
    assert asks_before_closing(page)
    press(page, "Remove Lima")
    lines = download(page, "Download 2 texts for training", tmp_path).read_text("utf-8").splitlines()
    assert [[span["text"] for span in json.loads(line)["spans"]] for line in lines] == [
        ["Gent"],
        ["Mei Holm"],
    ]
    expect(warning).to_be_empty()
    assert not asks_before_closing(page)


def test_a_new_version_of_a_text_keeps_its_corrections(real_page):
    text = (
        "The parcel went to Florence on Monday, with the file tulip. Lena Ortiz and Omar Lind signed for it."
    )
    enter(page := real_page, "Text", text)
    masked = open_masked(page)
    menu(page, "Florence").select_option("PER")
    press(page, "Remove Omar Lind")
    page.locator("#missed").fill("tulip")
    page.locator("#missed-type").select_option("ID")
    press(page, "Add")
    enter(page, "Text", text.replace("Monday", "Tuesday").replace("The", "A"))
    expect(masked).to_have_text(
        "A parcel went to [PER] on Tuesday, with the file [ID]. [PER] and Omar Lind signed for it."
    )
    expect(page.locator("#corrections-count")).to_have_text("3 corrections")
    enter(page, "Text", "We flew to Florence. Please close tulip.")
    expect(masked).to_have_text("We flew to Florence. Please close [ID].")
    expect(page.locator("#mask-doubted")).to_contain_text("Florence")


def test_an_added_name_is_a_person_unless_chosen_and_may_be_respelt(real_page):
    enter(page := real_page, "Text", "Lena Ortiz went to Bristol with pikle")
    masked = open_masked(page)
    page.locator("mark").last.click()
    page.locator("#missed").fill("pikle")
    press(page, "Add")
    page.locator("#text-input").press("Control+End")
    for key in [*["ArrowLeft"] * 3, "c", "Control+End", *"s now"]:
        page.keyboard.press(key)
    expect(masked).to_have_text("[PER] went to Bristol with [PER] now")
