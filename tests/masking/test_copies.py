"""No copy shows a name that the run has found, wherever in a file that stands."""

import base64
import html
import io
import json
import tempfile
from pathlib import Path
from urllib.parse import quote, unquote
from zipfile import ZipFile, is_zipfile

import openpyxl
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up_corpus import onoma as run
from made_up_documents import mail, pdf, word, write_files

import onoma

SURNAMES = ["Thackeray", "Möhring", "Okonkwo", "Ibáñez", "Venkataraman", "Kowalczyk"]


def workbook(edit):
    book = openpyxl.Workbook()
    book.active.append(["id", "note"])
    book.active.append([1, "fine"])
    edit(book)
    book.save(stream := io.BytesIO())
    return stream.getvalue()


def parquet(columns, metadata=None):
    pq.write_table(pa.table(columns, metadata=metadata), stream := io.BytesIO(), compression="none")
    return stream.getvalue()


def enum(name):
    frame = pl.DataFrame({"who": [name]}, schema={"who": pl.Enum([name, "nobody"])})
    frame.write_parquet(stream := io.BytesIO(), compression="uncompressed")
    return stream.getvalue()


def b64(text):
    return base64.b64encode(f"This was signed by {text}".encode()).decode()


PLACES = {
    "text.txt": lambda name: f"rota\nmon: {name}\n",
    "path.log": lambda name: f"open /srv/files/{name}_2024.pdf ok\n",
    "link.txt": lambda name: f"https://example.org/?q={quote(name)}\n",
    "colour.log": lambda name: f"INFO \x1b[32m{name}\x1b[0m left\n",
    "escape.log": lambda name: "INFO " + json.dumps({"x": f"a\n{name}"}),
    "base64.txt": lambda name: f"token {b64(name)}\n",
    "target.md": lambda name: f"[a](people/{quote(name)}.md '{name}') <!-- {name} -->\n\n    {name}\n",
    "table.md": lambda name: f"|a|{name}|\n|-|-|\n|{name}|1|\n",
    "entity.html": lambda name: (
        f"<title>{name}</title><p>{name.encode('ascii', 'xmlcharrefreplace').decode()}"
    ),
    "subject.eml": lambda name: mail("Fine.", sender=f"{name} <x@example.org>"),
    "body.eml": lambda name: mail(f"re {name}", cte="base64"),
    "attached.eml": lambda name: mail("Fine.", attachments=[(f"{name}.txt", name.encode())]),
    "word.docx": lambda name: word(f"re {name}"),
    "page.pdf": lambda name: pdf(f"re {name}"),
    "heading.csv": lambda name: f"day,{name}\nmon,1\n",
    "title.csv": lambda name: f"Hours of {name}\nid,note,hours\n1,fine,2\n2,fine,3\n",
    "cell.tsv": lambda name: f"id\tnote\n1\tre {name}\n",
    "key.jsonl": lambda name: json.dumps({"scores": {name: 1}}),
    "nested.json": lambda name: json.dumps([{"call": json.dumps({"x": [name]})}], indent=1),
    "heading.parquet": lambda name: parquet({name: [1]}),
    "nested.parquet": lambda name: parquet({"a": [{"b": [name]}]}),
    "metadata.parquet": lambda name: parquet({"a": ["fine"]}, {"note": name}),
    "enum.parquet": enum,
    "sheet.xlsx": lambda name: workbook(lambda book: setattr(book.active, "title", name)),
    "author.xlsx": lambda name: workbook(lambda book: setattr(book.properties, "creator", name)),
    "cell.xlsx": lambda name: workbook(lambda book: book.create_sheet("More").append([name])),
}


def all_that_shows(folder):
    """Paths and bytes, unpacked and unescaped without the product's readers."""
    texts = []
    for path in folder.rglob("*"):
        texts.append(path.name)
        if is_zipfile(path):
            texts += [ZipFile(path).read(part).decode(errors="replace") for part in ZipFile(path).namelist()]
        elif path.is_file():
            texts.append(path.read_bytes().decode(errors="replace"))
    return html.unescape(unquote("\n".join(texts)))


