import io
import subprocess
from itertools import pairwise

import numpy as np
import pytest
from made_up_pages import (
    FONT,
    SENTENCES,
    html_of,
    lines,
    masked,
    names_in,
    need,
    plain,
    printed,
    read,
    red_pixels,
    rendered,
    saved,
    scan,
    stream,
    written,
)
from PIL import Image, ImageDraw, ImageFont
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

import onoma
from onoma import InputError, InputWarning
from onoma.formats.documents.paged.garbling import doubtful_fonts
from onoma.formats.documents.paged.layout import unpacked_boxes
from onoma.formats.documents.paged.words import Glyph

LETTER = [
    "We have written to {Lena Ortiz} twice about the keys,",
    "and have had no answer from her or her lawyer.",
]
TEXT = plain("\n".join(LETTER))
# Each letter claims to be a character for private use.
GARBLED = {
    "font": FONT.replace(">>", "/ToUnicode 4 0 R >>"),
    "objects": [
        stream("1 begincodespacerange <00> <ff> endcodespacerange 1 beginbfrange <41> <7a> <e041> endbfrange")
    ],
}


@pytest.fixture
def tesseract():
    need("tesseract")


@pytest.fixture
def no_tesseract(monkeypatch):
    monkeypatch.setenv("PATH", "")


def scanned(*pages, stamp=""):
    """Give a PDF. Each page is an image or a text."""
    canvas = Canvas(data := io.BytesIO(), (360, 90))
    for page in pages:
        if not isinstance(page, str):
            canvas.drawImage(ImageReader(page), 0, 25, 360, 65)
        canvas.drawString(10, 8, page if isinstance(page, str) else stamp)
        canvas.showPage()
    canvas.save()
    return data.getvalue()


@pytest.mark.parametrize(
    ("font", "text", "is_garbled"),
    [
        ("F1", "Hkkjr ljdkj dk ;g vkns'k gS fd lHkh ukxfjdksa dks lwpuk nh tk,xh", True),
        ("F1", "jkpo;ehL muR nrd;idapy; midj;J gs;spfSf;Fk; ,d;W tpLKiw mwptpj;Js;sJ", True),
        ("F1", "evsjv‡`k miKvi AvR mKj we`¨vjq eÜ ivLvi wm×všÍ wb‡q‡Q", True),
        ("ABCDEF+KrutiDev010", "jkds'k", True),
        ("F1", "\x01\x02\x03 \x04\x05\x02\x06", True),
        ("Mangal", "ववत्त मंत्रालय ने ददल्ली में काम ककया", True),
        ("Mangal", "िवत्त मंत्रालय ने िदल्ली में काम किया", True),
        ("Mangal", "ममता ने दिल्ली में काम किया", False),
        (
            "Courier",
            "ctx->strm.next_in = getTextRange(buf); if (rc) return xmlFree(ptr); sizeof(int) memcpy",
            False,
        ),
        ("F1", "*ctx, *dst, *src) src_length, bzip2.c bzlib.h dlltest.c (D1mw), (DLmr).", False),
        ("F1", "Szczepan Brzęczyszczykiewicz mieszka przy głównej drodze, blisko szkoły", False),
        ("F1", "\uf0b7 one \uf0b7 two \uf0a7 three", False),
        *(("F1", plain(sentence), False) for sentence in SENTENCES.values()),
    ],
)
def test_garbled_text_is_told_from_sound(font, text, is_garbled):
    line = [[Glyph(word, (0, 0, 1, 1, 0), 0, 1, 1, 1, font)] for word in text.split(" ")]
    assert doubtful_fonts([line])[1] == is_garbled


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.pdf", scanned("Text", scan(*LETTER), scan(*LETTER)), "pages 2-3 cannot be read without OCR"),
        ("a.pdf", scanned(scan(*LETTER), stamp="Scanned with a phone"), "page 1 cannot be read without OCR"),
        ("a.pdf", written("9 9 m " + "20 30 l 30 20 l " * 200 + "f"), "page 1 cannot be read without OCR"),
        ("a.pdf", written(lines(*LETTER), **GARBLED), "text layer is garbled"),
        ("a.png", saved(scan(*LETTER), "png"), "cannot be read without OCR"),
    ],
    ids=["scan", "stamped", "outlines", "garbled", "image"],
)
@pytest.mark.parametrize("plain_text", [False, True])
def test_without_tesseract_there_is_no_masked_copy(no_tesseract, tmp_path, name, data, cause, plain_text):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(InputError, match=f"{name}.*{cause}.*install Tesseract: "):
        onoma.mask_file(tmp_path / name, f"{tmp_path}/out/", plain_text=plain_text)
    assert not list((tmp_path / "out").iterdir())


def test_without_tesseract_the_other_pages_are_read(no_tesseract):
    with pytest.warns(InputWarning, match="page 2 cannot be read without OCR"):
        assert read(scanned("Text", scan(*LETTER)), everything=False).text == "Text\n\f"


