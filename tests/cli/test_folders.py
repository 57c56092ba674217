"""tag, mentions and mask on folders and tables, with the shipped tagger."""

import csv
import io
import json
import os
from pathlib import Path
from zipfile import ZipFile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from made_up_corpus import onoma
from made_up_documents import mail, pdf, word, write_files

from onoma import Tagger, pipeline
from onoma.formats.documents import sources

LEFT = "Lena Ortiz left the meeting."
READABLE = {
    "a.txt": LEFT,
    "b.md": "[Lena Ortiz](https://example.org/ortiz) left the meeting.",
    "c.html": f"<button style='font: Helvetica'>{LEFT}</button>",
    "deep/d.eml": mail("She left."),
    "deep/e.docx": word(LEFT),
    "deep/f.pdf": pdf("Nothing here.", LEFT),
    "g.csv": f"id,note\n1,{LEFT}\n",
}
UNREADABLE = {"locked.pdf": pdf(LEFT, password="x"), "old.txt": "Zürich".encode("cp1252")}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write_files(Path("in"), READABLE | UNREADABLE)


def rows(result):
    return list(csv.DictReader(io.StringIO(result.stdout)))


def files_in(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in Path(folder).rglob("*")
        if path.is_file()
    }


def masked(name, content, *options):
    write_files(Path(), {name: content})
    result = onoma("mask", "-i", name, "-o", f"masked-{name}", *options)
    assert result.exit_code == 0, result.stderr
    return Path(f"masked-{name}").read_bytes()


def test_tag_says_where_each_span_is_and_names_what_it_cannot_read():
    result = onoma("tag", "-i", "in", "--format", "csv", "--types", "PER")
    found = {(row["file"], row["page"], row["text"]) for row in rows(result) if "@" not in row["text"]}
    assert found == {(f"in/{name}", "2" * name.endswith("pdf"), "Lena Ortiz") for name in READABLE}
    assert result.exit_code == 1
    assert "in/locked.pdf is encrypted" in result.stderr
    assert "in/old.txt, line 1" in result.stderr


def test_offsets_in_markdown_count_the_file():
    record = json.loads(onoma("tag", "-i", "in/b.md", "--format", "jsonl").stdout)
    assert (record["text"], [(own["start"], own["end"]) for own in record["spans"]]) == (
        READABLE["b.md"],
        [(1, 11)],
    )
    assert "Lena\tB-PER\nOrtiz\tI-PER\nleft\tO" in onoma("tag", "-i", "in/b.md", "--format", "conll").stdout


def test_processes_give_what_one_does(monkeypatch):
    commands = [
        ("mentions", "in", "--format", "jsonl"),
        ("mask", "-i", "in", "-o", "out", "--style", "numbered"),
    ]
    alone = [onoma(*command).output for command in commands], files_in("out")
    monkeypatch.setattr(pipeline, "_BATCH_SIZE", 1)
    monkeypatch.setattr(pipeline, "core_count", lambda: 2)
    monkeypatch.setattr(sources, "read_document", None)  # which only a fresh process has again
    assert ([onoma(*command).output for command in commands], files_in("out")) == alone


def test_mentions_gives_a_row_for_each_thing():
    Path("in/h.txt").write_text("=1+1, said Omar Lind. Lind was right.")
    lena, omar = rows(onoma("mentions", "in", "--types", "PER", "--format", "csv"))
    assert (lena["name"], lena["documents"], lena["sample"], lena["file"]) == (
        "Lena Ortiz",
        "7",
        LEFT,
        "in/a.txt",
    )
    assert (omar["mentions"], omar["other_spellings"], omar["sample"][:5]) == ("2", "Lind", "'=1+1")
    assert rows(onoma("mentions", "in/g.csv", "--column", "note", "--format", "csv"))[0]["file"] == "Row 1"


def test_a_masked_folder_shows_no_name_and_has_no_copy_of_what_failed():
    before = files_in("in")
    result = onoma("mask", "-i", "in", "-o", "out")
    copies = files_in("out")
    assert set(copies) == {name + ".txt" * name.endswith("html") for name in READABLE}
    assert [
        name for name, data in copies.items() if b"ortiz" in data.lower() or b"lena" in data.lower()
    ] == []
    assert copies["b.md"] == b"[[PER]](https://example.org/[PER]) left the meeting."
    assert (result.exit_code, files_in("in")) == (1, before)


