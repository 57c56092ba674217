import pytest
from made_up_pages import FONT, SENTENCES, html_of, lines, plain, printed, read, stream, written

from onoma import InputError, InputWarning
from onoma.formats.documents.paged import pages

FORM = "/AcroForm << /Fields [4 0 R 5 0 R] /NeedAppearances true /DR << /Font << /F 3 0 R >> >> >>"


def field(value, rectangle, more=""):
    own = f"/T ({value}) /V ({value}) /Rect [{rectangle}] {more}"
    return f"<< /Subtype /Widget /FT /Tx /F 4 /DA (/F 12 Tf) {own} >>"


def columns_of(doc):
    columns = {}
    for cell in doc.cells:
        columns.setdefault(cell.column, []).append(doc.text[cell.start : cell.end])
    return list(columns.values())


def font_for(*texts):
    """Give the options for a font whose glyphs A, B and so on stand for these texts."""
    pairs = " ".join(f"<{65 + at:x}> <{text.encode('utf-16-be').hex()}>" for at, text in enumerate(texts))
    mapping = f"1 begincodespacerange <00> <ff> endcodespacerange {len(texts)} beginbfchar {pairs} endbfchar"
    return {"font": FONT.replace(">>", "/ToUnicode 4 0 R >>"), "objects": [stream(mapping)]}


@pytest.mark.slow
@pytest.mark.parametrize("style", ["", "font-family: 'Noto Serif'; text-align: justify; width: 14em"])
def test_each_script_is_read_as_it_was_typed(browser, style):
    html = f'<div style="{style}">{"".join(map(html_of, SENTENCES.values()))}</div>'
    text = read(printed(browser, html)).text
    assert text.split() == plain(" ".join(SENTENCES.values())).split() and "\t" not in text


@pytest.mark.slow
def test_a_browsers_soft_hyphens_and_spaced_letters_are_undone(browser):
    html = """<p style="width: 5em">Mrs Feather&shy;stone&shy;haugh</p>
        <p style="letter-spacing: .15em">AVA WYATT</p>
        <p style="letter-spacing: .6em">Otto Lind</p><p>Ann Lee<sup>2</sup> and J R R Tolkien</p>"""
    words = "Mrs Featherstonehaugh AVA WYATT Otto Lind Ann Lee 2 and J R R Tolkien"
    assert read(printed(browser, html)).text.split() == words.split()


@pytest.mark.slow
def test_a_tables_cells_are_cells(browser):
    rows = [
        ("Surname", "Note", "Sum"),
        ("Price", "paid late and then only in part", "7"),
        ("Featherstonehaugh", "", "12"),
        ("Baker", "paid", "130"),
    ]
    table = "".join(f"<tr><td>{a}<td style='width: 6em'>{b}<td align=right>{c}" for a, b, c in rows)
    doc = read(
        printed(browser, f"<p>Those who owe us money</p><table cellpadding=4>{table}</table><p>The end</p>")
    )
    assert columns_of(doc) == [list(filter(None, column)) for column in zip(*rows, strict=True)]
    assert [cell.row for cell in doc.cells] == [0, 0, 0, 1, 1, 1, 2, 2, 3, 3, 3]


def test_arabic_is_read_in_order_from_a_fonts_own_map():
    data = written(lines("FG ABCD E"), **font_for("\u0645", "\ufefc", "\ufeb3", "ا", "في", "2", "5"))
    assert read(data).text == "في اسلام 25"


@pytest.mark.parametrize(
    ("content", "text"),
    [
        ("[(Bj) -110 (\xa8) 444 (orn Andr) -110 (\xb4) 444 (e)] TJ", "Björn André"),
        ("[(Pe) (n) 444 (\u02dc) -111 (a)] TJ", "Peña"),
        ("(a ^ b `c`) Tj", "a ^ b `c`"),
        ("3 Tc (OMAR LIND) Tj", "OMAR LIND"),
        ("(Herr M \xfc l l e r kam) Tj", "Herr Müller kam"),
        ("(O M A R   L I N D) Tj", "OMAR LIND"),
        ("(1 2 3 4 5 or A B C) Tj", "1 2 3 4 5 or A B C"),
        ("[(Omar) -250 (Lind)] TJ", "Omar Lind"),
    ],
)
def test_accents_and_spacing_give_the_words_that_were_typed(content, text):
    assert read(written(f"BT /F 12 Tf 40 250 Td {content} ET")).text == text


