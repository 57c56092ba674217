"""Small made-up versions of the files that the manual's examples read."""

import gzip
import json
import random
import shutil
import sys
from importlib import import_module
from itertools import product
from pathlib import Path
from unittest.mock import patch

import numpy as np
import polars as pl
import spacy
from harvest.made_up_dumps import BUSINESS, HUMAN, LAKE, dump_of, item
from kernels.encoder_reference import random_encoder
from made_up_corpus import FEATURES, onoma, write_corpus
from made_up_documents import word
from made_up_names import made_up_names
from manual.pages import ROOT, example, lines
from openpyxl import load_workbook

from onoma import NameClassifier, Tagger
from onoma.formats.model_file import save_model
from onoma.labels import TYPES

ARTICLE = "Angela Merkel besuchte Gent."
PAYEES = ["Siemens AG", "OKONKWO, ADA N", None, "மதுரை"]


def write_example_files():
    """Into the current folder."""
    shutil.copytree(ROOT / "sample", "sample")
    for write in (tables, texts, labelled_names, corpora, dump, filled_sheets, spacy_pipeline, shared):
        write()


def put(path, content):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    data = content.encode()
    Path(path).write_bytes(gzip.compress(data) if path.endswith(".gz") else data)


def tables():
    payments = pl.DataFrame({"id": range(len(PAYEES)), "payee": PAYEES})
    payments.write_csv("payments.csv")
    payments.write_parquet("payments.parquet")
    articles = pl.DataFrame({"id": [1, 2], "body": [ARTICLE, None]})
    articles.write_csv("tickets.csv")
    articles.write_parquet("articles.parquet")
    for name in ("parties.csv", "donors.csv"):
        shutil.copy(Path("sample", name), name)


def texts():
    Path("report.docx").write_bytes(word(ARTICLE))
    put("answer.txt", "[PER_1] agrees.")
    for path in ("letters/first.txt", "letters/second.txt"):
        put(path, ARTICLE)


def labelled_names():
    rows = made_up_names().with_columns(pl.col("lang").replace("hi", "de"))
    rows.write_csv("names.csv")
    rows.write_csv("labelled.csv")
    rows.write_parquet("names.parquet")
    put("corrections.csv", "name,type\nMustang,PRO-VE\nBlue Heron,ORG-CO\n")
    NameClassifier("cossim").fit_table(rows).save("my-names.model")

    # A language that a command asks for must be in the data. With one type, it needs no training.
    languages = (
        lines(example("docs/evidence/papers.md", "languages="))[0].removeprefix("languages=").split(",")
    )
    cars = [(f"Roadster {n}{n} {lang}", "PRO-VE", lang, f"car {n}") for lang in languages for n in range(4)]
    paper_slice = pl.concat([rows, pl.DataFrame(cars, rows.columns, orient="row")])
    for split in ("train", "test"):
        paper_slice.write_parquet(f"slice-{split}.parquet")


def corpora():
    conll = write_corpus(Path("train.conll"), columns=(0, 1, 2)).read_text("utf-8")
    for path in ("dev.conll", "test.conll", "corpus.conll", "conll2002-es/test.conll.gz"):
        put(path, conll)
    shutil.copy("sample/drugs.jsonl", ".")
    put("export.json", json.dumps([{"text": ARTICLE, "label": [{"start": 0, "end": 13, "labels": ["PER"]}]}]))
    Tagger(FEATURES, epochs=4, threads=1).fit("train.conll").save("my-tagger.model")


def dump():
    chance = random.Random(0)
    forms = {HUMAN: ("Anna {}", "Anna {}"), BUSINESS: ("{} Ltd", "{} GmbH"), "Q9001": ("Lake {}", "{}see")}
    entities = [item(9001, "tarn", superclasses=[LAKE]), item(9002, "Rex", "Q144")]
    for number in range(1, 301):
        hypernym, word = chance.choice(list(forms)), "".join(chance.choices("abdeiklmnortu", k=6)).title()
        english, german = forms[hypernym]
        entities.append(item(number, {"en": english.format(word), "de": german.format(word)}, hypernym))
    put("latest-all.json.gz", dump_of(entities).decode())


