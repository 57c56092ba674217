"""Finding the text that a Word file holds outside its paragraphs.

All values count as text unless they are listed here as the format's own. Those cannot be masked or checked:
the fonts of every theme include Shruti and Latha, and a page's number is the field PAGE.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from onoma.formats.documents.word_cleaning import BOOKMARK_IN_FIELD, NUMBERED_BOOKMARK
from onoma.formats.documents.word_package import A, Element, W, local_name

RUN_TEXTS = (W + "t", A + "t", "{http://schemas.openxmlformats.org/officeDocument/2006/math}t")
SIGNS = {W + "tab": "\t", W + "ptab": "\t", W + "noBreakHyphen": "-"} | dict.fromkeys(
    (W + "br", W + "cr", A + "br"), "\n"
)
STYLE_REFERENCES = """
    pStyle rStyle tblStyle basedOn next link styleLink numStyleLink clickAndTypeStyle defaultTableStyle
""".split()
# What people write, which the tagger reads. In other values, only names known from elsewhere are found.
_PROSE_ATTRIBUTES = "descr title alt tooltip string href displayText lastValue phldrT".split()
_PROSE_ELEMENTS = "alias listItem listEntry default helpText statusText tblCaption tblDescription".split()
_OWN_ELEMENTS = frozenset(
    """
    rFonts font altName mathFont sym symEx checkedState uncheckedState latin ea cs buFont charset lang lid
    themeFontLang activeWritingStyle lsdException compatSetting dateFormat docPartGallery numFmt formatCode
    formulas path gd Default Override
    """.split()
)
_OWN_ATTRIBUTES = frozenset(
    """
    style styleId uri minVer Ignorable Requires Type TargetMode lang altLang path adj eqn formatCode axis
    ptType color color2 fillcolor strokecolor
    """.split()
)
_OWN_VALUE = re.compile(
    r"""(?x) [a-z][a-zA-Z\d]* | [\dA-F{}\#-]+ | [\da-f]{6} | (?: [\W\d_E] | pt | in | [cm]m )*+ | NaN | INF
    | urn:microsoft\S+ | _x0000_\w\d+"""
)
_BOOKMARK = re.compile(rf"#?(?:bookmark\d+|{NUMBERED_BOOKMARK.pattern})")
_FIELD_SYNTAX = re.compile(
    rf"""(?x) {BOOKMARK_IN_FIELD} | ^ \s* (?: [A-Z]+ | [a-z]+ ) \b | "
    | (?<!\S) \\ (?: [*@\#] \s* (?: "[^"]*" | \S+ ) | \w\b )"""
)
_ARGUMENT = re.compile(r"[^\W\d]|(?:\d\D{0,2}){7}")  # not the 1-3 of a table of contents


class Slot(NamedTuple):
    """Some text at an offset in an element's attribute `key`, or with None in its own text."""

    element: Element
    key: str | None
    offset: int
    text: str


def markup_slots(root: Element) -> Iterator[tuple[Slot, bool]]:
    """Find the values that may hold a name, and say whether each is prose."""
    built_in = {style.get(W + "name", "").lower() for style in root.iter(W + "lsdException")}
    for element in root.iter():
        if _is_own(element, tag := local_name(element.tag), built_in):
            continue
        text = [(None, element.text)] if element.text and element.tag not in RUN_TEXTS else []
        for key, value in element.items() + text:
            name = local_name(key) if key else tag
            if name in ("instr", "instrText"):
                arguments = _FIELD_SYNTAX.sub(lambda syntax: "\0" * len(syntax[0]), value)
                for match in re.finditer(r"[^\0]+", arguments):
                    if _ARGUMENT.search(match[0]):
                        yield Slot(element, key, match.start(), match[0]), True
            elif name in _OWN_ATTRIBUTES or _BOOKMARK.fullmatch(value):
                continue
            elif name in _PROSE_ATTRIBUTES or (tag in _PROSE_ELEMENTS and len(value) > 1 and name != "type"):
                yield Slot(element, key, 0, value), True
            elif key == W + "anchor" or not _OWN_VALUE.fullmatch(value):
                yield Slot(element, key, 0, value), False


def _is_own(element: Element, tag: str, built_in_styles: set[str]) -> bool:
    if tag == "name":
        return element.get(W + "val", "").lower() in built_in_styles
    if tag == "Relationship":
        return bool(element.get("TargetMode") != "External")
    return tag in _OWN_ELEMENTS or tag in STYLE_REFERENCES
