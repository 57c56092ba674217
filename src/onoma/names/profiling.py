"""What each column of an unfamiliar table holds.

The classifier takes any cell for a name, and adapting makes it sure of the column's commonest guess. So what
is plainly something else is first told by its form, and a few words that repeat must convince it unadapted.
"""

from collections.abc import Sequence
from contextlib import ExitStack
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from onoma.columns import MAX_NAME_CHARACTERS, as_texts
from onoma.forking import fork_safe
from onoma.formats.layout import DETECTED, Layout
from onoma.formats.tables import Batch, Table
from onoma.formats.tables.frames import frame_cells, outline
from onoma.formats.tables.sampling import ColumnSample, open_sampled, sample_cells
from onoma.labels import OTHER, broader, coarse
from onoma.names.classifier import Model, NameClassifier, as_classifier
from onoma.names.headings import GIVEN_NAMES, SURNAMES
from onoma.names.headings import name_part_of as name_part_of

_PERSON, _WORK = "PER", "PRO-AR"
_MONTH = r"(jan|feb|m[aä]r|apr|ma[iy]|jun|jul|aug|sep|o[ck]t|nov|de[cz])\pL*\.?"
_TIME = r"\d\d?:\d\d(:[\d.]+)? ?([ap]m|z|utc|gmt|[+-][\d:]+)?"
_DAY = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d{4}-\d\d|\d\d?[-/.]\d\d?[-/.]\d\d(\d\d)?"
    rf"|(\pL+,? )?(\d\d?(st|nd|rd|th|\.)?[ -]{_MONTH},?[ -]\d+"
    rf"|{_MONTH}[ -](\d\d?(st|nd|rd|th)?,? )?\d\d(\d\d)?)"
)
# The first that fits a whole cell. No name has one of these forms.
_FORMS = {
    "dates or times": rf"(?i)({_DAY})([ t,]+{_TIME})?|{_TIME}",
    "phone numbers": r"((\+\d|\(\d+\)|0\d+[ /-])[\d ()./-]{5,}\d|(\d{3}[.-]){2}\d{4})( ?(x|ext\.?) ?\d+)?",
    "numbers": r"([A-Z]{3} )?\W*\d[\d.,' \u00a0\u202f]*([eE][+-]?\d+)?\W*( [A-Z]{3}| ?[kKmMcG]?[gmlB])?",
    "e-mail addresses": r"\S+@\S+\.\S+",
    "web addresses or paths": r"(?i)([a-z]+://|www\.|[a-z]:\\|[.~]*/)\S+",
    "lists or objects": r"(?s)\[.*\]|\{.*\}",
    "codes": r"\PL+",
}
# A name may have one of these, so they count only where most of a column has them.
_COLUMN_FORMS = {
    "yes or no": r"(?i)y|n|t|f|yes|no|true|false|ja|nein|nee|oui|non|s[ií]|да|нет|on|off",
    "categories": (
        r"(?i)(mr|mrs|ms|miss|mx|dr|prof|herr|frau|mme|sra?|(fe)?male|(north|south|east|west)(ern)?|central"
        r"|(janu|febru)ary|march|april|may|june|july|august|(septem|octo|novem|decem)ber)\.?"
    ),
    "codes": (
        r"\S*[\d_]\S*|\p{Lu}{1,3}|[a-z]{1,2}|[a-z]{2}-[A-Z]{2}|[\w-]+\.[a-z]{2,4}"
        r"|([A-Z]{0,4}\d[A-Z\d]*[ /-]?)+[A-Z]{0,2}|[A-Z]{2}\d\d( [A-Z\d]{1,4})+"
    ),
    "free text": r"(?s)(\S+\s+){15}.*|.{150,}|.*\s\p{Ll}+\s.*\p{Ll}{3}[.!?]|.*[。！？।]",
}
_PHRASE = r"\S+( \S+)*( \p{Ll}\S*){2}( \S+)?|\p{Ll}\S*( \p{Ll}\S*)*|\S+ \p{Ll}\S*"
_NAME_PART = r"[\pL\pM.'’-]+( [\pL\pM.'’-]+){0,2}"
_EITHER_PART = "given names or surnames"
_NAMES_OF = {
    "PER": "personal names",
    "ORG": "organisations",
    "LOC": "places",
    "PRO": "products or works",
    "EVT": "events",
    OTHER: "other words",
}
_MOST_CATEGORIES = 40
_FEW_WORDS = 10  # in a short table, they may be categories though none repeats
_LIKELY, _CONVINCING, _SURE = 0.5, 0.6, 0.8  # probabilities of a coarse type, before adapting
_NAMES_OF_ANY_TYPE = 0.7  # colours and fruit have about 0.65
_LEAST_SHARE = 0.01
_RUNS, _MOST_FRAME_ROWS, _MOST_FRAME_CELLS = 250, 50_000, 2_000_000
_EXAMPLES, _EXAMPLE_CHARACTERS = 3, 60


