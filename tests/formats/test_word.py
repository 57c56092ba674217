"""Reading Word files, and their masked copies."""

import gzip
import io
import random
import re
import subprocess
import zipfile
from contextlib import nullcontext

import docx
import pypdfium2
import pytest
from made_up_documents import word, write_files
from made_up_pages import need
from made_up_word import PLACES, WordFile, paragraph, picture, run
from PIL import Image

import onoma
from onoma import InputError, InputWarning, NameList
from onoma.errors import OptionError
from onoma.formats.documents import word_copies, word_package
from onoma.formats.documents.reading import read_document
from onoma.processes import ProcessPool

PEOPLE = ["Rosalind Thackeray", "Jürgen Köhnlein", "Siobhán Okonkwo-Reyes", "अनन्या चतुर्वेदी", "Илья Воронцов"]
quietly = pytest.mark.filterwarnings("ignore::onoma.InputWarning")


@pytest.fixture
def read(tmp_path):
    return lambda content, **options: read_document(
        write_files(tmp_path, {"a.docx": bytes(content)}) / "a.docx", **options
    )


@pytest.fixture
def mask(tmp_path):
    def mask(content, listed=(), output="copy.docx", **options):
        write_files(tmp_path, {"a.docx": bytes(content)})
        names = NameList(dict.fromkeys(listed, "PER")) if listed else None
        onoma.mask_file(tmp_path / "a.docx", tmp_path / output, name_list=names, **options)
        return tmp_path / output

    return mask


