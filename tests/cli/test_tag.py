import csv
import gzip
import io
import json
import re
from html import unescape
from pathlib import Path

import click
import polars as pl
import pytest
from made_up_corpus import FEATURES, onoma, write_corpus

from onoma import Doc, Span
from onoma.formats.corpora import read_corpus
from onoma.formats.tables import read_columns, write_table
from onoma.tagging.display import html
from onoma.tagging.display.span_tables import span_table
from onoma.tagging.display.terminal import highlighted
from onoma.tagging.tagger import Tagger

VISIT, JOB = "Anna Berg visited Gent.", "Omar Lind joined Bank of Oslo."


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tagger")
    Tagger(FEATURES, epochs=4, threads=1).fit(write_corpus(folder / "train.conll")).save(
        folder / "tiny.model"
    )
    return folder / "tiny.model"


@pytest.fixture
def tag(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments, stdin=None: onoma("tag", "--model", model, *arguments, stdin=stdin)


def names(record):
    return [(span["text"], span["type"]) for span in record["spans"]]


def test_text_shows_types_and_nesting_without_colour(tag):
    shown = tag(JOB).stdout
    assert re.fullmatch(r"\[Omar Lind\|PER\] joined \[Bank of \[Oslo\|LOC-\w+\]\|ORG-\w+\]\.\n", shown)


def test_a_terminal_gets_no_control_characters_from_the_text():
    text = "a\x1b[2J b\u202e\r\n\tc"
    document = Doc(text, "x\x07", [Span(0, 7, text[:7], "X", "X", 1), Span(6, 7, "b", "Y", "Y", 1)])
    plain, coloured = ("".join(highlighted([document], colour=colour)) for colour in (False, True))
    assert plain == "== x\\x07\n[a\\x1b[2J [b|Y]|X]\\u202e\n\tc\n"
    assert coloured != plain == click.unstyle(coloured)


def test_a_file_is_one_document_with_offsets_into_its_own_text(tag):
    text = f"😀\r\n\r\n{VISIT}\r\n\r\n{VISIT}\r\n"
    Path("in.txt").write_bytes(text.encode("utf-16"))
    record = json.loads(tag("-i", "in.txt", "--encoding", "utf-16", "--format", "jsonl").stdout)
    assert record["text"] == text
    assert names(record).count(("Gent", "LOC")) == 2
    assert all(text[span["start"] : span["end"]] == span["text"] for span in record["spans"])
    assert tuple(record["spans"][0]) == Span._fields


def test_several_files_are_named(tag):
    Path("a.txt").write_text(VISIT)
    Path("b.txt").write_text("")
    tag("-i", "a.txt", "b.txt", "-o", "out.jsonl.gz")
    records = map(json.loads, gzip.decompress(Path("out.jsonl.gz").read_bytes()).splitlines())
    assert [(record["file"], len(record["spans"])) for record in records] == [("a.txt", 2), ("b.txt", 0)]
    assert (
        tag("-i", "b.txt", "-i", "a.txt", "--format", "csv").stdout.splitlines()[1].startswith("2,a.txt,0,9,")
    )


def test_rows_keep_their_fields(tag):
    Path("in.csv").write_text(f"id;Body\n007;{VISIT}\n008;\n")
    first, second = map(
        json.loads, tag("-i", "in.csv", "--column", "body", "--format", "jsonl").stdout.splitlines()
    )
    assert (first["id"], first["Body"], names(first)) == (
        "007",
        VISIT,
        [("Anna Berg", "PER"), ("Gent", "LOC")],
    )
    assert second == {"id": "008", "Body": "", "spans": []}


@pytest.mark.parametrize("output", ["out.csv", "out.parquet", "out.xlsx"])
def test_each_span_has_its_rows_other_cells_beside_it(tag, output):
    Path("in.csv").write_text(f"id;body;type\n007;;a\n008;{VISIT};-1,5\n")
    tag("-i", "in.csv", "--column", "body", "-o", output)
    rows = read_columns(output, ["row", "text", "type", "id", "type_2"]).drop("line").rows()
    assert rows == [("2", "Anna Berg", "PER", "008", "-1,5"), ("2", "Gent", "LOC", "008", "-1,5")]


def test_a_table_of_spans_has_the_dialect_of_its_input(tag):
    Path("in.csv").write_bytes(f"\ufeffid;text\r\n1;{VISIT}\r\n".encode())
    header, first, *_ = tag("-i", "in.csv", "--format", "csv").stdout_bytes.decode().split("\r\n")
    assert header == "\ufeffrow;start;end;text;type;fine_type;confidence;id"
    assert re.fullmatch(r"1;0;9;Anna Berg;PER;PER;[01],\d+;1", first)


def test_each_column_that_is_named_is_tagged(tag):
    Path("in.csv").write_text(f"a,b\n,\n{JOB},{VISIT}\n")
    both = ["-i", "in.csv", "--column", "a", "--column", "b", "--format"]
    rows = list(csv.reader(io.StringIO(tag(*both, "csv").stdout)))
    assert (rows[1][:5], rows[-1][:5]) == (["2", "a", "0", "9", "Omar Lind"], ["2", "b", "18", "22", "Gent"])
    record = json.loads(tag(*both, "jsonl").stdout.splitlines()[1])
    assert [record[key][0]["text"] for key in ("a_spans", "b_spans")] == ["Omar Lind", "Anna Berg"]
    assert "== Row 2, b\n[Anna Berg|PER]" in tag(*both, "text").stdout


def test_a_web_page_is_tagged_by_its_text(tag):
    page = "<!DOCTYPE html><script>'Omar Lind'</script><p title='Oslo'><b>Anna</b>\n B&#101;rg visited Gent."
    Path("in.html").write_text(page.removeprefix("<!DOCTYPE html>"))
    for source in ("in.html", "-"):
        record = json.loads(tag("-i", source, "--format", "jsonl", stdin=page).stdout)
        assert (record["text"], names(record)) == (VISIT, [("Anna Berg", "PER"), ("Gent", "LOC")])
    assert "<script>" in tag("-i", "in.html", "--input-format", "text", "--format", "jsonl").stdout


def test_half_a_surrogate_pair_shifts_no_offset(tag):
    text = f"\ud83d\n\n{VISIT}"
    Path("in.jsonl").write_text(json.dumps({"text": text}))
    last = json.loads(tag("-i", "in.jsonl", "--format", "jsonl").stdout)["spans"][-1]
    assert text[last["start"] : last["end"]] == "Gent"


def test_a_column_of_spans_is_not_overwritten(tag):
    Path("in.jsonl").write_text('{"text": "x", "spans": []}')
    result = tag("-i", "in.jsonl", "--format", "jsonl")
    assert (result.exit_code, result.stdout) == (1, "")
    assert "already has a column 'spans'" in result.stderr


@pytest.mark.parametrize("output", ["out.csv", "out.parquet", "out.xlsx"])
def test_tables_have_a_row_a_span(tag, output):
    tag("-i", "-", "--input-format", "lines", "-o", output, stdin=f"\n{VISIT}\n")
    rows = read_columns(output, ["row", "start", "text"]).drop("line").rows()
    assert rows == [("2", "0", "Anna Berg"), ("2", "18", "Gent")]


def test_no_names_still_gives_the_header(tag):
    assert tag("", "--format", "csv").stdout == "document,start,end,text,type,fine_type,confidence\n"


def test_only_csv_needs_formulas_defused(tag, monkeypatch):
    texts = ["=1+1", "+A1", "-A1", "@SUM(A1)", "\tA", "A=B"]
    spans = [Span(0, len(text), text, "ORG", "ORG", 1.0) for text in texts]
    monkeypatch.setattr(Tagger, "weigh_tokens", lambda self, texts, *_: ((spans, []) for _ in texts))
    rows = csv.DictReader(io.StringIO(tag("x", "--format", "csv").stdout))
    assert [row["text"] for row in rows] == [*(f"'{text}" for text in texts[:-1]), "A=B"]
    tag("x", "-o", "out.parquet")
    assert pl.read_parquet("out.parquet")["text"].to_list() == texts


def test_a_table_of_spans_has_them_all_across_batches(tmp_path):
    documents = [Doc("a", spans=[Span(0, 1, "a", "X", "X", 1.0)] * 10_000)] * 2
    table = span_table(documents, "csv")
    write_table(table, tmp_path / "out.csv")
    assert pl.read_csv(tmp_path / "out.csv")["document"].to_list() == [1] * 10_000 + [2] * 10_000


def test_conll_is_read_again_with_its_documents_and_levels(tag):
    tag(f"{JOB} {VISIT}", "", '# "a", -DOCSTART- = b', "-o", "out.conll")
    corpus = read_corpus("out.conll")
    assert [len(document) for document in corpus.documents()] == [2, 1]
    assert corpus.sentences[0].tags == [
        ["B-PER", "I-PER", "O", "B-ORG", "I-ORG", "I-ORG", "O"],
        ["O", "O", "O", "O", "O", "B-LOC", "O"],
    ]
    assert "".join(corpus.sentences[2].tokens) == '#"a",-DOCSTART-=b'


def test_html_nests_names_and_escapes_everything():
    text = "<b>Bank</b> & $x"
    spans = [Span(0, 11, text[:11], '"><i>', '"><i>', 0.5), Span(3, 7, "Bank", "ORG", "ORG-CO", 0.5)]
    fragment = html.marked_text(text, spans)
    assert re.findall(r"<(/?\w+)", fragment) == ["div", "mark", "mark", "/mark", "/mark", "/div"]
    assert unescape(re.sub("<[^>]*>", "", fragment)) == text
    page = "".join(html.page([Doc(text, "<i>", spans)], "<i>"))
    assert fragment in page
    assert "<i>" not in page


def test_a_failure_leaves_the_earlier_output(tag):
    Path("good.txt").write_text(VISIT)
    Path("bad.txt").write_bytes(b"fine\nZ\xfcrich")
    tag("-i", "good.txt", "-o", "out.html")
    result = tag("-i", "bad.txt", "-o", "out.html")
    assert result.exit_code == 1
    assert "bad.txt, line 2" in result.stderr
    assert "<h1>Names in good.txt</h1>" in Path("out.html").read_text()


def test_listed_names_are_found_and_typed_so(tag):
    Path("names.csv").write_text("name,type\nGENT,ORG-SP\naspirin,Drug\nBerg,LOC\n")
    text = "Anna Berg visited Gent. Aspirin/water."
    listed = [text, "--names", "names.csv", "--format"]
    spans = json.loads(tag(*listed, "jsonl").stdout)["spans"]
    found = [(span["text"], span["type"], span["fine_type"][:6]) for span in spans if span["text"] != "water"]
    assert found[0] == ("Anna Berg", "PER", "PER")
    assert found[1][:2] == ("Berg", "LOC")
    assert found[2:] == [("Gent", "ORG", "ORG-SP"), ("Aspirin", "Drug", "Drug")]
    assert tag(*listed, "text", "--types", "drug").stdout == "Anna Berg visited Gent. [Aspirin|Drug]/water.\n"
    assert "Berg\tI-PER\tB-LOC\tO\n" in tag(*listed, "conll").stdout


def test_unsure_names_can_be_left_out(tag):
    spans = json.loads(tag(JOB, "--format", "jsonl").stdout)["spans"]
    least = min(spans, key=lambda span: span["confidence"])
    kept = json.loads(tag(JOB, "--format", "jsonl", "--min-confidence", least["confidence"] + 1e-4).stdout)
    assert kept["spans"] == [span for span in spans if span != least]


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["some text", "-i", "in.txt"],
        ["text", "--column", "body"],
        ["text", "-o", "out.docx"],
        ["text", "-o", "out.csv", "--format", "html"],
        ["-i", "in.txt", "-o", "in.txt"],
        ["-i", "a.csv", "-i", "b.csv", "--column", "body"],
    ],
)
def test_bad_usage(tag, arguments):
    Path("in.txt").write_text(VISIT)
    assert tag(*arguments).exit_code == 2