def filled_sheets():
    """A draw repeats, so these belong to the one that docs/how-to/audit-names.md makes."""
    assert onoma("audit", "draw", "names.parquet", "-o", "drawn", "--languages", "en,de").exit_code == 0
    for language, copy in (("en", 1), ("en", 2), ("de", 1)):
        book = load_workbook(f"drawn/sheets/{language}.xlsx")
        for _, name, unaided, *_ in book.active.iter_rows(min_row=2):
            unaided.value = "PER" if name.value.startswith("Anna") else "NG"
        book.save(f"{language}-{copy}.xlsx")


def spacy_pipeline():
    """Stands in for spaCy's English pipeline, which is not on PyPI: `spacy.load` also takes a folder."""
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "ORG", "pattern": "Siemens AG"}])
    nlp.to_disk("en_core_web_sm")


def shared():
    """The recipes write beside themselves, so a copy of them leaves the shipped models alone."""
    shutil.copytree(ROOT / "recipes", "recipes")
    for folder in ("src/onoma/models", "SHARED/data/names"):
        Path(folder).mkdir(parents=True)
    rows = made_up_names(50).with_columns(source=pl.lit("made-up"))
    for split in ("train", "dev", "test", "registry-test", "extra"):
        (rows[80:] if split == "dev" else rows[:80]).write_parquet(f"SHARED/data/names/{split}.parquet")

    with patch.object(sys, "path", [str(ROOT / "recipes"), *sys.path]):
        text, large = map(import_module, ("tagger_text", "large_data"))
    folders = [*(part.folder for part in text.GOLD), "europeana-nl", "wikiann-nl"]
    put("SHARED/data/corpora/sources.json", json.dumps({folder: {"may_ship": True} for folder in folders}))
    for folder, split in product(folders, ("train", "dev")):
        put(f"SHARED/data/corpora/{folder}/{split}.conll.gz", "Anna B-PER\nleft O\n\nGent B-LOC\n\n")

    sentences = {"lang": "nl", "source": "made-up", "text": ["Gent is old.", "Anna went to Gent by train."]}
    spans = [[{"start": 0, "end": 4, "type": "LOC", "doubt": 0}]]
    labelled = pl.DataFrame(sentences)[:1].with_columns(spans=pl.Series(spans), doubt=0)
    tables = {
        "SHARED/data/lists/train": pl.DataFrame(
            {"name": [f"Reed {label}" for label in TYPES], "type": TYPES, "source": "onet_job_titles"}
        ),
        "SHARED/data/lists/dev": pl.DataFrame({"name": ["Reed Cutter"], "source": "onet_job_titles"}),
        "SHARED/data/silver/raw": pl.DataFrame(sentences),
        "SHARED/data/silver/labelled": labelled,
    }
    for name, table in tables.items():
        table.write_parquet(f"{name}.parquet", mkdir=True)
    for folder in ("names", "lists", "silver"):
        put(f"SHARED/data/{folder}/sources.json", json.dumps({"made-up": {}, "onet_job_titles": {}}))
    span_sets = [*large.SPAN_SETS, *large.RAW_SPAN_SETS]
    put("SHARED/data/spans/sources.json", json.dumps({name.partition("/")[0]: {} for name in span_sets}))
    for name in span_sets:
        put(f"SHARED/data/spans/{name}.jsonl.gz", '{"text": "Anna left.", "label": [[0, 4, "PERSON"]]}')
    # Stand-ins for the steps that need PyTorch: labels for as many tokens as there may be.
    Path("work").mkdir()
    for name in ("raw", "gold"):
        np.savez(f"work/{name}-labels.npz", **dict.fromkeys(["labels", "doubts"], np.zeros(10_000, np.uint8)))
    save_model("work/encoder.model", "encoder", random_encoder().contents)
