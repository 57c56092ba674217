"""JSON Lines with spans of characters, as Doccano, Prodigy, spaCy and `onoma tag` write them."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from onoma.errors import InputError
from onoma.formats.corpora.alignment import Bounds, CharacterSpan, align
from onoma.formats.corpora.corpus import Corpus
from onoma.formats.corpora.lines import CorpusFile
from onoma.formats.corpora.offsets import counts_utf16, from_utf16, is_quoted
from onoma.formats.corpora.tagged_tables import SPANS, TEXT, ColumnSurvey, column_text

_SPAN_KEYS = ("spans", "entities", "ents", "label", "labels", "annotations")
_OTHER_KEYS = ("tokens", "meta")
_START_KEY = re.compile("start|begin|offset", re.IGNORECASE)


class _Document(NamedTuple):
    line: int
    text: str
    spans: list[CharacterSpan]
    tokens: list[Bounds] | None
    is_like_doccano: bool
    shows_utf16: bool | None
    answers: list[dict[str, Any]] | None
    """Its spans as they were written, if they are in the form of onoma's own."""
    marks: frozenset[str]


def read_span_lines(file: CorpusFile) -> Corpus:
    corpus = Corpus([])
    documents = list(_documents(file, corpus.mended))
    shown = Counter(document.shows_utf16 for document in documents)
    for line, text, spans, tokens, is_like_doccano, is_utf16, answers, marks in documents:
        # Each text decides for itself if it can: Doccano passes on imported offsets as they were.
        if is_utf16 is None:
            is_utf16 = is_like_doccano if shown[True] == shown[False] else shown[True] > shown[False]
        if is_utf16 and (converted := from_utf16(text, spans)) and converted != spans:
            corpus.mended["texts whose offsets were read as UTF-16 units, which Doccano counts"] += 1
            spans = converted
        for start, end, _ in spans:
            if end > len(text):
                problem = f"the span {start}-{end} is not within the text's {len(text)} characters"
                raise file.error(line, problem)
        for (start, end, _), answer in zip(spans, answers or (), strict=False):
            if isinstance(quote := answer.get("text"), str) and not is_quoted(text[start:end], quote):
                problem = (
                    f"the span {start}-{end} is {text[start:end][:60]!r}, but its text is {quote[:60]!r}"
                )
                raise file.error(line, problem)
        for sentence in align(text, spans, tokens, corpus.mended, f"{file.name}, line {line + 1}"):
            sentence.is_corrected, sentence.marks = answers is not None, marks
            corpus.sentences.append(sentence)
    return corpus


def _documents(file: CorpusFile, mended: Counter[str]) -> Iterator[_Document]:
    has_text = has_span_key = False
    for index, record in _text_records(file):
        try:
            has_span_key = has_span_key or any(key in record for key in _SPAN_KEYS)
            if record.get("answer") in ("reject", "ignore"):
                mended["texts skipped because their answer is reject or ignore"] += 1
                continue
            text = record.get("text", record.get("data"))
            if not isinstance(text, str):
                raise InputError('expected a string under "text"')
            spans, tokens = _spans(record), _tokens(record.get("tokens"), text)
        except InputError as error:
            raise file.error(index, str(error)) from None
        has_text = True
        is_like_doccano = "id" in record and not ("spans" in record or "ents" in record)
        shows_utf16 = counts_utf16(text, spans) if tokens is None else False
        answers = _answers(record, len(spans))
        yield _Document(index, text, spans, tokens, is_like_doccano, shows_utf16, answers, _marks(record))
    if has_text and not has_span_key:
        raise InputError(f"{file.name}: no line has a list of spans under any of {', '.join(_SPAN_KEYS)}")


def _marks(record: dict[str, Any]) -> frozenset[str]:
    """Give the types under "marks". Another tool, or a column of that name, may have anything there."""
    listed = record.get("marks")
    return (
        frozenset(own for own in listed if isinstance(own, str)) if isinstance(listed, list) else frozenset()
    )