def test_types_leaves_the_other_names_out(model):
    assert onoma("tag", VISIT, "--model", model, "--types", "per").stdout == "[Anna Berg|PER] visited Gent.\n"
    refused = onoma("tag", VISIT, "--model", model, "--types", "DRUG")
    assert (refused.exit_code, "unknown type 'DRUG'" in refused.stderr) == (2, True)


def test_a_partial_corpus_adds_its_types_and_takes_none_away(tmp_path):
    doses = "Anna O\nBerg O\nvisited O\nGent O\nfor O\naspirin B-DRUG\n\n" * 60
    (tmp_path / "drugs.conll").write_text(doses)
    whole, output = write_corpus(tmp_path / "whole.conll", columns=(0, 2)), tmp_path / "model"
    done = onoma(
        "train", "tagger", whole, "--partial", tmp_path / "drugs.conll", "--features", FEATURES, "-o", output
    )
    assert "drugs.conll marks only DRUG" in done.stderr
    spans = Tagger.load(output).tag("Anna Berg visited Gent for aspirin")
    assert [span.type for span in spans] == ["PER", "LOC", "DRUG"]

    # Neither a training file nor the dev text need mark the drugs that it holds.
    unmarked = tmp_path / "unmarked.conll"
    unmarked.write_text("Anna B-per\nBerg I-per\nvisited O\nGent B-LOC\nfor O\naspirin O\n\n" * 60)
    partial = [f"--partial={file}" for file in (whole, unmarked, tmp_path / "drugs.conll")]
    onoma("train", "tagger", *partial, "--dev", unmarked, "--features", FEATURES, "-o", output)
    spans = Tagger.load(output).tag("Anna Berg visited Gent for aspirin")
    assert [span.type for span in spans if span.confidence > 0.8] == ["per", "LOC", "DRUG"]  # the commoner

    refused = onoma("train", "tagger", *partial, "--map", "DRUG=", "-o", output)
    assert (refused.exit_code, "drugs.conll: it has no names" in refused.stderr) == (1, True)
