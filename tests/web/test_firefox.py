"""A newcomer's jobs from start to end, in an ordinary Firefox. Playwright drives only a build of its own."""

import json
import os
import shutil
import socket

import openpyxl
import pytest
from made_up_documents import word
from marionette_driver import By, Wait
from marionette_driver.marionette import Marionette
from web.page_use import FIRST_LETTER_ACROSS, SELECT_WORDS, rows_of, workbook_of

pytestmark = pytest.mark.slow


class User:
    def __init__(self, firefox, downloads):
        self.firefox, self.downloads, self.wait = firefox, downloads, Wait(firefox, 20, 0.05).until

    def all(self, selector):
        return self.firefox.find_elements(By.CSS_SELECTOR, selector)

    def one(self, selector):
        """Once no answer is awaited."""
        return self.wait(lambda _: not self.all(".busy") and self.all(selector), message=selector)[0]

    def run(self, function, *arguments):
        return self.firefox.execute_script(f"return ({function})(...arguments)", arguments)

    def click(self, selector):
        self.run("(own) => own.scrollIntoView({ block: 'center' })", target := self.one(selector))
        target.click()

    def download(self, button, name):
        self.click(button)
        path = self.downloads / name
        self.wait(lambda _: path.exists() and path.stat().st_size and not any(self.downloads.glob("*.part")))
        return path


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    if (program := shutil.which("firefox-esr") or shutil.which("firefox")) is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("there is no firefox on PATH")
    downloads = tmp_path_factory.mktemp("downloads")
    settings = {
        "network.dns.disabled": True,  # so that it reaches no other host
        "browser.download.folderList": 2,
        "browser.download.dir": str(downloads),
        "browser.download.alwaysOpenPanel": False,
    }
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    log = str(tmp_path_factory.mktemp("firefox") / "log")
    firefox = Marionette(port=port, bin=program, headless=True, prefs=settings, gecko_log=log)
    try:
        firefox.start_session()
        yield User(firefox, downloads)
    finally:
        firefox.cleanup()


@pytest.fixture
def user(started, api):
    started.firefox.navigate(str(api.base_url))
    started.one("[aria-selected=true]")
    return started


def test_type_some_names_and_correct_one(user):
    user.one("#names-input").send_keys("Lake Qwx\nAnna Qwx")
    user.click("[aria-label='Type of Anna Qwx'] [value=ORG-CO]")
    rows = rows_of(user.download("#names-save", "names.csv"))
    assert [row[:2] for row in rows[1:]] == [["Lake Qwx", "LOC-OT"], ["Anna Qwx", "ORG-CO"]]
    assert rows_of(user.download("#save", "corrections.csv"))[1:] == [["Anna Qwx", "ORG-CO"]]


def test_correct_a_document_then_mask_it_and_take_it_for_training(user, tmp_path):
    (report := tmp_path / "report.docx").write_bytes(
        word("Anna Berg visited Gent.", "Mei Holm joined Bank of Lima.")
    )
    user.click("#text-tab")
    user.one("#document-file").send_keys(str(report))
    user.click("[aria-label='Remove Mei Holm']")
    user.run(SELECT_WORDS, user.one("#marked"), "joined")
    user.one("#remove:not([hidden])")
    user.click("#add")
    user.click("#mask summary")
    user.one("#masked div")
    masked = user.download("#mask-save", "report-masked.txt").read_text("utf-8")
    assert masked == "[PER] visited Gent.\n\nMei Holm [PER] Bank of Lima."
    spans = json.loads(user.download("#text-train", "report-corrected-text.jsonl").read_text("utf-8"))[
        "spans"
    ]
    assert [span["text"] for span in spans] == ["Anna Berg", "Gent", "joined", "Bank of Lima", "Lima"]


def test_an_arabic_paragraph_that_opens_with_a_latin_name_runs_from_the_right(user):
    user.click("#text-tab")
    user.one("#text-input").send_keys("Oslo مدينة جميلة في الشمال")
    assert user.run(FIRST_LETTER_ACROSS, user.one("#marked > div")) > 0.5


def test_type_a_column_of_a_workbook(user, tmp_path):
    costs = [["Costs, May 2024"], ["payee", "sum"], ["Limited Qwx", 2], ["Lake Anna", 3]]
    (book := tmp_path / "costs.xlsx").write_bytes(workbook_of(Cover=[["Our accounts"]], Costs=costs))
    user.click("#table-tab")
    user.one("#file").send_keys(str(book))
    for control in ("#sheet [value=Costs]", "#column [value='0']", "#adapt"):
        user.click(control)
    user.click("[aria-label='Type of Lake Anna'] [value=EVT-OC]")
    sheet = openpyxl.load_workbook(user.download("#table-save", "costs-typed.xlsx"))["Costs"]
    assert [cell.value for cell in sheet["C"]] == [None, "payee_type", "ORG-CO", "EVT-OC"]
