"""The sheets that people fill in: writing them blind, and reading the answers back."""

import io
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import polars as pl

from onoma.errors import InputError
from onoma.formats.files import source_name
from onoma.formats.layout import DETECTED, Layout
from onoma.formats.tables import read_columns, write_frame
from onoma.harvest.audit.sample import KEY_FILE, Sample
from onoma.labels import TYPES, in_words

NO_GUESS = "NG"
PASSES = ("unaided", "looked_up")
SHEETS_FOLDER = "sheets"
_WIDTHS = {"id": 20, "name": 55, "unaided": 14, "looked_up": 14, "note": 40}
_MEANINGS = {
    **{label: in_words(label) for label in TYPES},
    # A labeller needs to know where these end.
    "ORG-PP": "political or public body",
    "ORG-CO": "company, also media and brands",
    "ORG-MU": "band, orchestra",
    "LOC-OT": "landform, water",
    "OTHER": "none of these, such as a job title or a unit",
    NO_GUESS: "no guess: you are unsure, or no type fits",
}
_INSTRUCTIONS = """\
Work alone, on your own copy of the sheet. Keep every row, and the column "id" as it is.

1. Fill the column "unaided" for all names, from the name alone.
2. Then look up the names that you doubt, and put the answer in "looked_up". Do not go back to "unaided".
   Where "looked_up" is empty, your first answer stands.

Give one of these answers:

"""


@dataclass(frozen=True)
class Answers:
    """One labeller's work on one language."""

    sheet: str
    lang: str
    passes: dict[str, dict[str, str]]
    """For each pass, the answer by id."""


def write_audit(sample: Sample, folder: Path, sheet_format: str) -> None:
    """The key, and beside it a folder to hand out. All appears at once."""
    if NO_GUESS in map(str.upper, sample.types):
        raise InputError(f"{NO_GUESS} stands for no guess: rename that type in the resource")
    target = folder.resolve()
    # Its name is fixed, so that the next draw clears away what a killed one has left.
    draft = target.with_name(f".{target.name}.onoma-part")
    shutil.rmtree(draft, ignore_errors=True)
    try:
        _write_sheets(sample, draft / SHEETS_FOLDER, sheet_format)
        sample.save(draft)
        if target.is_dir():  # a shell may be standing in it, so it is filled and not replaced
            for name in (KEY_FILE, SHEETS_FOLDER):
                shutil.move(draft / name, target)
        else:
            draft.rename(target)
    except OSError as error:
        raise InputError(f"cannot write {folder}: {error.strerror or error}") from None
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _write_sheets(sample: Sample, folder: Path, sheet_format: str) -> None:
    folder.mkdir(parents=True)
    choices = [*sample.types, NO_GUESS]
    listing = "".join(f"{label:8}  {_MEANINGS.get(label, '')}".rstrip() + "\n" for label in choices)
    (folder / "instructions.txt").write_text(_INSTRUCTIONS + listing, encoding="utf-8")
    cases = pl.DataFrame(
        {"id": key, "name": case.name, "lang": case.lang} for key, case in sample.cases.items()
    )
    blanks = dict.fromkeys((*PASSES, "note"), pl.lit(""))
    for (language,), rows in cases.with_columns(**blanks).group_by("lang"):
        path = folder / f"{quote(str(language), safe='')}.{sheet_format}"
        write_frame(rows.select(list(_WIDTHS)), path)
        if sheet_format == "xlsx":
            _add_menus(path, choices)


def _add_menus(path: Path, choices: Sequence[str]) -> None:
    """Readable columns, and a drop-down list of the answers."""
    from openpyxl import load_workbook
    from openpyxl.worksheet.datavalidation import DataValidation

    workbook = load_workbook(path)
    sheet, listing = workbook.worksheets[0], workbook.create_sheet("answers")
    for row, label in enumerate(choices, start=1):
        for column, text in enumerate((label, _MEANINGS.get(label, "")), start=1):
            cell = listing.cell(row, column, text if text.isprintable() else ascii(text))
            cell.data_type = "s"  # no formula
    for letter, width in zip("ABCDE", _WIDTHS.values(), strict=True):
        sheet.column_dimensions[letter].width = width
    sheet.freeze_panes = "A2"
    menu = DataValidation(type="list", formula1=f"answers!$A$1:$A${len(choices)}", allow_blank=True)
    menu.add(f"C2:D{sheet.max_row}")
    sheet.add_data_validation(menu)
    buffer = io.BytesIO()  # on a full disk, an unfinished zip file would complain again as it is freed
    workbook.save(buffer)
    path.write_bytes(buffer.getbuffer())


def read_answers(path: str | Path, sample: Sample, layout: Layout = DETECTED) -> list[Answers]:
    """An empty first answer is no guess; an empty second answer repeats the first."""
    name = source_name(path)
    spellings = {label.upper(): label for label in (*sample.types, NO_GUESS)}
    rows = read_columns(path, ("id", "name", *PASSES) if layout.no_header else ("id", *PASSES), layout=layout)
    rows = rows.with_columns(pl.col("id", *PASSES).fill_null("").str.strip_chars())
    languages: dict[str, Answers] = {}
    for row in rows.filter(pl.any_horizontal(pl.col("id", *PASSES) != "")).iter_rows(named=True):
        place, case_id = f"{name}, line {row['line']}", row["id"].lower()
        if case_id not in sample.cases:
            raise InputError(f"{place}: the id {row['id']!r} is not of this audit")
        language = sample.cases[case_id].lang
        answers = languages.setdefault(language, Answers(name, language, {heading: {} for heading in PASSES}))
        if case_id in answers.passes[PASSES[0]]:
            raise InputError(
                f"{place}: the id {case_id} is repeated; give each labeller's sheet as its own file"
            )
        answer = NO_GUESS
        for heading in PASSES:
            if row[heading] and row[heading].upper() not in spellings:
                raise InputError(f"{place}: {row[heading]!r} is not one of {', '.join(spellings.values())}")
            answer = answers.passes[heading][case_id] = spellings.get(row[heading].upper(), answer)
    if not any((rows[heading] != "").any() for heading in PASSES):
        raise InputError(f"{name} has no answers: fill in the column {PASSES[0]!r}")
    for case_id, case in sample.cases.items():
        if case.lang in languages and case_id not in languages[case.lang].passes[PASSES[0]]:
            raise InputError(
                f"{name} lacks the row {case_id} ({case.name!r}): put it back, if only as {NO_GUESS}"
            )
    return list(languages.values())
