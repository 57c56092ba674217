import re
import subprocess
import sys
from contextlib import contextmanager

import httpx
import pytest
from made_up_corpus import FEATURES, write_corpus
from made_up_names import made_up_names
from web.page_use import opened_page

from onoma import NameClassifier, Tagger
from onoma.formats.model_file import SHIPPED
from onoma.names.labelled import labelled_names


@pytest.fixture(scope="session")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    # The page offers only names in doubt for correction.
    doubtful = labelled_names(["Lake Anna"] * 10, ["LOC-OT"] * 9 + ["PER"])
    NameClassifier(threads=1).fit_table(made_up_names(), known=doubtful).save(folder / "names.model")
    corpus = write_corpus(folder / "train.conll")
    Tagger(FEATURES, epochs=4, threads=1).fit(corpus).save(folder / "tagger.model")
    return folder


@pytest.fixture(scope="session")
def classifier(models):
    return NameClassifier.load(models / "names.model")


@pytest.fixture(scope="session")
def start_server(models):
    """Runs `onoma serve` in a process of its own, after `prelude`, and gives that and a client of it."""

    @contextmanager
    def start(*options, prelude="", env=None, tagger=models / "tagger.model", model=models / "names.model"):
        command = [sys.executable, "-c", f"{prelude}\nfrom onoma.cli.main import main; main()", "serve"]
        command += ["--port", "0", "--model", model, "--tagger", tagger]
        with subprocess.Popen(
            [*command, *options], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, env=env
        ) as process:
            try:
                greeting = ""
                while not (url := re.search(r"http://127\.0\.0\.1:\d+", greeting)):
                    line = process.stdout.readline()
                    assert line, greeting
                    greeting += line
                with httpx.Client(base_url=url[0], trust_env=False, timeout=30) as client:
                    yield process, client
            finally:
                process.kill()

    return start


@pytest.fixture(scope="session")
def api(start_server):
    with start_server("--allow-host", "onoma.test") as (_, client):
        yield client


@pytest.fixture(scope="session")
def shipped_api(start_server):
    """With the shipped tagger, for text that the made-up one would garble."""
    with start_server(tagger=SHIPPED / "tagger.model") as (_, client):
        yield client


@pytest.fixture
def page(browser, api):
    with opened_page(browser, api) as opened:
        yield opened


@pytest.fixture
def real_page(browser, shipped_api):
    with opened_page(browser, shipped_api) as opened:
        yield opened
