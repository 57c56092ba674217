"""Measure how fast PDFs are masked, and in how much memory.

    python benchmarks/pdf.py [PDF...]

Without files, Chromium prints pages of the sample letters, and one page is also scanned.
"""

import argparse
import shutil
import tempfile
from pathlib import Path

import pypdfium2 as pdfium
from measuring import ONOMA, print_table, run_measured
from playwright.sync_api import sync_playwright

LETTERS = Path(__file__).parents[1] / "sample" / "letters"
CHARACTERS_ON_A_PAGE = 3000


def made_up(folder, page_counts):
    letters = " ".join(path.read_text() for path in sorted(LETTERS.glob("*.txt")))
    text = (letters * (CHARACTERS_ON_A_PAGE // len(letters) + 1))[:CHARACTERS_ON_A_PAGE]
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        for count in page_counts:
            page.set_content(
                f"<p style='break-after: page; margin: 4em; line-height: 1.5'>{text}</p>" * count
            )
            page.pdf(path=folder / f"printed-{count}.pdf", format="A4")
            yield folder / f"printed-{count}.pdf"
    image = pdfium.PdfDocument(folder / f"printed-{page_counts[0]}.pdf")[0].render(300 / 72).to_pil()
    image.save(folder / "scanned.pdf", resolution=300, save_all=True, append_images=[image] * 9)
    yield folder / "scanned.pdf"


def measure(path, copy):
    pages = len(pdfium.PdfDocument(path))
    cost = run_measured(ONOMA, "mask", "-i", path, "-o", copy)
    speed, size = pages / cost.cpu_seconds, copy.stat().st_size / pages / 1000
    return [path.name, pages, f"{speed:.1f}", f"{cost.megabytes:.0f} MB", f"{size:.0f} kB"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--pages", nargs="+", type=int, default=[50, 500])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        files = options.files or list(made_up(Path(folder), options.pages))
        rows = [measure(path, Path(folder) / "copy.pdf") for path in files]
    print_table(["File", "Pages", "Pages a CPU second", "Peak memory", "A page of the copy"], rows)


if __name__ == "__main__":
    main()
