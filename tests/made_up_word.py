"""Word files made of raw XML, and a way to plant a name in each place that such a file has."""

import io
import zipfile
from itertools import pairwise

from PIL import Image
from PIL.PngImagePlugin import PngInfo

SCHEMAS = "http://schemas.openxmlformats.org"
NAMESPACES = " ".join(
    f'xmlns:{prefix}="{address}"'
    for prefix, address in {
        "w": f"{SCHEMAS}/wordprocessingml/2006/main",
        "a": f"{SCHEMAS}/drawingml/2006/main",
        "c": f"{SCHEMAS}/drawingml/2006/chart",
        "dgm": f"{SCHEMAS}/drawingml/2006/diagram",
        "wp": f"{SCHEMAS}/drawingml/2006/wordprocessingDrawing",
        "r": f"{SCHEMAS}/officeDocument/2006/relationships",
        "m": f"{SCHEMAS}/officeDocument/2006/math",
        "mc": f"{SCHEMAS}/markup-compatibility/2006",
        "v": "urn:schemas-microsoft-com:vml",
        "o": "urn:schemas-microsoft-com:office:office",
    }.items()
)


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(*content, style=""):
    runs = "".join(own if own.startswith("<") else run(own) for own in content)
    return "<w:p>" + f'<w:pPr><w:pStyle w:val="{style}"/></w:pPr>' * bool(style) + runs + "</w:p>"


def picture(image_format, author):
    exif, texts = Image.Exif(), PngInfo()
    exif[0x013B] = author.encode()
    texts.add_itxt("Author", author)
    image = Image.linear_gradient("L").resize((32, 32))
    image.save(stream := io.BytesIO(), image_format, exif=exif, pnginfo=texts, comment=author)
    return stream.getvalue()


def xml(tag, content):
    return f"<{tag} {NAMESPACES}>{content}</{tag}>"


class WordFile:
    def __init__(self, *body):
        self.body, self.links, self.parts, self.is_strict = list(body), [], {}, False
        self.lists = {kind: [] for kind in "styles settings numbering comments footnotes endnotes".split()}

    def relate(self, kind, target, content=None):
        if content is not None:
            self.parts[f"word/{target}"] = content
        self.links.append((kind, target))
        return f"rId{len(self.links)}"

    def part(self, kind, tag, content):
        return self.relate(kind, f"{kind}{len(self.links)}.xml", xml(tag, content))

    def style(self, name, kind, content=""):
        opening = f'<w:style w:type="{kind}" w:customStyle="1" w:styleId="{name.replace(" ", "")}">'
        self.lists["styles"].append(f'{opening}<w:name w:val="{name}"/>{content}</w:style>')

    def drawing(self, content, kind, about='name="Shape"'):
        graphic = f'<a:graphicData uri="{SCHEMAS}/drawingml/2006/{kind}">{content}</a:graphicData>'
        frame = f'<wp:extent cx="900000" cy="900000"/><wp:docPr id="{len(self.body)}" {about}/>'
        return paragraph(
            f"<w:r><w:drawing><wp:inline>{frame}<a:graphic>{graphic}</a:graphic></wp:inline></w:drawing></w:r>"
        )

    def __bytes__(self):
        lists = {kind: xml(f"w:{kind}", "".join(own)) for kind, own in self.lists.items() if own}
        parts = {
            "[Content_Types].xml": f'<Types xmlns="{SCHEMAS}/package/2006/content-types"/>',
            "_rels/.rels": relationships([("officeDocument", "/word/document.xml")]),
            "word/document.xml": xml("w:document", f"<w:body>{''.join(self.body)}</w:body>"),
            "word/_rels/document.xml.rels": relationships(
                self.links + [(own, f"{own}.xml") for own in lists]
            ),
            **{f"word/{kind}.xml": content for kind, content in lists.items()},
            **self.parts,
        }
        with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in parts.items():
                for area in ("wordprocessingml", "drawingml", "officeDocument") if self.is_strict else ():
                    if isinstance(content, str):
                        content = content.replace(
                            f"{SCHEMAS}/{area}/2006", f"http://purl.oclc.org/ooxml/{area}"
                        )
                archive.writestr(name, content)
        return stream.getvalue()


def relationships(links):
    listed = "".join(
        f'<Relationship Id="rId{number}" Type="{SCHEMAS}/officeDocument/2006/relationships/{kind}" '
        + f'Target="{target}"'
        + ' TargetMode="External"' * (":" in target)
        + "/>"
        for number, (kind, target) in enumerate(links, 1)
    )
    return f'<Relationships xmlns="{SCHEMAS}/package/2006/relationships">{listed}</Relationships>'


def pieces(text, chance):
    cuts = sorted(chance.sample(range(1, len(text)), 3))
    return [text[start:end] for start, end in pairwise([0, *cuts, len(text)])]


def split(text, chance):
    """Break a text into runs at random, as editing does."""
    between = ["", '<w:proofErr w:type="spellStart"/>', "<w:r><w:lastRenderedPageBreak/></w:r>"]
    runs = (run(own, chance.choice(["", "<w:b/>"])) + chance.choice(between) for own in pieces(text, chance))
    return "".join(runs).replace("-", '</w:t><w:noBreakHyphen/><w:t xml:space="preserve">')