def test_the_names_of_files_and_folders_are_masked_too():
    write_files(
        Path("cases"), {"ortiz/a.txt": "Nothing.", "ortiz/Lena_Ortiz.txt": LEFT, "ortiz/lena.txt": LEFT}
    )
    assert (
        "cases/ortiz/a.txt is copied as out/[PER]/a.txt" in onoma("mask", "-i", "cases", "-o", "out").stderr
    )
    assert set(files_in("out")) == {"[PER]/a.txt", "[PER]/[PER].txt", "[PER]/[PER] 2.txt"}


def test_a_folders_name_loses_the_people_of_all_its_documents_and_folders_stay_apart():
    lena, omar = "Ask Lena Ortiz.", "Ask Omar Lind."
    files = {"Ortiz and Lind/a.txt": lena, "Ortiz and Lind/b.txt": omar}
    write_files(Path("cases"), files | {"Lena": lena, "Lind/c.txt": omar, "Ortiz/d.txt": lena})
    assert onoma("mask", "-i", "cases", "-o", "out").exit_code == 0
    assert set(files_in("out")) == {
        "[PER]",
        "[PER] 2/c.txt",
        "[PER] 3/d.txt",
        "[PER] and [PER]/a.txt",
        "[PER] and [PER]/b.txt",
    }


def test_copies_of_one_name_are_numbered_in_a_row():
    names = [f"{given}{gap}Ortiz.txt" for given in ("Lena", "lena", "LENA") for gap in " _-+."]
    write_files(Path("cases"), dict.fromkeys(names, LEFT))
    onoma("mask", "-i", "cases", "-o", "out")
    numbered = {f"[PER] {number}.txt" for number in range(2, len(files_in("cases")) + 1)}
    assert set(files_in("out")) == {"[PER].txt", *numbered}


def test_one_odd_file_does_not_stop_the_rest():
    long_name = "x" * 249 + ".html"
    write_files(Path("odd"), {"a.txt": "Heron é".encode("cp1252"), long_name: LEFT, "z.txt": LEFT})
    Path("odd/loop.txt").symlink_to("loop.txt")
    Path("odd/far.txt").symlink_to("x" * 300)
    Path("names.csv").write_text("name,type\nHeron,ПРОЕКТ\n", "utf-8")
    result = onoma("mask", "-i", "odd", "-o", "out", "--encoding", "cp1252", "--names", "names.csv")
    assert (result.exit_code, set(files_in("out"))) == (1, {"z.txt"})
    for name in ("a.txt", long_name, "loop.txt", "far.txt"):
        assert f"Error: odd/{name}" in result.stderr


def test_impossible_characters_are_replaced():
    files = {
        "a.eml": "Content-Type: text/plain; charset=utf-7\n\nAsk Lena Ortiz +2D0- now.",
        "b.html": f"<p>Ask Omar Lind &#{'1' * 5000}; now.",
        "c.jsonl": '{"text": "Ask Tom Baker \\ud83d now."}',
    }
    write_files(Path("odd"), files)
    samples = {row["sample"] for row in rows(onoma("mentions", "odd", "--format", "csv"))}
    assert samples == {f"Ask {name} \ufffd now." for name in ("Lena Ortiz", "Omar Lind", "Tom Baker")}


@pytest.mark.parametrize(
    "arguments",
    [
        ["in", "-o", "in"],
        ["in", "-o", "in/deep"],
        ["in", "-o", "."],
        ["in", "-o", "link"],
        ["in"],
        ["in/a.txt", "-o", "in/a.txt"],
        ["in/a.txt", "-o", "link/"],
        ["in/a.txt", "-o", "same.txt"],
        ["in/deep/f.pdf", "-o", "out.pdf", "--plain-text"],
        ["in/g.csv", "-o", "out.parquet"],
    ],
)
def test_mask_never_writes_over_its_input_or_under_a_false_name(arguments):
    Path("link").symlink_to("in")
    os.link("in/a.txt", "same.txt")
    before = files_in(".")
    assert (onoma("mask", "-i", *arguments).exit_code, files_in(".")) == (2, before)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-be"])
def test_text_keeps_its_bytes(encoding):
    text, option = "\ufeffAsk {} today.  \r\n\r\n\tCafé\n\x0c", encoding.removesuffix("-be")
    assert masked("a.txt", text.format("Lena Ortiz").encode(encoding), "--encoding", option) == text.format(
        "[PER]"
    ).encode(encoding)


