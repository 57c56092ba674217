"""The page under `serve --large`, with the tiny stand-in for that model."""

import os
import re
from itertools import product
from pathlib import Path

import pytest
from playwright.sync_api import expect
from tiny_large import BASE
from web.page_use import enter, listed, open_masked, opened_page, press

from onoma.formats.model_file import SHIPPED

pytestmark = pytest.mark.slow

WORDS = ["saw", "the", "old", "lake", "in", "town", "by"]
# It doubts every word, and takes a twentieth of a second over each few.
SLOW_MODEL = """
import pathlib, time
from tiny_large import tiny_adapter
from onoma.large import loading, model
from onoma.tagging import cascade
adapter = tiny_adapter(insists_on=("PER", "PER"))
loading.shipped_adapter, cascade._DOUBT, model._SUBWORDS_AT_ONCE = lambda: adapter, -1, 8
embedded = model.LargeModel._embedded
def slowly(self, ids):
    time.sleep(0.05)
    with open({log!r}, "a") as log:
        log.write("." * len(ids))
    return embedded(self, ids)
model.LargeModel._embedded = slowly
"""


def test_it_says_so_shows_progress_drops_what_is_unwanted_and_reads_nothing_twice(
    browser, start_server, tmp_path
):
    (log := tmp_path / "read").touch()
    paths = [str(Path(__file__).parents[1]), *filter(None, [os.environ.get("PYTHONPATH")])]
    settings = {
        "ONOMA_CACHE": str(tmp_path),
        "ONOMA_LARGE_BASE": str(BASE),
        "PYTHONPATH": os.pathsep.join(paths),
    }
    options = {"prelude": SLOW_MODEL.format(log=str(log)), "tagger": SHIPPED / "tagger.model"}
    with (
        start_server("--large", env=os.environ | settings, **options) as (_, api),
        opened_page(browser, api) as page,
    ):
        expect(page.get_by_text("This server uses the large model")).to_be_visible()
        enter(page, "Text", "")
        page.locator("#text-input").fill(" ".join(f"We {' '.join(own)}." for own in product(WORDS, repeat=4)))
        expect(page.get_by_role("progressbar")).to_have_attribute("value", re.compile(r"^0\.\d+"))
        enter(page, "Text", "Anna left. Omar came.")
        expect(page.get_by_role("progressbar")).to_be_hidden()
        assert (read := log.stat().st_size) < 1000

        open_masked(page)
        press(page, f"Confirm {listed(page).first.text_content()}")
        page.locator("#text-input").press("Control+End")
        page.keyboard.insert_text(" Mei wrote.")
        expect(page.locator("#marked")).to_contain_text("Mei wrote")
        expect(page.locator(".busy")).to_have_count(0)
        assert log.stat().st_size == read + 1


def test_without_it_nothing_is_said(page):
    expect(page.get_by_text("This server uses the large model")).to_be_hidden()
