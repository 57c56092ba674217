"""Taking out of a Word file's XML what its pages do not show, before it is read or copied."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby

from onoma.formats.documents.word_package import Element, Part, R, W, etree, remove

# What is removed with all that it holds. The user is told of the first kinds.
_PASSED_OVER = {
    "deleted text": ("delText",),
    "reading aids": ("rt",),
    "embedded objects": ("object", "OLEObject", "control"),
    "linked documents": ("subDoc",),
    "handwriting": ("contentPart", "ink"),
}
_REMOVED = """
    del delText moveFrom delInstrText moveFromRangeStart moveFromRangeEnd moveToRangeStart moveToRangeEnd
    rPrChange pPrChange sectPrChange tblPrChange tblPrExChange tblGridChange trPrChange tcPrChange
    numberingChange cellIns cellDel cellMerge trackRevisions rsids docId
    object OLEObject control subDoc ink svgBlip binData fldData signatureline pivotSource
    smartTagPr customXmlPr dataBinding placeholder tag entryMacro exitMacro permStart permEnd
    docVars mailMerge smartTagType attachedSchema schemaLibrary writeProtection documentProtection
""".split()
_REMOVED_ATTRIBUTES = "initials date dateUtc fullDate gfxdata relid equationxml conformance".split()
NUMBERED_BOOKMARK = re.compile(r"_(?:top|GoBack|(?:Toc|Ref|Hlk)\d+)|")
BOOKMARK_IN_FIELD = r"""(?i:(^\s*(?:(?:PAGE|NOTE)?REF|HYPERLINK\s+\\l)\s+"?|\s\\b\s+"?)([^\s"\\]+))"""
_SHEET = re.compile(r"('(?:[^']|'')*+'|(?<![^(,])[^(,!']++)!")


def clean(parts: Sequence[Part]) -> list[str]:
    """Accept all changes, and remove hidden text, authors and the like. Say what kinds of text went."""
    styles = next((part.root for part in parts if part.kind == "styles"), etree.Element("styles"))
    roots, lost = [part.root for part in parts if part.root is not None], list[str]()
    for root in roots:
        lost += [kind for kind, tags in _PASSED_OVER.items() if _all(root, *tags)]
        _accept_changes(root)
        for element in _all(root, *_REMOVED):
            remove(element)
        for aid in _all(root, "rt"):
            aid.clear()
        etree.strip_tags(root, *(W + tag for tag in ("ins", "moveTo", "smartTag", "customXml")))
        etree.strip_attributes(root, *(f"{{*}}{key}" for key in _REMOVED_ATTRIBUTES))
        for fallback in _all(root, "Fallback"):  # the same again, for Word 2007
            if any(_all(choice, "drawing", "t") for choice in fallback.itersiblings(preceding=True)):
                remove(fallback)
        _join_field_codes(root)
    for hidden in list(_hidden(roots, styles)):
        lost += ["hidden text"] * bool("".join(hidden.itertext()).strip())
        remove(hidden)
    _anonymise(roots)
    return list(dict.fromkeys(lost))


def _all(root: Element, *local_names: str) -> list[Element]:
    return list(root.iter(*(f"{{*}}{name}" for name in local_names)))


def _accept_changes(root: Element) -> None:
    """Remove the rows, cells and ends of paragraphs that are marked as deleted."""
    for mark in list(root.iter(W + "del", W + "moveFrom", W + "cellDel")):
        owner = next(mark.iterancestors(W + "p", W + "tr", W + "tc"), None)
        if owner is not None and mark.getparent().tag in (W + "trPr", W + "tcPr"):
            table = next(owner.iterancestors(W + "tbl"), owner)
            remove(owner)
            if table.find(f".//{W}tc") is None:
                remove(table)
        elif owner is not None and next(mark.iterancestors(W + "pPr"), None) is not None:
            following = next(owner.itersiblings(), None)
            if following is not None and following.tag == W + "p":
                at = len(following.findall(W + "pPr"))
                following[at:at] = [own for own in owner if own.tag not in (W + "pPr", mark.tag)]
                remove(owner)


def _join_field_codes(root: Element) -> None:
    for tag, pieces in groupby(list(root.iter(W + "instrText", W + "fldChar")), lambda piece: piece.tag):
        if tag == W + "instrText":
            first, *others = pieces
            code = "".join(piece.text or "" for piece in (first, *others))
            set_text(first, " ADDIN " if code.lstrip().startswith("ADDIN") else code)  # an add-in's own data
            for piece in others:
                remove(piece)


def set_text(element: Element, text: str) -> None:
    element.text = text
    if element.tag.startswith(W):
        element.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")


def _hidden(roots: Sequence[Element], styles: Element) -> Iterator[Element]:
    """Find the content of hidden runs. A field's marks stay, since its other end may be in sight."""
    by_id = {style.get(W + "styleId"): style for style in styles.iterfind(W + "style")}
    defaults = {own.get(W + "type"): id_ for id_, own in by_id.items() if _is_on(own.get(W + "default", "0"))}

    @cache
    def hides(style_id: str | None) -> bool:
        seen = set()
        while style_id in by_id and style_id not in seen:
            seen.add(style_id)
            if (setting := _vanish(by_id[style_id])) is not None:
                return setting
            style_id = _value(by_id[style_id], "basedOn")
        return False

    def style_of(run: Element, tag: str, kind: str) -> str | None:
        owner = run if tag == "r" else next(run.iterancestors(W + tag), None)
        return None if owner is None else _value(owner, f"{tag}Pr/{W}{tag}Style") or defaults.get(kind)

    any_hides = any(map(hides, by_id))
    for run in (run for root in roots if any_hides or _all(root, "vanish") for run in root.iter(W + "r")):
        if (is_hidden := _vanish(run)) is None and any_hides:  # each style that hides undoes the one before
            levels = (("tbl", "table"), ("p", "paragraph"), ("r", "character"))
            is_hidden = sum(hides(style_of(run, *level)) for level in levels) % 2 == 1
        if is_hidden:
            yield from (own for own in run if own.tag not in (W + "rPr", W + "fldChar", W + "instrText"))


def _vanish(owner: Element) -> bool | None:
    setting = owner.find(f"{W}rPr/{W}vanish")
    return None if setting is None else _is_on(setting.get(W + "val"))


def _is_on(value: str | None) -> bool:
    return value not in ("0", "false", "off")


def _value(owner: Element, path: str) -> str | None:
    return None if (element := owner.find(W + path)) is None else element.get(W + "val")


def _anonymise(roots: Sequence[Element]) -> None:
    """Replace the names of authors, shapes, sheets and bookmarks, where the masker could miss them."""
    numbers: defaultdict[str, int] = defaultdict(lambda: len(numbers) + 1)

    def bookmark(name: str) -> str:
        return name if NUMBERED_BOOKMARK.fullmatch(name) else f"bookmark{numbers[name.casefold()]}"

    def in_field(code: str) -> str:
        return re.sub(BOOKMARK_IN_FIELD, lambda match: match[1] + bookmark(match[2]), code)

    for root in roots:
        for element in root.xpath("//*[@w:author]", namespaces={"w": W[1:-1]}):
            element.set(W + "author", "Author")
        for shape in _all(root, "docPr", "cNvPr"):
            shape.set("name", "")
        for tag, key, change in (
            ("bookmarkStart", "name", bookmark),
            ("hyperlink", "anchor", bookmark),
            (f"ffData/{W}name", "val", bookmark),
            ("fldSimple", "instr", in_field),
        ):
            for element in root.iterfind(f".//{W}{tag}[@{W}{key}]"):
                if R + "id" not in element.attrib:  # or else its anchor lies in another file
                    element.set(W + key, change(element.get(W + key)))
        for code in root.iter(W + "instrText"):
            code.text = in_field(code.text)
        for formula in (own for own in _all(root, "f", "sqref") if own.text and not len(own)):
            formula.text = _SHEET.sub("Sheet1!", formula.text)
        if root.get("href", "").startswith("#"):
            root.set("href", f"#{bookmark(root.get('href')[1:])}")
