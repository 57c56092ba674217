import re

import openpyxl
import pytest
from made_up_corpus import onoma
from made_up_names import made_up_names
from playwright.sync_api import expect
from web.page_use import (
    MARKUP,
    choose_table,
    download,
    drop,
    enter,
    go_to,
    hold,
    menu,
    opened_page,
    press,
    rows_of,
    settle,
    workbook_of,
)

from onoma.formats.model_file import SHIPPED
from onoma.formats.tables import read_columns
from onoma.web.wording import CONTROLS

pytestmark = pytest.mark.slow

NAMES = made_up_names(60)["name"].to_list()[::2]
# The sheet called Endless is read again and again, so nothing but abandoning it ends that.
ENDLESS = """
from onoma.formats.tables.workbook import Workbook
once = Workbook.rows
def rows(self, sheet, blanks=None):
    yield from once(self, sheet, blanks)
    while sheet.title == "Endless":
        list(once(self, sheet))
Workbook.rows = rows
"""


def first_rows(page):
    return page.locator("#preview td")


def counts(page):
    return page.locator("#counts .bar")


def test_a_dropped_table_is_profiled_counted_corrected_and_downloaded(page, tmp_path):
    drop(page, "payees.csv", f"{MARKUP},payee\n1,Lake Anna\n2,Anna Qwx\n3,LAKE ANNA\n")
    expect(first_rows(page)).to_have_text(["1", "Lake Anna", "2", "Anna Qwx", "3", "LAKE ANNA"])
    headings = [
        "Row",
        f"{MARKUP}numbers",
        re.compile("^payeeplacesland or water · LOC-OT 67%person · PER 33%"),
    ]
    expect(page.locator("#preview thead th")).to_have_text(headings)
    expect(counts(page)).to_have_text([re.compile("LOC-OT2"), re.compile("PER1")])
    menu(page, "Lake Anna").select_option("ORG-CO")
    expect(counts(page).first).to_have_text("company · ORG-CO2")
    for button in ("Download typed CSV", "Download typed xlsx"):
        typed = read_columns(download(page, button, tmp_path), ["payee_type"])
        assert typed["payee_type"].to_list() == ["ORG-CO", "PER", "ORG-CO"]


def test_an_encoding_and_a_separator_can_be_chosen(page):
    go_to(page, "Table")
    drop(page, "old.txt", "name|id;x\nMüller|1;2\n".encode("cp1252"), on="#table-drop")
    expect(page.locator("#reading [role=alert]")).to_have_text(
        "The file, line 2: this is not utf-8 text; save it as UTF-8 text; or set “Encoding”, such as cp1252"
    )
    page.get_by_role("combobox", name="Encoding").select_option("cp1252")
    page.get_by_label("Separator").select_option(";")
    expect(first_rows(page)).to_have_text(["Müller|1", "2"])
    page.get_by_label("Separator").select_option("|")
    expect(page.locator("#table-rows bdi")).to_have_text(["Müller"])


def test_a_header_in_doubt_is_settled_with_the_rows_in_view(page, tmp_path):
    data = [["Our lakes"], ["id", "name"], [1, "Lake C"], ["no", "place"], [2, "Lake D"]]
    choose_table(page, "lakes.xlsx", workbook_of(Lakes=[["Lake A"], ["Lake B"]], Data=data[:3], More=data))
    expect(page.locator("#reading [role=alert]")).to_contain_text("tick “No header row” if it is data")
    expect(first_rows(page)).to_have_text(["Lake A", "Lake B"])
    page.get_by_label("No header row").check()
    expect(page.locator("#working > [role=status]")).to_have_text("2 rows")
    page.locator("#sheet").select_option("Data")
    expect(page.locator("#table-notes")).to_contain_text("line 2 is the header")
    typed = openpyxl.load_workbook(download(page, "Download typed xlsx", tmp_path))
    assert (typed["Lakes"]["A1"].value, typed["Data"]["C3"].value) == ("Lake A", "LOC-OT")
    page.locator("#sheet").select_option("More")
    for row, fault in {"99": "99", "0": "from 1"}.items():
        page.get_by_role("spinbutton", name="Header row").fill(row)
        expect(page.locator("#reading [role=alert]")).to_contain_text(fault)
    page.get_by_role("spinbutton", name="Header row").fill("4")
    expect(first_rows(page)).to_have_text(["2", "Lake D"])


def test_a_second_table_in_a_file_is_in_view_when_it_is_asked_about(page):
    choose_table(page, "two.csv", b"name,sum\n" + b"Lake A,1\n" * 20 + b"\nname,sum,date\nLake B,2,3\n")
    expect(page.locator("#reading [role=alert]")).to_contain_text("set “Header row” to 23")
    expect(page.locator("#preview tr").nth(-2)).to_have_text("23namesumdate")


def test_every_control_that_a_message_names_is_on_the_page(page):
    labels = page.locator("#table label").evaluate_all(
        "(all) => all.map((own) => [...own.childNodes].map((node) => node.nodeValue).join('').trim())"
    )
    assert set(CONTROLS.values()) <= set(labels)


