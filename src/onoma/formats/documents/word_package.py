"""The parts of a Word file. Only the kinds that are listed here are read, or get into a copy.

python-docx would not do: it refuses Strict OOXML and dangling links, and writes back all that it finds.
"""

import io
import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote, unquote
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from onoma.errors import InputError, MissingExtraError
from onoma.formats.files import GZIP_MAGIC, byte_blocks

try:  # "as" lets the other modules take them from here
    from lxml import etree as etree
    from PIL import ExifTags
    from PIL import Image as Image
except ImportError:
    raise MissingExtraError("Reading docx", "documents") from None

Element = Any

MAX_XML_BYTES = 200_000_000
_MAX_BYTES = 10 * MAX_XML_BYTES
_SCHEMAS = "http://schemas.openxmlformats.org"
W = f"{{{_SCHEMAS}/wordprocessingml/2006/main}}"
A = f"{{{_SCHEMAS}/drawingml/2006/main}}"
R = f"{{{_SCHEMAS}/officeDocument/2006/relationships}}"
_STRICT = re.compile(rb"http://purl\.oclc\.org/ooxml/(\w+)/")
_OFFICE = "application/vnd.openxmlformats-officedocument."
# The content type of each kind of relationship, in the order in which the parts are read.
_XML_TYPES = {
    "officeDocument": f"{_OFFICE}wordprocessingml.document.main+xml",
    **{
        kind: f"{_OFFICE}wordprocessingml.{kind}+xml"
        for kind in """footnotes endnotes comments header footer
        commentsExtended styles numbering settings fontTable""".split()
    },
    **{kind: f"{_OFFICE}drawingml.{kind}+xml" for kind in ("diagramData", "diagramLayout", "diagramColors")},
    "diagramQuickStyle": f"{_OFFICE}drawingml.diagramStyle+xml",
    "diagramDrawing": "application/vnd.ms-office.drawingml.diagramDrawing+xml",
    "chart": f"{_OFFICE}drawingml.chart+xml",
    "chartUserShapes": f"{_OFFICE}drawingml.chartshapes+xml",
    **{
        kind: f"application/vnd.ms-office.{kind.lower()}+xml"
        for kind in ("chartEx", "chartStyle", "chartColorStyle")
    },
    **{kind: f"{_OFFICE}{kind}+xml" for kind in ("theme", "themeOverride")},
}
_OTHER_TYPES = {
    "rels": "application/vnd.openxmlformats-package.relationships+xml",
    "odttf": f"{_OFFICE}obfuscatedFont",
    "jpeg": "image/jpeg",
    "png": "image/png",
}
_KINDS = (*_XML_TYPES, "hyperlink", "image", "font", "aFChunk")
# These serve only where something refers to them. They may be left over from deleted text.
_REFERRED_TO = re.compile(r"header|footer|diagram\w+|chart|chartEx|hyperlink|image|font|aFChunk")
_PICTURE_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP")


@dataclass(eq=False)
class Part:
    """A file within the archive, or the address of a link."""

    relationship: str
    path: str = ""
    root: Element = None
    """None if it is not XML."""
    related: dict[str, "Part"] = field(default_factory=dict)

    @property
    def kind(self) -> str:
        return self.relationship.rpartition("/")[2]


