import io
import subprocess

import numpy as np
import pytest
from made_up_pages import (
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
    stream,
    written,
)

import onoma
from onoma.formats.documents.paged import pdf

LETTER = lines("We have written to {Omar Lind} twice, and to {Ann Quigley-}", "{Jay} once.")
NAMES = ["Omar Lind", "Ann Quigley-Jay"]
MASKED = "We have written to [PER_1] twice, and to [PER_1] once."


def text_of(copy):
    return " ".join(" ".join(pdf.texts_of_copy(io.BytesIO(copy), "copy")).split())


def assert_only_the_names_are_gone(original, copy):
    befores, afters = rendered(original), rendered(copy)
    assert red_pixels(*befores) > 100 and red_pixels(*afters) == 0
    for before, after in zip(befores, afters, strict=True):
        assert before.size == after.size
        old, new = (np.asarray(own.reduce(4), int) for own in (before, after))
        is_black_ink = (old[..., 0] < 200) & (old[..., 0] == old[..., 1])
        assert (abs(old - new)[is_black_ink] < 60).mean() > 0.9


@pytest.mark.slow
@pytest.mark.parametrize(
    "style", ["", "font: italic 20pt/1.4 'Noto Serif'", "rotate: 30deg; margin: 9em; font-size: 9pt"]
)
def test_no_ink_of_a_name_shows_in_any_language(browser, style):
    original = printed(browser, f'<div style="{style}">{"".join(map(html_of, SENTENCES.values()))}</div>')
    parts = [part for name in names_in(*SENTENCES.values()) for part in name.split()]
    copy = masked(original, sorted(parts, key=len, reverse=True))
    assert_only_the_names_are_gone(original, copy)
    assert not set(parts) & set(text_of(copy).split())


@pytest.mark.slow
def test_the_masked_text_is_found_by_another_reader(browser):
    need("pdftotext")
    original = printed(browser, "".join(map(html_of, SENTENCES.values())))
    copy = masked(original, names := names_in(*SENTENCES.values()))
    done = subprocess.run(["pdftotext", "-", "-"], input=copy, capture_output=True, check=True)
    assert not done.stderr
    for text in (done.stdout.decode(), text_of(copy)):
        for sentence in SENTENCES.values():
            assert plain(sentence).split()[0] in text
        assert not any(name in text for name in names) and text.count("PER_1") == len(names)


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
@pytest.mark.parametrize(
    "boxes", ["/MediaBox [0 0 400 300]", "/MediaBox [-50 20 500 900] /CropBox [30 100 390 280]"]
)
@pytest.mark.parametrize(
    "page", ["", "/Annots [<< /Subtype /Stamp /Rect [40 150 140 170] /AP << /N 4 0 R >> >>]"]
)
def test_no_ink_shows_on_rotated_or_cropped_pages(rotation, boxes, page):
    entries = "/Subtype /Form /BBox [0 0 100 20] /Resources << /Font << /F 3 0 R >> >>"
    stamp = stream("BT /F 12 Tf 1 0 0 rg 2 5 Td (Omar Lind) Tj ET", entries)
    original = written(LETTER, page=page, tree=f"{boxes} /Rotate {rotation}", objects=[stamp])
    copy = masked(original, NAMES)
    assert_only_the_names_are_gone(original, copy)
    assert sorted(text_of(copy).split()) == sorted(MASKED.split() + ["[PER_1]"] * bool(page))


def test_nothing_of_the_original_lies_beneath():
    unseen = (
        "1 g "
        + lines("white", y=100)
        + "0 g "
        + lines("covered", y=80)
        + "30 77 80 13 re f "
        + lines("outside", y=400)
    )
    comment = "/Annots [<< /Subtype /Text /Rect [0 0 9 9] /Contents (remark) >>]"
    original = written(
        LETTER + unseen, page=comment, catalog="/Outlines << /First << /Title (Omar Lind) >> >>"
    )
    with pytest.warns(onoma.InputWarning, match=r"leaves out the comments \(1\)"):
        copy = masked(original, NAMES)
    assert text_of(copy) == MASKED
    assert b"Omar" not in copy and b"Helvetica" not in copy


def test_each_of_many_pages_gets_its_own_edits():
    original = written(
        *(lines(f"Page {at} %41 " + "{Omar Lind}" * (at % 3 == 0)) for at in range(23)),
        tree="/MediaBox [0 230 200 280]",
    )
    copy = masked(original, ["Omar Lind"])
    assert red_pixels(*rendered(copy)) == 0
    assert read(copy).source.split("\n\f") == [
        f"Page {at} %41" + " [PER_1]" * (at % 3 == 0) for at in range(23)
    ]


def test_a_folder_keeps_its_pdfs_and_their_names_come_back_as_text(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.pdf").write_bytes(written(lines("We have written to {Lena Ortiz} twice.")))
    onoma.mask_file(tmp_path / "in", tmp_path / "out", key=tmp_path / "key.json")
    copy = (tmp_path / "out/a.pdf").read_bytes()
    assert red_pixels(*rendered(copy)) == 0 and text_of(copy) == "We have written to [PER_1] twice."
    onoma.unmask_file(tmp_path / "out", tmp_path / "back", tmp_path / "key.json")
    assert (tmp_path / "back/a.pdf.txt").read_text() == "We have written to Lena Ortiz twice.\n"


def test_a_copy_that_shows_a_name_is_not_delivered(tmp_path, monkeypatch):
    monkeypatch.setattr(onoma.Masker, "edits", lambda *_: [])
    (tmp_path / "a.pdf").write_bytes(written(lines("We have written to Lena Ortiz twice.")))
    with pytest.raises(onoma.InputError, match="would still show 'Lena Ortiz'"):
        onoma.mask_file(tmp_path / "a.pdf", tmp_path / "b.pdf")