def field(code, chance):
    codes = "".join(f"<w:r><w:instrText>{own}</w:instrText></w:r>" for own in pieces(code, chance))
    mark = '<w:r><w:fldChar w:fldCharType="{}"/></w:r>'.format
    return mark("begin") + codes + mark("separate") + run("1") + mark("end")


def inline(template):
    """Give a planter that adds a paragraph, with the name at each {}."""
    return lambda file, name, chance: file.body.append(paragraph(template.replace("{}", name)))


def listed(kind, template):
    return lambda file, name, chance: file.lists[kind].append(template.replace("{}", name))


def unread(kind, target):
    return lambda file, name, chance: file.relate(kind, target, f"<value>{name}</value>")


def note(kind):
    def plant(file, name, chance):
        about = f'w:author="{name}" w:initials="{name}"' * (kind == "comment")
        file.lists[f"{kind}s"].append(
            f'<w:{kind} w:id="2" {about}>{paragraph(split(name, chance))}</w:{kind}>'
        )
        file.body.append(paragraph(f'<w:r><w:{kind}Reference w:id="2"/></w:r>'))

    return plant


def margin(kind, tag):
    def plant(file, name, chance):
        id_ = file.part(kind, tag, paragraph(split(name, chance)))
        reference = f'<w:{kind}Reference w:type="default" r:id="{id_}"/>'
        file.body.append(f"<w:p><w:pPr><w:sectPr>{reference}</w:sectPr></w:pPr></w:p>")

    return plant


def table(file, name, chance):
    rows = "".join(f"<w:tr><w:tc>{paragraph(text)}</w:tc></w:tr>" for text in ("Surname", name))
    about = f'<w:tblPr><w:tblCaption w:val="Hours of {name}"/></w:tblPr>'
    file.body += [f'<w:tbl>{about}<w:tblGrid><w:gridCol w:w="4000"/></w:tblGrid>{rows}</w:tbl>', "<w:p/>"]


def chart(file, name, chance):
    cache = f'<c:strCache><c:ptCount val="1"/><c:pt idx="0"><c:v>{name}</c:v></c:pt></c:strCache>'
    labels = f"<c:cat><c:strRef><c:f>'{name}'!$A$2</c:f>{cache}</c:strRef></c:cat>"
    values = '<c:val><c:numLit><c:ptCount val="1"/><c:pt idx="0"><c:v>3</c:v></c:pt></c:numLit></c:val>'
    series = f'<c:ser><c:idx val="0"/><c:tx><c:v>{name}</c:v></c:tx>{labels}{values}</c:ser>'
    plot = f"<c:pieChart>{series}</c:pieChart>"
    content = f'<c:chart><c:plotArea>{plot}</c:plotArea></c:chart><c:externalData r:id="rId1"/>'
    id_ = file.part("chart", "c:chartSpace", content)
    file.parts[f"word/_rels/{file.links[-1][1]}.rels"] = relationships([("package", "data.xlsx")])
    file.parts["word/data.xlsx"] = name
    file.body.append(file.drawing(f'<c:chart r:id="{id_}"/>', "chart"))


def diagram(file, name, chance):
    text = f"<a:p>{''.join(f'<a:r><a:t>{own}</a:t></a:r>' for own in pieces(name, chance))}</a:p>"
    drawn = file.part("diagramDrawing", "a:drawing", f"<a:txBody>{text}</a:txBody>")
    content = f'<dgm:ptLst><dgm:pt><dgm:t>{text}</dgm:t></dgm:pt></dgm:ptLst><dgm:ext relId="{drawn}"/>'
    file.body.append(
        file.drawing(f'<dgm:relIds r:dm="{file.part("diagramData", "dgm:dataModel", content)}"/>', "diagram")
    )


def alternative_text(file, name, chance):
    id_ = file.relate("image", f"{name}.png", picture("png", name))
    about = f'name="{name}.png" descr="A photo of {name}" title="{name}"'
    file.body.append(file.drawing(f'<a:blip r:embed="{id_}"/>', "picture", about))


def link(file, name, chance):
    id_ = file.relate("hyperlink", f"https://example.org/staff/{name.lower().replace(' ', '-')}")
    file.body.append(
        paragraph(f'<w:hyperlink r:id="{id_}" w:tooltip="Ask {name}">{run("Staff")}</w:hyperlink>')
    )


def bookmark(file, name, chance):
    mark = name.replace(" ", "")
    file.body.append(
        paragraph(
            f'<w:bookmarkStart w:id="1" w:name="{mark}"/><w:bookmarkEnd w:id="1"/>',
            f'<w:hyperlink w:anchor="{mark}">{run("Above")}</w:hyperlink>',
            field(f" PAGEREF {mark} \\h ", chance),
        )
    )


def style(file, name, chance):
    file.style(f"{name} Quote", "paragraph")
    file.body.append(paragraph("Quoted", style=f"{name}Quote".replace(" ", "")))