class ColumnProfile(NamedTuple):
    """Tells what a column holds: its commonest `type`, and that type's `share` of the filled cells.

    A column of no names has the type OTHER, and an empty one None.
    """

    column: str
    type: str | None
    share: float | None
    holds: str
    """In plain words, such as "surnames", "places" or "dates or times"."""
    personal_names: bool
    """Whether people are its main type or are in its `mix`."""
    filled: float
    """The share of all rows that have something in this column."""
    mix: dict[str, float]
    """The other types that have a hundredth or more, commonest first."""
    examples: list[str]
    """Of the main type."""


def profile(
    source: Any,
    *,
    model: Model = None,
    input_format: str | None = None,
    layout: Layout = DETECTED,
    threads: int | None = None,
) -> list[ColumnProfile]:
    """Tell what each column of a table holds, from a sample of its rows.

    `source` is the path of a file, or a data frame of pandas, Polars or Arrow.
    """
    if not isinstance(source, str | Path | Table):
        source = _sampled_frame(source)
    return _profile_table(source, model, input_format, layout, threads)


@fork_safe
def _profile_table(
    source: str | Path | Table, model: Model, input_format: str | None, layout: Layout, threads: int | None
) -> list[ColumnProfile]:
    classifier = as_classifier(model, threads=threads)
    with ExitStack() as stack:
        if not isinstance(source, Table):
            source = stack.enter_context(open_sampled(source, input_format=input_format, layout=layout))
        pairs = zip(source.header, sample_cells(source), strict=True)
        return [profile_column(heading, sample, classifier) for heading, sample in pairs]


