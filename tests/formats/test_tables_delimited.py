import csv
import gzip
import io

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from onoma.errors import InputError, InputWarning
from onoma.formats import files
from onoma.formats.layout import Layout
from onoma.formats.tables import open_table, read_columns, write_table

CLEAN = [["id", "name"], ["007", "NA"], ["1.10", "Müller, Jörg"]]


def read(path, data, *columns, notes=None, **layout):
    """`notes` gets the reader's notices."""
    path.write_bytes(data if isinstance(data, bytes) else data.encode())
    with open_table(path, columns, layout=Layout(**layout)) as table:
        rows = [list(row) for batch in table.batches for row in zip(*batch.columns, strict=True)]
        ([] if notes is None else notes).extend(map(str, table.notices))
        table.notices.clear()
        return [list(table.header), *rows]


def typed(path, data, ending="csv", label="PER", **layout):
    """The bytes of a table with two columns added."""
    path.write_bytes(data)
    with open_table(path, layout=Layout(**layout)) as table:
        answers = table.with_columns(
            ["kind", "sure"], lambda batch: [pl.Series([cell] * len(batch)) for cell in (label, 0.5)]
        )
        write_table(answers, output := path.with_name(f"out.{ending}"))
        table.notices.clear()
    return output.read_bytes()


@pytest.mark.parametrize(
    "text",
    [
        'id,name\n007,NA\n1.10,"Müller, Jörg"\n',
        '\ufeff"id","name"\r\n"007","NA"\r\n"1.10","Müller, Jörg"',
        'id,name\r007,NA\r1.10,"Müller, Jörg"\r',
        "id;name\n007;NA\n1.10;Müller, Jörg\n",
        "id\tname\n007\tNA\n1.10\tMüller, Jörg\n",
        "sep=|\r\nid|name\r\n007|NA\r\n1.10|Müller, Jörg\r\n",
        "Payees, all of them\nid;name\n007;NA\n1.10;Müller, Jörg\n",
        'Payees,\nPrinted,today\n,\nid,name\n007,NA\n1.10,"Müller, Jörg"\n',
        '\n\nid,name\n\n007,NA,\n  \n1.10,"Müller, Jörg"\n\n',
    ],
)
def test_files_as_people_save_them_read_like_the_clean_one(tmp_path, text):
    assert read(tmp_path / "t.csv", text) == CLEAN
    assert read(tmp_path / "t.CSV.gz", gzip.compress(text.encode())) == CLEAN


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("name\nA\n\nB\n", [["name"], ["A"], [""], ["B"]]),
        ("name\nA\n\nSmith, John\n", [["name"], ["A"], [""], ["Smith, John"]]),
        ("payee\nA\nName\nB;C\n", [["payee"], ["A"], ["Name"], ["B;C"]]),
        ("key,value\nname,A\n", [["key", "value"], ["name", "A"]]),
        (",name,x,x\n,,,\n1,A\n", [["", "name", "x", "x"], ["", "", "", ""], ["1", "A", "", ""]]),
        ('name\tx\n"Weird Al" Yankovic\t"a""b"\n', [["name", "x"], ['"Weird Al" Yankovic', 'a"b']]),
        ('name,x\n5" disk,1\n3" disk,2\n', [["name", "x"], ['5" disk', "1"], ['3" disk', "2"]]),
        ("name,x\n", [["name", "x"]]),
        ("id,x\n1,A\n\n2,Name\n", [["id", "x"], ["1", "A"], ["2", "Name"]]),
        ("Name;Jo\nBank;12\n\nday;payee;sum\n1;A;2\n", [["day", "payee", "sum"], ["1", "A", "2"]]),
        ("Konto:;1\nIhr Limit:;2\nZins:;3\nTag;Wer;Wert\n1;A;2\n", [["Tag", "Wer", "Wert"], ["1", "A", "2"]]),
        (
            "name,x,\nA,y,\n,,\nB,z,call\n",
            [["name", "x", ""], ["A", "y", ""], ["", "", ""], ["B", "z", "call"]],
        ),
        (
            "name,x,\nA,1,\nB,n/a,call\nC,3,\n",
            [["name", "x", ""], ["A", "1", ""], ["B", "n/a", "call"], ["C", "3", ""]],
        ),
        ("Our list\nname\nA\n", [["name"], ["A"]]),
        ("Suppliers\nA\n", [["Suppliers"], ["A"]]),
        ("payee\nSmit, Jo\nOtt, Al\n", [["payee"], ["Smit, Jo"], ["Ott, Al"]]),
        ("who,tags\nA,x;y\nB,z;w\n", [["who", "tags"], ["A", "x;y"], ["B", "z;w"]]),
        ("Title\nname,2023,2024\nA,1,2\n", [["name", "2023", "2024"], ["A", "1", "2"]]),
        ("Name;Jo;\nday;name;sum\n1;A;2\n", [["day", "name", "sum"], ["1", "A", "2"]]),
        (",Title,\n,,\n,day,payee\n,1,A\n", [["", "day", "payee"], ["", "1", "A"]]),
        (",payee\r\r\n0,A\r\r\n", [["", "payee"], ["0", "A"]]),
        ("Name, given;sum\nSmit, Jo;2\n", [["Name, given", "sum"], ["Smit, Jo", "2"]]),
        ("# Exported today\nname\n# 1\n", [["name"], ["# 1"]]),
    ],
)
def test_no_row_or_cell_is_lost(tmp_path, text, rows):
    assert read(tmp_path / "t.csv", text) == rows


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('name,x\nA,1\n"B,2\nC,3\n', "line 3: a cell opens a quote"),
        ('name,x\n"A,1\nB,2\n"C, Inc",3\n', "line 2: a cell opens a quote"),
        ('name,x\n"A,"1"\n', "line 2: a cell opens a quote"),
        ('name,x\n"A\nB",1\nSmith, John,2\n', "line 4: 3 cells under 2 headings"),
        ("\n \n", "is empty"),
        ("", "is empty"),
    ],
)
def test_broken_files_are_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=rf"t\.csv.*{message}"):
        read(tmp_path / "t.csv", text)