def parts_of(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def shown_names(path, people):
    """Search the bytes of the parts and their names, also without tags, for each word of the names."""
    data = b" ".join(name.encode() + b" " + data for name, data in parts_of(path).items())
    text = data.decode(errors="ignore").casefold()
    text += re.sub("<[^>]*>", "", text)
    return [own for name in people for own in re.split("[ -]", name.casefold()) if own in text]


def everywhere(seed):
    chance, file = random.Random(seed), WordFile()
    file.body += [paragraph(f"We wrote to {name} on Monday.") for name in PEOPLE]
    for plant in chance.sample(list(PLACES.values()), len(PLACES)):
        plant(file, chance.choice(PEOPLE), chance)
    return file


def test_word_gives_all_that_it_shows_and_names_the_rest(read):
    file = WordFile(
        paragraph(
            run("Omar"),
            f"<w:ins>{run(' Lind')}</w:ins><w:del><w:r><w:delText>Deleted</w:delText></w:r></w:del>",
            run("Hidden", "<w:vanish/>"),
            "<w:r><w:instrText>HYPERLINK</w:instrText></w:r><w:r><w:object/></w:r>",
            f"<w:r><w:txbxContent>{paragraph('Box')}</w:txbxContent></w:r><w:r><w:tab/><w:t>left</w:t></w:r>",
        )
    )
    for place in (
        "chart",
        "diagram",
        "header",
        "header",
        "comment",
        "footnote",
        "table",
        "watermark",
        "form",
    ):
        PLACES[place](file, place.title(), random.Random(0))
    with pytest.warns(InputWarning, match="a.docx: passed over deleted text, embedded objects, hidden text"):
        assert read(file).text.split("\n\n") == [
            *("Omar Lind\tleft", "Box", "Surname", "Table", "For Watermark", "Form"),
            *("Footnote", "Comment", "Header", "Diagram", "Chart"),
        ]


@pytest.mark.parametrize("target", ["NULL", "../NULL", "#_top", "media/gone.png", ""])
def test_a_dangling_link_is_no_damage(read, mask, target):
    file = WordFile(paragraph("Ms Rosalind Thackeray came."))
    file.body.append(file.drawing(f'<a:blip r:embed="{file.relate("image", target)}"/>', "picture"))
    assert read(file).text == "Ms Rosalind Thackeray came."
    copy = mask(file)
    assert docx.Document(copy).paragraphs[0].text == "Ms [PER] came."
    assert b"r:embed" not in parts_of(copy)["word/document.xml"]


@quietly
def test_strict_ooxml_is_read_and_copied(read, mask):
    file = everywhere(0)
    usual = read(file).text
    file.is_strict = True
    assert read(file).text == usual
    assert docx.Document(mask(file)).paragraphs[0].text == "We wrote to [PER] on Monday."


@pytest.mark.parametrize(
    ("paragraph_style", "properties", "is_hidden"),
    [
        ("", '<w:rStyle w:val="Secret"/>', True),
        ("", '<w:rStyle w:val="Heir"/>', True),
        ("Aside", "", True),
        ("Aside", '<w:vanish w:val="0"/>', False),
        ("Aside", '<w:rStyle w:val="Secret"/>', False),
        ("", '<w:rStyle w:val="Loop"/>', False),
    ],
)
def test_a_style_hides_text(read, paragraph_style, properties, is_hidden):
    file = WordFile(paragraph("Seen"), paragraph(run("Lind", properties), style=paragraph_style))
    file.style("Secret", "character", "<w:rPr><w:vanish/></w:rPr>")
    file.style("Aside", "paragraph", "<w:rPr><w:vanish/></w:rPr>")
    file.style("Heir", "character", '<w:basedOn w:val="Secret"/>')
    file.style("Loop", "character", '<w:basedOn w:val="Loop"/>')
    with pytest.warns(InputWarning, match="hidden text") if is_hidden else nullcontext():
        assert read(file).text == ("Seen" if is_hidden else "Seen\n\nLind")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("chunk.html", '<meta charset="windows-1252"><p>We met J\xf6rg Lind.'.encode("cp1252")),
        ("chunk.dat", "<html><body>We met <b>J&ouml;rg</b> Lind.</body></html>"),
        ("chunk.txt", "We met Jörg Lind.".encode("utf-16")),
        ("chunk.mht", "MIME-Version: 1.0\nContent-Type: text/html; charset=utf-8\n\n<p>We met Jörg Lind."),
        ("chunk.docx", bytes(WordFile(paragraph("We met Jörg Lind.")))),
    ],
    ids=lambda value: value[:10] if isinstance(value, str) else "",
)
def test_an_inserted_file_is_read_in_its_place(read, mask, name, content):
    file = WordFile(paragraph("Before"))
    file.body += [f'<w:altChunk r:id="{file.relate("aFChunk", name, content)}"/>', paragraph("After")]
    assert read(file).text == "Before\n\nWe met Jörg Lind.\n\nAfter"
    with pytest.warns(InputWarning, match="copied as plain paragraphs"):
        assert [own.text for own in docx.Document(mask(file)).paragraphs] == [
            "Before",
            "We met [PER].",
            "After",
        ]


def test_what_another_process_passes_over_is_named(tmp_path):
    hidden = paragraph(run("Lind", "<w:vanish/>"))
    write_files(tmp_path, {"a.docx": bytes(WordFile(paragraph("Seen"), hidden))})
    with ProcessPool(1) as pool, pytest.warns(InputWarning, match="passed over hidden text"):
        assert [doc.text for doc in pool.results(read_document, [tmp_path / "a.docx"])] == ["Seen"]


def test_an_inserted_file_that_cannot_be_read_is_named(read):
    file = WordFile(paragraph("Before"))
    file.body.append(f'<w:altChunk r:id="{file.relate("aFChunk", "a.dat", "{" + chr(92) + "rtf1 Lind}")}"/>')
    with pytest.warns(InputWarning, match="passed over an inserted file"):
        assert read(file).text == "Before"


def test_inserted_files_count_towards_the_limit(read, monkeypatch):
    file = WordFile()
    file.body += [f'<w:altChunk r:id="{file.relate("aFChunk", "a.txt", "word " * 2000)}"/>'] * 20
    monkeypatch.setattr(word_package, "MAX_XML_BYTES", 100_000)
    with pytest.raises(InputError, match="unpacks to over 100,000 bytes"):
        read(file)