def _sampled_frame(frame: Any) -> Table:
    """Make a table of runs of rows, evenly spread over a data frame. Of a short one it has all rows."""
    header, count = outline(frame).header, len(frame)
    longest = max(min(_MOST_FRAME_ROWS, _MOST_FRAME_CELLS // max(len(header), 1)) // _RUNS, 1)
    starts = [count * run // _RUNS for run in range(_RUNS + 1)]
    runs = [slice(start, min(end, start + longest)) for start, end in pairwise(starts) if end > start]
    columns = [list(map(_plain_cell, frame_cells(frame, at, runs))) for at in range(len(header))]
    rows = sum(run.stop - run.start for run in runs)
    return Table("the data frame", "frame", header, [Batch(columns, range(rows))])


def _plain_cell(cell: Any) -> Any:
    """Turn the nulls of any library into None, and keep what a file's reader would keep."""
    if isinstance(cell, np.ndarray | set):
        return list(map(_plain_cell, cell))
    return cell if isinstance(cell, str | bool | bytes | list | tuple | dict) else as_texts([cell])[0]


def profile_column(heading: str, sample: ColumnSample, model: NameClassifier) -> ColumnProfile:
    """Tell what one column holds, from its heading and a sample of its cells."""
    if sample.cells.is_empty():
        return ColumnProfile(heading, None, None, "nothing", False, 0.0, {}, [])
    cells = sample.cells.str.slice(0, MAX_NAME_CHARACTERS).alias("cell")
    typed, holds = _typed(heading, cells, model)
    counts = typed["type"].value_counts().sort("count", "type", descending=[True, False])
    shares = {label: round(count / len(cells), 4) for label, count in counts.iter_rows()}
    main, *others = shares
    of_main = typed.filter(pl.col("type") == main)["cell"]
    if holds is None:
        holds = _NAMES_OF.get(coarse(main), main)
        if sum(share for label, share in shares.items() if coarse(label) == coarse(main)) <= 0.5:
            holds = "mixed names"
        elif main == _PERSON and _is_mostly(~of_main.str.contains(r"[\s,\p{Han}\p{Hangul}\p{Katakana}]")):
            holds = _EITHER_PART
    mix = {label: shares[label] for label in others if shares[label] >= _LEAST_SHARE}
    return ColumnProfile(
        column=heading,
        type=main,
        share=shares[main],
        holds=holds,
        personal_names=_PERSON in map(broader, [main, *mix]),
        filled=round(sample.filled, 4),
        mix=mix,
        examples=of_main.unique(maintain_order=True)
        .head(_EXAMPLES)
        .str.slice(0, _EXAMPLE_CHARACTERS)
        .to_list(),
    )


def _typed(heading: str, cells: pl.Series, model: NameClassifier) -> tuple[pl.DataFrame, str | None]:
    """Give each `cell` with its `type`; and what the cells are, if their main type does not say."""
    forms = _forms(cells, _FORMS)
    words = cells.filter(forms.is_null())
    types: Sequence[str | None] = [OTHER] * len(words)
    holds = None
    if len(words):
        holds = _part_by_heading(heading, words) or _unless_whole_names(words, model)
    if holds in (GIVEN_NAMES, SURNAMES, _EITHER_PART):
        types = [_PERSON] * len(words)
    elif holds is None:
        types = model.rank(words, adapt=True).types[:, 0].tolist()
    parts = [
        pl.DataFrame({"cell": words, "type": pl.Series(types, dtype=pl.String)}),
        cells.filter(forms.is_not_null()).to_frame().with_columns(type=pl.lit(OTHER)),
    ]
    if _is_mostly(forms.is_not_null()):
        holds, parts = _commonest(forms), parts[::-1]
    return pl.concat(parts).with_columns(pl.col("type").fill_null(OTHER)), holds


def _part_by_heading(heading: str, words: pl.Series) -> str | None:
    part = name_part_of(heading)
    return part if part and _is_mostly(_fits(words, _NAME_PART)) else None


def _unless_whole_names(words: pl.Series, model: NameClassifier) -> str | None:
    """What the cells are, if they are no names or only parts of people's."""
    if _is_mostly((forms := _forms(words, _COLUMN_FORMS)).is_not_null()):
        return _commonest(forms)
    distinct = words.unique(maintain_order=True)
    single = distinct.filter(~distinct.str.contains(r"\s"))
    are_single = 2 * len(single) > len(distinct)
    are_few = len(distinct) <= min(_MOST_CATEGORIES, max(0.6 * len(words), _FEW_WORDS if are_single else 0))
    evidence = _coarse_probabilities(distinct, model)
    of_one_type = max(probabilities.mean() for probabilities in evidence.values())
    # Alone, a surname may as well be a village. Two surnames make a person, and two villages do not.
    if are_single and len(single) > 2 and of_one_type < _SURE and _PERSON in evidence:
        pairs = pl.concat([single + " " + single.shift(step) for step in (1, -1, 2, -2)]).drop_nulls()
        if _coarse_probabilities(pairs, model)[_PERSON].mean() >= (_CONVINCING if are_few else _LIKELY):
            return _EITHER_PART
    are_names = of_one_type >= _CONVINCING or np.max([*evidence.values()], axis=0).mean() >= _SURE
    # Ajax and Jordan are surely names, though of no sure type.
    are_names |= are_few and np.sum([*evidence.values()], axis=0).mean() >= _NAMES_OF_ANY_TYPE
    if are_names or not (are_few or _is_mostly(_fits(distinct, _PHRASE))):
        return None
    if are_few:
        return "categories"
    return _NAMES_OF[OTHER] if are_single else "free text"


def _coarse_probabilities(names: pl.Series, model: NameClassifier) -> dict[str, NDArray[np.float64]]:
    """Of the types that show a cell to be a name. Any word or phrase may be the title of a work."""
    totals = {coarse(label): np.zeros(len(names)) for label in model.types_}
    for label, probabilities in zip(model.types_, model.predict_proba(names).T, strict=True):
        if label not in (OTHER, _WORK):
            totals[coarse(label)] += probabilities
    return totals


def _forms(cells: pl.Series, patterns: dict[str, str]) -> pl.Series:
    fitting = (pl.when(_fits(cells, pattern)).then(pl.lit(form)) for form, pattern in patterns.items())
    return pl.select(form=pl.coalesce(fitting)).to_series()


def _fits(cells: pl.Series, pattern: str) -> pl.Series:
    return cells.str.contains(rf"^(?:{pattern})$")


def _is_mostly(marks: pl.Series) -> bool:
    return 2 * marks.sum() > len(marks)


def _commonest(labels: pl.Series) -> str:
    return str(labels.drop_nulls().mode().min())