@pytest.mark.parametrize("titles", ["Payees\n", "Payees\nJune 2024\n", "Payees\n\n"])
def test_a_named_column_is_found_under_titles_as_wide_as_it(tmp_path, titles):
    (tmp_path / "t.csv").write_text(f"{titles}payee\nA\n")
    with pytest.warns(InputWarning, match="is the header, and what is above it is a title"):
        assert read_columns(tmp_path / "t.csv", ["payee"])["payee"].to_list() == ["A"]


@pytest.mark.parametrize("title", ["", "Costs in May\n", "Costs, May\n", "Costs;;Printed 01.06.2024\n"])
@pytest.mark.parametrize("row_end", ["", ";"])
@pytest.mark.parametrize("last", ["", "Sum;3,75\n", "The end\n"])
def test_decimal_commas_are_not_taken_for_the_separator(tmp_path, title, row_end, last):
    text = f"{title}Wer;Wert;Tag\nA;1,50;02.05.2024{row_end}\nB;2,25;03.05.2024{row_end}\n{last}"
    header, first, *rest = read(tmp_path / "t.csv", text)
    assert (header, first) == (["Wer", "Wert", "Tag"], ["A", "1,50", "02.05.2024"])
    assert len(rest) == 1 + bool(last)


def test_a_separator_in_doubt_is_asked_for(tmp_path):
    with pytest.raises(InputError, match=r"give .*separator="):
        read(tmp_path / "t.csv", "a,b;c\nd,e;f\n")
    assert read(tmp_path / "t.csv", "a,b;c\nd,e;f\n", separator=";") == [["a,b", "c"], ["d,e", "f"]]
    assert read(tmp_path / "t.txt", "name^x\nA^1\n", separator="^") == [["name", "x"], ["A", "1"]]


@pytest.mark.parametrize(
    "rows",
    [[["Acme Ltd"], ["Smit, Jo"], ["Oslo"]], [["Ford Company"], ["B"]], [["Acme", "12"], ["Oslo", "3"]]],
)
def test_a_first_row_that_may_be_data_is_not_made_the_header(tmp_path, rows):
    text, numbers = "".join(",".join(row) + "\n" for row in rows), ["1", "2"][: len(rows[0])]
    with pytest.raises(InputError, match=r"line 1: .* give .*no_header=True.* or .*header_row=1"):
        read(tmp_path / "t.csv", text)
    assert read(tmp_path / "t.csv", text, no_header=True) == [numbers, *rows]
    assert read(tmp_path / "t.csv", text, header_row=1) == rows


