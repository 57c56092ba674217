"""Runs every code block of the manual. A page's blocks share a folder, which starts with `example_files`.

A new `sh`, `console` or `python` block needs nothing here. A block of data needs an entry in DATA.
"""

import ast
import json
import os
import re
import shutil
import sys
from contextlib import chdir
from functools import cache
from itertools import product
from pathlib import Path

import polars as pl
import pytest
from harvest.made_up_dumps import BUSINESS, CITY, UNIVERSITY, dump_of, item
from manual.example_files import PAYEES, write_example_files
from manual.pages import PAGES, blocks, code_spans
from manual.shell import Terminal, agrees, check_extras, succeed

import onoma

pytestmark = pytest.mark.slow

LARGE_PAGE = "docs/how-to/use-the-large-model.md"
NO_JAVA = not (shutil.which("java") or os.environ.get("JAVA_HOME") or os.environ.get("CI"))
SPARK_ON_LOOPBACK = {
    "SPARK_LOCAL_IP": "127.0.0.1",
    "PYSPARK_PYTHON": sys.executable,
    "PYSPARK_SUBMIT_ARGS": "--master local[1] --conf spark.ui.enabled=false pyspark-shell",
    "JAVA_TOOL_OPTIONS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",  # starts sooner
}


def harvested(terminal, types, records):
    (terminal.folder / "own.toml").write_text(types, "utf-8")
    (terminal.folder / "own.json").write_text(records, "utf-8")
    terminal.run("onoma harvest own.json --types own.toml --no-aliases -o own.csv")
    return pl.read_csv(terminal.folder / "own.csv")["name", "type"].rows()


def harvest_with_these_types(terminal, types):
    classes = {"Firm": [], "College": [UNIVERSITY], "Town": [CITY], "List": ["Q4167410"]}
    entities = [item(n, name, BUSINESS, *classes[name]) for n, name in enumerate(classes, 1)]
    rows = harvested(terminal, types, dump_of(entities).decode())
    assert sorted(rows) == [("College", "ORG-ER"), ("Firm", "ORG-CO")]


def harvest_these_records(terminal, records):
    rows = harvested(terminal, "types.BANK.positive = ['bank']", records)
    assert rows == [("Acme Savings", "BANK"), ("Acme Sparkasse", "BANK")]


def read_this_corpus(terminal, line):
    (terminal.folder / "line.jsonl").write_text(line, "utf-8")
    (sentence,) = onoma.read_corpus(terminal.folder / "line.jsonl").sentences
    assert dict(zip(sentence.tags[0], sentence.tokens, strict=True))["B-DRUG"] == "aspirin"


def parse_this_signature(terminal, signature):
    ast.parse(f"def {signature.strip()}: ...")


DATA = {
    ("docs/how-to/teach-the-tagger.md", "json"): read_this_corpus,
    ("docs/how-to/harvest-names.md", "toml"): harvest_with_these_types,
    ("docs/how-to/harvest-names.md", "json"): harvest_these_records,
    ("docs/reference/corpora.md", "json"): read_this_corpus,
    ("docs/reference/python.md", "pyi"): parse_this_signature,
}


def run_block(block, terminal):
    if block.kind == "sh" and "--master yarn" in block.text:  # needs a cluster
        check_extras(block.text)
        succeed(["bash", "-n", "-c", block.text], terminal.folder)
    elif block.kind == "sh":
        terminal.sh(block.text)
    elif block.kind == "console":
        terminal.console(block.text)
    else:
        assert (block.page, block.kind) in DATA, f"nothing runs or reads a block of the kind {block.kind!r}"
        DATA[block.page, block.kind](terminal, block.text)


def real_large_model_or_skip():
    """Download it into the user's cache, if it is not there. All other tests have a tiny stand-in."""
    try:
        onoma.Tagger.load(large=True)
    except onoma.DownloadError as error:
        pytest.skip(f"the hub cannot be reached: {error}")