@quietly
def test_deleted_rows_and_ends_of_paragraphs_go(read):
    rows = f"<w:tr><w:trPr><w:del/></w:trPr><w:tc>{paragraph('Gone')}</w:tc></w:tr>"
    joined = f"<w:p><w:pPr><w:rPr><w:del/></w:rPr></w:pPr>{run('Omar ')}</w:p>"
    assert read(WordFile(f"<w:tbl>{rows}</w:tbl>", joined, paragraph("Lind"))).text == "Omar Lind"


@quietly
@pytest.mark.parametrize("seed", range(12))
def test_no_name_stays_in_any_place(mask, seed):
    file = everywhere(seed)
    copy = mask(file, PEOPLE, style=("label", "numbered", "block")[seed % 3])
    assert len(shown_names(copy.with_name("a.docx"), PEOPLE)) == 11
    assert shown_names(copy, PEOPLE) == []
    assert docx.Document(copy).tables[0].cell(0, 0).text == "Surname"


@quietly
@pytest.mark.parametrize("place", PLACES)
def test_a_name_in_one_place_alone_needs_no_list(mask, place):
    file = WordFile(paragraph("Minutes"))
    if place in ("link", "style", "numbering", "unknown attribute"):  # these give the tagger no context
        file.body.append(paragraph("We met Rosalind Thackeray."))
    PLACES[place](file, "Rosalind Thackeray", random.Random(1))
    assert shown_names(mask(file), ["Rosalind Thackeray"]) == []


@quietly
@pytest.mark.parametrize("place", ["split", "header", "alternative text", "field", "link", "chart", "style"])
def test_the_check_refuses_a_copy_that_was_not_edited(mask, monkeypatch, place):
    file = WordFile(paragraph("Minutes"))
    PLACES[place](file, PEOPLE[0], random.Random(0))
    monkeypatch.setattr(word_copies, "_edit", lambda slots, edits: [])
    with pytest.raises(InputError, match="would still show"):
        mask(file, PEOPLE)


def test_a_copy_keeps_its_styles_and_the_formats_own_words(mask):
    def edit(document):
        own = document.add_paragraph("Ask ", "Quote")
        own.add_run("Shruti La", "Strong")
        own.add_run("tha today").font.name = "Georgia"
        own._p.append(docx.oxml.parse_xml(f'<w:fldSimple {docx.oxml.ns.nsdecls("w")} w:instr="PAGE"/>'))

    original = word(edit=edit)
    copy = mask(original, ["Shruti Latha", "Shruti", "Strong", "Georgia", "Page", "Hans"])
    [own] = docx.Document(copy).paragraphs
    assert own.style.name == "Quote"
    assert [(run.text, run.style.name, run.font.name) for run in own.runs[1:]] == [
        ("[PER]", "Strong", None),
        (" today", "Default Paragraph Font", "Georgia"),
    ]
    parts = parts_of(copy)
    assert b'w:instr="PAGE"' in parts["word/document.xml"]
    assert b'typeface="Shruti"' in parts["word/theme.xml"]
    assert not [name for name in parts if not name.startswith(("word/", "_rels/", "[Content"))]


@quietly
def test_renamed_bookmarks_and_styles_are_still_found(mask):
    file = WordFile(paragraph("Minutes"))
    for place in ("bookmark", "style"):
        PLACES[place](file, PEOPLE[0], random.Random(0))
    copy = mask(file, PEOPLE)
    body = parts_of(copy)["word/document.xml"].decode()
    assert re.findall(r'(?:w:name="|w:anchor="|REF )(\w+)', body) == ["bookmark1"] * 3
    assert docx.Document(copy).paragraphs[-1].style.name == "[PER] Quote"