@pytest.mark.parametrize(
    ("broken", "whole"),
    [
        ("Omar Lind-|gren", "Omar Lindgren"),
        ("OMAR LIND-|GREN", "OMAR LINDGREN"),
        ("Anne-|Marie", "Anne-Marie"),
        ("Park Geun-|hye", "Park Geun-hye"),
        ("Park Jennif-|er", "Park Jennifer"),
        ("a Leeds-|born poet", "a Leeds-born poet"),
        ("Omar al-|bashir", "Omar al-bashir"),
        ("co-op or co-|op", "co-op or co-op"),
        ("Osborn or Os-|born", "Osborn or Osborn"),
        ("pre-|and post-war", "pre-\nand post-war"),
        ("to bo@north-|end.org", "to bo@north-end.org"),
        ("sun.bristol.|84@example.or|g", "sun.bristol.84@example.org"),
        ("Baker|bo@example.org", "Baker\nbo@example.org"),
        ("call 555-|0100", "call 555-0100"),
        ("so -|he said", "so -\nhe said"),
    ],
)
def test_a_hyphen_stays_only_if_it_is_the_words_own(broken, whole):
    assert read(written(lines(*broken.split("|")))).text == whole


def test_small_capitals_are_letters():
    assert read(written(lines("LABC"), **font_for("\uf769", "\uf76e", "\uf764"))).text == "Lind"


def test_a_footer_is_apart_and_widely_set_lines_are_not():
    body = ["It was then that we all", "went to the house and", "there we met Omar", "Lind and also Ann"]
    doc = read(written(lines(*body, leading=26) + lines("Page One", y=20), lines("Lee")))
    assert doc.text == "\n".join(body) + "\n\nPage One\n\fLee"


def test_each_field_is_read_apart_beside_its_label():
    fields = [
        field("Ann Lee", "120 246 300 260"),
        field("OMAR LIND", "120 232 380 246", "/Ff 16777216 /MaxLen 13"),
    ]
    doc = read(
        written(lines("Tenant", "Landlord"), page="/Annots [4 0 R 5 0 R]", catalog=FORM, objects=fields)
    )
    assert columns_of(doc) == [["Tenant", "Landlord"], ["Ann Lee", "OMAR LIND"]]


def test_typed_on_text_and_comments_are_read():
    objects = [
        "<< /Subtype /FreeText /Rect [120 245 300 265] /Contents (Ann Lee) /AP << /N 6 0 R >> >>",
        "<< /Subtype /Text /Rect [10 10 30 30] /Contents (Ask Omar Lind) >>",
        stream(
            "BT /F 12 Tf 2 5 Td (Ann Lee) Tj ET",
            "/Subtype /Form /BBox [0 0 180 20] /Resources << /Font << /F 3 0 R >> >>",
        ),
    ]
    doc = read(written(lines("Signed"), page="/Annots [4 0 R 5 0 R]", objects=objects))
    assert doc.text == "Signed\tAnn Lee\n\nAsk Omar Lind"


def test_only_an_xfa_form_with_no_pages_of_its_own_is_refused():
    form = {"objects": [stream("<xdp/>")], "catalog": "/AcroForm << /Fields [] /XFA 4 0 R >>"}
    assert read(written(lines("Ann Lee"), **form)).text == "Ann Lee"
    form["catalog"] += " /NeedsRendering true"
    with pytest.raises(InputError, match="is an XFA form"):
        read(written(lines("Please wait..."), **form))


def test_attached_files_are_named():
    catalog = "/Names << /EmbeddedFiles << /Names [(a) << /F (a.txt) /EF << /F 4 0 R >> >>] >> >>"
    with pytest.warns(InputWarning, match="passed over the files attached"):
        read(written(lines("Text"), catalog=catalog, objects=[stream("Ann Lee")]))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (written(*[""] * (pages.MAX_PAGES + 1)), "5,001 pages, and the limit is 5,000"),
        (written(lines("Text"), tree="/MediaBox [0 0 9000 9000]"), "pixels on page 1 at 200 dpi"),
        (
            written("BI /W 20000 /H 20000 /BPC 1 /CS /G /F /AHx ID 00> EI"),
            "400,000,000 pixels in a picture on page 1",
        ),
        (written(*["BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 00> EI"] * 501), "pages that need OCR"),
    ],
    ids=["pages", "page", "picture", "scans"],
)
def test_what_is_past_a_limit_is_refused(data, cause):
    with pytest.raises(InputError, match=cause):
        read(data)