def run_page(page, folder):
    """The Python blocks come last."""
    python = [block for block in blocks(page) if block.kind == "python"]
    if page == LARGE_PAGE:
        real_large_model_or_skip()
    with Terminal(folder, shares_cache=page == LARGE_PAGE) as terminal:
        for block in (block for block in blocks(page) if block not in python):
            try:
                run_block(block, terminal)
            except AssertionError as error:
                error.add_note(f"in the block at {page}:{block.line}")
                raise
        if runnable := [block for block in python if not (NO_JAVA and "pyspark" in block.text)]:
            command = [sys.executable, "-P", Path(__file__).with_name("interpreter.py"), json.dumps(runnable)]
            succeed(command, folder, terminal.environment | SPARK_ON_LOOPBACK)


@pytest.fixture(scope="module")
def stock(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stock")
    with chdir(folder):
        write_example_files()
    return folder


@pytest.fixture(scope="module")
def after(stock, tmp_path_factory):
    """Runs a page once, and gives its folder."""

    @cache
    def folder_of(page):
        folder = shutil.copytree(stock, tmp_path_factory.mktemp(Path(page).stem), dirs_exist_ok=True)
        run_page(page, folder)
        return folder

    return folder_of


@pytest.mark.parametrize("page", list(filter(blocks, PAGES)))
def test_the_examples_run(after, page):
    after(page)


def test_a_guide_introduces_each_file_that_the_reader_must_bring(stock):
    """The tests make up such files, so the examples would run with no word about them."""
    is_guide = re.compile(r"README|docs/(tutorial|how-to|reference/(?!commands))").match
    unexplained = []
    for page, path in product(filter(is_guide, PAGES), stock.glob("*.*")):
        code = "".join(block.text for block in blocks(page))
        first_use = re.search(rf'(?P<written>-o |save\(")?(?<![\w/-]){re.escape(path.name)}(?!\.)', code)
        if first_use and not first_use["written"] and path.name not in code_spans(page):
            unexplained.append(f"{page}: {path.name}")
    assert unexplained == []


def test_a_dump_becomes_a_good_model(after):
    folder = after("docs/how-to/harvest-names.md")
    train, test = (pl.read_parquet(folder / f"{side}.parquet") for side in ("train", "test"))
    assert len(train) + len(test) == 600 and 20 < len(test) < 120
    assert not set(train["entity"]) & set(test["entity"])
    assert pl.read_csv(folder / "unclaimed.csv")["hypernym"].to_list() == ["Q144"]
    assert onoma.NameClassifier.load(folder / "my-names.model").score(test["name"], test["type"]) > 0.9


def test_the_recipes_make_models_that_work(after):
    models = after("docs/architecture.md") / "src/onoma/models"
    assert onoma.NameClassifier.load(models / "names.model").predict(["Lake bcd"]).tolist() == ["LOC-OT"]
    assert onoma.Tagger.load(models / "tagger.model").tag_tokens([["Anna", "left"]]) == [["B-PER", "O"]]


@pytest.mark.skipif(NO_JAVA, reason="Spark needs Java, which is not installed")
def test_spark_writes_types_and_names(after):
    folder = after("docs/how-to/use-spark.md")
    typed, names = (pl.read_parquet(folder / name / "*.parquet") for name in ("typed", "names"))
    assert typed["payee_type"].to_list() == [answer.type for answer in onoma.classify(PAYEES)]
    assert names["id", "text"].rows() == [(1, "Angela Merkel"), (1, "Gent")]


@pytest.mark.parametrize(
    ("shown", "is_right"),
    [
        ("Oslo LOC 0.9861\nend\n", True),
        ("Oslo ... 0.99\n...", True),
        ("Oslo LOC 0.9862\nend", False),
        ("Oslo ORG 0.9860\nend", False),
        ("Oslo LOC 0.9860", False),
    ],
)
def test_shown_output_is_allowed_only_rounding_and_gaps(shown, is_right):
    assert agrees(shown, "Oslo LOC 0.9860\nend\n") == is_right
