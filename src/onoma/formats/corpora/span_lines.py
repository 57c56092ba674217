"""JSON Lines with spans of characters, as Doccano and Prodigy write them."""

import json
from typing import Any

from onoma.errors import InputError
from onoma.formats.corpora.alignment import Bounds, CharacterSpan, align
from onoma.formats.corpora.corpus import Corpus
from onoma.formats.corpora.lines import CorpusFile

_SPAN_KEYS = ("spans", "entities", "label", "labels", "annotations")


def read_span_lines(file: CorpusFile) -> Corpus:
    corpus = Corpus([])
    has_span_key = False
    for index, line in enumerate(file.lines):
        if not line.strip():
            continue
        try:
            record = _record(line)
            has_span_key = has_span_key or any(key in record for key in _SPAN_KEYS)
            if record.get("answer") in ("reject", "ignore"):
                corpus.mended["texts skipped because their answer is reject or ignore"] += 1
                continue
            text = record.get("text", record.get("data"))
            if not isinstance(text, str):
                raise InputError('expected a string under "text"')
            spans = [_span(item, len(text)) for item in _listed_spans(record)]
            corpus.sentences += align(text, spans, _tokens(record.get("tokens"), text), corpus.mended)
        except InputError as error:
            raise file.error(index, str(error)) from None
    if corpus.sentences and not has_span_key:
        raise InputError(f"{file.name}: no line has a list of spans under any of {', '.join(_SPAN_KEYS)}")
    return corpus


def _record(line: str) -> dict[str, Any]:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        record = None
    if not isinstance(record, dict):
        raise InputError("expected one whole JSON object on each line")
    return record


def _listed_spans(record: dict[str, Any]) -> list[object]:
    found = [record.get(key) for key in _SPAN_KEYS]
    # Prodigy and Doccano may put a text's own class under a later key than its spans.
    lists = [own for own in found if isinstance(own, list)]
    if not lists and any(isinstance(own, str) and own.startswith("[") for own in found):
        raise InputError("the spans are in a string, and should be a JSON list")
    filled = (own for own in lists if own and (own is lists[0] or isinstance(own[0], list | dict)))
    return next(filled, [])


def _span(item: object, length: int) -> CharacterSpan:
    match item:
        case (
            [int(start), int(end), str() | int() as kind]
            | {"start": int(start), "end": int(end), "label": str() | int() as kind}
            | {"start": int(start), "end": int(end), "type": str() as kind}
            | {"start_offset": int(start), "end_offset": int(end), "label": str() | int() as kind}
        ) if str(kind).strip():
            if not 0 <= start <= end <= length:
                raise InputError(f"the span {start}-{end} is not within the text's {length} characters")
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