def test_the_header_may_be_on_any_line_that_the_user_gives(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "_BLOCK_BYTES", 64)
    text = 'sep=;\n"A title\n' + "more,of,it\n" * 80 + "a;b\n1;2\n"
    assert read(tmp_path / "t.csv", text, header_row=83) == [["a", "b"], ["1", "2"]]
    with pytest.raises(InputError, match="line 99: this line is empty"):
        read(tmp_path / "t.csv", text, header_row=99)


@pytest.mark.parametrize("columns", [(), ("name",)])
@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("name,sum\nA,1\n\nname,sum,note\nB,2,x\n", 4),
        ("Name;Sum;\nA;1;\nName;Sum;Note\nB;2;x\n", 3),
        ("name,sum\nA,1\nB,2\nC,3\n\nday,name,city\n1,D,Oslo\n", 6),
        ("name\nA\nB\nC\n\nname,city\nD,Oslo\n", 6),
        ("name\nA\n\nname,city\nD,Oslo\n", 4),
        ("Acme,12.50\n\nname,x,y\nB,2,3\n", 3),
        ("who,sum\nA,1\n\nname,x,y\nB,2,3\n", 4),
        ("day,name\n1,A\n2,B\n\nKind,Plan,Spent\nFood,2,3\n", 5),
        ("Name;Jo\nA;1\nB;2\nC;3\n\nday;payee;sum\n1;A;2\n", 6),
    ],
)
def test_a_table_is_not_taken_for_the_title_of_a_wider_one(tmp_path, text, line, columns):
    with pytest.raises(InputError, match=f"line {line}: .* second table; give .*header_row={line}"):
        read(tmp_path / "t.csv", text, *columns)
    assert len(read(tmp_path / "t.csv", text, *columns, header_row=line)) == 2
    every_row = read(tmp_path / "t.csv", text, *columns, header_row=1)
    assert sum(map(any, every_row)) == len(text.split())


def test_stray_quotes_that_swallow_rows_are_refused(tmp_path):
    text = 'id\tname\n1\t"Weird Al\n2\tOslo\n3\tPizza 12"\n'
    with pytest.raises(InputError, match=r"line 2: a quoted cell runs to line 4, .* give .*separator='.t'"):
        read(tmp_path / "t.tsv", text)
    assert len(read(tmp_path / "t.tsv", text, separator="\t")) == 2


@pytest.mark.parametrize(
    "text",
    [
        'name\n"Weird Al\nOslo\nPizza 12"\n',
        'name,x\n"Al,1\nOslo\nPizza 12",3\n',
        'name,x\n"Al,1\n\nPizza 12",3\n',
        'name, x\n"Al, 1\nOslo, 2\nPizza 12", 3\n',
        'id,name,x\n1,"Al,1\nOslo\n2,Pizza 12"\n',
        'id,name,x\n1,"Al\n2,Oslo,2\nPizza 12",3\n',
    ],
)
def test_quotes_that_may_be_stray_are_refused_unless_the_user_vouches(tmp_path, text):
    with pytest.raises(InputError, match=r"line 2: a quoted cell runs to line 4, .* give .*separator=','"):
        read(tmp_path / "t.csv", text)
    assert len(read(tmp_path / "t.csv", text, notes=(notes := []), separator=",")) == 2
    assert ["line 2: a quoted cell runs to line 4" in note for note in notes] == [True]


@pytest.mark.parametrize("cell", ["1 High St\nOslo, Norway", "Dear Jo,\nThanks,\nAl", "Paid 1,000\ntoday"])
def test_addresses_and_letters_are_not_taken_for_rows(tmp_path, cell):
    assert read(tmp_path / "t.csv", f'name,x\nA,"{cell}"\n', notes=(notes := []))[1:] == [["A", cell]]
    assert not notes