def test_pictures_are_counted_and_keep_only_their_pixels(mask):
    file = WordFile(paragraph("Minutes"))
    for name, data in {
        "a.png": picture("png", "Lind"),
        "b.jpg": picture("jpeg", "Lind"),
        "c.emf": b"Lind",
    }.items():
        file.body.append(file.drawing(f'<a:blip r:embed="{file.relate("image", name, data)}"/>', "picture"))
    file.relate("image", "unused.png", picture("png", ""))
    with pytest.warns(
        InputWarning, match="keeps 2 pictures, which may show a name; its copy lacks 1 picture"
    ):
        copy = mask(file)
    assert shown_names(copy, ["Lind"]) == []
    kept = Image.open(io.BytesIO(parts_of(copy)["word/media/image1.png"]))
    assert kept.tobytes() == Image.open(io.BytesIO(picture("png", ""))).tobytes()


@quietly
def test_a_key_brings_the_names_back_into_word(read, mask, tmp_path):
    file = WordFile(paragraph("We met Rosalind Thackeray."))
    for place in ("split", "header", "alternative text", "chart", "diagram", "field"):
        PLACES[place](file, PEOPLE[0], random.Random(0))
    link = file.relate("hyperlink", "mailto:front.desk@example.org")
    file.body.append(paragraph(f'<w:hyperlink r:id="{link}">{run("Write")}</w:hyperlink>'))
    copy = mask(file, key=tmp_path / "key.json")
    assert b"mailto:%5BEMAIL_1%5D" in parts_of(copy)["word/_rels/document.xml.rels"]
    onoma.unmask_file(copy, tmp_path / "back.docx", tmp_path / "key.json")
    assert read_document(tmp_path / "back.docx", everything=True).text == read(file, everything=True).text


@quietly
def test_a_copy_in_plain_text_has_no_markup(mask):
    file = WordFile(paragraph("We met Rosalind Thackeray."))
    for place in ("alternative text", "style"):
        PLACES[place](file, PEOPLE[0], random.Random(0))
    assert mask(file, output="copy.txt").read_text() == "We met [PER].\n\nQuoted\n"


def test_a_copy_has_no_macros_and_is_named_so(mask, tmp_path):
    content = bytes(WordFile(paragraph("We met Rosalind Thackeray.")))
    files = {"a.docm": content, "b.dotx": content, "c.docx.gz": gzip.compress(content)}
    onoma.mask_file(write_files(tmp_path / "in", files), tmp_path / "out")
    assert {own.name: read_document(own).text for own in (tmp_path / "out").iterdir()} == dict.fromkeys(
        ["a.docm.docx", "b.dotx.docx", "c.docx.gz"], "We met [PER]."
    )
    with pytest.raises(OptionError, match="no macros"):
        mask(content, output="copy.docm")


@pytest.mark.slow
@quietly
def test_libreoffice_shows_the_copy_as_the_original_but_for_the_names(mask, tmp_path):
    need("soffice")

    def edit(document):
        document.add_heading("Report", 1)
        document.add_table(2, 2, "Light Grid Accent 1").cell(1, 1).text = "Total"
        document.add_picture(io.BytesIO(picture("png", "")), 900_000)
        document.add_paragraph("First point", "List Number")
        document.add_page_break()
        document.add_paragraph("We met Rosalind Thackeray.")

    mask(everywhere(0), PEOPLE, "everywhere.docx")
    mask(word(edit=edit))
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = [
        "soffice",
        profile,
        "--headless",
        "--convert-to",
        "pdf",
        "a.docx",
        "copy.docx",
        "everywhere.docx",
    ]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, timeout=120)
    original, copy, planted = (
        pypdfium2.PdfDocument(tmp_path / f"{own}.pdf") for own in ("a", "copy", "everywhere")
    )
    assert copy[0].render().to_pil().tobytes() == original[0].render().to_pil().tobytes()
    assert [page.get_textpage().get_text_bounded() for page in copy][1:] == ["We met [PER]."]
    text = "".join(page.get_textpage().get_text_bounded() for page in planted)
    assert text.count("We wrote to [PER] on Monday.") == len(PEOPLE)
    assert not re.search("Thackeray|Köhnlein|Okonkwo|Воронцов", text)
