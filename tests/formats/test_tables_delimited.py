import csv
import gzip
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from onoma.errors import InputError, InputWarning
from onoma.formats import files
from onoma.formats.tables import open_table, read_columns, write_table

CLEAN = [["id", "name"], ["007", "NA"], ["1.10", "Müller, Jörg"]]


def read(path, data, *columns, **options):
    path.write_bytes(data if isinstance(data, bytes) else data.encode())
    with open_table(path, columns, **options) as table:
        rows = [list(row) for batch in table.batches for row in zip(*batch.columns, strict=True)]
        return [list(table.header), *rows]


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
        ("Name;Jo\nA;1\nB;2\nC;3\n\nday;payee;sum\n1;A;2\n", [["day", "payee", "sum"], ["1", "A", "2"]]),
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


@pytest.mark.parametrize("titles", ["Payees\n", "Payees\nJune\n", "Payees\n\n"])
def test_a_named_column_is_found_under_titles_as_wide_as_it(tmp_path, titles):
    with pytest.warns(InputWarning, match="is the header, and what is above it is left out"):
        assert read(tmp_path / "t.csv", f"{titles}payee\nA\n", "payee") == [["payee"], ["A"]]


@pytest.mark.parametrize("columns", [(), ("name",)])
@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("name,sum\nA,1\n\nname,sum,note\nB,2,x\n", 4),
        ("Name;Sum;\nA;1;\nName;Sum;Note\nB;2;x\n", 3),
        ("name,sum\nA,1\nB,2\nC,3\n\nday,name,city\n1,D,Oslo\n", 6),
        ("name\nA\nB\nC\n\nname,city\nD,Oslo\n", 6),
    ],
)
def test_a_table_is_not_taken_for_the_title_of_a_wider_one(tmp_path, text, line, columns):
    with pytest.raises(InputError, match=f"line {line}: .* second table"):
        read(tmp_path / "t.csv", text, *columns)


def test_a_quote_that_seems_to_swallow_rows_is_reported(tmp_path):
    with pytest.warns(InputWarning, match="line 2: a quoted cell runs to line 4, and seems to hold rows"):
        read(tmp_path / "t.tsv", 'id\tname\n1\t"Weird Al\n2\tOslo\n3\tPizza 12"\n')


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
    rows = [["name", "x"], *map(list, rows)]
    csv.writer(text).writerows(rows)
    (folder / "in.csv").write_bytes(text.getvalue().encode())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(files, "_BLOCK_BYTES", block_bytes)
        with open_table(folder / "in.csv") as table:
            write_table(table, folder / f"out.{ending}")
    with (folder / f"out.{ending}").open(encoding="utf-8", newline="") as written:
        assert list(csv.reader(written, delimiter="," if ending == "csv" else "\t")) == rows


@pytest.mark.parametrize("block_bytes", [32, 1 << 20])
def test_read_columns_gives_strings_and_lines(tmp_path, monkeypatch, block_bytes):
    monkeypatch.setattr(files, "_BLOCK_BYTES", block_bytes)
    path = tmp_path / "t.csv"
    path.write_text('Title\n TYPE ,x,Name\nPER,1,"a\nb"\n\n,,\n,2,007\n' + "ORG,3,c\n" * 20)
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