def test_markdown_keeps_its_markup_and_hides_names_anywhere():
    text = (
        "---\nauthor: {0}\n---\nWe asked **{1}** {2}[^{3}] about it.\r\n\n<img alt='{2}'>\n\n"
        "```\n# thanks to {4} for this\n```\n[x]: people/{3}.html\n"
    )
    names = ("Mei Holm", "Jörg", "Lind&eacute;n", "linden", "Ivan Dahl")
    assert masked("a.md", text.format(*names)).decode() == text.format(*["[PER]"] * 5)


@pytest.mark.parametrize(
    "text",
    [
        "[Write](mailto:{mailbox})",
        "[it](x.html 'Interview with {name}')",
        '[it][1]\n\n[1]: x.html "Interview with {name}"\n',
        "[//]: # (Ask {name} first)\n\nText.",
        '<img src="x.png" alt="Photo of {name}">',
        'See <a class="big red" href="mailto:{mailbox}">this</a>.',
        "<script>// Ask {name} first</script>",
        "| a |\n|---|\n| b | Ask {name}. |\n| c |\n",
    ],
)
def test_a_name_that_is_only_in_markup_goes(text):
    result = masked("a.md", text.format(name="Lena Ortiz", mailbox="priya.nair@example.org"))
    assert result.decode() == text.format(name="[PER]", mailbox="[EMAIL]")


@pytest.mark.parametrize(
    ("table", "names"),
    [
        ("Nachname: {},x\nVorname {},y\n", ["Müller", "Lena"]),
        ("Applicant Surname,Nombre de pila\n{},{}\n", ["Church", "Rosa"]),
    ],
)
def test_a_heading_stays_but_not_a_name_that_looks_like_one(table, names):
    result = masked("a.csv", table.format(*names)).decode()
    assert result.replace("Vorname ", "") == table.format(*["[PER]"] * len(names)).replace("Vorname ", "")


def test_names_among_keys_go_and_the_keys_stay_distinct():
    line = '{{"Price": 1, "First Name": 2, "{}" : 3, "{}": 4, "by": {{"{}": 5}}}}\n'
    result = masked("a.jsonl", line.format("Lena Ortiz", "Omar Lind", "priya.nair@example.org"))
    assert result.decode() == line.format("[PER]", "[PER] 2", "[EMAIL]")
    table = pa.table({"Price": [1], "Lena Ortiz": [2], "Omar Lind": [3]}, metadata={"pandas": "Lena Ortiz"})
    pq.write_table(table, stream := io.BytesIO())
    copy = pq.read_table(io.BytesIO(masked("a.parquet", stream.getvalue())))
    assert (copy.to_pylist(), copy.schema.metadata) == ([{"Price": 1, "[PER]": 2, "[PER]_2": 3}], None)


def test_a_csv_changes_only_in_the_names_of_its_column_and_its_title():
    table = (
        '\ufeffCalls of {0}\r\n\r\n"id";note;owner\r\n001;the {1} file is here;Lena Ortiz\n'
        '002;"{0} said ""no"";\r\nthen left";\r\n\r\n003\r\n004;{2};x\r\n\r\n'
    )
    result = masked("a.csv", table.format("Lena Ortiz", "ortiz", '"OKONKWO, ADA N"'), "--column", "note")
    assert result.decode() == table.format("[PER]", "[PER]", '"[PER]"')


def test_with_no_column_all_of_a_table_is_masked():
    table = "Call log of {0}\nname,city,note\n{0},Oslo,ask {1} again\n{2},Pune,#N/A"
    result = masked("a.csv", table.format("Lena Ortiz", "lena", "Omar Lind"), "--style", "numbered")
    assert result.decode() == table.format("[PER_1]", "[PER_1]", "[PER_2]")


def test_a_cell_that_is_a_name_goes_whole_and_a_common_word_of_the_table_stays():
    rows = ["AL-NASIRI, Walid Hamid", "Ask Zedco.", *["it is made of zedco steel"] * 30]
    result = masked("a.tsv", "\n".join(["text", *rows]), "--column", "text").decode().split("\n")
    assert result[1:4] == ["[PER]", "Ask [PER].", "it is made of zedco steel"]