class Package:
    """Opens a Word file, which may lie within an `outer` one."""

    def __init__(self, stream: io.BufferedReader, name: str, outer: "Package | None" = None) -> None:
        self.name, self._archive = name, open_archive(stream, name)
        self._unpacked: Counter[str] = outer._unpacked if outer else Counter()
        self._entries = {_key(entry.filename): entry for entry in self._archive.infolist()}
        self._count("all", sum(entry.file_size for entry in self._archive.infolist()))
        self._loaded: dict[tuple[str, str], Part] = {}
        self.main = next(part for part in self._related("").values() if part.kind == "officeDocument")
        if self.main.root.tag != W + "document":
            raise ValueError("a workbook or a presentation")

    def parts(self) -> list[Part]:
        """List the parts that the document uses as it now stands."""
        used = [self.main]
        seen = set(used)
        for part in used:
            ids = {element.get(key) for element, key in _references(part.root)} if part.related else set()
            for own in (own for id_, own in part.related.items() if id_ in ids and own.kind == "diagramData"):
                ids.update(own.root.xpath("//@relId"))  # its drawing
            for id_, own in part.related.items():
                if own not in seen and (id_ in ids or not _REFERRED_TO.fullmatch(own.kind)):
                    used.append(own)
                    seen.add(own)
        return sorted(used, key=lambda part: _KINDS.index(part.kind))

    def markup(self, path: str) -> bytes:
        """Unpack a part that is to be parsed."""
        self._count("xml", self._entries[path].file_size)
        return self._archive.read(self._entries[path])

    def packed(self) -> tuple[bytes, int, int]:
        """Pack the parts under new names, and count the pictures that were kept and those that were not."""
        parts = self.parts()
        paths = dict(zip(parts, _new_paths(parts), strict=True))
        with ZipFile(buffer := io.BytesIO(), "w") as archive:

            def add(path: str, data: bytes) -> None:
                archive.writestr(ZipInfo(path), data, ZIP_DEFLATED)

            add("[Content_Types].xml", _content_types(paths))
            add("_rels/.rels", _relationships({"rId1": self.main}, {self.main: f"word/{paths[self.main]}"}))
            for part in reversed(parts):  # the pictures first, since some may be lost
                if part.kind in _XML_TYPES:
                    related = {id_: own for id_, own in part.related.items() if own in paths}
                    _remove_dangling(part.root, related)
                    add(f"word/{paths[part]}", _serialised(part.root))
                    if related:
                        add(f"word/_rels/{paths[part]}.rels", _relationships(related, paths))
                elif part.kind == "font":
                    add(f"word/{paths[part]}", self._archive.read(self._entries[part.path]))
                elif part.kind == "image" and (picture := self._bare_picture(part)):
                    paths[part] += f".{picture[1]}"
                    add(f"word/{paths[part]}", picture[0])
                elif part.kind != "hyperlink":
                    del paths[part]
        kept, pictures = (sum(part.kind == "image" for part in own) for own in (paths, parts))
        return buffer.getvalue(), kept, pictures - kept

    def _count(self, kind: str, size: int) -> None:
        self._unpacked[kind] += size
        if self._unpacked["xml"] > MAX_XML_BYTES or self._unpacked["all"] > _MAX_BYTES:
            limits = f"{MAX_XML_BYTES:,} bytes of XML, or {_MAX_BYTES:,} in all"
            raise InputError(f"{self.name} unpacks to over {limits}")

    def _related(self, path: str) -> dict[str, Part]:
        folder, file_name = posixpath.split(path)
        listing, related = posixpath.join(folder, "_rels", f"{file_name}.rels"), {}
        for link in parse(self.markup(listing)) if listing in self._entries else ():
            part, target = Part(link.get("Type", "")), link.get("Target", "")
            part.path = _key(posixpath.join(folder, target))
            if part.kind == "hyperlink":  # with the brackets of its labels as they were before packing
                address = re.sub("%5[BD]", lambda bracket: unquote(bracket[0]), target)
                part.root, related[link.get("Id")] = etree.Element("address", href=address), part
            elif part.kind in _KINDS and part.path in self._entries and link.get("TargetMode") != "External":
                related[link.get("Id")] = known = self._loaded.setdefault((part.kind, part.path), part)
                if known is part and part.kind in _XML_TYPES:
                    part.root, part.related = parse(self.markup(part.path)), self._related(part.path)
        return related

    def _bare_picture(self, part: Part) -> tuple[bytes, str] | None:
        """Give a picture without its author, place and thumbnail, and the format that it is now in."""
        try:
            data = io.BytesIO(self._archive.read(self._entries[part.path]))
            with Image.open(data, formats=_PICTURE_FORMATS) as image:
                exif, bare = Image.Exif(), io.BytesIO()
                if turn := image.getexif().get(ExifTags.Base.Orientation):
                    exif[ExifTags.Base.Orientation] = turn
                image.load()
                image.info = {key: value for key, value in image.info.items() if key == "transparency"}
                if image.format in ("JPEG", "MPO"):
                    image.save(bare, "jpeg", quality=90, exif=exif)
                    return bare.getvalue(), "jpeg"
                (image.convert("RGB") if image.mode == "CMYK" else image).save(bare, "png")
                return bare.getvalue(), "png"
        except Exception:  # it is damaged, or is a drawing, whose text could be copied out of it
            return None