def test_types_and_adapting_reach_the_typed_file(page, classifier, tmp_path):
    names = [*(name for name in NAMES if "Lake" in name), "Qwx", "Lake Anna", "Festival Anna"]
    choose_table(page, "people.csv", "\n".join(["name", *names]).encode())

    def typed():
        return [row[1] or None for row in rows_of(download(page, "Download typed CSV", tmp_path))[1:]]

    plain, adapted = (classifier.rank(names, adapt=own).types[:, 0].tolist() for own in (False, True))
    assert typed() == plain != adapted
    page.get_by_label("Adapt to the column").check()
    assert typed() == adapted
    page.get_by_text("Types to choose among").click()
    for words in ("company", "occasion"):
        page.get_by_role("checkbox", name=words).check()
    assert typed() == classifier.rank(names, types=["ORG-CO", "EVT-OC"], adapt=True).types[:, 0].tolist()


def test_a_correction_from_another_sheet_or_tab_is_in_the_counts_and_both_files(page, tmp_path):
    others = [[f"Qwx{number}"] for number in range(30)]
    book = workbook_of(One=[["name"], ["Lake Anna"]], Two=[["name"], *others, ["LAKE ANNA"], ["Anna Q"]])
    choose_table(page, "two.xlsx", book)
    menu(page, "Lake Anna").select_option("PER")
    page.locator("#sheet").select_option("Two")
    enter(page, "Text", "Anna Q visited Gent.")
    page.locator("#missed").fill("Anna Q")
    page.locator("#missed-type").select_option("ORG-MU")  # which this name model lacks
    press(page, "Add")
    expect(page.get_by_text("2 corrections")).to_be_visible()
    go_to(page, "Table")
    expect(counts(page).last).to_have_text(re.compile("1$"))
    expect(counts(page).filter(has_text="band")).to_have_count(1)
    sheet = openpyxl.load_workbook(download(page, "Download typed xlsx", tmp_path))["Two"]
    assert list(sheet.values)[-2:] == [("LAKE ANNA", "PER", 1), ("Anna Q", "ORG-MU", 1)]
    assert ["Lake Anna", "PER"] in rows_of(download(page, "Download corrections", tmp_path))

    page.get_by_text("2 corrections").click()
    press(page, "Remove the correction of Anna Q")
    settle(page)
    expect(counts(page).filter(has_text="band")).to_have_count(0)


def test_review_goes_on_and_a_right_name_can_be_confirmed(page, classifier, tmp_path):
    names = [f"Qwx{number}" for number in range(60)]
    choose_table(page, "many.csv", "\n".join(["name", *names]).encode())
    expect(listed := page.locator("#table-rows bdi")).to_have_count(25)
    press(page, "Show 25 more of 35")
    press(page, "Show 10 more")
    assert sorted(listed.all_text_contents()) == sorted(names)
    press(page, f"Confirm {(last := listed.last.text_content())}")
    [kind] = classifier.predict([last])
    assert [last, kind, "1.0"] in rows_of(download(page, "Download typed CSV", tmp_path))
    assert rows_of(download(page, "Download corrections", tmp_path))[1:] == [[last, kind]]
    page.get_by_label("Adapt to the column").check()
    settle(page)
    expect(listed).to_have_count(59)


def test_abandoned_work_stops_and_stale_results_go(browser, start_server, tmp_path):
    endless = workbook_of(Endless=[["name"], *([f"Lake {number**3}"] for number in range(4000))])
    with start_server(prelude=ENDLESS) as (_, api), opened_page(browser, api) as page:
        choose_table(page, "before.csv", b"name\nLake Before\n")
        expect(button := page.get_by_role("button", name="Download typed CSV")).to_be_visible()
        choose_table(page, "endless.xlsx", endless)
        expect(page.locator("#reading [role=status]")).to_have_text("Reading the file…")
        expect(button).to_be_hidden()
        expect(page.locator("#preview")).to_be_hidden()
        choose_table(page, "small.csv", b"name\nLake Small\n")
        expect(first_rows(page)).to_have_text(["Lake Small"])
        assert rows_of(download(page, "Download typed CSV", tmp_path))[1][0] == "Lake Small"


def test_a_correction_that_is_made_while_a_file_is_prepared_is_in_it(page):
    choose_table(page, "lakes.csv", b"name\nLake Anna\n")
    settle(page)
    arrived = hold(page, "typed")
    with page.expect_download() as started:
        press(page, "Download typed CSV")
        arrived()
        menu(page, "Lake Anna").select_option("ORG-CO")
    assert rows_of(started.value.path())[1] == ["Lake Anna", "ORG-CO", "1.0"]