@pytest.mark.parametrize("options", [(), ("--column", "first_name", "--column", "surname")])
def test_a_column_of_given_names_or_surnames_goes_whole(options):
    table = "first_name,surname,tot\n{},{},1\n{},{},2\n{},#N/A,3\n"
    names = table.format("Grace", "Church", "Mark", "Price", "Ada")
    assert masked("a.csv", names, *options).decode() == table.format(*["[PER]"] * 5)


def test_a_taught_taggers_own_label_for_people_hides_as_much():
    Tagger.load().teach([(["Ask", "Omar", "Lind"], ["O", "B-PERSON", "I-PERSON"])]).save("own.model")
    table = "surname,note\n{},Surname: {}\n{},\n"
    result = masked("a.csv", table.format("Church", "Hill", "Price"), "--model", "own.model")
    assert result.decode() == table.format(*["[PERSON]"] * 3)


def test_the_encoding_is_for_the_files_that_are_not_utf8():
    texts = {"txt": "Ask {} in the café.", "csv": "note\nAsk {} in the café.\n"}
    files = {
        f"{codec}.{kind}": (text, codec) for kind, text in texts.items() for codec in ("utf-8", "cp1252")
    }
    write_files(
        Path("mixed"),
        {name: text.format("Jürgen Müller").encode(codec) for name, (text, codec) in files.items()},
    )
    onoma("mask", "-i", "mixed", "-o", "out", "--encoding", "cp1252")
    assert files_in("out") == {
        name: text.format("[PER]").encode(codec) for name, (text, codec) in files.items()
    }


def test_newcomers_slips_are_explained():
    Path("names.txt").write_text("Rose Hill\nOmar Lind\n")
    assert "needs the headings name and type" in onoma("mask", "x", "--names", "names.txt").stderr
    assert "put -i before it" in onoma("mask", "in", "-o", "out").stderr
    assert not Path("out").exists()
    assert "<h1>Names in 7 of 9 files" in onoma("mentions", "in", "--format", "html").stdout


def test_a_table_comes_through_a_pipe():
    assert (
        onoma("mask", "-i", "-", "--column", "b", stdin=f"a,b\n1,{LEFT}").stdout
        == "a,b\n1,[PER] left the meeting."
    )


def test_a_row_with_a_cell_too_many_is_refused():
    Path("a.csv").write_text("id,note\n1,ok\n2,thanks, Lena Ortiz\n")
    result = onoma("mask", "-i", "a.csv", "--column", "note", "-o", "out.csv")
    assert (result.exit_code, "line 3" in result.stderr, Path("out.csv").exists()) == (1, True, False)


def test_json_lines_keep_their_spelling():
    line = '{{"n": 1.10,  "Body": ["caf\\u00e9 with {0}", {{"to": "{0}"}}], "by": "Omar Lind"}}\r\n'
    assert masked("a.jsonl", line.format("Lena Ortiz"), "--column", "body").decode() == line.format("[PER]")


def test_parquet_keeps_its_types():
    def table(text):
        columns = {"id": pa.array([1, 2], pa.uint8()), "note": pa.array([text, None]).dictionary_encode()}
        return pa.table(columns | {"notes": [None, [{"text": text}]]})

    pq.write_table(table(LEFT), stream := io.BytesIO())
    assert pq.read_table(io.BytesIO(masked("a.parquet", stream.getvalue()))) == table(
        "[PER] left the meeting."
    )


def test_no_name_lingers_in_a_workbook():
    book = openpyxl.Workbook()
    book.properties.creator, book.active.title = "Lena Ortiz", "Lena Ortiz"
    for row in (["id", "note"], [7, LEFT]):
        book.active.append(row)
    book.active["B2"].comment = openpyxl.comments.Comment("Lena Ortiz", "Lena Ortiz")
    book.create_sheet("More")["C3"] = "the ortiz file"
    book.save(stream := io.BytesIO())
    for options, sheets in (((), 2), (("--column", "note"), 1)):
        copy = io.BytesIO(masked("a.xlsx", stream.getvalue(), *options))
        assert not any(b"ortiz" in ZipFile(copy).read(part).lower() for part in ZipFile(copy).namelist())
        book = openpyxl.load_workbook(copy)
        assert list(book.worksheets[0].values) == [("id", "note"), (7, "[PER] left the meeting.")]
        assert len(book.worksheets) == sheets
