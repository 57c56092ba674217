import re
from pathlib import Path

import pytest

from onoma.expressions.finder import find_expressions

MARK = re.compile(r"\[([^|\]]+)\|(\w+)\|([^\]]*)\]")
LINES = Path(__file__).with_name("examples.txt").read_text("utf-8").splitlines()


def marked(text):
    for start, end, kind, value, _ in reversed(find_expressions(text)):
        text = f"{text[:start]}[{text[start:end]}|{kind}|{value or ''}]{text[end:]}"
    return text


@pytest.mark.parametrize("line", [line for line in LINES if line and not line.startswith("#")])
def test_an_example(line):
    assert marked(MARK.sub(r"\1", line)) == line