def test_the_workbook_of_a_csv_has_its_title_and_a_workbook_says_which_sheet_is_typed(page, tmp_path):
    choose_table(page, "costs.csv", b"Costs, May 2024\nIBAN;=NL12\n\nname;sum\nLake A;1,50\nAnna B;2,25\n")
    rows = list(openpyxl.load_workbook(download(page, "Download typed xlsx", tmp_path)).active.values)
    assert [row[:2] for row in rows[:4]] == [
        ("Costs, May 2024", None),
        ("IBAN", "=NL12"),
        (None, None),
        ("name", "sum"),
    ]
    expect(note := page.locator("#sheet-note")).to_be_empty()
    choose_table(page, "two.xlsx", workbook_of(One=[["name"], ["Lake A"]], Two=[["name"], ["Lake B"]]))
    expect(note).to_have_text("Only the sheet “One” is typed. The others stay as they are.")


def test_the_choices_outlast_a_change_of_layout_but_not_a_new_file(page):
    choose_table(page, "a.csv", b"name;town\nAnna A;Lake A\nAnna B;Lake B\n")
    page.locator("#column").select_option("town")
    (adapt := page.get_by_label("Adapt to the column")).check()
    page.get_by_text("Types to choose among").click()
    (company := page.get_by_role("checkbox", name="company")).check()
    page.get_by_label("Separator").select_option(";")
    page.locator("#encoding").select_option("cp1252")
    page.get_by_role("spinbutton", name="Header row").fill("1")
    expect(counts(page)).to_have_text([re.compile("ORG-CO2")])
    expect(page.locator("#column")).to_have_value("1")
    assert adapt.is_checked() and company.is_checked()
    choose_table(page, "b.csv", b"name\nLake A\n")
    expect(counts(page)).to_have_text([re.compile("LOC-OT1")])
    assert not adapt.is_checked()


def test_a_file_with_the_mark_of_utf16_needs_no_choice(page, tmp_path):
    choose_table(page, "a.txt", "name\tsum\r\nLake Müller\t1\r\n".encode("utf-16"))
    expect(first_rows(page)).to_have_text(["Lake Müller", "1"])
    assert "Lake Müller\t1\tLOC-OT" in download(page, "Download typed CSV", tmp_path).read_text("utf-16")


@pytest.mark.parametrize("kind", ["a PNG picture", "a workbook"])
def test_on_a_phone_a_file_that_is_no_text_is_told_so_in_view(browser, api, kind):
    content = b"\x89PNG\r\n\x1a\n\0\0" if "PNG" in kind else workbook_of(One=[["name"]])
    with opened_page(browser, api, viewport={"width": 360, "height": 560}) as page:
        choose_table(page, "a.csv", content)
        expect(alert := page.locator("#reading [role=alert]")).to_contain_text(f"is no text, but {kind}")
        expect(alert).not_to_contain_text("Encoding")
        expect(alert).to_be_in_viewport(ratio=1)


def test_a_short_column_of_names_is_chosen(browser, start_server):
    with start_server(model=SHIPPED / "names.model") as (_, api), opened_page(browser, api) as page:
        choose_table(page, "a.csv", b"state,payee\nOpen,Ajax\nClosed,Jordan\nPending,Siemens\nOpen,Okafor\n")
        expect(page.locator("#column")).to_have_value("1")
        expect(page.locator("#preview thead th").last).not_to_contain_text("categories")


def test_a_column_is_matched_and_deduplicated_as_by_the_commands(page, tmp_path):
    (table := tmp_path / "paid.csv").write_text(
        "sum,name\n1,Cipla Ltd\n2,Cipla Limited\n3,Lena Ortiz\n4,Cipla Ltd\n"
    )
    (parties := tmp_path / "parties.csv").write_text("id,party\n7,Cipla Limited\n8,Omar Lind\n")
    choose_table(page, table.name, table.read_bytes())
    page.locator("#job").select_option("matching")
    drop(page, "old.csv", "name\nMüller\n".encode("cp1252"), on="#list-drop")
    expect(page.locator("#list-reading [role=alert]")).to_contain_text("The list, line 2")
    drop(
        page,
        "book.xlsx",
        workbook_of(Note=[["Ask first"], ["or not"]], Parties=[["name"], ["Lena Ortiz"]]),
        on="#list-drop",
    )
    page.locator("#list-sheet").select_option("Parties")
    expect(page.locator("#findings td").first).to_have_text("Lena Ortiz")
    drop(page, parties.name, parties.read_bytes(), on="#list-drop")
    page.locator("#list-column").select_option("party")
    expect(status := page.locator("#working > [role=status]")).to_have_text(
        "3 rows matched, 0 with namesakes, 1 with no match"
    )
    expect(page.locator("#findings td:nth-child(2)")).to_have_text(["Cipla Limited"] * 2)
    matched = onoma("match", "-i", table, "--list", parties, "--list-column", "party").stdout
    assert download(page, "Download matched CSV", tmp_path).read_text() == matched

    page.locator("#job").select_option("deduplicating")
    expect(status).to_have_text("3 spellings, in 2 groups")
    expect(page.locator("#findings td").last).to_have_text("3")
    assert (
        download(page, "Download deduplicated CSV", tmp_path).read_text()
        == onoma("dedupe", "-i", table).stdout
    )
    assert download(page, "Download deduplicated xlsx", tmp_path).name == "paid-deduplicated.xlsx"
