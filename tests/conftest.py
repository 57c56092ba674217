import os
import shutil

import pytest

QUIET = """--disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync""".split()


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("there is no chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture(autouse=True)
def records_of_copies(tmp_path_factory, monkeypatch):
    """Masking a folder leaves a record in the cache, and the user's own is no place for a test's."""
    monkeypatch.setattr("onoma.masking.copies.cache_folder", lambda: tmp_path_factory.getbasetemp() / "cache")


@pytest.fixture
def ship_adapter(tmp_path, monkeypatch):
    """Gives a function that puts a tiny adapter in the shipped one's place. The cache starts empty."""
    from tiny_large import BASE, tiny_adapter

    from onoma.large import loading
    from onoma.names import classifier
    from onoma.tagging import tagger

    def forget_shipped_models():
        for cached in (classifier.shipped_classifier, tagger._shipped_tagger):
            cached.cache_clear()

    def ship(*arguments, **options):
        adapter = tiny_adapter(*arguments, **options)
        monkeypatch.setattr(loading, "shipped_adapter", lambda: adapter)
        return adapter

    monkeypatch.setenv("ONOMA_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("ONOMA_LARGE_BASE", str(BASE))
    monkeypatch.setattr(loading, "_loaded", {})
    forget_shipped_models()
    yield ship
    forget_shipped_models()