def table(*rows, lefts=(40, 140, 240)):
    cells = (
        (x, 250 - 20 * at, text) for at, row in enumerate(rows) for x, text in zip(lefts, row, strict=True)
    )
    return "".join(f"BT /F 12 Tf {x} {y} Td ({text}) Tj ET " for x, y, text in cells)


def test_a_table_goes_on_over_pages_until_it_has_new_headings():
    first = [("Surname", "Given name", "Username"), ("Baker", "Rose", "tiger7")]
    more, last = [("Young", "Will", "kx91"), ("Cook", "May", "zed4")], [("Hill", "Joy", "fox3")]
    other = [("Phone", "Staff ID", "Room"), ("900123", "48213", "7")]
    doc = read(written(*(table(*rows) + lines("Page", y=20) for rows in (first, more, last, other))))
    assert list(map(tuple, columns_of(doc))) == [
        *zip(*first, *more, *last, strict=True),
        *zip(*other, strict=True),
    ]


@pytest.mark.parametrize("rules", ["{} 220 .5 45 re f ", "{0} 220 m {0} 265 l S ", "{} 220 43 45 re S "])
def test_rules_part_narrow_columns(rules):
    rows = [("Staff ID", "Born on", "Room"), ("482130", "May 12", "7")]
    content = table(*rows, lefts=(40, 83, 127)) + "".join(map(rules.format, (38, 81.5, 125)))
    assert list(map(tuple, columns_of(read(written(content))))) == list(zip(*rows, strict=True))


@pytest.mark.parametrize(
    ("shown", "typed"),
    [
        ("4567 123 79 962+", "+962 79 123 4567"),
        ("4567-123-962+", "+962-123-4567"),
        ("4567 123 079", "079 123 4567"),
        ("+962 79 123 4567", "+962 79 123 4567"),
        ("079 123 4567", "079 123 4567"),
        ("12.50", "12.50"),
    ],
)
def test_a_number_within_arabic_has_its_groups_in_order(shown, typed):
    assert read(written(lines(f"{shown} ABCD"), **font_for(*"فتاه"))).text == f"هاتف {typed}"


def test_a_space_beside_a_spelt_out_cluster_is_kept():
    cluster = "/Span << /ActualText <feff0930094d092e093e> >> BDC (A) Tj EMC"
    content = f"BT /F 12 Tf 40 250 Td (B) Tj {cluster} 19.1 0 Td (C) Tj ET"
    assert read(written(content, **font_for(*"मशस"))).text == "शर्मा स"


@pytest.mark.parametrize("is_drawn_first", [True, False])
def test_a_drop_capital_opens_its_word(is_drawn_first):
    parts = ["BT /F 36 Tf 9 236 Td (M) Tj ET ", lines("argaret Lind spoke", "and then left.")]
    assert (
        read(written("".join(parts[:: 1 if is_drawn_first else -1]))).text
        == "Margaret Lind spoke\nand then left."
    )


def test_letters_in_boxes_follow_their_label():
    boxes = "".join(f"{36 + 18 * at} 216 18 16 re S " for at in range(5))
    letters = "".join(f"BT /F 12 Tf {40 + 18 * at} 220 Td ({own}) Tj ET " for at, own in enumerate("BAKER"))
    assert read(written(lines("Surname") + boxes + letters)).text == "Surname\nBAKER"


def test_a_malformed_note_in_a_form_is_read():
    note = "<< /Subtype /FreeText /Rect [20 40 300 70] /Contents (Ask Omar Lind) /DA /Helv 12 Tf 0 g >>"
    objects = [field("Ann Lee", "120 246 300 260"), note]
    doc = read(written(lines("Tenant"), page="/Annots [4 0 R 5 0 R]", catalog=FORM, objects=objects))
    assert doc.text.endswith("Ask Omar Lind")