def test_indian_script_that_nothing_vouches_for_is_named(no_tesseract):
    mapping = stream(
        "1 begincodespacerange <00> <ff> endcodespacerange 1 beginbfrange <41> <5a> <0915> endbfrange"
    )
    with pytest.warns(InputWarning, match="page 1 may be garbled"):
        read(written(lines("ABC DEF"), font=GARBLED["font"], objects=[mapping]))


@pytest.mark.slow
@pytest.mark.parametrize("is_sound", [True, False])
def test_ocr_checks_the_map_of_an_indian_font(tesseract, is_sound):
    """None of the words has a conjunct, so they need no shaping, and wrong letters still make syllables."""
    need("fc-match")
    text = "कमला आज घर पर बगल वाला कमरा साफ कर रही थी और राम बाजार गया था"
    path = subprocess.check_output(["fc-match", "-f", "%{file}", "Noto Sans Devanagari"], text=True)
    registerFont(TTFont("Hindi", path))
    canvas = Canvas(data := io.BytesIO(), (400, 60), pageCompression=0)
    canvas.setFont("Hindi", 12)
    canvas.drawString(20, 30, text)
    canvas.save()
    if is_sound:
        assert read(data.getvalue()).text == text
    else:
        with pytest.warns(InputWarning, match="read by OCR, since the text layer is garbled"):
            assert read(data.getvalue().replace(b"<0930>", b"<0924>")).text.split()[:4] == text.split()[:4]


def test_a_picture_among_text_is_named_for_masking():
    data = written(lines("Text") + "90 0 0 40 9 9 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 00> EI")
    assert read(data, everything=False).text == "Text"
    with pytest.warns(InputWarning, match="the pictures on page 1 were not read"):
        read(data)


@pytest.mark.parametrize(
    ("data", "text", "note"),
    [
        (
            scanned("Text", scan(*LETTER), stamp="Received"),
            f"Text\n\fReceived\n\n{TEXT}",
            "page 2 read by OCR",
        ),
        (written(lines(*LETTER), **GARBLED), TEXT, "page 1 read by OCR, since the text layer is garbled"),
    ],
    ids=["scan", "garbled"],
)
def test_a_pdf_is_read_by_ocr_once_and_masked(tesseract, monkeypatch, data, text, note):
    with pytest.warns(InputWarning, match=note):
        doc = read(data)
    assert doc.text == text
    monkeypatch.setenv("PATH", "")
    copy = masked(data, ["Lena Ortiz"], doc)
    assert red_pixels(*rendered(data)) > 100 and red_pixels(*rendered(copy)) == 0
    assert read(copy).text.split() == text.replace("Lena Ortiz", "[PER_1]").split()


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "angle"), [("png", 90), ("jpeg", 180), ("tiff", 270)])
def test_an_image_comes_back_in_its_format_without_names_or_metadata(tesseract, tmp_path, kind, angle):
    image, exif = scan(*LETTER).rotate(angle, expand=True), Image.Exif()
    exif[0x013B], exif[0x0112] = "Lena Ortiz", 3 if kind == "jpeg" else 1  # the artist, and which way is up
    more = {"save_all": True, "append_images": [image]} if kind == "tiff" else {}
    (tmp_path / f"a.{kind}").write_bytes(saved(image, kind, exif=exif, dpi=(200, 200), **more))
    with pytest.warns(InputWarning, match="read by OCR"):
        onoma.mask_file(tmp_path / f"a.{kind}", tmp_path / f"b.{kind}")
    assert b"Ortiz" not in (tmp_path / f"b.{kind}").read_bytes()
    with Image.open(tmp_path / f"b.{kind}") as copy:
        assert (copy.format.lower(), copy.size, round(copy.info["dpi"][0])) == (kind, image.size, 200)
        copy.seek(kind == "tiff")
        assert red_pixels(copy) == 0


@pytest.mark.slow
@pytest.mark.parametrize("language", ["hi", "ta"])
def test_a_scan_is_read_in_its_own_script(tesseract, browser, monkeypatch, tmp_path, language):
    sentence = SENTENCES[language]
    image = rendered(printed(browser, html_of(sentence) * 2), 300)[0].crop((0, 0, 2550, 500))
    with pytest.warns(InputWarning, match="page 1 read by OCR"):
        doc = read(data := saved(image, "png"), "a.png")
    assert len(set(doc.text.split()) & set(words := plain(sentence).split())) > 0.7 * len(set(words))
    name = names_in(sentence)[0].split()[1]
    assert red_pixels(Image.open(io.BytesIO(masked(data, [name], doc)))) < 0.85 * red_pixels(image)


@pytest.mark.slow
def test_a_line_in_another_script_is_read_too(tesseract, browser):
    html = html_of(SENTENCES["en"]) * 5 + html_of(SENTENCES["hi"])
    image = rendered(printed(browser, html), 250)[0].crop((0, 0, 2100, 700))
    with pytest.warns(InputWarning, match="page 1 read by OCR"):
        text = read(saved(image, "png"), "a.png").text
    assert "Geoffrey Duffield" in text and "श्रीवास्तव" in text


