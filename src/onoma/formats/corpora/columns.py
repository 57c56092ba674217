"""One token a line: CoNLL, CRF++, GermEval, Universal NER and CoNLL-U Plus."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, compress, pairwise, starmap, takewhile

from onoma._kernels.text import longer_than
from onoma.formats.corpora.breaks import with_sentence_breaks
from onoma.formats.corpora.corpus import Corpus, Sentence
from onoma.formats.corpora.grid import Grid, read_grid
from onoma.formats.corpora.labels import standard_tags
from onoma.formats.corpora.levels import spans_to_levels
from onoma.formats.corpora.lines import CorpusFile
from onoma.text.tags import OUTSIDE, TokenSpan, tags_to_spans
from onoma.text.tokens import MAX_GIVEN_TOKEN

_SAMPLE_ROWS = 2000
_PLACEHOLDERS = frozenset("_-*")
_UNKNOWN = "_"
_NAME_COLUMN = re.compile(r"(.*[:_])?(NER?|ENTITY|NAME)([:_].*)?")
_ROW_NUMBER = re.compile(r"[0-9]+([-.][0-9]+)?")
_CHUNK_TAGS = frozenset(("B-NP", "I-NP", "B-VP", "I-VP", "B-NC", "I-NC"))


@dataclass
class _Layout:
    token: int
    pos: int | None
    levels: list[int]
    is_word: list[bool] | None
    """For each row, unless all are words."""
    unannotated: set[int] = field(default_factory=set)
    """Rows whose tag is not known."""


def read_column_file(file: CorpusFile) -> Corpus:
    mended: Counter[str] = Counter()
    grid = read_grid(file, mended)
    if not grid.line_indices:
        return Corpus([])
    layout = _declared_layout(file, grid) or _inferred_layout(file, grid)
    if overlong := longer_than(grid.columns[layout.token], MAX_GIVEN_TOKEN):
        problem = f"the token is over the limit of {MAX_GIVEN_TOKEN:,} characters"
        raise file.error(grid.line_indices[overlong[0]], problem)
    for column in layout.levels:
        grid.columns[column] = _checked_tags(file, grid, column, mended)
    unannotated = layout.unannotated | _untagged_sentences(grid, grid.columns[layout.levels[-1]], mended)
    is_flat_iob = len(layout.levels) == 1 and all(
        tag[0] in "BIO" for tag in set(grid.columns[layout.levels[0]])
    )
    sentences = []
    openings: Counter[str] = Counter()
    starts_document = False
    for (start, end), columns in zip(_sentence_bounds(grid), _taken_sentences(grid), strict=True):
        starts_document = starts_document or start in grid.document_starts
        if unannotated and not unannotated.isdisjoint(range(start, end)):
            mended["sentences dropped because they are not annotated throughout"] += 1
            continue
        if layout.is_word is not None:
            columns = [list(compress(cells, layout.is_word[start:end])) for cells in columns]
        if tokens := columns[layout.token]:
            tags, stray_openings = [columns[level] for level in layout.levels], openings["I"]
            spans = _spans(tags, openings, mended)
            if not is_flat_iob or openings["I"] > stray_openings:
                tags = spans_to_levels(spans, len(tokens), mended)
            pos = None if layout.pos is None else columns[layout.pos]
            sentences.append(Sentence(tokens, tags, pos, columns[: layout.levels[0]], starts_document))
            starts_document = False
    if unannotated and not sentences:
        problem = "no sentence is annotated throughout: a token outside any name needs the tag O"
        raise file.error(grid.line_indices[min(unannotated)], problem)
    if 0 < 2 * openings["I"] <= openings.total():  # where most do, the scheme is IOB1 and nothing is amiss
        mended["names that opened with I- given a B-"] += openings["I"]
    return with_sentence_breaks(Corpus(sentences, mended))


def _sentence_bounds(grid: Grid) -> Iterable[tuple[int, int]]:
    return pairwise(chain(grid.sentence_starts, [len(grid.line_indices)]))


def _taken_sentences(grid: Grid) -> Iterator[list[list[str]]]:
    """Each sentence's columns. The grid's shrink as they go, or the corpus would be in memory twice."""
    for column in grid.columns:
        column.reverse()
    for start, end in _sentence_bounds(grid):
        yield [column[: start - end - 1 : -1] for column in grid.columns]
        for column in grid.columns:
            del column[start - end :]


def _untagged_sentences(grid: Grid, tags: list[str], mended: Counter[str]) -> set[int]:
    """The rows that a labeller has not reached: a whole sentence of empty tags, where others have their O."""
    if not grid.untagged_lines:
        return set()
    empty = {row for row, line in enumerate(grid.line_indices) if line in grid.untagged_lines}
    untagged: set[int] = set()
    if tags.count(OUTSIDE) > len(empty):
        untagged.update(*filter(empty.issuperset, starmap(range, _sentence_bounds(grid))))
    mended["empty tags read as O"] += len(empty) - len(untagged)
    return untagged


def _spans(levels: list[list[str]], openings: Counter[str], mended: Counter[str]) -> list[TokenSpan]:
    """A sentence's names, outer ones first. `openings` counts their first prefixes."""
    spans = []
    outer_ends = [0] * len(levels[0])
    for depth, level in enumerate(levels):
        for first, last, kind in tags_to_spans(level):
            openings[level[first][0]] += 1
            if depth == 0:
                outer_ends[first:last] = [last] * (last - first)
            # The outer level is what benchmarks score, so a stray inner name must not change it.
            if last <= outer_ends[first]:
                spans.append((first, last, kind))
            else:
                mended["inner names dropped because no outer name encloses them"] += 1
    return spans


