"""A `Doc` has its escapes undone, and knows the way back to its source."""

import base64

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import onoma
from onoma.doc import Doc, SourceMap
from onoma.formats.documents.escapes import unescaped

ESCAPES = {
    r"\u00fc": "ü",
    r"\ud83d\ude00": "😀",
    "%C3%BC": "ü",
    "=C3=BC": "ü",
    r"\xc3\xbc": "ü",
    "&uuml;": "ü",
    "&#252;": "ü",
    r"\n": "\n",
    "%20": " ",
    "\x1b[1;32m": "",
    "ab ": "ab ",
    "कि": "कि",
}


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(list(ESCAPES)), max_size=12))
def test_each_character_leads_back_to_its_escape(parts):
    doc = unescaped(Doc(source := "".join(parts)))
    assert (doc.text, doc.source) == ("".join(map(ESCAPES.get, parts)), source)
    at = in_source = 0
    for part in parts:
        if size := len(ESCAPES[part]):
            assert doc.in_source(at, at + size) == [(in_source, in_source + len(part))]
        at, in_source = at + size, in_source + len(part)


@pytest.mark.parametrize("text", [r"C:\Users\tom\notes", r"CORP\nsmith", "100% sure", "a=b & c", "%ff%fe"])
def test_what_only_looks_like_an_escape_stays(text):
    assert unescaped(Doc(text), with_base64=True).text == text


def test_base64_is_read_only_for_masking_and_goes_whole():
    text = "token " + base64.b64encode(b"Signed by Lena Ortiz today").decode()
    assert unescaped(Doc(text)).text == text
    assert onoma.mask(text) == "token [PER]"


def test_markup_within_a_name_parts_its_places():
    step = SourceMap("**Lena** Ortiz", [("Lena", 2, 6), (" Ortiz", 8, 14)])
    assert Doc(step.text, maps=(step,)).in_source(2, 7) == [(4, 6), (8, 11)]


def test_a_span_is_given_in_the_text_and_in_the_file(tmp_path):
    (path := tmp_path / "a.md").write_text("# Notes\n\nAsk J&uuml;rgen M&uuml;ller today.\n")
    [doc] = onoma.Pipeline(types=["PER"]).pipe(onoma.read(path))
    assert [entity.name for entity in doc.entities] == [span.text for span in doc.spans] == ["Jürgen Müller"]
    assert [span.text for span in doc.as_source().spans] == ["J&uuml;rgen M&uuml;ller"]
