"""PDFs and images for the tests of reading and masking pages. The sentences are model-written."""

import io
import os
import re
import shutil

import numpy as np
import pypdfium2 as pdfium
import pytest
from PIL import Image, ImageDraw, ImageFont

from onoma.formats.documents.copying import copier
from onoma.formats.documents.reading import read_stream

# Names stand between braces.
SENTENCES = {
    "bn": "গতকাল কলকাতায় {শ্রেয়া বন্দ্যোপাধ্যায়} এবং {সৌমিত্র চক্রবর্তী} নতুন বিদ্যালয়ের উদ্বোধন করেন।",
    "nl": "Gisteren sprak {IJsbrand van Dijk} in Utrecht met {Zoë Fijnvandraat} over het officiële rapport.",
    "en": "Yesterday {Geoffrey Duffield} met {Jacqueline Wyatt} at the office to sign the final draft.",
    "de": "Gestern traf {Jürgen Öztürk} in Köln die Ärztin {Änne Weißflog} zu einem längeren Gespräch.",
    "hi": "कल मुंबई में {कीर्ति द्विवेदी} ने {ऋत्विक श्रीवास्तव} से विद्यालय की स्थिति पर बात की।",
    "hu": "Tegnap {Őry Győző} és {Szűcs Ágnes} hosszú megbeszélést tartott a győri városházán.",
    "ml": "ഇന്നലെ കൊച്ചിയിൽ {ശ്രീലക്ഷ്മി കൃഷ്ണൻ} എന്ന അധ്യാപിക {ജോസഫ് കുര്യൻ} എന്ന ഡോക്ടറെ കണ്ടു.",
    "mr": "काल पुण्यात {ज्ञानेश्वर कुलकर्णी} यांनी {प्रिया क्षीरसागर} यांची शाळेत भेट घेतली.",
    "pa": "ਕੱਲ੍ਹ ਅੰਮ੍ਰਿਤਸਰ ਵਿੱਚ {ਗੁਰਪ੍ਰੀਤ ਸਿੰਘ} ਨੇ {ਸਿਮਰਨ ਕੌਰ} ਨਾਲ ਸਕੂਲ ਬਾਰੇ ਗੱਲ ਕੀਤੀ।",
    "es": "Ayer {Íñigo Núñez} habló con {Ángela Quijano} sobre la situación de la pequeña compañía.",
    "ta": "இன்று மதுரையில் {கௌரி சுப்பிரமணியன்} மற்றும் {ஜெயக்குமார் கோவிந்தன்} பள்ளியைத் திறந்தனர்.",
    "te": "నిన్న విజయవాడలో {లక్ష్మీ ప్రసన్న} మరియు {శ్రీకృష్ణ శాస్త్రి} కొత్త పాఠశాలను ప్రారంభించారు.",
    "ar": "زار {علاء الملاح} (المدير) مدينة Leeds مع {مُحَمَّد ليلى} في عام 2021 ولا يزال هناك.",
    "he": "היום פגשה {נועה לוי} את {יוסף כהן} בעיר חיפה.",
}
FONT = "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>"


def plain(sentence):
    return re.sub("[{}]", "", sentence)


def names_in(*sentences):
    return re.findall("{(.*?)}", " ".join(sentences))


def html_of(sentence):
    """Give a paragraph in which only the names are red."""
    return f"<p dir=auto>{sentence.replace('{', '<span style=color:red>').replace('}', '</span>')}</p>"


def need(*programs):
    for program in programs:
        if not shutil.which(program):
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"there is no {program} on PATH")


def printed(browser, html):
    page = browser.new_page()
    page.set_content(f"<style>body {{ font: 12pt/1.5 'Noto Sans' }}</style>{html}")
    data = page.pdf()
    page.close()
    return data


def stream(content, entries=""):
    return f"<< {entries} /Length {len(content)} >>\nstream\n{content}\nendstream"


def written(*contents, page="", tree="/MediaBox [0 0 400 300]", catalog="", font=FONT, objects=()):
    """Write a PDF with a page for each content stream. The font /F is object 3, and `objects` start at 4."""
    first = 4 + len(objects)
    kids = " ".join(f"{first + 2 * at} 0 R" for at in range(len(contents)))
    bodies = [
        f"<< /Type /Catalog /Pages 2 0 R {catalog} >>",
        f"<< /Type /Pages /Count {len(contents)} /Kids [{kids}] {tree} >>",
        font,
        *objects,
    ]
    for content in contents:
        own = f"/Contents {len(bodies) + 2} 0 R /Resources << /Font << /F 3 0 R >> >> {page}"
        bodies += [f"<< /Type /Page /Parent 2 0 R {own} >>", stream(content)]
    data, table = b"%PDF-1.7\n%\xe2\xe3\n", ""
    for number, body in enumerate(bodies, 1):
        table += f"{len(data):010} 00000 n \n"
        data += f"{number} 0 obj\n{body}\nendobj\n".encode("cp1252")
    trailer = f"trailer\n<< /Size {len(bodies) + 1} /Root 1 0 R >>\nstartxref\n{len(data)}\n%%EOF"
    return data + f"xref\n0 {len(bodies) + 1}\n0000000000 65535 f \n{table}{trailer}".encode()


def lines(*texts, y=250, leading=14):
    """Give the content stream for some lines, in which names are red."""
    coloured = (text.replace("{", ") Tj 1 0 0 rg (").replace("}", ") Tj 0 g (") for text in texts)
    return f"BT /F 12 Tf {leading} TL 40 {y} Td {' '.join(f'({text}) Tj T*' for text in coloured)} ET "


def scan(*sentences):
    """Give an image of some lines, in which names are red."""
    image, font = Image.new("RGB", (1000, 80 + 50 * len(sentences)), "white"), ImageFont.load_default(30)
    for number, sentence in enumerate(sentences):
        x = 40
        for at, part in enumerate(re.split("[{}]", sentence)):
            ImageDraw.Draw(image).text((x, 40 + 50 * number), part, "#c00" if at % 2 else "black", font)
            x += font.getlength(part)
    return image


def saved(image, kind, **options):
    image.save(data := io.BytesIO(), kind, **options)
    return data.getvalue()


def read(data, name="a.pdf", everything=True):
    return read_stream(io.BufferedReader(io.BytesIO(data)), name, name, everything=everything)


def masked(data, names, doc=None):
    """Give the copy in which each of these names, which must be there, is [PER_1]."""
    doc = doc or read(data)
    assert [name for name in names if name not in doc.source] == []
    edits = [("[PER_1]", *own.span()) for own in re.finditer("|".join(map(re.escape, names)), doc.source)]
    copier(doc.kind).write_copy(io.BufferedReader(io.BytesIO(data)), "a", doc, edits, copy := io.BytesIO())
    return copy.getvalue()


def rendered(data, dpi=150):
    with pdfium.PdfDocument(data) as document:
        document.init_forms()
        return [page.render(dpi / 72).to_pil().convert("RGB") for page in document]


def red_pixels(*images):
    pixels = (np.asarray(image.convert("RGB"), int) for image in images)
    return sum(int((own[..., 0] - own[..., 1] > 40).sum()) for own in pixels)
