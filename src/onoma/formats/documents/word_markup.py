"""Finding the text that a Word file holds outside its paragraphs.

All values count as text unless they are listed here as the format's own. Those cannot be masked or checked:
the fonts of every theme include Shruti and Latha, and a page's number is the field PAGE.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from onoma.formats.documents.word_cleaning import BOOKMARK_IN_FIELD, STYLE_REFERENCES
from onoma.formats.documents.word_package import A, Element, W, local_name

RUN_TEXTS = (W + "t", A + "t", "{http://schemas.openxmlformats.org/officeDocument/2006/math}t")
SIGNS = {W + "tab": "\t", W + "ptab": "\t", W + "noBreakHyphen": "-"} | dict.fromkeys(
    (W + "br", W + "cr", A + "br"), "\n"
)
# What people write, which the tagger reads. In other values, only names known from elsewhere are found.
_PROSE_ATTRIBUTES = {*"descr title alt tooltip string href anchor displayText phldrT".split()}
_PROSE_ELEMENTS = {
    *"""alias listItem listEntry comboBox dropDownList default helpText statusText tblCaption tblDescription
    lvlText v oddHeader oddFooter""".split()
}
_OWN_ELEMENTS = {
    *STYLE_REFERENCES,
    *"""rFonts font altName mathFont sym symEx checkedState uncheckedState latin ea cs buFont lang lid
    themeFontLang activeWritingStyle lsdException compatSetting bookmarkStart dateFormat docPartGallery
    numFmt formatCode f formulas path gd Default Override""".split(),
}
_OWN_ATTRIBUTES = {
    *"""style styleId uri Ignorable Requires Type TargetMode lang altLang path adj formatCode axis ptType
    color color2 fillcolor strokecolor""".split()
}
_OWN_VALUE = re.compile(
    r"[a-z][a-zA-Z\d]*|[\dA-F{}#-]+|[\da-f]{6}|(?:[\W\d_]|pt|in|[cm]m)*+|urn:microsoft\S+"
)
_FIELD_SYNTAX = re.compile(
    rf"""(?i:{BOOKMARK_IN_FIELD.pattern.removeprefix("(?i)")})|^\s*(?:[A-Z]+|[a-z]+)\b"""
    r"""|(?<!\S)\\(?:[*@#]\s*(?:"[^"]*"|\S+)|\w\b)|\""""
)


class Slot(NamedTuple):
    """Some text at an offset in an element's attribute `key`, or with None in its own text."""

    element: Element
    key: str | None
    offset: int
    text: str


def markup_slots(root: Element) -> Iterator[tuple[Slot, bool]]:
    """Find the values that may hold a name, and say whether each is prose."""
    for element in root.iter():
        if (tag := local_name(element.tag)) in _OWN_ELEMENTS or _is_own(element, tag):
            continue
        text = [(None, element.text)] if element.text and element.tag not in RUN_TEXTS else []
        for key, value in element.items() + text:
            name = local_name(key) if key else tag
            if name in ("instr", "instrText"):
                arguments = _FIELD_SYNTAX.sub(lambda syntax: "\0" * len(syntax[0]), value)
                for match in re.finditer(r"[^\0]+", arguments):
                    if any(map(str.isalpha, match[0])):
                        yield Slot(element, key, match.start(), match[0]), True
            elif name in _PROSE_ATTRIBUTES or tag in _PROSE_ELEMENTS:
                if re.search(r"[^\W\dEe_]", value) and not value.startswith(("_Toc", "bookmark")):
                    yield Slot(element, key, 0, value), True
            elif name not in _OWN_ATTRIBUTES and not _OWN_VALUE.fullmatch(value):
                yield Slot(element, key, 0, value), False


def _is_own(element: Element, tag: str) -> bool:
    """Say whether an element names one of Word's own styles, such as Strong, or one of the file's parts."""
    if tag == "name":
        style = element.getparent()
        return bool(style.tag == W + "style" and style.get(W + "customStyle") is None)
    return tag == "Relationship" and element.get("TargetMode") != "External"