@settings(derandomize=True, max_examples=12, deadline=None)
@given(
    st.sampled_from(SURNAMES),
    st.sampled_from([str, str.upper, str.lower, "Rosalind {}".format]),
    st.sampled_from(["label", "numbered", "block"]),
)
def test_a_name_from_one_file_goes_from_every_place_of_every_other(surname, spelt, style):
    name = spelt(surname)
    files = {place: planted(name) for place, planted in PLACES.items()}
    files |= {f"{name}/{name} notes.txt": "Fine.", "z.txt": f"We thanked Dr Rosalind {surname} for her work."}
    with tempfile.TemporaryDirectory() as folder:
        copied = onoma.mask_file(write_files(Path(folder, "in"), files), Path(folder, "out"), style=style)
        assert len(copied.copies) == len(files)
        shown = all_that_shows(Path(folder, "out"))
    assert "for her work" in shown
    assert b64(name) not in shown
    for spelling in (surname, json.dumps(surname)[1:-1], json.dumps(json.dumps(surname)[1:-1])[1:-1]):
        assert spelling.lower() not in shown.lower()


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Path()


@pytest.mark.filterwarnings("default::onoma.InputWarning")
@pytest.mark.parametrize("place", ["text.txt", "base64.txt", "key.jsonl", "cell.xlsx", "nested.parquet"])
def test_a_copy_that_still_shows_a_name_is_named_and_not_delivered(here, monkeypatch, place):
    write_files(here / "in", {place: PLACES[place]("Thackeray"), "z.txt": "We thanked Rosalind Thackeray."})
    edits = onoma.Masker.edits
    monkeypatch.setattr(
        onoma.Masker, "edits", lambda self, doc, **more: [] if place in doc.file else edits(self, doc, **more)
    )
    result = run("mask", "-i", "in", "-o", "out")
    assert (result.exit_code, [path.name for path in Path("out").iterdir()]) == (1, ["z.txt"])
    assert f"{place}: its copy would still show" in result.stderr


def test_a_second_run_leaves_no_stale_copy_and_spares_the_users_files(here):
    write_files(
        here, {"in/heron plan.txt": "The heron is late.", "in/gone.txt": "Fine.", "out/mine.txt": "x"}
    )
    onoma.mask_file("in", "out")
    Path("in/gone.txt").unlink()
    onoma.mask_file("in", "out", name_list=onoma.NameList({"heron": "CODE"}))
    assert sorted(path.name for path in Path("out").iterdir()) == ["[CODE] plan.txt", "mine.txt"]


def test_a_copy_that_the_user_has_edited_is_kept(here):
    onoma.mask_file(write_files(here / "in", {"a.txt": "Ask zed.", "b.txt": "Fine."}), "out")
    Path("out/a.txt").write_text("Ask [PER].")
    with pytest.warns(onoma.SkippedFileWarning, match="has been changed since"):
        assert list(onoma.mask_file("in", "out").copies) == [str(Path("in/b.txt"))]
    assert Path("out/a.txt").read_text() == "Ask [PER]."


@pytest.mark.filterwarnings("ignore:.*changed numbers are null")
@pytest.mark.parametrize("suffix", ["csv", "json", "parquet", "xlsx"])
def test_a_short_number_goes_under_a_heading_that_identifies(here, suffix):
    frame = pl.DataFrame(
        {"patient_id": [4711], "cust_no": [1001], "year": [2024], "balance_cents": [123456789]}
    )
    getattr(frame, "write_" + suffix.replace("xlsx", "excel"))(f"a.{suffix}")
    onoma.mask_file(f"a.{suffix}", f"b.{suffix}")
    if suffix == "xlsx":
        row = list(openpyxl.load_workbook("b.xlsx").active.values)[1]
    else:
        row = getattr(pl, f"read_{suffix}")(f"b.{suffix}").row(0)
    assert row == (*[None if suffix == "parquet" else "[ID]"] * 2, 2024, 123456789)


@pytest.mark.parametrize(
    ("name", "table", "masked"),
    [
        ("a.csv", "नाव,आडनाव\nआकाश,माने\nप्रकाश,जाधव\n", "नाव,आडनाव\n[PER],[PER]\n[PER],[PER]\n"),
        (
            "a.csv",
            "name,Handy,zip\nLena Ortiz,1715551234.0,10115\n",
            "name,Handy,zip\n[PER],[PHONE].0,[ADDRESS]\n",
        ),
        ("a.csv", "id,skill\n1,Julia\n2,Jenkins\n3,Ruby\n", "id,skill\n1,Julia\n2,Jenkins\n3,Ruby\n"),
        ("a.json", '{"phone":{"home":"5550132"}}', '{"phone":{"home":"[PHONE]"}}'),
        ("a.json", '{"key":"phone","value":"5550133"}', '{"key":"phone","value":"[PHONE]"}'),
    ],
)
def test_a_heading_in_any_language_stays_and_speaks_for_its_cells(here, name, table, masked):
    assert run("mask", "-i", write_files(here, {name: table}) / name).stdout == masked