@pytest.mark.parametrize("columns", [(), ("name",)])
@pytest.mark.parametrize(
    "above",
    [
        "Acme Ltd\nJo Smit\n",
        "Acme Ltd\nJo Smit\n\n",
        "Suppliers\nAcme Ltd\n\n",
        "Customer\nExpo 2020\n\n",
        "Date,Remark\nToday,late\n\n",
    ],
)
@pytest.mark.parametrize("table", ["name\nA\n", "name,city,sum\nA,Oslo,1\n"])
def test_a_list_is_not_taken_for_a_title(tmp_path, above, table, columns):
    try:
        rows = read(tmp_path / "t.csv", above + table, *columns)
    except InputError as error:
        assert "header_row=" in str(error)
    else:
        assert rows[0] == above.split("\n")[0].split(",")


def test_a_name_above_the_only_heading_is_not_taken_for_a_title(tmp_path):
    with pytest.raises(InputError, match=r"header_row=2. to pass over .*no_header=True. to read all"):
        read(tmp_path / "t.csv", "Jo Smit\nCompany\nAcme\n", "company")


@pytest.mark.parametrize(
    "titles",
    [
        "Acme Ltd\n",
        "Acme Ltd\nAged debt report\nMarch 2024\nPrinted by: Jo\nPage 1\n",
        "Acme Ltd\nTransaction List by Vendor\nAll Dates\n\n",
        "Umsätze Girokonto;30 Tage\nNeuer Kontostand;1,00\n\n",
        "Girokonto;DE12\n\nKontostand vom 31.01.2024:;1,00\n\n",
        "IBAN;NL12\nBank;ING\nSaldo;1,50\nZinssatz;2,5\n\n",
    ],
)
def test_lines_that_show_what_they_are_make_a_title(tmp_path, titles):
    assert read(tmp_path / "t.csv", f"{titles}day;payee;sum\n1;A;2\n")[0] == ["day", "payee", "sum"]


@pytest.mark.parametrize("block_bytes", [64, 1 << 20])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('name;x\r\n"A";1,50\r\nB\r\n', 'name;x;kind;sure\r\n"A";1,50;PER;0,5\r\nB;;PER;0,5\r\n'),
        ("name;x\rA;1.50;\r", "name;x;kind;sure\rA;1.50;PER;0.5\r"),
        ("name;x\nA;01.02.2024", "name;x;kind;sure\nA;01.02.2024;PER;0,5\n"),
        ('name,x\nA,"1,50"\n', 'name,x,kind,sure\nA,"1,50",PER,"0,5"\n'),
        ('name,x\nA,"1,500"\n', 'name,x,kind,sure\nA,"1,500",PER,0.5\n'),
        ("sep=|\nMäy\n\nname|x\n\nA|1\n", "sep=|\nMäy\n\nname|x|kind|sure\n\nA|1|PER|0.5\n"),
        ("name\nSmit, Jo\nA\nB\n", 'name,kind,sure\n"Smit, Jo",PER,0.5\nA,PER,0.5\nB,PER,0.5\n'),
        ("name,x\r\n", "name,x,kind,sure\r\n"),
    ],
)
def test_a_file_comes_back_as_it_was_written(tmp_path, monkeypatch, text, expected, block_bytes):
    monkeypatch.setattr(files, "_BLOCK_BYTES", block_bytes)
    assert typed(tmp_path / "t.csv", text.encode()) == expected.encode()


@pytest.mark.parametrize(
    ("mark", "stored", "given"),
    [("\ufeff", "utf-8", "utf-8"), ("", "utf-8", "utf-8-sig"), ("", "cp1252", "cp1252")]
    + [("\ufeff", f"utf-{bits}-{order}", f"utf-{bits}") for bits in (16, 32) for order in ("le", "be")],
)
def test_a_file_keeps_its_encoding_and_its_mark(tmp_path, mark, stored, given):
    data = f"{mark}name\nKöln\n".encode(stored)
    expected = f"{mark}name,kind,sure\nKöln,PER,0.5\n".encode(stored)
    assert typed(tmp_path / "t.csv", data, encoding=given) == expected
    assert typed(tmp_path / "t.csv.gz", gzip.compress(data), encoding=given) == expected


def test_a_type_that_the_encoding_cannot_hold_is_refused(tmp_path):
    with pytest.raises(InputError, match="cp1252 text, which cannot hold 'ந'"):
        typed(tmp_path / "t.csv", b"name\nA\n", label="நபர்", encoding="cp1252")