def open_archive(stream: io.BufferedReader, name: str) -> ZipFile:
    is_packed = stream.peek(2).startswith(GZIP_MAGIC)
    return ZipFile(io.BytesIO(b"".join(byte_blocks(stream, name))) if is_packed else stream)


def parse(markup: bytes) -> Element:
    """Parse XML, with the usual namespaces in place of those of Strict OOXML."""
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    root = etree.fromstring(_STRICT.sub(rf"{_SCHEMAS}/\1/2006/".encode(), markup), parser)
    if root.getroottree().docinfo.doctype:
        raise ValueError("the format forbids a DTD")
    return root


def local_name(tag: str) -> str:
    return tag.rpartition("}")[2]


def remove(element: Element) -> None:
    if (parent := element.getparent()) is not None:
        parent.remove(element)


def _key(path: str) -> str:
    return posixpath.normpath(unquote(path).replace("\\", "/")).lstrip("/").lower()


def _references(root: Element) -> list[tuple[Element, str]]:
    values = root.xpath("//@r:*[. != '']", namespaces={"r": R[1:-1]})
    return [(value.getparent(), value.attrname) for value in values]


def _remove_dangling(root: Element, related: dict[str, Part]) -> None:
    """Remove what refers to a part that the copy lacks, or Word would call the copy damaged."""
    for element, key in _references(root):
        if element.get(key) in related:
            continue
        if element.tag in (W + "hyperlink", A + "blip"):
            del element.attrib[key]
        else:
            is_whole = any(own.tag == A + "graphicData" for own in element.xpath(".."))
            remove(next(element.iterancestors(W + "drawing" if is_whole else "{*}ext"), element))


def _new_paths(parts: list[Part]) -> Iterator[str]:
    """Name the parts after their kinds, since a picture's own name may be a person's."""
    numbers = Counter[str]()
    for part in parts:
        numbers[part.kind] += 1
        is_numbered = numbers[part.kind] > 1 or _REFERRED_TO.fullmatch(part.kind)
        stem = part.kind.replace("officeDocument", "document") + str(numbers[part.kind]) * bool(is_numbered)
        if part.kind == "hyperlink":
            yield quote(part.root.get("href"), safe="%/:?#@!$&'()*+,;=\\")
        else:
            yield {"image": f"media/{stem}", "font": f"{stem}.odttf"}.get(part.kind, f"{stem}.xml")


def _content_types(paths: dict[Part, str]) -> bytes:
    root = etree.Element("Types", xmlns=f"{_SCHEMAS}/package/2006/content-types")
    for suffix, content_type in _OTHER_TYPES.items():
        etree.SubElement(root, "Default", Extension=suffix, ContentType=content_type)
    for part in (part for part in paths if part.kind in _XML_TYPES):
        etree.SubElement(root, "Override", PartName=f"/word/{paths[part]}", ContentType=_XML_TYPES[part.kind])
    return _serialised(root)


def _relationships(related: dict[str, Part], paths: dict[Part, str]) -> bytes:
    root = etree.Element("Relationships", xmlns=f"{_SCHEMAS}/package/2006/relationships")
    for id_, part in related.items():
        mode = {"TargetMode": "External"} if part.kind == "hyperlink" else {}
        etree.SubElement(root, "Relationship", Id=id_, Type=part.relationship, Target=paths[part], **mode)
    return _serialised(root)


def _serialised(root: Element) -> bytes:
    return bytes(etree.tostring(root, encoding="UTF-8", standalone=True))