@pytest.mark.slow
def test_a_script_that_tesseract_lacks_is_not_read_as_junk(tesseract, browser):
    georgian = "გუშინ თბილისში ნინო ბერიძე შეხვდა გიორგი მაისურაძეს და სკოლაზე ისაუბრა."
    image = rendered(printed(browser, georgian), 200)[0].crop((0, 0, 1700, 150))
    with pytest.raises(InputError, match="OCR cannot make out page 1"):
        read(saved(image, "png"), "a.png")


@pytest.mark.slow
def test_a_photograph_is_no_illegible_scan(tesseract):
    photograph = Image.fromarray(pytest.importorskip("sklearn.datasets").load_sample_image("china.jpg"))
    doc, notes = read_image(photograph.resize((1920, 1281)))
    assert len(doc.text) < 200 and "painted" not in notes


def test_a_scans_own_text_layer_is_not_trusted_for_masking(tesseract):
    canvas = Canvas(data := io.BytesIO(), (360, 65))
    canvas.drawImage(ImageReader(scan(*LETTER)), 0, 0, 360, 65)
    canvas.drawString(14, 42, "We have written to Lcna 0rtlz", mode=3)
    canvas.save()
    assert read(data.getvalue(), everything=False).text == "We have written to Lcna 0rtlz"
    with pytest.warns(InputWarning, match="page 1 read by OCR"):
        assert red_pixels(*rendered(masked(data.getvalue(), ["Lena Ortiz"]))) == 0


@pytest.mark.slow
def test_a_label_can_be_read_on_its_box(tesseract):
    page = rendered(masked(written(lines("{Lena Ortiz}")), ["Lena Ortiz"]), 400)[0]
    box = page.convert("L").point(lambda value: 255 - value)
    label = saved(box.crop(box.point(lambda value: 255 * (value > 250)).getbbox()), "png")
    assert (
        b"PER_1"
        in subprocess.run(["tesseract", "-", "-", "--psm", "7"], input=label, capture_output=True).stdout
    )


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"\x89PNG", "damaged"),
        (saved(scan("Text"), "png")[:-400], "damaged"),
        (saved(Image.new("1", (9000, 9000)), "png"), "81,000,000 pixels, and the limit is"),
        (saved(Image.new("1", (14000, 14000)), "png"), "over 80,000,000 pixels"),
    ],
    ids=["junk", "cut", "large", "huge"],
)
def test_an_image_that_cannot_be_read_is_refused(tesseract, data, cause):
    with pytest.raises(InputError, match=f"a.png.*{cause}"):
        read(data, "a.png")


def read_image(image):
    with pytest.warns(InputWarning) as notes:
        doc = read(saved(image, "png"), "a.png")
    return doc, " ".join(str(note.message) for note in notes)


def test_light_print_and_a_ruled_table_are_read(tesseract):
    rows = [
        ("Surname", "Phone", "Staff ID"),
        ("Baker", "900123", "48213"),
        ("Young", "900189", "48215"),
    ]
    image, font = Image.new("RGB", (700, 330), "white"), ImageFont.load_default(30)
    draw = ImageDraw.Draw(image)
    draw.rectangle((0, 0, 700, 80), "#075e54")
    draw.text((30, 20), "Priya Raman", "white", font)
    for y, row in zip((130, 185, 240), rows, strict=True):
        for (left, right), text in zip(pairwise((40, 180, 405, 530)), row, strict=True):
            draw.rectangle((left, y, right + 1, y + 56), outline="black", width=2)
            draw.text((left + 10, y + 10), text, "black", font)
    assert read_image(image)[0].text == "Priya Raman\n\n" + "\n".join(map("\t".join, rows))


def test_writing_that_ocr_cannot_make_out_is_painted_over(tesseract):
    image, random = scan(*LETTER, ""), np.random.default_rng(0)
    scrawl = [(60 + 5 * at + random.integers(9), 150 + random.integers(30)) for at in range(50)]
    ImageDraw.Draw(image).line(scrawl, "#c00", 2)
    doc, notes = read_image(image)
    assert doc.text.startswith(TEXT) and "painted over on page 1" in notes
    assert red_pixels(Image.open(io.BytesIO(masked(saved(image, "png"), ["Lena Ortiz"], doc)))) == 0


@pytest.mark.slow
@pytest.mark.parametrize("angle", [-6, 96])
def test_the_boxes_on_a_skewed_scan_follow_its_lines(tesseract, angle):
    image = scan(*LETTER * 2).rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor="white")
    doc = read_image(image)[0]
    copy = Image.open(io.BytesIO(masked(saved(image, "png"), ["Lena Ortiz"], doc)))
    assert red_pixels(copy) == 0 and set(unpacked_boxes(doc.packed_boxes[0])[:2, 4].round()) == {-angle % 360}


@pytest.mark.slow
def test_a_scan_in_two_indian_scripts_is_read_in_both(tesseract, browser):
    html = html_of(SENTENCES["ta"]) + html_of(SENTENCES["ml"])
    text = read_image(rendered(printed(browser, html), 250)[0].crop((0, 0, 2100, 450)))[0].text
    assert "கோவிந்தன்" in text and "കുര്യൻ" in text