def _declared_layout(file: CorpusFile, grid: Grid) -> _Layout | None:
    if not (declared := grid.column_names):
        return None
    index, names = next(iter(declared.items()))
    for later, own in declared.items():
        if own != names or index > grid.line_indices[0]:
            raise file.error(later, "the columns are named anew here: give each part as a file of its own")
    if len(names) != len(grid.columns):
        raise file.error(index, f"{len(names)} columns are named, but the lines have {len(grid.columns)}")
    levels = [column for column, name in enumerate(names) if _NAME_COLUMN.fullmatch(name)]
    levels = levels or _label_columns(grid)
    if "FORM" not in names or not levels:
        raise file.error(index, "expected a FORM column and a column of tags, such as CONLL:NER")
    levels = [column for column in levels if set(grid.columns[column]) != {_UNKNOWN}] or levels
    pos_columns = (names.index(name) for name in ("UPOS", "XPOS") if name in names)
    pos = next((column for column in pos_columns if _is_filled(grid.columns[column])), None)
    is_word = _word_rows(grid.columns[names.index("ID")]) if "ID" in names else None
    layout = _Layout(names.index("FORM"), pos, levels, is_word)
    for column in levels:
        layout.unannotated |= _unknown_rows(grid, grid.columns[column], is_word)
        grid.columns[column] = [OUTSIDE if cell in _PLACEHOLDERS else cell for cell in grid.columns[column]]
    return layout


def _unknown_rows(grid: Grid, tags: list[str], is_word: list[bool] | None) -> set[int]:
    """In CoNLL-U Plus `_` is an unknown tag, unless it stands beside names in a file that has no other O."""
    if _UNKNOWN not in tags:
        return set()
    words = {row: tag for row, tag in enumerate(tags) if is_word is None or is_word[row]}
    unknown = {row for row, tag in words.items() if tag == _UNKNOWN}
    if {OUTSIDE, "o", "*", "-"}.isdisjoint(words.values()):
        for start, end in _sentence_bounds(grid):
            if len({row in unknown for row in range(start, end) if row in words}) > 1:
                return set()
    return unknown


def _word_rows(numbers: list[str]) -> list[bool] | None:
    """Row 1-2 spells a contraction whose words follow it, and row 1.1 is a word left unsaid."""
    if "".join(numbers).isdigit():
        return None
    return [number.isdigit() or not _ROW_NUMBER.fullmatch(number) for number in numbers]