def _answers(record: dict[str, Any], count: int) -> list[dict[str, Any]] | None:
    listed = record.get("spans")
    is_own = isinstance(listed, list) and all(isinstance(own, dict) and "label" not in own for own in listed)
    return listed if is_own and len(record["spans"]) == count else None


def _text_records(file: CorpusFile) -> Iterator[tuple[int, dict[str, Any]]]:
    """Give each line's object, or for a table that `tag` wrote, an object for each cell that was tagged."""
    survey, has_spans = ColumnSurvey(), False
    for _, record in _records(file):
        survey.add(record)
        has_spans = has_spans or any(map(_holds_spans, record.values()))
    columns = survey.tagged_columns(file.name) if survey.has_quotes or not has_spans else {}
    for index, record in _records(file):
        if not columns:
            yield index, record
        for spans, key in columns.items():
            # What an annotation tool has added is about "text". Any other column's neighbours are just cells.
            beside = record if (spans, key) == (SPANS, TEXT) else {SPANS: record.get(spans)}
            yield index, beside | {TEXT: column_text(record, key)}


def _records(file: CorpusFile) -> Iterator[tuple[int, dict[str, Any]]]:
    for index, line in enumerate(file):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            raise file.error(index, "expected one whole JSON object on each line")
        yield index, record


def _spans(record: dict[str, Any]) -> list[CharacterSpan]:
    lists = {key: record[key] for key in _SPAN_KEYS if isinstance(record.get(key), list)}
    if not lists and any(str(record.get(key)).startswith("[") for key in _SPAN_KEYS):
        raise InputError("the spans are in a string, and should be a JSON list")
    # Prodigy and Doccano may put a text's own class under a later key than its spans.
    keys = [key for at, key in enumerate(lists) if lists[key] and (at == 0 or _is_nested(lists[key]))]
    if not keys:
        for key, value in record.items():
            if key not in _OTHER_KEYS and _holds_spans(value):
                raise InputError(
                    f'there are spans under {json.dumps(key[:60])}: list them under "spans" if they are '
                    "names with offsets in characters, or else remove them"
                )
        return []
    spans = list(map(_span, lists[keys[0]]))
    for key in keys[1:]:
        if _holds_spans(lists[key]) and set(map(_span, lists[key])) != set(spans):
            raise InputError(f'the spans under "{keys[0]}" and under "{key}" differ: remove one of the two')
    return spans


def _is_nested(items: list[object]) -> bool:
    return isinstance(items[0], list | dict)


def _holds_spans(value: object) -> bool:
    """In any form, so that a text is never learnt as having no names because their form is unknown."""
    for listed in value.values() if isinstance(value, dict) else [value]:
        match listed:
            case [dict(item), *_]:
                has_start = any(_START_KEY.search(key) and isinstance(item[key], int | list) for key in item)
                if has_start and any(isinstance(cell, str | list) for cell in item.values()):
                    return True
            case [[int(), int(), str(), *_] | [str(), int(), int(), *_], *_]:
                return True
    return False


def _span(item: object) -> CharacterSpan:
    match item:
        case (
            [int(start), int(end), str() | int() as kind]
            | {"start": int(start), "end": int(end), "label": str() | int() as kind}
            | {"start": int(start), "end": int(end), "type": str() as kind}
            | {"start_offset": int(start), "end_offset": int(end), "label": str() | int() as kind}
        ) if str(kind).strip():
            if not 0 <= start <= end:
                raise InputError(f"the span {start}-{end} starts before the text or after its own end")
            return start, end, str(kind).strip()
    raise InputError(f"expected a span with a start, an end and a label, not {str(item)[:60]}")


def _tokens(listed: object, text: str) -> list[Bounds] | None:
    """Prodigy's own tokens, which its spans were drawn on."""
    if not isinstance(listed, list) or not listed or not isinstance(listed[0], dict):
        return None
    tokens = []
    previous_end = 0
    for number, item in enumerate(listed, start=1):
        match item:
            case {"start": int(start), "end": int(end)} if previous_end <= start <= end <= len(text):
                if text[start:end].strip():
                    tokens.append((start, end))
                previous_end = end
            case _:
                raise InputError(f"token {number} has no start and end that follow the last within the text")
    return tokens
