"""The Names tab, and what all the tabs share."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from web.page_use import (
    MARKUP,
    choose_table,
    copied,
    download,
    drop,
    enter,
    go_to,
    menu,
    opened_page,
    press,
    rows_of,
    settle,
)

from onoma.labels import in_words
from onoma.names.labelled import read_labelled_names

pytestmark = pytest.mark.slow

WCAG = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa", "best-practice"]
LINES = """(box) => {
    const all = new Range(); all.selectNodeContents(box);
    return new Set([...all.getClientRects()].map((line) => line.y)).size;
}"""
CUT_OFF = """(menus) => menus.filter((menu) => {
    const pen = document.createElement("canvas").getContext("2d"), style = getComputedStyle(menu);
    pen.font = `${style.fontSize} ${style.fontFamily}`;
    return pen.measureText(menu.selectedOptions[0].text).width > menu.clientWidth - 30;
}).map((menu) => menu.value)"""


def test_names_stay_text_and_their_corrections_are_labelled_names(page, classifier, tmp_path):
    names = ["Lake Qwx", MARKUP, '=HYPERLINK("x")', 'झील "क", ख']
    enter(page, "Names", "\n\n".join(names))
    expect(page.locator("#names bdi")).to_have_text(names)
    types = ["EVT-OC" if kind == "PER" else "PER" for kind in classifier.predict(names)]
    for name, kind in zip(names, types, strict=True):
        menu(page, name).select_option(kind)
    menu(page, "Lake Qwx").select_option("LOC-OT")
    path = download(page, "Download corrections", tmp_path)
    assert rows_of(path)[1:] == [[MARKUP, types[1]], ["'" + names[2], types[2]], [names[3], types[3]]]
    assert read_labelled_names([path])["type"].to_list() == types[1:]


def test_ranks_are_in_words_and_none_is_at_nought(page, classifier):
    names = ["Lake Qwx", "Lake Anna", "Qwx"]
    enter(page, "Names", "\n".join(names))
    ranking = classifier.rank(names, 3)
    ranks = list(zip(ranking.types.flat, ranking.confidences.flat, strict=True))
    bars = [f"{in_words(kind)} · {kind}{share:.0%}" for kind, share in ranks if share >= 0.005]
    assert len(names) < len(bars) < len(ranks)
    expect(page.locator("#names .bar")).to_have_text(bars)


def test_all_names_are_copied_and_downloaded_in_line_with_the_input(page, tmp_path):
    names = ["Lake Qwx", "", "=1+1", *(f"Anna Q{number}" for number in range(400))]
    enter(page, "Names", "\n".join(names) + "\n")
    menu(page, "Lake Qwx").select_option("PER")
    rows = rows_of(download(page, "Download CSV", tmp_path))
    assert rows[:3] == [["name", "type", "confidence"], ["Lake Qwx", "PER", "1"], ["", "", ""]]
    assert [row[0] for row in rows[3:]] == ["'=1+1", *names[3:]]
    assert [line.split("\t") for line in copied(page, "Copy all").splitlines()] == rows


def test_changing_a_menu_back_keeps_a_correction_from_another_tab(page, api, tmp_path):
    text = "Anna Berg visited Gent."
    given = api.post("/v1/tag", json={"texts": [text]}).json()["documents"][0]["spans"][0]["fine_type"]
    enter(page, "Text", text)
    menu(page, "Anna Berg").select_option("ORG-CO")
    enter(page, "Names", "Anna Berg")
    expect(menu(page, "Anna Berg")).to_have_value("ORG-CO")
    for kind in ("LOC-OT", given):
        menu(page, "Anna Berg").select_option(kind)
    assert rows_of(download(page, "Download corrections", tmp_path))[1:] == [["Anna Berg", "PER"]]


def test_spellings_share_a_correction_and_each_can_be_removed(page):
    enter(page, "Names", "Lake Zürich\nLAKE  ZURICH\nAnna Qwx")
    menu(page, "Lake Zürich").select_option("EVT-OC")
    expect(menu(page, "LAKE ZURICH")).to_have_value("EVT-OC")
    press(page, "Confirm Anna Qwx")
    page.get_by_text("2 corrections").click()
    listed = page.locator("#corrections li")
    expect(listed).to_contain_text(["Anna Qwxperson · PER", "Lake Zürichoccasion · EVT-OC"])
    press(page, "Remove the correction of Lake Zürich")
    expect(listed).to_contain_text(["Anna Qwx"])
    expect(menu(page, "LAKE ZURICH")).to_have_value("LOC-OT")


@pytest.mark.parametrize("tab", ["Names", "Text"])
def test_an_example_can_be_undone(page, tab):
    enter(page, tab, "What I pasted")
    examples = page.get_by_role("group", name="Examples")
    expect(examples).to_contain_text("try an example")
    for at in (0, 1):
        examples.get_by_role("button").nth(at).click()
    expect(box := page.locator(f"#{tab.lower()}-input")).not_to_have_value("What I pasted")
    page.get_by_role("button", name="Undo: bring").click()
    expect(box).to_have_value("What I pasted")


@pytest.mark.parametrize("tab", ["Names", "Text"])
def test_undo_goes_once_there_is_newer_text_to_lose(page, tab):
    enter(page, tab, "What I pasted")
    page.get_by_role("group", name="Examples").get_by_role("button").first.click()
    expect(undo := page.get_by_role("button", name="Undo: bring")).to_be_visible()
    enter(page, tab, "What I pasted next")
    expect(undo).to_be_hidden()


def test_names_are_confirmed_with_one_key_each_or_all_at_once(page, tmp_path):
    names = [f"Anna Q{number}" for number in range(105)]
    enter(page, "Names", "\n".join(names))
    menu(page, names[1]).select_option("ORG-CO")
    page.get_by_role("button", name=f"Confirm {names[0]}", exact=True).press("Enter")
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name=f"Confirm {names[3]}", exact=True)).to_be_focused()
    expect(page.locator("#corrections-count")).to_have_text("3 corrections")
    press(page, "Confirm all 100 shown")
    saved = dict(rows_of(download(page, "Download corrections", tmp_path))[1:])
    assert saved == dict.fromkeys(names[:100], "PER") | {names[1]: "ORG-CO"}


def test_files_that_are_not_opened_are_named(page):
    drop(page, "a.txt", "Gent", along_with=["b.txt", "c.csv"])
    expect(notice := page.locator("#unopened")).to_contain_text("opened a.txt and left out b.txt, c.csv")
    drop(page, "b.txt", "Gent")
    expect(notice).to_be_empty()


def test_no_example_is_called_after_its_language_alone(page):
    go_to(page, "Text")
    expect(page.locator("#text-examples button")).to_have_text([re.compile(r"^A \w+, in \w+$")] * 5)


def test_the_api_link_keeps_the_input(page):
    enter(page, "Names", "Lake Qwx")
    with page.context.expect_page() as opened:
        page.get_by_role("link", name="API description").click()
    expect(opened.value).to_have_url(re.compile("openapi.json"))
    expect(page.locator("#names-input")).to_have_value("Lake Qwx")


def test_a_slow_request_shows_and_a_download_waits_for_it(page):
    enter(page, "Names", "Lake Qwx")
    held = []
    page.route("**/classify", lambda route: held.append(route))
    page.locator("#names-input").fill("Anna Qwx")
    press(page, "Download CSV")
    expect(page.locator("#names [role=status]")).to_have_text("Typing the names…")
    while not held:
        page.wait_for_timeout(20)
    with page.expect_download() as started:
        held[0].continue_()
    assert [row[0] for row in rows_of(started.value.path())] == ["name", "Anna Qwx"]


def test_a_failed_request_can_be_tried_again(page):
    page.context.set_offline(True)
    press(page, "Payees")
    expect(page.locator("#names [role=alert]")).to_contain_text("does not answer")
    page.context.set_offline(False)
    press(page, "Try again")
    expect(page.locator("#names [role=status]")).to_have_text("5 names")


def test_a_failed_load_can_be_tried_again(page):
    page.route("**/about", lambda route: route.fulfill(status=502, body="Bad gateway"), times=1)
    page.reload()
    expect(page.locator("#loading [role=alert]")).to_contain_text("answered 502")
    page.locator("#names-input").fill("Lake Qwx")
    press(page, "Try again")
    expect(page.locator("#names bdi")).to_have_text(["Lake Qwx"])
    expect(page.locator("#loading p:visible")).to_have_count(0)


def test_each_tab_works_by_keyboard_at_phone_width(page):
    page.set_viewport_size({"width": 320, "height": 640})
    page.keyboard.press("Tab")
    for tab, inputs in {"names": 1, "text": 3, "table": 1}.items():
        for key in ("Tab", *["Tab"] * inputs, "Enter"):  # past the inputs, to the first example
            page.keyboard.press(key)
        expect(page.locator(f"#{tab} .done > .results > *").first).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 320
        page.locator(f"#{tab}-tab").press("ArrowRight")
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
    page.locator("#unmask-tab").press("ArrowRight")
    page.locator("#names select").first.press("End")
    page.locator("#names select").nth(1).press("Home")
    expect(page.get_by_role("button", name="Download corrections")).to_be_visible()


def test_at_phone_width_no_words_are_cut_off_and_100_percent_is_one_line(page):
    page.set_viewport_size({"width": 320, "height": 640})
    enter(page, "Text", "Anna Berg visited Gent.")
    for kind in page.request.get(page.url + "v1/about").json()["span_fine_types"]:
        page.locator("#missed-type").select_option(kind)
        assert page.locator("#missed-type").evaluate_all(CUT_OFF) == []
    menu(page, "Gent").select_option("ORG-ER")
    settle(page)
    assert page.locator("#text li select").evaluate_all(CUT_OFF) == []
    enter(page, "Names", "Lake Qwx")
    assert page.locator("#names").get_by_text("100%").evaluate(LINES) == 1


@pytest.mark.parametrize(("width", "scheme"), [(1200, "light"), (320, "dark")])
def test_no_tab_breaks_a_rule_of_accessibility(browser, api, width, scheme):
    def check():
        settle(page)
        page.locator("#corrections").evaluate("(tray) => { tray.style.position = 'static' }")  # it hides rows
        results = Axe().run(page, options={"runOnly": WCAG, "resultTypes": ["violations"]})
        assert not results.violations_count, results.generate_report()
        assert {"color-contrast", "target-size"} <= {rule["id"] for rule in results.response["passes"]}

    options = {"viewport": {"width": width, "height": 800}, "color_scheme": scheme, "bypass_csp": True}
    with opened_page(browser, api, **options) as page:
        enter(page, "Names", "Lake Qwx\nQwx")
        press(page, "Confirm Lake Qwx")
        page.get_by_text("1 correction").click()
        check()
        enter(page, "Text", "Omar Lind joined Bank of Oslo on 2 May 2024. Write to ol@example.org.")
        page.get_by_label("Also find dates").check()
        page.get_by_text("Masked copy", exact=True).click()
        page.get_by_label("Show as").select_option("numbered")
        expect(page.locator("#masked")).to_contain_text("[PER_1]")
        check()
        enter(page, "Unmask", "Thank [PER_1].")
        check()
        choose_table(page, "costs.csv", b"Costs, May 2024\nname;sum\nLake A;1,50\nAnna B;2,25\n")
        page.get_by_text("Types to choose among").click()
        check()
        page.locator("#job").select_option("matching")
        drop(page, "list.csv", "name\nAnna B\n", on="#list-drop")
        expect(page.locator("#findings td").first).to_be_visible()
        check()
        choose_table(page, "lakes.csv", b"Lake A\nLake B\n")
        expect(page.locator("#reading [role=alert]")).not_to_be_empty()
        check()