def _inferred_layout(file: CorpusFile, grid: Grid) -> _Layout:
    levels = _label_columns(grid)
    if not levels:
        raise file.error(grid.line_indices[0], "no column holds tags such as B-PER, I-PER and O")
    token = next((at for at in range(levels[0]) if not _is_identifier(grid.columns[at])), levels[0] - 1)
    between = range(token + 1, levels[0])
    pos = next((column for column in between if _is_pos(grid.columns[column], grid.columns[token])), None)
    is_numbered = token > 0 and _is_numbering(grid.columns[0])
    return _Layout(token, pos, levels, _word_rows(grid.columns[0]) if is_numbered else None)


def _label_columns(grid: Grid) -> list[int]:
    """The last column of tags, and those just before it whose names enclose its own."""
    tagged = [column for column in range(1, len(grid.columns)) if _is_tags(grid.columns[column])]

    def encloses_next(column: int) -> bool:
        return column in tagged and _encloses(grid.columns[column], grid.columns[column + 1])

    if not tagged:
        return []
    return [*takewhile(encloses_next, range(tagged[-1] - 1, 0, -1))][::-1] + tagged[-1:]


def _is_tags(cells: list[str]) -> bool:
    counts = Counter(cells[:_SAMPLE_ROWS])
    return 2 * sum(counts[cell] for cell, tag in standard_tags(counts).items() if tag) >= counts.total()


def _encloses(outer: list[str], inner: list[str]) -> bool:
    # Phrases enclose names too, as in the third column of CoNLL-2003.
    if any(cell.upper() in _CHUNK_TAGS for cell in outer[:_SAMPLE_ROWS]):
        return False
    outside = ("O", "o")
    enclosed = [above not in outside for above, cell in zip(outer, inner, strict=True) if cell not in outside]
    return sum(enclosed) >= 0.9 * len(enclosed)


def _is_numbering(cells: list[str]) -> bool:
    return all(map(_ROW_NUMBER.fullmatch, cells[:_SAMPLE_ROWS]))


def _is_identifier(cells: list[str]) -> bool:
    """Of rows, or of sentences or documents, in which case most cells repeat the one above."""
    repeats = [above == cell for above, cell in pairwise(cells[:_SAMPLE_ROWS])]
    is_coded = any(map(str.isdigit, cells[0]))
    return _is_numbering(cells) or (is_coded and 2 * sum(repeats) > len(repeats))


def _is_filled(cells: list[str]) -> bool:
    return not _PLACEHOLDERS.issuperset(cells[:_SAMPLE_ROWS])


def _is_pos(cells: list[str], tokens: list[str]) -> bool:
    """A column that is not empty, nor tags, nor lemmas, which mostly start as their words do."""
    pairs = zip(cells[:_SAMPLE_ROWS], tokens, strict=False)
    alike = [cell[:2].lower() == token[:2].lower() for cell, token in pairs if token[:1].isalpha()]
    return _is_filled(cells) and not _is_tags(cells) and 2 * sum(alike) <= len(alike)


def _checked_tags(file: CorpusFile, grid: Grid, column: int, mended: Counter[str]) -> list[str]:
    cells = grid.columns[column]
    counts = Counter(cells)
    standard: dict[str, str] = {}
    for cell, tag in standard_tags(counts).items():
        if tag is None:
            line_index = grid.line_indices[cells.index(cell)]
            raise file.error(line_index, f"column {column + 1} is not a tag such as B-PER, I-PER or O")
        if counts[cell] == 1 and _is_cut_off(file, cell, counts):
            raise file.error(grid.line_indices[-1], "the file ends within a tag, and seems cut off")
        if tag != cell:
            mended["tags given their usual spelling"] += counts[cell]
        standard[cell] = tag
    return list(map(standard.__getitem__, cells))


def _is_cut_off(file: CorpusFile, cell: str, tags: Iterable[str]) -> bool:
    """A last line with no end, whose tag is the start of another: B-PE would become a type of its own."""
    is_last = re.split("[\t ,;]", file.last_line())[-1] == cell
    return is_last and any(tag != cell and tag.startswith(cell) for tag in tags)
