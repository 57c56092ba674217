import ast
import re
from base64 import b64encode
from itertools import product
from pathlib import Path

import pytest
from web.page_use import workbook_of

from onoma import formats
from onoma.web.remedies import without_options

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
    ("message", "expected"),
    [
        (
            "a; give --no-header if so, or --header-row 2",
            "a; tick “No header row” if so, or set “Header row” to 2",
        ),
        ("a; give --separator ';' or --separator tab", "a; set “Separator” to ';' or set “Separator” to tab"),
        ("a; name it with --encoding, such as cp1252", "a; name it with “Encoding”, such as cp1252"),
        ("a; leave out --encoding", "a; reset “Encoding”"),
        ("a; give --input-format text; b", "a; b"),
        ("the file's cell 'x; --sheet --y' is odd", "the file's cell 'x; --sheet --y' is odd"),
    ],
)
def test_an_option_becomes_a_control_or_goes(message, expected):
    assert without_options(message) == expected


def test_no_message_of_any_reader_keeps_a_flag():
    modules = (ast.parse(path.read_text("utf-8")) for path in Path(formats.__file__).parent.rglob("*.py"))
    nodes = (node for module in modules for node in ast.walk(module) if isinstance(node, ast.Constant))
    with_flags = [node.value for node in nodes if isinstance(node.value, str) and " --" in node.value]
    assert len(with_flags) > 10
    assert [text for text in map(without_options, with_flags) if re.search(" --[a-z]", text)] == []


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