def hidden_by_style(file, name, chance):
    file.style("Hidden", "character", "<w:rPr><w:vanish/></w:rPr>")
    file.body.append(paragraph(run(name, '<w:rStyle w:val="Hidden"/>')))


def inserted_file(file, name, chance):
    file.body.append(f'<w:altChunk r:id="{file.relate("aFChunk", "a.html", f"<p>Signed by {name}")}"/>')


def embedded_object(file, name, chance):
    id_ = file.relate("oleObject", "object.bin", name)
    file.body.append(paragraph(f'<w:r><w:object><o:OLEObject r:id="{id_}"/></w:object></w:r>'))


def with_field(code):
    return lambda file, name, chance: file.body.append(paragraph(field(code.replace("{}", name), chance)))


BOX_TEXT = f"<w:txbxContent>{paragraph('Call {}')}</w:txbxContent>"
BOX = f"<w:pict><v:shape><v:textbox>{BOX_TEXT}</v:textbox></v:shape></w:pict>"
PLACES = {
    "split": lambda file, name, chance: file.body.append(
        paragraph("We met ", split(name, chance), " today.")
    ),
    "table": table,
    "header": margin("header", "w:hdr"),
    "footer": margin("footer", "w:ftr"),
    **{kind: note(kind) for kind in ("footnote", "endnote", "comment")},
    "chart": chart,
    "diagram": diagram,
    "alternative text": alternative_text,
    "link": link,
    "bookmark": bookmark,
    "style": style,
    "hidden by style": hidden_by_style,
    "inserted file": inserted_file,
    "embedded object": embedded_object,
    "field": with_field(' XE "{}" \\b '),
    "citation": with_field(' ADDIN ZOTERO_ITEM {"author":"{}"} '),
    "simple field": inline('<w:fldSimple w:instr=" AUTHOR &quot;{}&quot; "/>'),
    "form": inline(
        '<w:r><w:fldChar w:fldCharType="begin"><w:ffData><w:name w:val="{}"/><w:ddList>'
        '<w:listEntry w:val="{}"/><w:listEntry w:val="Not {}"/></w:ddList></w:ffData></w:fldChar></w:r>'
        '<w:r><w:fldChar w:fldCharType="end"/></w:r>'
    ),
    "content control": inline(
        '<w:sdt><w:sdtPr><w:alias w:val="{}"/><w:tag w:val="{}"/><w:dropDownList><w:listItem w:value="{}" '
        f'w:displayText="{{}}"/></w:dropDownList></w:sdtPr><w:sdtContent>{run("{}")}</w:sdtContent></w:sdt>'
    ),
    "text box": inline(
        f'<w:r><mc:AlternateContent><mc:Choice Requires="v">{BOX}</mc:Choice><mc:Fallback>{BOX}</mc:Fallback>'
        "</mc:AlternateContent></w:r>"
    ),
    "watermark": inline(
        '<w:r><w:pict><v:shape o:gfxdata="{}"><v:textpath string="For {}"/></v:shape></w:pict></w:r>'
    ),
    "equation": inline("<m:oMath><m:r><m:t>{}</m:t></m:r></m:oMath>"),
    "hidden": inline(run("{}", "<w:vanish/>")),
    "deleted": inline('<w:del w:id="5" w:author="{}"><w:r><w:delText>{}</w:delText></w:r></w:del>'),
    "moved": inline(f'<w:moveFrom w:id="6" w:author="{{}}">{run("{}")}</w:moveFrom>'),
    "inserted": inline(f'<w:ins w:id="7" w:author="{{}}">{run("Ask {}")}</w:ins>'),
    "reformatted": inline(run("Bold", '<w:rPrChange w:id="8" w:author="{}"><w:rPr/></w:rPrChange>')),
    "reading aid": inline(
        f"<w:r><w:ruby><w:rt>{run('{}')}</w:rt><w:rubyBase>{run('x')}</w:rubyBase></w:ruby></w:r>"
    ),
    "smart tag": inline(
        '<w:smartTag><w:smartTagPr><w:attr w:name="id" w:val="{}"/></w:smartTagPr></w:smartTag>'
    ),
    "editor": inline('<w:permStart w:id="9" w:ed="{}"/><w:permEnd w:id="9"/>'),
    "XML comment": inline("<!-- {} -->"),
    "unknown attribute": inline('<w:r w:owner="{}"/>'),
    "numbering": listed(
        "numbering",
        '<w:abstractNum w:abstractNumId="0"><w:lvl w:ilvl="0">'
        '<w:lvlText w:val="{} %1"/></w:lvl></w:abstractNum>',
    ),
    "variable": listed("settings", '<w:docVars><w:docVar w:name="client" w:val="{}"/></w:docVars>'),
    "mail merge": listed("settings", '<w:mailMerge><w:query w:val="{}"/></w:mailMerge>'),
    "properties": unread("core-properties", "core.xml"),
    "custom XML": unread("customXml", "item1.xml"),
    "people": unread("people", "people.xml"),
    "building blocks": unread("glossaryDocument", "glossary.xml"),
    "macros": unread("vbaProject", "vbaProject.bin"),
    "thumbnail": unread("thumbnail", "thumbnail.jpeg"),
}