def test_an_enum_keeps_its_cells(here):
    onoma.mask_file(write_files(here, {"a.parquet": enum("Lena Ortiz")}) / "a.parquet", "b.parquet")
    assert pl.read_parquet("b.parquet")["who"].to_list() == ["[PER]"]


def test_a_hidden_row_stays_hidden(here):
    write_files(
        here, {"a.xlsx": workbook(lambda book: setattr(book.active.row_dimensions[2], "hidden", True))}
    )
    onoma.mask_file("a.xlsx", "b.xlsx")
    assert openpyxl.load_workbook("b.xlsx").active.row_dimensions[2].hidden


def test_json_stays_valid_and_a_field_speaks_for_its_value(here):
    record = {"surname": "Baker", "trade": "baker's", "phone": 4915112345678, "total": 12.5}
    Path("a.json").write_text(json.dumps({"people": [record], "log": '{"to":"Carys Bevan","cc":"none"}'}))
    onoma.mask_file("a.json", "b.json")
    copy = json.loads(Path("b.json").read_text())
    assert copy["log"] == '{"to":"[PER]","cc":"none"}'
    assert [copy["people"][0][field] for field in ("surname", "phone", "total")] == ["[PER]", "[PHONE]", 12.5]


ROWS = [("Surname", "Town"), ("Price", "Leeds"), ("Baker", "Leeds"), ("Young", "Leeds"), ("Hall", "Leeds")]


def add_table(document):
    for row, texts in zip(document.add_table(len(ROWS), 2).rows, ROWS, strict=True):
        row.cells[0].text, row.cells[1].text = texts


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "\n".join(map(",".join, ROWS))),
        ("a.md", "\n".join(f"|{a}|{b}|" for a, b in [ROWS[0], "--", *ROWS[1:]])),
        ("a.html", "<table>" + "".join(f"<tr><td>{a}<td>{b}" for a, b in ROWS)),
        ("a.docx", word(edit=add_table)),
    ],
    ids=["csv", "markdown", "html", "docx"],
)
def test_a_table_in_any_format_has_the_logic_of_columns(here, name, content):
    copy = run("mask", "-i", write_files(here, {name: content}) / name).stdout
    assert (copy.count("[PER]"), copy.count("Leeds"), copy.count("Surname")) == (4, 4, 1)


def test_one_name_that_is_also_a_phrase_goes_with_the_rest_of_a_short_column(here):
    Path("a.csv").write_text("Name,Room\nLena Ortiz,1\nSunny Day,2\nOmar Lind,3\nPriya Raman,4\n")
    onoma.mask_file("a.csv", "b.csv")
    assert Path("b.csv").read_text().count("[PER],") == 4


def test_a_person_who_heads_a_column_goes_and_short_words_stay():
    frame = pl.DataFrame(
        {"Week Day": ["Tue", "thu"], "Rosalind Thackeray": [1, 0], "Unit Price": ["NaN", "2"]}
    )
    assert onoma.mask(frame).equals(frame.rename({"Rosalind Thackeray": "[PER]"}))


def test_a_short_note_loses_only_its_name():
    masked = onoma.mask(pl.DataFrame({"note": ["Jürgen Müller called twice.", "Ursula von der Leyen"]}))
    assert masked["note"].to_list() == ["[PER] called twice.", "[PER]"]


def test_a_forwarded_message_in_base64_is_read_as_mail(here):
    inner = base64.encodebytes(mail("Devlin Brightwater will call.")).decode()
    headers = "From: a@example.org\nContent-Type: message/rfc822\nContent-Transfer-Encoding: base64"
    copy = run("mask", "-i", write_files(here, {"a.eml": f"{headers}\n\n{inner}"}) / "a.eml").stdout
    assert "From: [PER] <[EMAIL]>" in copy
    assert "[PER] will call." in copy
