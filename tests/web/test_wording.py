import re
from base64 import b64encode
from itertools import product

import pytest
from click.testing import CliRunner
from web.page_use import workbook_of

from onoma.cli.main import main
from onoma.errors import InputError, Option, Remedy
from onoma.formats.layout import Layout
from onoma.formats.tables import read_columns
from onoma.web.wording import for_page

FLAG = re.compile(r"(?<![\w-])--?[a-z]")
TEXTS = [
    "",
    "name\n",
    "Lake Ä\nLake B\n",
    "name,id;x\nÄ,1;2\n",
    "a,b;c\nÄ,1;2\n",
    "name,sum\nÄ,1\nB,2,3,4\n",
    'name,sum\n"Ä,1\nB,2\nC",3\n',
    'name\n"Ä\n',
    "Ä,1\nB,2\n",
    "name,sum\nÄ,1\n\nname,sum,date\nB,2,3\n",
    "Costs, May 2024\nWho;Sum\nÄ;1,50\n",
    "name,name\nÄ,B\n",
]
ENCODINGS = ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le"]


@pytest.mark.parametrize(
    ("option", "expected"),
    [
        (Option("no_header", True), "a; tick “No header row”; b"),
        (Option("header_row", 2), "a; set “Header row” to 2; b"),
        (Option("header_row", 1), "a; set “Header row” to 1; b"),
        (Option("separator", ";"), "a; set “Separator” to ';'; b"),
        (Option("separator", "\t"), "a; set “Separator” to tab; b"),
        (Option("sheet"), "a; set “Sheet”; b"),
        (Option("encoding", None), "a; reset “Encoding”; b"),
        (Option("input_format", "text"), "a; b"),
    ],
)
def test_an_option_becomes_a_control_or_goes(option, expected):
    assert for_page(InputError("a", Remedy("{}", option), "b")) == expected


def test_the_users_own_text_stays():
    cause = "the cell 'x; --sheet {}' is odd"
    assert for_page(InputError(cause)) == cause


@pytest.mark.parametrize(
    ("content", "encoding", "keyword", "flag", "control"),
    [
        (b"name\nM\xfcller\n", "utf-8", "give encoding=", "give --encoding", "set “Encoding”"),
        (
            b"\xef\xbb\xbfname\nA\n",
            "cp1252",
            "leave out encoding",
            "leave out --encoding",
            "reset “Encoding”",
        ),
        (b"a,b;c\nA,1;2\n", "utf-8", "separator=", "--separator", "“Separator”"),
        (
            b"name,sum\n" + b"Lake A,1\n" * 20 + b"\nname,sum,date\nLake B,2,3\n",
            "utf-8",
            "Layout(header_row=23)",
            "--header-row 23",
            "set “Header row” to 23",
        ),
    ],
    ids=["encoding", "mark", "separator", "header"],
)
def test_each_front_end_names_the_remedy_in_its_own_way(
    api, tmp_path, content, encoding, keyword, flag, control
):
    (path := tmp_path / "a.csv").write_bytes(content)
    with pytest.raises(InputError) as caught:
        read_columns(path, ["name"], layout=Layout(encoding))
    arguments = ["classify", "-i", str(path), "--column", "name", "--encoding", encoding]
    upload = {"file": b64encode(content).decode(), "format": "csv", "column": 0, "encoding": encoding}
    messages = [
        str(caught.value),
        CliRunner().invoke(main, arguments).stderr,
        api.post("/v1/table/summary", json=upload).json()["detail"],
    ]
    for own, words in zip(messages, (keyword, flag, control), strict=True):
        assert [message for message in messages if words in message] == [own]


def test_no_bad_file_is_answered_with_a_flag(api):
    files = [text.encode(encoding) for text, encoding in product(TEXTS, ENCODINGS)]
    books = [workbook_of(a=[line.split(",") for line in text.splitlines()]) for text in TEXTS]
    requests = [
        *product(["table/summary"], files, [{"format": "csv", "column": 0}]),
        *product(["table/columns"], files, [{"format": "csv", "encoding": "cp1252", "sheet": None}]),
        *product(["table/profile"], [*books, files[5]], [{"format": "xlsx"}]),
        *product(["table/columns"], files[10:11], [{"format": "csv", "sheet": "a"}]),
        *product(["table/columns"], books[1:2], [{"format": "xlsx", "separator": own} for own in ";x"]),
        *product(
            ["document"], [*files[:15], books[0]], [{"file_name": f"a.{own}"} for own in ("txt", "eml")]
        ),
    ]
    messages = set()
    for path, file, options in requests:
        response = api.post(f"/v1/{path}", json={"file": b64encode(file).decode(), **options})
        assert response.status_code in (200, 422)
        messages.update(response.json().get("notes", [response.json().get("detail")]))
    assert [message for message in messages if FLAG.search(message)] == []
    named = set(re.findall("“(.*?)”", " ".join(messages)))
    assert named >= {"Header row", "No header row", "Separator", "Sheet"}