def test_only_its_own_format_keeps_a_files_dialect_and_lack_of_a_header(tmp_path):
    data = b"A;1,50\r\n"
    assert typed(tmp_path / "t.csv", data, no_header=True) == b"A;1,50;PER;0,5\r\n"
    assert typed(tmp_path / "t.csv", data, "tsv", no_header=True) == b"1\t2\tkind\tsure\nA\t1,50\tPER\t0.5\n"


@pytest.mark.parametrize("separator", "\t;,")
def test_a_header_shows_that_a_file_of_no_known_format_is_a_table(tmp_path, separator):
    assert read(tmp_path / "t.txt", "id,Name\n1,A\n".replace(",", separator)) == [["id", "Name"], ["1", "A"]]
    assert read(tmp_path / "t.txt", "Name, given\nA\n") == [["name"], ["Name, given"], ["A"]]


@pytest.mark.parametrize("heading", ["Payee\xa0Name", '"Payee\nname"', "\u200bpayee  name"])
def test_a_heading_matches_as_it_looks(tmp_path, heading):
    (tmp_path / "t.csv").write_text(f"id,{heading}\n1,A\n", "utf-8")
    assert read_columns(tmp_path / "t.csv", ["payee name"])["payee name"].to_list() == ["A"]


def test_plain_lines_keep_blanks_quotes_and_commas(tmp_path):
    assert read(tmp_path / "t.txt", 'a,b\r\n\r"c\n') == [["name"], ["a,b"], [""], ['"c']]


def test_a_huge_cell_loses_nothing(tmp_path):
    cell = "x\n" * 1_500_000
    assert read(tmp_path / "t.csv", f'name,x\n"{cell}",1\nB,2\n')[1:] == [[cell, "1"], ["B", "2"]]


@settings(max_examples=100, deadline=None, derandomize=True)
@given(
    rows=st.lists(st.tuples(*[st.text(st.sampled_from('a0 ,;\t"\r\n\0#\ufeffம'), max_size=4)] * 2)),
    block_bytes=st.sampled_from([16, 64, 1 << 20]),
    ending=st.sampled_from(["csv", "tsv"]),
)
def test_any_cells_survive_any_batching(tmp_path_factory, rows, block_bytes, ending):
    folder, text = tmp_path_factory.getbasetemp(), io.StringIO()
    # A line that starts with a NUL is taken for UTF-16.
    rows = [["name", "x"], *([cell.replace("\0", "a\0") for cell in row] for row in rows)]
    csv.writer(text).writerows(rows)
    (folder / "in.csv").write_bytes(text.getvalue().encode())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(files, "_BLOCK_BYTES", block_bytes)
        with open_table(folder / "in.csv", layout=Layout(separator=",", header_row=1)) as table:
            write_table(table, folder / f"out.{ending}")
            table.notices.clear()
    with (folder / f"out.{ending}").open(encoding="utf-8", newline="") as written:
        assert list(csv.reader(written, delimiter="," if ending == "csv" else "\t")) == rows


@pytest.mark.parametrize("block_bytes", [32, 1 << 20])
def test_read_columns_gives_strings_and_lines(tmp_path, monkeypatch, block_bytes):
    monkeypatch.setattr(files, "_BLOCK_BYTES", block_bytes)
    path = tmp_path / "t.csv"
    path.write_text('Title\n TYPE ,x,Name\nPER,1,"a\nb"\n\n,,\n,2,007\n' + "ORG,3,c\n" * 20)
    with pytest.warns(InputWarning, match="line 2 is the header"):
        frame = read_columns(path, ["name", "type"], ["lang", "x"])
    assert frame.columns == ["name", "type", "x", "line"]
    assert frame.rows()[:2] == [("a\nb", "PER", "1", 3), ("007", None, "2", 7)]
    assert frame["line"].to_list()[2:] == list(range(8, 28))


@pytest.mark.parametrize(
    ("text", "message"),
    [("Title\na;b\n1;2\n", "no column 'name'; its columns are 'a', 'b'"), ("Name,NAME\n", "2 columns")],
)
def test_a_missing_or_ambiguous_column_is_explained(tmp_path, text, message):
    (tmp_path / "t.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read_columns(tmp_path / "t.csv", ["name"])
