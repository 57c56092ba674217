"""What a user does on the page, and the files that they bring."""

import csv
import io
import json
from contextlib import contextmanager

import openpyxl
from playwright.sync_api import expect

expect.set_options(timeout=20_000)

MARKUP = "<img src=x onerror=alert(1)>"
FIRST_LETTER_ACROSS = """(box) => {
    const letter = new Range(), text = document.createNodeIterator(box, NodeFilter.SHOW_TEXT);
    let node; do node = text.nextNode(); while (!node.length);
    letter.setStart(node, 0); letter.setEnd(node, 1);
    return (letter.getBoundingClientRect().x - box.getBoundingClientRect().x) / box.clientWidth;
}"""
_DROP = """(target, files) => {
    const dataTransfer = new DataTransfer();
    for (const [bytes, name] of files) dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
    const event = new Event("drop", { bubbles: true });
    target.dispatchEvent(Object.assign(event, { dataTransfer }));
}"""
SELECT_WORDS = """(box, words) => {
    const nodes = document.createNodeIterator(box, NodeFilter.SHOW_TEXT);
    let node; do node = nodes.nextNode(); while (!node.data.includes(words));
    const start = node.data.indexOf(words);
    getSelection().setBaseAndExtent(node, start, node, start + words.length);
}"""


@contextmanager
def opened_page(browser, api, **options):
    """Fails its test if a script breaks or anything is asked of another server."""
    home, faults = str(api.base_url), []
    with browser.new_context(**options) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda request: home in request.url or faults.append(request.url))
        page.goto(home)
        expect(page.get_by_role("tab", selected=True)).to_have_text("Names")
        yield page
    assert not faults


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def go_to(page, tab):
    page.get_by_role("tab", name=tab).click()


def settle(page):
    expect(page.locator(".busy")).to_have_count(0)


def enter(page, tab, text):
    go_to(page, tab)
    page.locator(f"#{tab.lower()}-input").fill(text)
    settle(page)


def drop(page, name, content, on="body", along_with=()):
    content = list(content.encode() if isinstance(content, str) else content)
    page.locator(on).evaluate(_DROP, [[content, own] for own in (name, *along_with)])


def choose_table(page, name, content):
    go_to(page, "Table")
    page.locator("#file").set_input_files({"name": name, "mimeType": "text/plain", "buffer": content})


def select_words(page, words):
    page.locator("#marked").evaluate(SELECT_WORDS, words)
    expect(page.locator("#missed")).to_have_value(words.strip())


def menu(page, name):
    return page.get_by_role("combobox", name=f"Type of {name}", exact=True)


def download(page, button, folder):
    settle(page)
    with page.expect_download() as started:
        press(page, button)
    started.value.save_as(path := folder / started.value.suggested_filename)
    return path


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def listed(page):
    return page.locator("#text-rows bdi")


def trained_on(page, folder):
    record = json.loads(download(page, "Download for training", folder).read_text("utf-8"))
    return [(record["text"][own["start"] : own["end"]], own["type"]) for own in record["spans"]]


def open_masked(page):
    page.get_by_text("Masked copy", exact=True).click()
    return page.locator("#masked")


def hold(page, path):
    """Holds back the next request to a path, and gives a function that waits for it and gives it."""
    held = []
    page.route(f"**/{path}", lambda route: held.append(route), times=1)

    def arrived():
        while not held:
            page.wait_for_timeout(20)
        return held[0]

    return arrived


def asks_before_closing(page):
    return page.evaluate("!dispatchEvent(new Event('beforeunload', { cancelable: true }))")


def copied(page, button):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    settle(page)
    pressed = page.get_by_role("button", name=button, exact=True).element_handle()
    pressed.click()
    page.wait_for_function("(button) => button.textContent === 'Copied'", arg=pressed)
    return page.evaluate("navigator.clipboard.readText()")


def workbook_of(**sheets):
    """Each sheet is a list of rows."""
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(stream)
    return stream.getvalue()
